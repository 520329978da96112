/* Finds what a draft needs, and which values each branch and loop takes from outside. */
#include "formats/savedmodel/draft.h"

/* A loop's values may need one another in a chain, and each pass finds one more link. */
enum { MOST_PASSES = 8 };

typedef struct pruning {
  sm_reader *r;
  const sm_function *outermost;
  bool has_grown;
  bool keeps_loops_whole;
} pruning;

static void need(pruning *p, sm_value *value) {
  value->is_needed = true;
  sm_resource *resource = value->resource;
  if (!resource) return;
  resource->is_needed = true;
  if (!value->constant && !resource->is_state) resource->is_state = p->r->is_stale = true;
}

static bool has_effects(const pruning *p, const sm_op *op) {
  for (int side = 0; side < 2 && op->callees[side]; side++)
    for (int i = 0; i < op->callees[side]->ops.count; i++)
      if (has_effects(p, op->callees[side]->ops.items[i])) return true;
  if (!op->has_effects || !p->outermost->sets_up) return op->has_effects;
  for (int i = 0; op->writes && i < op->inputs.count; i++) {
    const sm_value *input = op->inputs.items[i];
    if (input->type == INLAY_RESOURCE) return input->resource && input->resource->is_needed;
  }
  return false;
}

static void mark(pruning *p, const sm_function *function);

static void mark_branch(pruning *p, const sm_op *op) {
  for (int side = 0; side < 2 && op->callees[side]; side++) {
    for (int i = 0; i < op->outputs.count; i++)
      if (op->outputs.items[i]->is_needed) need(p, op->callees[side]->outputs.items[i]);
    mark(p, op->callees[side]);
  }
}

/* A value goes round if anything reads it, and its output is then marked. Loops that were built
 * for training carry many that only gradients read. */
static void mark_loop(pruning *p, const sm_op *op) {
  const sm_function *condition = op->callees[0], *body = op->callees[1];
  for (int i = 0; i < condition->outputs.count; i++) need(p, condition->outputs.items[i]);
  for (int i = 0; i < op->outputs.count; i++) {
    if (!p->keeps_loops_whole && !op->outputs.items[i]->is_needed) continue;
    need(p, op->outputs.items[i]);
    need(p, op->inputs.items[i]);
    need(p, body->outputs.items[i]);
  }
  mark(p, condition);
  mark(p, body);
  for (int i = 0; i < op->outputs.count; i++)
    if (!op->outputs.items[i]->is_needed &&
        (condition->inputs.items[i]->is_needed || body->inputs.items[i]->is_needed))
      op->outputs.items[i]->is_needed = p->has_grown = true;
}

static void mark(pruning *p, const sm_function *function) {
  for (int i = function->ops.count - 1; i >= 0; i--) {
    sm_op *op = function->ops.items[i];
    for (int j = 0; j < op->outputs.count; j++) op->is_needed |= op->outputs.items[j]->is_needed;
    op->is_needed = op->is_needed || has_effects(p, op);
    if (!op->is_needed) continue;
    if (op->control) (op->control == INLAY_LOOP ? mark_loop : mark_branch)(p, op);
    for (int j = 0; op->control != INLAY_LOOP && j < op->inputs.count; j++)
      need(p, op->inputs.items[j]);
    sm_resource *written = op->writes && op->inputs.count ? op->inputs.items[0]->resource : NULL;
    if (written) *(p->outermost->sets_up ? &written->is_set_up : &written->is_written) = true;
  }
}

/* Keeps the items of a list that go with needed outputs. */
static void thin(sm_values *list, const sm_values *outputs) {
  int kept = 0;
  for (int i = 0; i < outputs->count; i++)
    if (outputs->items[i]->is_needed) list->items[kept++] = list->items[i];
  list->count = kept;
}

static void thin_operands(sm_op *op) {
  bool loops = op->control == INLAY_LOOP;
  if (loops) thin(&op->inputs, &op->outputs);
  for (int side = 0; side < 2 && op->callees[side]; side++) {
    if (loops) thin(&op->callees[side]->inputs, &op->outputs);
    if (!loops || side) thin(&op->callees[side]->outputs, &op->outputs);
  }
  thin(&op->outputs, &op->outputs);
}

/* Adds those of `values` that belong to another function. A variable is one tensor of the outermost
 * function, where training finds it. */
static inlay_status capture(const pruning *p, const sm_function *function, const sm_values *values,
                            sm_values *captures) {
  for (int i = 0; i < values->count; i++) {
    sm_value *value = values->items[i];
    const sm_function *home = value->resource && value->constant ? p->outermost : value->function;
    if (home && home != function) SM_PUSH(p->r, *captures, value);
  }
  return INLAY_OK;
}

static void drop_repeated_captures(sm_op *op) {
  int distinct = 0;
  for (int i = 0; i < op->captures.count; i++) {
    sm_value *value = op->captures.items[i];
    if (value->mark != op) op->captures.items[distinct++] = value;
    value->mark = op;
  }
  op->captures.count = distinct;
}

static inlay_status sweep(const pruning *p, sm_function *function, sm_values *captures) {
  int kept = 0;
  for (int i = 0; i < function->ops.count; i++) {
    sm_op *op = function->ops.items[i];
    if (!op->is_needed) continue;
    function->ops.items[kept++] = op;
    if (op->control) thin_operands(op);
    for (int side = 0; side < 2 && op->callees[side]; side++)
      INLAY_TRY(sweep(p, op->callees[side], &op->captures));
    drop_repeated_captures(op);
    INLAY_TRY(capture(p, function, &op->inputs, captures));
    INLAY_TRY(capture(p, function, &op->captures, captures));
  }
  function->ops.count = kept;
  return capture(p, function, &function->outputs, captures);
}

inlay_status inlay_sm_prune(sm_reader *r, sm_function *function) {
  pruning p = {.r = r, .outermost = function, .has_grown = true};
  for (int i = 0; i < function->outputs.count; i++) need(&p, function->outputs.items[i]);
  for (int pass = 1; p.has_grown; pass++) {
    p.has_grown = false;
    p.keeps_loops_whole = pass >= MOST_PASSES;
    mark(&p, function);
  }
  sm_values strays = {0};
  INLAY_TRY(sweep(&p, function, &strays));
  return strays.count ? inlay_tf_damaged(r->error, "a value is read outside its branch or loop")
                      : INLAY_OK;
}
