/* Finds what varies with the weights, and visits it from the outputs back. */
#include "graph/gradient.h"

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "plan/planner.h"

typedef struct {
  bool varies;
  inlay_value *sum;
} flow;

struct inlay_gradients {
  inlay_builder *b;
  flow *flows; /* By the id of each value of the forward pass. */
};

inlay_value *inlay_gradient_of(const inlay_gradients *g, const inlay_value *output) {
  return g->flows[output->id].sum;
}

bool inlay_wants_gradient(const inlay_gradients *g, const inlay_value *input) {
  return input && g->flows[input->id].varies;
}

inlay_value *inlay_take_gradient(inlay_gradients *g, const inlay_value *input) {
  inlay_value *sum = g->flows[input->id].sum;
  g->flows[input->id].sum = NULL;
  return sum;
}

void inlay_add_gradient(inlay_gradients *g, const inlay_value *input, inlay_value *term) {
  if (!term || !inlay_wants_gradient(g, input)) return;
  inlay_value **sum = &g->flows[input->id].sum;
  term = inlay_sum_to(g->b, term, input->form.shape);
  *sum = *sum ? inlay_binary(g->b, FN_ADD, *sum, term) : term;
}

void inlay_refuse_gradient(inlay_builder *b, const char *reason) {
  inlay_refuse(b, INLAY_UNSUPPORTED,
               "it has no gradient, since %s; freeze the layers up to this op, and train those "
               "after it",
               reason);
}

inlay_value *inlay_zeros(inlay_builder *b, inlay_shape shape) {
  return inlay_broadcast(b, inlay_float(b, 0), shape);
}

inlay_value *inlay_sum_to(inlay_builder *b, inlay_value *x, inlay_shape shape) {
  if (inlay_count(x) == inlay_shape_count(&shape)) return inlay_reshape(b, x, shape);
  unsigned axes = 0;
  for (int axis = 0, missing = inlay_rank(x) - shape.rank; axis < inlay_rank(x); axis++)
    if (axis < missing || shape.dim[axis - missing] == 1) axes |= 1u << axis;
  return inlay_reshape(b, inlay_reduce(b, REDUCE_SUM, x, axes), shape);
}

static void stop_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = node->inputs[0]->form;
}

static void stop_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_alias(planner, node->outputs[0], inlay_place_of(planner, node->inputs[0]));
}

static const inlay_op stop_op = {.name = "stop_gradient", .infer = stop_infer, .lower = stop_lower};

inlay_value *inlay_stop_gradient(inlay_builder *b, inlay_value *x) {
  return b->trains && !x->data ? inlay_apply(b, &stop_op, &x, 1, "", 0) : x;
}

/* Truths, and positions found among floats, change only in jumps. Narrow integers may be quantized
 * numbers, and it would be wrong to call their gradient zero. */
static bool follows(inlay_type output, inlay_type input) {
  if (output == INLAY_BOOL) return false;
  return (output != INLAY_INT32 && output != INLAY_INT64) || inlay_type_is_integer(input);
}

static void mark_what_varies(inlay_gradients *g) {
  for (const inlay_node *node = g->b->graph->first; node; node = node->next) {
    for (int i = 0; i < node->input_count && node->op != &stop_op; i++) {
      if (!inlay_wants_gradient(g, node->inputs[i])) continue;
      for (int j = 0; j < node->output_count; j++)
        g->flows[node->outputs[j]->id].varies |=
            follows(node->outputs[j]->form.type, node->inputs[i]->form.type);
    }
  }
}

static void visit(inlay_gradients *g, const inlay_node *node) {
  bool reached = false, quantized = false;
  for (int i = 0; i < node->output_count; i++)
    reached |= inlay_gradient_of(g, node->outputs[i]) && inlay_count(node->outputs[i]);
  if (!reached) return;
  for (int i = 0; i < node->input_count; i++)
    quantized |= inlay_wants_gradient(g, node->inputs[i]) &&
                 inlay_type_is_integer(node->inputs[i]->form.type);
  g->b->origin = node->origin;
  if (quantized)
    inlay_refuse_gradient(g->b, "its input is quantized");
  else if (!node->op->gradient)
    inlay_refuse_gradient(g->b, "inlay has no rule for it");
  else
    node->op->gradient(g->b, node, g);
}

void inlay_backpropagate(inlay_builder *b, inlay_value *const *outputs, inlay_value *const *seeds,
                         int output_count, inlay_value *const *weights, inlay_value **gradients,
                         int weight_count) {
  inlay_gradients g = {b, inlay_scratch(b, b->graph->value_count, sizeof(flow))};
  for (int i = 0; i < weight_count; i++) gradients[i] = &b->failed;
  if (!g.flows) return;
  for (int i = 0; i < weight_count; i++) g.flows[weights[i]->id].varies = true;
  mark_what_varies(&g);
  const inlay_node *last = b->graph->last;
  for (int i = 0; i < output_count; i++) inlay_add_gradient(&g, outputs[i], seeds[i]);
  for (const inlay_node *node = last; node && inlay_ok(b); node = node->previous) visit(&g, node);
  for (int i = 0; i < weight_count && inlay_ok(b); i++)
    gradients[i] = inlay_gradient_of(&g, weights[i]);
}
