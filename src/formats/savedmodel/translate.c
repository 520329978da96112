/* Translating, in order, the nodes of a graph that its roots need. */
#include <string.h>

#include "formats/savedmodel/regions.h"

inlay_status inlay_sm_feed(sm_scope *scope, sm_edge tensor, sm_value *value) {
  sm_feed *feed;
  SM_NEW(scope->site.r, feed, 1);
  *feed = (sm_feed){tensor, value, scope->steps[tensor.node].feeds};
  scope->steps[tensor.node].feeds = feed;
  return INLAY_OK;
}

inlay_status inlay_sm_begin_scope(sm_scope *scope, const sm_site *site, sm_body *body) {
  const sm_reader *r = site->r;
  *scope = (sm_scope){.site = *site, .body = body};
  SM_NEW(site->r, scope->steps, body->node_count);
  for (int i = 0; body == r->graph && i < r->assets.count; i++)
    INLAY_TRY(inlay_sm_feed(scope, r->assets.items[i].tensor, r->assets.items[i].value));
  return INLAY_OK;
}

inlay_status inlay_sm_value_of(const sm_scope *scope, sm_edge edge, sm_value **value) {
  *value = inlay_sm_fed(scope, edge);
  if (*value) return INLAY_OK;
  sm_step *step = &scope->steps[edge.node];
  sm_site s = scope->site;
  s.node = &scope->body->nodes[edge.node];
  int number = edge.index;
  if (s.node->kind == SM_ORDINARY) INLAY_TRY(inlay_sm_output_number(&s, step, edge, &number));
  if (number < 0 || number >= step->outputs.count)
    return inlay_sm_blame(s.r, s.node,
                          inlay_tf_damaged(s.r->error, "it has no output %.80s%s%d",
                                           edge.output ? edge.output : "", edge.output ? ":" : "",
                                           edge.index)),
           INLAY_BAD_MODEL;
  *value = step->outputs.items[number];
  return INLAY_OK;
}

/* Adds an op that gives one value of the node's `dtype`, but cannot run. */
static inlay_status add_lacking(const sm_site *s, inlay_type type, const char *reason,
                                sm_value **value) {
  sm_op op = {.name = s->node->message->op, .unsupported = reason};
  INLAY_TRY(inlay_sm_new_value(s, type, 0, value));
  SM_PUSH(s->r, op.outputs, *value);
  return inlay_sm_add_op(s, op, NULL);
}

static inlay_status add_source(const sm_site *s, sm_values *outputs) {
  sm_reader *r = s->r;
  sm_node *node = s->node;
  sm_value *value = node->constant;
  if (!value) {
    InlayTf__Value *code;
    INLAY_TRY(inlay_sm_attribute(r, &r->scratch, node->message, "dtype", &code));
    inlay_type type = code->value_case == INLAY_TF__VALUE__VALUE_TYPE
                          ? inlay_tf_type_of_code((int)code->type)
                          : INLAY_TYPE_UNKNOWN;
    const char *reason = "inlay lacks constants of its type";
    if (node->kind == SM_PLACEHOLDER)
      INLAY_TRY(inlay_sm_print(r, &reason, "'%.200s' has no value; feed it", node->message->name));
    if (node->kind == SM_PLACEHOLDER || (!inlay_type_size(type) && type != INLAY_STRING)) {
      INLAY_TRY(add_lacking(s, type, reason, &value));
    } else {
      sm_constant constant = {.node = node->message, .tensor.form.type = type};
      INLAY_TRY(inlay_sm_new_constant(s, constant, &value));
      node->constant = value;
    }
  }
  SM_PUSH(r, *outputs, value);
  return INLAY_OK;
}

static inlay_status translate_node(const sm_scope *scope, const sm_site *s, sm_step *step) {
  const sm_node *node = s->node;
  sm_values inputs = {0};
  SM_NEW(s->r, inputs.items, node->input_count);
  for (int i = 0; i < node->input_count; i++)
    if (!inlay_sm_loops_back(scope, node, node->edges[i]))
      INLAY_TRY(inlay_sm_value_of(scope, node->edges[i], &inputs.items[inputs.count++]));
  switch (node->kind) {
    case SM_ARGUMENT:
    case SM_NO_OP: return INLAY_OK;
    case SM_ALIAS:
    case SM_LOOP_COND:
    case SM_NEXT_ITERATION: step->outputs = inputs; return INLAY_OK;
    case SM_CONST:
    case SM_PLACEHOLDER: return add_source(s, &step->outputs);
    case SM_ORDINARY: return inlay_sm_add_ordinary(s, &inputs, step);
    case SM_CALL:
    case SM_IF:
    case SM_CASE:
    case SM_WHILE: return inlay_sm_add_call(s, &inputs, &step->outputs);
    case SM_SWITCH:
    case SM_MERGE:
    case SM_ENTER:
    case SM_EXIT: return inlay_sm_add_dataflow(scope, s, &inputs, step);
    default: return inlay_sm_add_resource_op(s, &inputs, step);
  }
}

inlay_status inlay_sm_translate(sm_scope *scope, const sm_edges *roots) {
  sm_reader *r = scope->site.r;
  sm_order order = {0};
  INLAY_TRY(inlay_sm_order(scope, roots, &order));
  INLAY_TRY(inlay_sm_find_regions(scope, roots, &order));
  for (int i = 0; i < order.count; i++) {
    sm_step *step = &scope->steps[order.items[i]];
    sm_site s = scope->site;
    s.node = &scope->body->nodes[order.items[i]];
    if (step->place)
      s.function = inlay_sm_function_at(scope, step->place->region, step->place->guard);
    INLAY_TRY(inlay_sm_blame(r, s.node, translate_node(scope, &s, step)));
  }
  return INLAY_OK;
}

inlay_status inlay_sm_collect(const sm_scope *scope, const sm_edges *roots, sm_values *results) {
  for (int i = 0; i < roots->count; i++) {
    if (roots->items[i].index == SM_ORDER) continue;
    sm_value *value;
    INLAY_TRY(inlay_sm_value_of(scope, roots->items[i], &value));
    INLAY_TRY(inlay_sm_dereference(&scope->site, &value));
    SM_PUSH(scope->site.r, *results, value);
  }
  return INLAY_OK;
}
