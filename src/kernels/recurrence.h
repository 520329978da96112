/* Recurrent cells, run over a whole sequence. Sequences are [step][batch][feature]. */
#ifndef INLAY_KERNELS_RECURRENCE_H
#define INLAY_KERNELS_RECURRENCE_H

#include "kernels/matmul.h"

/* A cell has one gate, three or four of the LSTM's, or the GRU's three. */
enum { CELL_SIMPLE, CELL_LSTM, CELL_GRU };

/* The input gate is last, since a coupled LSTM lacks it. */
enum { LSTM_FORGET, LSTM_UPDATE, LSTM_OUTPUT, LSTM_INPUT, LSTM_GATES };
enum { GRU_KEEP, GRU_RESET, GRU_UPDATE, GRU_GATES };

/* How a row is rounded to 8 bits before it meets weights that were quantized. */
enum { ROUNDING_NONE, ROUNDING_SYMMETRIC, ROUNDING_ASYMMETRIC };

typedef struct {
  int32_t kind, gates, backward;
  int32_t tanh; /* The activation is tanh, or else a clamp to [low, high]. */
  float low, high;
  float cell_limit, projection_limit;
  int32_t rounding;
} cell_settings;

/* The buffers, and the inputs of the op. The drive is what the input adds to each gate, at each
 * step. The weights take the last output to the gates. Peepholes, and the scale and offset that
 * follow a normalization, are [gate][cell]. All but the first three may be absent. */
enum {
  RECURRENCE_DRIVE,
  RECURRENCE_WEIGHTS,
  RECURRENCE_FIRST_OUTPUT,
  RECURRENCE_FIRST_CELLS,
  RECURRENCE_PEEPHOLES,
  RECURRENCE_NORM_SCALE,
  RECURRENCE_NORM_OFFSET,
  RECURRENCE_PROJECTION,
  RECURRENCE_BUFFERS
};

/* The weights and the projection are packed, unless the weights are `diagonal`: [gate][cell]. The
 * outputs are the sequence and the last cells. An item is one step of RECURRENCE_ROWS rows of the
 * batch, whose steps are a chain. Scratch holds recurrence_row_floats() for each row. */
typedef struct {
  cell_settings cell;
  int32_t steps, batch, cells, outputs, diagonal;
  product_layout gates, projection;
} recurrence_params;
DECLARE_KERNEL(recurrence);
enum { RECURRENCE_ROWS = 24 };

KERNEL_INLINE ptrdiff_t recurrence_row_floats(const recurrence_params *p) {
  return (p->cell.gates + (ptrdiff_t)1) * p->cells + p->outputs;
}

#endif
