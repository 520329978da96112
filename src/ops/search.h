/* Looks up a result by the bucket that each value falls in. */
#ifndef INLAY_OPS_SEARCH_H
#define INLAY_OPS_SEARCH_H

#include "graph/builder.h"

/* Inputs: x, and three constants. The elements of x fall into equal groups, each with its own
 * increasing float32 boundaries and one more 4-byte result than those. The constants are all the
 * boundaries, all the results, and each group's number of boundaries as int32. */
enum { SEARCH_X, SEARCH_BOUNDARIES, SEARCH_RESULTS, SEARCH_LENGTHS, SEARCH_INPUTS };
extern const inlay_op inlay_op_search;
inlay_value *inlay_search(inlay_builder *b, inlay_value *const *inputs);

/* How many of `count` float32 boundaries, which may repeat and need no alignment, are at most each
 * element. A NaN counts them all. */
inlay_value *inlay_bucketize(inlay_builder *b, inlay_value *x, const void *boundaries, int count);

#endif
