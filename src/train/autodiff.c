#include "train/autodiff.h"

#include "graph/gradient.h"
#include "passes/passes.h"

void inlay_fuse_layers(inlay_builder *b) {
  const inlay_rule *const lists[] = {inlay_epilogue_rules, inlay_prologue_rules};
  for (size_t i = 0; i < INLAY_COUNT(lists) && inlay_ok(b); i++) {
    inlay_apply_rules(b, lists[i]);
    if (inlay_ok(b)) inlay_graph_prune(b->graph);
  }
}

void inlay_differentiate(inlay_builder *b, inlay_value *const *outputs, inlay_value *const *seeds,
                         int output_count, inlay_value *const *weights, inlay_value **gradients,
                         int weight_count) {
  inlay_backpropagate(b, outputs, seeds, output_count, weights, gradients, weight_count);
}
