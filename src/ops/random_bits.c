#include "ops/random_bits.h"

#include "kernels/random.h"
#include "plan/planner.h"

static void bits_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  outputs[0] = *(const inlay_form *)node->attrs;
  outputs[1] = node->inputs[0]->form;
}

static void bits_lower(inlay_planner *planner, const inlay_node *node) {
  noise_params p = {.count = (int32_t)(inlay_bytes(node->outputs[0]) / sizeof(uint32_t))};
  inlay_plan_node(planner, node, (inlay_call){&inlay_kernel_random_bits, &p, .items = 1});
}

static const inlay_op bits_op = {.name = "random_bits", .infer = bits_infer, .lower = bits_lower};

inlay_value *inlay_random_bits(inlay_builder *b, inlay_value **generator, inlay_shape shape,
                               bool wide) {
  if (!generator) return &b->failed;
  inlay_form form = {.type = wide ? INLAY_UINT64 : INLAY_UINT32, .shape = shape};
  inlay_value *outputs[2];
  inlay_add_node(b, &bits_op, generator, 1, &form, sizeof form, outputs, 2);
  *generator = outputs[1];
  return outputs[0];
}
