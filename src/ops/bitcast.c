/* Reading a tensor's bytes as another type. */
#include "ops/movement.h"
#include "plan/planner.h"

static void bitcast_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_form *x = &node->inputs[0]->form;
  *output = *(const inlay_form *)node->attrs;
  if (inlay_expect_form(b, output))
    inlay_expect_shape(b, inlay_form_bytes(output) == inlay_form_bytes(x), "%s does not fill %s",
                       inlay_form_text(x).text, inlay_form_text(output).text);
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

inlay_value *inlay_reinterpret(inlay_builder *b, inlay_value *x, inlay_form form) {
  return INLAY_APPLY(b, bitcast_op, form, x);
}

inlay_value *inlay_bitcast(inlay_builder *b, inlay_value *x, inlay_type type) {
  if (x->form.type == type) return x;
  inlay_form form = {.type = type, .shape = x->form.shape};
  int64_t from = (int64_t)inlay_type_size(x->form.type), to = (int64_t)inlay_type_size(type);
  if (!from || !to || (from < to && !(inlay_rank(x) && inlay_dim(x, -1) == to / from)))
    return inlay_refuse(b, INLAY_BAD_SHAPE, "%s does not fill whole elements of %s",
                        inlay_form_text(&x->form).text, inlay_type_name(type));
  if (from > to) inlay_add_axis(b, &form.shape, form.shape.rank, from / to);
  if (from < to) form.shape.rank--;
  return inlay_reinterpret(b, x, form);
}
