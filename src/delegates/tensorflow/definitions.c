/* Checking a node against TensorFlow's definition of its op. */
#include <string.h>

#include "base/limits.h"
#include "delegates/tensorflow/delegate.h"

inlay_status inlay_tf_fetch_definition(const inlay_tensorflow *tf, inlay_pool *pool,
                                       const char *name, tf_definition *definition,
                                       inlay_error *error) {
  const tf_library *api = &tf->api;
  tf_status *status = api->TF_NewStatus();
  tf_buffer *buffer = api->TF_NewBuffer();
  api->TF_GraphGetOpDef(tf->graph, name, buffer, status);
  inlay_status result =
      api->TF_GetCode(status)
          ? inlay_fail(error, INLAY_UNSUPPORTED, "neither inlay nor this TensorFlow has it")
          : inlay_tf_unpack(pool, &inlay_tf__op__descriptor, buffer->data, buffer->bytes,
                            (void *)&definition->op, error);
  definition->is_stateful = result == INLAY_OK && api->TF_OpIsStateful(name, status);
  api->TF_DeleteBuffer(buffer);
  api->TF_DeleteStatus(status);
  return result;
}

inlay_status inlay_tf_define(const inlay_tensorflow *tf, inlay_pool *pool, const tf_node *node,
                             tf_definition *definition, inlay_error *error) {
  INLAY_TRY(inlay_tf_fetch_definition(tf, pool, node->op, definition, error));
  const InlayTf__Op *op = definition->op;
  InlayTf__Attribute *attributes = INLAY_NEW(pool, InlayTf__Attribute, op->n_attr);
  InlayTf__Node whole = {.name = op->name,
                         .op = op->name,
                         .n_attr = op->n_attr,
                         .attr = INLAY_NEW(pool, InlayTf__Attribute *, op->n_attr)};
  if (!attributes || !whole.attr) return inlay_fail_memory(error);
  for (size_t i = 0; i < op->n_attr; i++) {
    InlayTf__Attribute *attribute = whole.attr[i] = &attributes[i];
    *attribute =
        (InlayTf__Attribute){.key = op->attr[i]->name, .value = op->attr[i]->default_value};
    for (const tf_attribute *own = node->attributes; own < node->attributes + node->attribute_count;
         own++)
      if (strcmp(own->name, attribute->key) == 0)
        attribute->value = (ProtobufCBinaryData){own->raw.bytes, (uint8_t *)own->raw.data};
    if (strstr(op->attr[i]->type, "func"))
      return inlay_fail(error, INLAY_UNSUPPORTED, "it calls a function, which a delegate cannot");
  }
  return inlay_tf_convert_node(pool, &whole, &definition->node, error);
}

tf_operation *inlay_tf_new_operation(const inlay_tensorflow *tf, const tf_node *node,
                                     tf_status *status) {
  const tf_library *api = &tf->api;
  tf_operation *operation = api->TFE_NewOp(tf->context, node->op, status);
  for (int i = 0; i < node->attribute_count && !api->TF_GetCode(status); i++) {
    const tf_attribute *attribute = &node->attributes[i];
    if (attribute->raw.bytes)
      api->TFE_OpSetAttrValueProto(operation, attribute->name, attribute->raw.data,
                                   attribute->raw.bytes, status);
  }
  if (!api->TF_GetCode(status)) return operation;
  if (operation) api->TFE_DeleteOp(operation);
  return NULL;
}

/* Whether tensors are as many as the arguments, lists flattened, and of their types. */
static bool fit(const tf_node *node, InlayTf__Argument *const *arguments, size_t argument_count,
                const inlay_tensor *const *tensors, int count) {
  for (size_t i = 0; i < argument_count; i++) {
    const InlayTf__Argument *argument = arguments[i];
    int listed;
    const inlay_type *types = inlay_tf_list(node, argument->type_list_attr, TF_TYPE, &listed);
    int64_t length = *argument->type_list_attr ? listed
                     : *argument->number_attr  ? inlay_tf_int(node, argument->number_attr, -1)
                                               : 1;
    if (length < 0 || length > count || argument->is_ref) return false;
    inlay_type type =
        inlay_tf_type(node, argument->type_attr, inlay_tf_type_of_code((int)argument->type));
    for (int j = 0; j < length; j++, count--) {
      inlay_type declared = inlay_tensor_type(*tensors++);
      if (!declared || declared != (*argument->type_list_attr ? types[j] : type)) return false;
    }
  }
  return count == 0;
}

static bool has_resource(const inlay_node_info *node) {
  bool found = false;
  for (int i = 0; i < node->input_count + node->output_count; i++)
    found |= inlay_tensor_type(node->inputs[i]) == INLAY_RESOURCE;
  return found;
}

static inlay_status check(const inlay_tensorflow *tf, inlay_pool *pool, const inlay_node_info *node,
                          tf_definition *definition, inlay_error *error) {
  const char *name = tf_node_of(node)->op;
  bool is_flex = strcmp(node->name, name) != 0;
  if (!is_flex && has_resource(node))
    return inlay_fail(error, INLAY_UNSUPPORTED, "TensorFlow cannot reach a SavedModel's resources");
  INLAY_TRY(inlay_tf_define(tf, pool, tf_node_of(node), definition, error));
  if (!inlay_tf_permits(tf, definition))
    return inlay_fail(error, INLAY_UNSUPPORTED,
                      "it may use files, the network or shared state; if you trust the model, give "
                      "--allow-op %.80s",
                      name);
  const InlayTf__Op *op = definition->op;
  if (fit(&definition->node, op->input_arg, op->n_input_arg, node->inputs, node->input_count) &&
      fit(&definition->node, op->output_arg, op->n_output_arg, node->outputs, node->output_count))
    return INLAY_OK;
  return inlay_fail(error, INLAY_UNSUPPORTED, "its operands are not those that TensorFlow defines");
}

inlay_support inlay_tf_supports(void *context, const inlay_node_info *node, inlay_error *why_not) {
  const inlay_tensorflow *tf = context;
  if (!node->unsupported || !tf_node_of(node)) return INLAY_NOT_SUPPORTED;
  inlay_pool pool = {.allocator = tf->pool.allocator};
  tf_definition definition = {0};
  inlay_status status = check(tf, &pool, node, &definition, why_not);
  inlay_pool_free(&pool);
  if (status != INLAY_OK) return INLAY_NOT_SUPPORTED;
  return definition.is_stateful || !node->output_count ? INLAY_SUPPORTED_IN_ORDER : INLAY_SUPPORTED;
}
