/* Which variables the model's author meant to be trained. */
#include <string.h>

#include "formats/savedmodel/draft.h"

static const bool yes = true, no = false;

/* TensorFlow 1 lists them by name. */
static inlay_status note_collection(sm_reader *r, const InlayTf__Collection__Variables *list) {
  for (size_t i = 0; i < list->n_value; i++) {
    InlayTf__Variable *variable;
    SM_UNPACK(r, variable, list->value[i], variable);
    const char *name = variable->variable_name;
    INLAY_TRY(inlay_sm_add_name(r, r->trainable, name, strcspn(name, ":"), &yes));
  }
  return INLAY_OK;
}

/* TensorFlow 2 marks each object, and the checkpoint says which keys are that object's. */
static inlay_status note_objects(sm_reader *r, const InlayTf__Objects *objects) {
  ProtobufCBinaryData text;
  InlayTf__SavedObjects *saved;
  INLAY_TRY(inlay_sm_restore_text(r, "_CHECKPOINTABLE_OBJECT_GRAPH", &text));
  SM_UNPACK(r, saved_objects, text, saved);
  for (size_t i = 0; i < objects->n_nodes && i < saved->n_nodes; i++)
    for (size_t j = 0; objects->nodes[i]->variable && j < saved->nodes[i]->n_attributes; j++) {
      const char *key = saved->nodes[i]->attributes[j]->checkpoint_key;
      INLAY_TRY(inlay_sm_add_name(r, r->trainable, key, strlen(key),
                                  objects->nodes[i]->variable->trainable ? &yes : &no));
    }
  return INLAY_OK;
}

static inlay_status note_all(sm_reader *r) {
  SM_NEW(r, r->trainable, 1);
  if (r->meta->object_graph_def) return note_objects(r, r->meta->object_graph_def);
  for (size_t i = 0; i < r->meta->n_collection_def; i++) {
    const InlayTf__MetaGraph__NamedCollection *named = r->meta->collection_def[i];
    if (strcmp(named->key, "trainable_variables") == 0 && named->value && named->value->bytes_list)
      return note_collection(r, named->value->bytes_list);
  }
  return INLAY_OK;
}

inlay_status inlay_sm_is_trainable(sm_reader *r, const sm_resource *variable, bool *trainable) {
  const char *key = variable->constant->constant->key;
  *trainable = false;
  if (!key) return INLAY_OK;
  if (!r->trainable) INLAY_TRY(note_all(r));
  const char *name = r->meta->object_graph_def ? key : variable->node->name;
  const bool *noted = inlay_index_get(r->trainable, name, strlen(name));
  *trainable = noted ? *noted : r->meta->object_graph_def || !r->trainable->count;
  return INLAY_OK;
}
