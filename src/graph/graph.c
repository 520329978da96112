#include "graph/graph.h"

void inlay_graph_insert(inlay_graph *graph, inlay_node *node, inlay_node *before) {
  node->next = before;
  node->previous = before ? before->previous : graph->last;
  *(node->previous ? &node->previous->next : &graph->first) = node;
  *(before ? &before->previous : &graph->last) = node;
  for (int i = 0; i < node->input_count; i++)
    if (node->inputs[i]) node->inputs[i]->uses++;
}

static inlay_value *resolved(inlay_value *value) {
  while (value && value->replacement) value = value->replacement;
  return value;
}

void inlay_node_resolve(inlay_node *node) {
  for (int i = 0; i < node->input_count; i++) node->inputs[i] = resolved(node->inputs[i]);
}

static bool checks(const inlay_node *node) {
  for (int i = 0; node->op->flags & INLAY_OP_NESTS && i < 2; i++) {
    const inlay_graph *graph = ((const inlay_nested *)node->attrs)->graphs[i];
    for (const inlay_node *inner = graph ? graph->first : NULL; inner; inner = inner->next)
      if (checks(inner)) return true;
  }
  return node->op->flags & INLAY_OP_CHECKS;
}

/* An unlinked node has no use for `previous`, so that field chains the nodes in `pending`. */
static void unlink_if_unused(inlay_graph *graph, inlay_node *node, inlay_node **pending) {
  if (!node || node->removed) return;
  for (int i = 0; i < node->output_count; i++)
    if (node->outputs[i]->uses) return;
  if (checks(node)) return;
  *(node->previous ? &node->previous->next : &graph->first) = node->next;
  *(node->next ? &node->next->previous : &graph->last) = node->previous;
  node->removed = true;
  node->previous = *pending;
  *pending = node;
}

static void remove_if_unused(inlay_graph *graph, inlay_node *start) {
  inlay_node *pending = NULL;
  unlink_if_unused(graph, start, &pending);
  while (pending) {
    inlay_node *node = pending;
    pending = node->previous;
    for (int i = 0; i < node->input_count; i++) {
      inlay_value *input = resolved(node->inputs[i]);
      if (input && --input->uses == 0) unlink_if_unused(graph, input->producer, &pending);
    }
  }
}

void inlay_graph_replace(inlay_graph *graph, inlay_value *value, inlay_value *with) {
  value->replacement = with;
  with->uses += value->uses;
  value->uses = 0;
  remove_if_unused(graph, value->producer);
}

void inlay_graph_prune(inlay_graph *graph) {
  for (int i = 0; i < graph->outputs.count; i++)
    graph->outputs.items[i] = resolved(graph->outputs.items[i]);
  for (inlay_node *node = graph->first; node; node = node->next) {
    inlay_node_resolve(node);
    remove_if_unused(graph, node);
  }
}
