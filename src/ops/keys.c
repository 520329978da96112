#include "ops/keys.h"

#include "kernels/keys.h"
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

static int compare(const inlay_value *keys, int64_t i, int64_t j) {
  key_layout layout = layout_of(keys);
  const char *data = keys->data;
  return key_order(data + i * layout.width, layout, data + j * layout.width, layout.width);
}

/* Merges neighbouring runs of `run` positions. Equal keys keep their order. */
static void merge_runs(const inlay_value *keys, const int32_t *from, int32_t *to, int64_t run) {
  int64_t count = inlay_count(keys);
  for (int64_t at = 0; at < count;) {
    int64_t middle = inlay_min(at + run, count), end = inlay_min(middle + run, count);
    for (int64_t i = at, j = middle; at < end; at++)
      to[at] =
          j == end || (i < middle && compare(keys, from[i], from[j]) <= 0) ? from[i++] : from[j++];
  }
}

inlay_value *inlay_order_keys(inlay_builder *b, const inlay_value *keys) {
  int64_t count = inlay_count(keys), kept = 0;
  int32_t *order = expect_keys(b, keys) ? inlay_scratch(b, count, 2 * sizeof *order) : NULL;
  if (!order) return &b->failed;
  int32_t *spare = order + count;
  for (int32_t i = 0; i < count; i++) order[i] = i;
  for (int64_t run = 1; run < count; run *= 2) {
    int32_t *merged = spare;
    merge_runs(keys, order, merged, run);
    spare = order;
    order = merged;
  }
  for (int64_t i = 0; i < count; i++)
    if (!kept || compare(keys, order[kept - 1], order[i]) != 0) order[kept++] = order[i];
  return inlay_constant(b, INLAY_INT32, INLAY_SHAPE(kept), order);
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

/* Packed strings have a count and a first offset, beyond what their cells hold. */
enum { PACKED_HEADER_BYTES = 2 * sizeof(int32_t) };

static void signs_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *seeds = node->inputs[0], *x = node->inputs[1], *weights = node->inputs[2];
  if (!inlay_expect_type(b, seeds, INLAY_FLOAT32, "seed") ||
      !inlay_expect_rank(b, seeds, 2, "table of seeds") ||
      !inlay_expect_shape(b, inlay_dim(seeds, 1) <= 32, "a hash function has at most 32 bits") ||
      !inlay_expect_shape(b, inlay_rank(x) && inlay_dim(x, 0), "the input must have a row"))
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
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_hash_signs, &p, inlay_dim(seeds, 0),
                               .scratch_bytes = sizeof(float) + p.row_bytes + packed_bytes});
}

static const inlay_op signs_op = {.name = "hash_signs", .infer = signs_infer, .lower = signs_lower};

inlay_value *inlay_hash_signs(inlay_builder *b, inlay_value *seeds, inlay_value *x,
                              inlay_value *weights, bool packs) {
  return INLAY_APPLY(b, signs_op, packs, seeds, x, weights);
}
