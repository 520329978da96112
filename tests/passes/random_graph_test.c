/* Seeded random graphs, to catch faults in fusion, aliasing and in-place updates: results with
 * several readers, outputs that repeat, and inputs and constants that are outputs too.
 * Every tensor is a matrix, and every op is continuous, so that rounding stays small. */
#include <math.h>

#include "harness/harness.h"

enum { GRAPHS = 400, MAX_OPS = 30 };

typedef struct grower {
  subgraph *g;
  int count;
  tensor *made[8 * MAX_OPS];
} grower;

static int below(const grower *r, int limit) { return random_int(r->g->builder, 0, limit - 1); }

static tensor *remember(grower *r, tensor *t) { return r->made[r->count++] = t; }

/* Recent results are likelier, which makes chains. */
static tensor *any_tensor(const grower *r) {
  return r->made[r->count - 1 - below(r, below(r, 2) ? 1 : r->count)];
}

/* An earlier tensor of this shape, a new input or a new constant. A size of -1 may be any. */
static tensor *shaped(grower *r, ints shape) {
  for (int tries = 0; tries < 8; tries++) {
    tensor *t = r->made[below(r, r->count)];
    bool fits = true;
    for (int i = 0; i < 2; i++) fits &= shape.at[i] == -1 || shape.at[i] == t->shape.at[i];
    if (fits) return t;
  }
  for (int i = 0; i < 2; i++)
    if (shape.at[i] == -1) shape.at[i] = 1 + below(r, 5);
  return remember(r, below(r, 2) ? floats(r->g, shape) : add_weights(r->g, shape, 1));
}

static tensor *grow_unary(grower *r, tensor *x) {
  static const builtin codes[] = {OP_ABS, OP_NEG, OP_RELU, OP_RELU_N1_TO_1, OP_TANH, OP_LOGISTIC};
  return unary(codes[below(r, COUNT(codes))], x);
}

static tensor *grow_binary(grower *r, tensor *x) {
  static const builtin codes[] = {OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_MAXIMUM, OP_MINIMUM};
  ints shape = x->shape;
  for (int i = 0; i < 2; i++)
    if (below(r, 4) == 0) shape.at[i] = 1;
  tensor *y = shaped(r, shape);
  builtin code = codes[below(r, COUNT(codes))];
  return below(r, 2) ? binary(code, x, y) : binary(code, y, x);
}

static tensor *grow_reshape(grower *r, tensor *x) {
  int rows = 1 + below(r, 6);
  return reshape(x, SHAPE(element_count(x->shape) % rows ? 1 : rows, -1));
}

static tensor *grow_slice(grower *r, tensor *x) {
  int axis = below(r, 2), begin = below(r, x->shape.at[axis]);
  ints size = with_replaced(x->shape, axis, 1 + below(r, x->shape.at[axis] - begin));
  return slice(x, with_replaced(INTS(0, 0), axis, begin), size);
}

static tensor *grow_concat(grower *r, tensor *x) {
  int axis = below(r, 2), count = 2 + below(r, 3), place = below(r, count);
  tensor *parts[4];
  for (int i = 0; i < count; i++)
    parts[i] = i == place ? x : shaped(r, with_replaced(x->shape, axis, -1));
  return concat((tensors){count, parts}, axis);
}

static tensor *grow_dense(grower *r, tensor *x) {
  tensor *y =
      dense_layer(x, below(r, 2) && x->shape.at[1] < 40 ? x->shape.at[1] : 1 + below(r, 20));
  return activate(y, below(r, 2));
}

static tensor *grow_matmul(grower *r, tensor *x) {
  return batch_matmul(x, shaped(r, SHAPE(-1, x->shape.at[1])), false, true);
}

static tensor *grow_other(grower *r, tensor *x) {
  switch (below(r, 5)) {
    case 0: return transpose(x, INTS(1, 0));
    case 1: return softmax(x, 1);
    case 2: return reduce(OP_MEAN, x, INTS(1), true);
    case 3: return reverse(x, INTS(0));
    default: return pad(x, INTS(1, 0), INTS(0, 2), NULL);
  }
}

static bool is_tame(const tensor *t) {
  FOR_EACH_ELEMENT (i, t)
    if (fabs(t->values[i]) > 5) return false;
  return element_count(t->shape) <= 600;
}

static subgraph *random_graph(uint64_t seed) {
  static tensor *(*const steps[])(grower *, tensor *) = {
      grow_unary, grow_unary,  grow_binary, grow_binary, grow_binary, grow_reshape,
      grow_slice, grow_concat, grow_concat, grow_dense,  grow_matmul, grow_other};
  grower r = {.g = new_seeded_graph(seed)};
  int rows = seed % 2 ? 1 : 1 + below(&r, 5);
  remember(&r, floats(r.g, SHAPE(rows, 1 + below(&r, 20))));
  for (int i = below(&r, MAX_OPS); i >= 0; i--) {
    tensor *x = any_tensor(&r);
    tensor *y = steps[below(&r, COUNT(steps))](&r, x);
    if (is_tame(y)) remember(&r, y);
  }
  add_output(r.made[r.count - 1], NULL);
  for (int i = below(&r, 6); i > 0; i--) add_output(r.made[below(&r, r.count)], NULL);
  return r.g;
}

TEST(random_graphs) {
  for (int seed = 0; seed < GRAPHS; seed++)
    check_graph(random_graph(seed), LONG_SUMS, "seed %d", seed);
}

TEST(outputs_that_no_op_writes) {
  tensor *x = floats(new_graph(), SHAPE(2, 5)), *constant = add_weights(x->graph, SHAPE(3), 1);
  tensor *y = unary(OP_NEG, x);
  tensors outputs =
      TENSORS(x, constant, y, x, y, reshape(x, SHAPE(10)), reshape(y, SHAPE(10)), constant);
  for (int i = 0; i < outputs.count; i++) add_output(outputs.at[i], NULL);
  floats(x->graph, SHAPE(4)); /* Nothing reads this input. */
  check_graph(x->graph, EXACT, "shared outputs");
}

TEST_MAIN(CASE(outputs_that_no_op_writes), CASE(random_graphs))
