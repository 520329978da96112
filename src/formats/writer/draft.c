#include "formats/writer/draft.h"

#include <stdio.h>
#include <string.h>

#include "ops/map.h"

const char *inlay_draft_text(draft *d, const char *format, ...) {
  va_list list, again;
  va_start(list, format);
  va_copy(again, list);
  size_t bytes = (size_t)vsnprintf(NULL, 0, format, list) + 1;
  char *text = inlay_scratch(d->b, bytes, 1);
  if (text) (void)vsnprintf(text, bytes, format, again);
  va_end(again);
  va_end(list);
  return text ? text : "";
}

draft_tensor *inlay_draft_refuse(draft *d, const char *format, ...) {
  if (!inlay_ok(d->b)) return &d->failed;
  va_list list;
  va_start(list, format);
  d->b->status = inlay_failv(d->b->error, INLAY_UNSUPPORTED, format, list);
  va_end(list);
  inlay_error_prefix(d->b->error, "cannot write it with TensorFlow Lite's builtins");
  inlay_error_append(d->b->error, "; change that part of the model, or use the model unconverted");
  return &d->failed;
}

draft_graph *inlay_draft_graph(draft *d, const char *name) {
  draft_graph *graph = inlay_scratch(d->b, 1, sizeof *graph);
  if (!graph || !INLAY_APPEND(d->b, d->graphs, graph)) return NULL;
  *graph = (draft_graph){.name = name, .index = d->graphs.count - 1};
  return d->graph = graph;
}

draft_tensor *inlay_draft_tensor(draft *d, inlay_form form) {
  if (form.type == INLAY_STRING) return inlay_draft_refuse(d, "it uses strings");
  draft_tensor *tensor =
      inlay_expect_form(d->b, &form) ? inlay_scratch(d->b, 1, sizeof *tensor) : NULL;
  if (!tensor) return &d->failed;
  *tensor = (draft_tensor){.form = form, .name = d->label};
  return tensor;
}

draft_tensor *inlay_draft_constant(draft *d, inlay_form form, const void *data) {
  draft_tensor *tensor = inlay_draft_tensor(d, form);
  if (inlay_ok(d->b)) tensor->data = data, tensor->name = "constant";
  return tensor;
}

draft_tensor *inlay_draft_ints(draft *d, const int64_t *numbers, int count) {
  int32_t *narrow = inlay_scratch(d->b, count + (size_t)1, sizeof *narrow);
  for (int i = 0; narrow && i < count; i++) narrow[i] = (int32_t)numbers[i];
  return inlay_draft_constant(d, draft_form(INLAY_INT32, INLAY_SHAPE(count)), narrow);
}

draft_tensor *inlay_draft_int(draft *d, int64_t number) {
  return inlay_draft_reshape(d, inlay_draft_ints(d, &number, 1), INLAY_SCALAR);
}

draft_tensor *inlay_draft_number(draft *d, inlay_type type, float number) {
  const inlay_value *value = inlay_number(d->b, type, number);
  return inlay_draft_constant(d, value->form, value->data);
}

/* Raises the op's version to what its operands need. */
static void check_operands(draft *d, draft_op *op) {
  const draft_builtin *builtin = op->builtin;
  const inlay_form *subject = &op->inputs[builtin->subject]->form;
  int version = inlay_draft_version(builtin, subject->type);
  int rank = (int)inlay_max(subject->shape.rank, op->outputs[0]->form.shape.rank);
  if (!version)
    inlay_draft_refuse(d, "%s does not take %s", op->name, inlay_type_name(subject->type));
  if (builtin->most_axes && rank > builtin->most_axes)
    inlay_draft_refuse(d, "%s takes at most %d axes", op->name, builtin->most_axes);
  if (rank > 4) version = (int)inlay_max(version, builtin->wide_version);
  op->version = (int)inlay_max(op->version, version);
}

void inlay_draft_add(draft *d, draft_op op) {
  draft_op *kept = inlay_scratch(d->b, 1, sizeof *kept);
  draft_tensor **operands =
      inlay_scratch(d->b, (size_t)op.input_count + op.output_count + 1, sizeof(void *));
  if (!inlay_ok(d->b)) return;
  *kept = op;
  kept->builtin = inlay_draft_builtin(op.name);
  kept->version = (int)inlay_max(op.version, 1);
  kept->inputs = operands;
  kept->outputs = operands + op.input_count;
  for (int i = 0; i < op.input_count; i++) kept->inputs[i] = op.inputs[i];
  for (int i = 0; i < op.output_count; i++) (kept->outputs[i] = op.outputs[i])->producer = kept;
  if (kept->builtin->versions) check_operands(d, kept);
  (void)INLAY_APPEND(d->b, d->graph->ops, kept);
}

static draft_tensor *add_as_it_is(draft *d, draft_op op, inlay_form result) {
  draft_tensor *y = inlay_draft_tensor(d, result);
  op.outputs = &y;
  op.output_count = 1;
  inlay_draft_add(d, op);
  return y;
}

/* A type that holds every value of this one. */
static inlay_type wider(inlay_type type) {
  if (type == INLAY_UINT32) return INLAY_INT64;
  if (inlay_type_size(type) >= 4) return type;
  return inlay_type_is_float(type) ? INLAY_FLOAT32 : INLAY_INT32;
}

draft_tensor *inlay_draft_op(draft *d, draft_op op, inlay_form result) {
  const draft_builtin *builtin = inlay_draft_builtin(op.name);
  if (!builtin->versions) return add_as_it_is(d, op, result);
  inlay_type type = op.inputs[builtin->subject]->form.type, wide = wider(type);
  if (inlay_draft_version(builtin, type) || !inlay_draft_version(builtin, wide))
    return add_as_it_is(d, op, result);
  for (int i = 0; i < op.input_count; i++)
    if (op.inputs[i] && op.inputs[i]->form.type == type)
      op.inputs[i] = inlay_draft_cast(d, op.inputs[i], wide);
  draft_tensor *y =
      add_as_it_is(d, op, result.type == type ? draft_form(wide, result.shape) : result);
  return inlay_draft_cast(d, y, result.type);
}

static draft_tensor *add_reshape(draft *d, draft_tensor *x, inlay_shape shape) {
  return add_as_it_is(
      d, (draft_op){"RESHAPE", DRAFT_INPUTS(x, inlay_draft_ints(d, shape.dim, shape.rank))},
      draft_form(x->form.type, shape));
}

draft_tensor *inlay_draft_reshape(draft *d, draft_tensor *x, inlay_shape shape) {
  if (inlay_shape_equal(&x->form.shape, &shape)) return x;
  if (x->producer && strcmp(x->producer->name, "RESHAPE") == 0)
    return inlay_draft_reshape(d, x->producer->inputs[0], shape);
  if (!x->data) return add_reshape(d, x, shape);
  draft_tensor *y = inlay_draft_constant(d, draft_form(x->form.type, shape), x->data);
  y->name = x->name;
  y->is_weight = x->is_weight;
  return y;
}

draft_tensor *inlay_draft_cast(draft *d, draft_tensor *x, inlay_type type) {
  if (x->form.type == type) return x;
  int version = inlay_draft_version(inlay_draft_builtin("CAST"), type);
  if (!version) return inlay_draft_refuse(d, "CAST does not give %s", inlay_type_name(type));
  return add_as_it_is(d, (draft_op){"CAST", DRAFT_INPUTS(x), .version = version},
                      draft_form(type, x->form.shape));
}

draft_tensor *inlay_draft_output(draft *d, draft_tensor *x) {
  if (!inlay_ok(d->b)) return &d->failed;
  /* LiteRT's RESHAPE corrupts memory if it makes a subgraph's output from a constant. */
  if (x->data)
    x = inlay_draft_constant(d, x->form, x->data);
  else if (!x->producer || x->is_output)
    x = add_reshape(d, x, x->form.shape);
  x->is_output = true;
  (void)INLAY_APPEND(d->b, d->graph->outputs, x);
  return x;
}
