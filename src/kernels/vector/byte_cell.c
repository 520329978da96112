/* One step of the basic LSTM. */
#include "kernels/integer_lstm.h"
#include "kernels/vector/q15.h"

/* `count` cells, no more than a vector holds. `gate` is the first one's first gate. */
KERNEL_INLINE void byte_cell_vector(const int16_t *gate, ptrdiff_t cells, ptrdiff_t count,
                                    const int16_t *last, uint8_t *shown, int16_t *next) {
  int16_t gates[LSTM_GATES][2 * LANES] = {{0}}, row[2 * LANES] = {0};
  for (int i = 0; i < LSTM_GATES; i++) {
    memcpy(gates[i], gate + i * cells, (size_t)count * sizeof *gate);
    q15_squash(gates[i], count, GATE_FRACTION, i == BASIC_UPDATE_GATE, gates[i]);
  }
  memcpy(row, last, (size_t)count * sizeof *last);
  vw_store(gates[BASIC_INPUT_GATE],
           vw_times(vw_load(gates[BASIC_INPUT_GATE]), vw_load(gates[BASIC_UPDATE_GATE])));
  vw_store(row, vw_times(vw_load(gates[BASIC_FORGET_GATE]), vw_load(row)));
  for (ptrdiff_t i = 0; i < count; i++) {
    const int64_t taken = fixed_shift(gates[BASIC_INPUT_GATE][i], 15 - BYTE_CELL_FRACTION);
    next[i] = row[i] = (int16_t)fixed_clip(taken + row[i], INT16_MIN, INT16_MAX);
  }
  vw_store(row, q15_double(vw_load(row)));
  q15_squash(row, count, BYTE_CELL_FRACTION + 1, 1, row);
  vw_store(row, vw_times(vw_load(gates[BASIC_OUTPUT_GATE]), vw_load(row)));
  for (ptrdiff_t i = 0; i < count; i++)
    shown[i] = (uint8_t)(128 + fixed_clip(fixed_shift(row[i], 8), -128, 127));
}

KERNEL_INLINE int byte_cell_kernel(const byte_cell_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t n = p->cells, step = VECTOR_BYTES / 2;
  for (ptrdiff_t row = begin; row < end; row++) {
    for (ptrdiff_t i = 0, at = row * n; i < n; i += step, at += step)
      byte_cell_vector((const int16_t *)buffers[0] + row * n * LSTM_GATES + i, n,
                       smaller(step, n - i), (const int16_t *)buffers[1] + at,
                       (uint8_t *)buffers[2] + at, (int16_t *)buffers[3] + at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(byte_cell, byte_cell_params);
