/* Taking the rows of a table at given indices. */
#include "kernels/backward.h"
#include "kernels/copy.h"
#include "ops/backward.h"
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
  /* An empty result may have any number of runs. */
  if (!inlay_count(node->outputs[0])) return;
  int64_t runs = inlay_shape_span(&table->shape, 0, attrs->axis) * p.count;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_gather, &p, runs, .effort = inlay_copy_effort(runs, p.run)});
}

static void gather_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const inlay_gather_attrs *attrs = node->attrs;
  const inlay_value *table = node->inputs[0];
  inlay_value *dy = inlay_gradient_of(g, node->outputs[0]), *addend = inlay_take_gradient(g, table);
  inlay_add_gradient(g, table,
                     inlay_ungather(b, dy, node->inputs[1], addend, table->form.shape, attrs->axis,
                                    attrs->batch_rank));
}

const inlay_op inlay_op_gather = {
    .name = "gather", .infer = gather_infer, .lower = gather_lower, .gradient = gather_gradient};

inlay_value *inlay_gather(inlay_builder *b, inlay_value *table, inlay_value *indices, int axis,
                          int batch_rank) {
  inlay_gather_attrs attrs = {axis, batch_rank};
  if (indices->form.type == INLAY_INT16) indices = inlay_cast(b, indices, INLAY_INT32);
  return INLAY_APPLY(b, inlay_op_gather, attrs, table, indices, NULL);
}

typedef struct {
  inlay_gather_attrs gather;
  inlay_shape shape;
} ungather_attrs;

static void ungather_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output =
      (inlay_form){.type = INLAY_FLOAT32, .shape = ((const ungather_attrs *)node->attrs)->shape};
}

static void ungather_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_gather_attrs *attrs = node->attrs;
  const inlay_shape *table = &node->outputs[0]->form.shape;
  const inlay_form *indices = &node->inputs[1]->form;
  gather_back_params p = {
      .outer = inlay_shape_span(table, attrs->batch_rank, attrs->axis),
      .rows = table->dim[attrs->axis],
      .inner = inlay_shape_span(table, attrs->axis + 1, table->rank),
      .count = inlay_shape_span(&indices->shape, attrs->batch_rank, indices->shape.rank),
      .wide_indices = indices->type == INLAY_INT64};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_gather_back, &p,
                               inlay_shape_span(table, 0, attrs->axis), .in_place = 1u << 2});
}

static const inlay_op ungather_op = {
    .name = "gather_back", .infer = ungather_infer, .lower = ungather_lower};

inlay_value *inlay_ungather(inlay_builder *b, inlay_value *dy, inlay_value *indices,
                            inlay_value *addend, inlay_shape shape, int axis, int batch_rank) {
  ungather_attrs attrs = {{axis, batch_rank}, shape};
  return INLAY_APPLY(b, ungather_op, attrs, dy, indices, addend);
}
