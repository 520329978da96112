/* Opening a model: choosing its reader, and reading it again for other tags, feeds or fetches. */
#include "open/open.h"

#include <pthread.h>
#include <string.h>

#include "base/crc32c.h"
#include "delegates/tensorflow/environment.h"
#include "formats/savedmodel/reader.h"
#include "formats/tensorflow/flex.h"
#include "formats/tflite/reader.h"

/* What a SavedModel or a frozen graph has beyond its program. */
typedef struct inlay_graph_model {
  inlay_graph_file file;
  inlay_selection selection;
  inlay_saved_model saved;
  pthread_mutex_t lock;
  inlay_model *others; /* The first of those read for other selections, which `next` links. */
  inlay_model *next;
} inlay_graph_model;

static inlay_model *new_model(const char *name, const inlay_model_options *options,
                              inlay_error *error) {
  inlay_pool pool;
  if (inlay_start_pool(&pool, options->allocator, error) != INLAY_OK) return NULL;
  if (options->name) name = options->name;
  inlay_model *model = INLAY_NEW(&pool, inlay_model, 1);
  if (model) model->name = inlay_pool_string(&pool, name, strlen(name));
  if (!model || !model->name) {
    inlay_fail_memory(error);
    inlay_error_prefix(error, "%s", name);
    inlay_pool_free(&pool);
    return NULL;
  }
  model->pool = pool;
  if (inlay_copy_delegates(model, options, error) == INLAY_OK) return model;
  inlay_model_blame(model, INLAY_NO_ORIGIN, error);
  inlay_model_free(model);
  return NULL;
}

static inlay_model *finish_opening(inlay_model *model, inlay_status status, inlay_error *error) {
  if (status == INLAY_OK) status = inlay_attach_delegates(model, error);
  if (status == INLAY_OK) status = inlay_plan_cache_create(model, error);
  if (status == INLAY_OK) return model;
  inlay_model_blame(model, INLAY_NO_ORIGIN, error);
  inlay_model_free(model);
  return NULL;
}

static const char *or_else(const char *text, const char *other) {
  return text && *text ? text : other;
}

static inlay_status refuse_selection(const char *tags, const char *feeds, const char *fetches,
                                     inlay_error *error) {
  if (!*or_else(tags, or_else(feeds, or_else(fetches, "")))) return INLAY_OK;
  return inlay_fail(
      error, INLAY_BAD_ARGUMENT,
      "tags, feeds and fetches are for a SavedModel or a frozen graph; leave them out");
}

static inlay_status read_tflite(inlay_model *model, inlay_mapping source,
                                const inlay_model_options *options, inlay_error *error) {
#ifdef INLAY_MINIMAL
  const tflite_extension *flex = NULL;
#else
  const tflite_extension *flex = &inlay_tf_flex_ops;
#endif
  model->source = source;
  INLAY_TRY(
      inlay_read_tflite(&model->pool, source.data, source.bytes, flex, &model->program, error));
  return refuse_selection(options->tags, options->feeds, options->fetches, error);
}

#ifndef INLAY_MINIMAL

static const char *keep(inlay_model *model, const char *text) {
  return inlay_pool_string(&model->pool, text, text ? strlen(text) : 0);
}

static inlay_status read_graph(inlay_model *model, const inlay_graph_file *file,
                               const inlay_model_options *options, inlay_error *error) {
  inlay_graph_model *graph = INLAY_NEW(&model->pool, inlay_graph_model, 1);
  const inlay_selection selection = {keep(model, options->tags), keep(model, options->feeds),
                                     keep(model, options->fetches),
                                     options->signature ? keep(model, options->signature) : NULL};
  if (!graph || !selection.tags || !selection.feeds || !selection.fetches ||
      (options->signature && !selection.signature) || pthread_mutex_init(&graph->lock, NULL) != 0)
    return inlay_fail_memory(error);
  model->graph = graph;
  graph->file = *file;
  graph->selection = selection;
  graph->saved.define_op = inlay_tensorflow_define_op;
  graph->saved.definer = model;
  INLAY_TRY(inlay_read_saved_model(&model->pool, file, &selection, &model->program, &graph->saved,
                                   error));
  model->no_default = graph->saved.no_default;
  return INLAY_OK;
}

static bool has_selection(const inlay_model *model, const inlay_model_options *wanted) {
  const inlay_selection *selection = &model->graph->selection;
  return strcmp(selection->tags, wanted->tags) == 0 &&
         strcmp(selection->feeds, wanted->feeds) == 0 &&
         strcmp(selection->fetches, wanted->fetches) == 0;
}

static inlay_status select_graph(const inlay_model **model, inlay_model_options wanted,
                                 inlay_error *error) {
  inlay_graph_model *graph = (*model)->graph;
  wanted.allocator = &(*model)->pool.allocator;
  wanted.delegates = (*model)->delegates;
  wanted.delegate_count = (*model)->delegate_count;
  wanted.ignore_environment = (*model)->ignore_environment;
  wanted.tags = or_else(wanted.tags, graph->selection.tags);
  wanted.feeds = or_else(wanted.feeds, graph->selection.feeds);
  wanted.fetches = or_else(wanted.fetches, graph->selection.fetches);
  wanted.signature = graph->selection.signature;
  if (has_selection(*model, &wanted)) return INLAY_OK;
  inlay_error failure = {0};
  pthread_mutex_lock(&graph->lock);
  inlay_model **link = &graph->others;
  while (*link && !has_selection(*link, &wanted)) link = &(*link)->graph->next;
  inlay_model *other = *link ? NULL : new_model((*model)->name, &wanted, &failure);
  if (other)
    *link = finish_opening(other, read_graph(other, &graph->file, &wanted, &failure), &failure);
  if (*link) *model = *link;
  pthread_mutex_unlock(&graph->lock);
  if (failure.status && error) *error = failure;
  return failure.status;
}

#endif

static inlay_status read_path(inlay_model *model, const char *path, bool copies,
                              const inlay_model_options *options, inlay_error *error) {
#ifndef INLAY_MINIMAL
  if (inlay_names_graph_file(path)) {
    inlay_graph_file file = {.copies = copies};
    inlay_status status = inlay_open_graph_file(&model->pool, path, &file, error);
    model->mapping = file.contents;
    return status == INLAY_OK ? read_graph(model, &file, options, error) : status;
  }
#endif
  INLAY_TRY(inlay_load_file(path, copies, &model->mapping, error));
  return read_tflite(model, model->mapping, options, error);
}

static inlay_status read_memory(inlay_model *model, inlay_mapping contents,
                                const inlay_model_options *options, inlay_error *error) {
#ifndef INLAY_MINIMAL
  if (inlay_starts_as_graph_file(contents.data, contents.bytes))
    return read_graph(model, &(inlay_graph_file){.contents = contents}, options, error);
#endif
  return read_tflite(model, contents, options, error);
}

static inlay_model *open_path(const char *path, bool copies, const inlay_model_options *given,
                              inlay_error *error) {
  if (!path) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the model's path is NULL"), NULL;
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  if (inlay_read_options(&options, sizeof options, given, error) != INLAY_OK) return NULL;
  inlay_model *model = new_model(path, &options, error);
  return model ? finish_opening(model, read_path(model, path, copies, &options, error), error)
               : NULL;
}

inlay_model *inlay_model_open_with(const char *path, const inlay_model_options *options,
                                   inlay_error *error) {
  return open_path(path, false, options, error);
}

inlay_model *inlay_model_open_copy(const char *path, const inlay_model_options *options,
                                   inlay_error *error) {
  return open_path(path, true, options, error);
}

inlay_model *inlay_model_open(const char *path, inlay_error *error) {
  return inlay_model_open_with(path, NULL, error);
}

inlay_model *inlay_model_from_memory(const void *data, size_t bytes,
                                     const inlay_model_options *given, inlay_error *error) {
  if (!data && bytes)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the model's data is NULL"), NULL;
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  if (inlay_read_options(&options, sizeof options, given, error) != INLAY_OK) return NULL;
  inlay_model *model = new_model("the model in memory", &options, error);
  if (!model) return NULL;
  return finish_opening(model, read_memory(model, (inlay_mapping){data, bytes}, &options, error),
                        error);
}

inlay_status inlay_model_select(const inlay_model **model, const char *tags, const char *feeds,
                                const char *fetches, inlay_error *error) {
#ifndef INLAY_MINIMAL
  if ((*model)->graph)
    return select_graph(
        model, (inlay_model_options){.tags = tags, .feeds = feeds, .fetches = fetches}, error);
#endif
  inlay_status status = refuse_selection(tags, feeds, fetches, error);
  if (status != INLAY_OK) inlay_model_blame(*model, INLAY_NO_ORIGIN, error);
  return status;
}

static uint32_t checksum_of(inlay_mapping file) { return inlay_crc32c(0, file.data, file.bytes); }

uint32_t inlay_model_checksum(const inlay_model *model) {
  const inlay_graph_model *graph = model->graph;
  if (!graph) return checksum_of(model->source);
  uint32_t sum = checksum_of(graph->file.contents);
  for (int i = 0; i < graph->saved.mappings.count; i++)
    sum += checksum_of(graph->saved.mappings.items[i]);
  return sum;
}

void inlay_model_free(inlay_model *model) {
  if (!model) return;
  inlay_graph_model *graph = model->graph;
  if (graph) {
    for (inlay_model *other = graph->others, *next; other; other = next) {
      next = other->graph->next;
      inlay_model_free(other);
    }
    for (int i = 0; i < graph->saved.mappings.count; i++)
      inlay_unmap_file(&graph->saved.mappings.items[i]);
    pthread_mutex_destroy(&graph->lock);
  }
  inlay_plan_cache_free(model);
  inlay_detach_delegates(model);
  inlay_unmap_file(&model->mapping);
  inlay_pool_free(&model->pool);
}
