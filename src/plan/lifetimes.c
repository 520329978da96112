#include "plan/buffers.h"

static void use_at(inlay_place place, int step) {
  inlay_buffer *root = inlay_place_in_root(place).buffer;
  if (!root) return;
  if (root->first < 0) root->first = step;
  root->last = step;
}

static bool may_overwrite(const inlay_call *call, int step, inlay_place input, size_t bytes) {
  const inlay_buffer *root = input.buffer;
  if (!root || root->region != INLAY_IN_ARENA || root->holds_input || root->last != step ||
      root->bytes != bytes)
    return false;
  /* Every use of the buffer by this call must be one that the kernel allows. */
  for (int i = 0; i < call->input_count; i++) {
    inlay_place other = inlay_place_in_root(call->places[i]);
    if (other.buffer == root && !(call->in_place >> i & 1 && inlay_place_fills_buffer(other)))
      return false;
  }
  return true;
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
  for (int step = 0; step < steps; step++)
    if (planner->drafts.items[step].call.in_place)
      work_in_place(&planner->drafts.items[step].call, step);
}
