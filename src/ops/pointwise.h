/* Lowering a pointwise convolution with what makes its image, as kernels/pointwise.h has it. */
#ifndef INLAY_OPS_POINTWISE_H
#define INLAY_OPS_POINTWISE_H

#include "plan/planner.h"

/* For a conv node: marks what it can make of its own image as absorbed. */
void inlay_absorb_pointwise(const inlay_node *node);

/* False, adding nothing, if a plain matmul does as well. */
bool inlay_lower_pointwise(inlay_planner *planner, const inlay_node *node);

#endif
