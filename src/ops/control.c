#include "ops/control.h"

#include "plan/planner.h"

static void branch_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  const inlay_graph *graph = ((const inlay_nested *)node->attrs)->graphs[0];
  for (int i = 0; i < node->output_count; i++) outputs[i] = graph->outputs.items[i]->form;
}

const inlay_op inlay_op_branch = {
    .name = "branch", .flags = INLAY_OP_NESTS, .infer = branch_infer, .lower = inlay_plan_branch};

static void loop_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  for (int i = 0; i < node->output_count; i++) outputs[i] = node->inputs[i]->form;
}

const inlay_op inlay_op_loop = {
    .name = "loop", .flags = INLAY_OP_NESTS, .infer = loop_infer, .lower = inlay_plan_loop};
