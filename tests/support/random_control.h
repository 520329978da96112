/* Seeded programs of nested branches and loops, whose values are swapped, aliased, joined, updated
 * and kept in a variable: all that could confuse the planning of their memory. */
#ifndef SUPPORT_RANDOM_CONTROL_H
#define SUPPORT_RANDOM_CONTROL_H

#include "support/control.h"

/* With `opaque_shapes`, some shapes are computed from an input. */
void add_random_control(subgraph *g, uint32_t seed, bool opaque_shapes);

#endif
