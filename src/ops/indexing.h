/* Reading and writing at positions that are data. The last axis of `coordinates` runs over the
 * first axes of a table. */
#ifndef INLAY_OPS_INDEXING_H
#define INLAY_OPS_INDEXING_H

#include "graph/builder.h"
#include "kernels/indexing.h"

/* Makes a constant int32 vector for the caller to fill in at once. NULL on failure. */
int32_t *inlay_new_indices(inlay_builder *b, int64_t count, inlay_value **indices);

/* 0, 1, 2... as int32. */
inlay_value *inlay_positions(inlay_builder *b, int64_t count);

inlay_value *inlay_gather_nd(inlay_builder *b, inlay_value *table, inlay_value *coordinates);

/* The table after each update in turn. The shape of `rows`, which are int32, starts that of the
 * updates, and a negative one drops its update. The sum of bools is whether any is true. */
inlay_value *inlay_scatter(inlay_builder *b, scatter_function function, inlay_value *table,
                           inlay_value *rows, inlay_value *updates);
inlay_value *inlay_scatter_nd(inlay_builder *b, scatter_function function, inlay_value *table,
                              inlay_value *coordinates, inlay_value *updates);

/* Combines the parts of x that share a segment. One with no parts has the function's identity. */
inlay_value *inlay_reduce_segments(inlay_builder *b, scatter_function function, inlay_value *x,
                                   inlay_value *segments, int64_t count);

/* The int64 coordinates of the elements that are not zero, followed by enough rows of zeros for
 * all the others. `found` is their number, as int32. */
inlay_value *inlay_where(inlay_builder *b, inlay_value *x, inlay_value **found);

#endif
