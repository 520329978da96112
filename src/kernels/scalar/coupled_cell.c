/* One step of an integer LSTM whose input and forget gates are coupled. */
#include "kernels/coupled_cell.h"

#include "kernels/fixed_point.h"

typedef struct {
  float mean, inverse_deviation;
} coupled_spread;

KERNEL_INLINE coupled_spread coupled_spread_of(const int16_t *x, ptrdiff_t n) {
  float sum = 0, squares = 0;
  for (ptrdiff_t i = 0; i < n; i++) {
    sum += (float)x[i];
    squares += (float)x[i] * (float)x[i];
  }
  const float mean = sum / (float)n, variance = squares / (float)n - mean * mean;
  const coupled_spread spread = {mean, 1 / sqrtf(variance > 0 ? variance : 1e-8f)};
  return spread;
}

/* Truncates, and saturates. */
KERNEL_INLINE int32_t coupled_int16(float x) {
  return x >= INT16_MAX ? INT16_MAX : x > INT16_MIN ? (int32_t)x : INT16_MIN;
}

KERNEL_INLINE int64_t coupled_times(int64_t x, int64_t y) { return fixed_shift(x * y, 15); }

KERNEL_INLINE int coupled_cell_kernel(const coupled_cell_params *p, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t n = p->cells;
  const float one = 32768, gate_one = 4096;
  for (ptrdiff_t row = begin; row < end; row++) {
    const int16_t *sums = (const int16_t *)buffers[0] + row * n * COUPLED_GATES;
    coupled_spread spreads[COUPLED_GATES];
    for (int g = 0; g < COUPLED_GATES; g++) spreads[g] = coupled_spread_of(sums + g * n, n);
    for (ptrdiff_t i = 0; i < n; i++) {
      int32_t gates[COUPLED_GATES];
      for (int g = 0; g < COUPLED_GATES; g++) {
        const ptrdiff_t k = g * n + i;
        const float normal = ((float)sums[k] - spreads[g].mean) * spreads[g].inverse_deviation;
        const float real = normal * (float)((const int16_t *)buffers[1])[k] * p->norm_scales[g] +
                           (float)((const int32_t *)buffers[2])[k] * (p->norm_scales[g] / 1024);
        const float x = (float)coupled_int16(roundf(real * gate_one)) / gate_one;
        gates[g] = coupled_int16(one * (g == COUPLED_UPDATE ? tanhf(x) : 1 / (1 + expf(-x))));
      }
      const ptrdiff_t at = row * n + i;
      const int64_t kept = coupled_times(gates[COUPLED_FORGET], ((const int16_t *)buffers[3])[at]);
      const int64_t taken = coupled_times(INT16_MAX - gates[COUPLED_FORGET], gates[COUPLED_UPDATE]);
      const int64_t cell = fixed_clip(kept + taken, p->low, p->high);
      ((int16_t *)buffers[4])[at] = (int16_t)coupled_times(
          gates[COUPLED_OUTPUT], coupled_int16(one * tanhf((float)cell / one)));
      ((int16_t *)buffers[5])[at] = (int16_t)cell;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(coupled_cell, coupled_cell_params);
