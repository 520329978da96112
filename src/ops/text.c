#include "ops/text.h"

#include "kernels/text.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "ops/shaping.h"
#include "plan/planner.h"

/* Each cell becomes a last axis of int32. */
static inlay_value *as_words(inlay_builder *b, inlay_value *x) {
  inlay_form form = {.type = INLAY_INT32, .shape = x->form.shape};
  inlay_add_axis(b, &form.shape, form.shape.rank, inlay_form_element_bytes(&x->form) / 4);
  return inlay_reinterpret(b, x, form);
}

static inlay_value *widen(inlay_builder *b, inlay_value *x, int32_t room) {
  inlay_form form = x->form;
  inlay_padding padding = {.after = {0, (room - form.string_room) / 4}};
  form.string_room = room;
  x = as_words(b, inlay_merge(b, x, 0, inlay_rank(x)));
  return inlay_reinterpret(b, inlay_pad(b, x, inlay_number(b, INLAY_INT32, 0), padding), form);
}

void inlay_match_strings(inlay_builder *b, inlay_value **values, int count) {
  int32_t room = 0;
  for (int i = 0; i < count; i++)
    if (values[i]) room = inlay_max(room, values[i]->form.string_room);
  for (int i = 0; i < count; i++)
    if (values[i] && values[i]->form.type == INLAY_STRING && values[i]->form.string_room < room)
      values[i] = widen(b, values[i], room);
}

inlay_value *inlay_equal_strings(inlay_builder *b, inlay_value *x, inlay_value *y) {
  inlay_value *sides[] = {x, y};
  for (int i = 0; i < 2; i++) inlay_expect_type(b, sides[i], INLAY_STRING, "operand");
  inlay_match_strings(b, sides, 2);
  for (int i = 0; i < 2; i++) sides[i] = as_words(b, sides[i]);
  inlay_value *words = inlay_binary(b, FN_EQUAL, sides[0], sides[1]);
  if (!inlay_ok(b)) return &b->failed;
  inlay_shape shape = words->form.shape;
  inlay_shape_remove(&shape, shape.rank - 1);
  return inlay_reshape(b, inlay_reduce(b, REDUCE_MIN, words, 1u << shape.rank), shape);
}

inlay_value *inlay_select_strings(inlay_builder *b, inlay_value *test, inlay_value *x,
                                  inlay_value *y) {
  inlay_value *sides[] = {x, y};
  for (int i = 0; i < 2; i++) inlay_expect_type(b, sides[i], INLAY_STRING, "operand");
  inlay_match_strings(b, sides, 2);
  inlay_value *words =
      inlay_select(b, inlay_expand(b, test, -1), as_words(b, sides[0]), as_words(b, sides[1]));
  if (!inlay_ok(b)) return &b->failed;
  inlay_form form = {INLAY_STRING, words->form.shape, sides[0]->form.string_room};
  inlay_shape_remove(&form.shape, form.shape.rank - 1);
  return inlay_reinterpret(b, words, form);
}

inlay_value *inlay_string_lengths(inlay_builder *b, inlay_value *x) {
  if (!inlay_expect_type(b, x, INLAY_STRING, "input")) return &b->failed;
  return inlay_reshape(b, inlay_slice(b, as_words(b, inlay_flatten(b, x)), 1, 0, 1), x->form.shape);
}

static void skip_gram_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const skip_gram_params *p = node->attrs;
  inlay_expect_shape(b, inlay_count(node->inputs[0]) > 0, "there is no sentence to split");
  *output = p->counts ? (inlay_form){.type = INLAY_INT32} : node->inputs[0]->form;
  if (!p->counts) output->shape = INLAY_SHAPE(p->limit);
}

static void skip_gram_lower(inlay_planner *planner, const inlay_node *node) {
  size_t scratch = 3 * sizeof(int32_t) * skip_gram_words(node->attrs);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_skip_gram, node->attrs, 1, .scratch_bytes = scratch});
}

static const inlay_op skip_gram_op = {
    .name = "skip_gram", .infer = skip_gram_infer, .lower = skip_gram_lower};

inlay_value *inlay_skip_grams(inlay_site *site, inlay_value *sentence, int32_t size,
                              int32_t most_skipped, bool shorter_too) {
  inlay_builder *b = site->b;
  if (!inlay_expect_type(b, sentence, INLAY_STRING, "input")) return &b->failed;
  int32_t width = inlay_form_element_bytes(&sentence->form);
  /* Counting stops at the first number that makes too large a tensor. */
  skip_gram_params p = {width,       size,           most_skipped,
                        shorter_too, .counts = true, .limit = INLAY_MAX_TENSOR_BYTES / width + 1};
  const int32_t *count = inlay_known_data(site, INLAY_APPLY(b, skip_gram_op, p, sentence));
  if (!count) return &b->failed;
  p.counts = false;
  p.limit = *count;
  return INLAY_APPLY(b, skip_gram_op, p, sentence);
}
