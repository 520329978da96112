/* A float RNN, LSTM or GRU over a sequence, as one node however long that is. */
#ifndef INLAY_OPS_RECURRENCE_H
#define INLAY_OPS_RECURRENCE_H

#include "graph/builder.h"
#include "kernels/recurrence.h"

/* The inputs are the kernel's buffers, and then two that are packed with their matrices. The drive
 * is [steps, batch, gates * cells]. The weights are [gates * cells, outputs], or a vector if they
 * are diagonal, and the projection is [outputs, cells]. The rest may have any shape of the right
 * size. */
enum { RECURRENCE_BIAS = RECURRENCE_BUFFERS, RECURRENCE_PROJECTION_BIAS, RECURRENCE_INPUTS };

/* The sequence is [steps, batch, outputs]. The others have the shapes of the first ones. */
typedef struct inlay_recurrence {
  inlay_value *sequence, *last_output, *last_cells;
} inlay_recurrence;

inlay_recurrence inlay_recur(inlay_builder *b, cell_settings cell, inlay_value *const *inputs);

#endif
