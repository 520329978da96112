#include "ops/control.h"

#include "ops/backward.h"
#include "plan/planner.h"

static void branch_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  const inlay_graph *graph = ((const inlay_nested *)node->attrs)->graphs[0];
  for (int i = 0; i < node->output_count; i++) outputs[i] = graph->outputs.items[i]->form;
}

const inlay_op inlay_op_branch = {.name = "branch",
                                  .flags = INLAY_OP_NESTS,
                                  .infer = branch_infer,
                                  .lower = inlay_plan_branch,
                                  .gradient = inlay_branch_gradient};

static void loop_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  for (int i = 0; i < node->output_count; i++) outputs[i] = node->inputs[i]->form;
}

static void loop_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  (void)node, (void)g;
  inlay_refuse_gradient(b, "the number of its turns depends on data");
}

const inlay_op inlay_op_loop = {.name = "loop",
                                .flags = INLAY_OP_NESTS,
                                .infer = loop_infer,
                                .lower = inlay_plan_loop,
                                .gradient = loop_gradient};
