/* Builtins that work on each element by itself. */
#include "formats/tflite/rows.h"
#include "ops/complex.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/quantize.h"
#include "ops/search.h"
#include "ops/text.h"

inlay_range inlay_tflite_range(inlay_builder *b, int activation) {
  switch (activation) {
    case NO_ACTIVATION: break;
    case RELU: return (inlay_range){0, INFINITY};
    case RELU_N1_TO_1: return (inlay_range){-1, 1};
    case RELU6: return (inlay_range){0, 6};
    case RELU_0_TO_1: return (inlay_range){0, 1};
    default:
      inlay_refuse(b, INLAY_UNSUPPORTED,
                   "fused activation %d is not supported; make it an op of its own", activation);
  }
  return INLAY_UNBOUNDED;
}

static inlay_value *activate(inlay_builder *b, int activation, inlay_value *x) {
  if (activation == NO_ACTIVATION) return x;
  return activation == TFLITE_TANH ? inlay_unary(b, FN_TANH, x)
                                   : inlay_clamp(b, x, inlay_tflite_range(b, activation));
}

inlay_range inlay_tflite_activation_range(const tflite_op *op, int slot) {
  return inlay_tflite_range(op->b, (uint8_t)fb_byte(op->options, slot));
}

inlay_value *inlay_tflite_activate(const tflite_op *op, int slot, inlay_value *x) {
  const inlay_tensor *result = inlay_declared_output(op->site, 0);
  int activation = (uint8_t)fb_byte(op->options, slot);
  if (!activation || !result->quantization || !inlay_type_is_narrow(x->form.type))
    return activate(op->b, activation, x);
  return inlay_clamp_encoded(op->b, x, inlay_encoding_of(op->b, result),
                             inlay_tflite_range(op->b, activation));
}

static inlay_value *activation(const tflite_op *op) {
  return activate(op->b, op->variant, op->in[0]);
}

static inlay_value *unary(const tflite_op *op) {
  return inlay_unary(op->b, op->variant, op->in[0]);
}

static inlay_value *binary(const tflite_op *op) {
  return inlay_tflite_activate(op, 0, inlay_binary(op->b, op->variant, op->in[0], op->in[1]));
}

static inlay_value *multiply(const tflite_op *op) {
  if (!inlay_type_is_complex(op->in[0]->form.type)) return binary(op);
  return inlay_tflite_activate(op, 0, inlay_complex_multiply(op->b, op->in[0], op->in[1]));
}

static inlay_value *equality(const tflite_op *op) {
  if (op->in[0]->form.type != INLAY_STRING) return binary(op);
  inlay_value *equal = inlay_equal_strings(op->b, op->in[0], op->in[1]);
  return op->variant == FN_EQUAL ? equal : inlay_unary(op->b, FN_NOT, equal);
}

static inlay_value *swapped(const tflite_op *op) {
  return inlay_binary(op->b, op->variant, op->in[1], op->in[0]);
}

static inlay_value *square(const tflite_op *op) {
  return inlay_binary(op->b, FN_MUL, op->in[0], op->in[0]);
}

static inlay_value *add_n(const tflite_op *op) {
  inlay_value *sum = op->in[0];
  for (int i = 1; i < op->site->input_count; i++) sum = inlay_binary(op->b, FN_ADD, sum, op->in[i]);
  return sum;
}

static inlay_value *gelu(const tflite_op *op) {
  return inlay_unary(op->b, fb_bool(op->options, 0) ? FN_GELU_TANH : FN_GELU, op->in[0]);
}

static inlay_value *leaky_relu(const tflite_op *op) {
  return inlay_binary(op->b, FN_PRELU, op->in[0],
                      inlay_float(op->b, inlay_fb_float(op->options, 0)));
}

static inlay_value *cast(const tflite_op *op) {
  return inlay_cast_any(op->b, op->in[0], inlay_declared_output(op->site, 0)->form.type);
}

/* The first SELECT lets a vector choose whole rows. */
static inlay_value *choose(const tflite_op *op) {
  inlay_value *test = op->in[0];
  inlay_shape shape = test->form.shape;
  if (op->variant && shape.rank == 1)
    while (shape.rank < inlay_rank(op->in[1])) shape.dim[shape.rank++] = 1;
  return inlay_select(op->b, inlay_reshape(op->b, test, shape), op->in[1], op->in[2]);
}

static inlay_value *bucketize(const tflite_op *op) {
  fb_vector boundaries = inlay_fb_vector(op->options, 0, sizeof(float));
  return inlay_bucketize(op->b, op->in[0], boundaries.data, boundaries.count);
}

const tflite_row inlay_tflite_elementwise_rows[] = {
    {"ABS", unary, FN_ABS, 0, 1, 0, 1, 0},
    {"ADD", binary, FN_ADD, 11, 2, 0, 1, 0},
    {"ADD_N", add_n, 0, 0, 1, TFLITE_MANY, 1, 0},
    {"ATAN2", binary, FN_ATAN2, 0, 2, 0, 1, 0},
    {"BITWISE_XOR", binary, FN_XOR, 0, 2, 0, 1, 0},
    {"BUCKETIZE", bucketize, 0, 115, 1, 0, 1, 0},
    {"CAST", cast, 0, 0, 1, 0, 1, TFLITE_MOVES},
    {"CEIL", unary, FN_CEIL, 0, 1, 0, 1, 0},
    {"COS", unary, FN_COS, 0, 1, 0, 1, 0},
    {"DEQUANTIZE", cast, 0, 0, 1, 0, 1, 0},
    {"DIV", binary, FN_DIV, 29, 2, 0, 1, 0},
    {"ELU", unary, FN_ELU, 0, 1, 0, 1, 0},
    {"EQUAL", equality, FN_EQUAL, 0, 2, 0, 1, TFLITE_STRINGS},
    {"EXP", unary, FN_EXP, 0, 1, 0, 1, 0},
    {"FLOOR", unary, FN_FLOOR, 0, 1, 0, 1, 0},
    {"FLOOR_DIV", binary, FN_FLOOR_DIV, 0, 2, 0, 1, TFLITE_MOVES},
    {"FLOOR_MOD", binary, FN_FLOOR_MOD, 0, 2, 0, 1, TFLITE_MOVES},
    {"GELU", gelu, 0, 116, 1, 0, 1, 0},
    {"GREATER", swapped, FN_LESS, 0, 2, 0, 1, 0},
    {"GREATER_EQUAL", swapped, FN_AT_MOST, 0, 2, 0, 1, 0},
    {"HARD_SWISH", unary, FN_HARD_SWISH, 0, 1, 0, 1, 0},
    {"LEAKY_RELU", leaky_relu, 0, 75, 1, 0, 1, 0},
    {"LESS", binary, FN_LESS, 0, 2, 0, 1, 0},
    {"LESS_EQUAL", binary, FN_AT_MOST, 0, 2, 0, 1, 0},
    {"LOG", unary, FN_LOG, 0, 1, 0, 1, 0},
    {"LOGICAL_AND", binary, FN_AND, 0, 2, 0, 1, 0},
    {"LOGICAL_NOT", unary, FN_NOT, 0, 1, 0, 1, 0},
    {"LOGICAL_OR", binary, FN_OR, 0, 2, 0, 1, 0},
    {"LOGISTIC", unary, FN_LOGISTIC, 0, 1, 0, 1, 0},
    {"MAXIMUM", binary, FN_MAX, 0, 2, 0, 1, 0},
    {"MINIMUM", binary, FN_MIN, 0, 2, 0, 1, 0},
    {"MUL", multiply, FN_MUL, 21, 2, 0, 1, TFLITE_COMPLEX},
    {"NEG", unary, FN_NEGATE, 0, 1, 0, 1, 0},
    {"NOT_EQUAL", equality, FN_NOT_EQUAL, 0, 2, 0, 1, TFLITE_STRINGS},
    {"POW", binary, FN_POW, 0, 2, 0, 1, 0},
    {"PRELU", binary, FN_PRELU, 0, 2, 0, 1, 0},
    {"RELU", activation, RELU, 0, 1, 0, 1, 0},
    {"RELU6", activation, RELU6, 0, 1, 0, 1, 0},
    {"RELU_0_TO_1", activation, RELU_0_TO_1, 0, 1, 0, 1, 0},
    {"RELU_N1_TO_1", activation, RELU_N1_TO_1, 0, 1, 0, 1, 0},
    {"RIGHT_SHIFT", binary, FN_SHIFT_RIGHT, 0, 2, 0, 1, 0},
    {"ROUND", unary, FN_ROUND, 0, 1, 0, 1, 0},
    {"RSQRT", unary, FN_RSQRT, 0, 1, 0, 1, 0},
    {"SELECT", choose, true, 0, 3, 0, 1, TFLITE_MOVES},
    {"SELECT_V2", choose, false, 0, 3, 0, 1, TFLITE_MOVES},
    {"SIGN", unary, FN_SIGN, 0, 1, 0, 1, 0},
    {"SIN", unary, FN_SIN, 0, 1, 0, 1, 0},
    {"SQRT", unary, FN_SQRT, 0, 1, 0, 1, 0},
    {"SQUARE", square, 0, 0, 1, 0, 1, 0},
    {"SQUARED_DIFFERENCE", binary, FN_SQUARED_DIFFERENCE, 0, 2, 0, 1, 0},
    {"SUB", binary, FN_SUB, 28, 2, 0, 1, 0},
    {"TANH", unary, FN_TANH, 0, 1, 0, 1, 0},
    {0},
};
