/* Finds what varies with the weights, and visits it from the outputs back. */
#include "ops/gradient.h"

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "plan/planner.h"

enum { LONG_AXIS = 16 };

typedef struct {
  bool varies;
  inlay_value *sum;
} flow;

struct inlay_gradients {
  inlay_builder *b;
  flow *flows; /* By the id of each value of the forward pass. */
  int capacity;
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
  /* Taking the last of them first makes short sums over memory that lies together. */
  for (int axis = INLAY_MAX_RANK - 1; axis >= 0; axis--)
    if (axes >> axis & 1)
      x = inlay_reduce(b, REDUCE_SUM, x, inlay_dim(x, axis) < LONG_AXIS ? axes : 1u << axis);
  return inlay_reshape(b, x, shape);
}

static void same_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_alias(planner, node->outputs[0], inlay_place_of(planner, node->inputs[0]));
}

static const inlay_op stop_op = {
    .name = "stop_gradient", .infer = inlay_infer_like_input, .lower = same_lower};

inlay_value *inlay_stop_gradient(inlay_builder *b, inlay_value *x) {
  return b->trains && !x->data ? inlay_apply(b, &stop_op, &x, 1, "", 0) : x;
}

/* Inputs: the rounded value, and the one that gets its gradient. */
static void through_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  (void)b;
  inlay_add_gradient(g, node->inputs[1], inlay_gradient_of(g, node->outputs[0]));
}

static const inlay_op through_op = {.name = "straight_through",
                                    .infer = inlay_infer_like_input,
                                    .lower = same_lower,
                                    .gradient = through_gradient};

inlay_value *inlay_straight_through(inlay_builder *b, inlay_value *rounded, inlay_value *x) {
  return b->trains && !x->data
             ? inlay_apply(b, &through_op, (inlay_value *[]){rounded, x}, 2, "", 0)
             : rounded;
}

/* Truths, and positions found among floats, change only in jumps. Narrow integers may be quantized
 * numbers, and it would be wrong to call their gradient zero. */
static bool follows(const inlay_value *output, const inlay_value *input) {
  const inlay_type type = output->form.type;
  if (type == INLAY_BOOL || !inlay_count(output)) return false;
  return !inlay_type_is_integer(type) || inlay_type_size(type) <= 2 ||
         inlay_type_is_integer(input->form.type);
}

/* Makes room for the values that the graph has now. */
static bool cover_graph(inlay_gradients *g) {
  const int count = g->b->graph->value_count;
  if (count <= g->capacity) return inlay_ok(g->b);
  flow *flows = inlay_scratch(g->b, count, 2 * sizeof *flows);
  if (!flows) return false;
  for (int i = 0; i < g->capacity; i++) flows[i] = g->flows[i];
  g->flows = flows;
  g->capacity = 2 * count;
  return true;
}

static void mark_what_varies(inlay_gradients *g, const inlay_node *first) {
  for (const inlay_node *node = first; node; node = node->next) {
    /* What follows any input that varies also follows one of integers. */
    const inlay_value *input = NULL;
    for (int i = 0; i < node->input_count && node->op != &stop_op; i++)
      if (inlay_wants_gradient(g, node->inputs[i]) &&
          (!input || inlay_type_is_integer(node->inputs[i]->form.type)))
        input = node->inputs[i];
    for (int i = 0; input && i < node->output_count; i++)
      g->flows[node->outputs[i]->id].varies |= follows(node->outputs[i], input);
  }
}

static void visit(inlay_gradients *g, const inlay_node *node) {
  bool reached = false, wanted = false, quantized = false;
  for (int i = 0; i < node->output_count; i++)
    reached |= inlay_gradient_of(g, node->outputs[i]) != NULL;
  for (int i = 0; i < node->input_count; i++) {
    if (!inlay_wants_gradient(g, node->inputs[i])) continue;
    wanted = true;
    quantized |= inlay_type_is_integer(node->inputs[i]->form.type);
  }
  /* A weight may itself come from a node, whose inputs do not vary. */
  if (!reached || !wanted) return;
  g->b->origin = node->origin;
  if (quantized)
    inlay_refuse_gradient(g->b, "its input is quantized");
  else if (!node->op->gradient)
    inlay_refuse_gradient(g->b, "inlay has no rule for it");
  else
    node->op->gradient(g->b, node, g);
}

/* Visits from `last` back to, but not including, `before`. */
static void visit_back(inlay_gradients *g, const inlay_node *last, const inlay_node *before) {
  for (const inlay_node *node = last; node != before && inlay_ok(g->b); node = node->previous)
    visit(g, node);
}

void inlay_differentiate_instead(inlay_gradients *g, const inlay_node *node,
                                 const inlay_node *before, inlay_value *const *outputs) {
  if (!cover_graph(g)) return;
  mark_what_varies(g, before->next);
  const inlay_node *last = g->b->graph->last;
  for (int i = 0; i < node->output_count; i++)
    inlay_add_gradient(g, outputs[i], inlay_gradient_of(g, node->outputs[i]));
  visit_back(g, last, before);
}

void inlay_backpropagate(inlay_builder *b, inlay_value *const *outputs, inlay_value *const *seeds,
                         int output_count, inlay_value *const *weights, inlay_value **gradients,
                         int weight_count) {
  inlay_gradients g = {b, NULL, 0};
  for (int i = 0; i < weight_count; i++) gradients[i] = &b->failed;
  if (!cover_graph(&g)) return;
  /* Whatever reshapes a weight or takes a view of it reads it from before its reshapes. */
  for (int i = 0; i < weight_count; i++)
    g.flows[inlay_before_reshapes(weights[i])->id].varies = inlay_count(weights[i]) > 0;
  mark_what_varies(&g, b->graph->first);
  const inlay_node *last = b->graph->last;
  for (int i = 0; i < output_count; i++) inlay_add_gradient(&g, outputs[i], seeds[i]);
  visit_back(&g, last, NULL);
  for (int i = 0; i < weight_count && inlay_ok(b); i++) {
    inlay_value *sum = inlay_gradient_of(&g, inlay_before_reshapes(weights[i]));
    gradients[i] = sum ? inlay_reshape(b, sum, weights[i]->form.shape) : NULL;
  }
}
