/* Constant folding is the planner with no plan: there is no second evaluator to keep in step. */
#include "plan/buffers.h"

void inlay_fold_node(inlay_builder *b, inlay_node *node) {
  inlay_planner planner = {.b = b, .target = inlay_target_of(b->fold_isa), .node = node};
  node->op->lower(&planner, node);
  for (int i = 0; i < node->output_count; i++) {
    inlay_value *output = node->outputs[i];
    inlay_place place = inlay_place_of(&planner, output);
    output->place = NULL;
    if (!inlay_ok(b)) continue;
    output->data = (const char *)place.buffer->data + place.offset;
    output->borrowed = place.buffer->lasting;
  }
  for (int i = 0; i < node->input_count; i++)
    if (node->inputs[i]) node->inputs[i]->place = NULL;
}
