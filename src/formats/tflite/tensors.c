/* A tensor's table: its form and its data. */
#include <string.h>

#include "formats/tflite/reading.h"

enum {
  QUANTIZATION_SCALES = 2,
  QUANTIZATION_ZERO_POINTS,
  QUANTIZATION_KIND,
  QUANTIZATION_DETAILS,
  QUANTIZATION_AXIS
};
enum { KIND_BLOCKWISE = 2 };
enum { BLOCKS_SCALES, BLOCKS_ZERO_POINTS, BLOCKS_SIZE, BLOCKS_SHAPE };

static inlay_status read_shape(tflite_reader *r, fb_table table, inlay_tensor *tensor) {
  fb_vector sizes = inlay_fb_vector(table, TENSOR_SHAPE, 4);
  fb_vector signature = inlay_fb_vector(table, TENSOR_SIGNATURE, 4);
  if (sizes.count > INLAY_MAX_RANK)
    return inlay_fail(r->error, INLAY_LIMIT,
                      "it has %d axes, past the limit of %d; merge some of them", sizes.count,
                      INLAY_MAX_RANK);
  tensor->form.shape.rank = sizes.count;
  for (int axis = 0; axis < sizes.count; axis++) {
    tensor->form.shape.dim[axis] = inlay_fb_integer_at(sizes, axis, 4);
    if (tensor->form.shape.dim[axis] < 0)
      return inlay_tflite_damaged(r, "axis %d has a negative size", axis);
    if (axis < signature.count && inlay_fb_integer_at(signature, axis, 4) < 0)
      tensor->free_axes |= 1u << axis;
  }
  return inlay_form_check(&tensor->form, r->error);
}

static inlay_status read_quantization(tflite_reader *r, fb_table table, inlay_tensor *tensor) {
  const inlay_form *form = &tensor->form;
  fb_vector scales = inlay_fb_vector(table, QUANTIZATION_SCALES, 4);
  fb_vector zero_points = inlay_fb_vector(table, QUANTIZATION_ZERO_POINTS, 8);
  if (!scales.count || inlay_type_is_float(form->type)) return INLAY_OK;
  /* Converters have given a bias the axis of its filter. */
  int axis = scales.count == 1 || form->shape.rank == 1 ? 0 : fb_int(table, QUANTIZATION_AXIS);
  if (scales.count > 1 &&
      (axis < 0 || axis >= form->shape.rank || form->shape.dim[axis] != scales.count))
    return inlay_tflite_damaged(r, "its %d scales do not fit its axis %d", scales.count, axis);
  if (zero_points.count > 1 && zero_points.count != scales.count)
    return inlay_tflite_damaged(r, "it has %d scales but %d zero points", scales.count,
                                zero_points.count);

  inlay_quantization *quantization;
  float *scale;
  int32_t *zero_point;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&quantization, 1, sizeof *quantization));
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&scale, scales.count, sizeof *scale));
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&zero_point, scales.count, sizeof *zero_point));
  memcpy(scale, scales.data, scales.count * sizeof *scale);
  for (int i = 0; zero_points.count && i < scales.count; i++)
    zero_point[i] = (int32_t)inlay_fb_integer_at(zero_points, i % zero_points.count, 8);
  *quantization = (inlay_quantization){scales.count, axis, scale, zero_point};
  tensor->quantization = quantization;
  return INLAY_OK;
}

/* A large model keeps its buffers after the FlatBuffer. An offset of 1 is a placeholder. */
const uint8_t *inlay_tflite_buffer_bytes(fb_table buffer, size_t *bytes) {
  fb_file *file = buffer.file;
  fb_vector data = inlay_fb_vector(buffer, BUFFER_DATA, 1);
  uint64_t offset = inlay_fb_integer(buffer, BUFFER_OFFSET, 8, 0);
  *bytes = offset > 1 ? (size_t)inlay_fb_integer(buffer, BUFFER_SIZE, 8, 0) : (size_t)data.count;
  if (offset <= 1) return data.data;
  if (offset <= file->bytes && *bytes <= file->bytes - offset) return file->data + offset;
  file->damaged = true;
  *bytes = 0;
  return NULL;
}

/* Two to a byte, the low half first. */
static inlay_status unpack_int4(tflite_reader *r, const uint8_t *stored, size_t bytes,
                                inlay_tensor *tensor) {
  size_t count = inlay_shape_count(&tensor->form.shape);
  if (bytes < (count + 1) / 2)
    return inlay_tflite_damaged(r, "it has %zu bytes of data, too few for %s", bytes,
                                inlay_form_text(&tensor->form).text);
  int8_t *numbers;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&numbers, count + 1, 1));
  for (size_t i = 0; i < count; i++)
    numbers[i] = (int8_t)(((stored[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8);
  tensor->data = numbers;
  return INLAY_OK;
}

static inlay_status read_data(tflite_reader *r, fb_table table, inlay_tensor *tensor) {
  int buffer = fb_int(table, TENSOR_BUFFER);
  if (buffer == 0) return INLAY_OK;
  if (buffer < 0 || buffer >= r->buffers.count)
    return inlay_tflite_damaged(r, "it names buffer %d, but there are %d", buffer,
                                r->buffers.count);
  size_t bytes, needed = inlay_form_bytes(&tensor->form),
                element = inlay_type_size(tensor->form.type);
  const uint8_t *stored = inlay_tflite_buffer_bytes(inlay_fb_table_at(r->buffers, buffer), &bytes);
  const void **data = &r->buffer_data[buffer];
  if (!*data) r->program->info.weight_bytes += bytes, *data = stored;
  fb_table sparsity = inlay_fb_table(table, TENSOR_SPARSITY);
  if (sparsity.at) return inlay_tflite_densify(r, sparsity, stored, bytes, tensor);
  if (!bytes) return INLAY_OK;
  if (tensor->form.type == INLAY_INT4) return unpack_int4(r, stored, bytes, tensor);
  if (tensor->form.type == INLAY_STRING) return inlay_tflite_read_strings(r, stored, bytes, tensor);
  if (bytes < needed)
    return inlay_tflite_damaged(r, "it has %zu bytes of data, but %s needs %zu", bytes,
                                inlay_form_text(&tensor->form).text, needed);
  if (element && (uintptr_t)*data % (size_t)inlay_min((int64_t)element, 8)) {
    void *aligned;
    INLAY_TRY(inlay_tflite_allocate(r, (void *)&aligned, bytes, 1));
    *data = memcpy(aligned, stored, bytes);
  }
  tensor->data = (void *)*data;
  return INLAY_OK;
}

inlay_status inlay_tflite_read_tensor(tflite_reader *r, fb_table table, inlay_tensor *tensor) {
  tensor->name = tensor->source_name = inlay_fb_string(table, TENSOR_NAME);
  tensor->form.type = tflite_type_of(fb_byte(table, TENSOR_TYPE));
  if (tensor->form.type == INLAY_STRING) tensor->form.string_room = INLAY_STRING_ROOM;
  tensor->is_variable = fb_bool(table, TENSOR_IS_VARIABLE);
  INLAY_TRY(read_shape(r, table, tensor));
  INLAY_TRY(read_quantization(r, inlay_fb_table(table, TENSOR_QUANTIZATION), tensor));
  INLAY_TRY(read_data(r, table, tensor));
  tensor->is_int4 = tensor->form.type == INLAY_INT4;
  if (tensor->is_int4) tensor->form.type = INLAY_INT8;
  return inlay_form_check(&tensor->form, r->error);
}

inlay_status inlay_tflite_read_blocks(tflite_reader *r, fb_table table,
                                      const inlay_function *function, inlay_tensor *tensor) {
  fb_table quantization = inlay_fb_table(table, TENSOR_QUANTIZATION);
  if (r->circle || fb_byte(quantization, QUANTIZATION_KIND) != KIND_BLOCKWISE) return INLAY_OK;
  fb_table blocks = inlay_fb_table(quantization, QUANTIZATION_DETAILS);
  int index = fb_int(blocks, BLOCKS_SCALES), size = fb_int(blocks, BLOCKS_SIZE);
  if (index < 0 || index >= function->info.tensor_count)
    return inlay_tflite_damaged(r, "its scales are tensor %d, but there are %d", index,
                                function->info.tensor_count);
  const inlay_tensor *scales = &function->tensors[index];
  const inlay_shape *shape = &tensor->form.shape;
  /* A file with no zero points names tensor -1, or leaves the field at 0. */
  if (!tensor->is_int4 || !tensor->data || shape->rank != 2 || !scales->data ||
      scales->form.type != INLAY_FLOAT16 || fb_int(blocks, BLOCKS_ZERO_POINTS) > 0 ||
      inlay_fb_vector(blocks, BLOCKS_SHAPE, 4).count)
    return inlay_fail(r->error, INLAY_UNSUPPORTED,
                      "only the rows of a constant int4 matrix can be quantized in blocks, with "
                      "float16 scales and no zero points; quantize it by channel");
  if (size < 1 || shape->dim[1] % size ||
      inlay_shape_count(&scales->form.shape) != inlay_shape_count(shape) / size)
    return inlay_tflite_damaged(r, "its scales do not fit its blocks of %d", size);
  tensor->quantization = NULL;
  tensor->block_scales = scales->data;
  tensor->block_size = size;
  return INLAY_OK;
}
