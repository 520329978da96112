/* Replacing a block of a tensor. It works in place where the old tensor is no longer needed. */
#ifndef INLAY_OPS_UPDATE_H
#define INLAY_OPS_UPDATE_H

#include "graph/builder.h"

/* `starts` is the block's corner, which is moved inside `x` if need be. */
inlay_value *inlay_update_block(inlay_builder *b, inlay_value *x, inlay_value *block,
                                inlay_value *starts);

/* `row` is like `x`, but with a first axis of size 1. An index out of range is a fault. */
inlay_value *inlay_update_row(inlay_builder *b, inlay_value *x, inlay_value *row,
                              inlay_value *index);

#endif
