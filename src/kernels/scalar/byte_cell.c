/* The cell of the basic LSTM, in integers. */
#include "kernels/integer_lstm.h"
#include "kernels/q15.h"

KERNEL_INLINE int byte_cell_kernel(const byte_cell_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t n = p->cells;
  for (ptrdiff_t row = begin; row < end; row++) {
    const int16_t *gate = (const int16_t *)buffers[0] + row * n * LSTM_GATES;
    for (ptrdiff_t at = row * n; at < (row + 1) * n; at++, gate++) {
      const int32_t taken = q15_times(q15_logistic(gate[BASIC_INPUT_GATE * n], GATE_FRACTION),
                                      q15_tanh(gate[BASIC_UPDATE_GATE * n], GATE_FRACTION));
      const int32_t kept = q15_times(q15_logistic(gate[BASIC_FORGET_GATE * n], GATE_FRACTION),
                                     ((const int16_t *)buffers[1])[at]);
      const int64_t cell = q15_saturate(fixed_shift(taken, 15 - BYTE_CELL_FRACTION) + kept);
      const int32_t shown = q15_times(q15_logistic(gate[BASIC_OUTPUT_GATE * n], GATE_FRACTION),
                                      q15_tanh(q15_saturate(2 * cell), BYTE_CELL_FRACTION + 1));
      ((uint8_t *)buffers[2])[at] = (uint8_t)(128 + fixed_clip(fixed_shift(shown, 8), -128, 127));
      ((int16_t *)buffers[3])[at] = (int16_t)cell;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(byte_cell, byte_cell_params);
