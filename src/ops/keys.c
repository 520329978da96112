#include "ops/keys.h"

#include "kernels/keys.h"
#include "ops/shaping.h"
#include "plan/planner.h"

static key_layout layout_of(const inlay_value *keys) {
  return (key_layout){keys->form.type == INLAY_STRING, inlay_form_element_bytes(&keys->form)};
}

static bool expect_keys(inlay_builder *b, const inlay_value *keys) {
  inlay_type type = keys->form.type;
  return type == INLAY_STRING || type == INLAY_INT32
             ? inlay_ok(b)
             : inlay_expect_type(b, keys, INLAY_INT64, "key");
}

static void order_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  expect_keys(b, node->inputs[0]);
  outputs[0] =
      (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(inlay_count(node->inputs[0]))};
  outputs[1].type = INLAY_INT32;
}

static void order_lower(inlay_planner *planner, const inlay_node *node) {
  order_keys_params p = {layout_of(node->inputs[0]), inlay_count(node->inputs[0])};
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_order_keys, &p, 1, .scratch_bytes = p.count * sizeof(int32_t)});
}

static const inlay_op order_op = {.name = "order_keys", .infer = order_infer, .lower = order_lower};

inlay_value *inlay_order_padded_keys(inlay_builder *b, inlay_value *keys, inlay_value **distinct) {
  inlay_value *outputs[2];
  inlay_add_node(b, &order_op, &keys, 1, NULL, 0, outputs, 2);
  *distinct = outputs[1];
  return outputs[0];
}

inlay_value *inlay_order_keys(inlay_site *site, inlay_value *keys) {
  inlay_value *distinct, *order = inlay_order_padded_keys(site->b, keys, &distinct);
  return inlay_slice(site->b, order, 0, 0, inlay_known_count(site, distinct));
}

static void find_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  expect_keys(b, node->inputs[0]);
  inlay_expect_type(b, node->inputs[1], node->inputs[0]->form.type, "key");
  *output = (inlay_form){.type = INLAY_INT32, .shape = node->inputs[1]->form.shape};
}

static void find_lower(inlay_planner *planner, const inlay_node *node) {
  find_key_params p = {layout_of(node->inputs[0]), inlay_count(node->inputs[0]),
                       layout_of(node->inputs[1]).width};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_find_key, &p, .items = inlay_count(node->inputs[1])});
}

static const inlay_op find_op = {.name = "find_key", .infer = find_infer, .lower = find_lower};

inlay_value *inlay_find_keys(inlay_builder *b, inlay_value *keys, inlay_value *wanted) {
  return inlay_apply(b, &find_op, (inlay_value *[]){keys, wanted}, 2, NULL, 0);
}

static void hash_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_type(b, node->inputs[0], INLAY_STRING, "input");
  *output = (inlay_form){.type = INLAY_UINT64, .shape = node->inputs[0]->form.shape};
}

static void hash_lower(inlay_planner *planner, const inlay_node *node) {
  hash_text_params p = {layout_of(node->inputs[0]).width};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_hash_text, &p, .items = inlay_count(node->inputs[0])});
}

static const inlay_op hash_op = {.name = "hash_text", .infer = hash_infer, .lower = hash_lower};

inlay_value *inlay_hash_strings(inlay_builder *b, inlay_value *x, const int64_t *key) {
  inlay_value *inputs[] = {x, key ? inlay_constant(b, INLAY_UINT64, INLAY_SHAPE(2), key) : NULL};
  return inlay_apply(b, &hash_op, inputs, 2, NULL, 0);
}

/* Packed strings have a count and a first offset, beyond what their cells hold. */
enum { PACKED_HEADER_BYTES = 2 * sizeof(int32_t) };

static void signs_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *seeds = node->inputs[0], *x = node->inputs[1], *weights = node->inputs[2];
  if (!inlay_expect_type(b, seeds, INLAY_FLOAT32, "seed") ||
      !inlay_expect_rank(b, seeds, 2, "table of seeds") ||
      !inlay_expect_shape(b, inlay_dim(seeds, 1) <= 32, "a hash function has at most 32 bits") ||
      !inlay_expect_shape(b, inlay_rank(x) && inlay_count(x),
                          "the input must have a row with values"))
    return;
  if (x->form.type == INLAY_STRING && inlay_bytes(x) > INT32_MAX - PACKED_HEADER_BYTES)
    inlay_refuse(b, INLAY_LIMIT, "its strings are too large to hash; give fewer or shorter ones");
  if (weights && inlay_expect_type(b, weights, INLAY_FLOAT32, "weight"))
    inlay_expect_shape(b, inlay_count(weights) == inlay_dim(x, 0), "each row needs one weight");
  int64_t count = *(const bool *)node->attrs ? inlay_dim(seeds, 0) : inlay_count(seeds);
  *output = (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(count)};
}

static void signs_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_value *seeds = node->inputs[0], *x = node->inputs[1];
  hash_signs_params p = {
      .bits = inlay_dim(seeds, 1), .rows = inlay_dim(x, 0), .packs = *(const bool *)node->attrs};
  size_t packed_bytes = 0;
  if (x->form.type == INLAY_STRING) {
    p.text_width = inlay_form_element_bytes(&x->form);
    p.text_count = inlay_count(x);
    packed_bytes = inlay_bytes(x) + PACKED_HEADER_BYTES;
  }
  p.row_bytes = (packed_bytes ? packed_bytes : inlay_bytes(x)) / p.rows;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_hash_signs, &p, inlay_dim(seeds, 0),
                   .scratch_bytes = sizeof(float) + p.row_bytes + packed_bytes,
                   .effort = (double)inlay_count(seeds) * inlay_copy_effort(p.rows, p.row_bytes)});
}

static const inlay_op signs_op = {.name = "hash_signs", .infer = signs_infer, .lower = signs_lower};

inlay_value *inlay_hash_signs(inlay_builder *b, inlay_value *seeds, inlay_value *x,
                              inlay_value *weights, bool packs) {
  return INLAY_APPLY(b, signs_op, packs, seeds, x, weights);
}
