/* Finds the steps between which each buffer is alive, and which results overwrite their inputs. */
#include "plan/buffers.h"

static void use_at(inlay_place place, int step) {
  inlay_buffer *root = inlay_place_in_root(place).buffer;
  if (!root) return;
  if (root->first < 0) root->first = step;
  root->last = step;
}

/* What a loop reads from outside itself must last until its final turn. */
static void extend_over_loop(const inlay_planner *planner, int top, int bottom) {
  for (int step = top; step < bottom; step++) {
    const inlay_call *call = &planner->drafts.items[step].call;
    for (int i = 0; i < call->input_count + call->output_count; i++) {
      inlay_buffer *root = inlay_place_in_root(call->places[i]).buffer;
      if (root && root->first < top && root->last < bottom) root->last = bottom;
    }
  }
}

bool inlay_call_may_overwrite(const inlay_call *call, const inlay_buffer *root) {
  for (int i = 0; i < call->input_count; i++) {
    inlay_place other = inlay_place_in_root(call->places[i]);
    if (other.buffer == root &&
        !(i < 32 && call->in_place >> i & 1 && inlay_place_fills_buffer(other)))
      return false;
  }
  return true;
}

static bool may_overwrite(const inlay_call *call, int step, inlay_place input, size_t bytes) {
  const inlay_buffer *root = input.buffer;
  return root && root->region == INLAY_IN_ARENA && !root->holds_input && root->last == step &&
         root->bytes == bytes && inlay_call_may_overwrite(call, root);
}

static void work_in_place(const inlay_call *call, int step) {
  inlay_place output = inlay_place_in_root(call->places[call->input_count]);
  inlay_buffer *result = output.buffer;
  if (result->region != INLAY_IN_ARENA || result->first != step ||
      !inlay_place_fills_buffer(output))
    return;
  for (int i = 0; i < call->input_count; i++) {
    inlay_place input = inlay_place_in_root(call->places[i]);
    if (!may_overwrite(call, step, input, result->bytes)) continue;
    result->parent = input.buffer;
    input.buffer->last = result->last;
    return;
  }
}

void inlay_find_lifetimes(inlay_planner *planner, const inlay_place *ports, int port_count) {
  int steps = planner->drafts.count;
  for (int i = 0; i < planner->plan->input_count; i++) use_at(ports[i], 0);
  for (int step = 0; step < steps; step++) {
    const inlay_call *call = &planner->drafts.items[step].call;
    for (int i = 0; i < call->input_count + call->output_count; i++) use_at(call->places[i], step);
  }
  for (int i = 0; i < port_count; i++) use_at(ports[i], steps);
  for (int step = 0; step < steps; step++) {
    int target = planner->drafts.items[step].target;
    if (target && target <= step) extend_over_loop(planner, target, step);
  }
  for (int step = 0; step < steps; step++)
    if (planner->drafts.items[step].call.in_place)
      work_in_place(&planner->drafts.items[step].call, step);
}
