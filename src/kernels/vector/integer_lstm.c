#include "kernels/integer_lstm.h"
#include "kernels/items.h"

#include "kernels/q15.h"
#include "kernels/simd/words.h"

enum { NORM_FRACTION = 10 };

/* Writes whole panels of `sums`, and reads `x` up to an even depth. */
KERNEL_OUTLINE void pair_product(const int8_t *packed, const int16_t *x, ptrdiff_t depth,
                                 ptrdiff_t columns, int32_t *sums) {
  for (ptrdiff_t first = 0; first < columns; first += PAIR_COLUMNS) {
    vi totals[PAIR_COLUMNS / LANES];
    UNROLL for (int j = 0; j < PAIR_COLUMNS / LANES; j++) totals[j] = vi_splat(0);
    for (ptrdiff_t k = 0; k < depth; k += 2) {
      const vi pair = vw_splat_word((const uint8_t *)(x + k));
      UNROLL for (int j = 0; j < PAIR_COLUMNS / LANES; j++, packed += (ptrdiff_t)2 * LANES)
          totals[j] = vw_dot_pairs(totals[j], pair, vw_load_widened(packed));
    }
    UNROLL for (ptrdiff_t j = 0; j < PAIR_COLUMNS / LANES; j++)
        vw_store(sums + first + j * LANES, totals[j]);
  }
}

/* TFLite's mantissa for this has up to 29 bits, which decides how a product with it rounds. */
KERNEL_INLINE fixed_factor inverse_deviation(int64_t variance) {
  fixed_factor factor = {INT32_MAX, 0};
  if (variance <= 1) return factor;
  while (variance >> (7 - 2 * factor.exponent)) factor.exponent--;
  factor.mantissa = (int32_t)(ldexp(1 / sqrt((double)variance), 31 - factor.exponent) + 0.5);
  return factor;
}

KERNEL_INLINE void integer_normalize(const gate_scaling *scaling, int16_t *x, ptrdiff_t n,
                                     const int16_t *scale, const int32_t *offset) {
  const int64_t unit = 1 << NORM_FRACTION;
  int64_t sum = 0, squares = 0;
  for (ptrdiff_t i = 0; i < n; i++) sum += x[i], squares += (int64_t)x[i] * x[i];
  const int64_t mean = sum * unit / n;
  const int64_t variance = (squares * (unit * unit / n) - mean * mean) / (unit * unit);
  const fixed_factor inverse = inverse_deviation(variance < 1 ? scaling->flat_variance : variance);
  for (ptrdiff_t i = 0; i < n; i++) {
    const int64_t scaled = fixed_times(x[i] * unit - mean, inverse) * scale[i] + offset[i];
    x[i] = (int16_t)q15_saturate(fixed_times(fixed_shift(scaled, NORM_FRACTION), scaling->norm));
  }
}

/* One row of the batch. `centred` is a row of int8 less its zero point. */
typedef struct {
  const int32_t *drive;
  int32_t *sums;
  int16_t *gates, *centred, *cells;
} integer_row;

/* Completes a gate, all but its activation. */
KERNEL_OUTLINE const int16_t *integer_lstm_gate(const integer_lstm_params *p, void *const *buffers,
                                                const integer_row *row, int gate) {
  const gate_scaling scaling = p->scaling.gates[gate];
  const ptrdiff_t n = p->cells, first = gate * n;
  const int16_t *peepholes =
      gate == LSTM_UPDATE ? NULL : (const int16_t *)buffers[RECURRENCE_PEEPHOLES];
  for (ptrdiff_t i = 0, at = first; i < n; i++, at++) {
    int32_t sum = q15_saturate(fixed_times(row->drive[at], scaling.from_input));
    sum = q15_saturate(sum + fixed_times(row->sums[at], scaling.from_output));
    if (peepholes)
      sum =
          q15_saturate(sum + fixed_times((int64_t)peepholes[at] * row->cells[i], scaling.peephole));
    row->gates[at] = (int16_t)sum;
  }
  if (buffers[RECURRENCE_NORM_SCALE])
    integer_normalize(&scaling, row->gates + first, n,
                      (const int16_t *)buffers[RECURRENCE_NORM_SCALE] + first,
                      (const int32_t *)buffers[RECURRENCE_NORM_OFFSET] + first);
  return row->gates + first;
}

/* Updates the cells, and leaves what they show in `centred`. */
KERNEL_INLINE void integer_lstm_cell(const integer_lstm_params *p, void *const *buffers,
                                     const integer_row *row) {
  const lstm_scaling *s = &p->scaling;
  const int16_t *forget = integer_lstm_gate(p, buffers, row, LSTM_FORGET);
  const int16_t *update = integer_lstm_gate(p, buffers, row, LSTM_UPDATE);
  const int16_t *input =
      p->gates == LSTM_GATES ? integer_lstm_gate(p, buffers, row, LSTM_INPUT) : NULL;
  for (ptrdiff_t i = 0; i < p->cells; i++) {
    const int64_t keep = q15_logistic(forget[i], GATE_FRACTION);
    const int64_t take = input ? q15_logistic(input[i], GATE_FRACTION) : Q15_ONE - keep;
    const int64_t next =
        fixed_shift(keep * row->cells[i], 15) +
        fixed_shift(take * q15_tanh(update[i], GATE_FRACTION), 30 - s->cell_fraction);
    row->cells[i] = (int16_t)fixed_clip(next, s->cell_low, s->cell_high);
  }
  const int16_t *output = integer_lstm_gate(p, buffers, row, LSTM_OUTPUT);
  for (ptrdiff_t i = 0; i < p->cells; i++) {
    const int64_t shown =
        (int64_t)q15_logistic(output[i], GATE_FRACTION) * q15_tanh(row->cells[i], s->cell_fraction);
    row->centred[i] = (int16_t)fixed_clip(fixed_times(shown, s->hidden), -128 - s->hidden_zero,
                                          127 - s->hidden_zero);
  }
}

KERNEL_INLINE void integer_lstm_output(const integer_lstm_params *p, void *const *buffers,
                                       const integer_row *row, int8_t *output) {
  const lstm_scaling *s = &p->scaling;
  if (!buffers[RECURRENCE_PROJECTION]) {
    for (ptrdiff_t i = 0; i < p->cells; i++) output[i] = (int8_t)(row->centred[i] + s->hidden_zero);
    return;
  }
  const int32_t *bias = (const int32_t *)buffers[INTEGER_LSTM_BIAS];
  pair_product((const int8_t *)buffers[RECURRENCE_PROJECTION], row->centred, p->cells, p->outputs,
               row->sums);
  for (ptrdiff_t i = 0; i < p->outputs; i++) {
    const int64_t sum = fixed_times((int64_t)row->sums[i] + (bias ? bias[i] : 0), s->projection);
    output[i] = (int8_t)fixed_clip(sum + s->output_zero, s->projection_low, s->projection_high);
  }
}

KERNEL_INLINE int integer_lstm_kernel(const integer_lstm_params *p, void *const *buffers,
                                      void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t width = (ptrdiff_t)p->gates * p->cells, room = integer_lstm_width(p);
  int16_t *halves = (int16_t *)((int32_t *)scratch + room);
  integer_row row = {NULL, (int32_t *)scratch, halves, halves + room, NULL};
  memset(row.centred, 0, (size_t)room * sizeof *halves);
  const ptrdiff_t chain = larger(p->steps, 1);
  for (ptrdiff_t index = row_of_item(begin, chain); index * chain < end; index++) {
    const item_span steps = items_in_row(index, chain, begin, end);
    const int8_t *last = (const int8_t *)buffers[RECURRENCE_FIRST_OUTPUT] + index * p->outputs;
    row.cells = (int16_t *)buffers[INTEGER_LSTM_CELLS] + index * p->cells;
    if (steps.first)
      last = (const int8_t *)buffers[INTEGER_LSTM_SEQUENCE] +
             ((steps.first - 1) * p->batch + index) * p->outputs;
    else
      memcpy(row.cells, (const int16_t *)buffers[RECURRENCE_FIRST_CELLS] + index * p->cells,
             (size_t)p->cells * sizeof *row.cells);
    for (ptrdiff_t step = steps.first; step < smaller(steps.end, p->steps); step++) {
      const ptrdiff_t at = step * p->batch + index;
      int8_t *output = (int8_t *)buffers[INTEGER_LSTM_SEQUENCE] + at * p->outputs;
      row.drive = (const int32_t *)buffers[RECURRENCE_DRIVE] + at * width;
      for (ptrdiff_t i = 0; i < p->outputs; i++)
        row.centred[i] = (int16_t)(last[i] - p->scaling.output_zero);
      pair_product((const int8_t *)buffers[RECURRENCE_WEIGHTS], row.centred, p->outputs, width,
                   row.sums);
      integer_lstm_cell(p, buffers, &row);
      integer_lstm_output(p, buffers, &row, output);
      last = output;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_lstm, integer_lstm_params);
