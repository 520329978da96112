#include "support/ops.h"

tensor *gather(tensor *x, tensor *indices, int axis, int batch_axes) {
  int along = from_end(axis, x->shape.count), picked_axes = indices->shape.count - batch_axes;
  ints shape = with_removed(x->shape, along);
  for (int a = 0; a < picked_axes; a++)
    shape = with_inserted(shape, along + a, indices->shape.at[batch_axes + a]);
  tensor *y = add_tensor(x->graph, x->type, shape);
  operation *op = add_op(OP_GATHER, TENSORS(x, indices), TENSORS(y));
  option_int(op, 0, axis);
  option_int(op, 1, batch_axes);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(shape, i), index_at = at;
    index_at.count = batch_axes;
    for (int a = 0; a < picked_axes; a++) {
      index_at.at[index_at.count++] = at.at[along];
      at = with_removed(at, along);
    }
    y->values[i] = value_at(x, with_inserted(at, along, (int)value_at(indices, index_at)));
  }
  return y;
}

tensor *one_hot(tensor *indices, int depth, tensor *on, tensor *off, int axis) {
  int along = from_end(axis, indices->shape.count + 1);
  tensor *y = add_tensor(on->graph, on->type, with_inserted(indices->shape, along, depth));
  tensor *depth_operand = add_scalar(on->graph, INLAY_INT32, depth);
  option_int(add_op(OP_ONE_HOT, TENSORS(indices, depth_operand, on, off), TENSORS(y)), 0, axis);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(y->shape, i);
    y->values[i] =
        (value_at(indices, with_removed(at, along)) == at.at[along] ? on : off)->values[0];
  }
  return y;
}

tensor *bucketize(tensor *x, const float *boundaries, int count) {
  tensor *y = add_tensor(x->graph, INLAY_INT32, x->shape);
  option_vector(add_op(OP_BUCKETIZE, TENSORS(x), TENSORS(y)), 0, boundaries, count, sizeof(float));
  FOR_EACH_ELEMENT (i, y) {
    /* TensorFlow compares an integer as a float, and no boundary is above NaN. */
    double value = x->type == INLAY_FLOAT64 ? x->values[i] : (float)x->values[i];
    for (int k = 0; k < count; k++) y->values[i] += !(value < boundaries[k]);
  }
  return y;
}

tensor *multinomial(tensor *logits, int draws, inlay_type type, int64_t seed, int64_t seed2) {
  tensor *y = add_tensor(logits->graph, type, SHAPE(logits->shape.at[0], draws));
  tensor *draws_operand = add_scalar(logits->graph, INLAY_INT32, draws);
  operation *op = add_op(OP_MULTINOMIAL, TENSORS(logits, draws_operand), TENSORS(y));
  option_long(op, 0, seed);
  option_long(op, 1, seed2);
  return y;
}
