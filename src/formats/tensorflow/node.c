#include <string.h>

#include "formats/tensorflow/messages.h"

static const size_t item_sizes[] = {
    [TF_EMPTY] = 1,
    [TF_STRING] = sizeof(tf_bytes),
    [TF_INT] = sizeof(int64_t),
    [TF_FLOAT] = sizeof(float),
    [TF_BOOL] = sizeof(bool),
    [TF_TYPE] = sizeof(inlay_type),
    [TF_SHAPE] = sizeof(tf_shape),
    [TF_FUNCTION] = sizeof(const char *),
};

static inlay_status copy_bytes(inlay_pool *pool, ProtobufCBinaryData from, tf_bytes *to,
                               inlay_error *error) {
  *to = (tf_bytes){from.len ? inlay_pool_string(pool, (const char *)from.data, from.len) : "",
                   from.len};
  return to->data ? INLAY_OK : inlay_fail_memory(error);
}

static inlay_status copy_name(inlay_pool *pool, const char *from, const char **to,
                              inlay_error *error) {
  *to = inlay_pool_string(pool, from, strlen(from));
  return *to ? INLAY_OK : inlay_fail_memory(error);
}

static InlayTf__List as_list(InlayTf__Value *value) {
  switch (value->value_case) {
    case INLAY_TF__VALUE__VALUE_LIST: return *value->list;
    case INLAY_TF__VALUE__VALUE_S: return (InlayTf__List){.n_s = 1, .s = &value->s};
    case INLAY_TF__VALUE__VALUE_I: return (InlayTf__List){.n_i = 1, .i = &value->i};
    case INLAY_TF__VALUE__VALUE_F: return (InlayTf__List){.n_f = 1, .f = &value->f};
    case INLAY_TF__VALUE__VALUE_B: return (InlayTf__List){.n_b = 1, .b = &value->b};
    case INLAY_TF__VALUE__VALUE_TYPE: return (InlayTf__List){.n_type = 1, .type = &value->type};
    case INLAY_TF__VALUE__VALUE_SHAPE: return (InlayTf__List){.n_shape = 1, .shape = &value->shape};
    case INLAY_TF__VALUE__VALUE_FUNC: return (InlayTf__List){.n_func = 1, .func = &value->func};
    default: return (InlayTf__List){0};
  }
}

static inlay_status convert_item(inlay_pool *pool, const InlayTf__List *list, tf_kind kind, int i,
                                 void *item, inlay_error *error) {
  if (kind == TF_STRING) return copy_bytes(pool, list->s[i], item, error);
  if (kind == TF_SHAPE) return inlay_tf_convert_shape(pool, list->shape[i], item, error);
  if (kind == TF_FUNCTION) return copy_name(pool, list->func[i]->name, (const char **)item, error);
  if (kind == TF_INT) *(int64_t *)item = list->i[i];
  if (kind == TF_FLOAT) *(float *)item = list->f[i];
  if (kind == TF_BOOL) *(bool *)item = list->b[i];
  if (kind == TF_TYPE) *(inlay_type *)item = inlay_tf_type_of_code((int)list->type[i]);
  return INLAY_OK;
}

static inlay_status convert_attribute(inlay_pool *pool, inlay_pool *scratch,
                                      const InlayTf__Attribute *from, tf_attribute *attribute,
                                      inlay_error *error) {
  InlayTf__Value *value;
  INLAY_TRY(copy_name(pool, from->key, &attribute->name, error));
  INLAY_TRY(copy_bytes(pool, from->value, &attribute->raw, error));
  INLAY_TRY(inlay_tf_unpack(scratch, &inlay_tf__value__descriptor, attribute->raw.data,
                            attribute->raw.bytes, (void *)&value, error));
  InlayTf__List list = as_list(value);
  const size_t counts[] = {
      [TF_STRING] = list.n_s,     [TF_INT] = list.n_i,     [TF_FLOAT] = list.n_f,
      [TF_BOOL] = list.n_b,       [TF_TYPE] = list.n_type, [TF_SHAPE] = list.n_shape,
      [TF_FUNCTION] = list.n_func};
  tf_kind kind = TF_FUNCTION;
  while (kind != TF_EMPTY && !counts[kind]) kind--;
  char *items = inlay_pool_array(pool, counts[kind], item_sizes[kind]);
  if (!items) return inlay_fail_memory(error);
  attribute->kind = kind;
  attribute->count = (int)counts[kind];
  attribute->items = items;
  for (int i = 0; i < attribute->count; i++)
    INLAY_TRY(convert_item(pool, &list, kind, i, items + i * item_sizes[kind], error));
  return INLAY_OK;
}

inlay_status inlay_tf_convert_node(inlay_pool *pool, const InlayTf__Node *from, tf_node *node,
                                   inlay_error *error) {
  tf_attribute *attributes = INLAY_NEW(pool, tf_attribute, from->n_attr);
  if (!attributes) return inlay_fail_memory(error);
  *node = (tf_node){.attributes = attributes};
  INLAY_TRY(copy_name(pool, from->name, &node->name, error));
  INLAY_TRY(copy_name(pool, from->op, &node->op, error));
  inlay_pool scratch = {.allocator = pool->allocator};
  inlay_status status = INLAY_OK;
  for (size_t i = 0; i < from->n_attr && status == INLAY_OK; i++) {
    if (from->attr[i]->key[0] == '_') continue;
    status = convert_attribute(pool, &scratch, from->attr[i], &attributes[node->attribute_count++],
                               error);
    if (status != INLAY_OK) inlay_error_prefix(error, "attribute '%.80s'", from->attr[i]->key);
  }
  inlay_pool_free(&scratch);
  return status;
}

inlay_status inlay_tf_read_node(inlay_pool *pool, const void *data, size_t bytes, tf_node *node,
                                inlay_error *error) {
  inlay_pool scratch = {.allocator = pool->allocator};
  InlayTf__Node *message;
  inlay_status status =
      inlay_tf_unpack(&scratch, &inlay_tf__node__descriptor, data, bytes, (void *)&message, error);
  if (status == INLAY_OK) status = inlay_tf_convert_node(pool, message, node, error);
  inlay_pool_free(&scratch);
  return status;
}

const void *inlay_tf_list(const tf_node *node, const char *name, tf_kind kind, int *count) {
  const tf_attribute *found = NULL;
  for (int i = 0; i < node->attribute_count; i++)
    if (node->attributes[i].kind == kind && strcmp(node->attributes[i].name, name) == 0)
      found = &node->attributes[i];
  if (count) *count = found ? found->count : 0;
  return found ? found->items : NULL;
}

int64_t inlay_tf_int(const tf_node *node, const char *name, int64_t fallback) {
  const int64_t *item = inlay_tf_list(node, name, TF_INT, NULL);
  return item ? *item : fallback;
}

float inlay_tf_float(const tf_node *node, const char *name, float fallback) {
  const float *item = inlay_tf_list(node, name, TF_FLOAT, NULL);
  return item ? *item : fallback;
}

bool inlay_tf_bool(const tf_node *node, const char *name, bool fallback) {
  const bool *item = inlay_tf_list(node, name, TF_BOOL, NULL);
  return item ? *item : fallback;
}

inlay_type inlay_tf_type(const tf_node *node, const char *name, inlay_type fallback) {
  const inlay_type *item = inlay_tf_list(node, name, TF_TYPE, NULL);
  return item ? *item : fallback;
}

const char *inlay_tf_string(const tf_node *node, const char *name, const char *fallback) {
  const tf_bytes *item = inlay_tf_list(node, name, TF_STRING, NULL);
  return item ? item->data : fallback;
}

tf_shape inlay_tf_shape(const tf_node *node, const char *name) {
  const tf_shape *item = inlay_tf_list(node, name, TF_SHAPE, NULL);
  return item ? *item : (tf_shape){.rank = -1};
}
