#include "ops/check.h"

#include "plan/planner.h"

static void check_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_type(b, node->inputs[0], INLAY_BOOL, "condition");
  output->type = INLAY_BOOL;
}

static void check_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_check, node->attrs, .items = 1});
}

const inlay_op inlay_op_check = {
    .name = "check", .flags = INLAY_OP_CHECKS, .infer = check_infer, .lower = check_lower};

void inlay_check(inlay_builder *b, inlay_value *holds, int fault) {
  check_params p = {inlay_count(holds), fault};
  INLAY_APPLY(b, inlay_op_check, p, holds);
}
