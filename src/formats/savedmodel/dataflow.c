/* Translates TensorFlow 1's control flow, once its regions are known. */
#include "formats/savedmodel/regions.h"

static sm_site inside(const sm_site *s, sm_function *function) {
  sm_site inner = *s;
  inner.function = function;
  return inner;
}

/* Adds the value of an edge to the results of a function. */
static inlay_status add_result(const sm_scope *scope, const sm_site *s, sm_function *function,
                               sm_edge edge) {
  sm_value *value;
  sm_site inner = inside(s, function);
  INLAY_TRY(inlay_sm_value_of(scope, edge, &value));
  INLAY_TRY(inlay_sm_dereference(&inner, &value));
  SM_PUSH(s->r, function->outputs, value);
  return INLAY_OK;
}

/* Each Merge has two outputs: the value, and which of its inputs that was. */
static inlay_status add_branch(const sm_scope *scope, const sm_site *s, const sm_place *place) {
  const sm_region *region = inlay_sm_whole(place->left);
  for (int i = 0; i < region->ends.count; i++)
    for (int input = 0; input < 2; input++) {
      sm_edge edge = scope->body->nodes[region->ends.items[i]].edges[input];
      sm_function *side = region->sides[inlay_sm_guard_of(scope, edge)->side];
      sm_value *which;
      INLAY_TRY(add_result(scope, s, side, edge));
      INLAY_TRY(inlay_sm_new_scalar(s, INLAY_INT32, input, &which));
      SM_PUSH(s->r, side->outputs, which);
    }
  sm_value *flag;
  sm_values outputs = {0};
  INLAY_TRY(inlay_sm_value_of(scope, place->sides->flag, &flag));
  INLAY_TRY(inlay_sm_dereference(s, &flag));
  INLAY_TRY(inlay_sm_add_branch(s, flag, region->sides, &outputs));
  for (int i = 0; i < outputs.count; i++) {
    int end = region->ends.items[i / 2];
    sm_value *value = outputs.items[i];
    if (value->node == s->node->message && value->function == s->function)
      value->node = scope->body->nodes[end].message, value->output = i % 2;
    SM_PUSH(s->r, scope->steps[end].outputs, value);
  }
  return INLAY_OK;
}

static inlay_status add_loop(const sm_scope *scope, const sm_site *s, const sm_region *loop) {
  sm_op op = {.name = "While", .control = INLAY_LOOP, .callees = {loop->sides[0], loop->sides[1]}};
  INLAY_TRY(add_result(scope, s, loop->sides[0], loop->flag));
  for (int i = 0; i < loop->values.count; i++) {
    const sm_step *step = &scope->steps[loop->values.items[i]];
    SM_PUSH(s->r, op.inputs, step->place->first);
    SM_PUSH(s->r, loop->sides[0]->inputs, step->outputs.items[0]);
    SM_PUSH(s->r, loop->sides[1]->inputs, step->place->in_body);
    SM_PUSH(s->r, op.outputs, step->place->last);
    INLAY_TRY(add_result(scope, s, loop->sides[1], step->place->next));
  }
  return inlay_sm_add_op(s, op, NULL);
}

/* One value of a loop is four: before it, in its condition, in its body and after it. */
static inlay_status add_loop_value(const sm_scope *scope, const sm_site *s, sm_value *first,
                                   sm_step *step) {
  sm_place *place = step->place;
  const sm_region *loop = place->guard->loop;
  sm_site around = inside(s, inlay_sm_function_at(scope, loop->outer, place->guard->outer)),
          body = inside(s, loop->sides[1]);
  sm_value *tested;
  INLAY_TRY(inlay_sm_dereference(&around, &first));
  place->first = first;
  INLAY_TRY(inlay_sm_new_value(s, first->type, 0, &tested));
  INLAY_TRY(inlay_sm_new_value(&body, first->type, 0, &place->in_body));
  INLAY_TRY(inlay_sm_new_value(&around, first->type, 0, &place->last));
  SM_PUSH(s->r, step->outputs, tested);
  return INLAY_OK;
}

inlay_status inlay_sm_add_dataflow(const sm_scope *scope, const sm_site *s, const sm_values *inputs,
                                   sm_step *step) {
  const sm_place *place = step->place;
  if (place->goes_round) return add_loop_value(scope, s, inputs->items[0], step);
  if (s->node->kind == SM_SWITCH) {
    const sm_place *merge = place->sides->loop ? scope->steps[s->node->edges[0].node].place : NULL;
    SM_PUSH(s->r, step->outputs, merge ? merge->last : inputs->items[0]);
    SM_PUSH(s->r, step->outputs, merge ? merge->in_body : inputs->items[0]);
    return INLAY_OK;
  }
  bool is_first = place->left && &scope->steps[inlay_sm_whole(place->left)->ends.items[0]] == step;
  if (s->node->kind == SM_MERGE) return is_first ? add_branch(scope, s, place) : INLAY_OK;
  step->outputs = *inputs;
  return is_first ? add_loop(scope, s, place->sides->loop) : INLAY_OK;
}
