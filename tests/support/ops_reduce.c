#include <math.h>

#include "support/ops.h"

static double identity_of(builtin code) {
  if (code == OP_REDUCE_MAX) return -INFINITY;
  if (code == OP_REDUCE_MIN) return INFINITY;
  return code == OP_REDUCE_PROD || code == OP_REDUCE_ALL;
}

static double combine(builtin code, double total, double x) {
  if (code == OP_REDUCE_MAX || code == OP_REDUCE_ANY) return fmax(total, x);
  if (code == OP_REDUCE_MIN || code == OP_REDUCE_ALL) return fmin(total, x);
  return code == OP_REDUCE_PROD ? total * x : total + x;
}

tensor *reduce(builtin code, tensor *x, ints axes, bool keep_rank) {
  bool reduced[COUNT(axes.at)] = {0};
  for (int i = 0; i < axes.count; i++) reduced[from_end(axes.at[i], x->shape.count)] = true;
  ints kept = x->shape, dropped = x->shape;
  int terms = 1;
  for (int axis = x->shape.count; axis-- > 0;) {
    if (!reduced[axis]) continue;
    terms *= kept.at[axis];
    kept.at[axis] = 1;
    dropped = with_removed(dropped, axis);
  }
  tensor *y = add_tensor(x->graph, x->type, keep_rank ? kept : dropped);
  option_byte(add_op(code, TENSORS(x, add_ints(x->graph, axes)), TENSORS(y)), 0, keep_rank);
  FOR_EACH_ELEMENT (i, y) y->values[i] = identity_of(code);
  FOR_EACH_ELEMENT (i, x) {
    double *total = &y->values[index_of(kept, position_of(x->shape, i))];
    *total = combine(code, *total, x->values[i]);
  }
  if (code == OP_MEAN)
    FOR_EACH_ELEMENT (i, y) y->values[i] /= terms;
  return set_values(y, y->values);
}

tensor *arg_extreme(builtin code, tensor *x, int axis, inlay_type type) {
  int along = from_end(axis, x->shape.count), sign = code == OP_ARG_MAX ? 1 : -1;
  tensor *y = add_tensor(x->graph, type, with_removed(x->shape, along));
  tensor *axis_operand = add_scalar(x->graph, INLAY_INT32, axis);
  option_byte(add_op(code, TENSORS(x, axis_operand), TENSORS(y)), 0, file_type(type));
  FOR_EACH_ELEMENT (i, y) {
    ints best = with_inserted(position_of(y->shape, i), along, 0);
    for (ints at = best; at.at[along] < x->shape.at[along]; at.at[along]++)
      if (sign * value_at(x, at) > sign * value_at(x, best)) best = at;
    y->values[i] = best.at[along];
  }
  return y;
}

static void set_log_probabilities(tensor *y, const tensor *x, double beta) {
  int width = x->shape.at[x->shape.count - 1];
  for (int start = 0; start < element_count(x->shape); start += width) {
    const double *row = &x->values[start];
    double largest = -INFINITY, sum = 0;
    for (int i = 0; i < width; i++) largest = fmax(largest, beta * row[i]);
    for (int i = 0; i < width; i++) sum += exp(beta * row[i] - largest);
    for (int i = 0; i < width; i++) y->values[start + i] = beta * row[i] - largest - log(sum);
  }
}

tensor *softmax(tensor *x, float beta) {
  tensor *y = add_tensor(x->graph, x->type, x->shape);
  option_float(add_op(OP_SOFTMAX, TENSORS(x), TENSORS(y)), 0, beta);
  set_log_probabilities(y, x, beta);
  FOR_EACH_ELEMENT (i, y) y->values[i] = as_stored(y->type, exp(y->values[i]));
  return y;
}

tensor *log_softmax(tensor *x) {
  tensor *y = add_tensor(x->graph, x->type, x->shape);
  add_op(OP_LOG_SOFTMAX, TENSORS(x), TENSORS(y));
  set_log_probabilities(y, x, 1);
  return set_values(y, y->values);
}
