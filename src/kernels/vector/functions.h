/* The float32 form of each elementwise function. */
#ifndef INLAY_KERNELS_VECTOR_FUNCTIONS_H
#define INLAY_KERNELS_VECTOR_FUNCTIONS_H

#include "kernels/map.h"
#include "kernels/simd/math.h"
#include "kernels/simd/narrow.h"
#include "kernels/vector/accumulate.h"

/* `step` is LANES, or 0 for an operand that is one vector repeated. */
typedef struct {
  const float *at;
  ptrdiff_t step;
} map_operand;

KERNEL_INLINE vf vf_truth(vm holds) { return vf_select(holds, vf_splat(1.0f), vf_zero()); }

KERNEL_INLINE vf vf_if_zero(vf test, vf a, vf b) {
  return vf_select(vf_equal(test, vf_zero()), a, b);
}

KERNEL_INLINE vf vf_square(vf x) { return vf_mul(x, x); }

/* x (1 + s) / 2, which is GELU for s = erf(x / sqrt(2)). */
KERNEL_INLINE vf vf_gate(vf x, vf s) {
  return vf_mul(x, vf_fma(s, vf_splat(0.5f), vf_splat(0.5f)));
}

KERNEL_INLINE vf vf_gelu(vf x) { return vf_gate(x, vf_erf(vf_mul(x, vf_splat(0.707106781f)))); }

KERNEL_INLINE vf vf_gelu_tanh(vf x) {
  vf slope = vf_fma(vf_square(x), vf_splat(0.797884561f * 0.044715f), vf_splat(0.797884561f));
  return vf_gate(x, vf_tanh(vf_mul(x, slope)));
}

KERNEL_INLINE vf vf_elu(vf x) {
  /* exp(x) - 1 through tanh, which does not cancel near zero. */
  vf t = vf_tanh(vf_mul(x, vf_splat(0.5f)));
  return vf_select(vf_less(x, vf_zero()), vf_div(vf_add(t, t), vf_sub(vf_splat(1.0f), t)), x);
}

KERNEL_INLINE vf vf_hard_swish(vf x) {
  vf ramp = vf_clamp(vf_add(x, vf_splat(3.0f)), vf_zero(), vf_splat(6.0f));
  return vf_mul(x, vf_mul(ramp, vf_splat(1.0f / 6)));
}

/* x / (1 + exp(-x)). With exp(-x) = 2^n 2^f and 2^f = (p + f) / (p - f), where p is a short series
 * for f coth(f log(2) / 2), one division serves both quotients. At n = 128, 2^n is infinite. */
KERNEL_INLINE vf vf_swish(vf x) {
  static const float c[] = {-0.000922f, 0.11552443f, 2.88539008f};
  const vf bias = vf_splat(ROUNDING_BIAS + 127);
  vf power = vf_clamp(vf_mul(x, vf_splat(-1.44269504f)), vf_splat(-64.0f), vf_splat(128.0f));
  vf biased = vf_add(power, bias), f = vf_sub(power, vf_sub(biased, bias));
  vf p = vf_polynomial(vf_square(f), c, 3), below = vf_sub(p, f);
  vf scale = vf_from_bits(vi_shift_left(vf_bits(biased), 23));
  return vf_mul(x, vf_div(below, vf_fma(scale, vf_add(p, f), below)));
}

KERNEL_INLINE vf vf_prelu(vf x, vf slope) {
  return vf_select(vf_less(x, vf_zero()), vf_mul(x, slope), x);
}

KERNEL_INLINE float floor_modulo(float x, float y) {
  float rest = fmodf(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

#define EACH_VECTOR(result)                                                  \
  for (ptrdiff_t i = 0; i < vectors; i++) {                                  \
    const vf x = vf_load(a.at + i * a.step), y = vf_load(b.at + i * b.step); \
    (void)y;                                                                 \
    vf_store(out + i * LANES, result);                                       \
  }                                                                          \
  break

/* For the rare functions, which the C library computes. */
#define EACH_FLOAT(result)                                            \
  for (ptrdiff_t i = 0; i < vectors; i++) {                           \
    for (ptrdiff_t j = 0; j < LANES; j++) {                           \
      const float x = a.at[i * a.step + j], y = b.at[i * b.step + j]; \
      (void)y;                                                        \
      out[i * LANES + j] = result;                                    \
    }                                                                 \
  }                                                                   \
  break

KERNEL_INLINE void map_apply(const map_step *step, const map_operand *slots, ptrdiff_t vectors,
                             float *out) {
  const map_operand a = slots[step->operand[0]], b = slots[step->operand[1]];
  const vf zero = vf_zero(), one = vf_splat(1.0f);
  switch (step->function) {
    case FN_CAST:
      if (step->type == ELEMENT_BOOL) {
        EACH_VECTOR(vf_if_zero(x, zero, one));
      }
      EACH_VECTOR(x);
    case FN_CLAMP: {
      const vf low = vf_splat(step->alpha), high = vf_splat(step->beta);
      EACH_VECTOR(vf_clamp(x, low, high));
    }
    case FN_ABS: EACH_VECTOR(vf_abs(x));
    case FN_NEGATE: EACH_VECTOR(vf_negate(x));
    case FN_SIGN:
      EACH_VECTOR(vf_select(vf_less(zero, x), one, vf_select(vf_less(x, zero), vf_negate(one), x)));
    case FN_FLOOR: EACH_VECTOR(vf_floor(x));
    case FN_CEIL: EACH_VECTOR(vf_negate(vf_floor(vf_negate(x))));
    case FN_ROUND: EACH_VECTOR(vf_round(x));
    case FN_SQRT: EACH_VECTOR(vf_sqrt(x));
    case FN_RSQRT: EACH_VECTOR(vf_div(one, vf_sqrt(x)));
    case FN_EXP: EACH_VECTOR(vf_exp(x));
    case FN_LOG: EACH_VECTOR(vf_log(x));
    case FN_TANH: EACH_VECTOR(vf_tanh(x));
    case FN_LOGISTIC: EACH_VECTOR(vf_logistic(x));
    case FN_ERF: EACH_VECTOR(vf_erf(x));
    case FN_ERFC: EACH_VECTOR(vf_erfc(x));
    case FN_GELU: EACH_VECTOR(vf_gelu(x));
    case FN_GELU_TANH: EACH_VECTOR(vf_gelu_tanh(x));
    case FN_ELU: EACH_VECTOR(vf_elu(x));
    case FN_HARD_SWISH: EACH_VECTOR(vf_hard_swish(x));
    case FN_SWISH: EACH_VECTOR(vf_swish(x));
    case FN_SIN: EACH_FLOAT(sinf(x));
    case FN_COS: EACH_FLOAT(cosf(x));
    case FN_NOT: EACH_VECTOR(vf_sub(one, x));
    case FN_ADD: EACH_VECTOR(vf_add(x, y));
    case FN_SUB: EACH_VECTOR(vf_sub(x, y));
    case FN_AND:
    case FN_MUL: EACH_VECTOR(vf_mul(x, y));
    case FN_DIV: EACH_VECTOR(vf_div(x, y));
    case FN_MIN: EACH_VECTOR(vf_min(x, y));
    case FN_OR:
    case FN_MAX: EACH_VECTOR(vf_max(x, y));
    case FN_SQUARED_DIFFERENCE: EACH_VECTOR(vf_square(vf_sub(x, y)));
    case FN_PRELU: EACH_VECTOR(vf_prelu(x, y));
    case FN_POW: EACH_FLOAT(powf(x, y));
    case FN_FLOOR_DIV: EACH_FLOAT((float)floor((double)x / (double)y));
    case FN_FLOOR_MOD: EACH_FLOAT(floor_modulo(x, y));
    case FN_ATAN2: EACH_FLOAT(atan2f(x, y));
    case FN_EQUAL: EACH_VECTOR(vf_truth(vf_equal(x, y)));
    case FN_NOT_EQUAL: EACH_VECTOR(vf_select(vf_equal(x, y), zero, one));
    case FN_LESS: EACH_VECTOR(vf_truth(vf_less(x, y)));
    case FN_AT_MOST: EACH_VECTOR(vf_truth(vf_at_most(x, y)));
    case FN_SELECT: {
      const map_operand c = slots[step->operand[2]];
      EACH_VECTOR(vf_if_zero(x, vf_load(c.at + i * c.step), y));
    }
    case FN_QUANTIZE: {
      const vf low = vf_splat(step->alpha), high = vf_splat(step->beta);
      EACH_VECTOR(vf_quantize(x, y, low, high));
    }
    case FN_DEQUANTIZE: {
      const map_operand c = slots[step->operand[2]];
      EACH_VECTOR(vf_mul(vf_sub(x, y), vf_load(c.at + i * c.step)));
    }
    case FN_WITHIN: {
      const vf low = vf_splat(step->alpha), high = vf_splat(step->beta);
      EACH_VECTOR(vf_within(x, y, low, high));
    }
    default: break;
  }
}

#endif
