/* Gathering the rows that a mask selects. */
#include "kernels/copy.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void compact_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  const compact_params *p = node->attrs;
  inlay_expect_type(b, node->inputs[0], INLAY_FLOAT32, "matrix");
  inlay_expect_type(b, node->inputs[1], INLAY_BOOL, "mask");
  inlay_expect_shape(b, inlay_count(node->inputs[1]) == p->rows,
                     "the mask must have a bool for each row");
  outputs[COMPACT_ROWS] =
      (inlay_form){.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(p->rows, p->columns)};
  outputs[COMPACT_PLACES] = (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(p->rows)};
  outputs[COMPACT_COUNT] = (inlay_form){.type = INLAY_INT32};
}

static void compact_lower(inlay_planner *planner, const inlay_node *node) {
  const compact_params *p = node->attrs;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_compact, p, 1, .scratch_bytes = p->rows * sizeof(int32_t)});
}

static const inlay_op compact_op = {
    .name = "compact", .infer = compact_infer, .lower = compact_lower};

void inlay_compact(inlay_builder *b, inlay_value *matrix, bool transposed, inlay_value *mask,
                   bool wanted, inlay_value **outputs) {
  int64_t columns = inlay_dim(matrix, transposed ? -2 : -1),
          rows = inlay_count(matrix) / inlay_max(columns, 1);
  compact_params p = {rows, columns, transposed ? 1 : columns, transposed ? rows : 1, wanted};
  inlay_add_node(b, &compact_op, (inlay_value *[]){matrix, mask}, 2, &p, sizeof p, outputs,
                 COMPACT_OUTPUTS);
}
