/* Finds what a draft needs, and which values each branch and loop takes from outside. */
#include "formats/savedmodel/draft.h"

typedef struct pruning {
  sm_reader *r;
  const sm_function *outermost;
} pruning;

/* `captures` is that of the op that calls `function`. */
static inlay_status need(const pruning *p, const sm_function *function, sm_values *captures,
                         sm_value *value) {
  value->is_needed = true;
  sm_resource *resource = value->resource;
  if (resource) resource->is_needed = true;
  if (resource && !value->constant && !resource->is_state)
    resource->is_state = p->r->is_stale = true;
  /* A variable is one tensor of the outermost function, where training finds it. */
  const sm_function *home = resource && value->constant ? p->outermost : value->function;
  if (home && home != function) SM_PUSH(p->r, *captures, value);
  return INLAY_OK;
}

static bool has_effects(const pruning *p, const sm_op *op) {
  for (int side = 0; side < 2 && op->callees[side]; side++)
    for (int i = 0; i < op->callees[side]->ops.count; i++)
      if (has_effects(p, op->callees[side]->ops.items[i])) return true;
  if (!op->has_effects || !p->outermost->sets_up) return op->has_effects;
  for (int i = 0; op->writes && i < op->inputs.count; i++) {
    const sm_value *input = op->inputs.items[i];
    if (input->type == INLAY_RESOURCE) return !input->resource || input->resource->is_needed;
  }
  return false;
}

static void drop_needless_outputs(sm_op *op) {
  int kept = 0;
  for (int i = 0; i < op->outputs.count; i++) {
    if (!op->outputs.items[i]->is_needed) continue;
    for (int side = 0; side < 2 && op->callees[side]; side++)
      op->callees[side]->outputs.items[kept] = op->callees[side]->outputs.items[i];
    op->outputs.items[kept++] = op->outputs.items[i];
  }
  op->outputs.count = kept;
  for (int side = 0; side < 2 && op->callees[side]; side++) op->callees[side]->outputs.count = kept;
}

static inlay_status prune(const pruning *p, sm_function *function, sm_values *captures);

static inlay_status prune_callees(const pruning *p, sm_op *op) {
  if (op->control != INLAY_LOOP) drop_needless_outputs(op);
  for (int side = 0; side < 2 && op->callees[side]; side++)
    INLAY_TRY(prune(p, op->callees[side], &op->captures));
  int distinct = 0;
  for (int i = 0; i < op->captures.count; i++) {
    sm_value *value = op->captures.items[i];
    if (value->mark != op) op->captures.items[distinct++] = value;
    value->mark = op;
  }
  op->captures.count = distinct;
  return INLAY_OK;
}

static inlay_status prune(const pruning *p, sm_function *function, sm_values *captures) {
  for (int i = 0; i < function->outputs.count; i++)
    INLAY_TRY(need(p, function, captures, function->outputs.items[i]));
  for (int i = function->ops.count - 1; i >= 0; i--) {
    sm_op *op = function->ops.items[i];
    for (int j = 0; j < op->outputs.count; j++) op->is_needed |= op->outputs.items[j]->is_needed;
    op->is_needed = op->is_needed || has_effects(p, op);
    if (!op->is_needed) continue;
    if (op->control) INLAY_TRY(prune_callees(p, op));
    for (int j = 0; j < op->inputs.count; j++)
      INLAY_TRY(need(p, function, captures, op->inputs.items[j]));
    for (int j = 0; j < op->captures.count; j++)
      INLAY_TRY(need(p, function, captures, op->captures.items[j]));
    sm_resource *written = op->writes && op->inputs.count ? op->inputs.items[0]->resource : NULL;
    if (written) *(p->outermost->sets_up ? &written->is_set_up : &written->is_written) = true;
  }
  return INLAY_OK;
}

inlay_status inlay_sm_prune(sm_reader *r, sm_function *function) {
  sm_values strays = {0};
  INLAY_TRY(prune(&(pruning){r, function}, function, &strays));
  return strays.count ? inlay_tf_damaged(r->error, "a value is read outside its branch or loop")
                      : INLAY_OK;
}
