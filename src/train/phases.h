/* One plan that is run in parts, so that what an early part leaves in the arena serves a later one.
 * A seam is a node that ends a part. Since passes move no work ahead of where it was written, all
 * that was added to the graph after a seam runs after it. */
#ifndef INLAY_TRAIN_PHASES_H
#define INLAY_TRAIN_PHASES_H

#include "graph/builder.h"
#include "plan/plan.h"

/* Planning either of these sets `*steps` to the number of steps up to its end. */

/* Replaces each value with a copy, which shares its place with no other. */
void inlay_copy_at_seam(inlay_builder *b, inlay_value **values, int count, int *steps);

/* The values, all float32, end to end in one vector. Where it can, they are computed there. */
inlay_value *inlay_join_at_seam(inlay_builder *b, inlay_value *const *values, int count,
                                int *steps);

/* Steps [first, end) as a plan that lives in `pool`, borrows from `whole` and has the same arena.
 * NULL if memory runs out. */
const inlay_plan *inlay_plan_part(inlay_pool *pool, const inlay_plan *whole, int first, int end);

#endif
