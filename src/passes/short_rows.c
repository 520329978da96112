/* A map works a row at a time where an operand repeats, which is slow for the few channels of an
 * image. Constants for such rows are repeated along the axis before, so that the rows merge. */
#include "ops/map.h"
#include "ops/movement.h"
#include "passes/passes.h"

enum { SHORT_ROW = MAP_BLOCK / 2 - 1, FEWEST_ROWS = 256, LONGEST_ROW = 4096 };

static inlay_value *lengthen_rows(inlay_builder *b, const inlay_node *node) {
  const inlay_value *y = node->outputs[0];
  int64_t size = inlay_rank(y) < 2 ? 0 : inlay_dim(y, -1);
  if (size < 2 || size > SHORT_ROW || inlay_count(y) < FEWEST_ROWS * size ||
      inlay_dim(y, -2) == 1 || inlay_dim(y, -2) * size > LONGEST_ROW)
    return NULL;
  inlay_node_copy copy;
  bool changed = false;
  if (!inlay_copy_node(b, node, &copy)) return NULL;
  for (int i = 0; i < node->input_count; i++) {
    inlay_value *x = node->inputs[i];
    if (inlay_count(x) == 1 || inlay_count(x) == inlay_count(y)) continue;
    if (!x->data || !inlay_spans_rows(x, y, size)) return NULL;
    copy.inputs[i] = inlay_broadcast(b, inlay_reshape(b, x, INLAY_SHAPE(size)),
                                     INLAY_SHAPE(inlay_dim(y, -2), size));
    changed = true;
  }
  return changed ? inlay_reshape(b, inlay_add_copy(b, &copy), y->form.shape) : NULL;
}

const inlay_rule inlay_short_row_rules[] = {{&inlay_op_map, lengthen_rows}, {0}};
