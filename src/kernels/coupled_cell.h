/* One step of an LSTM cell whose input gate is one minus its forget gate, in int16. */
#ifndef INLAY_KERNELS_COUPLED_CELL_H
#define INLAY_KERNELS_COUPLED_CELL_H

#include "kernels/kernel.h"

enum { COUPLED_FORGET, COUPLED_UPDATE, COUPLED_OUTPUT, COUPLED_GATES };

/* Buffers: int16 gates [batch][gate][cell], yet to be normalized; the int16 weights and the int32
 * offsets of that, [gate][cell]; the cells; the hidden values, and the next cells. Those last three
 * are int16 in 2^-15ths. An item is a row of the batch. */
typedef struct {
  int32_t cells, low, high;
  float norm_scales[COUPLED_GATES]; /* Of the weights. The offsets' are 1024 times finer. */
} coupled_cell_params;
DECLARE_KERNEL(coupled_cell);

#endif
