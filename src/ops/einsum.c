#include "ops/einsum.h"

#include <string.h>

#include "ops/shaping.h"
#include "ops/totals.h"

/* A label is a character, or else counts back from the end of an ellipsis. */
enum { FIRST_HIDDEN = 256, LABEL_COUNT = FIRST_HIDDEN + INLAY_MAX_RANK };

typedef struct {
  int count, label[2 * INLAY_MAX_RANK];
} labels;

typedef struct {
  inlay_value *value;
  labels axes;
} term;

static int place_of(const labels *list, int label) {
  for (int i = 0; i < list->count; i++)
    if (list->label[i] == label) return i;
  return -1;
}

/* Those of `list` that `filter` has, or else those that it lacks. */
static labels sift(const labels *list, const labels *filter, bool has) {
  labels kept = {0};
  for (int i = 0; i < list->count; i++)
    if ((place_of(filter, list->label[i]) >= 0) == has) kept.label[kept.count++] = list->label[i];
  return kept;
}

static labels both(labels first, const labels *second) {
  for (int i = 0; i < second->count; i++) first.label[first.count++] = second->label[i];
  return first;
}

/* Reads labels up to a comma, an arrow or the end. An ellipsis takes what an operand's rank leaves,
 * and in the result, whose rank is -1, the most that one has taken. False if they do not fit. */
static bool parse(const char **text, int rank, int *most_hidden, labels *list) {
  const char *end = *text + strcspn(*text, ",-"), *dots = strstr(*text, "...");
  if (dots && dots >= end) dots = NULL;
  int64_t named = end - *text - (dots ? 3 : 0);
  int64_t hidden = !dots ? 0 : rank < 0 ? *most_hidden : rank - named;
  if (hidden < 0 || named + hidden > INLAY_MAX_RANK || (rank >= 0 && named + hidden != rank))
    return false;
  *most_hidden = inlay_max(*most_hidden, hidden);
  for (*list = (labels){0}; *text < end; ++*text) {
    if (*text != dots) {
      list->label[list->count++] = (uint8_t)(*text)[0];
      continue;
    }
    while (hidden) list->label[list->count++] = FIRST_HIDDEN + (int)--hidden;
    *text += 2;
  }
  return true;
}

static bool skip(const char **text, const char *mark) {
  bool found = strncmp(*text, mark, strlen(mark)) == 0;
  if (found) *text += strlen(mark);
  return found;
}

/* Takes the diagonal of repeated labels, and drops axes of size 1, which is how they broadcast. */
static void simplify(inlay_builder *b, term *t, int64_t *sizes) {
  inlay_view whole = inlay_whole_view(t->value), view = {0};
  labels kept = {0};
  for (int axis = 0; axis < t->axes.count; axis++) {
    int label = t->axes.label[axis], place = place_of(&kept, label);
    int64_t size = whole.shape.dim[axis];
    if (sizes[label] < 0 || sizes[label] == 1) sizes[label] = size;
    if (size == 1) continue;
    inlay_expect_shape(b, sizes[label] == size,
                       "a label stands for the sizes %" PRId64 " and %" PRId64, sizes[label], size);
    if (place < 0) kept.label[place = kept.count++] = label;
    view.shape.dim[place] = size;
    view.stride[place] += whole.stride[axis];
  }
  view.shape.rank = kept.count;
  *t = (term){inlay_add_view(b, t->value, view), kept};
}

static void sum_unwanted(inlay_builder *b, term *t, const labels *wanted) {
  unsigned axes = 0;
  for (int axis = 0; axis < t->axes.count; axis++)
    axes |= (unsigned)(place_of(wanted, t->axes.label[axis]) < 0) << axis;
  t->value = inlay_drop_axes(b, inlay_reduce_any(b, REDUCE_SUM, t->value, axes), axes);
  t->axes = sift(&t->axes, wanted, true);
}

static inlay_value *arrange(inlay_builder *b, const term *t, const labels *wanted) {
  int64_t order[INLAY_MAX_RANK];
  for (int i = 0; i < wanted->count; i++) order[i] = place_of(&t->axes, wanted->label[i]);
  return inlay_ok(b) ? inlay_transpose(b, t->value, order) : &b->failed;
}

static inlay_shape shape_of(inlay_builder *b, const labels *list, const int64_t *sizes) {
  inlay_shape shape = {0};
  for (int i = 0; i < list->count; i++)
    inlay_add_axis(b, &shape, shape.rank, sizes[list->label[i]]);
  return shape;
}

/* A stack of matrices. The summed labels come last if they end the operand, so that it moves
 * least. */
static inlay_value *as_matrices(inlay_builder *b, const term *t, const labels *batch,
                                const labels *own, const labels *summed, bool *summed_last) {
  *summed_last = t->axes.count && place_of(summed, t->axes.label[t->axes.count - 1]) >= 0;
  const labels *rows = *summed_last ? own : summed, *columns = *summed_last ? summed : own;
  labels order = both(both(*batch, rows), columns);
  inlay_value *x = arrange(b, t, &order);
  x = inlay_merge(b, x, batch->count + rows->count, order.count);
  x = inlay_merge(b, x, batch->count, batch->count + rows->count);
  return batch->count ? inlay_merge(b, x, 0, batch->count) : x;
}

static term multiply(inlay_builder *b, const term *x, const term *y, const labels *result,
                     const int64_t *sizes) {
  labels shared = sift(&x->axes, &y->axes, true);
  labels batch = sift(result, &shared, true), summed = sift(&shared, result, false);
  labels rows = sift(&x->axes, &shared, false), columns = sift(&y->axes, &shared, false);
  bool x_plain, y_transposed;
  inlay_value *left = as_matrices(b, x, &batch, &rows, &summed, &x_plain);
  inlay_value *right = as_matrices(b, y, &batch, &columns, &summed, &y_transposed);
  labels axes = both(both(batch, &rows), &columns);
  inlay_value *product = inlay_matmul_any(b, left, right, !x_plain, y_transposed);
  return (term){inlay_reshape(b, product, shape_of(b, &axes, sizes)), axes};
}

inlay_value *inlay_einsum(inlay_builder *b, const char *equation, inlay_value *x, inlay_value *y) {
  term terms[] = {{.value = x}, {.value = y}};
  labels result = {0};
  int hidden = 0;
  const char *text = equation;
  bool fits = parse(&text, inlay_rank(x), &hidden, &terms[0].axes) &&
              (!y || (skip(&text, ",") && parse(&text, inlay_rank(y), &hidden, &terms[1].axes))) &&
              skip(&text, "->") && parse(&text, -1, &hidden, &result) && !*text;
  int64_t sizes[LABEL_COUNT];
  for (int label = 0; label < LABEL_COUNT; label++) sizes[label] = -1;
  for (int i = 0; fits && i <= (y != NULL); i++) simplify(b, &terms[i], sizes);
  for (int i = 0; i < result.count; i++)
    fits &= sizes[result.label[i]] >= 0 && place_of(&result, result.label[i]) == i;
  if (!inlay_expect_shape(b, fits, "the equation '%.80s' does not fit its operands", equation))
    return &b->failed;

  for (int i = 0; i <= (y != NULL); i++) {
    labels wanted = both(result, &terms[!i].axes);
    sum_unwanted(b, &terms[i], &wanted);
  }
  /* The operand that gives the result its last axis goes second, unless the other is weights. */
  bool swaps =
      y && !y->data && result.count && place_of(&terms[1].axes, result.label[result.count - 1]) < 0;
  term product = y ? multiply(b, &terms[swaps], &terms[!swaps], &result, sizes) : terms[0];
  labels order = sift(&result, &product.axes, true);
  return inlay_reshape(b, arrange(b, &product, &order), shape_of(b, &result, sizes));
}
