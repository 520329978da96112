/* TF-Agents clips each decision to the valid actions, which an argmax over those cannot leave. */
#include <string.h>

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "passes/passes.h"

static inlay_value *drop_idle_clip(inlay_builder *b, const inlay_node *node) {
  const bool is_upper = inlay_is_function(node, FN_MIN);
  for (int side = 0; side < 2; side++) {
    inlay_value *x = inlay_operand_of(node, is_upper ? FN_MIN : FN_MAX, side);
    const inlay_node *choice = x ? inlay_before_reshapes(x)->producer : NULL;
    if (!choice || strcmp(choice->op->name, "arg_reduce") != 0) continue;
    const inlay_value *limit = node->inputs[!side];
    if (!limit->data || inlay_count(limit) != 1 || limit->form.type != x->form.type) continue;
    const int64_t bound = limit->form.type == INLAY_INT64 ? *(const int64_t *)limit->data
                                                          : *(const int32_t *)limit->data;
    const int64_t size = inlay_dim(choice->inputs[0], ((const reduce_attrs *)choice->attrs)->first);
    if (is_upper ? bound >= inlay_max(size - 1, 0) : bound <= 0)
      return inlay_reshape(b, x, node->outputs[0]->form.shape);
  }
  return NULL;
}

const inlay_rule inlay_clip_rules[] = {{&inlay_op_map, drop_idle_clip}, {0}};
