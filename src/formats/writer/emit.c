/* The walk over a graph. A value's note is its tensor. */
#include "formats/writer/emit.h"

#include <string.h>

#include "passes/passes.h"

static const emit_row *find_row(const inlay_op *op) {
  static const emit_row *const families[] = {inlay_emit_axis_rows,  inlay_emit_control_rows,
                                             inlay_emit_index_rows, inlay_emit_layer_rows,
                                             inlay_emit_map_rows,   inlay_emit_movement_rows};
  for (size_t i = 0; i < INLAY_COUNT(families); i++)
    for (const emit_row *row = families[i]; row->op; row++)
      if (strcmp(row->op, op->name) == 0) return row;
  return NULL;
}

static draft_tensor *tensor_of(emitter *e, inlay_value *value) {
  if (!value || value->note) return value ? value->note : NULL;
  draft_tensor *tensor = value->note = inlay_draft_constant(e->d, value->form, value->data);
  inlay_origin source = value->source;
  if (source.function >= 0 && source.index >= 0) {
    tensor->name = e->program->functions[source.function].tensors[source.index].name;
    tensor->is_weight = *tensor->name != '\0';
  }
  return tensor;
}

static const char *label_of(const inlay_program *program, inlay_origin origin) {
  if (origin.function < 0) return "";
  const inlay_function *function = &program->functions[origin.function];
  const inlay_op_info *op = &function->instructions[origin.index].info;
  return op->output_count ? function->tensors[op->outputs[0]].name : op->name;
}

static void emit_node(emitter *e, inlay_node *node) {
  draft *d = e->d;
  d->b->origin = node->origin;
  d->label = label_of(e->program, node->origin);
  const emit_row *row = find_row(node->op);
  if (!row) inlay_draft_refuse(d, "inlay has no translation for its step '%s'", node->op->name);
  draft_tensor **operands =
      inlay_scratch(d->b, (size_t)node->input_count + node->output_count, sizeof(void *));
  if (!row || !operands) return;
  emit_site site = {e, d, node, operands, operands + node->input_count, node->outputs[0]->form};
  for (int i = 0; i < node->input_count; i++) operands[i] = tensor_of(e, node->inputs[i]);
  if (inlay_ok(d->b)) site.out[0] = row->emit(&site);
  for (int i = 0; i < node->output_count; i++) node->outputs[i]->note = site.out[i];
}

static bool is_read(const inlay_node *node) {
  for (int i = 0; i < node->output_count; i++)
    if (node->outputs[i]->uses) return true;
  return false;
}

/* Pruning keeps assertions, which the format cannot hold. */
static void release_unread(const inlay_graph *graph) {
  for (const inlay_node *node = graph->last; node; node = node->previous)
    for (int i = 0; !is_read(node) && i < node->input_count; i++)
      if (node->inputs[i]) node->inputs[i]->uses--;
}

draft_tensor **inlay_emit_graph(emitter *e, inlay_graph *graph, draft_tensor *const *arguments) {
  inlay_builder *b = e->d->b;
  inlay_graph *outer = b->graph;
  b->graph = graph;
  inlay_graph_prune(graph);
  inlay_apply_rules(b, inlay_activation_rules);
  if (inlay_ok(b)) inlay_graph_prune(graph);
  inlay_apply_rules(b, inlay_epilogue_rules);
  if (inlay_ok(b)) inlay_graph_prune(graph), release_unread(graph);
  for (int i = 0; i < graph->inputs.count; i++) graph->inputs.items[i]->note = arguments[i];
  for (inlay_node *node = graph->first; node && inlay_ok(b); node = node->next)
    if (is_read(node)) emit_node(e, node);
  draft_tensor **results = inlay_scratch(b, graph->outputs.count + (size_t)1, sizeof(void *));
  for (int i = 0; results && i < graph->outputs.count; i++)
    results[i] = tensor_of(e, graph->outputs.items[i]);
  b->graph = outer;
  return inlay_ok(b) ? results : NULL;
}
