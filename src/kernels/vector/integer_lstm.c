#include "kernels/integer_lstm.h"
#include "kernels/items.h"

#include "kernels/simd/fixed.h"
#include "kernels/simd/narrow.h"
#include "kernels/vector/q15.h"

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
    x[i] = (int16_t)fixed_clip(fixed_times(fixed_shift(scaled, NORM_FRACTION), scaling->norm),
                               INT16_MIN, INT16_MAX);
  }
}

KERNEL_INLINE vi halves_at(const int16_t *row, ptrdiff_t at) {
  return narrow_load(ELEMENT_I16, row, at, LANES);
}

/* One row of the batch. `centred` is a row of int8 less its zero point. All but the drive are in
 * scratch, with room for a whole vector past their ends. */
typedef struct {
  const int32_t *drive;
  int32_t *sums;
  int16_t *gates, *centred, *cells;
} integer_row;

/* sum + x * factor, which saturates as an int16. */
KERNEL_INLINE vi integer_lstm_add(vi sum, vi x, fixed_factor factor) {
  const vi term = vi_clip(vi_fixed_times(x, factor), -UINT16_MAX, UINT16_MAX);
  return vi_clip(vi_add(sum, term), INT16_MIN, INT16_MAX);
}

/* Completes a gate, with its activation. */
KERNEL_OUTLINE int16_t *integer_lstm_gate(const integer_lstm_params *p, void *const *buffers,
                                          const integer_row *row, int gate) {
  const gate_scaling scaling = p->scaling.gates[gate];
  const ptrdiff_t n = p->cells, first = gate * n;
  const void *peepholes = gate == LSTM_UPDATE ? NULL : buffers[RECURRENCE_PEEPHOLES];
  int16_t *out = row->gates + gate * (n + LSTM_SLACK);
  for (ptrdiff_t i = 0; i < n; i += LANES) {
    vi sum = vi_fixed_times(vi_load_up_to(row->drive + first + i, n - i), scaling.from_input);
    sum = integer_lstm_add(vi_clip(sum, INT16_MIN, INT16_MAX), vw_load(row->sums + first + i),
                           scaling.from_output);
    if (peepholes)
      sum = integer_lstm_add(sum,
                             vw_multiply(narrow_load(ELEMENT_I16, peepholes, first + i, n - i),
                                         halves_at(row->cells, i)),
                             scaling.peephole);
    narrow_store(ELEMENT_I16, out, i, sum, LANES);
  }
  if (buffers[RECURRENCE_NORM_SCALE])
    integer_normalize(&scaling, out, n, (const int16_t *)buffers[RECURRENCE_NORM_SCALE] + first,
                      (const int32_t *)buffers[RECURRENCE_NORM_OFFSET] + first);
  q15_squash(out, n, GATE_FRACTION, gate == LSTM_UPDATE, out);
  return out;
}

/* Updates the cells, and leaves what they show in `centred`. */
KERNEL_INLINE void integer_lstm_cell(const integer_lstm_params *p, void *const *buffers,
                                     const integer_row *row) {
  const lstm_scaling *s = &p->scaling;
  const int16_t *forget = integer_lstm_gate(p, buffers, row, LSTM_FORGET);
  const int16_t *update = integer_lstm_gate(p, buffers, row, LSTM_UPDATE);
  const int16_t *input =
      p->gates == LSTM_GATES ? integer_lstm_gate(p, buffers, row, LSTM_INPUT) : NULL;
  for (ptrdiff_t i = 0; i < p->cells; i += LANES) {
    const vi keep = halves_at(forget, i);
    const vi take = input ? halves_at(input, i) : vi_sub(vi_splat(Q15_ONE), keep);
    const vi next =
        vi_add(vi_fixed_shift(vw_multiply(keep, halves_at(row->cells, i)), 15),
               vi_fixed_shift(vw_multiply(take, halves_at(update, i)), 30 - s->cell_fraction));
    narrow_store(ELEMENT_I16, row->cells, i, vi_clip(next, s->cell_low, s->cell_high), LANES);
  }
  q15_squash(row->cells, p->cells, s->cell_fraction, 1, row->centred);
  const int16_t *output = integer_lstm_gate(p, buffers, row, LSTM_OUTPUT);
  for (ptrdiff_t i = 0; i < p->cells; i += LANES) {
    const vi shown =
        vi_fixed_times(vw_multiply(halves_at(output, i), halves_at(row->centred, i)), s->hidden);
    narrow_store(ELEMENT_I16, row->centred, i,
                 vi_clip(shown, -128 - s->hidden_zero, 127 - s->hidden_zero), LANES);
  }
}

KERNEL_INLINE void integer_lstm_output(const integer_lstm_params *p, void *const *buffers,
                                       const integer_row *row, int8_t *output) {
  const lstm_scaling *s = &p->scaling;
  if (!buffers[RECURRENCE_PROJECTION]) {
    for (ptrdiff_t i = 0; i < p->cells; i += LANES)
      narrow_store(ELEMENT_I8, output, i,
                   vi_add(halves_at(row->centred, i), vi_splat(s->hidden_zero)), p->cells - i);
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
  integer_row row = {NULL, (int32_t *)scratch, halves, halves + room, halves + 2 * room};
  memset(scratch, 0, (size_t)integer_lstm_scratch(p));
  const ptrdiff_t chain = larger(p->steps, 1);
  for (ptrdiff_t index = row_of_item(begin, chain); index * chain < end; index++) {
    const item_span steps = items_in_row(index, chain, begin, end);
    const int8_t *last = (const int8_t *)buffers[RECURRENCE_FIRST_OUTPUT] + index * p->outputs;
    int16_t *cells = (int16_t *)buffers[INTEGER_LSTM_CELLS] + index * p->cells;
    const int16_t *first_cells =
        (const int16_t *)buffers[RECURRENCE_FIRST_CELLS] + index * p->cells;
    memcpy(row.cells, steps.first ? cells : first_cells, (size_t)p->cells * sizeof *cells);
    if (steps.first)
      last = (const int8_t *)buffers[INTEGER_LSTM_SEQUENCE] +
             ((steps.first - 1) * p->batch + index) * p->outputs;
    for (ptrdiff_t step = steps.first; step < smaller(steps.end, p->steps); step++) {
      const ptrdiff_t at = step * p->batch + index;
      int8_t *output = (int8_t *)buffers[INTEGER_LSTM_SEQUENCE] + at * p->outputs;
      row.drive = (const int32_t *)buffers[RECURRENCE_DRIVE] + at * width;
      for (ptrdiff_t i = 0; i < p->outputs; i += LANES) {
        const vi stored = narrow_load(ELEMENT_I8, last, i, p->outputs - i);
        narrow_store(ELEMENT_I16, row.centred, i, vi_sub(stored, vi_splat(p->scaling.output_zero)),
                     LANES);
      }
      pair_product((const int8_t *)buffers[RECURRENCE_WEIGHTS], row.centred, p->outputs, width,
                   row.sums);
      integer_lstm_cell(p, buffers, &row);
      integer_lstm_output(p, buffers, &row, output);
      last = output;
    }
    memcpy(cells, row.cells, (size_t)p->cells * sizeof *cells);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_lstm, integer_lstm_params);
