/* The file as a whole: its meta graphs, and what the chosen one says about loading it. */
#include <string.h>

#include "formats/savedmodel/entries.h"

static inlay_status unpack_file(sm_reader *r, const ProtobufCMessageDescriptor *kind,
                                void *message) {
  ProtobufCBinaryData binary = {r->file->contents.bytes, (uint8_t *)r->file->contents.data};
  if (r->file->is_text) INLAY_TRY(inlay_sm_parse_text(r, kind, &binary));
  return inlay_tf_unpack(&r->scratch, kind, binary.data, binary.len, message, r->error);
}

/* A GraphDef becomes a meta graph with nothing else in it. */
static inlay_status read_meta_graphs(sm_reader *r, InlayTf__SavedModel **model) {
  if (r->file->is_text || r->file->contents.data[0] != '\x0a') {
    INLAY_TRY(unpack_file(r, &inlay_tf__saved_model__descriptor, (void *)model));
    if ((*model)->n_meta_graphs) return INLAY_OK;
  }
  InlayTf__MetaGraph *meta;
  SM_NEW(r, meta, 1);
  INLAY_TRY(unpack_file(r, &inlay_tf__graph__descriptor, (void *)&meta->graph_def));
  if (!meta->graph_def->n_node)
    return inlay_fail(r->error, INLAY_BAD_MODEL,
                      "the file is neither a SavedModel nor a GraphDef; check the path");
  *model = NULL;
  r->meta = meta;
  r->program->info.format = "graphdef";
  return INLAY_OK;
}

static bool lists(char *const *tags, size_t count, const char *tag) {
  while (count && strcmp(tags[count - 1], tag) != 0) count--;
  return count > 0;
}

/* Tags are a set, and must match whole. */
static inlay_status choose_meta_graph(sm_reader *r, const InlayTf__SavedModel *model,
                                      const char *list) {
  INLAY_LIST(char *) wanted = {0};
  for (const char *rest = *list ? list : "serve", *tag; *rest;) {
    INLAY_TRY(inlay_sm_next_name(r, &rest, &tag));
    if (tag) SM_PUSH(r, wanted, (char *)tag);
  }
  inlay_fail(r->error, INLAY_BAD_ARGUMENT, "no meta graph has the tags '%.200s'; choose one of",
             *list ? list : "serve");
  for (size_t i = 0; i < model->n_meta_graphs; i++) {
    const InlayTf__MetaGraph__Info none = {0}, *info = model->meta_graphs[i]->meta_info_def;
    if (!info) info = &none;
    bool same = true;
    inlay_error_append(r->error, "%s '", i ? "," : "");
    for (size_t j = 0; j < info->n_tags; j++) {
      same &= lists(wanted.items, wanted.count, info->tags[j]);
      inlay_error_append(r->error, "%s%.80s", j ? "," : "", info->tags[j]);
    }
    inlay_error_append(r->error, "'");
    for (int j = 0; j < wanted.count; j++) same &= lists(info->tags, info->n_tags, wanted.items[j]);
    if (same) return r->meta = model->meta_graphs[i], INLAY_OK;
  }
  return INLAY_BAD_ARGUMENT;
}

static const InlayTf__Collection *find_collection(const sm_reader *r, const char *key) {
  for (size_t i = 0; i < r->meta->n_collection_def; i++)
    if (strcmp(r->meta->collection_def[i]->key, key) == 0) return r->meta->collection_def[i]->value;
  return NULL;
}

static inlay_status add_asset(sm_reader *r, const InlayTf__Asset *asset) {
  sm_feed feed = {0};
  INLAY_TRY(inlay_sm_parse_edge(r, r->graph, asset->tensor_info ? asset->tensor_info->name : "",
                                &feed.tensor));
  if (feed.tensor.node < 0) return INLAY_OK;
  const char *path;
  sm_constant name = {.tensor.form.type = INLAY_STRING};
  INLAY_TRY(inlay_sm_print(r, &path, "assets/%s", asset->filename));
  INLAY_TRY(inlay_tf_fill_strings(r->pool, &(ProtobufCBinaryData){strlen(path), (uint8_t *)path}, 1,
                                  &name.tensor, r->error));
  const sm_site s = {.r = r, .node = &r->graph->nodes[feed.tensor.node], .prefix = ""};
  INLAY_TRY(inlay_sm_new_constant(&s, name, &feed.value));
  feed.value->asset = asset->filename;
  SM_PUSH(r, r->assets, feed);
  return INLAY_OK;
}

static inlay_status index_meta_graph(sm_reader *r) {
  const InlayTf__MetaGraph *meta = r->meta;
  INLAY_TRY(inlay_sm_index_graph(r, meta->graph_def));
  const InlayTf__MetaGraph__Info__Ops *ops =
      meta->meta_info_def ? meta->meta_info_def->stripped_op_list : NULL;
  for (size_t i = 0; ops && i < ops->n_op; i++)
    INLAY_TRY(
        inlay_sm_add_name(r, &r->ops, ops->op[i]->name, strlen(ops->op[i]->name), ops->op[i]));
  for (size_t i = 0; i < meta->n_asset_file_def; i++)
    INLAY_TRY(add_asset(r, meta->asset_file_def[i]));
  const InlayTf__Collection *older = find_collection(r, "saved_model_assets");
  for (size_t i = 0;
       !meta->n_asset_file_def && older && older->any_list && i < older->any_list->n_value; i++) {
    InlayTf__Asset *asset;
    SM_UNPACK(r, asset, older->any_list->value[i]->value, asset);
    INLAY_TRY(add_asset(r, asset));
  }
  return INLAY_OK;
}

/* NULL if there is none. */
static const char *init_op_of(const sm_reader *r) {
  for (size_t i = 0; i < r->meta->n_signature_def; i++) {
    const InlayTf__MetaGraph__NamedSignature *named = r->meta->signature_def[i];
    if (strcmp(named->key, SM_INIT_SIGNATURE) == 0 && named->value && named->value->n_outputs &&
        named->value->outputs[0]->value)
      return named->value->outputs[0]->value->name;
  }
  static const char *const keys[] = {"saved_model_main_op", "legacy_init_op"};
  for (size_t i = 0; i < INLAY_COUNT(keys); i++) {
    const InlayTf__Collection *listed = find_collection(r, keys[i]);
    if (listed && listed->node_list && listed->node_list->n_value)
      return listed->node_list->value[0];
  }
  /* A frozen graph cannot name one, but keeps the node of tf.tables_initializer(). */
  static const char usual[] = "init_all_tables";
  return inlay_index_get(&r->graph->names, usual, strlen(usual)) ? usual : NULL;
}

static inlay_status list_set_up(sm_reader *r, sm_edges *roots) {
  const char *names[] = {r->meta->saver_def ? r->meta->saver_def->restore_op_name : NULL,
                         init_op_of(r)};
  for (size_t i = 0; i < INLAY_COUNT(names); i++) {
    sm_edge edge;
    if (!names[i] || !*names[i]) continue;
    INLAY_TRY(inlay_sm_require_edge(r, r->graph, names[i], &edge));
    SM_PUSH(r, *roots, ((sm_edge){edge.node, SM_ORDER, NULL}));
  }
  return INLAY_OK;
}

/* Keeps the error's message for a session that names nothing. */
static inlay_status leave_to_session(sm_reader *r) {
  return inlay_sm_keep(r, r->error->message, &r->saved->no_default);
}

/* An empty name is that of the default. -1 if there is none. */
static int find_entry(const sm_entries *entries, const char *name) {
  if (!*name && entries->count == 1) return 0;
  int index = entries->count - 1;
  while (index >= 0 && strcmp(entries->items[index].name, *name ? name : "serving_default") != 0)
    index--;
  return index;
}

static inlay_status choose_default(sm_reader *r, const sm_entries *entries, int *first) {
  *first = find_entry(entries, "");
  if (*first >= 0) return INLAY_OK;
  *first = 0;
  inlay_fail(r->error, INLAY_BAD_ARGUMENT, "%s",
             entries->count ? "there is no signature 'serving_default'; choose one of"
                            : "it has no signature; name the tensors to feed and to fetch");
  for (int i = 0; i < entries->count; i++)
    inlay_error_append(r->error, "%s '%.200s'", i ? "," : "", entries->items[i].name);
  return leave_to_session(r);
}

static inlay_status read_model(sm_reader *r, const inlay_selection *selection) {
  InlayTf__SavedModel *model;
  INLAY_TRY(read_meta_graphs(r, &model));
  bool names_tensors = *selection->feeds || *selection->fetches;
  sm_entries entries = {0};
  sm_edges set_up = {0};
  inlay_status status = model ? choose_meta_graph(r, model, selection->tags) : INLAY_OK;
  /* The session may yet name other tags. */
  if (status == INLAY_BAD_ARGUMENT && !names_tensors && !*selection->tags) {
    INLAY_TRY(leave_to_session(r));
    return inlay_sm_make_program(r, &entries, 0, &set_up);
  }
  INLAY_TRY(status);
  INLAY_TRY(index_meta_graph(r));
  INLAY_TRY(list_set_up(r, &set_up));
  if (model && !names_tensors) {
    INLAY_TRY(inlay_sm_list_signatures(r, &entries));
  } else if (model && !*selection->fetches) {
    return inlay_fail(r->error, INLAY_BAD_ARGUMENT, "tensors are fed; name those to fetch too");
  } else {
    sm_entry entry;
    INLAY_TRY(inlay_sm_select(r, selection->feeds, selection->fetches, &entry));
    /* No one chose a graph's ends, so what is wrong with them must not keep it from opening. */
    entry.is_selected = *selection->fetches;
    if (entry.outputs.count) SM_PUSH(r, entries, entry);
  }
  int first = selection->signature ? find_entry(&entries, selection->signature) : -1;
  if (first >= 0) entries = (sm_entries){&entries.items[first], 1, 1};
  INLAY_TRY(choose_default(r, &entries, &first));
  return inlay_sm_make_program(r, &entries, first, &set_up);
}

inlay_status inlay_read_saved_model(inlay_pool *pool, const inlay_graph_file *file,
                                    const inlay_selection *selection, inlay_program *program,
                                    inlay_saved_model *saved, inlay_error *error) {
  inlay_error failure = {0}; /* Some failures only become a reason. */
  *program = (inlay_program){.info = {.format = "savedmodel", .file_bytes = file->contents.bytes}};
  sm_reader r = {.pool = pool,
                 .scratch.allocator = pool->allocator,
                 .error = &failure,
                 .file = file,
                 .program = program,
                 .saved = saved};
  inlay_status status = read_model(&r, selection);
  inlay_pool_free(&r.scratch);
  if (status != INLAY_OK && error) *error = failure;
  return status;
}
