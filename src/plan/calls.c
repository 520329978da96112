/* Kernel calls: kept as steps, or run at once where their inputs are constants. */
#include <string.h>

#include "plan/buffers.h"

const char *inlay_fault_message(int fault) {
  switch (fault) {
    case FAULT_BAD_INDEX: return "an index is out of range; check the inputs that it comes from";
    case FAULT_DIVISION_BY_ZERO: return "an integer is divided by zero; check the divisor's inputs";
    case FAULT_NEGATIVE_POWER: return "an integer is raised to a negative power; use floats";
    case FAULT_NOT_FINITE:
      return "the loss or a gradient is not finite; check the data for NaN, or lower the rate";
    case FAULT_FAILED_CHECK: return "an assertion in the model fails; check the inputs";
    default: return "the values are not valid for this op; check the inputs";
  }
}

static double bytes_gone_through(const inlay_call *call) {
  double bytes = call->effort;
  for (int i = 0; !call->effort && i < call->input_count + call->output_count; i++)
    bytes += (double)call->places[i].bytes;
  return bytes;
}

/* The rates are those of a desktop core, for each lane of a vector. A product's weights stream
 * beside its arithmetic; other kernels take several instructions for each element. */
float inlay_call_seconds(const inlay_planner *planner, const inlay_call *call) {
  const double call_seconds = 20e-9, multiply_adds_per_lane = 5e9, streamed_bytes = 48e9,
               bytes_per_lane = 2e9;
  double lanes = call->kernel->is_scalar ? 2 : planner->target.lanes,
         bytes = bytes_gone_through(call);
  double seconds = call->multiply_adds
                       ? fmax((double)call->multiply_adds / lanes / multiply_adds_per_lane,
                              bytes / streamed_bytes)
                       : bytes / lanes / bytes_per_lane;
  return (float)(call_seconds + seconds);
}

static void run_now(inlay_planner *planner, const inlay_call *call) {
  inlay_builder *b = planner->b;
  b->folded_work += fmax(bytes_gone_through(call), (double)call->multiply_adds / 8);
  if (b->folded_work >
      (double)(INLAY_GIB(INLAY_MAX_FOLDING_GIB) + INLAY_MAX_GROWTH * b->file_bytes))
    inlay_refuse(b, INLAY_LIMIT,
                 "the work on its constants is past the limit of %d GiB and %d times the size of "
                 "its files; store the results in the model",
                 INLAY_MAX_FOLDING_GIB, INLAY_MAX_GROWTH);
  int count = call->input_count + call->output_count;
  void **buffers = inlay_scratch(b, count, sizeof *buffers);
  if (!buffers) return;
  for (int i = 0; i < count; i++)
    if (call->places[i].buffer)
      buffers[i] = (char *)call->places[i].buffer->data + call->places[i].offset;

  const inlay_allocator *allocator = &b->graph->pool->allocator;
  void *scratch = call->scratch_bytes ? inlay_allocate(allocator, call->scratch_bytes) : NULL;
  if (call->scratch_bytes && !scratch) {
    inlay_refuse_memory(b);
    return;
  }
  int fault = call->kernel->run[b->fold_isa](call->params, buffers, scratch, 0, call->items);
  inlay_release(allocator, scratch, call->scratch_bytes);
  if (fault) inlay_refuse(b, INLAY_BAD_DATA, "among its constants, %s", inlay_fault_message(fault));
}

/* A copy that lasts as long as the graph. */
static bool keep(inlay_planner *planner, const inlay_call *call, inlay_call *kept) {
  inlay_pool *pool = planner->b->graph->pool;
  size_t count = (size_t)call->input_count + call->output_count;
  *kept = *call;
  kept->places = inlay_pool_copy(pool, call->places, count * sizeof *call->places);
  kept->params = inlay_pool_copy(pool, call->params, call->kernel->params_bytes);
  if (!kept->places || !kept->params) inlay_refuse_memory(planner->b);
  return inlay_ok(planner->b);
}

void inlay_plan_call(inlay_planner *planner, const inlay_call *call) {
  size_t written = 0;
  for (int i = 0; i < call->output_count; i++) written += call->places[call->input_count + i].bytes;
  if (!inlay_plan_fits(planner, (double)call->scratch_bytes) || !call->items || !written) return;
  inlay_draft draft = {.node = planner->node};
  if (!planner->plan)
    run_now(planner, call);
  else if (keep(planner, call, &draft.call))
    (void)INLAY_APPEND(planner->b, planner->drafts, draft);
}

void inlay_plan_node(inlay_planner *planner, const inlay_node *node, inlay_call call) {
  int inputs = call.input_count = node->input_count,
      outputs = call.output_count = node->output_count;
  inlay_place *places = inlay_scratch(planner->b, inputs + outputs, sizeof *places);
  if (!places) return;
  for (int i = 0; i < inputs + outputs; i++)
    places[i] = inlay_place_of(planner, i < inputs ? node->inputs[i] : node->outputs[i - inputs]);
  call.places = places;
  inlay_plan_call(planner, &call);
}

inlay_place inlay_plan_derive(inlay_planner *planner, const inlay_call *call, size_t bytes) {
  inlay_builder *b = planner->b;
  size_t inputs = call->input_count * sizeof(inlay_place), params = call->kernel->params_bytes,
         key_bytes = inputs + params + sizeof(void *);
  inlay_place *places = inlay_scratch(b, call->input_count + 1, sizeof *places);
  char *key = inlay_scratch(b, key_bytes, 1);
  if (!key) return (inlay_place){&planner->failed, 0, 0};
  memcpy(key, call->places, inputs);
  memcpy(key + inputs, call->params, params);
  memcpy(key + inputs + params, (const void *)&call->kernel, sizeof(void *));
  const inlay_place *made = inlay_index_get(&planner->derived, key, key_bytes);
  if (made && (made->buffer->region == INLAY_IN_CONSTANT || !made->buffer->expired)) return *made;

  bool constant = true;
  for (int i = 0; i < call->input_count; i++) {
    places[i] = call->places[i];
    constant &= !places[i].buffer || places[i].buffer->region == INLAY_IN_CONSTANT;
  }
  inlay_place *result = &places[call->input_count];
  if (constant)
    inlay_plan_constant(planner, bytes, result);
  else
    *result = inlay_plan_temporary(planner, bytes);

  inlay_call whole = *call;
  whole.places = places;
  whole.output_count = 1;
  if (!inlay_index_put(b->graph->pool, &planner->derived, key, key_bytes, result))
    inlay_refuse_memory(b);
  if (inlay_ok(b)) (constant ? run_now : inlay_plan_call)(planner, &whole);
  return *result;
}
