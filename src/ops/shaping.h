/* NumPy's ways to reshape, join and make tensors. An `int64_t axis` may count from the end. */
#ifndef INLAY_OPS_SHAPING_H
#define INLAY_OPS_SHAPING_H

#include "graph/program.h"
#include "ops/movement.h"

/* Of any type. */
inlay_value *inlay_zeros_of(inlay_builder *b, inlay_form form);

inlay_value *inlay_flatten(inlay_builder *b, inlay_value *x);
inlay_value *inlay_expand(inlay_builder *b, inlay_value *x, int64_t axis);

/* Drops the axes of size 1 that are listed, or all of them if none is. */
inlay_value *inlay_squeeze(inlay_builder *b, inlay_value *x, const int64_t *axes, int count);

/* Drops the axes of size 1 that have a bit in `axes`. */
inlay_value *inlay_drop_axes(inlay_builder *b, inlay_value *x, unsigned axes);

/* Along an axis that the pieces have, or a new one. Both overwrite the list. */
inlay_value *inlay_join(inlay_builder *b, inlay_value **pieces, int count, int64_t axis);
inlay_value *inlay_stack(inlay_builder *b, inlay_value **pieces, int count, int64_t axis);

/* Returns the first piece. */
inlay_value *inlay_unstack(inlay_builder *b, inlay_value *x, int64_t axis, inlay_value **pieces,
                           int count);

/* The inputs are indices, the number of classes, and the values for on and off. */
inlay_value *inlay_one_hot(inlay_site *site, int64_t axis);

/* Reads input 1 as axes of input 0, and gives a bit for each. */
unsigned inlay_known_axes(inlay_site *site);

/* Reads input `index` as the padding before and after each of `count` axes, from `first` on. */
inlay_padding inlay_known_padding(inlay_site *site, int index, int first, int count);

/* The value of an int32 that decides a shape. */
int64_t inlay_known_count(inlay_site *site, inlay_value *number);

#endif
