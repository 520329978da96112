/* The checks that a debug build makes of a graph after each pass. */
#include "graph/builder.h"

typedef struct {
  const inlay_value *value; /* Set once the value is defined. */
  int uses;
} sighting;

static const char *check_read(sighting *seen, const inlay_value *value) {
  if (!value) return NULL;
  if (value->replacement) return "a replaced value is still read";
  if (value->data) seen[value->id].value = value;
  if (seen[value->id].value != value) return "a value is read before it is computed";
  seen[value->id].uses++;
  return NULL;
}

static const char *check_node(inlay_builder *b, sighting *seen, const inlay_node *node) {
  if (node->removed) return "a removed node is still linked";
  for (int i = 0; i < node->input_count; i++) {
    const char *fault = check_read(seen, node->inputs[i]);
    if (fault) return fault;
  }
  inlay_form *forms = inlay_scratch(b, node->output_count, sizeof *forms);
  if (!forms) return "memory ran out";
  node->op->infer(b, node, forms);
  for (int i = 0; i < node->output_count; i++) {
    const inlay_value *output = node->outputs[i];
    if (output->producer != node || seen[output->id].value) return "a value has two producers";
    if (output->form.type != forms[i].type ||
        !inlay_shape_equal(&output->form.shape, &forms[i].shape))
      return "a value's form is not what its op gives";
    seen[output->id].value = output;
  }
  return NULL;
}

void inlay_graph_verify(inlay_builder *b, const char *after) {
  const inlay_graph *graph = b->graph;
  sighting *seen = inlay_scratch(b, graph->value_count, sizeof *seen);
  if (!seen) return;
  const char *fault = NULL;
  for (int i = 0; i < graph->inputs.count; i++)
    seen[graph->inputs.items[i]->id].value = graph->inputs.items[i];
  for (const inlay_node *node = graph->first; node && !fault; node = node->next)
    fault = check_node(b, seen, node);
  for (int i = 0; i < graph->outputs.count && !fault; i++)
    fault = check_read(seen, graph->outputs.items[i]);
  for (int id = 0; id < graph->value_count && !fault; id++) {
    if (!seen[id].value) continue;
    if (seen[id].value->uses != seen[id].uses) fault = "a use count is wrong";
    if (seen[id].value->note) fault = "a note was left on a value";
  }
  if (fault)
    inlay_refuse(b, INLAY_BAD_MODEL, "after %s, %s; this is a fault in inlay, please report it",
                 after, fault);
}
