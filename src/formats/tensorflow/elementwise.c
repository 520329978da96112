/* Ops that work on each element by itself. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "ops/complex.h"
#include "ops/editing.h"
#include "ops/text.h"

static inlay_value *unary(const tf_op *op) { return inlay_unary(op->b, op->variant, op->in[0]); }

static inlay_value *binary(const tf_op *op) {
  return inlay_binary(op->b, op->variant, op->in[0], op->in[1]);
}

static inlay_value *cast(const tf_op *op) {
  return inlay_cast_any(op->b, op->in[0], tf_result_type(op, 0));
}

static inlay_value *rounding(const tf_op *op) {
  return inlay_type_is_integer(op->in[0]->form.type) ? op->in[0] : unary(op);
}

static inlay_value *add(const tf_op *op) {
  if (op->in[0]->form.type != INLAY_STRING) return binary(op);
  return inlay_join_strings(op->b, op->in[0], op->in[1]);
}

static inlay_value *reciprocal(const tf_op *op) {
  return inlay_binary(op->b, FN_DIV, inlay_tf_like(op->b, op->in[0], 1), op->in[0]);
}

static bool is_one_constant(const inlay_value *x) { return x->data && !inlay_rank(x); }

/* Whether x is the larger of something and a constant of at least `bound`. */
static bool is_at_least(inlay_builder *b, const inlay_value *x, inlay_value *bound) {
  for (int i = 0; inlay_is_function(x->producer, FN_MAX) && i < x->producer->input_count; i++) {
    inlay_value *other = x->producer->inputs[i];
    const bool *holds =
        is_one_constant(other) ? inlay_binary(b, FN_AT_MOST, bound, other)->data : NULL;
    if (holds && *holds) return true;
  }
  return false;
}

/* The kernels keep a NaN only in their second operand. */
static inlay_value *extreme_or_nan(const tf_op *op) {
  inlay_value *x = op->in[0];
  if (!inlay_type_is_float(x->form.type)) return binary(op);
  inlay_value *is_nan = inlay_binary(op->b, FN_NOT_EQUAL, x, x);
  if (is_nan->data && !memchr(is_nan->data, true, inlay_bytes(is_nan))) return binary(op);
  return inlay_select(op->b, is_nan, x, binary(op));
}

static inlay_value *extreme(const tf_op *op) {
  int fixed = is_one_constant(op->in[1]);
  inlay_value *bound = op->in[fixed], *x = op->in[!fixed];
  if (!is_one_constant(bound) || bound->form.type != x->form.type) return extreme_or_nan(op);
  /* This is how tf.math.bincount sizes a result whose length is given. */
  if (op->variant == FN_MIN && inlay_type_is_integer(x->form.type) && is_at_least(op->b, x, bound))
    return inlay_broadcast(op->b, bound, x->form.shape);
  if (x->form.type != INLAY_FLOAT32 || isnan(*(const float *)bound->data))
    return extreme_or_nan(op);
  /* A clamp keeps a NaN, and fuses into a product. */
  inlay_range range = INLAY_UNBOUNDED;
  *(op->variant == FN_MAX ? &range.low : &range.high) = *(const float *)bound->data;
  return inlay_clamp(op->b, x, range);
}

static inlay_value *clip(const tf_op *op) {
  return inlay_binary(op->b, FN_MAX, op->in[1], inlay_binary(op->b, FN_MIN, op->in[2], op->in[0]));
}

static inlay_value *power(const tf_op *op) {
  inlay_value *x = op->in[0], *exponent = op->in[1];
  bool known = is_one_constant(exponent) && exponent->form.type == INLAY_FLOAT32;
  float n = known ? *(const float *)exponent->data : 0;
  if (n != 2 && n != 3) return binary(op);
  inlay_value *square = inlay_binary(op->b, FN_MUL, x, x);
  return n == 2 ? square : inlay_binary(op->b, FN_MUL, square, x);
}

/* For floats, the quotient is rounded to the type before it is made whole. */
static inlay_value *floor_divide(const tf_op *op) {
  if (!inlay_type_is_float(op->in[0]->form.type)) return binary(op);
  return inlay_unary(op->b, FN_FLOOR, inlay_binary(op->b, FN_DIV, op->in[0], op->in[1]));
}

static inlay_value *with_sign_of(inlay_builder *b, inlay_value *x, inlay_value *size) {
  return inlay_binary(b, FN_MUL, inlay_unary(b, FN_SIGN, x), size);
}

static inlay_value *truncating_divide(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *q = inlay_binary(b, FN_DIV, op->in[0], op->in[1]);
  if (!inlay_type_is_float(q->form.type)) return q;
  return with_sign_of(b, q, inlay_unary(b, FN_FLOOR, inlay_unary(b, FN_ABS, q)));
}

static inlay_value *truncating_modulo(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0], *y = op->in[1];
  if (!inlay_type_is_float(x->form.type))
    return inlay_binary(b, FN_SUB, x, inlay_binary(b, FN_MUL, truncating_divide(op), y));
  return with_sign_of(
      b, x, inlay_binary(b, FN_FLOOR_MOD, inlay_unary(b, FN_ABS, x), inlay_unary(b, FN_ABS, y)));
}

static inlay_value *invert(const tf_op *op) {
  inlay_value *ones = inlay_cast(op->b, inlay_int64(op->b, -1), op->in[0]->form.type);
  return inlay_binary(op->b, FN_XOR, op->in[0], ones);
}

static inlay_value *shift_left(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_range places = {0, (float)(8 * inlay_type_size(op->in[0]->form.type) - 1)};
  return inlay_binary(
      b, FN_MUL, op->in[0],
      inlay_binary(b, FN_POW, inlay_tf_like(b, op->in[0], 2), inlay_clamp(b, op->in[1], places)));
}

static inlay_value *is_nan(const tf_op *op) {
  return inlay_binary(op->b, FN_NOT_EQUAL, op->in[0], op->in[0]);
}

static inlay_value *against_infinity(const tf_op *op) {
  return inlay_binary(op->b, op->variant, inlay_unary(op->b, FN_ABS, op->in[0]),
                      inlay_tf_like(op->b, op->in[0], INFINITY));
}

static inlay_value *nearly_equal(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *distance = inlay_unary(b, FN_ABS, inlay_binary(b, FN_SUB, op->in[0], op->in[1]));
  return inlay_binary(b, FN_AT_MOST, distance,
                      inlay_tf_like(b, distance, inlay_tf_float(op->node, "tolerance", 1e-5f)));
}

static inlay_value *leaky_relu(const tf_op *op) {
  return inlay_binary(op->b, FN_PRELU, op->in[0],
                      inlay_tf_like(op->b, op->in[0], inlay_tf_float(op->node, "alpha", 0.2f)));
}

/* The first Select lets a vector choose whole rows. */
static inlay_value *choose(const tf_op *op) {
  inlay_value *test = op->in[0];
  while (op->variant && inlay_rank(test) && inlay_rank(test) < inlay_rank(op->in[1]))
    test = inlay_expand(op->b, test, -1);
  return (op->in[1]->form.type == INLAY_STRING ? inlay_select_strings : inlay_select)(
      op->b, test, op->in[1], op->in[2]);
}

const tf_row inlay_tf_elementwise_rows[] = {
    {"Abs", 1, "0", unary, .variant = FN_ABS},
    {"Add", 2, "0", add, .variant = FN_ADD, .flags = TF_STRINGS},
    {"AddN", 1, "0", .builtin = "ADD_N", .flags = TF_MORE_INPUTS},
    {"AddV2", 2, "0", binary, .variant = FN_ADD},
    {"ApproximateEqual", 2, "bool", .build = nearly_equal},
    {"Atan2", 2, "0", binary, .variant = FN_ATAN2},
    {"BitwiseAnd", 2, "0", binary, .variant = FN_AND},
    {"BitwiseOr", 2, "0", binary, .variant = FN_OR},
    {"BitwiseXor", 2, "0", binary, .variant = FN_XOR},
    {"Cast", 1, "DstT=", cast, .flags = TF_COMPLEX},
    {"Ceil", 1, "0", unary, .variant = FN_CEIL},
    {"ClipByValue", 3, "0", .build = clip},
    {"Cos", 1, "0", unary, .variant = FN_COS},
    {"Div", 2, "0", binary, .variant = FN_DIV},
    {"Elu", 1, "0", unary, .variant = FN_ELU},
    {"Equal", 2, "bool", .builtin = "EQUAL", .flags = TF_STRINGS},
    {"Erf", 1, "0", unary, .variant = FN_ERF},
    {"Erfc", 1, "0", unary, .variant = FN_ERFC},
    {"Exp", 1, "0", unary, .variant = FN_EXP},
    {"Floor", 1, "0", unary, .variant = FN_FLOOR},
    {"FloorDiv", 2, "0", floor_divide, .variant = FN_FLOOR_DIV},
    {"FloorMod", 2, "0", binary, .variant = FN_FLOOR_MOD},
    {"Greater", 2, "bool", .builtin = "GREATER"},
    {"GreaterEqual", 2, "bool", .builtin = "GREATER_EQUAL"},
    {"Inv", 1, "0", .build = reciprocal},
    {"Invert", 1, "0", .build = invert},
    {"IsFinite", 1, "bool", against_infinity, .variant = FN_LESS},
    {"IsInf", 1, "bool", against_infinity, .variant = FN_EQUAL},
    {"IsNan", 1, "bool", .build = is_nan},
    {"LeakyRelu", 1, "0", .build = leaky_relu},
    {"LeftShift", 2, "0", .build = shift_left},
    {"Less", 2, "bool", binary, .variant = FN_LESS},
    {"LessEqual", 2, "bool", binary, .variant = FN_AT_MOST},
    {"Log", 1, "0", unary, .variant = FN_LOG},
    {"LogicalAnd", 2, "bool", binary, .variant = FN_AND},
    {"LogicalNot", 1, "bool", unary, .variant = FN_NOT},
    {"LogicalOr", 2, "bool", binary, .variant = FN_OR},
    {"Maximum", 2, "0", extreme, .variant = FN_MAX},
    {"Minimum", 2, "0", extreme, .variant = FN_MIN},
    {"Mod", 2, "0", .build = truncating_modulo},
    {"Mul", 2, "0", .builtin = "MUL", .flags = TF_COMPLEX},
    {"Neg", 1, "0", unary, .variant = FN_NEGATE},
    {"NotEqual", 2, "bool", .builtin = "NOT_EQUAL", .flags = TF_STRINGS},
    {"Pow", 2, "0", power, .variant = FN_POW},
    {"RealDiv", 2, "0", binary, .variant = FN_DIV},
    {"Reciprocal", 1, "0", .build = reciprocal},
    {"Relu", 1, "0", .builtin = "RELU"},
    {"Relu6", 1, "0", .builtin = "RELU6"},
    {"RightShift", 2, "0", binary, .variant = FN_SHIFT_RIGHT},
    {"Rint", 1, "0", unary, .variant = FN_ROUND},
    {"Round", 1, "0", rounding, .variant = FN_ROUND},
    {"Rsqrt", 1, "0", unary, .variant = FN_RSQRT},
    {"Select", 3, "1", choose, .variant = true, .flags = TF_STRINGS},
    {"SelectV2", 3, "1", choose, .flags = TF_STRINGS},
    {"Sigmoid", 1, "0", unary, .variant = FN_LOGISTIC},
    {"Sign", 1, "0", unary, .variant = FN_SIGN},
    {"Sin", 1, "0", unary, .variant = FN_SIN},
    {"Sqrt", 1, "0", unary, .variant = FN_SQRT},
    {"Square", 1, "0", .builtin = "SQUARE"},
    {"SquaredDifference", 2, "0", binary, .variant = FN_SQUARED_DIFFERENCE},
    {"Sub", 2, "0", binary, .variant = FN_SUB},
    {"Tanh", 1, "0", unary, .variant = FN_TANH},
    {"TruncateDiv", 2, "0", .build = truncating_divide},
    {"TruncateMod", 2, "0", .build = truncating_modulo},
    {0},
};
