/* Complex numbers. They stay inside the graphs, which take and give floats. */
#include <math.h>

#include "harness/harness.h"
#include "support/examples.h"

static tensor *made_by(builtin code, tensors inputs, inlay_type type, ints shape) {
  tensor *y = add_tensor(inputs.at[0]->graph, type, shape);
  add_op(code, inputs, TENSORS(y));
  return y;
}

static tensor *part_of(builtin code, tensor *z) {
  inlay_type type = z->type == INLAY_COMPLEX64 ? INLAY_FLOAT32 : INLAY_FLOAT64;
  return add_output(made_by(code, TENSORS(z), type, z->shape), NULL);
}

static subgraph *transform(ints shape, int rows, int columns) {
  subgraph *g = new_graph();
  tensor *x = floats(g, shape);
  tensor *z = made_by(OP_RFFT2D, TENSORS(x, add_ints(g, INTS(rows, columns))), INLAY_COMPLEX64,
                      SHAPE(shape.at[0], rows, columns / 2 + 1));
  tensor *real = part_of(OP_REAL, z), *imaginary = part_of(OP_IMAG, z);
  tensor *length = part_of(OP_COMPLEX_ABS, z);
  FOR_EACH_ELEMENT (i, z) {
    ints at = position_of(z->shape, i);
    for (int row = 0; row < rows && row < shape.at[1]; row++) {
      for (int column = 0; column < columns && column < shape.at[2]; column++) {
        double angle =
            -2 * M_PI * ((double)row * at.at[1] / rows + (double)column * at.at[2] / columns);
        real->values[i] += value_at(x, INTS(at.at[0], row, column)) * cos(angle);
        imaginary->values[i] += value_at(x, INTS(at.at[0], row, column)) * sin(angle);
      }
    }
    length->values[i] = hypot(real->values[i], imaginary->values[i]);
  }
  return g;
}

TEST(fourier_transforms) {
  check_graph(transform(SHAPE(3, 1, 200), 1, 256), FEW_ROUNDINGS, "padded frames");
  check_graph(transform(SHAPE(2, 8, 8), 8, 8), FEW_ROUNDINGS, "square");
  check_graph(transform(SHAPE(1, 11, 5), 16, 4), FEW_ROUNDINGS, "tall, padded and cut");
  check_graph(transform(SHAPE(2, 3, 3), 2, 2), FEW_ROUNDINGS, "two by two");
  check_graph(transform(SHAPE(2, 4, 1), 4, 1), FEW_ROUNDINGS, "one column");
  check_graph(transform(SHAPE(0, 4, 4), 4, 4), EXACT, "an empty batch");
  expect_refusal(transform(SHAPE(1, 4, 6), 4, 6), INLAY_BAD_SHAPE, "power of two");
  expect_refusal(transform(SHAPE(1, 4, 4), 0, 4), INLAY_BAD_SHAPE, "power of two");
}

TEST(magnitudes_do_not_overflow) {
  subgraph *g = new_graph();
  const float narrow[] = {0x3p100F, -0x4p100F};
  const double wide[] = {-0x3p900, 0x4p900};
  set_values(
      part_of(OP_COMPLEX_ABS, add_raw_constant(g, INLAY_COMPLEX64, SCALAR, narrow, sizeof narrow)),
      VALUES(0x5p100));
  tensor *z = add_raw_constant(g, INLAY_COMPLEX128, SHAPE(1), wide, sizeof wide);
  set_values(part_of(OP_COMPLEX_ABS, z), VALUES(0x5p900));
  set_values(part_of(OP_IMAG, z), VALUES(0x4p900));
  check_graph(g, EXACT, "huge parts");
}

TEST(casting_and_multiplying) {
  subgraph *g = new_graph();
  const float parts[] = {1, 2};
  tensor *w = add_raw_constant(g, INLAY_COMPLEX64, SCALAR, parts, sizeof parts);
  tensor *z = made_by(OP_CAST, TENSORS(counting(g, INLAY_INT32, SHAPE(2))), w->type, SHAPE(2));
  for (int i = 0; i < 2; i++) z = made_by(OP_MUL, TENSORS(z, w), z->type, z->shape);
  set_values(part_of(OP_IMAG, z), VALUES(4, 8));
  add_op(OP_CAST, TENSORS(z), TENSORS(expected(g, INLAY_INT32, z->shape, VALUES(-3, -6))));
  check_graph(g, EXACT, "x * (1 + 2i) * (1 + 2i)");
}

TEST_MAIN(CASE(fourier_transforms), CASE(magnitudes_do_not_overflow), CASE(casting_and_multiplying))
