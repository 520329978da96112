#include "graph/builder.h"

/* Folding a broadcast or a fill would swap a cheap step for a large constant. */
enum { FOLD_FREE_BYTES = 64 << 10, FOLD_GROWTH = 8 };

inlay_value *inlay_refuse(inlay_builder *b, inlay_status status, const char *format, ...) {
  if (!inlay_ok(b)) return &b->failed;
  va_list list;
  va_start(list, format);
  b->status = inlay_failv(b->error, status, format, list);
  va_end(list);
  return &b->failed;
}

inlay_value *inlay_refuse_memory(inlay_builder *b) {
  if (inlay_ok(b)) b->status = inlay_fail_memory(b->error);
  return &b->failed;
}

bool inlay_expect_shape(inlay_builder *b, bool holds, const char *format, ...) {
  if (holds || !inlay_ok(b)) return inlay_ok(b);
  va_list list;
  va_start(list, format);
  b->status = inlay_failv(b->error, INLAY_BAD_SHAPE, format, list);
  va_end(list);
  return false;
}

bool inlay_expect_rank(inlay_builder *b, const inlay_value *value, int rank, const char *role) {
  if (inlay_rank(value) != rank)
    inlay_refuse(b, INLAY_BAD_SHAPE, "the %s is %s, but must have %d axes", role,
                 inlay_form_text(&value->form).text, rank);
  return inlay_ok(b);
}

bool inlay_expect_type(inlay_builder *b, const inlay_value *value, inlay_type type,
                       const char *role) {
  if (value->form.type != type)
    inlay_refuse(b, INLAY_UNSUPPORTED, "the %s is %s, but must be %s; convert it in the model",
                 role, inlay_type_name(value->form.type), inlay_type_name(type));
  return inlay_ok(b);
}

bool inlay_expect_form(inlay_builder *b, const inlay_form *form) {
  if (inlay_ok(b)) b->status = inlay_form_check(form, b->error);
  return inlay_ok(b);
}

int inlay_axis(inlay_builder *b, int64_t axis, int rank) {
  if (!inlay_expect_shape(b, axis >= -rank && axis < rank,
                          "there is no axis %" PRId64 " in a tensor with %d axes", axis, rank))
    return 0;
  return (int)(axis < 0 ? axis + rank : axis);
}

void inlay_add_axis(inlay_builder *b, inlay_shape *shape, int axis, int64_t size) {
  if (!inlay_shape_insert(shape, axis, size))
    inlay_refuse(b, INLAY_LIMIT, "the result is past the limit of %d axes; merge some of them",
                 INLAY_MAX_RANK);
}

bool inlay_expect_room(inlay_builder *b, const inlay_pool *pool, size_t bytes) {
  int fixed = b->trains || b->folds_large ? INLAY_MAX_UNROLLING_GIB : INLAY_MAX_PLANNING_GIB;
  if ((uint64_t)pool->total + bytes >
      (uint64_t)(INLAY_GIB(fixed) + INLAY_MAX_GROWTH * b->file_bytes))
    inlay_refuse(b, INLAY_LIMIT,
                 "its graph and constants unfold to past the limit of %d GiB and %d times the size "
                 "of its files; split the model, or use smaller shapes",
                 fixed, INLAY_MAX_GROWTH);
  return inlay_ok(b);
}

void *inlay_scratch(inlay_builder *b, size_t count, size_t size) {
  inlay_pool *pool = b->graph->pool;
  void *memory =
      inlay_expect_room(b, pool, count * size) ? inlay_pool_array(pool, count, size) : NULL;
  if (!memory) inlay_refuse_memory(b);
  return memory;
}

inlay_value *inlay_new_value(inlay_builder *b, inlay_form form) {
  inlay_value *value = inlay_expect_form(b, &form) ? inlay_scratch(b, 1, sizeof *value) : NULL;
  if (!value) return &b->failed;
  value->form = form;
  value->source = INLAY_NO_ORIGIN;
  value->id = b->graph->value_count++;
  return value;
}

inlay_value *inlay_constant_at(inlay_builder *b, inlay_form form, const void *data) {
  if (!data) return inlay_refuse_memory(b);
  inlay_value *value = inlay_new_value(b, form);
  if (inlay_ok(b)) value->data = data;
  return value;
}

inlay_value *inlay_constant(inlay_builder *b, inlay_type type, inlay_shape shape,
                            const void *data) {
  inlay_form form = {.type = type, .shape = shape};
  if (!inlay_expect_form(b, &form)) return &b->failed;
  return inlay_constant_at(b, form, inlay_pool_copy(b->graph->pool, data, inlay_form_bytes(&form)));
}

inlay_value *inlay_float(inlay_builder *b, float number) {
  return inlay_constant(b, INLAY_FLOAT32, INLAY_SCALAR, &number);
}

inlay_value *inlay_int64(inlay_builder *b, int64_t number) {
  return inlay_constant(b, INLAY_INT64, INLAY_SCALAR, &number);
}

static bool should_fold(const inlay_builder *b, const inlay_node *node) {
  if (node->op->flags & INLAY_OP_NESTS) return false;
  size_t read = 0, written = 0;
  for (int i = 0; i < node->input_count; i++) {
    if (!node->inputs[i]) continue;
    if (!node->inputs[i]->data) return false;
    read += inlay_bytes(node->inputs[i]);
  }
  for (int i = 0; i < node->output_count; i++) written += inlay_bytes(node->outputs[i]);
  return b->folds_all || b->folds_large || written <= FOLD_FREE_BYTES + FOLD_GROWTH * read;
}

static void keep_node(inlay_builder *b, const inlay_node *draft) {
  inlay_pool *pool = b->graph->pool;
  inlay_node *node = inlay_pool_copy(pool, draft, sizeof *draft);
  if (node) {
    node->attrs = inlay_pool_copy(pool, draft->attrs, draft->attrs_bytes);
    node->inputs = inlay_pool_copy(pool, draft->inputs, draft->input_count * sizeof(void *));
    node->outputs = inlay_pool_copy(pool, draft->outputs, draft->output_count * sizeof(void *));
  }
  if (!node || !node->attrs || !node->inputs || !node->outputs) {
    inlay_refuse_memory(b);
    return;
  }
  for (int i = 0; i < node->output_count; i++) node->outputs[i]->producer = node;
  inlay_graph_insert(b->graph, node, b->before);
  if (!b->first_added) b->first_added = node;
}

void inlay_add_node(inlay_builder *b, const inlay_op *op, inlay_value *const *inputs,
                    int input_count, const void *attrs, size_t attrs_bytes, inlay_value **outputs,
                    int output_count) {
  inlay_node draft = {.op = op,
                      .attrs = attrs,
                      .attrs_bytes = attrs_bytes,
                      .inputs = (inlay_value **)inputs,
                      .outputs = outputs,
                      .input_count = input_count,
                      .output_count = output_count,
                      .origin = b->origin};
  inlay_form one = {0},
             *forms = output_count == 1 ? &one : inlay_scratch(b, output_count, sizeof *forms);
  if (forms && inlay_ok(b)) op->infer(b, &draft, forms);
  for (int i = 0; forms && i < output_count; i++) outputs[i] = inlay_new_value(b, forms[i]);
  if (inlay_ok(b) && should_fold(b, &draft))
    b->fold(b, &draft);
  else if (inlay_ok(b))
    keep_node(b, &draft);
  for (int i = 0; i < output_count && !inlay_ok(b); i++) outputs[i] = &b->failed;
}

inlay_value *inlay_apply(inlay_builder *b, const inlay_op *op, inlay_value *const *inputs,
                         int input_count, const void *attrs, size_t attrs_bytes) {
  inlay_value *output;
  inlay_add_node(b, op, inputs, input_count, attrs, attrs_bytes, &output, 1);
  return output;
}

void inlay_infer_like_input(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = node->inputs[0]->form;
}
