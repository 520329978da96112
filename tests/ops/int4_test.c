/* int4 tensors, and weights that are quantized in blocks. */
#include "harness/harness.h"

/* Makes an int8 constant int4. */
static tensor *as_int4(tensor *t) {
  int count = element_count(t->shape);
  t->raw_bytes = (count + 1) / 2;
  uint8_t *bytes = builder_allocate(t->graph->builder, t->raw_bytes, 1);
  for (int i = 0; i < count; i++) bytes[i / 2] |= ((int)t->values[i] & 15) << i % 2 * 4;
  t->raw = bytes;
  t->type = INLAY_INT4;
  return t;
}

static tensor *blocked_matrix(subgraph *g, int rows, int blocks, int size) {
  tensor *t =
      as_int4(randomize(add_constant(g, INLAY_INT8, SHAPE(rows, blocks * size), NULL), -8, 7));
  t->block_scales = randomize(add_constant(g, INLAY_FLOAT16, SHAPE(rows, blocks), NULL), 0.01, 0.1);
  t->block_size = size;
  return t;
}

static double real_weight(const tensor *t, int index) {
  return t->values[index] * t->block_scales->values[index / t->block_size];
}

static tensor *apply(int code, tensors inputs, inlay_type type, ints shape) {
  tensor *y = add_tensor(inputs.at[0]->graph, type, shape);
  add_op(code, inputs, TENSORS(y));
  return y;
}

TEST(blockwise_dense_layers) {
  enum { ROWS = 3, COLUMNS = 19, DEPTH = 96 };
  for (int size = 16; size <= 32; size *= 2) {
    subgraph *g = new_graph();
    tensor *x = floats(g, SHAPE(ROWS, DEPTH)), *bias = add_weights(g, SHAPE(COLUMNS), 1);
    tensor *weights = blocked_matrix(g, COLUMNS, DEPTH / size, size);
    tensor *y =
        apply(OP_FULLY_CONNECTED, TENSORS(x, weights, bias), INLAY_FLOAT32, SHAPE(ROWS, COLUMNS));
    /* Each row spans 255 steps, and all but its ends lie a quarter of a step off. */
    const double steps[ROWS] = {1.0 / 64, 0, 1.0 / 256}, lowest[ROWS] = {-100, 0, 0};
    for (int row = 0; row < ROWS; row++) {
      double rounded[DEPTH];
      for (int k = 0; k < DEPTH; k++) {
        rounded[k] =
            steps[row] * (lowest[row] + (k < 2 ? 255 * k : random_int(g->builder, 1, 254)));
        x->values[row * DEPTH + k] = rounded[k] + (k < 2 ? 0 : steps[row] * (k % 2 ? 0.25 : -0.25));
      }
      for (int column = 0; column < COLUMNS; column++) {
        double sum = bias->values[column];
        for (int k = 0; k < DEPTH; k++)
          sum += rounded[k] * real_weight(weights, column * DEPTH + k);
        y->values[row * COLUMNS + column] = sum;
      }
    }
    CHECK(y, LONG_SUMS, "blocks of %d", size);
  }
}

static tensor *look_up_rows(tensor *table, inlay_type type) {
  int width = table->shape.at[1];
  tensor *rows = input_of(table->graph, INLAY_INT32, SHAPE(3), VALUES(4, 0, 2));
  tensor *y = apply(OP_EMBEDDING_LOOKUP, TENSORS(rows, table), type, SHAPE(3, width));
  for (int i = 0; i < 3 * width; i++)
    y->values[i] =
        as_stored(type, real_weight(table, (int)rows->values[i / width] * width + i % width));
  return add_output(y, NULL);
}

TEST(blockwise_embeddings) {
  subgraph *g = new_graph();
  tensor *table = blocked_matrix(g, 5, 3, 8);
  look_up_rows(table, INLAY_FLOAT32);
  look_up_rows(table, INLAY_FLOAT16);
  check_graph(g, EXACT, "rows");
  expect_data_fault(g->inputs[0].tensor, 5, "index");
}

TEST(faulty_blocks) {
  subgraph *g = new_graph();
  tensor *table = blocked_matrix(g, 5, 3, 8);
  look_up_rows(table, INLAY_FLOAT32);
  for (table->block_size = -1; table->block_size < 8; table->block_size++)
    expect_refusal(g, INLAY_BAD_MODEL, "do not fit");
  table->block_scales->type = INLAY_FLOAT32;
  expect_refusal(g, INLAY_UNSUPPORTED, "float16 scales");
  table->block_scales->type = INLAY_FLOAT16;
  add_output(apply(OP_DEQUANTIZE, TENSORS(table), INLAY_FLOAT32, table->shape), NULL);
  expect_refusal(g, INLAY_UNSUPPORTED, "in blocks");
  table->block_scales->index = 99;
  expect_refusal(g, INLAY_BAD_MODEL, "tensor 99");
}

static tensor *in_halves(tensor *t) {
  return set_quantization(t, (inlay_quantization){1, 0, (float[]){0.5F}, (int32_t[]){1}});
}

static tensor *to_int4(int code, tensor *x) {
  tensor *y = apply(code, TENSORS(x), INLAY_INT8, x->shape);
  y->type = INLAY_INT4;
  return y;
}

static void expect_floats(int code, tensor *x, const double *values) {
  add_output(set_values(apply(code, TENSORS(x), INLAY_FLOAT32, x->shape), values), NULL);
}

TEST(computed_int4) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(7), VALUES(-900, -4, -1.25, 0.25, 1.3, 3, 9));
  tensor *quantized = in_halves(to_int4(OP_QUANTIZE, x));
  expect_floats(OP_DEQUANTIZE, quantized, VALUES(-4.5, -4, -1.5, 0.5, 1.5, 3, 3));
  expect_floats(OP_CAST, quantized, VALUES(-8, -7, -2, 2, 4, 7, 7));
  expect_floats(OP_CAST, to_int4(OP_CAST, x), VALUES(-8, -4, -1, 0, 1, 3, 7));
  check_graph(g, EXACT, "to int4 and back");
}

TEST(constant_int4) {
  subgraph *g = new_graph();
  tensor *x = in_halves(as_int4(add_constant(g, INLAY_INT8, SHAPE(5), VALUES(-8, 7, -1, 0, 2))));
  expect_floats(OP_DEQUANTIZE, x, VALUES(-4.5, 3, -1, -0.5, 0.5));
  check_graph(g, EXACT, "dequantized");
}

TEST_MAIN(CASE(blockwise_dense_layers), CASE(blockwise_embeddings), CASE(faulty_blocks),
          CASE(computed_int4), CASE(constant_int4))
