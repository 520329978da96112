#include "kernels/copy.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void gather_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_gather_attrs *attrs = node->attrs;
  const inlay_value *table = node->inputs[0], *indices = node->inputs[1];
  if (indices->form.type != INLAY_INT64) inlay_expect_type(b, indices, INLAY_INT32, "index");
  bool fits = attrs->batch_rank >= 0 && attrs->batch_rank <= attrs->axis &&
              attrs->batch_rank <= inlay_rank(indices);
  for (int axis = 0; fits && axis < attrs->batch_rank; axis++)
    fits = inlay_dim(table, axis) == inlay_dim(indices, axis);
  if (!inlay_expect_shape(b, fits, "the table and the indices do not share %d batch axes",
                          attrs->batch_rank))
    return;
  *output = table->form;
  inlay_shape_remove(&output->shape, attrs->axis);
  for (int axis = inlay_rank(indices) - 1; axis >= attrs->batch_rank; axis--)
    inlay_add_axis(b, &output->shape, attrs->axis, inlay_dim(indices, axis));
}

static void gather_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_gather_attrs *attrs = node->attrs;
  const inlay_form *table = &node->inputs[0]->form, *indices = &node->inputs[1]->form;
  gather_params p = {
      .outer = inlay_shape_span(&table->shape, attrs->batch_rank, attrs->axis),
      .rows = table->shape.dim[attrs->axis],
      .run = inlay_shape_span(&table->shape, attrs->axis + 1, table->shape.rank) *
             inlay_form_element_bytes(table),
      .count = inlay_shape_span(&indices->shape, attrs->batch_rank, indices->shape.rank),
      .wide_indices = indices->type == INLAY_INT64};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_gather, &p,
                               .items = inlay_shape_span(&table->shape, 0, attrs->axis)});
}

const inlay_op inlay_op_gather = {.name = "gather", .infer = gather_infer, .lower = gather_lower};

inlay_value *inlay_gather(inlay_builder *b, inlay_value *table, inlay_value *indices, int axis,
                          int batch_rank) {
  inlay_gather_attrs attrs = {axis, batch_rank};
  if (indices->form.type == INLAY_INT16) indices = inlay_cast(b, indices, INLAY_INT32);
  return INLAY_APPLY(b, inlay_op_gather, attrs, table, indices, NULL);
}
