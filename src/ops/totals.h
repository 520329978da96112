/* Reductions, running totals and matrix products, also for the types that have no kernel of their
 * own. Those take several elementwise steps. */
#ifndef INLAY_OPS_TOTALS_H
#define INLAY_OPS_TOTALS_H

#include "ops/reduce.h"

/* inlay_reduce(), for float64 too. */
inlay_value *inlay_reduce_any(inlay_builder *b, reduce_function function, inlay_value *x,
                              unsigned axes);

/* inlay_running_sum(), for any type of number, and for products too. */
inlay_value *inlay_accumulate(inlay_builder *b, reduce_function function, inlay_value *x, int axis,
                              bool exclusive, bool backwards);

/* inlay_matmul(), for any type of number. */
inlay_value *inlay_matmul_any(inlay_builder *b, inlay_value *x, inlay_value *y, bool x_transposed,
                              bool y_transposed);

#endif
