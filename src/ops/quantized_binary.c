/* Quantized sums and products of two tensors. Bytes have a kernel of their own for the common
 * shapes, and everything else is a few elementwise steps. */
#include "kernels/quantized.h"
#include "ops/map.h"
#include "ops/quantized.h"
#include "plan/planner.h"

static void bytes_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = node->inputs[0]->form;
}

static void bytes_lower(inlay_planner *planner, const inlay_node *node) {
  binary_bytes_params p = *(const binary_bytes_params *)node->attrs;
  p.count = inlay_count(node->inputs[0]);
  p.period = inlay_count(node->inputs[1]);
  bool repeats = p.period < p.count;
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_binary_bytes, &p, inlay_divide_up(p.count, QUANTIZED_BLOCK),
                   .in_place = repeats ? 1 : 3,
                   .scratch_bytes = repeats ? (size_t)p.period + QUANTIZED_BLOCK : 0,
                   .remark = p.multiplies ? "mul" : "add"});
}

static const inlay_op bytes_op = {
    .name = "binary_bytes", .infer = bytes_infer, .lower = bytes_lower};

/* Whether y broadcasts to the shape of x by being repeated whole. */
static bool repeats_in(const inlay_value *y, const inlay_value *x) {
  int axis = -1;
  while (-axis <= inlay_rank(y) && -axis <= inlay_rank(x) &&
         inlay_dim(y, axis) == inlay_dim(x, axis))
    axis--;
  return inlay_rank(y) <= inlay_rank(x) &&
         inlay_shape_span(&y->form.shape, 0, inlay_rank(y) + axis + 1) == 1;
}

/* Puts first the operand that the other repeats in. False if the kernel for bytes cannot serve. */
static bool order_for_bytes(inlay_encoded *x, inlay_encoded *y, inlay_type type) {
  if (inlay_type_size(type) != 1 || x->value->form.type != type || y->value->form.type != type)
    return false;
  if (repeats_in(y->value, x->value)) return true;
  inlay_encoded first = *x;
  *x = *y;
  *y = first;
  return repeats_in(y->value, x->value);
}

/* The lift makes any result that is not clamped positive, so that truncating rounds it. */
static inlay_value *apply_to_bytes(inlay_builder *b, binary_bytes_params p, double offset,
                                   inlay_value *x, inlay_value *y, inlay_encoding to) {
  p.type = to.type;
  p.bias = (float)(BINARY_BYTES_LIFT + 0.5 + to.zero_point + offset);
  p.low = to.low;
  p.high = to.high;
  /* A function of one tensor, such as x * logistic(x), is worked out once for each byte. */
  inlay_value *source = inlay_look_up_source(x);
  bool beside_number = y->data && inlay_count(y) == 1;
  if (x->data || (!beside_number && inlay_look_up_source(y) != source))
    return INLAY_APPLY(b, bytes_op, p, x, y);
  inlay_value *table = inlay_look_up_table(b, x);
  if (!beside_number) y = inlay_look_up_table(b, y);
  return inlay_look_up(b, source, INLAY_APPLY(b, bytes_op, p, table, y));
}

/* Past this, the kernel's bias would lose the digits that rounding needs. */
static const float most_factor = 256;

inlay_value *inlay_quantized_add(inlay_builder *b, inlay_encoded x, inlay_encoded y,
                                 inlay_encoding to) {
  bool bytes = order_for_bytes(&x, &y, to.type);
  float first = x.encoding.scale / to.scale, second = y.encoding.scale / to.scale;
  if (bytes && fabsf(first) + fabsf(second) < most_factor)
    return apply_to_bytes(
        b, (binary_bytes_params){.factors = {first, second}},
        -(double)first * x.encoding.zero_point - (double)second * y.encoding.zero_point, x.value,
        y.value, to);
  inlay_value *left = inlay_dequantize(b, x.value, first, x.encoding.zero_point);
  inlay_value *right = inlay_dequantize(b, y.value, second, y.encoding.zero_point);
  to.scale = 1;
  return inlay_quantize(b, inlay_binary(b, FN_ADD, left, right), to);
}

inlay_value *inlay_quantized_multiply(inlay_builder *b, inlay_encoded x, inlay_encoded y,
                                      inlay_encoding to) {
  float factor = x.encoding.scale * y.encoding.scale / to.scale;
  if (order_for_bytes(&x, &y, to.type) && factor < most_factor) {
    binary_bytes_params p = {.multiplies = true,
                             .zero_points = {x.encoding.zero_point, y.encoding.zero_point},
                             .factors = {factor}};
    return apply_to_bytes(b, p, 0, x.value, y.value, to);
  }
  inlay_value *left = inlay_dequantize(b, x.value, factor, x.encoding.zero_point);
  inlay_value *right = inlay_dequantize(b, y.value, 1, y.encoding.zero_point);
  to.scale = 1;
  return inlay_quantize(b, inlay_binary(b, FN_MUL, left, right), to);
}
