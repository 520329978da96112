/* An LSTM with int8 weights and outputs, and int16 gates and cells, rounded as TFLite's is. */
#ifndef INLAY_KERNELS_INTEGER_LSTM_H
#define INLAY_KERNELS_INTEGER_LSTM_H

#include "kernels/fixed_point.h"
#include "kernels/recurrence.h"

enum { GATE_FRACTION = 12 }; /* Bits, as a gate meets its activation. */

/* The first three take a sum to the gate's scale, and `norm` takes a normalized gate to 2^-12. */
typedef struct {
  fixed_factor from_input, from_output, peephole, norm;
  int32_t flat_variance; /* Stands in for a variance below 1. */
} gate_scaling;

typedef struct {
  gate_scaling gates[LSTM_GATES];
  fixed_factor hidden, projection;
  int32_t cell_fraction; /* In bits, from 9 to 15. */
  int32_t hidden_zero, output_zero;
  int32_t cell_low, cell_high, projection_low, projection_high;
} lstm_scaling;

/* The buffers are those of `recurrence` and the projection's bias, and then the same outputs. The
 * drive, the norm's offset and the bias are int32, and the peepholes and the norm's scale int16.
 * The matrices come from `pair_pack`. An item is one step of a row of the batch, whose steps are a
 * chain. */
typedef struct {
  int32_t steps, batch, cells, outputs, gates;
  lstm_scaling scaling;
} integer_lstm_params;
DECLARE_KERNEL(integer_lstm);
enum { INTEGER_LSTM_BIAS = RECURRENCE_BUFFERS, INTEGER_LSTM_SEQUENCE, INTEGER_LSTM_CELLS };

/* Buffers: int8 [columns][depth]; the same as [panel][depth / 2][PAIR_COLUMNS][2], padded with
 * zeros. An item is a panel. */
typedef struct {
  int32_t columns, depth;
} pair_pack_params;
DECLARE_KERNEL(pair_pack);
enum { PAIR_COLUMNS = 16 };

KERNEL_INLINE ptrdiff_t pair_panel_bytes(ptrdiff_t depth) {
  return (depth + depth % 2) * PAIR_COLUMNS;
}

enum { LSTM_SLACK = 32 }; /* The int16 in the widest vector. */

/* Scratch holds this many int32, and then three times as many int16. */
KERNEL_INLINE ptrdiff_t integer_lstm_width(const integer_lstm_params *p) {
  return larger(p->gates * ((ptrdiff_t)p->cells + LSTM_SLACK), (ptrdiff_t)p->outputs + LSTM_SLACK);
}

KERNEL_INLINE ptrdiff_t integer_lstm_scratch(const integer_lstm_params *p) {
  return (4 + 3 * 2) * integer_lstm_width(p);
}

/* One step of the basic LSTM. Buffers: int16 gates in this order, int16 cells; the output as uint8
 * in 128ths about 128, and the next cells. An item is a row of the batch. */
enum { BASIC_INPUT_GATE, BASIC_UPDATE_GATE, BASIC_FORGET_GATE, BASIC_OUTPUT_GATE };
typedef struct {
  int32_t cells;
} byte_cell_params;
DECLARE_KERNEL(byte_cell);
enum { BYTE_CELL_FRACTION = 11 };

#endif
