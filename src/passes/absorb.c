/* A convolution computes the nodes before it along the way, where that keeps a large image from
 * being stored. Such nodes stay in the graph, marked as absorbed, and later passes leave them. */
#include "ops/pointwise.h"
#include "ops/separable.h"
#include "ops/window.h"
#include "passes/passes.h"

void inlay_absorb_producers(inlay_builder *b) {
  for (const inlay_node *node = b->graph->first; node; node = node->next) {
    if (node->op == &inlay_op_conv || node->op == &inlay_op_depthwise) inlay_absorb_separable(node);
    if (node->op == &inlay_op_conv) inlay_absorb_pointwise(node);
  }
}
