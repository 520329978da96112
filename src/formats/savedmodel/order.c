/* Puts nodes in an order that can run. Graphs may be deep, so the search keeps its own stack. */
#include <string.h>

#include "formats/savedmodel/scope.h"

typedef struct visit {
  int node, edges_done;
} visit;

typedef struct search {
  const sm_scope *scope;
  INLAY_LIST(visit) stack;
  sm_edges roots;
} search;

inlay_status inlay_sm_blame(const sm_reader *r, const sm_node *node, inlay_status status) {
  /* The innermost node says enough. */
  if (status != INLAY_OK && strncmp(r->error->message, "node '", 6) != 0)
    inlay_error_prefix(r->error, "node '%.200s' (%.80s)", node->message->name, node->message->op);
  return status;
}

sm_value *inlay_sm_fed(const sm_scope *scope, sm_edge edge) {
  for (const sm_feed *feed = scope->steps[edge.node].feeds; feed; feed = feed->next)
    if (feed->tensor.index == edge.index) return feed->value;
  return NULL;
}

bool inlay_sm_loops_back(const sm_scope *scope, const sm_node *node, sm_edge edge) {
  return node->kind == SM_MERGE && edge.index != SM_ORDER &&
         strstr(scope->body->nodes[edge.node].message->op, "NextIteration");
}

static inlay_status follow(search *s, sm_edge edge) {
  sm_reader *r = s->scope->site.r;
  sm_step *step = &s->scope->steps[edge.node];
  sm_node *node = &s->scope->body->nodes[edge.node];
  if (step->state == SM_ORDERED || inlay_sm_fed(s->scope, edge)) return INLAY_OK;
  if (step->state == SM_OPEN)
    return inlay_sm_blame(r, node, inlay_tf_damaged(r->error, "it depends on itself"));
  INLAY_TRY(inlay_sm_blame(r, node, inlay_sm_prepare(r, s->scope->body, node)));
  step->state = SM_OPEN;
  SM_PUSH(r, s->stack, ((visit){edge.node, 0}));
  return INLAY_OK;
}

/* Edges that only order go first: a variable is read as its reader runs, not as it is named. */
static inlay_status advance(search *s, sm_order *order) {
  sm_reader *r = s->scope->site.r;
  visit *top = &s->stack.items[s->stack.count - 1];
  const sm_node *node = &s->scope->body->nodes[top->node];
  sm_step *step = &s->scope->steps[top->node];
  int next = top->edges_done++;
  if (next < node->edge_count) {
    sm_edge edge = node->edges[(node->input_count + next) % node->edge_count];
    if (!inlay_sm_loops_back(s->scope, node, edge)) return follow(s, edge);
    SM_PUSH(r, s->roots, edge);
    return INLAY_OK;
  }
  next -= node->edge_count;
  if (next < step->awaited.count) return follow(s, step->awaited.items[next]);
  step->state = SM_ORDERED;
  s->stack.count--;
  SM_PUSH(r, *order, top->node);
  return INLAY_OK;
}

inlay_status inlay_sm_order(const sm_scope *scope, const sm_edges *roots, sm_order *order) {
  search s = {.scope = scope};
  for (int i = 0; i < order->count; i++) scope->steps[order->items[i]].state = SM_UNSEEN;
  order->count = 0;
  for (int i = 0; i < roots->count + s.roots.count; i++) {
    INLAY_TRY(follow(&s, i < roots->count ? roots->items[i] : s.roots.items[i - roots->count]));
    while (s.stack.count) INLAY_TRY(advance(&s, order));
  }
  return INLAY_OK;
}
