#include "passes/passes.h"

static const struct {
  const char *name;
  const inlay_rule *rules;
  void (*run)(inlay_builder *b);
} passes[] = {
    {"tracing", NULL, NULL},
    {"recognising activations", inlay_activation_rules, NULL},
    {"recognising norms", inlay_norm_rules, NULL},
    {"hoisting slices", NULL, inlay_hoist_slices},
    {"recognising attention", inlay_attention_rules, NULL},
    {"fusing epilogues", inlay_epilogue_rules, NULL},
    {"folding tables", inlay_table_rules, NULL},
    {"dropping clips", inlay_clip_rules, NULL},
    {"batching features", NULL, inlay_batch_features},
    {"fusing prologues", inlay_prologue_rules, NULL},
    {"skipping masked rows", inlay_mask_rules, NULL},
    {"fusing activations", inlay_layer_rules, NULL},
    {"fusing maps", inlay_map_rules, NULL},
    {"absorbing producers", NULL, inlay_absorb_producers},
    {"lengthening short rows", inlay_short_row_rules, NULL},
};

static void optimize_nested(inlay_builder *b) {
  inlay_graph *outer = b->graph;
  for (const inlay_node *node = outer->first; node; node = node->next) {
    for (int i = 0; node->op->flags & INLAY_OP_NESTS && i < 2; i++) {
      b->graph = ((const inlay_nested *)node->attrs)->graphs[i];
      if (b->graph) inlay_optimize(b);
    }
  }
  b->graph = outer;
}

void inlay_optimize(inlay_builder *b) {
  inlay_hoist_projections(b);
  optimize_nested(b);
  for (size_t i = 0; i < INLAY_COUNT(passes) && inlay_ok(b); i++) {
    if (passes[i].rules) inlay_apply_rules(b, passes[i].rules);
    if (passes[i].run) passes[i].run(b);
    if (!inlay_ok(b)) return;
    inlay_graph_prune(b->graph);
#ifndef NDEBUG
    inlay_graph_verify(b, passes[i].name);
#endif
  }
}
