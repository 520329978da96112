#include "train/phases.h"

#include "plan/buffers.h"

static void mark_seam(const inlay_planner *planner, const inlay_node *node) {
  **(int *const *)node->attrs = planner->drafts.count;
}

static void copies_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  for (int i = 0; i < node->input_count; i++) outputs[i] = node->inputs[i]->form;
}

static void copies_lower(inlay_planner *planner, const inlay_node *node) {
  for (int i = 0; i < node->input_count; i++)
    inlay_plan_copy_bytes(planner, inlay_place_of(planner, node->inputs[i]),
                          inlay_place_of(planner, node->outputs[i]));
  mark_seam(planner, node);
}

static void join_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = (inlay_form){.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(0)};
  for (int i = 0; i < node->input_count; i++) output->shape.dim[0] += inlay_count(node->inputs[i]);
}

static void join_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_place whole = inlay_place_of(planner, node->outputs[0]);
  size_t offset = 0;
  for (int i = 0; i < node->input_count; i++) {
    inlay_place piece = inlay_place_of(planner, node->inputs[i]);
    inlay_plan_move(planner, piece, inlay_place_part(whole, offset, piece.bytes));
    offset += piece.bytes;
  }
  mark_seam(planner, node);
}

static const inlay_op copies_op = {.name = "results", .infer = copies_infer, .lower = copies_lower};
static const inlay_op join_op = {.name = "gradients", .infer = join_infer, .lower = join_lower};

void inlay_copy_at_seam(inlay_builder *b, inlay_value **values, int count, int *steps) {
  inlay_value **copies = inlay_scratch(b, count, sizeof(void *));
  if (!copies) return;
  inlay_add_node(b, &copies_op, values, count, (void *)&steps, sizeof steps, copies, count);
  for (int i = 0; i < count; i++) values[i] = copies[i];
}

inlay_value *inlay_join_at_seam(inlay_builder *b, inlay_value *const *values, int count,
                                int *steps) {
  return inlay_apply(b, &join_op, values, count, (void *)&steps, sizeof steps);
}

/* Links only lead forwards, so those that stay within the part still imply all of its order. */
static inlay_links *links_of_part(inlay_pool *pool, const inlay_plan *whole, int first, int end) {
  inlay_links *links = INLAY_NEW(pool, inlay_links, end - first);
  for (int i = 0; links && i < end - first; i++) {
    const inlay_links *old = &whole->links[first + i];
    links[i].block_end = (int)inlay_min(old->block_end, end) - first;
    for (int j = 0; j < old->successors.count; j++) {
      if (old->successors.items[j] >= end) continue;
      int successor = old->successors.items[j] - first;
      if (!INLAY_PUSH(pool, links[i].successors, successor)) return NULL;
      links[successor].predecessor_count++;
    }
  }
  return links;
}

const inlay_plan *inlay_plan_part(inlay_pool *pool, const inlay_plan *whole, int first, int end) {
  inlay_plan *part = inlay_pool_copy(pool, whole, sizeof *whole);
  inlay_step *steps = inlay_pool_copy(pool, whole->steps + first, (end - first) * sizeof *steps);
  if (!part || !steps) return NULL;
  part->steps = steps;
  part->info.step_count = end - first;
  part->first_store = (int)inlay_clip(whole->first_store, first, end) - first;
  for (int i = 0; i < end - first; i++) {
    if (steps[i].target) steps[i].target -= first;
    if (steps[i].span_end) steps[i].span_end -= first;
  }
  if (!whole->links) return part;
  part->links = links_of_part(pool, whole, first, end);
  return part->links ? part : NULL;
}
