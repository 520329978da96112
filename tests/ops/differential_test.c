/* Seeded random ops, shapes, options and types, against the plain references. A failure names its
 * seed. Quantized products, recurrent ops and control flow have their own, in their own files. */
#include "harness/harness.h"

static int pick(subgraph *g, int low, int high) { return random_int(g->builder, low, high); }

#define ONE_OF(g, list) ((list)[pick(g, 0, COUNT(list) - 1)])

static const inlay_type numbers[] = {INLAY_FLOAT32, INLAY_FLOAT32, INLAY_INT32, INLAY_INT64};
static const inlay_type elements[] = {INLAY_FLOAT32, INLAY_FLOAT16, INLAY_INT8,  INLAY_INT16,
                                      INLAY_INT32,   INLAY_INT64,   INLAY_UINT8, INLAY_BOOL};

/* One axis is long enough for whole vectors and a tail. */
static ints any_shape(subgraph *g, int least_rank) {
  ints shape = {.count = pick(g, least_rank, 5)};
  for (int axis = 0; axis < shape.count; axis++) shape.at[axis] = pick(g, 1, 3);
  if (shape.count) shape.at[pick(g, 0, shape.count - 1)] = pick(g, 1, 40);
  return shape;
}

static ints broadcastable_to(subgraph *g, ints shape) {
  for (int dropped = pick(g, 0, shape.count); dropped > 0; dropped--)
    shape = with_removed(shape, 0);
  for (int axis = 0; axis < shape.count; axis++)
    if (!pick(g, 0, 2)) shape.at[axis] = 1;
  return shape;
}

static tensor *any_input(subgraph *g, inlay_type type, ints shape) {
  tensor *x = input_of(g, type, shape, NULL);
  return type == INLAY_BOOL ? randomize(x, 0, 1) : x;
}

static int any_axis(subgraph *g, const tensor *x) { return pick(g, 0, x->shape.count - 1); }

/* The image is at least as large as the dilated window. */
static tensor *any_image(subgraph *g, window *w, int *taps, int channels, int most_dilation) {
  ints shape = SHAPE(pick(g, 1, 2), 0, 0, channels);
  w->padding = pick(g, 0, 1) ? PAD_SAME : PAD_VALID;
  for (int axis = 0; axis < 2; axis++) {
    taps[axis] = pick(g, 0, 1) ? 3 : pick(g, 1, 5);
    w->stride[axis] = pick(g, 1, 3);
    w->dilation[axis] = pick(g, 0, 2) ? 1 : most_dilation;
    shape.at[axis + 1] = (taps[axis] - 1) * w->dilation[axis] + pick(g, 1, axis ? 14 : 4);
  }
  return floats(g, shape);
}

static tensor *any_bias(subgraph *g, int columns) {
  return pick(g, 0, 3) ? add_weights(g, SHAPE(columns), 1) : NULL;
}

static tensor *any_activation(tensor *y) {
  return activate(y, pick(y->graph, ACT_NONE, ACT_RELU6));
}

static tensor *random_conv(subgraph *g) {
  window w;
  int taps[2], groups = pick(g, 0, 3) ? 1 : pick(g, 2, 3), inputs = pick(g, 1, 6);
  int outputs = groups * pick(g, 1, 70 / groups);
  tensor *x = any_image(g, &w, taps, groups * inputs, 2);
  tensor *filter = add_weights(g, SHAPE(outputs, taps[0], taps[1], inputs), 0.5);
  return any_activation(conv(x, filter, any_bias(g, outputs), w));
}

static tensor *random_depthwise(subgraph *g) {
  window w;
  int taps[2], channels = pick(g, 1, 40), outputs = channels * (pick(g, 0, 3) ? 1 : 2);
  tensor *x = any_image(g, &w, taps, channels, 2);
  tensor *filter = add_weights(g, SHAPE(1, taps[0], taps[1], outputs), 0.5);
  return any_activation(depthwise_conv(x, filter, any_bias(g, outputs), w));
}

static tensor *random_pool(subgraph *g) {
  window w;
  int taps[2];
  tensor *x = any_image(g, &w, taps, pick(g, 1, 40), 1);
  builtin code = pick(g, 0, 1) ? OP_MAX_POOL_2D : OP_AVERAGE_POOL_2D;
  return any_activation(pool(code, x, taps[0], taps[1], w));
}

static tensor *random_dense(subgraph *g) {
  int rows = pick(g, 0, 1) ? 1 : pick(g, 2, 30), depth = pick(g, 1, 50), columns = pick(g, 1, 140);
  tensor *x = floats(g, SHAPE(1, rows, depth));
  ints shape = SHAPE(columns, depth);
  tensor *weights = pick(g, 0, 3) ? add_weights(g, shape, 0.5) : floats(g, shape);
  tensor *bias = any_bias(g, columns);
  return any_activation(fully_connected(x, weights, bias, pick(g, 0, 1)));
}

static tensor *random_matmul(subgraph *g) {
  int rows = pick(g, 1, 14), depth = pick(g, 1, 20), columns = pick(g, 1, 40);
  tensor *operands[2];
  bool transposed[2];
  for (int i = 0; i < 2; i++) {
    ints shape = broadcastable_to(g, SHAPE(2, 3));
    transposed[i] = pick(g, 0, 1);
    shape = with_inserted(shape, shape.count, i ? depth : rows);
    operands[i] = floats(g, with_inserted(shape, shape.count - transposed[i], i ? columns : depth));
  }
  return batch_matmul(operands[0], operands[1], transposed[0], transposed[1]);
}

static tensor *random_unary(subgraph *g) {
  static const builtin codes[] = {OP_ABS, OP_NEG,      OP_SQUARE, OP_EXP,        OP_TANH, OP_GELU,
                                  OP_ELU, OP_LOGISTIC, OP_RELU6,  OP_HARD_SWISH, OP_SIN,  OP_FLOOR};
  tensor *x = randomize(floats(g, any_shape(g, 0)), -8, 8);
  return unary(ONE_OF(g, codes), x);
}

static tensor *random_binary(subgraph *g) {
  static const builtin codes[] = {OP_ADD,     OP_SUB,  OP_MUL,   OP_DIV,           OP_MAXIMUM,
                                  OP_MINIMUM, OP_LESS, OP_EQUAL, OP_GREATER_EQUAL, OP_FLOOR_MOD};
  inlay_type type = ONE_OF(g, numbers);
  ints shape = any_shape(g, 0);
  tensor *x =
      randomize(any_input(g, type, pick(g, 0, 2) ? shape : broadcastable_to(g, shape)), -9, 9);
  tensor *y = randomize(any_input(g, type, broadcastable_to(g, shape)), 1, 9);
  return binary(ONE_OF(g, codes), x, y);
}

static tensor *random_select(subgraph *g) {
  inlay_type type = ONE_OF(g, elements);
  ints shape = any_shape(g, 0);
  tensor *test = any_input(g, INLAY_BOOL, broadcastable_to(g, shape));
  tensor *x = any_input(g, type, shape);
  return choose(OP_SELECT_V2, test, x, any_input(g, type, broadcastable_to(g, shape)));
}

static tensor *random_reduction(subgraph *g) {
  static const builtin codes[] = {OP_SUM, OP_MEAN, OP_REDUCE_MAX, OP_REDUCE_MIN};
  inlay_type type = ONE_OF(g, numbers);
  tensor *x = any_input(g, type, any_shape(g, 1));
  if (!pick(g, 0, 3)) return arg_extreme(OP_ARG_MAX, x, any_axis(g, x), INLAY_INT64);
  ints axes = {.count = pick(g, 1, 3)};
  for (int i = 0; i < axes.count; i++) axes.at[i] = pick(g, -x->shape.count, x->shape.count - 1);
  builtin code = ONE_OF(g, codes);
  return reduce(code, x, axes, pick(g, 0, 1));
}

static tensor *random_softmax(subgraph *g) {
  tensor *x = randomize(floats(g, any_shape(g, 1)), -20, 20);
  return pick(g, 0, 1) ? log_softmax(x) : softmax(x, (float)random_real(g->builder, 0.1, 2));
}

static tensor *random_movement(subgraph *g) {
  inlay_type type = ONE_OF(g, elements);
  tensor *x = any_input(g, type, any_shape(g, 1));
  int axis = any_axis(g, x), size = x->shape.at[axis];
  ints order = {0}, some = x->shape, more = x->shape, first = x->shape, count = x->shape;
  for (int i = 0; i < x->shape.count; i++) {
    order = with_inserted(order, pick(g, 0, i), i);
    some.at[i] = pick(g, 0, 1);
    more.at[i] = pick(g, 1, 2);
    first.at[i] = pick(g, 0, x->shape.at[i] - 1);
    count.at[i] = pick(g, 0, x->shape.at[i] - first.at[i]);
  }
  switch (pick(g, 0, 6)) {
    case 0: return transpose(x, order);
    case 1: return slice(x, first, count);
    case 2: return tile(x, more);
    case 3: return pad(x, some, more, NULL);
    case 4: return reverse(x, INTS(axis));
    case 5: return concat(TENSORS(x, any_input(g, type, with_replaced(x->shape, axis, 2))), axis);
    default:
      return gather(x, randomize(any_input(g, INLAY_INT32, SHAPE(2, 3)), 0, size - 1), axis, 0);
  }
}

TEST(random_ops) {
  static tensor *(*const makers[])(subgraph *) = {
      random_conv,    random_depthwise, random_pool,    random_dense,
      random_matmul,  random_unary,     random_binary,  random_select,
      random_softmax, random_reduction, random_movement};
  for (int seed = 1; seed <= 50 * COUNT(makers); seed++) {
    int mark = cleanup_mark();
    CHECK(makers[seed % COUNT(makers)](new_seeded_graph(seed)), LONG_SUMS, "seed %d", seed);
    clean_up_to(mark);
  }
}

TEST_MAIN(CASE(random_ops))
