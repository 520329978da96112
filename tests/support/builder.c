#include "support/builder.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
  struct allocation *next;
  max_align_t data[];
};

model_builder *builder_create(uint64_t seed) {
  model_builder *builder = calloc(1, sizeof *builder);
  if (!builder) abort();
  builder->random_state = seed;
  return builder;
}

void builder_free(model_builder *builder) {
  while (builder->allocations) {
    struct allocation *next = builder->allocations->next;
    free(builder->allocations);
    builder->allocations = next;
  }
  free(builder);
}

void *builder_allocate(model_builder *builder, size_t count, size_t size) {
  struct allocation *allocation = calloc(1, sizeof *allocation + count * size);
  if (!allocation) abort();
  allocation->next = builder->allocations;
  builder->allocations = allocation;
  return allocation->data;
}

const char *builder_format(model_builder *builder, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = builder_allocate(builder, bytes, 1);
  va_start(arguments, format);
  vsnprintf(text, bytes, format, arguments);
  va_end(arguments);
  return text;
}

static void *copy_of(model_builder *builder, const void *data, size_t count, size_t size) {
  void *copy = builder_allocate(builder, count, size);
  return data ? memcpy(copy, data, count * size) : copy;
}

static const char *copy_text(model_builder *builder, const char *text) {
  return text ? builder_format(builder, "%s", text) : NULL;
}

/* An array is full when its count is 0 or a power of two. */
static void *with_room(model_builder *builder, void *array, size_t count, size_t size) {
  if (count & (count - 1)) return array;
  void *grown = builder_allocate(builder, 2 * count + 1, size);
  return array ? memcpy(grown, array, count * size) : grown;
}

#define APPEND(builder, array, count, item)                   \
  do {                                                        \
    (array) = with_room(builder, array, count, sizeof(item)); \
    (array)[(count)++] = (item);                              \
  } while (0)

subgraph *add_subgraph(model_builder *builder, const char *name) {
  subgraph *g = builder_allocate(builder, 1, sizeof *g);
  *g = (subgraph){builder, builder->subgraph_count, .name = copy_text(builder, name)};
  APPEND(builder, builder->subgraphs, builder->subgraph_count, g);
  return g;
}

static void rename_tensors(subgraph *g, const port *ports, int count) {
  for (int i = 0; i < count; i++)
    if (ports[i].name)
      ports[i].tensor->name = builder_format(g->builder, "%s_%s:0", g->signature, ports[i].name);
}

void add_signature(subgraph *g, const char *name) {
  g->signature = copy_text(g->builder, name);
  rename_tensors(g, g->outputs, g->output_count);
  rename_tensors(g, g->inputs, g->input_count);
}

/* SplitMix64. */
double random_real(model_builder *builder, double low, double high) {
  uint64_t bits = builder->random_state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return low + (high - low) * ldexp((double)((bits ^ bits >> 31) >> 11), -53);
}

int random_int(model_builder *builder, int low, int high) {
  return (int)floor(random_real(builder, low, high + 1.0));
}

tensor *add_tensor(subgraph *g, inlay_type type, ints shape) {
  tensor *t = builder_allocate(g->builder, 1, sizeof *t);
  *t = (tensor){g, g->tensor_count, .type = type, .shape = shape};
  t->values = builder_allocate(g->builder, element_count(shape), sizeof *t->values);
  APPEND(g->builder, g->tensors, g->tensor_count, t);
  return t;
}

static bool is_float(inlay_type type) { return type >= INLAY_FLOAT32 && type <= INLAY_FLOAT64; }

tensor *add_input(subgraph *g, const char *name, inlay_type type, ints shape) {
  tensor *t = add_tensor(g, type, shape);
  t->name = copy_text(g->builder, name);
  port input = {t, t->name};
  APPEND(g->builder, g->inputs, g->input_count, input);
  return is_float(type) ? randomize(t, -1, 1) : randomize(t, 0, type == INLAY_BOOL ? 1 : 9);
}

tensor *add_output(tensor *t, const char *name) {
  subgraph *g = t->graph;
  port output = {t, copy_text(g->builder, name)};
  if (!t->name) t->name = output.name;
  APPEND(g->builder, g->outputs, g->output_count, output);
  return t;
}

tensor *add_constant(subgraph *g, inlay_type type, ints shape, const double *values) {
  tensor *t = add_tensor(g, type, shape);
  t->is_constant = true;
  return values ? set_values(t, values) : t;
}

tensor *add_raw_constant(subgraph *g, inlay_type type, ints shape, const void *data, size_t bytes) {
  tensor *t = add_constant(g, type, shape, NULL);
  t->raw = copy_of(g->builder, data, bytes, 1);
  t->raw_bytes = bytes;
  return t;
}

tensor *add_scalar(subgraph *g, inlay_type type, double value) {
  return add_constant(g, type, SCALAR, &value);
}

tensor *add_ints(subgraph *g, ints list) {
  tensor *t = add_constant(g, INLAY_INT32, SHAPE(list.count), NULL);
  for (int i = 0; i < list.count; i++) t->values[i] = list.at[i];
  return t;
}

tensor *add_weights(subgraph *g, ints shape, double limit) {
  return randomize(add_constant(g, INLAY_FLOAT32, shape, NULL), -limit, limit);
}

tensor *set_values(tensor *t, const double *values) {
  for (int i = 0, n = element_count(t->shape); i < n; i++)
    t->values[i] = as_stored(t->type, values[i]);
  return t;
}

tensor *randomize(tensor *t, double low, double high) {
  model_builder *builder = t->graph->builder;
  for (int i = 0, n = element_count(t->shape); i < n; i++)
    t->values[i] = is_float(t->type) ? random_real(builder, low, high)
                                     : floor(random_real(builder, low, high + 1));
  return set_values(t, t->values);
}

tensor *set_quantization(tensor *t, inlay_quantization quantization) {
  model_builder *builder = t->graph->builder;
  t->quantization = quantization;
  t->quantization.scales = copy_of(builder, quantization.scales, quantization.count, sizeof(float));
  t->quantization.zero_points =
      copy_of(builder, quantization.zero_points, quantization.count, sizeof(int32_t));
  return t;
}

tensor *set_axis_free(tensor *t, int axis) {
  t->shape_signature =
      with_replaced(t->shape_signature.count ? t->shape_signature : t->shape, axis, -1);
  return t;
}

typedef struct builtin_row {
  const char *name;
  int code, options_type;
} builtin_row;

static builtin_row find_builtin(int code) {
#define ROW(name, number, options_type) {#name, number, options_type},
  static const builtin_row rows[] = {BUILTINS(ROW)};
  for (int i = 0; i < COUNT(rows); i++)
    if (rows[i].code == code) return rows[i];
  return (builtin_row){"an unlisted op", code, 0};
}

const char *builtin_name(int code) { return find_builtin(code).name; }

static int32_t *indices_of(model_builder *builder, tensors list) {
  int32_t *indices = builder_allocate(builder, list.count, sizeof *indices);
  for (int i = 0; i < list.count; i++) indices[i] = list.at[i] ? list.at[i]->index : -1;
  return indices;
}

operation *add_op_to(subgraph *g, int code, tensors inputs, tensors outputs) {
  operation *op = builder_allocate(g->builder, 1, sizeof *op);
  *op = (operation){.builder = g->builder,
                    .code = code,
                    .input_count = inputs.count,
                    .output_count = outputs.count,
                    .inputs = indices_of(g->builder, inputs),
                    .outputs = indices_of(g->builder, outputs),
                    .options_type = find_builtin(code).options_type};
  APPEND(g->builder, g->ops, g->op_count, op);
  return op;
}

operation *add_op(int code, tensors inputs, tensors outputs) {
  return add_op_to((outputs.count ? outputs : inputs).at[0]->graph, code, inputs, outputs);
}

/* Setting a slot again replaces it. */
static void set_option(operation *op, op_option option) {
  int i = 0;
  while (i < op->option_count && op->options[i].slot != option.slot) i++;
  if (i == COUNT(op->options)) abort();
  if (i == op->option_count) op->option_count++;
  op->options[i] = option;
}

void option_byte(operation *op, int slot, int value) {
  set_option(op, (op_option){slot, 1, .bits = (uint8_t)value});
}

void option_int(operation *op, int slot, int32_t value) {
  set_option(op, (op_option){slot, 4, .bits = (uint32_t)value});
}

void option_long(operation *op, int slot, int64_t value) {
  set_option(op, (op_option){slot, 8, .bits = (uint64_t)value});
}

void option_float(operation *op, int slot, float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  option_int(op, slot, bits);
}

void option_vector(operation *op, int slot, const void *elements, size_t count, int width) {
  set_option(op, (op_option){slot, width, 0, copy_of(op->builder, elements, count, width), count});
}

void option_string(operation *op, int slot, const char *text) {
  set_option(op, (op_option){slot, .elements = copy_text(op->builder, text)});
}
