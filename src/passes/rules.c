/* The driver for rewrite rules, and what rules share. */
#include "ops/map.h"
#include "passes/passes.h"

void inlay_apply_rules(inlay_builder *b, const inlay_rule *rules) {
  for (inlay_node *node = b->graph->first, *next; node && inlay_ok(b); node = next) {
    next = node->next;
    if (node->removed) continue;
    inlay_node_resolve(node);
    if (node->absorbed) continue;
    b->before = node;
    b->origin = node->origin;
    b->first_added = NULL;
    for (const inlay_rule *rule = rules; rule->op; rule++) {
      inlay_value *better = rule->op == node->op ? rule->rewrite(b, node) : NULL;
      if (!better || !inlay_ok(b)) continue;
      inlay_graph_replace(b->graph, node->outputs[0], better);
      if (b->first_added) next = b->first_added;
      break;
    }
  }
  b->before = NULL;
}

bool inlay_copy_node(inlay_builder *b, const inlay_node *node, inlay_node_copy *copy) {
  copy->original = node;
  for (int i = 0; i < node->input_count; i++) copy->inputs[i] = node->inputs[i];
  copy->attrs = inlay_pool_copy(b->graph->pool, node->attrs, node->attrs_bytes);
  if (!copy->attrs) inlay_refuse_memory(b);
  return inlay_ok(b);
}

inlay_value *inlay_add_copy(inlay_builder *b, const inlay_node_copy *copy) {
  const inlay_node *node = copy->original;
  b->origin = node->origin;
  return inlay_apply(b, node->op, copy->inputs, node->input_count, copy->attrs, node->attrs_bytes);
}

inlay_value *inlay_operand_of(const inlay_node *node, int function, int which) {
  return inlay_is_function(node, function) && node->input_count == 2 ? node->inputs[which] : NULL;
}

inlay_value *inlay_beside_number(const inlay_node *node, int function, float *number) {
  for (int side = 0; side < 2; side++) {
    const inlay_value *constant = inlay_operand_of(node, function, side);
    if (!constant || !constant->data || constant->form.type != INLAY_FLOAT32 ||
        inlay_count(constant) != 1 || inlay_rank(constant) > inlay_rank(node->inputs[!side]))
      continue;
    *number = *(const float *)constant->data;
    return node->inputs[!side];
  }
  return NULL;
}

bool inlay_spans_rows(const inlay_value *row, const inlay_value *y, int64_t size) {
  if (inlay_count(row) != size || inlay_rank(row) > inlay_rank(y)) return false;
  for (int axis = -1; size > 1; size /= inlay_dim(row, axis--))
    if (inlay_dim(row, axis) != inlay_dim(y, axis)) return false;
  return true;
}
