/* Ops that compare the elements of the last axis with one another. Positions are int32. */
#ifndef INLAY_OPS_ORDER_H
#define INLAY_OPS_ORDER_H

#include "graph/builder.h"

/* The `count` largest elements, from the largest down and the earliest first. A NaN is largest. */
inlay_value *inlay_top_k(inlay_builder *b, inlay_value *x, int64_t count, inlay_value **positions);

/* The distinct elements of a vector in the order that they appear, padded to its length. `which`
 * is each element's position among them, and `found` their number. */
inlay_value *inlay_unique(inlay_builder *b, inlay_value *x, inlay_value **which,
                          inlay_value **found);

#endif
