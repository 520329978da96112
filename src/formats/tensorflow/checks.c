/* Ops that fail a run unless something holds. */
#include "formats/tensorflow/family.h"
#include "ops/check.h"

static inlay_value *assertion(const tf_op *op) {
  inlay_check(op->b, op->in[0], FAULT_FAILED_CHECK);
  return NULL;
}

static inlay_value *check_numbers(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  inlay_check(b, inlay_binary(b, FN_LESS, inlay_unary(b, FN_ABS, x), inlay_tf_like(b, x, INFINITY)),
              FAULT_FAILED_CHECK);
  return x;
}

static inlay_value *ensure_shape(const tf_op *op) {
  tf_shape wanted = inlay_tf_shape(op->node, "shape");
  const inlay_shape *shape = &op->in[0]->form.shape;
  bool fits = wanted.rank < 0 || wanted.rank == shape->rank;
  for (int axis = 0; fits && axis < wanted.rank; axis++)
    fits = wanted.dim[axis] < 0 || wanted.dim[axis] == shape->dim[axis];
  inlay_expect_shape(op->b, fits, "the model rules out the shape %s here; check the inputs' shapes",
                     inlay_shape_text(shape).text);
  return op->in[0];
}

const tf_row inlay_tf_check_rows[] = {
    {"Assert", 1, "", assertion, .flags = TF_CHECKS | TF_MORE_INPUTS | TF_MOVES},
    {"CheckNumerics", 1, "0", check_numbers, .flags = TF_CHECKS},
    {"CheckNumericsV2", 1, "0", check_numbers, .flags = TF_CHECKS},
    {"EnsureShape", 1, "0", ensure_shape, .flags = TF_MOVES},
    {0},
};
