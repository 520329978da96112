#include "kernels/recurrence.h"
#include "kernels/items.h"

#include "kernels/simd/math.h"
#include "kernels/vector/row_range.h"
#include "kernels/vector/tiles.h"

/* One row of the batch at one step. */
typedef struct {
  float *sums; /* From the last output, for each gate. */
  const float *drive, *last_output;
  float *cells, *output;
} cell_row;

KERNEL_INLINE vf cell_activate(const cell_settings *cell, vf x) {
  return cell->tanh ? vf_tanh(x) : vf_clamp(x, vf_splat(cell->low), vf_splat(cell->high));
}

/* `left` cells of a gate, from `at` on. */
KERNEL_INLINE vf cell_gate(const cell_row *row, ptrdiff_t at, ptrdiff_t left) {
  return vf_add(vf_load_up_to(row->sums + at, left), vf_load_up_to(row->drive + at, left));
}

KERNEL_INLINE void simple_cell(const recurrence_params *p, const cell_row *row) {
  for (ptrdiff_t i = 0, left = p->cells; left > 0; i += LANES, left -= LANES)
    vf_store_up_to(row->output + i, cell_activate(&p->cell, cell_gate(row, i, left)), left);
}

KERNEL_INLINE void gru_cell(const recurrence_params *p, const cell_row *row) {
  const ptrdiff_t n = p->cells;
  for (ptrdiff_t i = 0, left = n; left > 0; i += LANES, left -= LANES) {
    vf keep = vf_logistic(cell_gate(row, GRU_KEEP * n + i, left));
    vf reset = vf_logistic(cell_gate(row, GRU_RESET * n + i, left));
    vf update = vf_tanh(vf_fma(reset, vf_load_up_to(row->sums + GRU_UPDATE * n + i, left),
                               vf_load_up_to(row->drive + GRU_UPDATE * n + i, left)));
    vf kept = vf_mul(keep, vf_load_up_to(row->last_output + i, left));
    vf_store_up_to(row->output + i, vf_fma(vf_sub(vf_splat(1.0f), keep), update, kept), left);
  }
}

KERNEL_INLINE void lstm_normalize(float *x, ptrdiff_t n, const float *scale, const float *offset) {
  vf sum = vf_zero(), squares = vf_zero();
  for (ptrdiff_t i = 0; i < n; i += LANES) sum = vf_add(sum, vf_load_up_to(x + i, n - i));
  const vf mean = vf_splat(vf_sum(sum) / (float)n);
  for (ptrdiff_t i = 0; i < n; i += LANES) {
    vf difference = vf_first(n - i, vf_sub(vf_load_up_to(x + i, n - i), mean), vf_zero());
    squares = vf_fma(difference, difference, squares);
  }
  const vf factor = vf_splat(1.0f / sqrtf(vf_sum(squares) / (float)n + 1e-8f));
  for (ptrdiff_t i = 0, left = n; left > 0; i += LANES, left -= LANES) {
    vf normal = vf_mul(vf_sub(vf_load_up_to(x + i, left), mean), factor);
    vf_store_up_to(x + i,
                   vf_fma(normal, vf_load_up_to(scale + i, left), vf_load_up_to(offset + i, left)),
                   left);
  }
}

/* Completes a gate in `sums`, all but its activation. */
KERNEL_OUTLINE const float *lstm_gate(const recurrence_params *p, void *const *buffers,
                                      const cell_row *row, int gate) {
  const ptrdiff_t n = p->cells, first = gate * n;
  const float *peepholes =
      gate == LSTM_UPDATE ? NULL : (const float *)buffers[RECURRENCE_PEEPHOLES];
  float *sums = row->sums + first;
  for (ptrdiff_t i = 0, left = n; left > 0; i += LANES, left -= LANES) {
    vf sum = cell_gate(row, first + i, left);
    if (peepholes)
      sum = vf_fma(vf_load_up_to(peepholes + first + i, left), vf_load_up_to(row->cells + i, left),
                   sum);
    vf_store_up_to(sums + i, sum, left);
  }
  if (buffers[RECURRENCE_NORM_SCALE])
    lstm_normalize(sums, n, (const float *)buffers[RECURRENCE_NORM_SCALE] + first,
                   (const float *)buffers[RECURRENCE_NORM_OFFSET] + first);
  return sums;
}

KERNEL_INLINE void lstm_cell(const recurrence_params *p, void *const *buffers,
                             const cell_row *row) {
  const cell_settings cell = p->cell;
  const float *forget = lstm_gate(p, buffers, row, LSTM_FORGET);
  const float *update = lstm_gate(p, buffers, row, LSTM_UPDATE);
  const float *input = cell.gates == LSTM_GATES ? lstm_gate(p, buffers, row, LSTM_INPUT) : NULL;
  const vf limit = vf_splat(cell.cell_limit);
  for (ptrdiff_t i = 0, left = p->cells; left > 0; i += LANES, left -= LANES) {
    vf keep = vf_logistic(vf_load_up_to(forget + i, left));
    vf take = input ? vf_logistic(vf_load_up_to(input + i, left)) : vf_sub(vf_splat(1.0f), keep);
    vf next = vf_fma(take, cell_activate(&cell, vf_load_up_to(update + i, left)),
                     vf_mul(keep, vf_load_up_to(row->cells + i, left)));
    vf_store_up_to(row->cells + i, vf_clamp(next, vf_negate(limit), limit), left);
  }
  /* Its peephole sees the new cells. */
  const float *output = lstm_gate(p, buffers, row, LSTM_OUTPUT);
  for (ptrdiff_t i = 0, left = p->cells; left > 0; i += LANES, left -= LANES) {
    vf shown = cell_activate(&cell, vf_load_up_to(row->cells + i, left));
    vf_store_up_to(row->output + i, vf_mul(vf_logistic(vf_load_up_to(output + i, left)), shown),
                   left);
  }
}

/* Returns `x` as it is, or else `out`, which may be `x`. */
KERNEL_OUTLINE const float *rounded_rows(int rounding, const float *x, ptrdiff_t rows, ptrdiff_t n,
                                         float *out) {
  if (rounding == ROUNDING_NONE) return x;
  for (ptrdiff_t first = 0; first < rows * n; first += n) {
    const row_range range = row_range_of(x + first, n, rounding == ROUNDING_ASYMMETRIC);
    for (ptrdiff_t i = first, left = n; left > 0; i += LANES, left -= LANES) {
      vf stored = vi_to_float(row_quantize(vf_load_up_to(x + i, left), &range));
      vf_store_up_to(out + i, vf_mul(vf_sub(stored, vf_splat(range.zero)), vf_splat(range.scale)),
                     left);
    }
  }
  return out;
}

/* Every other step takes the panels backwards, and so starts with those still in the cache. */
KERNEL_INLINE void recurrence_product(const product_layout *g, const float *a, const void *packed,
                                      float *c, ptrdiff_t rows, ptrdiff_t step) {
  for (ptrdiff_t i = 0; i < g->panels.panels; i++) {
    ptrdiff_t panel = step % 2 ? g->panels.panels - 1 - i : i;
    panel_cursor at = panel_at(g, panel, a, (const float *)packed, NULL, c);
    tiles_run(g, &at, rows);
  }
}

KERNEL_INLINE void recurrence_diagonal(const recurrence_params *p, const float *weights,
                                       const float *last, float *sums, ptrdiff_t rows) {
  const ptrdiff_t n = p->cells;
  for (ptrdiff_t r = 0; r < rows; r++, last += n)
    for (ptrdiff_t gate = 0; gate < p->cell.gates; gate++, sums += n)
      for (ptrdiff_t i = 0, left = n; left > 0; i += LANES, left -= LANES)
        vf_store_up_to(
            sums + i,
            vf_mul(vf_load_up_to(weights + gate * n + i, left), vf_load_up_to(last + i, left)),
            left);
}

/* The first row of the sequence that a step takes. */
KERNEL_INLINE ptrdiff_t recurrence_row(const recurrence_params *p, ptrdiff_t step) {
  return (p->cell.backward ? p->steps - 1 - step : step) * p->batch;
}

KERNEL_INLINE void recurrence_rows(const recurrence_params *p, void *const *buffers, float *scratch,
                                   ptrdiff_t first, ptrdiff_t rows, item_span steps) {
  const ptrdiff_t n = p->cells, width = p->cell.gates * n;
  const void *projection = buffers[RECURRENCE_PROJECTION];
  float *sums = scratch, *hidden = sums + rows * width, *rounded = hidden + rows * n;
  const float *last = (const float *)buffers[RECURRENCE_FIRST_OUTPUT] + first * p->outputs;
  if (steps.first)
    last = (const float *)buffers[RECURRENCE_BUFFERS] +
           (recurrence_row(p, steps.first - 1) + first) * p->outputs;
  float *cells = NULL;
  if (p->cell.kind == CELL_LSTM) {
    cells = (float *)buffers[RECURRENCE_BUFFERS + 1] + first * n;
    if (!steps.first)
      memcpy(cells, (const float *)buffers[RECURRENCE_FIRST_CELLS] + first * n,
             (size_t)(rows * n) * sizeof *cells);
  }
  for (ptrdiff_t step = steps.first; step < smaller(steps.end, p->steps); step++) {
    const ptrdiff_t at = recurrence_row(p, step) + first;
    float *output = (float *)buffers[RECURRENCE_BUFFERS] + at * p->outputs;
    if (p->diagonal)
      recurrence_diagonal(p, (const float *)buffers[RECURRENCE_WEIGHTS], last, sums, rows);
    else
      recurrence_product(&p->gates, rounded_rows(p->cell.rounding, last, rows, p->outputs, rounded),
                         buffers[RECURRENCE_WEIGHTS], sums, rows, step);
    for (ptrdiff_t r = 0; r < rows; r++) {
      const cell_row row = {sums + r * width,
                            (const float *)buffers[RECURRENCE_DRIVE] + (at + r) * width,
                            last + r * p->outputs, cells ? cells + r * n : NULL,
                            (projection ? hidden : output) + r * n};
      if (cells)
        lstm_cell(p, buffers, &row);
      else if (p->cell.kind == CELL_GRU)
        gru_cell(p, &row);
      else
        simple_cell(p, &row);
    }
    if (projection)
      recurrence_product(&p->projection, rounded_rows(p->cell.rounding, hidden, rows, n, hidden),
                         projection, output, rows, step);
    last = output;
  }
}

KERNEL_INLINE int recurrence_kernel(const recurrence_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t chain = larger(p->steps, 1);
  for (ptrdiff_t block = row_of_item(begin, chain); block * chain < end; block++)
    recurrence_rows(p, buffers, (float *)scratch, block * RECURRENCE_ROWS,
                    smaller(RECURRENCE_ROWS, p->batch - block * RECURRENCE_ROWS),
                    items_in_row(block, chain, begin, end));
  return FAULT_NONE;
}

EXPORT_KERNEL(recurrence, recurrence_params);
