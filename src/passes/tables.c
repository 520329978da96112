/* A function of a search's result is applied once to its table, instead of on every run. */
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/search.h"
#include "passes/passes.h"

static inlay_value *fold_into_table(inlay_builder *b, const inlay_node *node) {
  inlay_value *output = node->outputs[0], *varying = NULL;
  /* A float cannot fault, whereas an integer might, on a row that no run would reach. */
  if (output->form.type != INLAY_FLOAT32 || ((const inlay_map *)node->attrs)->exact) return NULL;
  for (int i = 0; i < node->input_count; i++) {
    if (node->inputs[i]->data && inlay_count(node->inputs[i]) == 1) continue;
    if (varying) return NULL;
    varying = node->inputs[i];
  }
  while (varying && inlay_sole_producer_if(varying, &inlay_op_reshape))
    varying = varying->producer->inputs[0];
  const inlay_node *search = varying ? inlay_sole_producer_if(varying, &inlay_op_search) : NULL;
  inlay_node_copy on_table, lookup;
  if (!search || !inlay_copy_node(b, node, &on_table) || !inlay_copy_node(b, search, &lookup))
    return NULL;
  for (int i = 0; i < node->input_count; i++)
    if (!node->inputs[i]->data) on_table.inputs[i] = search->inputs[SEARCH_RESULTS];
  lookup.inputs[SEARCH_RESULTS] = inlay_add_copy(b, &on_table);
  return inlay_reshape(b, inlay_add_copy(b, &lookup), output->form.shape);
}

const inlay_rule inlay_table_rules[] = {{&inlay_op_map, fold_into_table}, {0}};
