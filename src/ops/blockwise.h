/* Ops on a matrix that is quantized in blocks. `declared` has its scales. */
#ifndef INLAY_OPS_BLOCKWISE_H
#define INLAY_OPS_BLOCKWISE_H

#include "graph/program.h"

/* x is float [..., rows, depth] and the weights are [columns, depth]. As in TFLite, each row of x
 * is first rounded to int8 by its own range, with a zero point. The bias may be NULL. */
inlay_value *inlay_blockwise_matmul(inlay_builder *b, inlay_value *x, inlay_value *weights,
                                    const inlay_tensor *declared, inlay_value *bias);

/* The rows that `indices` names, as floats. The table itself stays as it is. */
inlay_value *inlay_blockwise_rows(inlay_builder *b, inlay_value *table,
                                  const inlay_tensor *declared, inlay_value *indices);

#endif
