/* Lowering a layer's three products by Winograd's method. */
#ifndef INLAY_OPS_WINOGRAD_H
#define INLAY_OPS_WINOGRAD_H

#include "ops/backward.h"
#include "plan/planner.h"

/* Whether the method applies to the layer, and pays: with a constant filter, and in training. */
bool inlay_winograd_pays(inlay_target target, const inlay_layer *layer);
bool inlay_winograd_trains(const inlay_layer *layer);

/* For a conv node, and for a conv_back. */
void inlay_lower_winograd(inlay_planner *planner, const inlay_node *node, const inlay_layer *layer);
void inlay_lower_winograd_back(inlay_planner *planner, const inlay_node *node,
                               const inlay_layer *layer);

/* For a filter_back node, whose outputs have that many chunks. */
int64_t inlay_winograd_chunks(const inlay_layer *layer);
void inlay_lower_winograd_filter_back(inlay_planner *planner, const inlay_node *node,
                                      const inlay_layer *layer);

#endif
