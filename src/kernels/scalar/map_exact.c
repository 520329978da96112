/* Elementwise programs on the types that float32 cannot hold exactly. */
#include "kernels/map.h"
#include "kernels/scalar/number.h"

enum { EXACT_BLOCK = MAP_BLOCK / 2 };

KERNEL_INLINE int64_t whole_divide(int type, int64_t x, int64_t y) {
  if (type == ELEMENT_U64) return (int64_t)((uint64_t)x / (uint64_t)y);
  return y == -1 ? whole_sub(0, x) : x / y;
}

KERNEL_INLINE int64_t whole_floor_modulo(int type, int64_t x, int64_t y) {
  if (type == ELEMENT_U64) return (int64_t)((uint64_t)x % (uint64_t)y);
  int64_t rest = y == -1 ? 0 : x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

KERNEL_INLINE int64_t whole_floor_divide(int type, int64_t x, int64_t y) {
  const int signs_differ = whole_less(type, x, 0) != whole_less(type, y, 0);
  return whole_divide(type, x, y) - (signs_differ && whole_floor_modulo(type, x, y) != 0);
}

KERNEL_INLINE double real_floor_modulo(double x, double y) {
  const double rest = fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

KERNEL_INLINE int64_t whole_power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent >>= 1, base = whole_mul(base, base))
    if (exponent & 1) result = whole_mul(result, base);
  return result;
}

KERNEL_INLINE int64_t whole_shift_right(int type, int64_t x, int64_t y) {
  int64_t most = whole_bits(type) - 1, shift = y < 0 ? 0 : y > most ? most : y;
  return type == ELEMENT_U64 ? (int64_t)((uint64_t)x >> shift) : x >> shift;
}

#define EACH_NUMBER(type, from, to, result)  \
  for (ptrdiff_t i = 0; i < count; i++) {    \
    const type x = a[i].from, y = b[i].from; \
    (void)y;                                 \
    out[i].to = (result);                    \
  }                                          \
  break
#define EACH_WHOLE(result) EACH_NUMBER(int64_t, whole, whole, result)
#define EACH_REAL(to, result) EACH_NUMBER(double, real, to, result)

KERNEL_INLINE void exact_wholes(const map_step *step, const exact_number *a, const exact_number *b,
                                ptrdiff_t count, exact_number *out) {
  const int type = step->operand_type;
  switch (step->function) {
    case FN_CAST:
      if (element_is_real(step->type)) {
        EACH_NUMBER(int64_t, whole, real, type == ELEMENT_U64 ? (double)(uint64_t)x : (double)x);
      }
      EACH_WHOLE(step->type == ELEMENT_BOOL ? x != 0 : x);
    case FN_CLAMP:
      EACH_WHOLE((float)x < step->alpha  ? (int64_t)step->alpha
                 : (float)x > step->beta ? (int64_t)step->beta
                                         : x);
    case FN_ABS: EACH_WHOLE(whole_less(type, x, 0) ? whole_sub(0, x) : x);
    case FN_NEGATE: EACH_WHOLE(whole_sub(0, x));
    case FN_SIGN: EACH_WHOLE(whole_less(type, 0, x) - whole_less(type, x, 0));
    case FN_ADD: EACH_WHOLE(whole_add(x, y));
    case FN_SUB: EACH_WHOLE(whole_sub(x, y));
    case FN_MUL: EACH_WHOLE(whole_mul(x, y));
    case FN_DIV: EACH_WHOLE(whole_divide(type, x, y));
    case FN_MIN: EACH_WHOLE(whole_less(type, x, y) ? x : y);
    case FN_MAX: EACH_WHOLE(whole_less(type, y, x) ? x : y);
    case FN_SQUARED_DIFFERENCE: EACH_WHOLE(whole_mul(whole_sub(x, y), whole_sub(x, y)));
    case FN_POW: EACH_WHOLE(whole_power(x, y));
    case FN_FLOOR_DIV: EACH_WHOLE(whole_floor_divide(type, x, y));
    case FN_FLOOR_MOD: EACH_WHOLE(whole_floor_modulo(type, x, y));
    case FN_AND: EACH_WHOLE(x & y);
    case FN_OR: EACH_WHOLE(x | y);
    case FN_XOR: EACH_WHOLE(x ^ y);
    case FN_SHIFT_RIGHT: EACH_WHOLE(whole_shift_right(type, x, y));
    case FN_EQUAL: EACH_WHOLE(x == y);
    case FN_NOT_EQUAL: EACH_WHOLE(x != y);
    case FN_LESS: EACH_WHOLE(whole_less(type, x, y));
    case FN_AT_MOST: EACH_WHOLE(!whole_less(type, y, x));
    default: break;
  }
}

KERNEL_INLINE void exact_reals(const map_step *step, const exact_number *a, const exact_number *b,
                               ptrdiff_t count, exact_number *out) {
  switch (step->function) {
    case FN_CAST:
      if (element_is_real(step->type)) {
        EACH_REAL(real, x);
      }
      EACH_REAL(whole, step->type == ELEMENT_BOOL ? x != 0 : whole_from_real(step->type, x));
    case FN_ABS: EACH_REAL(real, fabs(x));
    case FN_NEGATE: EACH_REAL(real, -x);
    case FN_SIGN: EACH_REAL(real, x > 0 ? 1 : x < 0 ? -1 : x);
    case FN_CLAMP: EACH_REAL(real, x < step->alpha ? step->alpha : x > step->beta ? step->beta : x);
    case FN_FLOOR: EACH_REAL(real, floor(x));
    case FN_CEIL: EACH_REAL(real, ceil(x));
    case FN_ROUND: EACH_REAL(real, rint(x));
    case FN_SQRT: EACH_REAL(real, sqrt(x));
    case FN_RSQRT: EACH_REAL(real, 1 / sqrt(x));
    case FN_EXP: EACH_REAL(real, exp(x));
    case FN_LOG: EACH_REAL(real, log(x));
    case FN_TANH: EACH_REAL(real, tanh(x));
    case FN_LOGISTIC: EACH_REAL(real, 1 / (1 + exp(-x)));
    case FN_ERF: EACH_REAL(real, erf(x));
    case FN_ERFC: EACH_REAL(real, erfc(x));
    case FN_ELU: EACH_REAL(real, x < 0 ? expm1(x) : x);
    case FN_SIN: EACH_REAL(real, sin(x));
    case FN_COS: EACH_REAL(real, cos(x));
    case FN_ADD: EACH_REAL(real, x + y);
    case FN_SUB: EACH_REAL(real, x - y);
    case FN_MUL: EACH_REAL(real, x * y);
    case FN_DIV: EACH_REAL(real, x / y);
    case FN_MIN: EACH_REAL(real, x < y ? x : y);
    case FN_MAX: EACH_REAL(real, x > y ? x : y);
    case FN_SQUARED_DIFFERENCE: EACH_REAL(real, (x - y) * (x - y));
    case FN_PRELU: EACH_REAL(real, x < 0 ? x * y : x);
    case FN_POW: EACH_REAL(real, pow(x, y));
    case FN_FLOOR_DIV: EACH_REAL(real, floor(x / y));
    case FN_FLOOR_MOD: EACH_REAL(real, real_floor_modulo(x, y));
    case FN_ATAN2: EACH_REAL(real, atan2(x, y));
    case FN_EQUAL: EACH_REAL(whole, x == y);
    case FN_NOT_EQUAL: EACH_REAL(whole, x != y);
    case FN_LESS: EACH_REAL(whole, x < y);
    case FN_AT_MOST: EACH_REAL(whole, x <= y);
    default: break;
  }
}

KERNEL_INLINE int exact_fault(int function, const exact_number *b, ptrdiff_t count) {
  int divides = function == FN_DIV || function == FN_FLOOR_DIV || function == FN_FLOOR_MOD;
  for (ptrdiff_t i = 0; divides && i < count; i++)
    if (b[i].whole == 0) return FAULT_DIVISION_BY_ZERO;
  for (ptrdiff_t i = 0; function == FN_POW && i < count; i++)
    if (b[i].whole < 0) return FAULT_NEGATIVE_POWER;
  return FAULT_NONE;
}

KERNEL_INLINE int exact_apply(const map_step *step, const exact_number *slots, ptrdiff_t count,
                              exact_number *out) {
  const exact_number *a = slots + (ptrdiff_t)step->operand[0] * EXACT_BLOCK;
  const exact_number *b = slots + (ptrdiff_t)step->operand[1] * EXACT_BLOCK;
  const exact_number *c = slots + (ptrdiff_t)step->operand[2] * EXACT_BLOCK;
  if (step->function == FN_SELECT) {
    for (ptrdiff_t i = 0; i < count; i++) out[i] = a[i].whole ? b[i] : c[i];
  } else if (element_is_real(step->operand_type)) {
    exact_reals(step, a, b, count, out);
  } else {
    int fault = exact_fault(step->function, b, count);
    if (fault) return fault;
    exact_wholes(step, a, b, count, out);
  }
  return FAULT_NONE;
}

/* Rounds or wraps results to their type, just as storing and loading them would. */
KERNEL_INLINE void exact_narrow(int type, exact_number *numbers, ptrdiff_t count) {
  if (type == ELEMENT_I64 || type == ELEMENT_F64 || type == ELEMENT_BOOL) return;
  union {
    float f32[EXACT_BLOCK];
    uint64_t u64[EXACT_BLOCK];
    uint32_t u32[EXACT_BLOCK];
    uint16_t u16[EXACT_BLOCK];
  } stored;
  numbers_store(type, numbers, count, &stored, 0);
  numbers_load(type, &stored, 0, 1, count, numbers);
}

KERNEL_INLINE int map_exact_kernel(const map_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  exact_number *slots = (exact_number *)scratch;
  const ptrdiff_t stop = smaller(end * MAP_BLOCK, p->count);
  for (ptrdiff_t at = begin * MAP_BLOCK; at < stop; at += EXACT_BLOCK) {
    const ptrdiff_t count = smaller(EXACT_BLOCK, stop - at);
    exact_number *slot = slots;
    UNROLL_IF_KNOWN for (int i = 0; i < p->input_count; i++, slot += EXACT_BLOCK) {
      for (ptrdiff_t done = 0; done < count;) {
        map_run run = map_run_at(p, &p->inputs[i], at + done, count - done);
        numbers_load(p->inputs[i].type, buffers[i], run.offset, !run.repeats, run.count,
                     slot + done);
        done += run.count;
      }
    }
    UNROLL_IF_KNOWN for (int i = 0; i < p->step_count; i++, slot += EXACT_BLOCK) {
      int fault = exact_apply(&p->steps[i], slots, count, slot);
      if (fault) return fault;
      if (i + 1 < p->step_count)
        exact_narrow(p->steps[i].type, slot, count);
      else
        numbers_store(p->steps[i].type, slot, count, buffers[p->input_count], at);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(map_exact, map_params);
