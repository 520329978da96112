/* Drafts of one model at different sizes must have the same ops. A constant may differ only if it
 * is a list of sizes, each a sum of multiples of the symbols, or is repeated along a free axis. */
#include <string.h>

#include "formats/writer/emit.h"
#include "formats/writer/samples.h"
#include "kernels/map.h"

enum { MOST_SAMPLES = MOST_SYMBOLS + 2 + NEARBY_SAMPLES, MOST_LISTED = 2 * INLAY_MAX_RANK };

typedef struct merger {
  draft_sample *samples;
  int symbols, count;
  draft *d; /* The first sample's. */
  int graph;
  draft_op **old_ops;                /* That graph's, which are added to it again among new ones. */
  draft_tensor *sizes[MOST_SYMBOLS]; /* Of each symbol in that graph, once it has been needed. */
} merger;

/* One thing as each sample has it. */
typedef struct {
  int64_t in[MOST_SAMPLES];
} numbers;
typedef struct {
  draft_tensor *in[MOST_SAMPLES];
} tensors;

typedef struct {
  int64_t offset, slopes[MOST_SYMBOLS];
} formula;

static bool expect(merger *m, bool holds, const char *otherwise) {
  return inlay_expect_shape(m->d->b, holds, "%s%s%.200s%s", otherwise,
                            *m->d->label ? ", at tensor '" : "", m->d->label,
                            *m->d->label ? "'" : "");
}

static bool expect_alike(merger *m, bool holds) {
  return expect(m, holds, "the model takes other steps for other sizes");
}

static bool varies(const merger *m, const numbers *n) {
  for (int i = 1; i < m->count; i++)
    if (n->in[i] != n->in[0]) return true;
  return false;
}

static bool fit_formula(const merger *m, const numbers *n, formula *f) {
  *f = (formula){.offset = n->in[0]};
  if (!varies(m, n)) return true;
  for (int i = 0; i < m->count; i++)
    if (n->in[i] < INT32_MIN || n->in[i] > INT32_MAX) return false;
  for (int s = 0; s < m->symbols; s++) {
    int64_t base = m->samples[0].sizes[s];
    f->slopes[s] = (n->in[1 + s] - n->in[0]) / (m->samples[1 + s].sizes[s] - base);
    f->offset -= f->slopes[s] * base;
  }
  for (int i = 1; i < m->count; i++) {
    int64_t value = f->offset;
    for (int s = 0; s < m->symbols; s++) value += f->slopes[s] * m->samples[i].sizes[s];
    if (value != n->in[i]) return false;
  }
  return true;
}

/* Whether a comparison of `difference` with zero comes out the same for all sizes from 1 up. */
static bool is_settled(const merger *m, int function, const numbers *difference) {
  formula f;
  if (!fit_formula(m, difference, &f)) return false;
  bool rises = false, falls = false;
  for (int s = 0; s < m->symbols; s++) {
    rises |= f.slopes[s] > 0;
    falls |= f.slopes[s] < 0;
    f.offset += f.slopes[s];
  }
  if (rises == falls) return !rises;
  if (f.offset) return (f.offset > 0) == rises;
  return function == FN_MIN || function == FN_MAX || function == (rises ? FN_LESS : FN_AT_MOST);
}

static bool holds_for_all_sizes(const merger *m, int index) {
  int function = m->samples[0].decisions.items[index].function;
  numbers first, second, difference;
  bool is_exact = true;
  for (int i = 0; i < m->count; i++) {
    const draft_decision *decision = &m->samples[i].decisions.items[index];
    int64_t x = first.in[i] = decision->operands[0], y = second.in[i] = decision->operands[1];
    if (decision->function != function) return false;
    difference.in[i] = (int64_t)((uint64_t)x - (uint64_t)y);
    is_exact &= y == -1 || (y && x % y == 0);
  }
  if (!varies(m, &first) && !varies(m, &second)) return true;
  bool divides = function == FN_DIV || function == FN_FLOOR_DIV || function == FN_FLOOR_MOD;
  return divides ? is_exact : is_settled(m, function, &difference);
}

static numbers sizes_of(const merger *m, const tensors *t, int axis) {
  numbers n = {0};
  for (int i = 0; i < m->count; i++) n.in[i] = t->in[i]->form.shape.dim[axis];
  return n;
}

static bool mark_free_axes(merger *m, const tensors *t) {
  draft_tensor *first = t->in[0];
  for (int i = 1; i < m->count; i++)
    if (!expect_alike(m, t->in[i] && t->in[i]->form.type == first->form.type &&
                             t->in[i]->form.shape.rank == first->form.shape.rank &&
                             !t->in[i]->data == !first->data))
      return false;
  for (int axis = 0; axis < first->form.shape.rank; axis++) {
    numbers n = sizes_of(m, t, axis);
    if (varies(m, &n)) first->free_axes |= 1u << axis;
  }
  return true;
}

static const draft_graph *graph_of(const merger *m, int sample) {
  return m->samples[sample].d.graphs.items[m->graph];
}

static draft_tensor *read_size(draft *d, draft_tensor *x, int64_t axis) {
  draft_tensor *shape = inlay_draft_op(
      d, (draft_op){"SHAPE", DRAFT_INPUTS(x), .options = {FB_BYTE(tflite_code_of(INLAY_INT32))}},
      draft_form(INLAY_INT32, INLAY_SHAPE(x->form.shape.rank)));
  return inlay_draft_op(
      d,
      (draft_op){"STRIDED_SLICE", DRAFT_INPUTS(shape, inlay_draft_ints(d, &axis, 1),
                                               inlay_draft_ints(d, (int64_t[]){axis + 1}, 1),
                                               inlay_draft_ints(d, (int64_t[]){1}, 1))},
      draft_form(INLAY_INT32, INLAY_SHAPE(1)));
}

/* Finds the symbol among the axes of the graph's inputs. */
static draft_tensor *size_of(merger *m, int symbol) {
  const draft_tensors *inputs = &graph_of(m, 0)->inputs;
  for (int i = 0; i < inputs->count && !m->sizes[symbol]; i++)
    for (int axis = 0; axis < inputs->items[i]->form.shape.rank && !m->sizes[symbol]; axis++) {
      bool matches = true;
      for (int j = 0; j < m->count; j++)
        matches &=
            graph_of(m, j)->inputs.items[i]->form.shape.dim[axis] == m->samples[j].sizes[symbol];
      if (matches) m->sizes[symbol] = read_size(m->d, inputs->items[i], axis);
    }
  return expect(m, m->sizes[symbol], "a branch or a loop needs a size that it is not given")
             ? m->sizes[symbol]
             : &m->d->failed;
}

/* An int32 vector. In a shape for RESHAPE, one size may be left for the op to work out. */
static draft_tensor *compute_list(merger *m, const numbers *list, int count, bool may_leave_one) {
  draft *d = m->d;
  int64_t offsets[MOST_LISTED], slopes[MOST_SYMBOLS][MOST_LISTED] = {{0}};
  int varying = 0;
  for (int i = 0; i < count; i++) varying += varies(m, &list[i]);
  for (int i = 0; i < count; i++) {
    formula f;
    bool fits = fit_formula(m, &list[i], &f);
    if (may_leave_one && (!fits || (varying == 1 && varies(m, &list[i]))))
      f = (formula){.offset = -1}, fits = true, may_leave_one = false;
    expect(m, fits && f.offset == (int32_t)f.offset, "a size is no sum of the inputs' sizes");
    offsets[i] = f.offset;
    for (int s = 0; s < m->symbols; s++) slopes[s][i] = f.slopes[s];
  }
  draft_tensor *sum = inlay_draft_ints(d, offsets, count);
  for (int s = 0; s < m->symbols; s++) {
    bool matters = false;
    for (int i = 0; i < count; i++) matters |= slopes[s][i] != 0;
    if (!matters) continue;
    draft_tensor *size = size_of(m, s);
    sum = inlay_emit_binary(
        d, "ADD", inlay_emit_binary(d, "MUL", size, inlay_draft_ints(d, slopes[s], count)), sum);
  }
  return sum;
}

static int64_t integer_at(const draft_tensor *tensor, int64_t index) {
  return tensor->form.type == INLAY_INT32 ? ((const int32_t *)tensor->data)[index]
                                          : ((const int64_t *)tensor->data)[index];
}

static bool holds_integers(const draft_tensor *tensor) {
  return tensor->form.type == INLAY_INT32 || tensor->form.type == INLAY_INT64;
}

/* For a constant whose elements differ, but not its shape. */
static draft_tensor *compute_integers(merger *m, const tensors *t, bool is_shape) {
  const inlay_form *form = &t->in[0]->form;
  int64_t count = inlay_shape_count(&form->shape);
  if (!expect(m, holds_integers(t->in[0]) && count <= MOST_LISTED,
              "a constant is computed from a size"))
    return &m->d->failed;
  numbers list[MOST_LISTED] = {0};
  for (int i = 0; i < count; i++)
    for (int j = 0; j < m->count; j++) list[i].in[j] = integer_at(t->in[j], i);
  draft_tensor *computed = compute_list(m, list, (int)count, is_shape);
  return inlay_draft_cast(m->d, inlay_draft_reshape(m->d, computed, form->shape), form->type);
}

static draft_tensor *compute_shape(merger *m, const tensors *t, bool may_leave_one) {
  numbers list[INLAY_MAX_RANK];
  int rank = t->in[0]->form.shape.rank;
  for (int axis = 0; axis < rank; axis++) list[axis] = sizes_of(m, t, axis);
  return compute_list(m, list, rank, may_leave_one);
}

static draft_tensor *like_first(merger *m, draft_op op, const tensors *t) {
  draft_tensor *y = inlay_draft_op(m->d, op, t->in[0]->form);
  y->free_axes = t->in[0]->free_axes;
  return y;
}

/* For 0, 1, 2... up to a size; otherwise NULL. */
static draft_tensor *compute_positions(merger *m, const tensors *t) {
  draft *d = m->d;
  numbers counts = {0};
  if (!holds_integers(t->in[0])) return NULL;
  for (int i = 0; i < m->count; i++) {
    counts.in[i] = inlay_shape_count(&t->in[i]->form.shape);
    for (int64_t j = 0; j < counts.in[i]; j++)
      if (integer_at(t->in[i], j) != j) return NULL;
  }
  draft_tensor *limit = inlay_draft_reshape(d, compute_list(m, &counts, 1, false), INLAY_SCALAR);
  draft_tensor *positions = inlay_draft_op(
      d, (draft_op){"RANGE", DRAFT_INPUTS(inlay_draft_int(d, 0), limit, inlay_draft_int(d, 1))},
      draft_form(INLAY_INT32, INLAY_SHAPE(counts.in[0])));
  positions->free_axes = 1;
  positions = inlay_draft_cast(d, positions, t->in[0]->form.type);
  positions->free_axes = 1;
  return like_first(m, (draft_op){"RESHAPE", DRAFT_INPUTS(positions, compute_shape(m, t, true))},
                    t);
}

static bool is_broadcast_of(const draft_tensor *whole, const inlay_value *part) {
  const inlay_shape *shape = &whole->form.shape;
  size_t bytes = inlay_type_size(whole->form.type);
  int64_t strides[INLAY_MAX_RANK], count = inlay_shape_count(shape);
  inlay_broadcast_strides(&part->form.shape, shape->rank, strides);
  if (inlay_count(part) == 1) /* It equals itself, shifted by an element. */
    return !count || (!memcmp(whole->data, part->data, bytes) &&
                      !memcmp(whole->data, (const char *)whole->data + bytes, (count - 1) * bytes));
  for (int64_t i = 0; i < count; i++) {
    int64_t at = 0, rest = i;
    for (int axis = shape->rank - 1; axis >= 0; rest /= shape->dim[axis--])
      at += rest % shape->dim[axis] * strides[axis];
    if (memcmp((const char *)whole->data + i * bytes, (const char *)part->data + at * bytes,
               bytes) != 0)
      return false;
  }
  return true;
}

/* For a constant that repeats along these axes; otherwise NULL. */
static draft_tensor *compute_repeats(merger *m, const tensors *t, unsigned axes) {
  draft *d = m->d;
  const draft_tensor *first = t->in[0];
  if (!inlay_shape_count(&first->form.shape)) return NULL;
  inlay_value *part = inlay_constant_at(d->b, first->form, first->data);
  for (int axis = 0; axis < first->form.shape.rank; axis++)
    if (axes >> axis & 1) part = inlay_slice(d->b, part, axis, 0, 1);
  for (int i = 0; i < m->count; i++)
    if (!inlay_ok(d->b) || !is_broadcast_of(t->in[i], part)) return NULL;
  /* A scalar is never taken for a weight to train. */
  if (inlay_count(part) == 1) part = inlay_reshape(d->b, part, INLAY_SCALAR);
  draft_tensor *once = inlay_draft_constant(d, part->form, part->data);
  once->name = first->name;
  return like_first(m, (draft_op){"BROADCAST_TO", DRAFT_INPUTS(once, compute_shape(m, t, false))},
                    t);
}

static draft_tensor *merge_input(merger *m, const tensors *t, bool is_shape) {
  draft_tensor *first = t->in[0];
  if (!first || !mark_free_axes(m, t) || !first->data) return first;
  if (!first->free_axes) {
    for (int i = 1; i < m->count; i++)
      if (t->in[i]->data != first->data &&
          memcmp(t->in[i]->data, first->data, inlay_form_bytes(&first->form)) != 0)
        return compute_integers(m, t, is_shape);
    return first;
  }
  draft_tensor *computed = compute_repeats(m, t, ~0u);
  if (!computed) computed = compute_repeats(m, t, first->free_axes);
  if (!computed) computed = compute_positions(m, t);
  return expect(m, computed, "a constant grows with a size") ? computed : first;
}

static bool is_same_op(const draft_op *a, const draft_op *b) {
  bool same = a->builtin == b->builtin && a->input_count == b->input_count &&
              a->output_count == b->output_count && !a->floats == !b->floats;
  for (int i = 0; i < DRAFT_OPTIONS; i++) same &= a->options[i].value == b->options[i].value;
  if (!same || !a->floats) return same;
  return inlay_form_equal(&a->floats->form, &b->floats->form) &&
         memcmp(a->floats->data, b->floats->data, inlay_form_bytes(&a->floats->form)) == 0;
}

static draft_op *op_of(const merger *m, int sample, int index) {
  return sample ? graph_of(m, sample)->ops.items[index] : m->old_ops[index];
}

/* Where a slice with a step ends depends on the remainder of its axis's size. So that must be
 * constant, or else the samples must have had every one. */
static bool has_seen_remainders(const merger *m, int index, int axis) {
  enum { STEPS = 3 };
  int64_t step = integer_at(op_of(m, 0, index)->inputs[STEPS], axis), distinct = 0;
  numbers rests = {0};
  for (int i = 0; i < m->count; i++) {
    draft_tensor **inputs = op_of(m, i, index)->inputs;
    rests.in[i] = inputs[0]->form.shape.dim[axis] % integer_at(inputs[STEPS], axis);
    int first = 0;
    while (rests.in[first] != rests.in[i]) first++;
    distinct += first == i;
  }
  return distinct == 1 || distinct == step;
}

/* A bound such as size - 3 is negative for a short axis, and would then count from the end. */
static draft_tensor *merge_bounds(merger *m, const tensors *t) {
  draft_tensor *bounds = merge_input(m, t, false);
  if (bounds == t->in[0]) return bounds;
  return inlay_emit_binary(m->d, "MAXIMUM", bounds, inlay_draft_int(m->d, 0));
}

static void merge_op(merger *m, int index) {
  draft_op *op = m->old_ops[index];
  m->d->label = op->output_count ? op->outputs[0]->name : "";
  for (int i = 1; i < m->count; i++)
    if (!expect_alike(m, is_same_op(op, op_of(m, i, index)))) return;
  tensors t = {0};
  for (int j = 0; j < op->output_count; j++) {
    for (int i = 0; i < m->count; i++) t.in[i] = op_of(m, i, index)->outputs[j];
    mark_free_axes(m, &t);
  }
  bool slices = strcmp(op->name, "STRIDED_SLICE") == 0;
  for (int axis = 0; slices && inlay_ok(m->d->b) && axis < op->inputs[0]->form.shape.rank; axis++)
    expect(m, has_seen_remainders(m, index, axis), "a slice takes long steps along a free axis");
  for (int j = 0; j < op->input_count && inlay_ok(m->d->b); j++) {
    for (int i = 0; i < m->count; i++) t.in[i] = op_of(m, i, index)->inputs[j];
    op->inputs[j] = slices && (j == 1 || j == 2)
                        ? merge_bounds(m, &t)
                        : merge_input(m, &t, j == 1 && strcmp(op->name, "RESHAPE") == 0);
  }
  (void)INLAY_APPEND(m->d->b, m->d->graph->ops, op);
}

static void merge_graph(merger *m) {
  draft_graph *graph = m->d->graph = m->d->graphs.items[m->graph];
  memset((void *)m->sizes, 0, sizeof m->sizes);
  m->d->label = "";
  for (int i = 1; i < m->count; i++)
    if (!expect_alike(m, graph_of(m, i)->ops.count == graph->ops.count &&
                             graph_of(m, i)->inputs.count == graph->inputs.count &&
                             graph_of(m, i)->outputs.count == graph->outputs.count))
      return;
  for (int j = 0; j < graph->inputs.count; j++) {
    tensors t = {0};
    for (int i = 0; i < m->count; i++) t.in[i] = graph_of(m, i)->inputs.items[j];
    mark_free_axes(m, &t);
  }
  m->old_ops = graph->ops.items;
  int count = graph->ops.count;
  memset(&graph->ops, 0, sizeof graph->ops);
  for (int i = 0; i < count && inlay_ok(m->d->b); i++) merge_op(m, i);
  for (int j = 0; j < graph->outputs.count && inlay_ok(m->d->b); j++) {
    tensors t = {0};
    for (int i = 0; i < m->count; i++) t.in[i] = graph_of(m, i)->outputs.items[j];
    m->d->label = graph->outputs.items[j]->name;
    graph->outputs.items[j] = merge_input(m, &t, false);
  }
}

void inlay_free_sizes(draft_sample *samples, int symbol_count) {
  merger m = {samples, symbol_count, sample_count(symbol_count), .d = &samples[0].d};
  m.d->label = "";
  m.d->b->origin = INLAY_NO_ORIGIN;
  int decisions = samples[0].decisions.count;
  for (int i = 1; i < m.count; i++)
    expect_alike(&m, samples[i].d.graphs.count == m.d->graphs.count &&
                         samples[i].decisions.count == decisions);
  for (int i = 0; i < decisions && inlay_ok(m.d->b); i++)
    expect(&m, holds_for_all_sizes(&m, i), "the model compares or divides a size");
  for (; m.graph < m.d->graphs.count && inlay_ok(m.d->b); m.graph++) merge_graph(&m);
}
