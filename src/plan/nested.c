/* Lowers nested graphs into the one list of steps, with jumps around them. */
#include "kernels/jump.h"
#include "plan/buffers.h"

void inlay_lower_graph(inlay_planner *planner, const inlay_graph *graph) {
  inlay_builder *b = planner->b;
  const inlay_node *owner = planner->node;
  for (const inlay_node *node = graph->first; node && inlay_ok(b); node = node->next) {
    b->origin = node->origin;
    planner->node = node;
    if (!node->absorbed) node->op->lower(planner, node);
  }
  if (inlay_ok(b)) b->origin = owner ? owner->origin : INLAY_NO_ORIGIN;
  planner->node = owner;
}

/* Adds a jump for when `flag` is `when`, and returns its step. */
static int add_jump(inlay_planner *planner, inlay_place flag, bool when, int target) {
  static const jump_params params[] = {{false}, {true}};
  inlay_place *place = inlay_scratch(planner->b, 1, sizeof *place);
  if (!place) return 0;
  *place = flag;
  inlay_draft draft = {.call = {&inlay_kernel_jump, &params[when], 1, place, .input_count = 1},
                       .node = planner->node,
                       .target = target};
  (void)INLAY_APPEND(planner->b, planner->drafts, draft);
  return planner->drafts.count - 1;
}

/* Makes a jump lead to the step that is added next. */
static void land(inlay_planner *planner, int jump) {
  if (inlay_ok(planner->b)) planner->drafts.items[jump].target = planner->drafts.count;
}

/* Marks the steps from a jump on as one branch or loop, for observers. */
static void end_span(inlay_planner *planner, int jump, inlay_span span) {
  if (!inlay_ok(planner->b)) return;
  planner->drafts.items[jump].span = span;
  planner->drafts.items[jump].span_end = planner->drafts.count;
}

static inlay_place *places_of(inlay_planner *planner, inlay_value *const *values, int count) {
  inlay_place *places = inlay_scratch(planner->b, count, sizeof *places);
  for (int i = 0; places && i < count; i++) places[i] = inlay_place_of(planner, values[i]);
  return places;
}

/* Lowers a graph in a new scope, which the caller ends. */
static void lower_nested(inlay_planner *planner, const inlay_graph *graph,
                         const inlay_place *inputs) {
  planner->scope = (inlay_scope){planner->buffers.count, planner->drafts.count};
  for (int i = 0; i < graph->inputs.count; i++)
    inlay_plan_alias(planner, graph->inputs.items[i], inputs[i]);
  inlay_lower_graph(planner, graph);
}

static void end_scope(inlay_planner *planner, inlay_scope outer) {
  for (int i = planner->scope.buffers; i < planner->buffers.count; i++)
    planner->buffers.items[i]->expired = true;
  planner->scope = outer;
}

void inlay_plan_branch(inlay_planner *planner, const inlay_node *node) {
  const inlay_nested *nested = node->attrs;
  const inlay_scope outer = planner->scope;
  const inlay_place *inputs = places_of(planner, node->inputs, node->input_count),
                    *results = places_of(planner, node->outputs, node->output_count);
  if (!inlay_ok(planner->b)) return;
  int first = add_jump(planner, inputs[0], false, 0), jump = first;
  for (int arm = 0; arm < 2; arm++) {
    const inlay_graph *graph = nested->graphs[arm];
    lower_nested(planner, graph, inputs + 1);
    for (int i = 0; i < node->output_count; i++)
      inlay_plan_move(planner, inlay_place_of(planner, graph->outputs.items[i]), results[i]);
    end_scope(planner, outer);
    int skip = jump;
    if (arm == 0) jump = add_jump(planner, INLAY_NO_PLACE, true, 0);
    land(planner, skip);
  }
  end_span(planner, first, INLAY_SPAN_BRANCH);
}

/* Sets the first and the last step of each root that the body uses, or unsets them again. */
static void mark_uses(const inlay_planner *planner, bool sets) {
  for (int step = planner->scope.steps; step < planner->drafts.count; step++) {
    const inlay_call *call = &planner->drafts.items[step].call;
    for (int i = 0; i < call->input_count + call->output_count; i++) {
      inlay_buffer *root = inlay_place_in_root(call->places[i]).buffer;
      if (!root) continue;
      if (!sets || root->first < 0) root->first = sets ? step : -1;
      root->last = sets ? step : -1;
    }
  }
}

static bool overwrites_in_place(const inlay_call *call, const inlay_buffer *old,
                                const inlay_buffer *next) {
  if (!call->output_count) return false;
  inlay_place output = inlay_place_in_root(call->places[call->input_count]);
  return output.buffer == next && inlay_place_fills_buffer(output) &&
         inlay_call_may_overwrite(call, old);
}

/* Whether the body is done with the `old` value by the time that it writes the `next`. */
static bool can_share(const inlay_planner *planner, const inlay_buffer *old,
                      const inlay_buffer *next) {
  if (next->first < 0 || old->last < next->first) return true;
  return old->last == next->first &&
         overwrites_in_place(&planner->drafts.items[old->last].call, old, next);
}

/* Ends a turn: puts each of `next` where the body expects it. */
static void carry(inlay_planner *planner, inlay_place *next, const inlay_place *carried,
                  int count) {
  /* One that lies in a carried buffer is set aside, as that is about to change. */
  for (int i = 0; i < count && inlay_ok(planner->b); i++) {
    const inlay_buffer *root = inlay_place_in_root(next[i]).buffer;
    if (root->id >= carried[0].buffer->id && root->id <= carried[count - 1].buffer->id &&
        root != carried[i].buffer)
      next[i] = inlay_plan_duplicate(planner, next[i]);
  }
  bool *shares = inlay_scratch(planner->b, count, sizeof *shares);
  if (!shares) return;
  mark_uses(planner, true);
  for (int i = 0; i < count; i++)
    shares[i] = can_share(planner, carried[i].buffer, inlay_place_in_root(next[i]).buffer);
  mark_uses(planner, false);
  for (int i = 0; i < count && inlay_ok(planner->b); i++)
    if (inlay_place_in_root(next[i]).buffer != carried[i].buffer)
      (shares[i] ? inlay_plan_move : inlay_plan_copy_bytes)(planner, next[i], carried[i]);
}

void inlay_plan_loop(inlay_planner *planner, const inlay_node *node) {
  const inlay_graph *body = ((const inlay_nested *)node->attrs)->graphs[0];
  const inlay_scope outer = planner->scope;
  int count = node->output_count;
  inlay_place *inputs = places_of(planner, node->inputs, node->input_count);
  const inlay_place *carried = places_of(planner, node->outputs, count);
  if (!inlay_ok(planner->b)) return;
  for (int i = 0; i < count; i++) {
    inlay_plan_copy_bytes(planner, inputs[i], carried[i]);
    inputs[i] = carried[i];
  }
  int skip = add_jump(planner, carried[0], false, 0);
  lower_nested(planner, body, inputs);
  carry(planner, places_of(planner, body->outputs.items, count), carried, count);
  end_scope(planner, outer);
  add_jump(planner, carried[0], true, skip + 1);
  land(planner, skip);
  end_span(planner, skip, INLAY_SPAN_LOOP);
}
