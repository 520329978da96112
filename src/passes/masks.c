/* Rows that a mask is going to discard are not computed.
 *
 * A policy that chooses among candidates scores every slot with the same dense layers, and then
 * replaces the scores of the slots that are empty or illegal, which are often most of them. This
 * gathers the other rows first, runs the layers on those alone, and spreads the results out. */
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "passes/passes.h"

/* The work on a row must repay copying it, even when the mask discards nothing. */
enum { MOST_LAYERS = 32, FEWEST_ROWS = 8, LEAST_WORK_PER_INPUT = 64 };

typedef struct {
  const inlay_node *nodes[MOST_LAYERS]; /* From the last, each with the input that has the rows. */
  int inputs[MOST_LAYERS];
  int count;
  int64_t work;
} layers;

/* The input through which each of `rows` rows of the result depends on one row alone, or -1. */
static int row_input(const inlay_node *node, int64_t rows) {
  const inlay_value *result = node->outputs[0];
  if (node->op == &inlay_op_matmul) {
    const inlay_matmul_attrs *attrs = node->attrs;
    bool plain = inlay_rank(node->inputs[PRODUCT_WEIGHTS]) == 2 &&
                 !node->inputs[PRODUCT_RESIDUAL] && !node->inputs[PRODUCT_LIMIT];
    bool one_matrix = !attrs->x_transposed || inlay_dim(result, -2) == rows;
    return plain && one_matrix && inlay_count(result) == rows * inlay_dim(result, -1) ? PRODUCT_X
                                                                                      : -1;
  }
  if (node->op != &inlay_op_map || ((const inlay_map *)node->attrs)->exact) return -1;
  int varying = -1;
  for (int i = 0; i < node->input_count; i++) {
    if (inlay_count(node->inputs[i]) == 1) continue;
    if (varying >= 0) return -1;
    varying = i;
  }
  return varying;
}

/* Follows `value` back through layers that nothing else reads, as far as the earliest matmul. */
static layers find_layers(const inlay_value *value, int64_t rows) {
  layers found = {0};
  for (int depth = 0; depth < MOST_LAYERS && value->uses == 1 && value->producer;) {
    const inlay_node *node = value->producer;
    int input = node->op == &inlay_op_reshape ? 0 : row_input(node, rows);
    if (input < 0) break;
    value = node->inputs[input];
    if (node->op == &inlay_op_reshape) continue;
    found.nodes[depth] = node;
    found.inputs[depth++] = input;
    if (node->op != &inlay_op_matmul) continue;
    found.count = depth;
    found.work += inlay_count(node->inputs[PRODUCT_WEIGHTS]);
    if (((const inlay_matmul_attrs *)node->attrs)->x_transposed) break;
  }
  return found;
}

static inlay_value *on_kept_rows(inlay_builder *b, const layers *found, inlay_value *mask,
                                 bool wanted) {
  const inlay_node *first = found->nodes[found->count - 1];
  inlay_value *kept[COMPACT_OUTPUTS];
  inlay_compact(b, first->inputs[PRODUCT_X],
                ((const inlay_matmul_attrs *)first->attrs)->x_transposed, mask, wanted, kept);
  inlay_value *x = kept[COMPACT_ROWS];
  for (int i = found->count - 1; i >= 0; i--) {
    inlay_node_copy copy;
    if (!inlay_copy_node(b, found->nodes[i], &copy)) break;
    if (copy.original->op == &inlay_op_matmul) {
      ((inlay_matmul_attrs *)copy.attrs)->x_transposed = false;
      copy.inputs[PRODUCT_LIMIT] = kept[COMPACT_COUNT];
    } else {
      for (int j = 0; j < copy.original->input_count; j++)
        if (j != found->inputs[i]) copy.inputs[j] = inlay_reshape(b, copy.inputs[j], INLAY_SCALAR);
    }
    copy.inputs[found->inputs[i]] = x;
    x = inlay_add_copy(b, &copy);
  }
  return inlay_gather(b, x, kept[COMPACT_PLACES], 0, 0);
}

/* Whether broadcasting `mask` gives each of its elements one unbroken row of `result`. */
static bool masks_rows(const inlay_value *mask, const inlay_value *result) {
  int64_t seen = 1;
  for (int axis = 1; axis <= inlay_rank(result); axis++) {
    int64_t size = axis <= inlay_rank(mask) ? inlay_dim(mask, -axis) : 1;
    if (seen > 1 && size != inlay_dim(result, -axis)) return false;
    seen *= size;
  }
  return true;
}

static inlay_value *skip_masked_rows(inlay_builder *b, const inlay_node *node) {
  if (!inlay_is_function(node, FN_SELECT) || node->input_count != 3) return NULL;
  inlay_value *mask = node->inputs[0];
  int64_t rows = inlay_count(mask);
  if (rows < FEWEST_ROWS || !masks_rows(mask, node->outputs[0])) return NULL;
  for (int side = 1; side <= 2; side++) {
    inlay_value *scores = node->inputs[side];
    layers found = find_layers(scores, rows);
    if (!found.count || inlay_count(scores) != inlay_count(node->outputs[0])) continue;
    int64_t copied =
        (inlay_count(found.nodes[found.count - 1]->inputs[PRODUCT_X]) + inlay_count(scores)) / rows;
    inlay_node_copy select;
    if (found.work < LEAST_WORK_PER_INPUT * copied || !inlay_copy_node(b, node, &select)) continue;
    select.inputs[side] =
        inlay_reshape(b, on_kept_rows(b, &found, mask, side == 1), scores->form.shape);
    return inlay_add_copy(b, &select);
  }
  return NULL;
}

const inlay_rule inlay_mask_rules[] = {{&inlay_op_map, skip_masked_rows}, {0}};
