/* From a graph to a plan: lower each node, lay out the arena, and write down the steps. */
#include <stdio.h>
#include <string.h>

#include "plan/buffers.h"

_Static_assert((int)ELEMENT_F32 == INLAY_FLOAT32 && (int)ELEMENT_I8 == INLAY_INT8 &&
                   (int)ELEMENT_BOOL == INLAY_BOOL && KERNEL_MAX_RANK == INLAY_MAX_RANK,
               "kernels number types and axes as the graph does");
_Static_assert(KERNEL_ISA_COUNT == INLAY_ISA_NEON_DOT + 1, "a kernel has an entry for each ISA");

/* A constant this small is copied even if it could be borrowed, to lie near the others. */
enum { LARGEST_GATHERED_CONSTANT = 4 << 10 };

/* Large packed weights go in one block, which the allocator can back with huge pages. */
static void expect_weights(inlay_builder *b, inlay_pool *pool) {
  int64_t bytes = 0;
  for (const inlay_node *node = b->graph->first; node; node = node->next) {
    const inlay_value *weights = node->op->flags & INLAY_OP_IS_PRODUCT ? node->inputs[1] : NULL;
    if (weights && weights->data) bytes += (int64_t)inlay_bytes(weights) / weights->uses;
  }
  if (inlay_expect_room(b, pool, bytes)) inlay_pool_expect(pool, bytes + bytes / 16);
}

static void place_inputs(inlay_planner *planner, const inlay_graph *graph, inlay_place *ports) {
  int count = planner->plan->input_count;
  for (int i = 0; i < graph->inputs.count; i++) {
    inlay_place place = inlay_place_of(planner, graph->inputs.items[i]);
    if (i < count) {
      place.buffer->holds_input = true;
      ports[i] = place;
    } else {
      place.buffer->region = INLAY_IN_STATE;
      place.buffer->index = i - count;
    }
  }
}

/* An output must not change when the host writes an input, nor be read-only. */
static void place_outputs(inlay_planner *planner, const inlay_graph *graph, inlay_place *ports) {
  for (int i = 0; i < planner->plan->output_count; i++) {
    inlay_place place = inlay_place_in_root(inlay_place_of(planner, graph->outputs.items[i]));
    bool own = place.buffer->region == INLAY_IN_ARENA && !place.buffer->holds_input;
    ports[i] = own ? place : inlay_plan_duplicate(planner, place);
  }
}

/* States change last, so a run that fails leaves them as they were. */
static void store_states(inlay_planner *planner, const inlay_graph *graph) {
  inlay_value **before = graph->inputs.items, **after = graph->outputs.items;
  int inputs = planner->plan->input_count, outputs = planner->plan->output_count;
  inlay_place *next = inlay_scratch(planner->b, graph->states.count, sizeof *next);
  for (int i = 0; next && i < graph->states.count; i++) {
    if (after[outputs + i] == before[inputs + i]) continue;
    next[i] = inlay_place_of(planner, after[outputs + i]);
    if (next[i].buffer->region == INLAY_IN_STATE) next[i] = inlay_plan_duplicate(planner, next[i]);
  }
  planner->plan->first_store = planner->drafts.count;
  for (int i = 0; next && i < graph->states.count; i++)
    if (next[i].buffer)
      inlay_plan_copy_bytes(planner, next[i], inlay_place_of(planner, before[inputs + i]));
}

static void *lasting_array(inlay_planner *planner, size_t count, size_t size) {
  void *items = inlay_pool_array(&planner->plan->pool, count, size);
  if (!items) inlay_refuse_memory(planner->b);
  return items;
}

static void *lasting_copy(inlay_planner *planner, const void *data, size_t bytes) {
  inlay_pool *pool = &planner->plan->pool;
  void *copy = inlay_expect_room(planner->b, pool, bytes) ? inlay_pool_data(pool, bytes) : NULL;
  if (!copy) inlay_refuse_memory(planner->b);
  return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

static void write_ports(inlay_planner *planner, const inlay_graph *graph,
                        const inlay_place *places) {
  inlay_plan *plan = planner->plan;
  int inputs = plan->input_count, count = inputs + plan->output_count;
  plan->ports = lasting_array(planner, count, sizeof *plan->ports);
  if (!plan->ports) return;
  for (int i = 0; i < count; i++) inlay_place_in_root(places[i]).buffer->ports++;
  for (int i = 0; i < count; i++) {
    const inlay_value *value =
        i < inputs ? graph->inputs.items[i] : graph->outputs.items[i - inputs];
    inlay_place place = inlay_place_in_root(places[i]);
    bool direct = place.buffer->ports == 1 && inlay_place_fills_buffer(place);
    plan->ports[i] = (inlay_port){value->form, place.buffer->offset + place.offset, direct};
    if (direct) place.buffer->index = i;
  }
}

static inlay_operand write_operand(inlay_planner *planner, inlay_place place) {
  inlay_plan *plan = planner->plan;
  place = inlay_place_in_root(place);
  inlay_buffer *root = place.buffer;
  if (!root) return (inlay_operand){INLAY_ABSENT, -1, 0};
  if (root->region == INLAY_IN_CONSTANT && root->index < 0) {
    bool stays = root->lasting && root->bytes > LARGEST_GATHERED_CONSTANT;
    inlay_constant_data constant = {
        stays ? root->data : lasting_copy(planner, root->data, root->bytes), root->bytes};
    root->index = plan->constants.count;
    plan->info.weight_bytes += root->bytes;
    if (!INLAY_PUSH(&plan->pool, plan->constants, constant)) inlay_refuse_memory(planner->b);
  }
  return (inlay_operand){root->region, root->index, root->offset + place.offset};
}

static const char *write_detail(inlay_planner *planner, const inlay_draft *draft) {
  const inlay_node *node = draft->node;
  if (!node) return "to an output or a state";
  const char *op = strcmp(node->op->name, draft->call.kernel->name) != 0 ? node->op->name : "";
  const char *remark = draft->call.remark ? draft->call.remark : "";
  char text[512];
  if (draft->target)
    (void)snprintf(text, sizeof text, "%s, to step %d", node->op->name, draft->target);
  else if (node->op->flags & INLAY_OP_NESTS)
    (void)snprintf(text, sizeof text, "to a result of the %s", node->op->name);
  else
    (void)snprintf(text, sizeof text, "%s%s%s%s%s -> %s", op, *op ? " " : "", remark,
                   *remark ? " " : "", inlay_shape_text(&node->inputs[0]->form.shape).text,
                   inlay_shape_text(&node->outputs[0]->form.shape).text);
  return lasting_copy(planner, text, strlen(text) + 1);
}

static bool is_same_place(inlay_place a, inlay_place b) {
  a = inlay_place_in_root(a);
  b = inlay_place_in_root(b);
  return a.buffer == b.buffer && a.offset == b.offset && a.bytes == b.bytes;
}

/* A node's results are whole once the last of its calls has run. */
static void write_results(inlay_planner *planner, const inlay_draft *draft, inlay_step *step) {
  const inlay_node *node = draft->node;
  const inlay_draft *end = planner->drafts.items + planner->drafts.count;
  if (!node || node->op->flags & INLAY_OP_NESTS || (draft + 1 < end && draft[1].node == node))
    return;
  step->results = lasting_array(planner, node->output_count, sizeof *step->results);
  for (int i = 0; step->results && i < node->output_count; i++) {
    const inlay_value *value = node->outputs[i];
    int operand = step->input_count;
    while (value->place && operand < step->operand_count &&
           !is_same_place(*value->place, draft->call.places[operand]))
      operand++;
    if (value->place && operand < step->operand_count)
      step->results[step->result_count++] = (inlay_step_result){operand, value->form};
  }
}

static void write_step(inlay_planner *planner, const inlay_draft *draft, inlay_step *step) {
  const inlay_call *call = &draft->call;
  inlay_origin origin = draft->node ? draft->node->origin : INLAY_NO_ORIGIN;
  inlay_plan_info *info = &planner->plan->info;
  *step = (inlay_step){.kernel = call->kernel,
                       .params = lasting_copy(planner, call->params, call->kernel->params_bytes),
                       .items = call->items,
                       .operand_count = call->input_count + call->output_count,
                       .input_count = call->input_count,
                       .target = draft->target,
                       .chain = inlay_max(call->chain, 1),
                       .seconds = inlay_call_seconds(planner, call),
                       .span = draft->span,
                       .span_end = draft->span_end,
                       .info = {.kernel = call->kernel->name,
                                .subgraph = origin.function,
                                .op = origin.index,
                                .multiply_adds = call->multiply_adds}};
  step->info.detail = write_detail(planner, draft);
  write_results(planner, draft, step);
  step->operands = lasting_array(planner, step->operand_count, sizeof *step->operands);
  for (int i = 0; step->operands && i < step->operand_count; i++) {
    step->operands[i] = write_operand(planner, call->places[i]);
    step->info.bytes += call->places[i].bytes;
  }
  info->multiply_adds += call->multiply_adds;
  if (call->scratch_bytes > info->scratch_bytes)
    info->scratch_bytes = inlay_round_up((int64_t)call->scratch_bytes, INLAY_ALIGNMENT);
}

static void write_states(inlay_planner *planner, const inlay_graph *graph) {
  inlay_plan *plan = planner->plan;
  plan->state_count = graph->states.count;
  plan->states = lasting_array(planner, plan->state_count, sizeof *plan->states);
  for (int i = 0; plan->states && i < plan->state_count; i++) {
    inlay_state state = graph->states.items[i];
    if (state.initial) state.initial = lasting_copy(planner, state.initial, state.bytes);
    plan->states[i] = state;
    plan->info.state_bytes += state.bytes;
  }
}

static void limit_memory(inlay_planner *planner, const inlay_graph *graph) {
  uint64_t bytes = planner->plan->info.tensor_bytes;
  for (int i = 0; i < graph->states.count; i++) bytes += graph->states.items[i].bytes;
  if (bytes > INLAY_GIB(INLAY_MAX_PLANNED_GIB))
    inlay_refuse(planner->b, INLAY_LIMIT,
                 "a run needs %" PRIu64 " GiB, past the limit of %d GiB; use smaller shapes",
                 bytes >> 30, INLAY_MAX_PLANNED_GIB);
}

static void make_plan(inlay_planner *planner, const inlay_graph *graph, bool reorders) {
  inlay_builder *b = planner->b;
  inlay_plan *plan = planner->plan;
  int port_count = plan->input_count + plan->output_count;
  inlay_place *ports = inlay_scratch(b, port_count, sizeof *ports);
  if (!ports) return;
  expect_weights(b, &plan->pool);
  place_inputs(planner, graph, ports);
  inlay_lower_graph(planner, graph);
  if (!inlay_ok(b)) return;
  place_outputs(planner, graph, ports + plan->input_count);
  store_states(planner, graph);
  if (!inlay_ok(b)) return;

  inlay_find_lifetimes(planner, ports, port_count);
  if (reorders) inlay_lengthen_lifetimes(planner);
  inlay_lay_out_arena(planner);
  limit_memory(planner, graph);
  if (!inlay_ok(b)) return;
  if (reorders) inlay_link_steps(planner);
  write_ports(planner, graph, ports);
  write_states(planner, graph);
  plan->info.step_count = planner->drafts.count;
  plan->steps = lasting_array(planner, planner->drafts.count, sizeof *plan->steps);
  for (int i = 0; i < planner->drafts.count && inlay_ok(b); i++)
    write_step(planner, &planner->drafts.items[i], &plan->steps[i]);
}

inlay_plan *inlay_plan_graph(inlay_builder *b, inlay_isa isa, inlay_executor executor,
                             int threads) {
  if (!inlay_ok(b)) return NULL;
  const inlay_graph *graph = b->graph;
  inlay_pool pool = {.allocator = graph->pool->allocator};
  inlay_plan *plan = INLAY_NEW(&pool, inlay_plan, 1);
  if (!plan) return inlay_refuse_memory(b), NULL;
  *plan = (inlay_plan){.pool = pool,
                       .info = {.isa = isa},
                       .threads = inlay_max(threads, 1),
                       .input_count = graph->inputs.count - graph->states.count,
                       .output_count = graph->outputs.count - graph->states.count};
  inlay_target target = inlay_target_of(isa);
  target.threads = plan->threads;
  make_plan(&(inlay_planner){.b = b, .target = target, .plan = plan}, graph,
            executor != INLAY_EXECUTOR_LINEAR);
  if (inlay_ok(b)) return plan;
  inlay_plan_free(plan);
  return NULL;
}

void inlay_plan_free(inlay_plan *plan) {
  if (plan) inlay_pool_free(&plan->pool);
}
