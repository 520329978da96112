/* The cell of an LSTM with 8-bit gates. */
#ifndef INLAY_OPS_COUPLED_CELL_H
#define INLAY_OPS_COUPLED_CELL_H

#include "graph/builder.h"
#include "kernels/coupled_cell.h"

/* Its operands are the kernel's, with the cells as [batch, cells], and its attributes are the
 * kernel's parameters, of which `cells` need not be set. */
enum { COUPLED_SUMS, COUPLED_NORM_WEIGHTS, COUPLED_NORM_OFFSETS, COUPLED_CELLS, COUPLED_INPUTS };
enum { COUPLED_HIDDEN, COUPLED_NEXT_CELLS, COUPLED_RESULTS };
extern const inlay_op inlay_op_coupled_cell;

#endif
