#include "ops/totals.h"

#include "ops/map.h"
#include "ops/product.h"
#include "ops/shaping.h"

static const struct {
  map_function step;
  float start;
} totals[] = {[REDUCE_SUM] = {FN_ADD, 0},
              [REDUCE_MEAN] = {FN_ADD, 0},
              [REDUCE_PRODUCT] = {FN_MUL, 1},
              [REDUCE_MAX] = {FN_MAX, -INFINITY},
              [REDUCE_MIN] = {FN_MIN, INFINITY}};

/* Puts `count` of the function's starting value at one end of an axis. */
static inlay_value *extend(inlay_builder *b, reduce_function function, inlay_value *x, int axis,
                           int64_t count, bool at_end) {
  inlay_padding padding = {0};
  (at_end ? padding.after : padding.before)[axis] = count;
  return inlay_pad(b, x, inlay_number(b, x->form.type, totals[function].start), padding);
}

inlay_value *inlay_reduce_any(inlay_builder *b, reduce_function function, inlay_value *x,
                              unsigned axes) {
  if (x->form.type != INLAY_FLOAT64) return inlay_reduce(b, function, x, axes);
  double count = 1;
  for (int axis = 0; axis < inlay_rank(x); axis++) {
    if (!(axes >> axis & 1)) continue;
    count *= (double)inlay_dim(x, axis);
    while (inlay_ok(b) && inlay_dim(x, axis) != 1) {
      int64_t size = inlay_dim(x, axis), half = inlay_max(inlay_divide_up(size, 2), 1);
      if (size < 2 * half) x = extend(b, function, x, axis, 2 * half - size, true);
      inlay_value *first = inlay_slice(b, x, axis, 0, half);
      x = inlay_binary(b, totals[function].step, first, inlay_slice(b, x, axis, half, half));
    }
  }
  if (function != REDUCE_MEAN) return x;
  return inlay_binary(b, FN_DIV, x, inlay_constant(b, INLAY_FLOAT64, INLAY_SCALAR, &count));
}

static inlay_value *shift(inlay_builder *b, reduce_function function, inlay_value *x, int axis,
                          int64_t places, bool backwards) {
  int64_t size = inlay_dim(x, axis);
  return inlay_slice(b, extend(b, function, x, axis, places, backwards), axis,
                     backwards ? places : 0, size);
}

inlay_value *inlay_accumulate(inlay_builder *b, reduce_function function, inlay_value *x, int axis,
                              bool exclusive, bool backwards) {
  inlay_type type = x->form.type;
  if (function == REDUCE_SUM &&
      (type == INLAY_FLOAT32 || type == INLAY_INT32 || type == INLAY_INT64))
    return inlay_running_sum(b, x, axis, exclusive, backwards);
  if (exclusive) x = shift(b, function, x, axis, 1, backwards);
  for (int64_t reach = 1; inlay_ok(b) && reach < inlay_dim(x, axis); reach *= 2)
    x = inlay_binary(b, totals[function].step, x, shift(b, function, x, axis, reach, backwards));
  return x;
}

static inlay_value *swap_last_axes(inlay_builder *b, inlay_value *x) {
  int64_t order[INLAY_MAX_RANK];
  int last = inlay_rank(x) - 1;
  for (int axis = 0; axis <= last; axis++)
    order[axis] = axis < last - 1 ? axis : 2 * last - 1 - axis;
  return inlay_transpose(b, x, order);
}

inlay_value *inlay_matmul_any(inlay_builder *b, inlay_value *x, inlay_value *y, bool x_transposed,
                              bool y_transposed) {
  if (x->form.type == INLAY_FLOAT32) return inlay_matmul(b, x, y, NULL, x_transposed, y_transposed);
  inlay_shape shape;
  if (!inlay_matmul_shape(b, x, y, x_transposed, y_transposed, &shape)) return &b->failed;
  inlay_value *rows = inlay_expand(b, x_transposed ? swap_last_axes(b, x) : x, -2);
  inlay_value *columns = inlay_expand(b, y_transposed ? y : swap_last_axes(b, y), -3);
  inlay_value *terms = inlay_binary(b, FN_MUL, rows, columns);
  return inlay_reshape(b, inlay_reduce_any(b, REDUCE_SUM, terms, 1u << shape.rank), shape);
}
