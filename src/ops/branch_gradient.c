/* The gradient of a branch is a branch on the same flag, whose arms run again and then backwards.
 */
#include "ops/backward.h"
#include "ops/control.h"

/* What stands in the new graph for a value of the arm. `copies` go by the arm's ids. */
static inlay_value *copy_of(inlay_builder *b, inlay_value *const *copies,
                            const inlay_value *value) {
  if (!value || !value->data) return value ? copies[value->id] : NULL;
  inlay_value *constant = inlay_constant_at(b, value->form, value->data);
  constant->borrowed = value->borrowed;
  return constant;
}

static inlay_value *add_argument(inlay_builder *b, inlay_form form) {
  inlay_value *value = inlay_new_value(b, form);
  (void)INLAY_APPEND(b, b->graph->inputs, value);
  return value;
}

/* Makes a new graph the builder's. */
static inlay_graph *begin_graph(inlay_builder *b) {
  inlay_graph *graph = inlay_scratch(b, 1, sizeof *graph);
  if (!graph) return NULL;
  graph->pool = b->graph->pool;
  return b->graph = graph;
}

static inlay_graph *copy_graph(inlay_builder *b, const inlay_graph *graph);

/* Adds the inputs and nodes of `graph` to the builder's, and returns what stands for its outputs.
 */
static inlay_value **replay(inlay_builder *b, const inlay_graph *graph) {
  inlay_value **copies = inlay_scratch(b, graph->value_count, sizeof(void *));
  if (!copies) return NULL;
  for (int i = 0; i < graph->inputs.count; i++)
    copies[graph->inputs.items[i]->id] = add_argument(b, graph->inputs.items[i]->form);
  for (const inlay_node *node = graph->first; node && inlay_ok(b); node = node->next) {
    inlay_value **inputs = inlay_scratch(b, node->input_count + node->output_count, sizeof(void *));
    if (!inputs) return NULL;
    inlay_value **outputs = inputs + node->input_count;
    for (int i = 0; i < node->input_count; i++) inputs[i] = copy_of(b, copies, node->inputs[i]);
    inlay_nested nested;
    const bool nests = node->op->flags & INLAY_OP_NESTS;
    for (int i = 0; nests && i < 2; i++)
      nested.graphs[i] = copy_graph(b, ((const inlay_nested *)node->attrs)->graphs[i]);
    b->origin = node->origin;
    inlay_add_node(b, node->op, inputs, node->input_count, nests ? &nested : node->attrs,
                   node->attrs_bytes, outputs, node->output_count);
    for (int i = 0; i < node->output_count; i++) copies[node->outputs[i]->id] = outputs[i];
  }
  inlay_value **results = inlay_scratch(b, graph->outputs.count, sizeof(void *));
  for (int i = 0; results && i < graph->outputs.count; i++)
    results[i] = copy_of(b, copies, graph->outputs.items[i]);
  return inlay_ok(b) ? results : NULL;
}

static inlay_graph *copy_graph(inlay_builder *b, const inlay_graph *graph) {
  inlay_graph *outer = b->graph, *copy = graph ? begin_graph(b) : NULL;
  inlay_value **results = copy ? replay(b, graph) : NULL;
  for (int i = 0; results && i < graph->outputs.count; i++) inlay_add_output(b, results[i]);
  b->graph = outer;
  return copy;
}

/* Takes the arm's inputs and the gradients that the node's outputs have. Gives those wanted. */
static void build_backward_arm(inlay_builder *b, const inlay_node *node, const inlay_gradients *g,
                               const inlay_graph *arm) {
  inlay_value **results = replay(b, arm);
  inlay_value **seeds = inlay_scratch(b, node->output_count, sizeof(void *));
  inlay_value **wanted = inlay_scratch(b, node->input_count, 2 * sizeof(void *));
  if (!results || !wanted) return;
  for (int i = 0; i < node->output_count; i++) {
    const inlay_value *dy = inlay_gradient_of(g, node->outputs[i]);
    if (dy) seeds[i] = add_argument(b, dy->form);
  }
  int count = 0;
  for (int i = 1; i < node->input_count; i++)
    if (inlay_wants_gradient(g, node->inputs[i])) wanted[count++] = b->graph->inputs.items[i - 1];
  inlay_value **gradients = wanted + count;
  inlay_backpropagate(b, results, seeds, node->output_count, wanted, gradients, count);
  for (int i = 0; i < count; i++)
    inlay_add_output(b, gradients[i] ? gradients[i] : inlay_zeros(b, wanted[i]->form.shape));
}

void inlay_branch_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  inlay_graph *outer = b->graph;
  inlay_nested arms;
  for (int i = 0; i < 2; i++) {
    arms.graphs[i] = begin_graph(b);
    build_backward_arm(b, node, g, ((const inlay_nested *)node->attrs)->graphs[i]);
    b->graph = outer;
  }
  inlay_value **inputs = inlay_scratch(b, node->input_count + node->output_count, sizeof(void *));
  inlay_value **terms = inlay_scratch(b, node->input_count, sizeof(void *));
  if (!terms) return;
  int count = 0;
  for (; count < node->input_count; count++) inputs[count] = node->inputs[count];
  for (int i = 0; i < node->output_count; i++)
    if (inlay_gradient_of(g, node->outputs[i]))
      inputs[count++] = inlay_gradient_of(g, node->outputs[i]);
  b->origin = node->origin;
  inlay_add_node(b, &inlay_op_branch, inputs, count, &arms, sizeof arms, terms,
                 arms.graphs[0]->outputs.count);
  for (int i = 1; i < node->input_count; i++)
    if (inlay_wants_gradient(g, node->inputs[i])) inlay_add_gradient(g, node->inputs[i], *terms++);
}
