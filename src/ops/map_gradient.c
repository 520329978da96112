/* The derivative of each elementwise function. Ties and corners go as they do in TensorFlow. */
#include "ops/backward.h"
#include "ops/map.h"

/* The operands, the result and its gradient, with every float as float32. */
typedef struct {
  inlay_builder *b;
  const map_step *step;
  inlay_value *x, *y, *z, *result, *dy;
} terms;

static inlay_value *times(inlay_builder *b, inlay_value *x, inlay_value *y) {
  return inlay_binary(b, FN_MUL, x, y);
}

static inlay_value *scaled(inlay_builder *b, inlay_value *x, float factor) {
  return times(b, x, inlay_float(b, factor));
}

static inlay_value *plus(inlay_builder *b, inlay_value *x, float number) {
  return inlay_binary(b, FN_ADD, x, inlay_float(b, number));
}

static inlay_value *one_minus(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_SUB, inlay_float(b, 1), x);
}

static inlay_value *is_positive(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_LESS, inlay_float(b, 0), x);
}

/* exp(-sharpness x^2) */
static inlay_value *bell(inlay_builder *b, inlay_value *x, float sharpness) {
  return inlay_unary(b, FN_EXP, scaled(b, times(b, x, x), -sharpness));
}

static inlay_value *gelu_slope(inlay_builder *b, inlay_value *x) {
  inlay_value *below =
      plus(b, scaled(b, inlay_unary(b, FN_ERF, scaled(b, x, 0.707106781f)), 0.5f), 0.5f);
  return inlay_binary(b, FN_ADD, below, times(b, x, scaled(b, bell(b, x, 0.5f), 0.398942280f)));
}

/* It is x s(u), for the logistic function s and u = linear x + cubic x^3. */
static inlay_value *gelu_tanh_slope(inlay_builder *b, inlay_value *x) {
  const float linear = 2 * 0.797884561f, cubic = linear * 0.044715f;
  inlay_value *s =
      inlay_unary(b, FN_LOGISTIC, times(b, x, plus(b, scaled(b, times(b, x, x), cubic), linear)));
  inlay_value *rise = times(b, x, plus(b, scaled(b, times(b, x, x), 3 * cubic), linear));
  return times(b, s, plus(b, times(b, one_minus(b, s), rise), 1));
}

static inlay_value *swish_slope(inlay_builder *b, inlay_value *x, inlay_value *result) {
  inlay_value *s = inlay_unary(b, FN_LOGISTIC, x);
  return inlay_binary(b, FN_ADD, s, times(b, result, one_minus(b, s)));
}

static inlay_value *hard_swish_slope(inlay_builder *b, inlay_value *x) {
  inlay_value *ramp = plus(b, scaled(b, x, 1.0f / 3), 0.5f);
  ramp = inlay_unclamp(b, ramp, x, (inlay_range){-3, INFINITY});
  return inlay_select(b, inlay_binary(b, FN_LESS, x, inlay_float(b, 3)), ramp, inlay_float(b, 1));
}

/* The derivative by the first or the `second` operand, or NULL if it is zero wherever it exists. */
static inlay_value *slope(const terms *t, bool second) {
  inlay_builder *b = t->b;
  inlay_value *x = t->x, *y = t->y, *result = t->result;
  switch (t->step->function) {
    case FN_ABS: return inlay_unary(b, FN_SIGN, x);
    case FN_SQRT: return inlay_binary(b, FN_DIV, inlay_float(b, 0.5f), result);
    case FN_RSQRT: return times(b, scaled(b, result, -0.5f), times(b, result, result));
    case FN_EXP: return result;
    case FN_TANH: return one_minus(b, times(b, result, result));
    case FN_LOGISTIC: return times(b, result, one_minus(b, result));
    case FN_ERF: return scaled(b, bell(b, x, 1), 1.128379167f);
    case FN_ERFC: return scaled(b, bell(b, x, 1), -1.128379167f);
    case FN_GELU: return gelu_slope(b, x);
    case FN_GELU_TANH: return gelu_tanh_slope(b, x);
    case FN_ELU: return plus(b, inlay_clamp(b, result, (inlay_range){-INFINITY, 0}), 1);
    case FN_HARD_SWISH: return hard_swish_slope(b, x);
    case FN_SWISH: return swish_slope(b, x, result);
    case FN_SIN: return inlay_unary(b, FN_COS, x);
    case FN_COS: return inlay_unary(b, FN_NEGATE, inlay_unary(b, FN_SIN, x));
    case FN_MUL: return second ? x : y;
    case FN_SQUARED_DIFFERENCE: return scaled(b, inlay_binary(b, FN_SUB, x, y), second ? -2 : 2);
    case FN_PRELU:
      return second ? inlay_clamp(b, x, (inlay_range){-INFINITY, 0})
                    : inlay_select(b, is_positive(b, x), inlay_float(b, 1), y);
    case FN_POW:
      if (!second) return times(b, y, inlay_binary(b, FN_POW, x, plus(b, y, -1)));
      return times(
          b, result,
          inlay_unary(b, FN_LOG, inlay_select(b, is_positive(b, x), x, inlay_float(b, 1))));
    case FN_FLOOR_MOD:
      return second ? inlay_unary(b, FN_NEGATE, inlay_binary(b, FN_FLOOR_DIV, x, y))
                    : inlay_float(b, 1);
    case FN_ATAN2:
      return inlay_binary(b, FN_DIV, second ? inlay_unary(b, FN_NEGATE, x) : y,
                          inlay_binary(b, FN_ADD, times(b, x, x), times(b, y, y)));
    case FN_SIGN:
    case FN_FLOOR:
    case FN_CEIL:
    case FN_ROUND:
    case FN_FLOOR_DIV: return NULL;
    default: inlay_refuse_gradient(b, "inlay has no rule for its function"); return NULL;
  }
}

/* dy where `test` is `wanted`. A select, since what is not taken may be infinite. */
static inlay_value *taken_if(const terms *t, inlay_value *test, bool wanted) {
  inlay_value *zero = inlay_float(t->b, 0);
  return inlay_select(t->b, test, wanted ? t->dy : zero, wanted ? zero : t->dy);
}

/* What dy adds to the gradient of an operand. */
static inlay_value *term(const terms *t, int operand) {
  inlay_builder *b = t->b;
  inlay_value *dy = t->dy;
  switch (t->step->function) {
    case FN_CAST:
    case FN_ADD: return dy;
    case FN_NEGATE: return inlay_unary(b, FN_NEGATE, dy);
    case FN_SUB: return operand ? inlay_unary(b, FN_NEGATE, dy) : dy;
    case FN_CLAMP:
      return inlay_unclamp(b, dy, t->result, (inlay_range){t->step->alpha, t->step->beta});
    case FN_LOG: return inlay_binary(b, FN_DIV, dy, t->x);
    case FN_DIV:
      if (operand) dy = inlay_unary(b, FN_NEGATE, times(b, dy, t->result));
      return inlay_binary(b, FN_DIV, dy, t->y);
    case FN_MIN: return taken_if(t, inlay_binary(b, FN_AT_MOST, t->x, t->y), !operand);
    case FN_MAX: return taken_if(t, inlay_binary(b, FN_AT_MOST, t->y, t->x), !operand);
    case FN_SELECT: return taken_if(t, t->x, operand == 1);
    case FN_DEQUANTIZE: return times(b, dy, t->z);
    case FN_SQRT:
    case FN_RSQRT: /* These are infinitely steep at zero, which must not spoil a zero gradient. */
      return inlay_select(b, inlay_cast(b, dy, INLAY_BOOL), times(b, dy, slope(t, false)), dy);
    default: {
      inlay_value *factor = slope(t, operand);
      return factor ? times(b, dy, factor) : NULL;
    }
  }
}

static inlay_value *as_float32(inlay_builder *b, inlay_value *x) {
  return inlay_type_is_float(x->form.type) ? inlay_cast(b, x, INLAY_FLOAT32) : x;
}

void inlay_map_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const map_step *step = ((const inlay_map *)node->attrs)->steps;
  inlay_value *const *in = node->inputs, *result = node->outputs[0];
  const terms t = {b,
                   step,
                   as_float32(b, in[step->operand[0]]),
                   as_float32(b, in[step->operand[1]]),
                   as_float32(b, in[step->operand[2]]),
                   as_float32(b, result),
                   inlay_gradient_of(g, result)};
  const int function = step->function;
  const int operands = function == FN_SELECT                        ? 3
                       : function >= FN_ADD && function < FN_SELECT ? 2
                                                                    : 1;
  for (int i = 0; i < operands; i++)
    if (inlay_wants_gradient(g, in[step->operand[i]]))
      inlay_add_gradient(g, in[step->operand[i]], term(&t, i));
}

inlay_value *inlay_unclamp(inlay_builder *b, inlay_value *dy, inlay_value *result,
                           inlay_range range) {
  if (range.low == -INFINITY && range.high == INFINITY) return dy;
  map_step step = {FN_WITHIN, INLAY_FLOAT32, INLAY_FLOAT32, {0, 1}, range.low, range.high};
  return inlay_add_map(b, &(inlay_map){false, 1, {step}}, (inlay_value *[]){dy, result}, 2);
}

inlay_factors inlay_split_factors(inlay_builder *b, inlay_value *x) {
  inlay_value *is_zero = inlay_binary(b, FN_EQUAL, x, inlay_float(b, 0));
  return (inlay_factors){inlay_select(b, is_zero, inlay_float(b, 1), x),
                         inlay_cast(b, is_zero, INLAY_FLOAT32)};
}

inlay_value *inlay_other_factors(inlay_builder *b, inlay_factors all, inlay_factors own) {
  inlay_value *quotient = inlay_binary(b, FN_DIV, all.nonzero, own.nonzero);
  return inlay_select(b, inlay_binary(b, FN_EQUAL, all.zeros, own.zeros), quotient,
                      inlay_float(b, 0));
}
