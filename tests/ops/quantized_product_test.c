/* Products with integer weights. Each is first built over doubles that count steps from the zero
 * points, which gives its exact sums; encode() then makes its tensors what a converter would. */
#include <math.h>

#include "harness/harness.h"

typedef struct scheme {
  const char *name;
  inlay_type x, weights, bias, result;
  int x_zero, weights_zero, result_zero;
  bool per_channel;
  double spread; /* Of the result's steps against the sums'. Past 1 it takes fixed point. */
} scheme;

static const scheme schemes[] = {
    {"int8", INLAY_INT8, INLAY_INT8, INLAY_INT32, INLAY_INT8, -37, 0, 11, true, 0},
    {"int8, one scale", INLAY_INT8, INLAY_INT8, INLAY_INT32, INLAY_INT8, 127, 0, -128, false, 0},
    {"int8, offset weights", INLAY_INT8, INLAY_INT8, INLAY_INT32, INLAY_INT8, 5, -9, 0, false, 0},
    {"int8, magnified", INLAY_INT8, INLAY_INT8, INLAY_INT32, INLAY_INT8, 3, 0, 2, true, 1.5},
    {"uint8", INLAY_UINT8, INLAY_UINT8, INLAY_INT32, INLAY_UINT8, 120, 151, 99, false, 0},
    {"uint8, centered", INLAY_UINT8, INLAY_UINT8, INLAY_INT32, INLAY_UINT8, 0, 128, 200, false, 0},
    {"int8 to int16", INLAY_INT8, INLAY_INT8, INLAY_INT32, INLAY_INT16, -4, 0, 0, true, 0},
    {"int16", INLAY_INT16, INLAY_INT8, INLAY_INT64, INLAY_INT16, 0, 0, 0, true, 0},
    {"int16 weights", INLAY_INT16, INLAY_INT16, INLAY_INT64, INLAY_INT16, 0, 0, 0, false, 0},
    {"hybrid", INLAY_FLOAT32, INLAY_INT8, INLAY_FLOAT32, INLAY_FLOAT32, 0, 0, 0, false, 0},
    {"hybrid, offset", INLAY_FLOAT32, INLAY_INT8, INLAY_FLOAT32, INLAY_FLOAT32, -50, 0, 0, true, 0},
};

static bool is_hybrid(const scheme *s) { return s->x == INLAY_FLOAT32; }
static int lowest(inlay_type t) { return t == INLAY_UINT8 ? 0 : t == INLAY_INT16 ? -32768 : -128; }
static int highest(inlay_type t) { return t == INLAY_UINT8 ? 255 : -lowest(t) - 1; }

static tensor *fill_steps(tensor *t, inlay_type type, int zero) {
  FOR_EACH_ELEMENT (i, t)
    t->values[i] = random_int(t->graph->builder, lowest(type), highest(type)) - zero;
  return t;
}

/* Each `span` elements of a hybrid's input reach both ends of their range. */
static tensor *steps_input(subgraph *g, const scheme *s, ints shape, int span) {
  tensor *x = fill_steps(add_input(g, NULL, INLAY_FLOAT64, shape), s->x, s->x_zero);
  if (!is_hybrid(s)) return x;
  int least = s->x_zero ? -128 - s->x_zero : -127;
  FOR_EACH_ELEMENT (i, x)
    x->values[i] = i % span == 0          ? 127 - s->x_zero
                   : i % span == span - 1 ? least
                                          : fmax(x->values[i], least);
  return x;
}

static tensor *steps_weights(subgraph *g, const scheme *s, ints shape, bool constant) {
  tensor *t = constant ? add_constant(g, INLAY_FLOAT64, shape, NULL)
                       : add_input(g, NULL, INLAY_FLOAT64, shape);
  return fill_steps(t, s->weights, s->weights_zero);
}

/* A hybrid's bias is not in steps, so it stays out of the sums. */
static tensor *steps_bias(subgraph *g, const scheme *s, int count) {
  tensor *bias = add_constant(g, INLAY_FLOAT64, SHAPE(count), NULL);
  return is_hybrid(s) ? bias : fill_steps(bias, INLAY_INT16, 0);
}

static void declare(tensor *t, inlay_type type, int zero, int axis, int count,
                    const float *scales) {
  int32_t *zeros = builder_allocate(t->graph->builder, count, sizeof *zeros);
  for (int i = 0; i < count; i++) zeros[i] = zero;
  FOR_EACH_ELEMENT (i, t) t->values[i] += zero;
  t->type = type;
  set_quantization(t, (inlay_quantization){count, axis, scales, zeros});
}

/* TFLite's reference rounding, as docs/quantization.md words it. */
static double in_fixed_point(double sum, double factor, bool once) {
  int exponent;
  int64_t mantissa = llround(ldexp(frexp(factor, &exponent), 31));
  if (once) {
    int64_t short_mantissa = mantissa < 0x7fff0000 ? (mantissa + 0x8000) / 0x10000 : 0x7fff;
    return (double)floorl(ldexpl((long double)sum * short_mantissa, exponent - 15) + 0.5L);
  }
  long double high =
      floorl(ldexpl((long double)sum * mantissa, (exponent > 0 ? exponent : 0) - 31) + 0.5L);
  return (double)roundl(ldexpl(high, exponent < 0 ? exponent : 0));
}

typedef struct product {
  tensor *x, *weights, *bias, *y;
  int weights_axis, span; /* The axis of the columns, and how much of x shares a hybrid's range. */
} product;

/* The scale of x changes from one range to the next, and its numbers lie off the steps. */
static void encode_hybrid(product p, const float *scales, int scale_count) {
  model_builder *builder = p.x->graph->builder;
  int columns = p.y->shape.at[p.y->shape.count - 1];
  int results = element_count(p.y->shape) / (element_count(p.x->shape) / p.span);
  FOR_EACH_ELEMENT (i, p.x) {
    double jitter = fabs(p.x->values[i]) < 70 ? random_int(builder, -3, 3) / 8.0 : 0;
    p.x->values[i] = ldexp(p.x->values[i] + jitter, -5 - i / p.span % 3);
  }
  p.x->type = p.y->type = INLAY_FLOAT32;
  if (p.bias) p.bias->type = INLAY_FLOAT32, randomize(p.bias, -1, 1);
  FOR_EACH_ELEMENT (i, p.y) {
    float scale = ldexpf(scales[i % columns % scale_count], -5 - i / results % 3);
    p.y->values[i] =
        (float)p.y->values[i] * scale + (p.bias ? (float)p.bias->values[i % columns] : 0);
  }
}

static tensor *encode(product p, const scheme *s) {
  int columns = p.y->shape.at[p.y->shape.count - 1], count = s->per_channel ? columns : 1;
  float *scales = builder_allocate(p.x->graph->builder, count, sizeof *scales);
  for (int i = 0; i < count; i++) scales[i] = (float)random_real(p.x->graph->builder, 0.01, 0.02);
  declare(p.weights, s->weights, s->weights_zero, p.weights_axis, count, scales);
  if (is_hybrid(s)) {
    encode_hybrid(p, scales, count);
    return p.y;
  }
  double largest = 200;
  FOR_EACH_ELEMENT (i, p.y) largest = fmax(largest, fabs(p.y->values[i]));
  const float from = 0.03F;
  float to =
      (float)(from * 0.01 /
              (s->spread > 0 ? s->spread : fmin(-lowest(s->result) + 128, largest / 3) / largest));
  bool fixed = s->result == INLAY_INT16 || s->spread > 0;
  FOR_EACH_ELEMENT (i, p.y) {
    float scale = scales[i % columns % count];
    double steps =
        fixed ? in_fixed_point(p.y->values[i], (double)from * scale / to, s->x == INLAY_INT16)
              : rintf((float)p.y->values[i] * (from * scale / to));
    p.y->values[i] =
        fmin(fmax(steps, lowest(s->result) - s->result_zero), highest(s->result) - s->result_zero);
  }
  declare(p.x, s->x, s->x_zero, 0, 1, &from);
  declare(p.y, s->result, s->result_zero, 0, 1, &to);
  if (p.bias) p.bias->type = s->bias;
  return p.y;
}

static operation *last_op(const subgraph *g) { return g->ops[g->op_count - 1]; }

/* RELU6, which is option `slot`. */
static tensor *clamp_result(tensor *y, int slot) {
  option_byte(last_op(y->graph), slot, ACT_RELU6);
  double low = 0, high = 6;
  if (y->quantization.count) {
    low = y->quantization.zero_points[0];
    high = low + roundf(6 / y->quantization.scales[0]);
  }
  FOR_EACH_ELEMENT (i, y) y->values[i] = fmin(fmax(y->values[i], low), high);
  return y;
}

static void check_convolution(const scheme *s, uint64_t seed, bool depthwise) {
  static const int widths[] = {1, 2, 3, 8, 16, 17, 24, 40, 64, 70};
  subgraph *g = new_seeded_graph(seed);
  model_builder *r = g->builder;
  int turn = (int)seed, height = turn % 2 ? 3 : random_int(r, 1, 4),
      width = turn % 2 ? 3 : random_int(r, 1, 5);
  window w = {turn % 3 ? PAD_SAME : PAD_VALID,
              {random_int(r, 1, 2), random_int(r, 1, 3)},
              {turn % 5 ? 1 : 2, turn % 7 ? 1 : 3}};
  /* TFLite gives a hybrid's input a zero point just where there are groups or several scales. */
  int groups = !depthwise && turn % 4 == 0 && (!is_hybrid(s) || s->x_zero) ? 2 : 1;
  int inputs = widths[random_int(r, 0, COUNT(widths) - 1)];
  int outputs = depthwise ? inputs * (turn % 6 ? 1 : 3)
                          : groups * widths[random_int(r, 1, COUNT(widths) - 1)];
  ints shape =
      SHAPE(random_int(r, 1, 2), (height - 1) * w.dilation[0] + random_int(r, 2, turn % 8 ? 9 : 40),
            (width - 1) * w.dilation[1] + random_int(r, 1, 14), inputs * groups);
  product p = {.weights_axis = depthwise ? 3 : 0, .span = element_count(shape) / shape.at[0]};
  p.x = steps_input(g, s, shape, p.span);
  p.weights = steps_weights(
      g, s, depthwise ? SHAPE(1, height, width, outputs) : SHAPE(outputs, height, width, inputs),
      turn % 9);
  p.bias = turn % 10 ? steps_bias(g, s, outputs) : NULL;
  p.y = (depthwise ? depthwise_conv : conv)(p.x, p.weights, p.bias, w);
  encode(p, s);
  if (turn % 4 == 1) clamp_result(p.y, depthwise ? 4 : 3);
  CHECK(p.y, EXACT, "%s, seed %d", s->name, turn);
}

TEST(convolutions) {
  for (int i = 0, mark = cleanup_mark(); i < 20 * COUNT(schemes); i++, clean_up_to(mark))
    check_convolution(&schemes[i % COUNT(schemes)], i + 1, false);
}

TEST(depthwise_convolutions) {
  for (int i = 0, mark = cleanup_mark(); i < 30 * COUNT(schemes); i++, clean_up_to(mark)) {
    const scheme *s = &schemes[i % COUNT(schemes)];
    if (!is_hybrid(s) || s->x_zero) check_convolution(s, i + 1, true);
  }
}

/* Shapes that have a method of their own on some instruction set. */
TEST(special_convolutions) {
  static const struct {
    const char *why;
    int height, width, inputs, outputs, taps, stride;
    bool depthwise;
  } cases[] = {
      {"squares", 8, 12, 16, 32, 3, 1, false},
      {"squares at odd edges", 13, 11, 33, 59, 3, 1, false},
      {"squares in several bands", 23, 21, 19, 31, 3, 1, false},
      {"two pixels abreast", 5, 12, 3, 8, 3, 2, false},
      {"three pixels abreast", 4, 9, 5, 5, 3, 1, false},
      {"one column", 3, 16, 18, 1, 2, 1, false},
      {"a window of several vectors", 3, 3, 70, 9, 2, 1, false},
      {"one channel, multiplied", 9, 8, 1, 8, 4, 2, true},
      {"few channels in phases", 7, 21, 16, 16, 3, 2, true},
  };
  for (int i = 0, mark = cleanup_mark(); i < COUNT(cases) * COUNT(schemes);
       i++, clean_up_to(mark)) {
    const scheme s = schemes[i / COUNT(cases)];
    int which = i % COUNT(cases), taps = cases[which].taps, outputs = cases[which].outputs;
    bool depthwise = cases[which].depthwise;
    if (s.x == INLAY_INT16 || (is_hybrid(&s) && (s.x_zero ? outputs == 1 : depthwise))) continue;
    subgraph *g = new_seeded_graph(i + 1);
    ints shape = SHAPE(1, cases[which].height, cases[which].width, cases[which].inputs);
    product p = {.weights_axis = depthwise ? 3 : 0, .span = element_count(shape)};
    p.x = steps_input(g, &s, shape, p.span);
    p.weights = steps_weights(
        g, &s, depthwise ? SHAPE(1, taps, taps, outputs) : SHAPE(outputs, taps, taps, shape.at[3]),
        true);
    p.bias = steps_bias(g, &s, outputs);
    p.y = (depthwise ? depthwise_conv : conv)(
        p.x, p.weights, p.bias,
        (window){PAD_SAME, .stride = {cases[which].stride, cases[which].stride}});
    CHECK(encode(p, &s), EXACT, "%s, %s", cases[which].why, s.name);
  }
}

/* Winograd's method finds four times each sum, which fits an int32 up to 1827 channels. */
TEST(the_largest_sums) {
  static const scheme s = {"extreme", INLAY_UINT8, INLAY_UINT8, INLAY_INT32, INLAY_UINT8,
                           128,       0,           128,         false,       0};
  for (int channels = 1827, mark = cleanup_mark(); channels <= 1828;
       channels++, clean_up_to(mark)) {
    subgraph *g = new_graph();
    product p = {.x = steps_input(g, &s, SHAPE(1, 6, 6, channels), 1),
                 .weights = steps_weights(g, &s, SHAPE(16, 3, 3, channels), true)};
    FOR_EACH_ELEMENT (i, p.x) p.x->values[i] = -128;
    FOR_EACH_ELEMENT (i, p.weights) p.weights->values[i] = 255;
    p.y = conv(p.x, p.weights, NULL, (window){.padding = PAD_SAME});
    CHECK(encode(p, &s), EXACT, "%d channels", channels);
  }
}

TEST(dense_layers) {
  static const struct {
    int rows, depth, columns;
  } sizes[] = {{1, 2, 1},    {1, 131, 40}, {1, 64, 150},  {2, 7, 5},
               {13, 65, 67}, {500, 9, 33}, {7, 1100, 130}};
  for (int i = 0, mark = cleanup_mark(); i < COUNT(sizes) * COUNT(schemes);
       i++, clean_up_to(mark)) {
    const scheme *s = &schemes[i / COUNT(sizes)];
    int depth = sizes[i % COUNT(sizes)].depth, columns = sizes[i % COUNT(sizes)].columns;
    subgraph *g = new_seeded_graph(i + 1);
    product p = {steps_input(g, s, SHAPE(sizes[i % COUNT(sizes)].rows, depth), depth),
                 steps_weights(g, s, SHAPE(columns, depth), true), steps_bias(g, s, columns),
                 .span = depth};
    p.y = fully_connected(p.x, p.weights, p.bias, false);
    option_byte(last_op(g), 3, s->x_zero != 0);
    CHECK(i % 3 ? encode(p, s) : clamp_result(encode(p, s), 0), EXACT, "%s, size %d", s->name,
          i % COUNT(sizes));
  }
}

/* The bytes of a matrix in blocks of 4 by 16, with their top bits flipped. */
static double *shuffled(const tensor *t) {
  double *result = builder_allocate(t->graph->builder, element_count(t->shape), sizeof *result);
  int depth = t->shape.at[1];
  FOR_EACH_ELEMENT (i, t) {
    int row = i / depth, k = i % depth;
    int at = t->shape.at[0] % 4 ? i : row / 4 * 4 * depth + k / 16 * 64 + row % 4 * 16 + k % 16;
    result[at] = (int)t->values[i] ^ 128;
  }
  return result;
}

TEST(shuffled_weights) {
  static const scheme s = {"shuffled", INLAY_UINT8, INLAY_UINT8, INLAY_INT32, INLAY_INT16,
                           128,        128,         0,           false,       0};
  for (int rows = 1; rows <= 4; rows++) {
    subgraph *g = new_seeded_graph(rows);
    product p = {.x = steps_input(g, &s, SHAPE(rows, 48), 48)};
    p.weights = steps_weights(g, &s, SHAPE(8, 48), true);
    p.bias = steps_bias(g, &s, 8);
    p.y = fully_connected(p.x, p.weights, p.bias, false);
    add_output(encode(p, &s), NULL);
    set_values(p.weights, shuffled(p.weights));
    tensor *workspace = set_values(add_tensor(g, INLAY_UINT8, p.x->shape), shuffled(p.x));
    operation *op = last_op(g);
    int32_t outputs[] = {p.y->index, add_output(workspace, NULL)->index};
    op->outputs = outputs;
    op->output_count = 2;
    expect_refusal(g, INLAY_BAD_MODEL, "2 outputs");
    option_byte(op, 1, 1);
    check_graph(g, EXACT, "%d rows", rows);
    p.weights->shape = SHAPE(16, 24);
    expect_refusal(g, INLAY_BAD_SHAPE, "whole blocks");
  }
}

TEST(depth_zero_leaves_the_bias) {
  for (const scheme *s = schemes; s < schemes + COUNT(schemes); s++) {
    subgraph *g = new_graph();
    product p = {steps_input(g, s, SHAPE(2, 0), 1), steps_weights(g, s, SHAPE(5, 0), false),
                 steps_bias(g, s, 5), add_tensor(g, INLAY_FLOAT64, SHAPE(2, 5)), .span = 1};
    option_byte(add_op(OP_FULLY_CONNECTED, TENSORS(p.x, p.weights, p.bias), TENSORS(p.y)), 3,
                s->x_zero != 0);
    if (is_hybrid(s)) {
      declare(p.weights, s->weights, 0, 0, 1, (float[]){0.5F});
      p.x->type = p.bias->type = p.y->type = INLAY_FLOAT32;
      randomize(p.bias, -1, 1);
    }
    FOR_EACH_ELEMENT (i, p.y) p.y->values[i] = p.bias->values[i % 5];
    CHECK(is_hybrid(s) ? p.y : encode(p, s), EXACT, "%s", s->name);
  }
}

TEST(batch_matmuls) {
  for (int i = 0, mark = cleanup_mark(); i < 8 * COUNT(schemes); i++, clean_up_to(mark)) {
    scheme s = schemes[i / 8];
    s.per_channel = false;
    bool flip_x = i & 1 && !is_hybrid(&s), flip_weights = i & 2, shared = i & 4;
    int rows = i % 3 ? 9 : 1, x_batch = is_hybrid(&s) ? 3 : 1;
    subgraph *g = new_seeded_graph(i + 1);
    product p = {.span = 21};
    p.x = steps_input(g, &s, flip_x ? SHAPE(2, x_batch, 21, rows) : SHAPE(2, x_batch, rows, 21),
                      p.span);
    p.weights = steps_weights(
        g, &s, SHAPE(shared ? 1 : 3, flip_weights ? 18 : 21, flip_weights ? 21 : 18), i % 5 == 0);
    p.y = batch_matmul(p.x, p.weights, flip_x, flip_weights);
    option_byte(last_op(g), 2, s.x_zero != 0);
    CHECK(encode(p, &s), EXACT, "%s, turn %d", s.name, i % 8);
  }
}

TEST(a_batch_matmul_takes_in_a_transpose) {
  const scheme *s = &schemes[2];
  subgraph *g = new_graph();
  tensor *keys = steps_weights(g, s, SHAPE(19, 2, 21), false);
  product p = {.x = steps_input(g, s, SHAPE(2, 9, 21), 1),
               .weights = transpose(keys, INTS(1, 2, 0))};
  p.y = batch_matmul(p.x, p.weights, false, false);
  encode(p, s);
  declare(keys, s->weights, s->weights_zero, 0, 1, p.weights->quantization.scales);
  int steps = CHECK(p.y, EXACT, "keys").step_count;
  EXPECT(steps == 3, "one move, packing and the product take %d steps", steps);
}

/* Each pixel of x adds a patch to y. */
static void add_patches(product p, const int *stride, const int *before) {
  FOR_EACH_ELEMENT (i, p.y) p.y->values[i] = p.bias->values[i % p.y->shape.at[3]];
  FOR_EACH_ELEMENT (i, p.x) {
    ints from = position_of(p.x->shape, i);
    for (int j = from.at[3]; j < element_count(p.weights->shape); j += p.x->shape.at[3]) {
      ints tap = position_of(p.weights->shape, j);
      int y = from.at[1] * stride[0] + tap.at[1] - before[0],
          x = from.at[2] * stride[1] + tap.at[2] - before[1];
      if (y >= 0 && y < p.y->shape.at[1] && x >= 0 && x < p.y->shape.at[2])
        p.y->values[index_of(p.y->shape, INTS(from.at[0], y, x, tap.at[0]))] +=
            p.x->values[i] * p.weights->values[j];
    }
  }
}

TEST(transposed_convolutions) {
  for (int i = 0, mark = cleanup_mark(); i < 6 * COUNT(schemes); i++, clean_up_to(mark)) {
    const scheme *s = &schemes[i % COUNT(schemes)];
    if (is_hybrid(s) && !s->x_zero) continue;
    subgraph *g = new_seeded_graph(i + 1);
    ints in = SHAPE(2, 4, 5, 6), filter = SHAPE(7, 0, 0, 6), out = SHAPE(2, 0, 0, 7);
    int stride[2], before[2], same = i % 2;
    for (int axis = 0; axis < 2; axis++) {
      stride[axis] = random_int(g->builder, 1, 3);
      int taps = filter.at[axis + 1] = random_int(g->builder, 1, 5),
          reach = (in.at[axis + 1] - 1) * stride[axis] + taps;
      out.at[axis + 1] = same ? in.at[axis + 1] * stride[axis] : reach;
      before[axis] = reach > out.at[axis + 1] ? (reach - out.at[axis + 1]) / 2 : 0;
    }
    product p = {steps_input(g, s, in, 120), steps_weights(g, s, filter, true), steps_bias(g, s, 7),
                 add_tensor(g, INLAY_FLOAT64, out), .span = 120};
    operation *op =
        add_op(OP_TRANSPOSE_CONV, TENSORS(add_ints(g, out), p.weights, p.x, p.bias), TENSORS(p.y));
    option_byte(op, 0, same ? PAD_SAME : PAD_VALID);
    option_int(op, 1, stride[1]);
    option_int(op, 2, stride[0]);
    add_patches(p, stride, before);
    CHECK(encode(p, s), EXACT, "%s, seed %d", s->name, i + 1);
  }
}

TEST(padding_joins_the_convolution) {
  for (int filler = 0; filler < 2; filler++) {
    subgraph *g = new_graph();
    tensor *x = steps_input(g, schemes, SHAPE(1, 6, 6, 5), 1),
           *value = add_scalar(g, INLAY_FLOAT64, filler);
    product p = {.x = pad(x, INTS(0, 1, 0, 0), INTS(0, 2, 1, 0), value),
                 .weights = steps_weights(g, schemes, SHAPE(4, 3, 3, 5), true)};
    p.y = conv(p.x, p.weights, NULL, (window){PAD_VALID, .stride = {2, 2}});
    encode(p, schemes);
    declare(x, INLAY_INT8, schemes->x_zero, 0, 1, p.x->quantization.scales);
    declare(value, INLAY_INT8, schemes->x_zero, 0, 1, p.x->quantization.scales);
    int steps = CHECK(p.y, EXACT, "padded with %d", filler).step_count;
    EXPECT((steps == 1) == (filler == 0), "padded with %d, it takes %d steps", filler, steps);
  }
}

/* With these weights, or else random ones. */
static product small_layer(const scheme *s, const double *weights) {
  subgraph *g = new_graph();
  product p = {steps_input(g, s, SHAPE(2, 3), 3), steps_weights(g, s, SHAPE(3, 3), true),
               steps_bias(g, s, 3), .span = 3};
  if (weights) set_values(p.weights, weights);
  p.y = add_output(fully_connected(p.x, p.weights, p.bias, false), NULL);
  encode(p, s);
  return p;
}

TEST(int4_weights) {
  product p = small_layer(schemes, VALUES(-8, 7, -1, 0, 1, 2, -3, 4, 5));
  p.weights->type = INLAY_INT4;
  p.weights->raw = "\x78\x0f\x21\x4d\x05";
  p.weights->raw_bytes = 5;
  check_graph(p.y->graph, EXACT, "int4");
  p.weights->raw_bytes = 4;
  expect_refusal(p.y->graph, INLAY_BAD_MODEL, "too few");
}

TEST(faulty_quantization) {
  product p = small_layer(schemes, NULL);
  set_quantization(p.weights, (inlay_quantization){1, 0, (float[]){NAN}, (int32_t[]){0}});
  expect_refusal(p.y->graph, INLAY_BAD_MODEL, "scale or zero point");
  set_quantization(p.weights, (inlay_quantization){1, 0, (float[]){1}, (int32_t[]){128}});
  expect_refusal(p.y->graph, INLAY_BAD_MODEL, "scale or zero point");
  p = small_layer(schemes, NULL);
  p.bias->type = INLAY_FLOAT32;
  expect_refusal(p.y->graph, INLAY_UNSUPPORTED, "the bias is float32");
  p = small_layer(schemes, NULL);
  p.x->quantization.count = 0;
  expect_refusal(p.y->graph, INLAY_UNSUPPORTED, "no scale");
}

TEST_MAIN(CASE(convolutions), CASE(depthwise_convolutions), CASE(special_convolutions),
          CASE(the_largest_sums), CASE(dense_layers), CASE(shuffled_weights),
          CASE(depth_zero_leaves_the_bias), CASE(batch_matmuls),
          CASE(a_batch_matmul_takes_in_a_transpose), CASE(transposed_convolutions),
          CASE(padding_joins_the_convolution), CASE(int4_weights), CASE(faulty_quantization))
