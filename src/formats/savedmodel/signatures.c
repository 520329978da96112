/* A SavedModel's signatures, as entries of the program. */
#include <string.h>

#include "formats/savedmodel/entries.h"

static const char *name_at(const char *item) {
  const char *name;
  memcpy((void *)&name, item, sizeof name);
  return name;
}

/* A merge sort, since qsort() may allocate. Each item starts with its name. */
static void sort_names(char *items, char *spare, size_t count, size_t size) {
  if (count < 2) return;
  char *left = items, *middle = items + count / 2 * size, *right = middle;
  sort_names(left, spare, count / 2, size);
  sort_names(right, spare, count - count / 2, size);
  for (size_t i = 0; i < count; i++) {
    bool from_left = right == items + count * size ||
                     (left < middle && strcmp(name_at(left), name_at(right)) <= 0);
    char **from = from_left ? &left : &right;
    memcpy(spare + i * size, *from, size);
    *from += size;
  }
  memcpy(items, spare, count * size);
}

static inlay_status sort(sm_reader *r, void *items, size_t count, size_t size) {
  char *spare;
  SM_NEW(r, spare, count * size);
  sort_names(items, spare, count, size);
  return INLAY_OK;
}

static inlay_status add_port(sm_reader *r, sm_port port, const char *tensor, sm_ports *ports) {
  INLAY_TRY(inlay_sm_require_edge(r, r->graph, tensor, &port.tensor));
  if (port.tensor.index == SM_ORDER) port.tensor.index = 0;
  SM_PUSH(r, *ports, port);
  return INLAY_OK;
}

static inlay_status add_part(sm_reader *r, const char *key, const char *part, const char *tensor,
                             sm_ports *ports) {
  sm_port port = {0};
  INLAY_TRY(inlay_sm_print(r, &port.name, "%s/%s", key, part));
  return add_port(r, port, tensor, ports);
}

/* A sparse or a ragged tensor is a port for each of its parts. */
static inlay_status add_ports(sm_reader *r, const char *key, const InlayTf__TensorInfo *info,
                              sm_ports *ports) {
  if (!info) return inlay_tf_damaged(r->error, "'%.200s' has no tensor", key);
  const InlayTf__TensorInfo__Sparse *sparse = info->coo_sparse;
  if (sparse) {
    INLAY_TRY(add_part(r, key, "dense_shape", sparse->dense_shape_tensor_name, ports));
    INLAY_TRY(add_part(r, key, "indices", sparse->indices_tensor_name, ports));
    return add_part(r, key, "values", sparse->values_tensor_name, ports);
  }
  if (!info->composite_tensor) {
    sm_port port = {key, {0}, inlay_tf_type_of_code((int)info->dtype), info->tensor_shape};
    return add_port(r, port, info->name, ports);
  }
  for (size_t i = 0; i < info->composite_tensor->n_components; i++) {
    const char *number;
    INLAY_TRY(inlay_sm_print(r, &number, "%zu", i));
    INLAY_TRY(add_part(r, key, number, info->composite_tensor->components[i]->name, ports));
  }
  return INLAY_OK;
}

static inlay_status list_ports(sm_reader *r, InlayTf__Port *const *given, size_t count,
                               sm_ports *ports) {
  for (size_t i = 0; i < count; i++) INLAY_TRY(add_ports(r, given[i]->key, given[i]->value, ports));
  return sort(r, ports->items, ports->count, sizeof(sm_port));
}

inlay_status inlay_sm_list_signatures(sm_reader *r, sm_entries *entries) {
  for (size_t i = 0; i < r->meta->n_signature_def; i++) {
    const InlayTf__Signature *signature = r->meta->signature_def[i]->value;
    sm_entry entry = {.name = r->meta->signature_def[i]->key};
    if (!signature || strcmp(entry.name, SM_INIT_SIGNATURE) == 0 ||
        strcmp(entry.name, "__saved_model_train_op") == 0)
      continue;
    inlay_status status = list_ports(r, signature->inputs, signature->n_inputs, &entry.inputs);
    if (status == INLAY_OK)
      status = list_ports(r, signature->outputs, signature->n_outputs, &entry.outputs);
    if (status != INLAY_OK)
      return inlay_error_prefix(r->error, "signature '%.200s'", entry.name), status;
    SM_PUSH(r, *entries, entry);
  }
  return sort(r, entries->items, entries->count, sizeof(sm_entry));
}
