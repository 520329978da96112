/* Ops that have a row, and those that inlay lacks, which a delegate may take. */
#include <string.h>

#include "formats/savedmodel/scope.h"

static inlay_status add_output(const sm_site *s, inlay_type type, sm_values *outputs) {
  if (outputs->count == INLAY_MAX_OP_OUTPUTS)
    return inlay_fail(s->r->error, INLAY_LIMIT, "it is past the limit of %d outputs; split it",
                      INLAY_MAX_OP_OUTPUTS);
  sm_value *value;
  INLAY_TRY(inlay_sm_new_value(s, type, outputs->count, &value));
  SM_PUSH(s->r, *outputs, value);
  return INLAY_OK;
}

/* The file's description of an op. Most files have one for each op outside branches and loops. */
static const InlayTf__Op *definition_of(const sm_site *s) {
  const char *op = s->node->message->op;
  return inlay_index_get(&s->r->ops, op, strlen(op));
}

/* An op that takes its first input as a reference may write to it. */
static bool takes_reference(const sm_site *s) {
  const InlayTf__Op *definition = definition_of(s);
  return !definition || (definition->n_input_arg && definition->input_arg[0]->is_ref);
}

static int64_t count_in(const tf_node *node, const InlayTf__Argument *output) {
  int count = 1;
  if (*output->type_list_attr) inlay_tf_list(node, output->type_list_attr, TF_TYPE, &count);
  return inlay_clip(inlay_tf_int(node, output->number_attr, count), 0, INLAY_MAX_OP_OUTPUTS + 1);
}

static inlay_status type_in(const sm_site *s, const tf_node *node, const InlayTf__Argument *output,
                            int index, inlay_type *type) {
  const InlayTf__Op *definition = definition_of(s);
  *type = inlay_tf_type_of_code((int)output->type);
  for (size_t i = 0; i < definition->n_attr; i++) {
    if (strcmp(definition->attr[i]->name, output->type_attr) != 0) continue;
    InlayTf__Value *value;
    SM_UNPACK(s->r, value, definition->attr[i]->default_value, value);
    if (value->value_case == INLAY_TF__VALUE__VALUE_TYPE)
      *type = inlay_tf_type_of_code((int)value->type);
  }
  int count;
  const inlay_type *listed = inlay_tf_list(node, output->type_list_attr, TF_TYPE, &count);
  *type = index < count ? listed[index] : inlay_tf_type(node, output->type_attr, *type);
  return INLAY_OK;
}

static inlay_status add_defined_outputs(const sm_site *s, const tf_node *node, sm_values *outputs) {
  const InlayTf__Op *definition = definition_of(s);
  for (size_t i = 0; i < definition->n_output_arg; i++)
    for (int64_t j = 0, count = count_in(node, definition->output_arg[i]); j < count; j++) {
      inlay_type type;
      INLAY_TRY(type_in(s, node, definition->output_arg[i], (int)j, &type));
      INLAY_TRY(add_output(s, type, outputs));
    }
  return INLAY_OK;
}

/* With no description, an op has the outputs that are read, of the type that most ops give. */
static inlay_status guess_outputs(const sm_site *s, sm_step *step, int count) {
  sm_op *op = step->unknown;
  inlay_type type = op->inputs.count ? op->inputs.items[0]->type : INLAY_FLOAT32;
  static const char *const attributes[] = {"T", "dtype", "Tout", "out_type", "output_type"};
  for (size_t i = 0; i < INLAY_COUNT(attributes); i++)
    type = inlay_tf_type(s->node->converted, attributes[i], type);
  sm_site home = *s;
  home.function = step->unknown_in;
  while (op->outputs.count < count) INLAY_TRY(add_output(&home, type, &op->outputs));
  step->outputs = op->outputs;
  return INLAY_OK;
}

inlay_status inlay_sm_output_number(const sm_site *s, sm_step *step, sm_edge edge, int *number) {
  const tf_node *node = s->node->converted;
  *number = edge.index;
  if (step->unknown) return guess_outputs(s, step, edge.index + 1);
  if (!edge.output) return INLAY_OK;
  const tf_row *row = inlay_tf_find_row(node->op);
  if (row) return *number = inlay_tf_output_number(row, node, edge.output, edge.index), INLAY_OK;
  const InlayTf__Op *definition = definition_of(s);
  for (size_t i = 0; i < definition->n_output_arg; i++) {
    if (strcmp(definition->output_arg[i]->name, edge.output) == 0) return INLAY_OK;
    *number += (int)count_in(node, definition->output_arg[i]);
  }
  return *number = -1, INLAY_OK;
}

/* TensorFlow, if it is at hand, knows the ops that the file does not describe. */
static inlay_status seek_definition(const sm_site *s) {
  sm_reader *r = s->r;
  const InlayTf__Op *found =
      definition_of(s) ? NULL
                       : r->saved->define_op(r->saved->definer, &r->scratch, s->node->message->op);
  return found ? inlay_sm_add_name(r, &r->ops, found->name, strlen(found->name), found) : INLAY_OK;
}

static inlay_status add_unknown(const sm_site *s, sm_op op, sm_step *step) {
  INLAY_TRY(seek_definition(s));
  /* To leave out one that takes a handle might lose an assignment. */
  for (int i = 0; i < op.inputs.count; i++)
    if (op.inputs.items[i]->type == INLAY_RESOURCE) op.writes = op.has_effects = true;
  if (definition_of(s)) {
    INLAY_TRY(add_defined_outputs(s, op.node, &op.outputs));
    step->outputs = op.outputs;
    return inlay_sm_add_op(s, op, NULL);
  }
  step->unknown_in = s->function;
  return inlay_sm_add_op(s, op, &step->unknown);
}

static inlay_status add_row_outputs(const sm_site *s, const tf_row *row, sm_op *op) {
  int count = inlay_tf_output_count(row, op->node);
  if (count < 0) return inlay_tf_damaged(s->r->error, "its attributes give no count of outputs");
  inlay_type *types;
  SM_NEW(s->r, types, op->inputs.count);
  for (int i = 0; i < op->inputs.count; i++) types[i] = op->inputs.items[i]->type;
  for (int i = 0; i < count; i++)
    INLAY_TRY(add_output(s, inlay_tf_output_type(row, op->node, types, op->inputs.count, i),
                         &op->outputs));
  return INLAY_OK;
}

/* An op is given a file's contents, never its name, so that it cannot read outside the model. */
static inlay_status open_asset(const sm_site *s, sm_op *op) {
  if (op->inputs.count < 2) return INLAY_OK;
  sm_constant contents = {.asset = op->inputs.items[1]->asset, .tensor.form.type = INLAY_STRING};
  if (contents.asset) return inlay_sm_new_constant(s, contents, &op->inputs.items[1]);
  op->unsupported = "its file is not one of the model's assets";
  return INLAY_OK;
}

inlay_status inlay_sm_add_ordinary(const sm_site *s, const sm_values *inputs, sm_step *step) {
  sm_op op = {.inputs = *inputs};
  INLAY_TRY(inlay_sm_convert(s->r, s->node, &op.node));
  const tf_row *row = inlay_tf_find_row(op.node->op);
  unsigned flags = row ? inlay_tf_row_flags(row) : 0;
  sm_value *first = inputs->count ? inputs->items[0] : NULL;
  const sm_resource *target = first && !first->constant ? first->resource : NULL;
  bool is_reference = target && target->kind == SM_REFERENCE;
  op.writes = first && (row ? flags & TF_WRITES : is_reference && takes_reference(s));
  op.has_effects = op.writes || flags & TF_CHECKS;
  /* The rest is only for its message. */
  if (strcmp(op.node->op, "Assert") == 0) op.inputs.count = first != NULL;
  for (int i = op.writes; i < op.inputs.count; i++)
    INLAY_TRY(inlay_sm_dereference(s, &op.inputs.items[i]));
  if (!row) return add_unknown(s, op, step);
  if (target && target->constant && !op.writes && flags & TF_TAKES_HANDLE)
    op.inputs.items[0] = target->constant;
  if (flags & TF_READS_ASSET) INLAY_TRY(open_asset(s, &op));
  INLAY_TRY(add_row_outputs(s, row, &op));
  INLAY_TRY(inlay_sm_add_op(s, op, NULL));
  if (flags & TF_REPLACES && op.outputs.count && first)
    return inlay_sm_apply(s, &inlay_sm_assignment, (sm_value *[]){first, op.outputs.items[0]}, 2,
                          INLAY_TYPE_UNKNOWN, NULL);
  if (op.writes && is_reference)
    SM_PUSH(s->r, step->outputs, first);
  else
    step->outputs = op.outputs;
  return INLAY_OK;
}
