/* Turns a model_builder into a file. A field is {slot, width, value}, and width 0 a reference. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/builder.h"
#include "support/flatbuffer.h"
#include "support/seeds.h"

typedef struct file_writer {
  flat_writer flat;
  model_builder *builder;
  flat_ref *buffers;
  const operation **codes; /* The first op of each kind. */
  int buffer_count, code_count;
} file_writer;

/* Each table's fields are written by separate statements: C leaves the order of initializers open,
 * and a file should not depend on the compiler. */
#define TABLE(w, ...) \
  flat_table(&(w)->flat, (flat_field[]){__VA_ARGS__}, COUNT(((flat_field[]){__VA_ARGS__})))

int file_type(inlay_type type) {
  static const inlay_type in_file_order[] = {
      INLAY_FLOAT32, INLAY_FLOAT16,    INLAY_INT32,  INLAY_UINT8,     INLAY_INT64,
      INLAY_STRING,  INLAY_BOOL,       INLAY_INT16,  INLAY_COMPLEX64, INLAY_INT8,
      INLAY_FLOAT64, INLAY_COMPLEX128, INLAY_UINT64, INLAY_RESOURCE,  INLAY_VARIANT,
      INLAY_UINT32,  INLAY_UINT16,     INLAY_INT4,   INLAY_BFLOAT16};
  for (int i = 0; i < COUNT(in_file_order); i++)
    if (in_file_order[i] == type) return i;
  return INT8_MAX;
}

static flat_ref *new_refs(file_writer *w, int count) {
  return builder_allocate(w->builder, count, sizeof(flat_ref));
}

static flat_ref write_ints(file_writer *w, const int32_t *values, int count) {
  return flat_vector(&w->flat, values, count, sizeof *values);
}

static uint32_t write_buffer(file_writer *w, const tensor *t) {
  if (t->buffer || !t->is_constant) return t->buffer;
  const void *data = t->raw;
  size_t bytes = t->raw_bytes;
  if (!data) {
    bytes = element_count(t->shape) * element_size(t->type);
    void *stored = builder_allocate(w->builder, bytes, 1);
    store_elements(t->type, stored, t->values, element_count(t->shape));
    data = stored;
  }
  flat_ref vector = flat_vector(&w->flat, data, bytes, 1);
  w->buffers[w->buffer_count] = TABLE(w, {0, 0, vector});
  return w->buffer_count++;
}

static flat_ref write_quantization(file_writer *w, const tensor *t) {
  if (t->block_scales) {
    enum { BLOCKWISE = 2 };
    flat_ref blocks =
        TABLE(w, {0, 4, t->block_scales->index}, {1, 4, UINT32_MAX}, {2, 4, t->block_size});
    return TABLE(w, {5, 0, blocks}, {4, 1, BLOCKWISE});
  }
  const inlay_quantization *q = &t->quantization;
  if (q->count == 0) return 0;
  int64_t *wide = builder_allocate(w->builder, q->count, sizeof *wide);
  for (int i = 0; i < q->count; i++) wide[i] = q->zero_points[i];
  flat_ref scales = flat_vector(&w->flat, q->scales, q->count, sizeof *q->scales);
  flat_ref zero_points = flat_vector(&w->flat, wide, q->count, sizeof *wide);
  return TABLE(w, {2, 0, scales}, {3, 0, zero_points}, {6, 4, q->axis});
}

static flat_ref write_index_list(file_writer *w, const double *numbers, int count, int width) {
  void *stored = builder_allocate(w->builder, count, width);
  store_elements(width == 4   ? INLAY_INT32
                 : width == 2 ? INLAY_UINT16
                              : INLAY_UINT8,
                 stored, numbers, count);
  flat_ref vector = flat_vector(&w->flat, stored, count, width);
  return TABLE(w, {0, 0, vector});
}

static flat_ref write_sparsity(file_writer *w, const sparsity *s) {
  if (!s) return 0;
  flat_ref *refs = new_refs(w, s->order.count);
  for (int i = 0; i < s->order.count; i++) {
    const sparse_level *l = &s->levels[i];
    int kind = 3 - l->index_bytes / 2;
    flat_ref segments = write_index_list(w, l->segments, l->segment_count, l->index_bytes);
    flat_ref indices = write_index_list(w, l->indices, l->index_count, l->index_bytes);
    refs[i] = l->sparse ? TABLE(w, {3, 0, segments}, {5, 0, indices}, {0, 1, 1}, {2, 1, kind},
                                {4, 1, kind})
                        : TABLE(w, {1, 4, l->size});
  }
  flat_ref levels = flat_ref_vector(&w->flat, refs, s->order.count);
  flat_ref order = write_ints(w, s->order.at, s->order.count);
  flat_ref blocked_axes = write_ints(w, s->blocked_axes.at, s->blocked_axes.count);
  return TABLE(w, {0, 0, order}, {1, 0, blocked_axes}, {2, 0, levels});
}

static flat_ref write_tensor(file_writer *w, const tensor *t) {
  uint32_t buffer = write_buffer(w, t);
  flat_ref shape = write_ints(w, t->shape.at, t->shape.count);
  flat_ref name = flat_string(&w->flat, t->name);
  flat_ref quantization = write_quantization(w, t);
  const ints *free_shape = &t->shape_signature;
  flat_ref signature = free_shape->count ? write_ints(w, free_shape->at, free_shape->count) : 0;
  flat_ref layout = write_sparsity(w, t->sparsity);
  return TABLE(w, {0, 0, shape}, {2, 4, buffer}, {3, 0, name}, {4, 0, quantization}, {6, 0, layout},
               {7, 0, signature}, {1, 1, file_type(t->type)}, {5, 1, t->is_variable}, {8, 1, true});
}

static flat_ref write_options(file_writer *w, const operation *op) {
  if (op->options_type == 0) return 0;
  flat_field fields[COUNT(op->options)];
  for (int i = 0; i < op->option_count; i++) {
    op_option o = op->options[i];
    fields[i] = (flat_field){o.slot, o.elements ? 0 : o.width, o.bits};
    if (o.elements)
      fields[i].bits = o.width ? flat_vector(&w->flat, o.elements, o.count, o.width)
                               : flat_string(&w->flat, o.elements);
  }
  return flat_table(&w->flat, fields, op->option_count);
}

static int code_index(file_writer *w, const operation *op) {
  for (int i = 0; i < w->code_count; i++)
    if (w->codes[i]->code == op->code && w->codes[i]->custom_name == op->custom_name) return i;
  w->codes[w->code_count] = op;
  return w->code_count++;
}

static flat_ref write_op(file_writer *w, const operation *op) {
  int code = code_index(w, op);
  flat_ref inputs = write_ints(w, op->inputs, op->input_count);
  flat_ref outputs = write_ints(w, op->outputs, op->output_count);
  flat_ref options = write_options(w, op);
  flat_ref custom = op->custom_options
                        ? flat_vector(&w->flat, op->custom_options, op->custom_option_bytes, 1)
                        : 0;
  flat_ref intermediates =
      op->intermediates.count ? write_ints(w, op->intermediates.at, op->intermediates.count) : 0;
  return TABLE(w, {0, 4, code}, {1, 0, inputs}, {2, 0, outputs}, {8, 0, intermediates},
               {op->in_second_union ? 12 : 4, 0, options}, {5, 0, custom},
               {op->in_second_union ? 11 : 3, 1, op->options_type});
}

static flat_ref write_ports(file_writer *w, const port *ports, int count) {
  int32_t *indices = builder_allocate(w->builder, count, sizeof *indices);
  for (int i = 0; i < count; i++) indices[i] = ports[i].tensor->index;
  return write_ints(w, indices, count);
}

static flat_ref write_subgraph(file_writer *w, const subgraph *g) {
  flat_ref *refs = new_refs(w, g->tensor_count + g->op_count);
  for (int i = 0; i < g->tensor_count; i++) refs[i] = write_tensor(w, g->tensors[i]);
  flat_ref all_tensors = flat_ref_vector(&w->flat, refs, g->tensor_count);
  for (int i = 0; i < g->op_count; i++) refs[i] = write_op(w, g->ops[i]);
  flat_ref ops = flat_ref_vector(&w->flat, refs, g->op_count);
  flat_ref inputs = write_ports(w, g->inputs, g->input_count);
  flat_ref outputs = write_ports(w, g->outputs, g->output_count);
  flat_ref name = flat_string(&w->flat, g->name);
  return TABLE(w, {0, 0, all_tensors}, {1, 0, inputs}, {2, 0, outputs}, {3, 0, ops}, {4, 0, name});
}

/* Backwards, since in real files a signature's order is not the subgraph's either. */
static flat_ref write_port_names(file_writer *w, const port *ports, int count) {
  flat_ref *refs = new_refs(w, count);
  int named = 0;
  for (int i = count; i-- > 0;) {
    flat_ref name = flat_string(&w->flat, ports[i].name);
    if (name) refs[named++] = TABLE(w, {0, 0, name}, {1, 4, ports[i].tensor->index});
  }
  return flat_ref_vector(&w->flat, refs, named);
}

static flat_ref write_signatures(file_writer *w) {
  flat_ref *refs = new_refs(w, w->builder->subgraph_count);
  int count = 0;
  for (int i = 0; i < w->builder->subgraph_count; i++) {
    const subgraph *g = w->builder->subgraphs[i];
    if (!g->signature) continue;
    flat_ref inputs = write_port_names(w, g->inputs, g->input_count);
    flat_ref outputs = write_port_names(w, g->outputs, g->output_count);
    flat_ref name = flat_string(&w->flat, g->signature);
    refs[count++] = TABLE(w, {0, 0, inputs}, {1, 0, outputs}, {2, 0, name}, {4, 4, g->index});
  }
  return count ? flat_ref_vector(&w->flat, refs, count) : 0;
}

static flat_ref write_codes(file_writer *w) {
  flat_ref *refs = new_refs(w, w->code_count);
  for (int i = 0; i < w->code_count; i++) {
    int code = w->codes[i]->code, in_a_byte = code < INT8_MAX ? code : INT8_MAX;
    flat_ref name = flat_string(&w->flat, w->codes[i]->custom_name);
    refs[i] = TABLE(w, {1, 0, name}, {3, 4, code}, {0, 1, in_a_byte});
  }
  return flat_ref_vector(&w->flat, refs, w->code_count);
}

static flat_ref write_model(file_writer *w) {
  const model_builder *builder = w->builder;
  w->buffers[w->buffer_count++] = flat_table(&w->flat, NULL, 0);
  flat_ref *refs = new_refs(w, builder->subgraph_count);
  for (int i = 0; i < builder->subgraph_count; i++)
    refs[i] = write_subgraph(w, builder->subgraphs[i]);
  flat_ref subgraphs = flat_ref_vector(&w->flat, refs, builder->subgraph_count);
  flat_ref buffers = flat_ref_vector(&w->flat, w->buffers, w->buffer_count);
  flat_ref signatures = write_signatures(w);
  flat_ref codes = write_codes(w);
  enum { SCHEMA_VERSION = 3 };
  return TABLE(w, {0, 4, builder->circle ? 0 : SCHEMA_VERSION}, {1, 0, codes}, {2, 0, subgraphs},
               {4, 0, buffers}, {7, 0, signatures});
}

uint8_t *builder_bytes(model_builder *builder, size_t *bytes) {
  int tensor_count = 0, op_count = 0;
  for (int i = 0; i < builder->subgraph_count; i++) {
    tensor_count += builder->subgraphs[i]->tensor_count;
    op_count += builder->subgraphs[i]->op_count;
  }
  file_writer w = {.builder = builder};
  w.buffers = new_refs(&w, tensor_count + 1);
  w.codes = builder_allocate(builder, op_count, sizeof(operation *));
  const uint8_t *start = flat_finish(&w.flat, write_model(&w), builder->circle ? "CIR0" : "TFL3");
  *bytes = w.flat.used;
  uint8_t *file = memcpy(builder_allocate(builder, *bytes, 1), start, *bytes);
  free(w.flat.memory);
  keep_seed("tflite", file, *bytes);
  return file;
}

bool builder_save(model_builder *builder, const char *path) {
  size_t bytes;
  const uint8_t *data = builder_bytes(builder, &bytes);
  FILE *file = fopen(path, "wb");
  if (!file) return false;
  bool written = fwrite(data, 1, bytes, file) == bytes;
  return fclose(file) == 0 && written;
}
