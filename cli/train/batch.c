/* Copying examples into a trainer's batch. Types are converted here, a batch at a time, so that a
 * mapped file is never read whole. */
#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "arrays/strings.h"
#include "base/report.h"
#include "train/dataset.h"

const char *example_text(const part *of, size_t example) {
  const field *source = &of->source;
  if (!source->cells) return format("%s: example %zu (counting from 0)", source->path, example);
  return format("%s: line %zu", source->path,
                source->cells->rows[source->first_row + example].line);
}

static bool refuse(const part *from, size_t example, number value, const char *problem) {
  return FAIL("%s, for %s: the value %s is %s", example_text(from, example), from->purpose,
              number_format(value.is_integer ? INLAY_INT64 : INLAY_FLOAT64, value).text, problem);
}

static bool copy_classes(const part *from, size_t example, char *to) {
  size_t count = from->width / (from->is_one_hot ? from->class_count : 1);
  if (from->is_one_hot) memset(to, 0, from->width * sizeof(float));
  for (size_t i = 0; i < count; i++) {
    number value = array_get(&from->source.values, example * count + i);
    int32_t class;
    if (number_store(INLAY_INT32, &class, 0, value) || class < 0 || class >= from->class_count)
      return refuse(from, example, value,
                    format("not a class from 0 to %" PRId64, from->class_count - 1));
    if (from->is_one_hot)
      ((float *)to)[i * from->class_count + class] = 1;
    else
      ((int32_t *)to)[i] = class;
  }
  return true;
}

static bool copy_strings(const part *from, size_t example, inlay_trainer *trainer, int place) {
  for (size_t i = 0; i < from->width; i++) {
    size_t bytes;
    const char *text = array_string(&from->source.values, example * from->width + i, &bytes);
    inlay_error error;
    if (inlay_trainer_set_string(trainer, from->port, place * from->width + i, text, bytes, &error))
      return FAIL("%s: %s", example_text(from, example), error.message);
  }
  return true;
}

/* The commonest conversions, at a fraction of the cost. False leaves the work undone. */
static bool copy_to_floats(inlay_type type, const char *from, float *to, size_t count) {
  if (type == INLAY_UINT8) {
    for (size_t i = 0; i < count; i++) to[i] = (unsigned char)from[i];
    return true;
  }
  for (size_t i = 0; type == INLAY_FLOAT64 && i < count; i++) {
    double value;
    memcpy(&value, from + i * sizeof value, sizeof value);
    if (fabs(value) > FLT_MAX) return false;
    to[i] = (float)value;
  }
  return type == INLAY_FLOAT64;
}

static void copy_levels(const array *levels, const unsigned char *from, char *to, size_t count) {
  size_t size = inlay_type_size(levels->type);
  if (levels->type == INLAY_FLOAT32)
    for (size_t i = 0; i < count; i++) ((float *)to)[i] = ((const float *)levels->data)[from[i]];
  else
    for (size_t i = 0; i < count; i++) memcpy(to + i * size, levels->data + from[i] * size, size);
}

bool copy_part(const part *from, size_t example, inlay_trainer *trainer, int place) {
  if (!from->width || (from->is_shared && place)) return true;
  if (from->is_shared) example = 0;
  inlay_type type = inlay_tensor_type(from->tensor);
  if (type == INLAY_STRING) return copy_strings(from, example, trainer, place);
  size_t count = from->width, bytes = count * inlay_type_size(type);
  char *to = (char *)inlay_tensor_data(from->tensor) + place * bytes;
  if (from->class_count) return copy_classes(from, example, to);

  const array *values = &from->source.values;
  const char *row = values->data + example * count * array_item_bytes(values);
  if (from->source.levels.data) {
    copy_levels(&from->source.levels, (const unsigned char *)row, to, count);
  } else if (values->type == type && type != INLAY_BOOL) {
    memcpy(to, row, bytes);
  } else if (type != INLAY_FLOAT32 || !copy_to_floats(values->type, row, (float *)to, count)) {
    for (size_t i = 0; i < count; i++) {
      number value = number_load(values->type, row, i);
      const char *problem = number_store(type, to, i, value);
      if (problem) return refuse(from, example, value, problem);
    }
  }
  return true;
}

bool copy_example(const dataset *data, size_t example, inlay_trainer *trainer, int place) {
  /* Of the training and the validation data, only one may have weights. */
  ((float *)inlay_tensor_data(inlay_trainer_example_weights(trainer)))[place] = 1;
  for (int i = 0; i < data->part_count; i++)
    if (!copy_part(&data->parts[i], example, trainer, place)) return false;
  return true;
}

const part *find_unsound_part(const dataset *data, size_t example) {
  for (const part *p = data->parts; p < data->parts + data->part_count; p++) {
    const array *values = &p->source.values;
    if (kind_of(values->type) != KIND_FLOAT || p->class_count || p->is_shared) continue;
    for (size_t i = 0; i < p->width; i++)
      if (!isfinite(array_get(values, example * p->width + i).real)) return p;
  }
  return NULL;
}
