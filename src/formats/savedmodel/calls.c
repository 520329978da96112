/* Ops that call functions. A plain call is inlined; each branch and loop gets copies of its own. */
#include <string.h>

#include "formats/savedmodel/scope.h"

static const tf_node less = {.name = "", .op = "Less"}, choice = {.name = "", .op = "SelectV2"};

/* Translates a function's nodes into `into`. */
static inlay_status call(const sm_site *s, sm_function *into, const char *name,
                         sm_value *const *arguments, int count, sm_values *results) {
  sm_reader *r = s->r;
  sm_body *body;
  INLAY_TRY(inlay_sm_find_function(r, name, &body));
  if (count != body->argument_count)
    return inlay_tf_damaged(r->error, "it gives %d arguments to '%.200s', which takes %d", count,
                            name, body->argument_count);
  if (body->is_running)
    return inlay_fail(r->error, INLAY_UNSUPPORTED, "'%.200s' is recursive; use a loop", name);
  if (s->depth == INLAY_MAX_CALL_DEPTH)
    return inlay_fail(r->error, INLAY_LIMIT, "calls nest past the limit of %d; flatten some",
                      INLAY_MAX_CALL_DEPTH);
  sm_site inner = {r, into, s->node, s->prefix, s->depth + 1};
  /* The nodes of a branch or a loop have their scope in their names already. */
  const char *caller = s->node->message->name, *slash = strrchr(caller, '/');
  if (slash && s->node->kind == SM_CALL)
    INLAY_TRY(
        inlay_sm_print(r, &inner.prefix, "%s%.*s/", s->prefix, (int)(slash - caller), caller));
  sm_scope scope;
  INLAY_TRY(inlay_sm_begin_scope(&scope, &inner, body));
  for (int i = 0; i < count; i++) SM_PUSH(r, scope.steps[i].outputs, arguments[i]);
  body->is_running = true;
  inlay_status status = inlay_sm_translate(&scope, &body->roots);
  body->is_running = false;
  return status == INLAY_OK ? inlay_sm_collect(&scope, &body->roots, results) : status;
}

static inlay_status function_named(const sm_site *s, const char *attribute, const char **name) {
  const tf_node *node;
  INLAY_TRY(inlay_sm_convert(s->r, s->node, &node));
  const char *const *names = (const char *const *)inlay_tf_list(node, attribute, TF_FUNCTION, NULL);
  if (names) return *name = *names, INLAY_OK;
  return inlay_tf_damaged(s->r->error, "it lacks its function '%s'", attribute), INLAY_BAD_MODEL;
}

inlay_status inlay_sm_add_branch(const sm_site *s, sm_value *flag, sm_function *const arms[2],
                                 sm_values *outputs) {
  sm_reader *r = s->r;
  if (arms[0]->outputs.count != arms[1]->outputs.count)
    return inlay_tf_damaged(r->error, "its branches differ in their numbers of results");
  sm_op op = {.name = "If", .control = INLAY_BRANCH, .callees = {arms[0], arms[1]}};
  if (flag->constant) INLAY_TRY(inlay_sm_load(r, flag->constant));
  /* The arm that is never taken, often one for training, may have ops that inlay lacks. */
  if (flag->constant && !flag->resource && flag->type == INLAY_BOOL &&
      inlay_tensor_count(&flag->constant->tensor) == 1) {
    op.control = INLAY_CALL;
    op.callees[0] = arms[!*(const uint8_t *)flag->constant->tensor.data];
    op.callees[1] = NULL;
  } else {
    SM_PUSH(r, op.inputs, flag);
  }
  for (int i = 0; i < arms[0]->outputs.count; i++) {
    sm_value *result = op.callees[0]->outputs.items[i], *output;
    INLAY_TRY(inlay_sm_new_value(s, result->type, i, &output));
    SM_PUSH(r, op.outputs, output);
    /* What both arms pass on from outside, such as a handle, stays itself. */
    bool passes = op.callees[1] ? result == op.callees[1]->outputs.items[i]
                                : result->function != op.callees[0];
    SM_PUSH(r, *outputs, passes ? result : output);
  }
  return inlay_sm_add_op(s, op, NULL);
}

static inlay_status add_if(const sm_site *s, const sm_values *inputs, sm_values *outputs) {
  sm_function *arms[2];
  for (int arm = 0; arm < 2; arm++) {
    const char *name;
    INLAY_TRY(function_named(s, arm ? "else_branch" : "then_branch", &name));
    INLAY_TRY(inlay_sm_new_function(s->r, name, &arms[arm]));
    INLAY_TRY(call(s, arms[arm], name, inputs->items + 1, inputs->count - 1, &arms[arm]->outputs));
  }
  return inlay_sm_add_branch(s, inputs->items[0], arms, outputs);
}

static inlay_status is_below(const sm_site *s, sm_value *index, int bound, sm_value **flag) {
  sm_value *operands[2] = {index};
  INLAY_TRY(inlay_sm_new_scalar(s, INLAY_INT32, bound, &operands[1]));
  return inlay_sm_apply(s, &less, operands, 2, INLAY_BOOL, flag);
}

/* Chooses among branches [first, end) by halving, since nesting is limited. */
static inlay_status add_cases(const sm_site *s, const sm_values *inputs, const char *const *names,
                              int first, int end, sm_values *outputs) {
  if (end - first == 1)
    return call(s, s->function, names[first], inputs->items + 1, inputs->count - 1, outputs);
  const int bounds[] = {first, (first + end) / 2, end};
  sm_value *flag;
  sm_function *arms[2];
  INLAY_TRY(is_below(s, inputs->items[0], bounds[1], &flag));
  for (int arm = 0; arm < 2; arm++) {
    sm_site inner = *s;
    INLAY_TRY(inlay_sm_new_function(s->r, names[bounds[arm]], &arms[arm]));
    inner.function = arms[arm];
    INLAY_TRY(add_cases(&inner, inputs, names, bounds[arm], bounds[arm + 1], &arms[arm]->outputs));
  }
  return inlay_sm_add_branch(s, flag, arms, outputs);
}

/* An index that is out of range picks the last branch. */
static inlay_status add_case(const sm_site *s, const sm_values *inputs, sm_values *outputs) {
  const tf_node *node;
  INLAY_TRY(inlay_sm_convert(s->r, s->node, &node));
  int count;
  const char *const *names =
      (const char *const *)inlay_tf_list(node, "branches", TF_FUNCTION, &count);
  if (!count) return inlay_tf_damaged(s->r->error, "it has no branches");
  sm_value *operands[3] = {NULL, NULL, inputs->items[0]};
  INLAY_TRY(is_below(s, inputs->items[0], 0, &operands[0]));
  INLAY_TRY(inlay_sm_new_scalar(s, INLAY_INT32, count, &operands[1]));
  INLAY_TRY(inlay_sm_apply(s, &choice, operands, 3, INLAY_INT32, &inputs->items[0]));
  return add_cases(s, inputs, names, 0, count, outputs);
}

/* A handle does not go round: the condition and the body use the one from outside. */
static inlay_status add_loop_function(const sm_site *s, const char *attribute,
                                      const sm_values *inputs, sm_function **made,
                                      sm_values *results) {
  const char *name;
  sm_site inner = *s;
  INLAY_TRY(function_named(s, attribute, &name));
  INLAY_TRY(inlay_sm_new_function(s->r, name, made));
  inner.function = *made;
  sm_value **arguments;
  SM_NEW(s->r, arguments, inputs->count);
  for (int i = 0; i < inputs->count; i++) {
    arguments[i] = inputs->items[i];
    if (arguments[i]->type == INLAY_RESOURCE) continue;
    INLAY_TRY(inlay_sm_new_value(&inner, arguments[i]->type, i, &arguments[i]));
    SM_PUSH(s->r, (*made)->inputs, arguments[i]);
  }
  return call(s, *made, name, arguments, inputs->count, results);
}

static inlay_status add_while(const sm_site *s, const sm_values *inputs, sm_values *outputs) {
  sm_reader *r = s->r;
  sm_op op = {.name = "While", .control = INLAY_LOOP};
  sm_values flag = {0}, results = {0};
  INLAY_TRY(add_loop_function(s, "cond", inputs, &op.callees[0], &flag));
  INLAY_TRY(add_loop_function(s, "body", inputs, &op.callees[1], &results));
  if (results.count != inputs->count)
    return inlay_tf_damaged(r->error, "its body gives %d values, not %d", results.count,
                            inputs->count);
  op.callees[0]->outputs = flag;
  for (int i = 0; i < inputs->count; i++) {
    sm_value *value = inputs->items[i];
    if (value->type != INLAY_RESOURCE) {
      SM_PUSH(r, op.inputs, value);
      SM_PUSH(r, op.callees[1]->outputs, results.items[i]);
      INLAY_TRY(inlay_sm_new_value(s, value->type, i, &value));
      SM_PUSH(r, op.outputs, value);
    } else if (results.items[i] != value) {
      op.unsupported = "its body exchanges one variable for another";
    }
    SM_PUSH(r, *outputs, value);
  }
  return inlay_sm_add_op(s, op, NULL);
}

inlay_status inlay_sm_add_call(const sm_site *s, const sm_values *inputs, sm_values *outputs) {
  for (int i = 0; i < inputs->count; i++) INLAY_TRY(inlay_sm_dereference(s, &inputs->items[i]));
  if (s->node->kind == SM_IF) return add_if(s, inputs, outputs);
  if (s->node->kind == SM_CASE) return add_case(s, inputs, outputs);
  if (s->node->kind == SM_WHILE) return add_while(s, inputs, outputs);
  /* A node may also have a function's name for its op. */
  const char *name = s->node->message->op;
  if (!inlay_index_get(&s->r->functions, name, strlen(name)))
    INLAY_TRY(function_named(s, "f", &name));
  return call(s, s->function, name, inputs->items, inputs->count, outputs);
}
