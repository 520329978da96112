/* Functions of one operand: their accuracy across the range, at its edges, and in vector tails. */
#include <float.h>
#include <math.h>

#include "harness/harness.h"

/* `limit` bounds the finite inputs. Results near FLT_MIN or below may be flushed to zero. */
static const struct function {
  builtin code;
  tolerance allowed;
  double limit;
} functions[] = {
    {OP_ABS, {0, 0}, INFINITY},
    {OP_NEG, {0, 0}, INFINITY},
    {OP_FLOOR, {0, 0}, INFINITY},
    {OP_CEIL, {0, 0}, INFINITY},
    {OP_ROUND, {0, 0}, INFINITY},
    {OP_SIGN, {0, 0}, INFINITY},
    {OP_SQRT, {0, 0}, INFINITY},
    {OP_SQUARE, {0, 0}, INFINITY},
    {OP_RELU, {0, 0}, INFINITY},
    {OP_RELU6, {0, 0}, INFINITY},
    {OP_RELU_0_TO_1, {0, 0}, INFINITY},
    {OP_RELU_N1_TO_1, {0, 0}, INFINITY},
    {OP_RSQRT, {0, 3e-7}, INFINITY},
    {OP_EXP, {FLT_MIN, 1e-6}, INFINITY},
    {OP_LOG, {0, 1e-6}, INFINITY},
    {OP_TANH, {FLT_MIN, 1e-6}, INFINITY},
    {OP_LOGISTIC, {2 * FLT_MIN, 1e-6}, INFINITY},
    {OP_ELU, {1.2e-7, 1e-6}, INFINITY},
    {OP_GELU, {1e-6, 1e-6}, 1e30},
    {OP_HARD_SWISH, {3e-7, 1e-6}, 1e30},
    {OP_SIN, {2e-7, 1e-6}, INFINITY},
    {OP_COS, {2e-7, 1e-6}, INFINITY},
};

/* Magnitudes from the smallest float to `limit`, a fine grid near zero, and awkward values. */
static tensor *whole_range(subgraph *g, double limit) {
  static const double awkward[] = {
      0,    0.5,  1,     1.5,   2.5, 3,      6,       0.49999997, 1.0000001,    8388607.5, 8388609,
      87.3, 88.7, 88.73, 103.9, 1e3, 0x1p31, FLT_MAX, FLT_MIN,    FLT_TRUE_MIN, INFINITY,  NAN};
  enum { STEPS = 1000 };
  tensor *x = floats(g, SHAPE(2 * (COUNT(awkward) + 2 * STEPS)));
  FOR_EACH_ELEMENT (i, x) {
    int k = i / 2;
    double magnitude = k < STEPS       ? exp2(-149 + 276.9 * k / STEPS)
                       : k < 2 * STEPS ? (k - STEPS) * 0.0201
                                       : awkward[k - 2 * STEPS];
    if (magnitude > limit) magnitude = limit;
    x->values[i] = i % 2 ? -magnitude : magnitude;
  }
  return set_values(x, x->values);
}

TEST(accuracy_across_the_range) {
  for (int i = 0; i < COUNT(functions); i++) {
    struct function f = functions[i];
    CHECK(unary(f.code, whole_range(new_graph(), f.limit)), f.allowed, "%s", builtin_name(f.code));
  }
}

TEST(functions_with_options) {
  CHECK(approximate_gelu(whole_range(new_graph(), 1e10)), ((tolerance){1e-6, 1e-6}), "tanh GELU");
  static const float slopes[] = {0.2F, 3, -0.5F};
  for (int i = 0; i < COUNT(slopes); i++)
    CHECK(leaky_relu(whole_range(new_graph(), INFINITY), slopes[i]), EXACT, "slope %g", slopes[i]);
}

TEST(every_tail) {
  for (int count = 0; count <= 70; count++) {
    tensor *x = randomize(floats(new_graph(), SHAPE(count)), 0.1, 4);
    for (int i = 0; i < COUNT(functions); i++) add_output(unary(functions[i].code, x), NULL);
    check_graph(x->graph, (tolerance){1e-6, 1e-6}, "%d elements", count);
  }
}

TEST(integers_and_bools) {
  subgraph *g = new_graph();
  tensor *narrow = randomize(input_of(g, INLAY_INT32, SHAPE(37), NULL), -9, 9);
  tensor *wide = randomize(input_of(g, INLAY_INT64, SHAPE(37), NULL), -1e15, 1e15);
  add_output(unary(OP_ABS, narrow), NULL);
  add_output(unary(OP_NEG, narrow), NULL);
  add_output(unary(OP_SIGN, narrow), NULL);
  add_output(unary(OP_NEG, wide), NULL);
  add_output(unary(OP_LOGICAL_NOT, input_of(g, INLAY_BOOL, SHAPE(37), NULL)), NULL);
  check_graph(g, EXACT, "integers");
}

TEST(cast_between_types) {
  static const struct {
    inlay_type type;
    double low, high;
  } types[] = {
      {INLAY_FLOAT32, -3e12, 3e12}, {INLAY_INT64, -3e12, 3e12}, {INLAY_INT32, -2e9, 2e9},
      {INLAY_INT16, -32768, 32767}, {INLAY_INT8, -128, 127},    {INLAY_UINT8, 0, 255},
      {INLAY_BOOL, -1, 1},
  };
  for (int from = 0; from < COUNT(types); from++)
    for (int to = 0; to < COUNT(types); to++) {
      tensor *x = input_of(new_graph(), types[from].type, SHAPE(3, 15), NULL);
      randomize(x, fmax(types[from].low, types[to].low), fmin(types[from].high, types[to].high));
      x->values[0] = 0;
      CHECK(cast(x, types[to].type), EXACT, "%s to %s", inlay_type_name(types[from].type),
            inlay_type_name(types[to].type));
    }
}

TEST(dequantize_every_half) {
  subgraph *g = new_graph();
  tensor *halves = add_constant(g, INLAY_FLOAT16, SHAPE(1 << 16), NULL);
  FOR_EACH_ELEMENT (i, halves) halves->values[i] = load_element(INLAY_FLOAT16, &(uint16_t){i}, 0);
  CHECK(unary(OP_DEQUANTIZE, halves), EXACT, "float16");
}

TEST_MAIN(CASE(accuracy_across_the_range), CASE(functions_with_options), CASE(every_tail),
          CASE(integers_and_bools), CASE(cast_between_types), CASE(dequantize_every_half))
