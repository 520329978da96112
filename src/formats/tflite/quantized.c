/* Quantized builtins other than products, where the plain row will not do. */
#include "ops/quantized.h"

#include "formats/tflite/rows.h"
#include "ops/gradient.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"

static inlay_encoded input(const tflite_op *op, int index) {
  return (inlay_encoded){op->in[index],
                         inlay_encoding_of(op->b, inlay_declared_input(op->site, index))};
}

static inlay_encoding output(const tflite_op *op) {
  return inlay_encoding_of(op->b, inlay_declared_output(op->site, 0));
}

static inlay_encoding activated_output(const tflite_op *op) {
  return inlay_restrict(output(op), inlay_tflite_activation_range(op, 0));
}

/* Converters leave scales on wide integers too, and TensorFlow Lite pays them no heed. */
static bool is_plain(const tflite_op *op) { return !inlay_type_is_narrow(op->in[0]->form.type); }

/* Floats that count steps from the zero point. */
static inlay_value *steps_of(inlay_builder *b, inlay_encoded x) {
  return inlay_dequantize(b, x.value, 1, x.encoding.zero_point);
}

static inlay_value *from_steps(inlay_builder *b, inlay_value *steps, inlay_encoding to) {
  to.scale = 1;
  return inlay_quantize(b, steps, to);
}

/* Slope 1 above the zero point, and `slope` below it. */
static inlay_value *bend(inlay_builder *b, inlay_encoded x, float slope, inlay_encoding to) {
  inlay_encoding from = x.encoding;
  bool by_table = inlay_type_size(from.type) == 1 && inlay_type_size(to.type) == 1;
  if (!by_table && slope == 1 && from.scale == to.scale && inlay_type_is_narrow(to.type) &&
      inlay_type_is_narrow(from.type))
    return from_steps(b, steps_of(b, x), to);
  inlay_value *y =
      inlay_rescale(b, by_table ? inlay_every_byte(b, from.type) : x.value, from.zero_point,
                    inlay_fixed_factor((double)from.scale / (double)to.scale),
                    inlay_fixed_factor((double)(from.scale * slope) / (double)to.scale), to);
  return by_table ? inlay_look_up(b, x.value, y) : y;
}

static bool has_one_scale(const inlay_tensor *tensor) {
  return inlay_type_is_narrow(tensor->form.type) && tensor->quantization &&
         tensor->quantization->count == 1;
}

static inlay_value *quantize(const tflite_op *op) {
  if (op->in[0]->form.type != INLAY_FLOAT32) return bend(op->b, input(op, 0), 1, output(op));
  const inlay_tensor *result = inlay_declared_output(op->site, 0);
  return has_one_scale(result) ? inlay_convert(op->b, op->in[0], output(op))
                               : inlay_quantize_as(op->b, op->in[0], result);
}

static inlay_value *dequantize(const tflite_op *op) {
  const inlay_tensor *source = inlay_declared_input(op->site, 0);
  /* Weights that are all zero may have a scale of zero. */
  return has_one_scale(source) && !source->data
             ? inlay_convert(op->b, op->in[0], input(op, 0).encoding)
             : inlay_dequantize_as(op->b, op->in[0], source);
}

/* Rounds floats to a grid between two bounds, which is moved so that zero lies on it. */
static inlay_value *fake_quantize(const tflite_op *op) {
  enum { FAKE_LOW, FAKE_HIGH, FAKE_BITS, FAKE_NARROW };
  inlay_builder *b = op->b;
  float low = inlay_fb_float(op->options, FAKE_LOW), high = inlay_fb_float(op->options, FAKE_HIGH);
  int bits = fb_int(op->options, FAKE_BITS);
  if (bits < 1 || bits > 16 || !isfinite(high - low) || high <= low)
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "it cannot have %d bits from %g to %g; convert the model again", bits,
                        (double)low, (double)high);
  float steps = (float)((1 << bits) - 1 - fb_bool(op->options, FAKE_NARROW));
  float scale = (high - low) / steps, zero = fminf(fmaxf(roundf(-low / scale), 0), steps);
  inlay_range range = {-zero * scale, (steps - zero) * scale};
  inlay_value *clamped = inlay_clamp(b, op->in[0], range), *start = inlay_float(b, range.low);
  inlay_value *x =
      inlay_binary(b, FN_DIV, inlay_binary(b, FN_SUB, clamped, start), inlay_float(b, scale));
  x = inlay_quantize(b, x, inlay_make_encoding(INLAY_INT16, 1, INT16_MIN));
  x = inlay_binary(b, FN_ADD, inlay_dequantize(b, x, scale, INT16_MIN), start);
  return inlay_straight_through(b, x, clamped);
}

static inlay_value *rectify(const tflite_op *op) {
  return bend(op->b, input(op, 0), 1,
              inlay_restrict(output(op), inlay_tflite_range(op->b, op->variant)));
}

static inlay_value *leaky_relu(const tflite_op *op) {
  return bend(op->b, input(op, 0), inlay_fb_float(op->options, 0), output(op));
}

static inlay_value *absolute(const tflite_op *op) {
  return is_plain(op) ? inlay_tflite_build_plain(op) : bend(op->b, input(op, 0), -1, output(op));
}

static float logistic(float x) { return 1 / (1 + expf(-x)); }
static float elu(float x) { return x < 0 ? expm1f(x) : x; }
static float hard_swish(float x) { return x * fminf(fmaxf(x + 3, 0), 6) / 6; }
static float gelu(float x) { return 0.5f * x * erfcf(x * -0.707106781f); }
static float gelu_tanh(float x) {
  return 0.5f * x * (1 + tanhf(0.797884561f * (x + 0.044715f * x * x * x)));
}

/* Outside its domain, each of these keeps the value that it has at zero. */
static float logarithm(float x) { return logf(fmaxf(x, 0)); }
static float inverse_root(float x) { return x > 0 ? 1 / sqrtf(x) : INFINITY; }

static inlay_value *function(const tflite_op *op) {
  static float (*const functions[FN_COUNT])(float) = {
      [FN_COS] = cosf,          [FN_ELU] = elu,
      [FN_EXP] = expf,          [FN_GELU] = gelu,
      [FN_LOG] = logarithm,     [FN_GELU_TANH] = gelu_tanh,
      [FN_LOGISTIC] = logistic, [FN_HARD_SWISH] = hard_swish,
      [FN_SIN] = sinf,          [FN_RSQRT] = inverse_root,
      [FN_TANH] = tanhf};
  int which = op->variant == FN_GELU && fb_bool(op->options, 0) ? FN_GELU_TANH : op->variant;
  inlay_encoded x = input(op, 0);
  inlay_encoding to = output(op);
  if ((which == FN_LOGISTIC || which == FN_TANH) && inlay_is_int16_fraction(to) &&
      !x.encoding.zero_point)
    return inlay_squash(op->b, x, which == FN_TANH);
  return inlay_look_up(op->b, x.value, inlay_tabulate(op->b, functions[which], x.encoding, to));
}

static inlay_value *add(const tflite_op *op) {
  if (is_plain(op)) return inlay_tflite_build_plain(op);
  inlay_encoded y = input(op, 1);
  if (op->variant == FN_SUB) y.encoding.scale = -y.encoding.scale;
  return inlay_quantized_add(op->b, input(op, 0), y, activated_output(op));
}

static inlay_value *multiply(const tflite_op *op) {
  if (is_plain(op)) return inlay_tflite_build_plain(op);
  return inlay_quantized_multiply(op->b, input(op, 0), input(op, 1), activated_output(op));
}

static inlay_value *in_floats(const tflite_op *op) {
  if (is_plain(op)) return inlay_tflite_build_plain(op);
  for (int i = 0; i < op->site->input_count; i++)
    op->in[i] = inlay_dequantize_as(op->b, op->in[i], inlay_declared_input(op->site, i));
  return inlay_quantize(op->b, inlay_tflite_build_plain(op), activated_output(op));
}

/* The stored numbers themselves, which floats hold exactly and compare a vector at a time. The
 * variant is how many operands there are. */
static inlay_value *extreme(const tflite_op *op) {
  if (is_plain(op)) return inlay_tflite_build_plain(op);
  inlay_type type = op->in[0]->form.type;
  for (int i = 0; i < op->variant; i++) {
    inlay_expect_type(op->b, op->in[i], type, "other operand");
    op->in[i] = inlay_cast(op->b, op->in[i], INLAY_FLOAT32);
  }
  return inlay_quantize(op->b, inlay_tflite_build_plain(op), inlay_make_encoding(type, 1, 0));
}

/* TensorFlow Lite compares in 256ths, but orders int16 as it is stored. The variant is whether
 * the op only tests for equality. */
static inlay_value *compare(const tflite_op *op) {
  inlay_builder *b = op->b;
  for (int i = 0; i < 2; i++) {
    inlay_type type = op->in[i]->form.type;
    if (!inlay_type_is_narrow(type) || (type == INLAY_INT16 && !op->variant)) continue;
    inlay_encoded x = input(op, i);
    fixed_factor scale = inlay_fixed_factor((double)x.encoding.scale);
    inlay_encoding wide = inlay_make_encoding(INLAY_INT32, 1, 0);
    fixed_factor finer = inlay_fixed_factor(256);
    op->in[i] = inlay_rescale(b, x.value, x.encoding.zero_point, finer, finer, wide);
    op->in[i] = inlay_rescale(b, op->in[i], 0, scale, scale, wide);
  }
  return inlay_tflite_build_plain(op);
}

static inlay_value *concatenate(const tflite_op *op) {
  if (is_plain(op)) return inlay_tflite_build_plain(op);
  const inlay_quantization *whole = inlay_declared_output(op->site, 0)->quantization;
  for (int i = 0; whole && i < op->site->input_count; i++) {
    const inlay_quantization *part = inlay_declared_input(op->site, i)->quantization;
    if (!part ||
        (part->scales[0] == whole->scales[0] && part->zero_points[0] == whole->zero_points[0]))
      continue;
    inlay_encoded x = input(op, i);
    inlay_encoding to = output(op);
    op->in[i] = from_steps(
        op->b, inlay_dequantize(op->b, x.value, x.encoding.scale / to.scale, x.encoding.zero_point),
        to);
  }
  return inlay_tflite_build_plain(op);
}

static inlay_value *reduce(const tflite_op *op) {
  if (is_plain(op)) return inlay_tflite_build_plain(op);
  unsigned axes = inlay_known_axes(op->site);
  inlay_encoded x = input(op, 0);
  inlay_encoding to = output(op);
  inlay_value *y = op->variant == REDUCE_PRODUCT
                       ? inlay_quantized_reduce_product(op->b, x, axes, to)
                       : inlay_quantized_sum(op->b, x, axes, op->variant == REDUCE_MEAN, to);
  return inlay_tflite_drop_axes(op, y, axes);
}

static inlay_value *resize_bilinear(const tflite_op *op) {
  return inlay_quantized_bilinear(op->b, op->in[0], inlay_tflite_resizing(op, 2));
}

/* Only the rows that are asked for become floats. As with any hybrid weights, uint8 holds int8 and
 * the zero point is not used. */
static inlay_value *embedding_lookup(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *rows = inlay_tflite_build_plain(op);
  const inlay_quantization *q = inlay_declared_input(op->site, 1)->quantization;
  if (!q || inlay_declared_output(op->site, 0)->form.type != INLAY_FLOAT32) return rows;
  inlay_value *scales = inlay_float(b, q->scales[0]);
  if (q->count > 1 && inlay_expect_shape(b, q->axis == 0, "its table needs a scale for each row")) {
    inlay_shape column = INLAY_SHAPE(q->count);
    while (column.rank < inlay_rank(op->in[1])) column.dim[column.rank++] = 1;
    scales = inlay_gather(b, inlay_constant(b, INLAY_FLOAT32, column, q->scales), op->in[0], 0, 0);
  }
  if (rows->form.type == INLAY_UINT8) rows = inlay_cast(b, rows, INLAY_INT8);
  return inlay_binary(b, FN_MUL, inlay_cast(b, rows, INLAY_FLOAT32), scales);
}

static inlay_value *softmax(const tflite_op *op) {
  return inlay_quantized_softmax(op->b, input(op, 0),
                                 op->variant ? 1 : inlay_fb_float(op->options, 0), op->variant,
                                 output(op));
}

/* The sum is of integers, so that its order cannot matter. */
static inlay_value *l2_normalize(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = steps_of(b, input(op, 0)), *whole = inlay_cast(b, x, INLAY_INT64);
  inlay_value *squares = inlay_reduce(b, REDUCE_SUM, inlay_binary(b, FN_MUL, whole, whole),
                                      1u << inlay_axis(b, -1, inlay_rank(x)));
  inlay_value *length = inlay_unary(b, FN_SQRT, inlay_cast(b, squares, INLAY_FLOAT32));
  return inlay_quantize(b, inlay_binary(b, FN_DIV, x, length), output(op));
}

const tflite_row inlay_tflite_quantized_rows[] = {
    {"ABS", absolute, 0, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"ADD", add, FN_ADD, 11, 2, 0, 1, TFLITE_QUANTIZED},
    {"CONCATENATION", concatenate, 0, 10, 1, TFLITE_MANY, 1, TFLITE_QUANTIZED},
    {"COS", function, FN_COS, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"DEQUANTIZE", dequantize, 0, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"DIV", in_floats, 0, 29, 2, 0, 1, TFLITE_QUANTIZED},
    {"ELU", function, FN_ELU, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"EMBEDDING_LOOKUP", embedding_lookup, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"EQUAL", compare, true, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"EXP", function, FN_EXP, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"FAKE_QUANT", fake_quantize, 0, 58, 1, 0, 1, 0},
    {"GELU", function, FN_GELU, 116, 1, 0, 1, TFLITE_QUANTIZED},
    {"GREATER", compare, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"GREATER_EQUAL", compare, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"HARD_SWISH", function, FN_HARD_SWISH, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"L2_NORMALIZATION", l2_normalize, 0, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"LEAKY_RELU", leaky_relu, 0, 75, 1, 0, 1, TFLITE_QUANTIZED},
    {"LESS", compare, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"LESS_EQUAL", compare, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"LOG", function, FN_LOG, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"LOGISTIC", function, FN_LOGISTIC, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"LOG_SOFTMAX", softmax, true, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"MAXIMUM", extreme, 2, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"MEAN", reduce, REDUCE_MEAN, 27, 2, 0, 1, TFLITE_QUANTIZED},
    {"MINIMUM", extreme, 2, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"MUL", multiply, 0, 21, 2, 0, 1, TFLITE_QUANTIZED},
    {"NEG", in_floats, 0, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"NOT_EQUAL", compare, true, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"PRELU", in_floats, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"QUANTIZE", quantize, 0, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"REDUCE_MAX", extreme, 1, 27, 2, 0, 1, TFLITE_QUANTIZED},
    {"REDUCE_MIN", extreme, 1, 27, 2, 0, 1, TFLITE_QUANTIZED},
    {"REDUCE_PROD", reduce, REDUCE_PRODUCT, 27, 2, 0, 1, TFLITE_QUANTIZED},
    {"RELU", rectify, RELU, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"RELU6", rectify, RELU6, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"RELU_0_TO_1", rectify, RELU_0_TO_1, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"RELU_N1_TO_1", rectify, RELU_N1_TO_1, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"RESIZE_BILINEAR", resize_bilinear, 0, 15, 2, 0, 1, TFLITE_QUANTIZED},
    {"RSQRT", function, FN_RSQRT, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"SIN", function, FN_SIN, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"SOFTMAX", softmax, false, 9, 1, 0, 1, TFLITE_QUANTIZED},
    {"SQRT", in_floats, 0, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {"SQUARED_DIFFERENCE", in_floats, 0, 0, 2, 0, 1, TFLITE_QUANTIZED},
    {"SUB", add, FN_SUB, 28, 2, 0, 1, TFLITE_QUANTIZED},
    {"SUM", reduce, REDUCE_SUM, 27, 2, 0, 1, TFLITE_QUANTIZED},
    {"TANH", function, FN_TANH, 0, 1, 0, 1, TFLITE_QUANTIZED},
    {0},
};
