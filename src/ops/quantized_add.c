#include "kernels/quantized.h"
#include "ops/map.h"
#include "ops/quantized.h"
#include "plan/planner.h"

static void add_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = node->inputs[0]->form;
}

static void add_lower(inlay_planner *planner, const inlay_node *node) {
  add_bytes_params p = *(const add_bytes_params *)node->attrs;
  p.count = inlay_count(node->outputs[0]);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_add_bytes, &p,
                               inlay_divide_up(p.count, QUANTIZED_BLOCK), .in_place = 3});
}

static const inlay_op add_op = {.name = "add_bytes", .infer = add_infer, .lower = add_lower};

inlay_value *inlay_quantized_add(inlay_builder *b, inlay_encoded x, inlay_encoded y,
                                 inlay_encoding to) {
  /* Past this, the kernel's bias would lose the digits that rounding needs. */
  const float most_factor = 256;
  float first = x.encoding.scale / to.scale, second = y.encoding.scale / to.scale;
  if ((to.type == INLAY_INT8 || to.type == INLAY_UINT8) && x.value->form.type == to.type &&
      y.value->form.type == to.type && fabsf(first) + fabsf(second) < most_factor &&
      inlay_shape_equal(&x.value->form.shape, &y.value->form.shape)) {
    /* Adding 256 changes no byte, and makes the sum positive, so that truncating rounds it. */
    double bias = 256.5 + to.zero_point - (double)first * x.encoding.zero_point -
                  (double)second * y.encoding.zero_point;
    add_bytes_params attrs = {
        to.type, 0, {first, second}, (float)bias, (float)(to.low + 256), (float)(to.high + 256)};
    return INLAY_APPLY(b, add_op, attrs, x.value, y.value);
  }
  inlay_value *left = inlay_dequantize(b, x.value, first, x.encoding.zero_point);
  inlay_value *right = inlay_dequantize(b, y.value, second, y.encoding.zero_point);
  to.scale = 1;
  return inlay_quantize(b, inlay_binary(b, FN_ADD, left, right), to);
}
