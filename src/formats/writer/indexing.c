/* Nodes that read or write at positions that are data, or that find such positions. */
#include "ops/indexing.h"

#include <string.h>

#include "formats/writer/emit.h"
#include "ops/search.h"

/* 0, 1, 2... as int32. */
static draft_tensor *emit_positions(draft *d, int64_t count) {
  const inlay_value *positions = inlay_positions(d->b, count);
  return inlay_draft_constant(d, positions->form, positions->data);
}

draft_tensor *inlay_emit_gather(draft *d, draft_tensor *table, draft_tensor *indices, int axis,
                                inlay_shape shape) {
  return inlay_draft_op(
      d, (draft_op){"GATHER", DRAFT_INPUTS(table, indices), .options = {FB_INT(axis)}},
      draft_form(table->form.type, shape));
}

static draft_tensor *locate(const emit_site *site) {
  draft *d = site->d;
  const locate_params *p = site->node->attrs;
  draft_tensor *coordinates = inlay_draft_cast(d, site->in[0], INLAY_INT32);
  int64_t strides[INLAY_MAX_RANK], stride = 1;
  int last = site->result.shape.rank;
  for (int axis = p->rank - 1; axis >= 0; stride *= p->size[axis--]) strides[axis] = stride;
  if (p->rank != 1) {
    coordinates = inlay_emit_binary(d, "MUL", coordinates, inlay_draft_ints(d, strides, p->rank));
    coordinates = inlay_emit_reduce(d, "SUM", coordinates, last, last + 1);
  }
  return inlay_draft_reshape(d, coordinates, site->result.shape);
}

/* Undoes the merging of the table's axes, so that each coordinate is checked. */
static draft_tensor *gather_nd(const emit_site *site, const inlay_node *locating) {
  draft *d = site->d;
  const locate_params *p = locating->attrs;
  draft_tensor *coordinates = locating->inputs[0]->note;
  if (coordinates->form.type != INLAY_INT64)
    coordinates = inlay_draft_cast(d, coordinates, INLAY_INT32);
  inlay_shape shape = site->in[0]->form.shape;
  inlay_shape_remove(&shape, 0);
  for (int axis = 0; axis < p->rank; axis++) inlay_add_axis(d->b, &shape, axis, p->size[axis]);
  return inlay_draft_op(
      d,
      (draft_op){"GATHER_ND",
                 DRAFT_INPUTS(inlay_draft_reshape(d, site->in[0], shape), coordinates)},
      site->result);
}

static draft_tensor *gather(const emit_site *site) {
  const inlay_gather_attrs *attrs = site->node->attrs;
  const inlay_node *source = site->node->inputs[1]->producer;
  const draft_op *finder = site->in[1]->producer;
  if (source && strcmp(source->op->name, "locate") == 0) return gather_nd(site, source);
  if (finder && strcmp(finder->name, "TOPK_V2") == 0 && finder->inputs[0] == site->in[0] &&
      finder->outputs[1] == site->in[1] && attrs->batch_rank == site->result.shape.rank - 1)
    return finder->outputs[0];
  return inlay_draft_op(
      site->d,
      (draft_op){"GATHER", site->in, 2, .options = {FB_INT(attrs->axis), FB_INT(attrs->batch_rank)},
                 .version = attrs->batch_rank ? 5 : 1},
      site->result);
}

static draft_tensor *segments(draft *d, const char *name, draft_tensor *parts, draft_tensor *rows,
                              inlay_shape shape) {
  return inlay_draft_op(
      d, (draft_op){name, DRAFT_INPUTS(parts, rows, inlay_draft_int(d, shape.dim[0]))},
      draft_form(parts->form.type, shape));
}

/* Each row takes the last update that names it, if any does. */
static draft_tensor *replace_rows(draft *d, draft_tensor *table, draft_tensor *rows,
                                  draft_tensor *updates) {
  inlay_shape shape = table->form.shape, column = shape;
  for (int axis = 1; axis < shape.rank; axis++) column.dim[axis] = 1;
  draft_tensor *zero = inlay_draft_int(d, 0);
  draft_tensor *last =
      segments(d, "UNSORTED_SEGMENT_MAX", emit_positions(d, rows->form.shape.dim[0]), rows,
               INLAY_SHAPE(shape.dim[0]));
  draft_tensor *taken =
      inlay_emit_gather(d, updates, inlay_emit_binary(d, "MAXIMUM", last, zero), 0, shape);
  draft_tensor *stays = inlay_draft_reshape(d, inlay_emit_test(d, "LESS", last, zero), column);
  return inlay_emit_select(d, stays, table, taken);
}

static draft_tensor *scatter(const emit_site *site) {
  static const char *const names[][2] = {[SCATTER_SUM] = {"UNSORTED_SEGMENT_SUM", "ADD"},
                                         [SCATTER_PRODUCT] = {"UNSORTED_SEGMENT_PROD", "MUL"},
                                         [SCATTER_MAX] = {"UNSORTED_SEGMENT_MAX", "MAXIMUM"},
                                         [SCATTER_MIN] = {"UNSORTED_SEGMENT_MIN", "MINIMUM"}};
  draft *d = site->d;
  scatter_function function = *(const scatter_function *)site->node->attrs;
  inlay_shape shape = site->result.shape;
  shape.dim[0] = inlay_count(site->node->inputs[1]);
  if (!shape.dim[0]) return site->in[0];
  draft_tensor *rows = inlay_draft_reshape(d, site->in[1], INLAY_SHAPE(shape.dim[0]));
  draft_tensor *updates = inlay_draft_reshape(d, site->in[2], shape), *table = site->in[0];
  if (function == SCATTER_REPLACE) return replace_rows(d, table, rows, updates);
  /* A row with no update holds an extreme of the type, which narrowing would wrap. */
  inlay_type type = inlay_type_size(table->form.type) < 4 ? INLAY_INT32 : table->form.type;
  draft_tensor *combined =
      segments(d, names[function][0], inlay_draft_cast(d, updates, type), rows, site->result.shape);
  table = inlay_emit_binary(d, names[function][1], inlay_draft_cast(d, table, type), combined);
  return inlay_draft_cast(d, table, site->result.type);
}

static draft_tensor *update(const emit_site *site) {
  draft *d = site->d;
  int64_t given = inlay_count(site->node->inputs[2]);
  draft_tensor *starts =
      inlay_emit_pad(d, inlay_draft_reshape(d, site->in[2], INLAY_SHAPE(given)), NULL,
                     &(inlay_padding){.after = {site->result.shape.rank - given}});
  return inlay_draft_op(
      d,
      (draft_op){"DYNAMIC_UPDATE_SLICE", DRAFT_INPUTS(site->in[0], site->in[1], starts),
                 .version = starts->form.type == INLAY_INT64 ? 2 : 1},
      site->result);
}

/* Boundaries, each repeated so that BUCKETIZE itself gives the results; or NULL if none would. */
static draft_tensor *repeated_boundaries(const emit_site *site) {
  enum { MOST_BOUNDARIES = 1 << 20 };
  const float *keys = site->in[SEARCH_BOUNDARIES]->data;
  const int32_t *results = site->in[SEARCH_RESULTS]->data;
  int64_t count = inlay_count(site->node->inputs[SEARCH_BOUNDARIES]);
  bool counts =
      site->result.type == INLAY_INT32 && !results[0] && results[count] <= MOST_BOUNDARIES;
  for (int64_t i = 0; counts && i < count; i++) counts = results[i] <= results[i + 1];
  float *all = counts ? inlay_scratch(site->d->b, results[count] + (size_t)1, sizeof *all) : NULL;
  if (!all) return NULL;
  for (int64_t i = 0; i < count; i++)
    for (int32_t at = results[i]; at < results[i + 1]; at++) all[at] = keys[i];
  return inlay_draft_constant(site->d, draft_form(INLAY_FLOAT32, INLAY_SHAPE(results[count])), all);
}

static draft_tensor *search(const emit_site *site) {
  draft *d = site->d;
  if (inlay_count(site->node->inputs[SEARCH_LENGTHS]) != 1)
    return inlay_draft_refuse(d, "it searches several lists at once");
  draft_tensor *repeated = repeated_boundaries(site);
  draft_tensor *buckets =
      inlay_draft_op(d,
                     (draft_op){"BUCKETIZE", DRAFT_INPUTS(site->in[SEARCH_X]),
                                .floats = repeated ? repeated : site->in[SEARCH_BOUNDARIES]},
                     draft_form(INLAY_INT32, site->result.shape));
  return repeated ? buckets
                  : inlay_emit_gather(d, site->in[SEARCH_RESULTS], buckets, 0, site->result.shape);
}

/* TensorFlow Lite's tables need strings on one side, so every key is compared. */
static draft_tensor *find_key(const emit_site *site) {
  draft *d = site->d;
  draft_tensor *keys = site->in[0];
  int64_t count = inlay_shape_count(&keys->form.shape);
  draft_tensor *absent = inlay_draft_int(d, count);
  if (!count) return inlay_emit_broadcast(d, absent, site->result.shape);
  draft_tensor *wanted =
      inlay_draft_reshape(d, site->in[1], INLAY_SHAPE(inlay_shape_count(&site->result.shape), 1));
  draft_tensor *matches = inlay_emit_test(d, "EQUAL", wanted, keys);
  draft_tensor *places = inlay_emit_select(d, matches, emit_positions(d, count), absent);
  return inlay_draft_reshape(d, inlay_emit_reduce(d, "REDUCE_MIN", places, 1, 2),
                             site->result.shape);
}

const emit_row inlay_emit_index_rows[] = {
    {"find_key", find_key},
    {"gather", gather},
    {"locate", locate},
    {"scatter", scatter},
    {"search", search},
    {"update", update},
    {0},
};
