/* A loop that takes one row of a sequence each turn, and multiplies it by fixed weights, takes a
 * row of the whole sequence's product instead. That is the input projection of a recurrent layer,
 * which thus reads its weights once and not at every step. */
#include "graph/tracer.h"
#include "ops/control.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "passes/passes.h"

enum { MOST_HOISTED_FLOATS = 16 << 20 };

/* The note of an input of a loop's body: what it is outside if it never changes, or else what it is
 * in the next turn. */
typedef struct {
  inlay_value *outside, *next;
} loop_input;

static bool is_fixed(const inlay_value *value) {
  return !value || value->data || (value->note && ((const loop_input *)value->note)->outside);
}

static inlay_value *outside(inlay_builder *b, const inlay_value *fixed) {
  if (!fixed) return NULL;
  return fixed->data ? inlay_import_constant(b, fixed) : ((const loop_input *)fixed->note)->outside;
}

static bool is_counter(const inlay_value *value) {
  const inlay_value *next = value->note ? ((const loop_input *)value->note)->next : NULL;
  for (int side = 0; next && side < 2; side++)
    if (inlay_operand_of(next->producer, FN_ADD, side) == value)
      return next->producer->inputs[!side]->data != NULL;
  return false;
}

/* If the node is such a product: the gather that gives its rows. */
static const inlay_node *gather_before(const inlay_node *node) {
  if (node->op != &inlay_op_matmul || ((const inlay_matmul_attrs *)node->attrs)->x_transposed ||
      inlay_rank(node->inputs[PRODUCT_WEIGHTS]) != 2 || node->inputs[PRODUCT_RESIDUAL] ||
      !is_fixed(node->inputs[PRODUCT_WEIGHTS]) || !is_fixed(node->inputs[PRODUCT_BIAS]))
    return NULL;
  const inlay_node *gather =
      inlay_producer_if(inlay_before_reshapes(node->inputs[PRODUCT_X]), &inlay_op_gather);
  if (!gather || ((const inlay_gather_attrs *)gather->attrs)->axis || gather->inputs[2])
    return NULL;
  inlay_value *sequence = gather->inputs[0], *index = gather->inputs[1];
  const bool fits = !sequence->data && is_fixed(sequence) && inlay_count(sequence) &&
                    inlay_count(index) == 1 && is_counter(inlay_before_reshapes(index)) &&
                    inlay_dim(sequence, 0) * inlay_count(node->outputs[0]) <= MOST_HOISTED_FLOATS;
  return fits ? gather : NULL;
}

static inlay_value *project_all(inlay_builder *b, const inlay_node *node,
                                const inlay_value *sequence) {
  const int64_t depth = inlay_dim(node->inputs[PRODUCT_X], -1);
  inlay_node_copy copy;
  if (!inlay_copy_node(b, node, &copy)) return &b->failed;
  copy.inputs[PRODUCT_X] =
      inlay_reshape(b, outside(b, sequence), INLAY_SHAPE(inlay_count(sequence) / depth, depth));
  for (int i = PRODUCT_WEIGHTS; i <= PRODUCT_BIAS; i++)
    copy.inputs[i] = outside(b, node->inputs[i]);
  return inlay_reshape(b, inlay_add_copy(b, &copy),
                       INLAY_SHAPE(inlay_dim(sequence, 0), inlay_count(node->outputs[0])));
}

static void hoist_from(inlay_builder *b, inlay_node *loop) {
  inlay_graph *outer = b->graph, *body = ((const inlay_nested *)loop->attrs)->graphs[0];
  loop_input *notes = inlay_scratch(b, loop->input_count, sizeof *notes);
  inlay_values inputs = {0};
  for (int i = 0; notes && i < loop->input_count; i++) {
    notes[i] = i < loop->output_count ? (loop_input){.next = body->outputs.items[i]}
                                      : (loop_input){.outside = loop->inputs[i]};
    body->inputs.items[i]->note = &notes[i];
    (void)INLAY_APPEND(b, inputs, loop->inputs[i]);
  }
  for (inlay_node *node = body->first; node && inlay_ok(b); node = node->next) {
    inlay_node_resolve(node);
    const inlay_node *gather = gather_before(node);
    if (!gather) continue;
    b->before = loop;
    b->origin = node->origin;
    inlay_value *all = project_all(b, node, gather->inputs[0]);
    all->uses++;
    (void)INLAY_APPEND(b, inputs, all);

    b->graph = body;
    b->before = node;
    inlay_value *table = inlay_new_value(b, all->form);
    (void)INLAY_APPEND(b, body->inputs, table);
    b->origin = gather->origin;
    inlay_value *row = inlay_gather(b, table, gather->inputs[1], 0, 0);
    row = inlay_reshape(b, row, node->outputs[0]->form.shape);
    if (inlay_ok(b)) inlay_graph_replace(body, node->outputs[0], row);
    b->graph = outer;
  }
  b->before = NULL;
  for (int i = 0; i < loop->input_count; i++) body->inputs.items[i]->note = NULL;
  if (!inlay_ok(b)) return;
  loop->inputs = inputs.items;
  loop->input_count = inputs.count;
}

void inlay_hoist_projections(inlay_builder *b) {
  for (inlay_node *node = b->graph->first; node && inlay_ok(b); node = node->next)
    if (node->op == &inlay_op_loop) hoist_from(b, node);
}
