#include "ops/editing.h"

#include "kernels/text.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

static int32_t width_of(const inlay_value *strings) {
  return (int32_t)inlay_form_element_bytes(&strings->form);
}

static inlay_form strings_form(inlay_builder *b, inlay_shape shape, uint64_t longest) {
  inlay_form form = {.type = INLAY_STRING, .shape = shape};
  if (inlay_ok(b)) b->status = inlay_form_fit_strings(&form, longest, b->error);
  return form;
}

inlay_value *inlay_new_strings(inlay_builder *b, inlay_shape shape, size_t longest) {
  inlay_form form = strings_form(b, shape, longest);
  return inlay_ok(b) ? inlay_constant_at(b, form, inlay_scratch(b, inlay_form_bytes(&form), 1))
                     : &b->failed;
}

void inlay_put_string(inlay_value *strings, int64_t index, const char *text, size_t length) {
  char *cell = (char *)strings->data + index * width_of(strings);
  memcpy(cell + TEXT_HEADER, text, length);
  text_finish(cell, width_of(strings), (ptrdiff_t)length);
}

inlay_value *inlay_string(inlay_builder *b, const char *text, size_t length) {
  inlay_value *string = inlay_new_strings(b, INLAY_SCALAR, length);
  if (inlay_ok(b)) inlay_put_string(string, 0, text, length);
  return string;
}

const char *inlay_string_at(const inlay_value *strings, int64_t index, size_t *length) {
  const char *cell = (const char *)strings->data + index * width_of(strings);
  *length = text_length(cell, width_of(strings));
  return cell + TEXT_HEADER;
}

/* For an op whose attributes are its kernel's parameters, and whose items are its strings. */
static void lower_each(inlay_planner *planner, const inlay_node *node, const inlay_kernel *kernel) {
  inlay_plan_node(planner, node,
                  (inlay_call){kernel, node->attrs, .items = inlay_count(node->outputs[0])});
}

static void digits_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = (inlay_form){INLAY_STRING, node->inputs[0]->form.shape,
                         ((const digits_params *)node->attrs)->width - TEXT_HEADER};
}

static void digits_lower(inlay_planner *planner, const inlay_node *node) {
  lower_each(planner, node, &inlay_kernel_digits);
}

static const inlay_op digits_op = {.name = "digits", .infer = digits_infer, .lower = digits_lower};

inlay_value *inlay_digits(inlay_builder *b, inlay_value *x, int64_t least, bool with_zeros) {
  inlay_form form = strings_form(b, x->form.shape, inlay_max(least, MOST_DIGITS));
  digits_params p = {x->form.type == INLAY_UINT64, inlay_form_element_bytes(&form),
                     inlay_max(least, 0), with_zeros};
  if (!inlay_type_is_integer(x->form.type)) inlay_expect_type(b, x, INLAY_INT64, "input");
  return INLAY_APPLY(b, digits_op, p, inlay_cast(b, x, INLAY_INT64));
}

static void join_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_form *x = &node->inputs[0]->form, *y = &node->inputs[1]->form;
  for (int i = 0; i < 2; i++) inlay_expect_type(b, node->inputs[i], INLAY_STRING, "operand");
  *output = strings_form(b, x->shape, (uint64_t)x->string_room + y->string_room);
}

static void join_lower(inlay_planner *planner, const inlay_node *node) {
  lower_each(planner, node, &inlay_kernel_join_text);
}

static const inlay_op join_op = {.name = "join_text", .infer = join_infer, .lower = join_lower};

inlay_value *inlay_join_strings(inlay_builder *b, inlay_value *x, inlay_value *y) {
  inlay_shape shape = x->form.shape;
  (void)inlay_shape_broadcast(&x->form.shape, &y->form.shape, &shape); /* Or else y cannot be. */
  join_text_params p = {width_of(x), width_of(y)};
  x = inlay_broadcast(b, x, shape);
  y = inlay_broadcast(b, y, shape);
  return INLAY_APPLY(b, join_op, p, x, y);
}

static void translate_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_type(b, node->inputs[0], INLAY_STRING, "input");
  *output = node->inputs[0]->form;
}

static void translate_lower(inlay_planner *planner, const inlay_node *node) {
  lower_each(planner, node, &inlay_kernel_translate);
}

static const inlay_op translate_op = {
    .name = "translate", .infer = translate_infer, .lower = translate_lower};

inlay_value *inlay_translate(inlay_builder *b, inlay_value *x, const int16_t *table) {
  translate_params p = {width_of(x)};
  return INLAY_APPLY(b, translate_op, p, x,
                     inlay_constant(b, INLAY_INT16, INLAY_SHAPE(256), table));
}

static void split_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  const split_text_params *p = node->attrs;
  for (int i = 0; i < 2; i++) inlay_expect_type(b, node->inputs[i], INLAY_STRING, "operand");
  inlay_expect_shape(b, inlay_count(node->inputs[1]) == 1, "it needs one separator");
  outputs[SPLIT_PLACES] = (inlay_form){.type = INLAY_INT64, .shape = INLAY_SHAPE(p->limit, 2)};
  outputs[SPLIT_PIECES] =
      (inlay_form){INLAY_STRING, INLAY_SHAPE(p->limit), node->inputs[0]->form.string_room};
  outputs[SPLIT_SHAPE] = (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(2)};
}

static void split_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_split_text, node->attrs, .items = 1});
}

static const inlay_op split_op = {.name = "split_text", .infer = split_infer, .lower = split_lower};

/* It runs twice: first only to count. */
void inlay_split_strings(inlay_site *site, inlay_value *x, inlay_value *separator,
                         int32_t most_cuts, inlay_value **outputs) {
  inlay_builder *b = site->b;
  inlay_value *inputs[] = {x, separator};
  split_text_params p = {inlay_count(x), width_of(x), width_of(separator), most_cuts, 0};
  inlay_add_node(b, &split_op, inputs, 2, &p, sizeof p, outputs, SPLIT_OUTPUTS);
  const int32_t *counts = inlay_known_data(site, outputs[SPLIT_SHAPE]);
  if (!counts) return;
  p.limit = counts[0];
  inlay_add_node(b, &split_op, inputs, 2, &p, sizeof p, outputs, SPLIT_OUTPUTS);
  outputs[SPLIT_SHAPE] =
      inlay_constant(b, INLAY_INT64, INLAY_SHAPE(2), (int64_t[]){p.count, counts[1]});
}
