/* Resizing and normalizing images. */
#include <math.h>

#include "harness/harness.h"

typedef enum sampling { FROM_THE_EDGE, ALIGN_CORNERS, HALF_PIXEL } sampling;

static double scale_of(int size, int out, sampling mode) {
  return mode == ALIGN_CORNERS && out > 1 ? (size - 1.0) / (out - 1) : (double)size / out;
}

/* The share of input position `from` in output position `to`. */
static double share(builtin code, int size, int out, sampling mode, int from, int to) {
  double shift = mode == HALF_PIXEL ? 0.5 : 0, at = (to + shift) * scale_of(size, out, mode);
  if (code == OP_RESIZE_NEAREST_NEIGHBOR)
    return from == fmin(floor(at + (mode == ALIGN_CORNERS ? 0.5 : 0)), size - 1);
  return fmax(1 - fabs(fmin(fmax(at - shift, 0), size - 1) - from), 0);
}

static tensor *resized(builtin code, tensor *x, int height, int width, sampling mode) {
  const int32_t *size = x->shape.at;
  tensor *y = add_tensor(x->graph, x->type, SHAPE(size[0], height, width, size[3]));
  operation *op = add_op(code, TENSORS(x, add_ints(x->graph, INTS(height, width))), TENSORS(y));
  int slot = code == OP_RESIZE_BILINEAR ? 2 : 0;
  option_byte(op, slot, mode == ALIGN_CORNERS);
  option_byte(op, slot + 1, mode == HALF_PIXEL);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(y->shape, i);
    for (int row = 0; row < size[1]; row++)
      for (int column = 0; column < size[2]; column++)
        y->values[i] += share(code, size[1], height, mode, row, at.at[1]) *
                        share(code, size[2], width, mode, column, at.at[2]) *
                        value_at(x, INTS(at.at[0], row, column, at.at[3]));
  }
  return y;
}

TEST(resizing) {
  static const struct {
    const char *why;
    int size[2], out[2], channels;
  } cases[] = {{"doubling", {3, 4}, {6, 8}, 16},    {"ragged", {4, 3}, {9, 5}, 19},
               {"shrinking", {9, 8}, {2, 3}, 3},    {"taller and narrower", {2, 7}, {5, 2}, 1},
               {"from a pixel", {1, 1}, {3, 2}, 5}, {"to a pixel", {3, 5}, {1, 1}, 9},
               {"the same size", {3, 3}, {3, 3}, 2}};
  for (int i = 0; i < COUNT(cases); i++) {
    for (sampling mode = FROM_THE_EDGE; mode <= HALF_PIXEL; mode++) {
      ints shape = SHAPE(2, cases[i].size[0], cases[i].size[1], cases[i].channels);
      const int *out = cases[i].out;
      CHECK(resized(OP_RESIZE_BILINEAR, floats(new_graph(), shape), out[0], out[1], mode),
            ((tolerance){2e-6, 0}), "bilinear, %s, mode %d", cases[i].why, mode);
      tensor *x = input_of(new_graph(), i % 2 ? INLAY_UINT8 : INLAY_FLOAT32, shape, NULL);
      CHECK(resized(OP_RESIZE_NEAREST_NEIGHBOR, x, out[0], out[1], mode), EXACT,
            "nearest, %s, mode %d", cases[i].why, mode);
    }
  }
}

TEST(an_empty_image_cannot_be_resized) {
  tensor *y = resized(OP_RESIZE_BILINEAR, floats(new_graph(), SHAPE(1, 0, 2, 1)), 2, 2, HALF_PIXEL);
  expect_refusal(add_output(y, NULL)->graph, INLAY_BAD_SHAPE, "must be positive");
  y = resized(OP_RESIZE_NEAREST_NEIGHBOR, floats(new_graph(), SHAPE(1, 2, 2, 1)), 0, 2, HALF_PIXEL);
  expect_refusal(add_output(y, NULL)->graph, INLAY_BAD_SHAPE, "must be positive");
}

/* Of the elements within `radius` of element i, along the last axis. */
static double sum_of_squares(const tensor *x, int i, int radius) {
  int size = x->shape.at[x->shape.count - 1];
  double sum = 0;
  for (int k = i / size * size; k < (i / size + 1) * size; k++)
    if (k >= i - radius && k <= i + radius) sum += x->values[k] * x->values[k];
  return sum;
}

TEST(l2_normalization_leaves_a_row_of_zeros) {
  tensor *x = floats(new_graph(), SHAPE(2, 3, 21));
  for (int i = 0; i < 21; i++) x->values[i] = 0;
  tensor *y = add_tensor(x->graph, INLAY_FLOAT32, x->shape);
  add_op(OP_L2_NORMALIZATION, TENSORS(x), TENSORS(y));
  for (int i = 21; i < element_count(x->shape); i++)
    y->values[i] = x->values[i] / sqrt(sum_of_squares(x, i, 21));
  CHECK(y, FEW_ROUNDINGS, "rows of 21");
}

TEST(local_response_normalization) {
  static const int radii[] = {0, 2, 1 << 30};
  for (int r = 0; r < COUNT(radii); r++) {
    tensor *x = floats(new_graph(), SHAPE(1, 2, 3, 11));
    tensor *y = add_tensor(x->graph, INLAY_FLOAT32, x->shape);
    operation *op = add_op(OP_LOCAL_RESPONSE_NORMALIZATION, TENSORS(x), TENSORS(y));
    option_int(op, 0, radii[r]);
    option_float(op, 1, 2);
    option_float(op, 2, 0.5F);
    option_float(op, 3, 0.75F);
    FOR_EACH_ELEMENT (i, y)
      y->values[i] = x->values[i] / pow(2 + 0.5 * sum_of_squares(x, i, radii[r]), 0.75);
    CHECK(y, FEW_ROUNDINGS, "radius %d", radii[r]);
  }
}

TEST(l2_pooling_leaves_out_the_padding) {
  tensor *x = input_of(new_graph(), INLAY_FLOAT32, SHAPE(1, 1, 3, 1), VALUES(1, -7, -3));
  tensor *y = add_tensor(x->graph, INLAY_FLOAT32, SHAPE(1, 1, 2, 1));
  operation *op = add_op(OP_L2_POOL_2D, TENSORS(x), TENSORS(y));
  for (int slot = 1; slot <= 4; slot++) option_int(op, slot, 2);
  CHECK(set_values(y, VALUES(5, 3)), FEW_ROUNDINGS, "pairs");
}

TEST_MAIN(CASE(resizing), CASE(an_empty_image_cannot_be_resized),
          CASE(l2_normalization_leaves_a_row_of_zeros), CASE(local_response_normalization),
          CASE(l2_pooling_leaves_out_the_padding))
