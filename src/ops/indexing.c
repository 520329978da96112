#include "ops/indexing.h"

#include <float.h>

#include "ops/backward.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

int32_t *inlay_new_indices(inlay_builder *b, int64_t count, inlay_value **indices) {
  inlay_form form = {.type = INLAY_INT32, .shape = INLAY_SHAPE(count)};
  int32_t *numbers = inlay_expect_form(b, &form) ? inlay_scratch(b, count, sizeof *numbers) : NULL;
  *indices = inlay_constant_at(b, form, numbers);
  return numbers;
}

inlay_value *inlay_positions(inlay_builder *b, int64_t count) {
  inlay_value *positions;
  int32_t *numbers = inlay_new_indices(b, count, &positions);
  for (int32_t i = 0; numbers && i < count; i++) numbers[i] = i;
  return positions;
}

static void locate_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  if (!inlay_type_is_integer(node->inputs[0]->form.type))
    inlay_expect_type(b, node->inputs[0], INLAY_INT32, "index");
  *output = (inlay_form){.type = INLAY_INT32, .shape = node->inputs[0]->form.shape};
  output->shape.rank--;
}

static void locate_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_locate, node->attrs, .items = inlay_count(node->outputs[0])});
}

static const inlay_op locate_op = {.name = "locate", .infer = locate_infer, .lower = locate_lower};

/* Merges the axes of the table that the coordinates run over, and returns its rows for them. */
static inlay_value *locate(inlay_builder *b, inlay_value **table, inlay_value *coordinates) {
  if (!inlay_expect_shape(
          b, inlay_rank(coordinates) && inlay_dim(coordinates, -1) <= inlay_rank(*table),
          "indices of shape %s do not fit a tensor with %d axes",
          inlay_shape_text(&coordinates->form.shape).text, inlay_rank(*table)))
    return &b->failed;
  locate_params p = {.type = coordinates->form.type, .rank = inlay_dim(coordinates, -1)};
  for (int axis = 0; axis < p.rank; axis++) p.size[axis] = inlay_dim(*table, axis);
  *table = inlay_merge(b, *table, 0, p.rank);
  return INLAY_APPLY(b, locate_op, p, coordinates);
}

inlay_value *inlay_gather_nd(inlay_builder *b, inlay_value *table, inlay_value *coordinates) {
  inlay_value *rows = locate(b, &table, coordinates);
  return inlay_gather(b, table, rows, 0, 0);
}

static void scatter_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *table = node->inputs[0], *rows = node->inputs[1], *updates = node->inputs[2];
  *output = table->form;
  if (*(const scatter_function *)node->attrs != SCATTER_REPLACE && output->type != INLAY_BOOL &&
      !inlay_type_is_integer(output->type))
    inlay_expect_type(b, table, INLAY_FLOAT32, "input");
  inlay_expect_type(b, rows, INLAY_INT32, "index");
  inlay_expect_type(b, updates, output->type, "update");
  inlay_shape shape = rows->form.shape;
  for (int axis = 1; axis < inlay_rank(table); axis++)
    inlay_add_axis(b, &shape, shape.rank, inlay_dim(table, axis));
  inlay_expect_shape(b, inlay_rank(table) && inlay_shape_equal(&shape, &updates->form.shape),
                     "the values are %s, but their indices need %s",
                     inlay_shape_text(&updates->form.shape).text, inlay_shape_text(&shape).text);
}

static void scatter_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_form *table = &node->inputs[0]->form;
  scatter_params p = {.function = *(const scatter_function *)node->attrs,
                      .type = table->type,
                      .element_bytes = inlay_form_element_bytes(table),
                      .rows = table->shape.dim[0],
                      .inner = inlay_shape_span(&table->shape, 1, table->shape.rank),
                      .count = inlay_count(node->inputs[1])};
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_scatter, &p, .items = 1});
}

static const inlay_op scatter_op = {.name = "scatter",
                                    .infer = scatter_infer,
                                    .lower = scatter_lower,
                                    .gradient = inlay_scatter_gradient};

inlay_value *inlay_scatter(inlay_builder *b, scatter_function function, inlay_value *table,
                           inlay_value *rows, inlay_value *updates) {
  if (function == SCATTER_SUM && table->form.type == INLAY_BOOL) function = SCATTER_MAX;
  return INLAY_APPLY(b, scatter_op, function, table, rows, updates);
}

inlay_value *inlay_scatter_nd(inlay_builder *b, scatter_function function, inlay_value *table,
                              inlay_value *coordinates, inlay_value *updates) {
  inlay_shape shape = table->form.shape;
  inlay_value *rows = locate(b, &table, coordinates);
  return inlay_reshape(b, inlay_scatter(b, function, table, rows, updates), shape);
}

inlay_value *inlay_reduce_segments(inlay_builder *b, scatter_function function, inlay_value *x,
                                   inlay_value *segments, int64_t count) {
  /* The cast to an integer saturates. */
  static const float identities[] = {
      [SCATTER_PRODUCT] = 1, [SCATTER_MAX] = -FLT_MAX, [SCATTER_MIN] = FLT_MAX};
  inlay_shape shape = INLAY_SHAPE(count);
  for (int axis = inlay_rank(segments); axis < inlay_rank(x); axis++)
    inlay_add_axis(b, &shape, shape.rank, inlay_dim(x, axis));
  inlay_value *start =
      inlay_broadcast(b, inlay_number(b, x->form.type, identities[function]), shape);
  return inlay_scatter(b, function, start, segments, x);
}

static void where_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  const where_params *p = node->attrs;
  outputs[0] = (inlay_form){.type = INLAY_INT64, .shape = INLAY_SHAPE(p->count, p->rank)};
  outputs[1].type = INLAY_INT32;
}

static void where_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_where, node->attrs, .items = 1});
}

static const inlay_op where_op = {.name = "where", .infer = where_infer, .lower = where_lower};

inlay_value *inlay_where(inlay_builder *b, inlay_value *x, inlay_value **found) {
  where_params p = {.count = inlay_count(x), .rank = inlay_rank(x)};
  for (int axis = 0; axis < p.rank; axis++) p.size[axis] = inlay_dim(x, axis);
  inlay_value *test = inlay_cast(b, x, INLAY_BOOL), *outputs[2];
  inlay_add_node(b, &where_op, &test, 1, &p, sizeof p, outputs, 2);
  *found = outputs[1];
  return outputs[0];
}
