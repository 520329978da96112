/* Quantized ops other than products. A test builds the op on floats, so that its result is worked
 * out in real numbers, and then stores the operands and the result as integers. */
#include <math.h>

#include "harness/harness.h"

static const inlay_type types[] = {INLAY_INT8, INLAY_UINT8, INLAY_INT16};
#define FOR_EACH_TYPE(type) \
  for (const inlay_type *(type) = types; (type) < types + COUNT(types); (type)++)

/* In steps. TensorFlow Lite's fixed point rounds twice, which can cost up to half a step more. */
static const double nearest = 0.52, twice_rounded = 1.001;

static double least(inlay_type type) {
  return type == INLAY_INT8 ? -128 : type == INLAY_UINT8 ? 0 : -32768;
}

static double most(inlay_type type) { return least(type) + (type == INLAY_INT16 ? 65535 : 255); }

static tensor *scaled(tensor *t, double scale, int zero_point) {
  return set_quantization(
      t, (inlay_quantization){1, 0, (float[]){(float)scale}, (int32_t[]){zero_point}});
}

static tensor *covering(tensor *t, inlay_type type, double low, double high) {
  if (type == INLAY_INT16) return scaled(t, fmax(-low, high) / 32767, 0);
  double scale = (high - low) / 255;
  return scaled(t, scale, (int)lround(least(type) - low / scale));
}

static tensor *like(tensor *y, const tensor *x) { return set_quantization(y, x->quantization); }

/* Not yet rounded. */
static double stored(const tensor *t, inlay_type type, double real) {
  double steps = real / t->quantization.scales[0] + t->quantization.zero_points[0];
  return fmin(fmax(steps, least(type)), most(type));
}

/* Floats that `type` holds exactly. */
static tensor *operand(subgraph *g, inlay_type type, ints shape, double low, double high) {
  tensor *x = covering(randomize(floats(g, shape), low, high), type, fmin(low, 0), high);
  FOR_EACH_ELEMENT (i, x)
    x->values[i] = (round(stored(x, type, x->values[i])) - x->quantization.zero_points[0]) *
                   x->quantization.scales[0];
  return x;
}

static void store_inputs(const subgraph *g, inlay_type type) {
  for (int k = 0; k < g->input_count; k++) {
    tensor *x = g->inputs[k].tensor;
    if (!x->quantization.count) continue;
    FOR_EACH_ELEMENT (i, x) x->values[i] = round(stored(x, type, x->values[i]));
    x->type = type;
  }
}

/* The result is within `steps` of the real one, and the same on every instruction set. */
static void check_as(tensor *y, inlay_type from, inlay_type to, double steps, const char *why) {
  int mark = cleanup_mark();
  const subgraph *g = add_output(y, NULL)->graph;
  store_inputs(g, from);
  y->type = to;
  inlay_session *session = start_on(open_graph(g, NULL), INLAY_ISA_PORTABLE);
  feed_samples(session, g);
  run(session);
  const void *data = output_data(session, 0);
  FOR_EACH_ELEMENT (i, y) {
    double want = stored(y, to, y->values[i]);
    y->values[i] = to == INLAY_INT8    ? ((const int8_t *)data)[i]
                   : to == INLAY_UINT8 ? ((const uint8_t *)data)[i]
                                       : ((const int16_t *)data)[i];
    EXPECT(fabs(y->values[i] - want) <= steps, "%s, %s: element %d is %g, not %g", why,
           inlay_type_name(to), i, y->values[i], want);
  }
  check_graph(g, EXACT, "%s, %s", why, inlay_type_name(to));
  clean_up_to(mark);
}

static void check(tensor *y, inlay_type type, double steps, const char *why) {
  check_as(y, type, type, steps, why);
}

static tensor *apply(int code, tensors inputs, inlay_type type, ints shape, const double *values) {
  tensor *y = set_values(add_tensor(inputs.at[0]->graph, type, shape), values);
  add_op(code, inputs, TENSORS(y));
  return y;
}

TEST(quantize_rounds_ties_away_and_saturates) {
  tensor *x = input_of(new_graph(), INLAY_FLOAT32, SHAPE(9),
                       VALUES(0.25, -0.25, 1.25, -1.25, 0.24999999, 1e30, -INFINITY, NAN, 58.5));
  tensor *y = apply(OP_QUANTIZE, TENSORS(x), INLAY_INT8, x->shape,
                    VALUES(11, 9, 13, 7, 10, 127, -128, 10, 127));
  CHECK(scaled(y, 0.5, 10), EXACT, "edges");
  FOR_EACH_TYPE(type) {
    x = randomize(floats(new_graph(), SHAPE(1031)), -3, 3);
    y = apply(OP_QUANTIZE, TENSORS(x), INLAY_FLOAT32, x->shape, x->values);
    check(covering(y, *type, -2, 2.5), *type, nearest, "quantize");
  }
}

/* With a scale whose inverse is inexact, only a true division puts each of these on its side. */
TEST(quantize_divides_near_ties) {
  const float scale = 0.0137F;
  tensor *x = floats(new_graph(), SHAPE(3 * 250));
  tensor *y = scaled(apply(OP_QUANTIZE, TENSORS(x), INLAY_UINT8, x->shape, x->values), scale, 3);
  FOR_EACH_ELEMENT (i, x) {
    int step = i / 3;
    float tie = ((float)step + 0.5F) * scale, near = nextafterf(tie, tie * (float)(i % 3));
    x->values[i] = near;
    y->values[i] = roundf(near / scale) + 3;
  }
  CHECK(y, EXACT, "ties and their neighbours");
}

TEST(a_scale_for_each_channel) {
  inlay_quantization columns = {3, 1, (float[]){1, 0.5F, 0.25F}, (int32_t[]){0, 1, -2}};
  tensor *x = input_of(new_graph(), INLAY_FLOAT32, SHAPE(1, 3, 2), VALUES(1, 2, 3, 4, 5, 6.1));
  tensor *y = apply(OP_QUANTIZE, TENSORS(x), INLAY_INT8, x->shape, VALUES(1, 2, 7, 9, 18, 22));
  add_output(set_quantization(y, columns), NULL);
  CHECK(apply(OP_DEQUANTIZE, TENSORS(y), INLAY_FLOAT32, x->shape, VALUES(1, 2, 3, 4, 5, 6)), EXACT,
        "there and back");
}

TEST(dequantize_and_requantize) {
  FOR_EACH_TYPE(from) {
    tensor *x = operand(new_graph(), *from, SHAPE(3, 345), -3, 5);
    tensor *y = apply(OP_DEQUANTIZE, TENSORS(x), INLAY_FLOAT32, x->shape, x->values);
    store_inputs(x->graph, *from);
    CHECK(y, EXACT, "dequantize");
    FOR_EACH_TYPE(to) {
      x = operand(new_graph(), *from, SHAPE(3, 345), -3, 5);
      y = apply(OP_QUANTIZE, TENSORS(x), INLAY_FLOAT32, x->shape, x->values);
      check_as(covering(y, *to, -4, 4), *from, *to, twice_rounded, "requantize");
    }
  }
}

TEST(requantize_int32_at_its_ends) {
  static const struct {
    double scale;
    int zero_point;
    double want[5];
  } cases[] = {{0x1p-17, 0, {-16384, -1, 0, 1, 16384}},
               {0x1p-17, 1 << 30, {-24576, -8193, -8192, -8192, 8192}},
               {3, 0, {-32768, -32768, 0, 32767, 32767}}};
  for (int i = 0; i < COUNT(cases); i++) {
    tensor *x = input_of(new_graph(), INLAY_INT32, SHAPE(5),
                         VALUES(INT32_MIN, -65536, 0, 65536, INT32_MAX));
    scaled(x, cases[i].scale, cases[i].zero_point);
    CHECK(scaled(apply(OP_QUANTIZE, TENSORS(x), INLAY_INT16, x->shape, cases[i].want), 1, 0), EXACT,
          "case %d", i);
  }
}

TEST(fake_quant) {
  tensor *x = input_of(new_graph(), INLAY_FLOAT32, SHAPE(5), VALUES(-9, -0.3, 0.2, 0.8, 9));
  tensor *y =
      apply(OP_FAKE_QUANT, TENSORS(x), INLAY_FLOAT32, x->shape, VALUES(-0.5, -0.5, 0, 1, 1));
  option_float(x->graph->ops[0], 0, -0.625F);
  option_float(x->graph->ops[0], 1, 0.875F);
  option_int(x->graph->ops[0], 2, 2);
  CHECK(y, EXACT, "two bits, moved to hold zero");
}

TEST(arithmetic) {
  static const builtin codes[] = {OP_ADD, OP_SUB, OP_MUL, OP_SQUARED_DIFFERENCE, OP_PRELU, OP_DIV};
  static const ints shapes[] = {{2, {31, 35}}, {1, {35}}, {2, {31, 1}}, {0}};
  FOR_EACH_TYPE(type) {
    for (int i = 0; i < COUNT(codes) * COUNT(shapes); i++) {
      builtin code = codes[i / COUNT(shapes)];
      tensor *x = operand(new_graph(), *type, shapes[0], -4, 3);
      tensor *y =
          binary(code, x,
                 operand(x->graph, *type, shapes[i % COUNT(shapes)], code == OP_DIV ? 0.5 : -1, 2));
      if (i % 3 == 0 && code != OP_PRELU && code != OP_SQUARED_DIFFERENCE)
        y = activate(y, ACT_RELU_N1_TO_1);
      check(covering(y, *type, -3, 4), *type, nearest, builtin_name(code));
    }
  }
}

TEST(the_first_operand_repeats) {
  for (int i = 0; i < 2; i++) {
    tensor *x = operand(new_graph(), INLAY_INT8, SHAPE(1, 1100), -4, 3);
    tensor *y =
        binary(i ? OP_SUB : OP_MUL, x, operand(x->graph, INLAY_INT8, SHAPE(3, 1100), -1, 2));
    check(covering(y, INLAY_INT8, -5, 4), INLAY_INT8, nearest, "a period past a block");
  }
}

/* Gives y a scale, and the real numbers nearest to its own that `type` then holds. */
static tensor *rounded(tensor *y, inlay_type type, double low, double high) {
  covering(y, type, low, high);
  FOR_EACH_ELEMENT (i, y)
    y->values[i] = (round(stored(y, type, y->values[i])) - y->quantization.zero_points[0]) *
                   y->quantization.scales[0];
  return y;
}

TEST(a_function_of_one_tensor_is_one_step) {
  for (const inlay_type *type = types; *type != INLAY_INT16; type++) {
    tensor *x = operand(new_graph(), *type, SHAPE(7, 151), -4, 3);
    tensor *three = covering(add_scalar(x->graph, INLAY_FLOAT32, 3), *type, 0, 3);
    tensor *steps[4] = {unary(OP_LOGISTIC, x)};
    steps[1] = binary(OP_MUL, x, rounded(steps[0], *type, 0, 1));
    steps[2] = binary(OP_ADD, rounded(steps[1], *type, -0.3137, 3.1), three);
    steps[3] = unary(OP_SIN, rounded(steps[2], *type, 0, 6.2931));
    tensor *y = binary(OP_SUB, rounded(steps[3], *type, -1.0713, 1), steps[0]);
    covering(y, *type, -2.1, 1.2377);
    FOR_EACH_ELEMENT (i, y) y->values[i] = round(stored(y, *type, y->values[i]));
    store_inputs(x->graph, *type);
    three->values[0] = most(*type);
    for (int i = 0; i < 4; i++) steps[i]->type = *type;
    three->type = y->type = *type;
    int count = CHECK(y, EXACT, "%s", inlay_type_name(*type)).step_count;
    EXPECT(count == 1, "it takes %d steps", count);
  }
}

TEST(maximum_and_comparisons) {
  FOR_EACH_TYPE(type) {
    tensor *x = operand(new_graph(), *type, SHAPE(5, 37), -4, 3);
    check(like(binary(OP_MAXIMUM, x, operand(x->graph, *type, SHAPE(37), -4, 3)), x), *type, 0.01,
          "maximum");
  }
  tensor *x = scaled(input_of(new_graph(), INLAY_INT8, SHAPE(3), VALUES(3, 4, 5)), 0.5, 2);
  tensor *y = scaled(input_of(x->graph, INLAY_INT8, SHAPE(1), VALUES(-6)), 0.25, -10);
  add_output(apply(OP_EQUAL, TENSORS(x, y), INLAY_BOOL, x->shape, VALUES(0, 1, 0)), NULL);
  CHECK(apply(OP_GREATER, TENSORS(x, y), INLAY_BOOL, x->shape, VALUES(0, 0, 1)), EXACT,
        "two scales");
}

/* For int16, a curve of straight pieces cuts corners such as those of HARD_SWISH. */
TEST(functions_of_one_number) {
  static const struct {
    builtin code;
    double low, steps, int16_steps;
  } functions[] = {
      {OP_ABS, -4, 1, 1},         {OP_RELU, -4, 1, 1},         {OP_RELU6, -4, 1, 1},
      {OP_RELU_0_TO_1, -4, 1, 1}, {OP_RELU_N1_TO_1, -4, 1, 1}, {OP_NEG, -4, 0.52, 0.52},
      {OP_SQRT, 0, 0.52, 0.52},   {OP_EXP, -4, 0.52, 5},       {OP_LOG, 0.5, 0.52, 3},
      {OP_RSQRT, 0.5, 0.52, 4},   {OP_GELU, -4, 0.52, 4},      {OP_HARD_SWISH, -4, 0.52, 40},
      {OP_ELU, -4, 0.52, 4},      {OP_SIN, -4, 0.52, 4},       {OP_COS, -4, 0.52, 4},
      {OP_TANH, -4, 0.52, 4},     {OP_LOGISTIC, -4, 0.52, 4},
  };
  FOR_EACH_TYPE(type) {
    for (int i = 0; i < COUNT(functions); i++) {
      tensor *y =
          unary(functions[i].code, operand(new_graph(), *type, SHAPE(1029), functions[i].low,
                                           functions[i].code == OP_EXP ? 2 : 7));
      check(covering(y, *type, -2, 7.5), *type,
            *type == INLAY_INT16 ? functions[i].int16_steps : functions[i].steps,
            builtin_name(functions[i].code));
    }
    tensor *y = leaky_relu(operand(new_graph(), *type, SHAPE(300), -4, 4), 0.3F);
    check(covering(y, *type, -1, 5), *type, twice_rounded, "leaky relu");
  }
}

TEST(int16_tanh_and_logistic) {
  for (int i = 0; i < 6; i++) {
    double reach = (double[]){0.7, 6, 40}[i / 2];
    tensor *x = operand(new_graph(), INLAY_INT16, SHAPE(2000), -reach, reach);
    check(scaled(unary(i % 2 ? OP_TANH : OP_LOGISTIC, x), 0x1p-15, 0), INLAY_INT16, 4,
          "the table of 256");
  }
}

TEST(pools) {
  static const int channels[] = {1, 7, 16, 21, 70};
  FOR_EACH_TYPE(type) {
    for (int i = 0; i < 2 * COUNT(channels); i++) {
      tensor *x = operand(new_graph(), *type, SHAPE(2, 7, 6, channels[i / 2]), -4, 3);
      window w = {i % 3 ? PAD_SAME : PAD_VALID, {2, 1}, {0}};
      tensor *y = pool(i % 2 ? OP_AVERAGE_POOL_2D : OP_MAX_POOL_2D, x, 3, 4, w);
      if (i >= 6) y = activate(y, ACT_RELU_N1_TO_1);
      check(like(y, x), *type, nearest, i % 2 ? "average" : "max");
    }
  }
}

TEST(reductions) {
  static const builtin codes[] = {OP_MEAN, OP_SUM, OP_REDUCE_MAX, OP_REDUCE_MIN};
  static const ints axes[] = {{2, {1, 2}}, {1, {-1}}, {2, {0, 2}}, {4, {0, 1, 2, 3}}, {0}};
  FOR_EACH_TYPE(type) {
    for (int i = 0; i < COUNT(codes) * COUNT(axes); i++) {
      builtin code = codes[i % COUNT(codes)];
      tensor *x = operand(new_graph(), *type, SHAPE(2, 3, 5, 87), -3, 3.5);
      tensor *y = reduce(code, x, axes[i / COUNT(codes)], i % 3);
      if (code == OP_MEAN || code == OP_SUM)
        check(covering(y, *type, -2, code == OP_SUM ? 30 : 2), *type, twice_rounded,
              builtin_name(code));
      else
        check(like(y, x), *type, 0.01, builtin_name(code));
    }
  }
  /* Each partial product is rounded, to about a step of the result. */
  tensor *x = operand(new_graph(), INLAY_INT8, SHAPE(3, 9), -1, 1.2);
  check(covering(reduce(OP_REDUCE_PROD, x, INTS(0), false), INLAY_INT8, -1, 1), INLAY_INT8, 1.5,
        "product");
}

TEST(softmaxes) {
  for (int size = 1; size < 300; size = 7 * size + 3) {
    FOR_EACH_TYPE(type) {
      tensor *y = softmax(operand(new_graph(), *type, SHAPE(3, size), -5, 4), 0.8F);
      if (*type == INLAY_INT16) {
        check(scaled(y, 0x1p-15, 0), *type, 8, "softmax");
        continue;
      }
      check(scaled(y, 0x1p-8, (int)least(*type)), *type, nearest, "softmax");
      y = softmax(operand(new_graph(), *type, SHAPE(3, size), -5, 4), 1);
      check_as(scaled(y, 0x1p-16, -32768), *type, INLAY_INT16, nearest, "wider softmax");
      y = log_softmax(operand(new_graph(), *type, SHAPE(3, size), -9, 9));
      check(scaled(y, 0x1p-4, (int)most(*type)), *type, nearest, "log softmax");
    }
  }
}

TEST(softmax_in_blocks) {
  static const int sizes[] = {31, 32, 33, 64, 197, 1001};
  for (int i = 0; i < 2 * COUNT(sizes); i++) {
    inlay_type type = types[i % 2];
    int size = sizes[i / 2];
    tensor *x = operand(new_graph(), type, SHAPE(4, size), -9, 9);
    /* Three rows are at the least stored number, but for a first or a last at the most. */
    for (int k = 0; k < 3 * size; k++)
      x->values[k] = ((k == 0 || k == 2 * size - 1 ? most(type) : least(type)) -
                      x->quantization.zero_points[0]) *
                     x->quantization.scales[0];
    check(scaled(softmax(x, 1), 0x1p-8, (int)least(type)), type, 0.5001, "blocks");
  }
}

TEST(byte_transposes) {
  static const ints shapes[] = {
      {3, {2, 8, 8}}, {3, {3, 19, 37}}, {3, {1, 1027, 41}}, {3, {2, 7, 9}}};
  for (int i = 0; i < COUNT(shapes); i++) {
    tensor *x = operand(new_graph(), INLAY_INT8, shapes[i], -4, 3);
    check(like(transpose(x, i % 2 ? INTS(2, 0, 1) : INTS(0, 2, 1)), x), INLAY_INT8, 0.01,
          "transpose");
  }
}

TEST(floored_division_ignores_scales) {
  for (int i = 0; i < 4; i++) {
    inlay_type type = i & 1 ? INLAY_INT8 : INLAY_INT16;
    tensor *x = scaled(input_of(new_graph(), type, SHAPE(4), VALUES(7, -7, 7, -7)), 0.1, 3);
    tensor *y = scaled(input_of(x->graph, type, SHAPE(4), VALUES(3, 3, -3, -3)), 0.2, -1);
    tensor *z = i & 2 ? apply(OP_FLOOR_DIV, TENSORS(x, y), type, x->shape, VALUES(2, -3, -3, 2))
                      : apply(OP_FLOOR_MOD, TENSORS(x, y), type, x->shape, VALUES(1, 2, -2, -1));
    CHECK(scaled(z, 0.3, 5), EXACT, "turn %d", i);
  }
}

TEST(l2_normalization) {
  tensor *x =
      scaled(input_of(new_graph(), INLAY_INT8, SHAPE(3, 2), VALUES(8, 1, 5, 5, 5, 9)), 0.3, 5);
  tensor *y =
      apply(OP_L2_NORMALIZATION, TENSORS(x), INLAY_INT8, x->shape, VALUES(77, -102, 0, 0, 0, 127));
  CHECK(scaled(y, 0x1p-7, 0), EXACT, "3-4-5, zeros, and one that saturates");
}

/* Doubled about the pixels' centres, each output lies a quarter of the way between two inputs. */
TEST(bilinear_resizing) {
  FOR_EACH_TYPE(type) {
    for (int channels = 1; channels < 40; channels += 18) {
      tensor *x = operand(new_graph(), *type, SHAPE(2, 3, 5, channels), -4, 3);
      tensor *y = add_tensor(x->graph, INLAY_FLOAT32, SHAPE(2, 6, 10, channels));
      option_byte(
          add_op(OP_RESIZE_BILINEAR, TENSORS(x, add_ints(x->graph, INTS(6, 10))), TENSORS(y)), 3,
          true);
      FOR_EACH_ELEMENT (i, y) {
        int column = i / channels % 10, row = i / channels / 10 % 6;
        int rows[] = {row / 2, (int)fmin(fmax(row + row % 2 * 2 - 1, 0), 5) / 2};
        int columns[] = {column / 2, (int)fmin(fmax(column + column % 2 * 2 - 1, 0), 9) / 2};
        for (int k = 0; k < 4; k++)
          y->values[i] +=
              (k / 2 ? 0.25 : 0.75) * (k % 2 ? 0.25 : 0.75) *
              value_at(x, INTS(i / channels / 60, rows[k / 2], columns[k % 2], i % channels));
      }
      check(like(y, x), *type, nearest, "resize");
    }
  }
}

TEST(joining_and_padding) {
  FOR_EACH_TYPE(type) {
    tensor *x = operand(new_graph(), *type, SHAPE(3, 19), -4, 3);
    tensor *y = concat(TENSORS(x, operand(x->graph, *type, SHAPE(3, 4), -1, 6)), 1);
    check(like(y, x), *type, nearest, "one part rescaled");
    x = operand(new_graph(), *type, SHAPE(3, 19), -4, 3);
    check(like(pad(x, INTS(1, 2), INTS(0, 3), NULL), x), *type, 0.01, "the zero point pads");
  }
}

TEST(hybrid_embedding) {
  tensor *ids = input_of(new_graph(), INLAY_INT32, SHAPE(3), VALUES(1, 0, 1));
  tensor *table = add_constant(ids->graph, INLAY_INT8, SHAPE(2, 2), VALUES(1, -2, 30, -40));
  set_quantization(table, (inlay_quantization){2, 0, (float[]){2, 0.5F}, (int32_t[]){0, 0}});
  CHECK(apply(OP_EMBEDDING_LOOKUP, TENSORS(ids, table), INLAY_FLOAT32, SHAPE(3, 2),
              VALUES(15, -20, 2, -4, 15, -20)),
        EXACT, "a scale for each row");
  expect_data_fault(ids, 2, "out of range");
}

TEST(unsound_encodings_are_refused) {
  static const struct {
    double scale;
    int zero_point;
  } unsound[] = {{0, 0}, {-1, 0}, {NAN, 0}, {INFINITY, 0}, {1, 128}, {1, INT32_MIN}};
  for (int i = 0; i < COUNT(unsound); i++) {
    tensor *x = scaled(input_of(new_graph(), INLAY_INT8, SHAPE(3), NULL), unsound[i].scale,
                       unsound[i].zero_point);
    add_output(scaled(binary(OP_ADD, x, x), 1, 0), NULL);
    expect_refusal(x->graph, INLAY_BAD_MODEL, "cannot have scale");
  }
  tensor *x = scaled(input_of(new_graph(), INLAY_INT8, SHAPE(3), NULL), 1, 0);
  add_output(binary(OP_MUL, x, x), NULL);
  expect_refusal(x->graph, INLAY_UNSUPPORTED, "with no scale");
  x = scaled(input_of(new_graph(), INLAY_INT16, SHAPE(3), NULL), 1, 0);
  add_output(scaled(softmax(x, 1), 0.001, 0), NULL);
  expect_refusal(x->graph, INLAY_UNSUPPORTED, "1/32768");
}

/* The sanitizers watch these. Zero stays zero whatever the ratio. */
TEST(extreme_scales_stay_defined) {
  static const builtin codes[] = {OP_ADD, OP_MUL, OP_SQUARED_DIFFERENCE, OP_RELU, OP_TANH, OP_GELU};
  for (int i = 0; i < 4 * COUNT(codes); i++) {
    inlay_type type = i & 1 ? INLAY_INT8 : INLAY_INT16;
    tensor *x =
        scaled(input_of(new_graph(), type, SHAPE(2), VALUES(0, 0)), i & 2 ? 1e-37 : 1e30, 0);
    tensor *y =
        apply(codes[i / 4], i / 4 < 3 ? TENSORS(x, x) : TENSORS(x), type, x->shape, x->values);
    if (type == INLAY_INT16 && i / 4 > 3) scaled(x, 1e-37, 0);
    CHECK(scaled(y, x->quantization.scales[0] < 1 ? 1e30 : 1e-37, 0), EXACT, "%s %d",
          builtin_name(codes[i / 4]), i);
  }
}

TEST_MAIN(CASE(quantize_rounds_ties_away_and_saturates), CASE(quantize_divides_near_ties),
          CASE(a_scale_for_each_channel), CASE(dequantize_and_requantize),
          CASE(requantize_int32_at_its_ends), CASE(fake_quant), CASE(arithmetic),
          CASE(the_first_operand_repeats), CASE(a_function_of_one_tensor_is_one_step),
          CASE(maximum_and_comparisons), CASE(functions_of_one_number),
          CASE(int16_tanh_and_logistic), CASE(pools), CASE(reductions), CASE(softmaxes),
          CASE(softmax_in_blocks), CASE(byte_transposes), CASE(floored_division_ignores_scales),
          CASE(l2_normalization), CASE(bilinear_resizing), CASE(joining_and_padding),
          CASE(hybrid_embedding), CASE(unsound_encodings_are_refused),
          CASE(extreme_scales_stay_defined))
