#include "ops/movement.h"
#include "plan/planner.h"

static void bitcast_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_form *x = &node->inputs[0]->form;
  *output = (inlay_form){.type = *(const inlay_type *)node->attrs, .shape = x->shape};
  int64_t from = (int64_t)inlay_type_size(x->type), to = (int64_t)inlay_type_size(output->type);
  if (!inlay_expect_shape(
          b,
          from && to &&
              (from >= to || (x->shape.rank && inlay_dim(node->inputs[0], -1) == to / from)),
          "%s does not fill whole elements of %s", inlay_form_text(x).text,
          inlay_type_name(output->type)))
    return;
  if (from > to) inlay_add_axis(b, &output->shape, output->shape.rank, from / to);
  if (from < to) output->shape.rank--;
}

/* A copy, since bytes that are aligned for one type need not be for the other. */
static void bitcast_lower(inlay_planner *planner, const inlay_node *node) {
  if (!inlay_count(node->inputs[0])) return;
  inlay_plan_copy(planner, (inlay_copy){.element_bytes = inlay_bytes(node->inputs[0])},
                  inlay_place_of(planner, node->inputs[0]),
                  inlay_place_of(planner, node->outputs[0]));
}

static const inlay_op bitcast_op = {
    .name = "bitcast", .infer = bitcast_infer, .lower = bitcast_lower};

inlay_value *inlay_bitcast(inlay_builder *b, inlay_value *x, inlay_type type) {
  return x->form.type == type ? x : INLAY_APPLY(b, bitcast_op, type, x);
}
