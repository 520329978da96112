#include "harness/executors.h"

#include "support/control.h"

static tensors has_turns_left(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_GREATER, x.at[0], 0)));
}

static tensors turn(tensors x, const void *grows) {
  tensor *next = unary(OP_NEG, x.at[2]);
  if (grows) {
    tensor *size = reshape(with_scalar(OP_ADD, x.at[1], 1), SHAPE(1));
    tensor *zeros = fill(size, add_scalar(next->graph, INLAY_FLOAT32, 0));
    next = binary(OP_ADD, next, reduce(OP_SUM, zeros, INTS(0), false));
  }
  return kept(TENSORS(binary(OP_SUB, x.at[0], x.at[1]), x.at[1], next));
}

subgraph *countdown_model(int turns, bool grows) {
  subgraph *g = new_graph();
  tensor *count = input_of(g, INLAY_INT32, SCALAR, VALUES(turns));
  tensor *step = input_of(g, INLAY_INT32, SCALAR, VALUES(1));
  tensors first = TENSORS(count, step, floats(g, SHAPE(5)));
  add_output(loop(has_turns_left, turn, first, grows ? g : NULL).at[2], NULL);
  return g;
}

subgraph *forked_model(void) {
  tensor *x = floats(new_graph(), SHAPE(100, 40));
  for (int length = 1; length <= 3; length++) {
    tensor *y = x;
    for (int i = 0; i < length; i++) y = dense_layer(y, 40);
    add_output(y, NULL);
  }
  return x->graph;
}
