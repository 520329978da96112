/* FULLY_CONNECTED and BATCH_MATMUL. */
#include <math.h>

#include "harness/harness.h"

static tensor *operand(subgraph *g, ints shape, bool at_run_time, double limit) {
  return at_run_time ? randomize(floats(g, shape), -limit, limit) : add_weights(g, shape, limit);
}

TEST(fully_connected_sizes) {
  static const struct {
    const char *why;
    int rows, depth, width;
  } cases[] = {
      {"one element", 1, 1, 1},       {"empty batch", 0, 8, 8},
      {"one decision", 1, 38, 40},    {"one score", 1, 100, 1},
      {"a score per row", 33, 30, 1}, {"outer product", 9, 1, 21},
      {"ragged tiles", 13, 19, 67},   {"whole tiles", 24, 32, 64},
      {"one long row", 1, 4099, 33},  {"several cache blocks", 7, 2051, 33},
      {"one wide row", 1, 17, 1001},  {"many rows", 301, 9, 10},
  };
  for (int i = 0; i < COUNT(cases); i++)
    for (int variant = 0; variant < 4; variant++) {
      subgraph *g = new_graph();
      int depth = cases[i].depth, width = cases[i].width;
      tensor *x = floats(g, SHAPE(cases[i].rows, depth));
      tensor *weights = operand(g, SHAPE(width, depth), variant & 1, 3 / sqrt(depth));
      tensor *bias = variant == 1 ? NULL : operand(g, SHAPE(width), variant & 2, 1);
      tensor *y = activate(fully_connected(x, weights, bias, false), (i + variant) % 4);
      CHECK(y, LONG_SUMS, "%s, variant %d", cases[i].why, variant);
    }
}

TEST(fully_connected_tiles_and_tails) {
  for (int width = 1; width <= 130; width++) {
    subgraph *g = new_graph();
    int depth = 1 + width * 11 % 41;
    add_output(dense_layer(floats(g, SHAPE(1, depth)), width), NULL);
    add_output(dense_layer(floats(g, SHAPE(2 + width % 29, depth)), width), NULL);
    check_graph(g, LONG_SUMS, "%d to %d", depth, width);
  }
}

TEST(fully_connected_flattens_or_keeps_its_rank) {
  for (int keep_rank = 0; keep_rank < 2; keep_rank++) {
    subgraph *g = new_graph();
    tensor *x = floats(g, SHAPE(2, 3, 4, 5));
    tensor *weights = add_weights(g, SHAPE(7, keep_rank ? 5 : 20), 1);
    CHECK(fully_connected(x, weights, NULL, keep_rank), LONG_SUMS, "keep_rank %d", keep_rank);
  }
}

TEST(fully_connected_keeps_nan_in_its_row) {
  tensor *x = floats(new_graph(), SHAPE(5, 11));
  x->values[2 * 11 + 10] = NAN;
  x->values[4 * 11] = INFINITY;
  CHECK(dense_layer(x, 19), LONG_SUMS, "NaN and infinity");
}

static ints with_last_two_swapped(ints shape, bool swap) {
  int last = shape.count - 1;
  return swap ? with_inserted(with_removed(shape, last), last - 1, shape.at[last]) : shape;
}

TEST(batch_matmul_shapes) {
  const struct {
    const char *why;
    ints x, y;
  } cases[] = {
      {"matrices", SHAPE(5, 7), SHAPE(7, 19)},
      {"one row", SHAPE(1, 33), SHAPE(33, 9)},
      {"one column", SHAPE(3, 10, 17), SHAPE(3, 17, 1)},
      {"attention heads", SHAPE(2, 3, 13, 8), SHAPE(2, 3, 8, 13)},
      {"shared right side", SHAPE(4, 3, 6), SHAPE(6, 35)},
      {"shared left side", SHAPE(3, 6), SHAPE(4, 6, 5)},
      {"both broadcast", SHAPE(2, 1, 4, 3), SHAPE(1, 3, 3, 5)},
      {"rank 5", SHAPE(2, 1, 3, 2, 4), SHAPE(2, 1, 4, 3)},
  };
  for (int i = 0; i < COUNT(cases); i++)
    for (int variant = 0; variant < 12; variant++) {
      subgraph *g = new_graph();
      bool transpose_x = variant & 1, transpose_y = variant & 2;
      tensor *x = operand(g, with_last_two_swapped(cases[i].x, transpose_x), !(variant & 4), 1);
      tensor *y = operand(g, with_last_two_swapped(cases[i].y, transpose_y), !(variant & 8), 1);
      CHECK(batch_matmul(x, y, transpose_x, transpose_y), LONG_SUMS, "%s, variant %d", cases[i].why,
            variant);
    }
}

TEST(half_precision_weights) {
  subgraph *g = new_graph();
  tensor *weights = randomize(add_constant(g, INLAY_FLOAT16, SHAPE(21, 10), NULL), -1, 1);
  tensor *bias = randomize(add_constant(g, INLAY_FLOAT16, SHAPE(21), NULL), -1, 1);
  tensor *y = fully_connected(floats(g, SHAPE(3, 10)), unary(OP_DEQUANTIZE, weights),
                              unary(OP_DEQUANTIZE, bias), false);
  assert_int_equal(CHECK(y, LONG_SUMS, "float16 weights").step_count, 1);
}

TEST_MAIN(CASE(fully_connected_sizes), CASE(fully_connected_tiles_and_tails),
          CASE(fully_connected_flattens_or_keeps_its_rank),
          CASE(fully_connected_keeps_nan_in_its_row), CASE(batch_matmul_shapes),
          CASE(half_precision_weights))
