/* Elementwise functions that are formulas of others. A formula keeps its digits near zero, and an
 * alternative that it does not choose stays finite, so that a gradient does too. */
#include "formats/tensorflow/family.h"

static inlay_value *with(inlay_builder *b, map_function function, inlay_value *x, double number) {
  return inlay_binary(b, function, x, inlay_tf_like(b, x, number));
}

static inlay_value *from(inlay_builder *b, map_function function, double number, inlay_value *x) {
  return inlay_binary(b, function, inlay_tf_like(b, x, number), x);
}

static inlay_value *at_most(inlay_builder *b, inlay_value *x, float high) {
  return inlay_clamp(b, x, (inlay_range){-INFINITY, high});
}

static inlay_value *at_least(inlay_builder *b, inlay_value *x, float low) {
  return inlay_clamp(b, x, (inlay_range){low, INFINITY});
}

/* log(1 + x), less the effect of rounding that sum. */
static inlay_value *log_one_plus(inlay_builder *b, inlay_value *x) {
  inlay_value *near = inlay_clamp(b, x, (inlay_range){-0.5f, 1});
  inlay_value *sum = with(b, FN_ADD, near, 1);
  inlay_value *excess = inlay_binary(b, FN_SUB, with(b, FN_SUB, sum, 1), near);
  return inlay_binary(b, FN_SUB, inlay_unary(b, FN_LOG, with(b, FN_ADD, x, 1)),
                      inlay_binary(b, FN_DIV, excess, sum));
}

/* With t = tanh(x / 2), exp(x) - 1 is t (exp(x) + 1). */
static inlay_value *exp_less_one(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_MUL, inlay_unary(b, FN_TANH, with(b, FN_MUL, x, 0.5)),
                      with(b, FN_ADD, inlay_unary(b, FN_EXP, x), 1));
}

static inlay_value *hyperbolic_cosine(inlay_builder *b, inlay_value *x) {
  inlay_value *e = inlay_unary(b, FN_EXP, inlay_unary(b, FN_ABS, x));
  return with(b, FN_MUL, inlay_binary(b, FN_ADD, e, from(b, FN_DIV, 1, e)), 0.5);
}

static inlay_value *hyperbolic_sine(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_MUL, inlay_unary(b, FN_TANH, x), hyperbolic_cosine(b, x));
}

/* Past this, the inverses of those two are log(x) and a constant. */
#define HUGE_ENOUGH 0x1p30f

/* log(1 + y), where y was made from at_most(x, HUGE_ENOUGH), and the part that this left out. */
static inlay_value *area(inlay_builder *b, inlay_value *x, inlay_value *y) {
  inlay_value *beyond = with(b, FN_DIV, at_least(b, x, HUGE_ENOUGH), HUGE_ENOUGH);
  return inlay_binary(b, FN_ADD, log_one_plus(b, y), inlay_unary(b, FN_LOG, beyond));
}

static inlay_value *area_sine(inlay_builder *b, inlay_value *x) {
  inlay_value *sign =
      inlay_select(b, with(b, FN_LESS, x, 0), inlay_tf_like(b, x, -1), inlay_tf_like(b, x, 1));
  inlay_value *size = inlay_binary(b, FN_MUL, x, sign), *y = at_most(b, size, HUGE_ENOUGH);
  inlay_value *square = inlay_binary(b, FN_MUL, y, y);
  inlay_value *root = inlay_unary(b, FN_SQRT, with(b, FN_ADD, square, 1));
  y = inlay_binary(b, FN_ADD, y, inlay_binary(b, FN_DIV, square, with(b, FN_ADD, root, 1)));
  return inlay_binary(b, FN_MUL, area(b, size, y), sign);
}

static inlay_value *area_cosine(inlay_builder *b, inlay_value *x) {
  inlay_value *y = with(b, FN_SUB, at_most(b, x, HUGE_ENOUGH), 1);
  inlay_value *root = inlay_binary(b, FN_MUL, inlay_unary(b, FN_SQRT, y),
                                   inlay_unary(b, FN_SQRT, with(b, FN_ADD, y, 2)));
  return area(b, x, inlay_binary(b, FN_ADD, y, root));
}

static inlay_value *area_tangent(inlay_builder *b, inlay_value *x) {
  inlay_value *down = log_one_plus(b, inlay_unary(b, FN_NEGATE, x));
  return with(b, FN_MUL, inlay_binary(b, FN_SUB, log_one_plus(b, x), down), 0.5);
}

static inlay_value *other_side(inlay_builder *b, inlay_value *x) {
  return inlay_unary(b, FN_SQRT,
                     inlay_binary(b, FN_MUL, from(b, FN_SUB, 1, x), with(b, FN_ADD, x, 1)));
}

static inlay_value *arc_sine(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_ATAN2, x, other_side(b, x));
}

static inlay_value *arc_cosine(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_ATAN2, other_side(b, x), x);
}

static inlay_value *arc_tangent(inlay_builder *b, inlay_value *x) {
  return with(b, FN_ATAN2, x, 1);
}

static inlay_value *tangent(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_DIV, inlay_unary(b, FN_SIN, x), inlay_unary(b, FN_COS, x));
}

static inlay_value *softplus(inlay_builder *b, inlay_value *x) {
  inlay_value *low = at_most(b, x, 40);
  return inlay_select(b, with(b, FN_LESS, x, 40), log_one_plus(b, inlay_unary(b, FN_EXP, low)), x);
}

static inlay_value *softsign(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_DIV, x, with(b, FN_ADD, inlay_unary(b, FN_ABS, x), 1));
}

static inlay_value *selu(inlay_builder *b, inlay_value *x) {
  return with(b, FN_MUL, with(b, FN_PRELU, inlay_unary(b, FN_ELU, x), 1.6732632423543772),
              1.0507009873554805);
}

enum {
  ACOS,
  ACOSH,
  ASIN,
  ASINH,
  ATAN,
  ATANH,
  COSH,
  EXPM1,
  LOG1P,
  SELU,
  SINH,
  SOFTPLUS,
  SOFTSIGN,
  TAN
};

static inlay_value *formula(const tf_op *op) {
  static inlay_value *(*const formulas[])(inlay_builder *, inlay_value *) = {
      [ACOS] = arc_cosine,        [ACOSH] = area_cosine,
      [ASIN] = arc_sine,          [ASINH] = area_sine,
      [ATAN] = arc_tangent,       [ATANH] = area_tangent,
      [COSH] = hyperbolic_cosine, [EXPM1] = exp_less_one,
      [LOG1P] = log_one_plus,     [SELU] = selu,
      [SINH] = hyperbolic_sine,   [SOFTPLUS] = softplus,
      [SOFTSIGN] = softsign,      [TAN] = tangent};
  return formulas[op->variant](op->b, op->in[0]);
}

enum { DIVIDES = 1, TESTS_X = 2, TAKES_LOG = 4, TAKES_LOG1P = 8 };

/* x times or over a function of y; but zero wherever y is, or else wherever x is. */
static inlay_value *unless_zero(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0], *zero = inlay_tf_like(b, x, 0);
  inlay_value *vanishes = inlay_binary(b, FN_EQUAL, op->in[op->variant & TESTS_X ? 0 : 1], zero);
  inlay_value *y = inlay_select(b, vanishes, inlay_tf_like(b, x, 1), op->in[1]);
  if (op->variant & TAKES_LOG) y = inlay_unary(b, FN_LOG, y);
  if (op->variant & TAKES_LOG1P) y = log_one_plus(b, y);
  return inlay_select(b, vanishes, zero,
                      inlay_binary(b, op->variant & DIVIDES ? FN_DIV : FN_MUL, x, y));
}

const tf_row inlay_tf_special_rows[] = {
    {"Acos", 1, "0", formula, .variant = ACOS, .flags = TF_NO_HALVES},
    {"Acosh", 1, "0", formula, .variant = ACOSH, .flags = TF_NO_HALVES},
    {"Asin", 1, "0", formula, .variant = ASIN, .flags = TF_NO_HALVES},
    {"Asinh", 1, "0", formula, .variant = ASINH, .flags = TF_NO_HALVES},
    {"Atan", 1, "0", formula, .variant = ATAN, .flags = TF_NO_HALVES},
    {"Atanh", 1, "0", formula, .variant = ATANH, .flags = TF_NO_HALVES},
    {"Cosh", 1, "0", formula, .variant = COSH, .flags = TF_NO_HALVES},
    {"DivNoNan", 2, "0", unless_zero, .variant = DIVIDES},
    {"Expm1", 1, "0", formula, .variant = EXPM1, .flags = TF_NO_HALVES},
    {"Log1p", 1, "0", formula, .variant = LOG1P, .flags = TF_NO_HALVES},
    {"MulNoNan", 2, "0", .build = unless_zero},
    {"Selu", 1, "0", formula, .variant = SELU, .flags = TF_NO_HALVES},
    {"Sinh", 1, "0", formula, .variant = SINH, .flags = TF_NO_HALVES},
    {"Softplus", 1, "0", formula, .variant = SOFTPLUS, .flags = TF_NO_HALVES},
    {"Softsign", 1, "0", formula, .variant = SOFTSIGN, .flags = TF_NO_HALVES},
    {"Tan", 1, "0", formula, .variant = TAN, .flags = TF_NO_HALVES},
    {"Xdivy", 2, "0", unless_zero, .variant = TESTS_X | DIVIDES},
    {"Xlog1py", 2, "0", unless_zero, .variant = TESTS_X | TAKES_LOG1P, .flags = TF_NO_HALVES},
    {"Xlogy", 2, "0", unless_zero, .variant = TESTS_X | TAKES_LOG, .flags = TF_NO_HALVES},
    {0},
};
