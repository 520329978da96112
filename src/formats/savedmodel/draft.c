#include "formats/savedmodel/draft.h"

inlay_status inlay_sm_new_function(sm_reader *r, const char *name, sm_function **function) {
  SM_NEW(r, *function, 1);
  (*function)->name = name;
  return INLAY_OK;
}

inlay_status inlay_sm_new_value(const sm_site *s, inlay_type type, int output, sm_value **value) {
  SM_NEW(s->r, *value, 1);
  **value = (sm_value){.type = type,
                       .function = s->function,
                       .node = s->node ? s->node->message : NULL,
                       .output = output,
                       .prefix = s->prefix};
  return INLAY_OK;
}

inlay_status inlay_sm_new_constant(const sm_site *s, sm_constant constant, sm_value **value) {
  INLAY_TRY(inlay_sm_new_value(s, constant.tensor.form.type, 0, value));
  SM_NEW(s->r, (*value)->constant, 1);
  *(*value)->constant = constant;
  (*value)->function = NULL;
  return INLAY_OK;
}

inlay_status inlay_sm_new_scalar(const sm_site *s, inlay_type type, int32_t number,
                                 sm_value **value) {
  int32_t *data;
  SM_NEW_KEPT(s->r, data, 1);
  *data = number;
  return inlay_sm_new_constant(s, (sm_constant){.tensor = {.form.type = type, .data = data}},
                               value);
}

inlay_status inlay_sm_add_op(const sm_site *s, sm_op op, sm_op **added) {
  sm_op *copy;
  SM_NEW(s->r, copy, 1);
  *copy = op;
  SM_PUSH(s->r, s->function->ops, copy);
  if (added) *added = copy;
  return INLAY_OK;
}

inlay_status inlay_sm_apply(const sm_site *s, const tf_node *node, sm_value *const *inputs,
                            int input_count, inlay_type type, sm_value **result) {
  sm_op op = {.node = node, .writes = !result, .has_effects = !result};
  for (int i = 0; i < input_count; i++) SM_PUSH(s->r, op.inputs, inputs[i]);
  if (result) {
    INLAY_TRY(inlay_sm_new_value(s, type, -1, result));
    SM_PUSH(s->r, op.outputs, *result);
  }
  return inlay_sm_add_op(s, op, NULL);
}

static inlay_status load_node(sm_reader *r, inlay_pool *temporary, sm_constant *constant) {
  inlay_type type = constant->tensor.form.type;
  InlayTf__Value *value;
  INLAY_TRY(inlay_sm_attribute(r, temporary, constant->node, "value", &value));
  if (value->value_case != INLAY_TF__VALUE__VALUE_TENSOR ||
      inlay_tf_type_of_code((int)value->tensor->dtype) != type)
    return inlay_tf_damaged(r->error, "it has no value of its type");
  return inlay_tf_convert_tensor(r->pool, value->tensor, &constant->tensor, r->error);
}

inlay_status inlay_sm_load(sm_reader *r, sm_constant *constant) {
  inlay_tensor *tensor = &constant->tensor;
  if (tensor->data) return INLAY_OK;
  if (constant->key) INLAY_TRY(inlay_sm_restore(r, constant->key, constant->slice, tensor));
  if (constant->asset) INLAY_TRY(inlay_sm_read_asset(r, constant->asset, tensor));
  if (constant->node) {
    inlay_pool temporary = {.allocator = r->pool->allocator};
    inlay_status status = load_node(r, &temporary, constant);
    inlay_pool_free(&temporary);
    if (status != INLAY_OK)
      return inlay_error_prefix(r->error, "constant '%.200s'", constant->node->name), status;
  }
  return inlay_sm_check_unfolding(r, 0);
}

inlay_status inlay_sm_check_unfolding(sm_reader *r, size_t more) {
  /* A few bytes of a file can stand for any number of equal elements. */
  if (r->pool->total / 2 + more / 2 <= r->program->info.file_bytes + INLAY_MAX_TENSOR_BYTES / 2)
    return INLAY_OK;
  return inlay_fail(
      r->error, INLAY_LIMIT,
      "its constants and variables unfold to past the limit of 2 GiB and twice the size of its "
      "files; compute the large ones with Fill");
}

inlay_status inlay_sm_declare_shape(const InlayTf__Shape *shape, inlay_tensor *tensor,
                                    inlay_error *error) {
  inlay_form form = {.type = tensor->form.type};
  if (form.type == INLAY_STRING) form.string_room = INLAY_STRING_ROOM;
  tensor->form = form;
  tensor->free_axes = UINT8_MAX;
  tensor->free_rank = true;
  if (!shape || shape->unknown_rank) return INLAY_OK;
  if (shape->n_dim > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_UNSUPPORTED, "it has %zu axes, and the limit is %d",
                      shape->n_dim, INLAY_MAX_RANK);
  uint8_t free_axes = 0;
  for (form.shape.rank = 0; form.shape.rank < (int)shape->n_dim; form.shape.rank++) {
    int64_t size = shape->dim[form.shape.rank]->size;
    form.shape.dim[form.shape.rank] = size < 0 ? 1 : size;
    free_axes |= (size < 0) << form.shape.rank;
  }
  INLAY_TRY(inlay_form_check(&form, error));
  tensor->form = form;
  tensor->free_axes = free_axes;
  tensor->free_rank = false;
  return INLAY_OK;
}
