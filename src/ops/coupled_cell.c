#include "ops/coupled_cell.h"

#include "plan/planner.h"

static void infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  inlay_value *const *in = node->inputs;
  inlay_expect_type(b, in[COUPLED_SUMS], INLAY_INT16, "gate");
  inlay_expect_type(b, in[COUPLED_NORM_WEIGHTS], INLAY_INT16, "normalization's weight");
  inlay_expect_type(b, in[COUPLED_NORM_OFFSETS], INLAY_INT32, "bias");
  inlay_expect_type(b, in[COUPLED_CELLS], INLAY_INT16, "cell state");
  if (!inlay_expect_rank(b, in[COUPLED_CELLS], 2, "cell state")) return;
  int64_t width = COUPLED_GATES * inlay_dim(in[COUPLED_CELLS], 1);
  inlay_shape sums = INLAY_SHAPE(inlay_dim(in[COUPLED_CELLS], 0), width);
  inlay_expect_shape(b,
                     inlay_shape_equal(&in[COUPLED_SUMS]->form.shape, &sums) &&
                         inlay_count(in[COUPLED_NORM_WEIGHTS]) == width &&
                         inlay_count(in[COUPLED_NORM_OFFSETS]) == width,
                     "its gates do not fit its cell state");
  outputs[COUPLED_HIDDEN] = outputs[COUPLED_NEXT_CELLS] = in[COUPLED_CELLS]->form;
}

static void lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_value *cells = node->inputs[COUPLED_CELLS];
  coupled_cell_params p = *(const coupled_cell_params *)node->attrs;
  p.cells = inlay_dim(cells, 1);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_coupled_cell, &p, .items = inlay_dim(cells, 0)});
}

const inlay_op inlay_op_coupled_cell = {.name = "coupled_cell", .infer = infer, .lower = lower};
