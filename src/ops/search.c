#include "ops/search.h"

#include <string.h>

#include "kernels/search.h"
#include "ops/map.h"
#include "plan/planner.h"

static void search_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[SEARCH_X];
  if (x->form.type != INLAY_INT32 && x->form.type != INLAY_INT64)
    inlay_expect_type(b, x, INLAY_FLOAT32, "input");
  *output = (inlay_form){.type = node->inputs[SEARCH_RESULTS]->form.type, .shape = x->form.shape};
}

/* Places the levels below `root` of a tree over `length` keys at `*words`, which it advances. */
static search_tree place_tree(int64_t length, int lanes, int64_t root, int64_t *words) {
  int64_t keys[SEARCH_MAX_DEPTH] = {length};
  search_tree tree = {.depth = 1, .level = {root}};
  for (; keys[tree.depth - 1] > lanes; tree.depth++)
    keys[tree.depth] = keys[tree.depth - 1] / lanes;
  for (int level = 1; level < tree.depth; level++) {
    tree.level[level] = *words;
    /* Below the root, a search can pass every full node, so there is always one more. */
    *words += inlay_round_up(keys[tree.depth - 1 - level] + 1, lanes);
  }
  return tree;
}

static void fill_tree(const search_tree *tree, const float *keys, int64_t length, int lanes,
                      float *words) {
  int64_t step = 1;
  for (int level = tree->depth - 1; level >= 0; level--, step *= lanes)
    for (int64_t i = 0; i < length / step; i++)
      words[tree->level[level] + i] = keys[(i + 1) * step - 1];
}

static void plan_each(inlay_planner *planner, const inlay_node *node, const search_tree *trees,
                      inlay_place words) {
  inlay_value *x = node->inputs[SEARCH_X];
  search_each_params p = {x->form.type, inlay_count(x), 0};
  for (int32_t i = 0; i < p.groups; i++) p.descents += trees[i].depth - 1;
  inlay_place descents_place = INLAY_NO_PLACE, results_place;
  int32_t *results = inlay_plan_constant(planner, p.groups * sizeof *results, &results_place);
  for (int32_t i = 0; results && i < p.groups; i++) results[i] = trees[i].results;
  search_descent *descent =
      p.descents ? inlay_plan_constant(planner, p.descents * sizeof *descent, &descents_place)
                 : NULL;
  for (int level = 1; descent && level < SEARCH_MAX_DEPTH; level++)
    for (int32_t i = 0; i < p.groups; i++)
      if (level < trees[i].depth) *descent++ = (search_descent){i, trees[i].level[level]};
  inlay_plan_call(
      planner, &(inlay_call){&inlay_kernel_search_each, &p, 1,
                             INLAY_PLACES(inlay_place_of(planner, x), descents_place, results_place,
                                          words, inlay_place_of(planner, node->outputs[0])),
                             .scratch_bytes = (size_t)p.groups * 8});
}

static void search_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_value *x = node->inputs[SEARCH_X];
  const float *keys = node->inputs[SEARCH_BOUNDARIES]->data;
  const char *results = node->inputs[SEARCH_RESULTS]->data;
  const int32_t *lengths = node->inputs[SEARCH_LENGTHS]->data;
  int64_t groups = inlay_count(node->inputs[SEARCH_LENGTHS]);
  int lanes = inlay_plan_target(planner).lanes;
  bool one_each = inlay_count(x) == groups;

  inlay_place trees_place = INLAY_NO_PLACE, words_place;
  search_tree *trees = one_each
                           ? inlay_plan_scratch(planner, groups, sizeof *trees)
                           : inlay_plan_constant(planner, groups * sizeof *trees, &trees_place);
  if (!trees) return;
  int64_t size = groups * lanes;
  for (int64_t i = 0; i < groups; i++) trees[i] = place_tree(lengths[i], lanes, i * lanes, &size);
  for (int64_t i = 0; i < groups; size += lengths[i++] + 1) trees[i].results = size;
  float *words = inlay_plan_constant(planner, size * sizeof *words, &words_place);
  if (!words) return;
  for (int64_t i = 0; i < size; i++) words[i] = NAN;
  for (int64_t i = 0; i < groups; i++) {
    size_t result_bytes = (lengths[i] + (size_t)1) * sizeof *words;
    fill_tree(&trees[i], keys, lengths[i], lanes, words);
    memcpy(words + trees[i].results, results, result_bytes);
    keys += lengths[i];
    results += result_bytes;
  }
  if (one_each) {
    plan_each(planner, node, trees, words_place);
    return;
  }
  search_params p = {x->form.type, inlay_count(x) / groups};
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_search, &p, groups,
                                INLAY_PLACES(inlay_place_of(planner, x), trees_place, words_place,
                                             inlay_place_of(planner, node->outputs[0]))});
}

const inlay_op inlay_op_search = {.name = "search", .infer = search_infer, .lower = search_lower};

inlay_value *inlay_search(inlay_builder *b, inlay_value *const *inputs) {
  return inlay_apply(b, &inlay_op_search, inputs, SEARCH_INPUTS, NULL, 0);
}

/* A float that passes exactly the float boundaries that the double does. */
static inlay_value *round_down_to_float(inlay_builder *b, inlay_value *x) {
  inlay_value *nearest = inlay_cast(b, x, INLAY_FLOAT32);
  inlay_value *too_high = inlay_binary(b, FN_LESS, x, inlay_cast(b, nearest, INLAY_FLOAT64));
  inlay_value *ulp =
      inlay_binary(b, FN_MUL, inlay_unary(b, FN_ABS, nearest), inlay_float(b, 0x1.000002p-24f));
  ulp = inlay_clamp(b, ulp, (inlay_range){0x1p-149f, 0x1p104f});
  return inlay_select(b, too_high, inlay_binary(b, FN_SUB, nearest, ulp), nearest);
}

inlay_value *inlay_bucketize(inlay_builder *b, inlay_value *x, const void *boundaries, int count) {
  float *keys = inlay_pool_data(b->graph->pool, count * sizeof *keys);
  int32_t *passed = inlay_pool_data(b->graph->pool, (count + (size_t)1) * sizeof *passed),
          length = 0;
  if (!keys || !passed) return inlay_refuse_memory(b);
  float previous = -INFINITY;
  for (int i = 0; i < count; i++) {
    float key;
    memcpy(&key, (const char *)boundaries + i * sizeof key, sizeof key);
    if (!(key >= previous))
      return inlay_refuse(b, INLAY_BAD_MODEL, "boundary %d is out of order; sort the boundaries",
                          i);
    if (key > previous || i == 0) keys[length] = previous = key, passed[length++] = i;
  }
  passed[length] = count;
  inlay_value *inputs[SEARCH_INPUTS];
  inputs[SEARCH_X] = x->form.type == INLAY_FLOAT64 ? round_down_to_float(b, x) : x;
  inputs[SEARCH_BOUNDARIES] =
      inlay_constant_at(b, (inlay_form){.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(length)}, keys);
  inputs[SEARCH_RESULTS] = inlay_constant_at(
      b, (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(length + 1)}, passed);
  inputs[SEARCH_LENGTHS] = inlay_constant(b, INLAY_INT32, INLAY_SHAPE(1), &length);
  return inlay_search(b, inputs);
}
