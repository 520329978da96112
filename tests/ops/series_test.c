/* Ops that make a series of numbers: running sums, ranges, shapes and noise. */
#include <math.h>

#include "harness/harness.h"
#include "support/examples.h"

static tensor *running_sum(tensor *x, int axis, bool exclusive, bool backwards) {
  tensor *y = add_tensor(x->graph, x->type, x->shape);
  operation *op =
      add_op(OP_CUMSUM, TENSORS(x, add_scalar(x->graph, INLAY_INT32, axis)), TENSORS(y));
  option_byte(op, 0, exclusive);
  option_byte(op, 1, backwards);
  axis = from_end(axis, x->shape.count);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(y->shape, i);
    for (int k = 0; k < x->shape.at[axis]; k++)
      if (k == at.at[axis] ? !exclusive : (k > at.at[axis]) == backwards)
        y->values[i] += value_at(x, with_replaced(at, axis, k));
  }
  return y;
}

TEST(running_sums) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT32, INLAY_INT64};
  for (int t = 0; t < COUNT(types); t++) {
    tensor *x = input_of(new_graph(), types[t], SHAPE(2, 5, 3), NULL);
    for (int axis = -1; axis < 2; axis++)
      for (int mode = 0; mode < 4; mode++)
        add_output(running_sum(x, axis, mode & 1, mode & 2), NULL);
    check_graph(x->graph, LONG_SUMS, "%s", inlay_type_name(types[t]));
  }
  CHECK(running_sum(floats(new_graph(), SHAPE(2, 0)), 1, false, true), EXACT, "nothing to add");
}

static subgraph *range_of(inlay_type type, double start, double limit, double step, int count) {
  subgraph *g = new_graph();
  tensor *y = expected(g, type, SHAPE(count), NULL);
  add_op(OP_RANGE,
         TENSORS(add_scalar(g, type, start), add_scalar(g, type, limit), add_scalar(g, type, step)),
         TENSORS(y));
  FOR_EACH_ELEMENT (i, y) y->values[i] = start + i * step;
  return g;
}

TEST(ranges) {
  check_graph(range_of(INLAY_INT32, 3, 10, 3, 3), EXACT, "a part of a step is left");
  check_graph(range_of(INLAY_INT32, 4, 4, -1, 0), EXACT, "empty");
  check_graph(range_of(INLAY_INT32, INT32_MIN, INT32_MAX, INT32_MAX, 3), EXACT, "end to end");
  check_graph(range_of(INLAY_INT64, 0x1p40, 0, -0x1p38, 4), EXACT, "downwards");
  check_graph(range_of(INLAY_INT32, 0, 50000, 1, 50000), EXACT, "too long to keep as a constant");
  check_graph(range_of(INLAY_FLOAT32, 1, -0.1, -0.25, 5), EXACT, "floats");
  expect_refusal(range_of(INLAY_INT32, 0, 5, 0, 0), INLAY_BAD_SHAPE, "does not lead");
  expect_refusal(range_of(INLAY_INT32, 0, 5, -1, 0), INLAY_BAD_SHAPE, "does not lead");
  expect_refusal(range_of(INLAY_FLOAT32, 0, NAN, 1, 0), INLAY_BAD_SHAPE, "does not lead");
  expect_refusal(range_of(INLAY_FLOAT32, 0, INFINITY, 1, 0), INLAY_LIMIT, "2 GiB");
}

TEST(broadcasting_two_shapes) {
  subgraph *g = new_graph();
  tensor *shape = add_ints(g, INTS(2, 1, 4));
  add_op(OP_BROADCAST_ARGS, TENSORS(add_ints(g, INTS(3, 1)), shape),
         TENSORS(expected(g, INLAY_INT32, SHAPE(3), VALUES(2, 3, 4))));
  check_graph(g, EXACT, "different ranks");
  add_op(OP_BROADCAST_ARGS, TENSORS(add_ints(g, INTS(3)), shape),
         TENSORS(expected(g, INLAY_INT32, SHAPE(3), NULL)));
  expect_refusal(g, INLAY_BAD_SHAPE, "cannot be broadcast");
}

TEST(noise_has_tensorflow_lites_numbers) {
  /* LiteRT's first two runs of these models. */
  static const struct {
    builtin code;
    double runs[2][5];
  } recorded[] = {{OP_RANDOM_UNIFORM,
                   {{0.8627677, 0.6567626, 0.99054587, 0.9031013, 0.7336807},
                    {0.85145354, 0.005212426, 0.20547295, 0.012812257, 0.71712804}}},
                  {OP_RANDOM_STANDARD_NORMAL,
                   {{-0.45274156, -0.30040753, -0.07882862, 0.11306749, 0.5393324},
                    {0.018570093, 0.566812, 0.14305897, 1.7732501, -0.11307285}}}};
  for (int i = 0; i < COUNT(recorded); i++) {
    subgraph *g = new_graph();
    tensor *y = expected(g, INLAY_FLOAT32, SHAPE(5), recorded[i].runs[0]);
    operation *op = add_op(recorded[i].code, TENSORS(add_ints(g, y->shape)), TENSORS(y));
    option_long(op, 0, 42);
    option_long(op, 1, 7);
    check_graph(g, FEW_ROUNDINGS, "%s", builtin_name(recorded[i].code));
    inlay_session *session = start_on(open_graph(g, NULL), INLAY_ISA_BEST);
    run(session);
    set_values(y, recorded[i].runs[1]);
    expect_run(session, g);
  }
}

TEST_MAIN(CASE(running_sums), CASE(ranges), CASE(broadcasting_two_shapes),
          CASE(noise_has_tensorflow_lites_numbers))
