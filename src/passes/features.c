/* Like steps on different features run as one.
 *
 * A policy prepares dozens of small features separately and then concatenates them. This pass
 * takes the small nodes that lead to such a concatenation, and groups those of one kind that are
 * equally far from it. A group becomes one node over a stack, which has a row for each member.
 * Members are ordered as their operands were, so one group's result is usually the next one's
 * operand as it stands. At the end a gather and a transpose restore the order of the
 * concatenation, and a matmul that follows absorbs both. */
#include <stdlib.h>
#include <string.h>

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/search.h"
#include "passes/passes.h"

enum { DEEPEST = 24, LARGEST_FEATURE = 4096, LARGEST_TABLE = 64 << 10, WIDEST_ON_AVERAGE = 8 };

/* The note on a value, which is taken before any reshapes. */
typedef struct feature {
  inlay_value *value;
  int level;          /* The longest path to the concatenation, or -1 if it is not to be grouped. */
  inlay_value *stack; /* Where it can be found now, if anywhere, as [rows, elements]. */
  int32_t row;
  uint64_t fate; /* A hash of all that is done with it on the way to the concatenation. */
} feature;

/* A feature in a list that is to be sorted, ties going by `position`. */
typedef struct {
  feature *self, *key;
  int64_t position;
} entry;

typedef INLAY_LIST(entry) entries;

typedef struct {
  inlay_builder *b;
  INLAY_LIST(feature *) features;
  entries pieces;
  int64_t rows, columns; /* Of the concatenation, seen as a matrix. */
} batcher;

static feature *feature_of(inlay_value *value) { return inlay_before_reshapes(value)->note; }

static bool can_group(const inlay_node *node) {
  int64_t count = node ? inlay_count(node->outputs[0]) : 0;
  if (!count || count > LARGEST_FEATURE) return false;
  if (node->op == &inlay_op_search) return inlay_count(node->inputs[SEARCH_LENGTHS]) == 1;
  if (node->op == &inlay_op_gather)
    return node->inputs[0]->data && node->inputs[0]->form.type != INLAY_STRING &&
           inlay_count(node->inputs[0]) && inlay_bytes(node->inputs[0]) <= LARGEST_TABLE &&
           ((const inlay_gather_attrs *)node->attrs)->axis == 0;
  for (int i = 0; i < node->input_count && node->op == &inlay_op_map; i++)
    if (inlay_count(node->inputs[i]) != count && inlay_count(node->inputs[i]) != 1) return false;
  return node->op == &inlay_op_map;
}

static void find_features(batcher *t, inlay_value *value, int level) {
  value = inlay_before_reshapes(value);
  feature *f = value->note;
  if (!f) {
    f = inlay_scratch(t->b, 1, sizeof *f);
    if (!f || !INLAY_APPEND(t->b, t->features, f)) return;
    *f = (feature){.value = value, .level = -1};
    value->note = f;
  }
  if (f->level >= level || !can_group(value->producer)) return;
  /* Past the depth limit a feature is taken as it is, even by readers that are nearer. */
  f->level = level;
  for (int i = 0; i < value->producer->input_count && level < DEEPEST; i++)
    if (value->producer->inputs[i]) find_features(t, value->producer->inputs[i], level + 1);
}

static int64_t rows_of(const inlay_node *concat) {
  return inlay_shape_span(&concat->outputs[0]->form.shape, 0, *(const int *)concat->attrs);
}

static void find_pieces(batcher *t, const inlay_node *concat, int depth) {
  for (int i = 0; i < concat->input_count && inlay_ok(t->b); i++) {
    inlay_value *piece = inlay_before_reshapes(concat->inputs[i]);
    const inlay_node *inner = inlay_sole_producer_if(piece, &inlay_op_concat);
    if (inner && rows_of(inner) == t->rows && depth < DEEPEST) {
      find_pieces(t, inner, depth + 1);
    } else if (inlay_count(piece)) {
      find_features(t, piece, 0);
      (void)INLAY_APPEND(t->b, t->pieces, ((entry){piece->note, piece->note, t->columns}));
      t->columns += inlay_count(piece) / t->rows;
    }
  }
}

static int compare(int64_t a, int64_t b) { return (a > b) - (a < b); }

/* Features with different fates would only have to be parted again. `nodes` is deepest first. */
static void find_fates(const entries *nodes) {
  for (int i = nodes->count - 1; i >= 0; i--) {
    const inlay_node *node = nodes->items[i].self->value->producer;
    uint64_t hash = nodes->items[i].self->fate + (uint8_t)node->op->name[0];
    for (size_t at = 0; at < node->attrs_bytes; at++)
      hash = hash * 31 + ((const uint8_t *)node->attrs)[at];
    for (int j = 0; j < node->input_count && node->inputs[j]; j++)
      feature_of(node->inputs[j])->fate += hash * 31 + j;
  }
}

/* Zero if one node can, and should, do the work of both. */
static int compare_kinds(const feature *a, const feature *b) {
  const inlay_node *x = a->value->producer, *y = b->value->producer;
  int order = compare(b->level, a->level);
  if (!order) order = compare((int64_t)a->fate, (int64_t)b->fate);
  if (!order) order = strcmp(x->op->name, y->op->name);
  if (!order) order = compare(inlay_count(a->value), inlay_count(b->value));
  if (!order) order = compare(x->input_count, y->input_count);
  if (!order) order = compare((int64_t)x->attrs_bytes, (int64_t)y->attrs_bytes);
  if (!order) order = memcmp(x->attrs, y->attrs, x->attrs_bytes);
  for (int i = 0; i < x->input_count && !order && x->inputs[i]; i++) {
    const inlay_value *p = x->inputs[i], *q = y->inputs[i];
    order = compare(p->form.type, q->form.type);
    if (!order) order = compare(!p->data, !q->data);
    /* Tables may differ in length. */
    if (!order && (!p->data || x->op == &inlay_op_map))
      order = compare(inlay_count(p), inlay_count(q));
  }
  return order;
}

static int by_kind(const void *a, const void *b) {
  const entry *x = a, *y = b;
  int order = compare_kinds(x->self, y->self);
  return order ? order : compare(x->position, y->position);
}

/* Stacked features in their order, then the other variables, then the constants. */
static int64_t whereabouts(const feature *f) {
  return f->stack ? (int64_t)f->stack->id << 32 | f->row : INT64_MAX - !f->value->data;
}

static int by_whereabouts(const void *a, const void *b) {
  const entry *x = a, *y = b;
  int order = compare(whereabouts(x->key), whereabouts(y->key));
  return order ? order : compare(x->position, y->position);
}

/* Takes the longest run from the front of `list` that lies in one stack, as [run, elements]. */
static inlay_value *take_run(inlay_builder *b, feature *const *list, int count, int *taken) {
  const feature *first = list[0];
  int run = *taken = 1;
  if (!first->stack)
    return inlay_reshape(b, first->value, INLAY_SHAPE(1, inlay_count(first->value)));
  bool in_order = true;
  for (; run < count && list[run]->stack == first->stack; run++)
    in_order &= list[run]->row == first->row + run;
  *taken = run;
  if (in_order) return inlay_slice(b, first->stack, 0, first->row, run);
  int32_t *rows = inlay_scratch(b, run, sizeof *rows);
  for (int i = 0; rows && i < run; i++) rows[i] = list[i]->row;
  inlay_form form = {.type = INLAY_INT32, .shape = INLAY_SHAPE(run)};
  return inlay_gather(b, first->stack, inlay_constant_at(b, form, rows), 0, 0);
}

static inlay_value *flatten(inlay_builder *b, inlay_value *value) {
  return inlay_reshape(b, value, INLAY_SHAPE(inlay_count(value)));
}

/* The features one after another. Each is read as a matrix with `rows` rows, and transposed. */
static inlay_value *join(inlay_builder *b, feature *const *list, int count, int64_t rows) {
  inlay_value **parts = inlay_scratch(b, count, sizeof(void *));
  int part_count = 0, variables = 0;
  for (int at = 0, taken; parts && at < count && inlay_ok(b); at += taken) {
    inlay_value *run = take_run(b, list + at, count - at, &taken);
    if (rows > 1) {
      run = inlay_reshape(b, run, INLAY_SHAPE(taken, rows, inlay_dim(run, 1) / rows));
      run = inlay_transpose(b, run, (int64_t[]){0, 2, 1});
    }
    parts[part_count++] = flatten(b, run);
    if (!run->data) variables = part_count;
  }
  if (!inlay_ok(b)) return &b->failed;
  if (variables < part_count) { /* The constants at the end fold into one. */
    parts[variables] = inlay_concat(b, parts + variables, part_count - variables, 0);
    part_count = variables + 1;
  }
  return inlay_concat(b, parts, part_count, 0);
}

static void set_stack(inlay_value *stack, feature *const *list, int count) {
  for (int i = 0; i < count; i++)
    if (!list[i]->stack && !list[i]->value->data) list[i]->stack = stack, list[i]->row = i;
}

static inlay_value *stack(inlay_builder *b, feature *const *list, int count) {
  const inlay_value *first = list[0]->value;
  bool all_equal = first->data && inlay_count(first) == 1;
  for (int i = 1; i < count && all_equal; i++)
    all_equal = !memcmp(first->data, list[i]->value->data, inlay_bytes(first));
  if (all_equal) count = 1;
  inlay_value *result =
      inlay_reshape(b, join(b, list, count, 1), INLAY_SHAPE(count, inlay_count(first)));
  set_stack(result, list, count);
  return result;
}

/* Pads tables to one length, and sets `*lengths` so that indices are checked as they were. */
static inlay_value *stack_tables(inlay_builder *b, const entry *group, int count,
                                 inlay_value **lengths) {
  const inlay_value *first = group[0].self->value->producer->inputs[0];
  inlay_form form = {.type = first->form.type,
                     .shape = INLAY_SHAPE(count, 0, inlay_count(first) / inlay_dim(first, 0))};
  int32_t *rows = inlay_scratch(b, count, sizeof *rows);
  for (int i = 0; rows && i < count; i++) {
    rows[i] = inlay_dim(group[i].self->value->producer->inputs[0], 0);
    form.shape.dim[1] = inlay_max(form.shape.dim[1], rows[i]);
  }
  *lengths =
      inlay_constant_at(b, (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(count)}, rows);
  char *tables = inlay_expect_form(b, &form) ? inlay_scratch(b, inlay_form_bytes(&form), 1) : NULL;
  for (int i = 0; tables && i < count; i++) {
    const inlay_value *table = group[i].self->value->producer->inputs[0];
    memcpy(tables + i * (inlay_form_bytes(&form) / count), table->data, inlay_bytes(table));
  }
  return inlay_constant_at(b, form, tables);
}

static void run_as_one(inlay_builder *b, entry *group, int count) {
  const inlay_node *node = group[0].self->value->producer;
  int varying = 0;
  while (varying + 1 < node->input_count && node->inputs[varying + 1] &&
         node->inputs[varying]->data)
    varying++;
  for (int i = 0; i < count; i++)
    group[i].key = feature_of(group[i].self->value->producer->inputs[varying]);
  qsort(group, count, sizeof *group, by_whereabouts);

  feature **list = inlay_scratch(b, count, sizeof(void *));
  inlay_node_copy copy;
  if (!list || !inlay_copy_node(b, node, &copy)) return;
  b->origin = node->origin;
  for (int input = 0; input < node->input_count && node->inputs[input]; input++) {
    for (int i = 0; i < count; i++)
      list[i] = feature_of(group[i].self->value->producer->inputs[input]);
    if (node->op == &inlay_op_gather && input == 0) {
      copy.inputs[0] = stack_tables(b, group, count, &copy.inputs[2]);
      *(inlay_gather_attrs *)copy.attrs = (inlay_gather_attrs){.axis = 1, .batch_rank = 1};
    } else if (node->op == &inlay_op_search && input != SEARCH_X) {
      copy.inputs[input] = join(b, list, count, 1);
    } else {
      copy.inputs[input] = stack(b, list, count);
    }
  }
  inlay_value *result = inlay_add_copy(b, &copy);
  for (int i = 0; i < count; i++) list[i] = group[i].self;
  set_stack(inlay_reshape(b, result, INLAY_SHAPE(count, inlay_count(node->outputs[0]))), list,
            count);
}

static inlay_value *assemble(batcher *t, inlay_shape shape) {
  inlay_builder *b = t->b;
  entry *pieces = t->pieces.items;
  qsort(pieces, t->pieces.count, sizeof *pieces, by_whereabouts);
  feature **list = inlay_scratch(b, t->pieces.count, sizeof(void *));
  int32_t *source = inlay_scratch(b, t->columns, sizeof *source), next = 0;
  if (!source) return &b->failed;
  bool in_order = true;
  for (int i = 0; i < t->pieces.count; i++) {
    list[i] = pieces[i].self;
    in_order &= pieces[i].position == next;
    for (int64_t j = 0; j < inlay_count(list[i]->value) / t->rows; j++)
      source[pieces[i].position + j] = next++;
  }
  inlay_value *columns =
      inlay_reshape(b, join(b, list, t->pieces.count, t->rows), INLAY_SHAPE(t->columns, t->rows));
  inlay_form form = {.type = INLAY_INT32, .shape = INLAY_SHAPE(t->columns)};
  if (!in_order) columns = inlay_gather(b, columns, inlay_constant_at(b, form, source), 0, 0);
  return inlay_reshape(b, inlay_transpose(b, columns, (int64_t[]){1, 0}), shape);
}

static int group_size(const entries *nodes, int first) {
  int end = first + 1;
  while (end < nodes->count && !compare_kinds(nodes->items[first].self, nodes->items[end].self))
    end++;
  return end - first;
}

static inlay_value *batch(batcher *t, const inlay_node *concat) {
  inlay_builder *b = t->b;
  entries nodes = {0};
  find_pieces(t, concat, 0);
  for (int i = 0; i < t->features.count; i++)
    if (t->features.items[i]->level >= 0 && t->features.items[i]->level < DEEPEST)
      (void)INLAY_APPEND(b, nodes, ((entry){t->features.items[i], NULL, i}));
  bool narrow = t->rows == 1 || t->columns <= (int64_t)WIDEST_ON_AVERAGE * t->pieces.count;
  if (!inlay_ok(b) || !narrow) return NULL;
  if (nodes.count) {
    qsort(nodes.items, nodes.count, sizeof *nodes.items, by_kind);
    find_fates(&nodes);
    qsort(nodes.items, nodes.count, sizeof *nodes.items, by_kind);
  }
  /* Into several rows each piece takes a copy, and one transpose does for them all. */
  int saved = t->rows > 1 && t->pieces.count >= 4 ? t->pieces.count - 1 : 0;
  for (int at = 0, size; at < nodes.count; at += size) saved += (size = group_size(&nodes, at)) - 1;
  if (saved < 2) return NULL;

  for (int at = 0, size; at < nodes.count && inlay_ok(b); at += size)
    run_as_one(b, nodes.items + at, size = group_size(&nodes, at));
  b->origin = concat->origin;
  return assemble(t, concat->outputs[0]->form.shape);
}

void inlay_batch_features(inlay_builder *b) {
  INLAY_LIST(inlay_node *) concats = {0};
  for (inlay_node *node = b->graph->first; node; node = node->next)
    if (node->op == &inlay_op_concat && inlay_count(node->outputs[0]))
      (void)INLAY_APPEND(b, concats, node);
  /* From the end, so that an outer concatenation takes in the inner ones. */
  for (int i = concats.count - 1; i >= 0 && inlay_ok(b); i--) {
    inlay_node *concat = b->before = concats.items[i];
    if (concat->removed) continue;
    batcher t = {.b = b, .rows = rows_of(concat)};
    inlay_value *better = batch(&t, concat);
    for (int j = 0; j < t.features.count; j++) t.features.items[j]->value->note = NULL;
    if (better && inlay_ok(b)) inlay_graph_replace(b->graph, concat->outputs[0], better);
  }
  b->before = NULL;
}
