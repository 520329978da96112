/* Lowering a depthwise convolution together with its neighbours, as kernels/separable.h has it. */
#ifndef INLAY_OPS_SEPARABLE_H
#define INLAY_OPS_SEPARABLE_H

#include "plan/planner.h"

/* Marks the producer of the node's image as absorbed, if the two are better done as one. The node
 * is a conv or a depthwise. */
void inlay_absorb_separable(const inlay_node *node);

/* For a node that has absorbed its neighbour in that way, and is not absorbed itself. */
void inlay_lower_separable(inlay_planner *planner, const inlay_node *node);

#endif
