/* .circle files, and the builtins that only they have. */
#include "harness/harness.h"

static subgraph *new_circle(void) {
  subgraph *g = new_graph();
  g->builder->circle = true;
  return g;
}

TEST(common_builtins_run) {
  subgraph *g = new_circle();
  CHECK(unary(OP_GELU, dense_layer(floats(g, SHAPE(2, 5)), 3)), LONG_SUMS, "a layer");
  assert_string_equal(inlay_model_describe(open_graph(g, NULL))->format, "circle");
}

TEST(missing_builtins_are_named) {
  subgraph *g = new_circle();
  tensor *x = floats(g, SHAPE(2));
  add_op(-4, TENSORS(x), TENSORS(add_output(add_tensor(g, x->type, x->shape), NULL)));
  expect_refusal(g, INLAY_UNSUPPORTED, "BCQ_GATHER");
}

TEST(instance_norm) {
  for (int variant = 0; variant < 4; variant++) {
    subgraph *g = new_circle();
    bool image = variant & 1;
    tensor *x = randomize(floats(g, image ? SHAPE(2, 3, 5, 4) : SHAPE(2, 4, 9)), 2, 5);
    tensor *scale = add_weights(g, SHAPE(variant & 2 ? 1 : 4), 2),
           *offset = add_weights(g, SHAPE(4), 1);
    ints axes = image ? SHAPE(1, 2) : SHAPE(2), channels = image ? SHAPE(-1) : SHAPE(-1, 1);
    tensor *centred = binary(OP_SUB, x, reduce(OP_MEAN, x, axes, true));
    tensor *variance = reduce(OP_MEAN, unary(OP_SQUARE, centred), axes, true);
    tensor *y = binary(OP_MUL, centred, unary(OP_RSQRT, with_scalar(OP_ADD, variance, 0.01)));
    y = binary(OP_ADD, binary(OP_MUL, y, reshape(scale, channels)), reshape(offset, channels));
    y = unary(OP_RELU, y);
    g->op_count = 0; /* Those only worked out the values. */
    operation *op = add_op(OP_INSTANCE_NORM, TENSORS(x, scale, offset), TENSORS(y));
    option_float(op, 0, 0.01F);
    option_byte(op, 1, ACT_RELU);
    CHECK(y, LONG_SUMS, "variant %d", variant);
  }
}

TEST(gru) {
  enum { STEPS = 4, BATCH = 2, CELLS = 19 };
  for (int variant = 0; variant < 4; variant++) {
    subgraph *g = new_circle();
    bool whole_sequence = variant == 1, swapped = variant == 2;
    int depth = variant == 3 ? CELLS : 5;
    tensor *x = floats(g, SHAPE(STEPS, BATCH, depth)),
           *first = add_weights(g, SHAPE(BATCH, CELLS), 1);
    tensor *w = add_weights(g, SHAPE(3 * CELLS, depth), 0.5),
           *u = add_weights(g, SHAPE(3 * CELLS, CELLS), 0.5);
    tensor *w_bias = variant ? add_weights(g, SHAPE(3 * CELLS), 1) : NULL,
           *u_bias = add_weights(g, SHAPE(3 * CELLS), 1);
    tensor *h = first, *sequence[STEPS], **steps = unpack(x, 0).at;
    for (int t = 0; t < STEPS; t++) {
      tensor **in = split(fully_connected(steps[t], w, w_bias, false), 1, 3).at;
      tensor **last = split(fully_connected(h, u, u_bias, false), 1, 3).at;
      tensor *keep = unary(OP_LOGISTIC, binary(OP_ADD, in[0], last[0]));
      tensor *reset = unary(OP_LOGISTIC, binary(OP_ADD, in[1], last[1]));
      tensor *update = unary(OP_TANH, binary(OP_ADD, in[2], binary(OP_MUL, reset, last[2])));
      sequence[t] = h = binary(OP_ADD, update, binary(OP_MUL, keep, binary(OP_SUB, h, update)));
    }
    tensor *y = whole_sequence ? pack((tensors){STEPS, sequence}, 0)
                : variant      ? h
                               : expand_dims(h, 0);
    g->op_count = 0;
    tensors inputs =
        swapped ? TENSORS(x, u, u_bias, w, w_bias, first) : TENSORS(x, w, w_bias, u, u_bias, first);
    option_byte(add_op(OP_GRU, inputs, TENSORS(y)), 1, whole_sequence);
    CHECK(y, LONG_SUMS, "variant %d", variant);
  }
}

TEST_MAIN(CASE(common_builtins_run), CASE(missing_builtins_are_named), CASE(instance_norm),
          CASE(gru))
