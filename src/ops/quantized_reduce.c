/* Sums, products and softmax of quantized tensors. */
#include <stdlib.h>

#include "kernels/quantized.h"
#include "ops/movement.h"
#include "ops/quantized.h"
#include "ops/reduce.h"
#include "plan/planner.h"

/* Axes [first, end). */
typedef struct {
  int first, end;
} sum_attrs;

static void sum_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const sum_attrs *attrs = node->attrs;
  const inlay_value *x = node->inputs[0];
  if (!inlay_type_is_narrow(x->form.type)) inlay_expect_type(b, x, INLAY_INT8, "input");
  *output = (inlay_form){.type = INLAY_INT32, .shape = x->form.shape};
  for (int axis = attrs->first; axis < attrs->end; axis++) output->shape.dim[axis] = 1;
}

static void sum_lower(inlay_planner *planner, const inlay_node *node) {
  const sum_attrs *attrs = node->attrs;
  const inlay_form *form = &node->inputs[0]->form;
  sum_narrow_params p = {form->type, inlay_shape_span(&form->shape, attrs->first, attrs->end),
                         inlay_shape_span(&form->shape, attrs->end, form->shape.rank)};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_sum_narrow, &p,
                               .items = inlay_shape_span(&form->shape, 0, attrs->first)});
}

static const inlay_op sum_op = {.name = "sum_narrow", .infer = sum_infer, .lower = sum_lower};

/* TensorFlow Lite divides the mantissa, and drops the remainder. */
static fixed_factor divided(fixed_factor factor, int64_t count) {
  int shift = 0;
  while (count >> (shift + 1) && shift < 31 + factor.exponent) shift++;
  return (fixed_factor){(int32_t)(((int64_t)factor.mantissa << shift) / count),
                        factor.exponent - shift};
}

inlay_value *inlay_quantized_sum(inlay_builder *b, inlay_encoded x, unsigned axes, bool mean,
                                 inlay_encoding to) {
  sum_attrs run = {0, 0};
  while (axes && !(axes >> run.first & 1)) run.first++;
  for (run.end = run.first; axes >> run.end & 1;) run.end++;
  inlay_value *sum = inlay_reduce(b, REDUCE_SUM, INLAY_APPLY(b, sum_op, run, x.value), axes);
  int64_t count = inlay_count(x.value) / inlay_max(inlay_count(sum), 1);
  fixed_factor factor = inlay_fixed_factor((double)x.encoding.scale / (double)to.scale);
  if (mean && count) factor = divided(factor, count);
  if (count * abs(x.encoding.zero_point) > INT32_MAX)
    return inlay_refuse(b, INLAY_LIMIT, "a sum of %" PRId64 " elements is past 32 bits; split it",
                        count);
  return inlay_rescale(b, sum, (int32_t)(count * x.encoding.zero_point), factor, factor, to);
}

static void product_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0];
  if (!inlay_type_is_narrow(x->form.type)) inlay_expect_type(b, x, INLAY_INT8, "input");
  *output = (inlay_form){.type = x->form.type, .shape = INLAY_SHAPE(inlay_dim(x, 0))};
}

static void product_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_product_narrow, node->attrs,
                               .items = inlay_count(node->outputs[0])});
}

static const inlay_op product_op = {
    .name = "product_narrow", .infer = product_infer, .lower = product_lower};

inlay_value *inlay_quantized_reduce_product(inlay_builder *b, inlay_encoded x, unsigned axes,
                                            inlay_encoding to) {
  inlay_shape shape = x.value->form.shape;
  int64_t order[INLAY_MAX_RANK], size = 1;
  int placed = 0;
  for (int axis = 0; axis < shape.rank; axis++)
    if (!(axes >> axis & 1)) order[placed++] = axis;
  for (int axis = 0; axis < shape.rank; axis++)
    if (axes >> axis & 1) order[placed++] = axis, size *= shape.dim[axis], shape.dim[axis] = 1;
  if (!inlay_expect_shape(b, size > 0, "a quantized product needs at least one element"))
    return &b->failed;
  double factor = (double)x.encoding.scale / pow((double)to.scale, 1 / (double)size);
  product_narrow_params attrs = {x.value->form.type,
                                 size,
                                 x.encoding.zero_point,
                                 to.zero_point,
                                 to.low,
                                 to.high,
                                 inlay_fixed_factor(fmin(factor, 1 << 7))};
  inlay_value *rows = inlay_reshape(b, inlay_transpose(b, x.value, order),
                                    INLAY_SHAPE(inlay_shape_count(&shape), size));
  return inlay_reshape(b, INLAY_APPLY(b, product_op, attrs, rows), shape);
}

static void softmax_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_shape(b, inlay_rank(node->inputs[0]) > 0, "the input must have an axis");
  *output = (inlay_form){.type = ((const softmax_narrow_params *)node->attrs)->out_type,
                         .shape = node->inputs[0]->form.shape};
}

static void softmax_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_shape *shape = &node->inputs[0]->form.shape;
  softmax_narrow_params p = *(const softmax_narrow_params *)node->attrs;
  p.size = shape->dim[shape->rank - 1];
  bool by_blocks = p.out_type != INLAY_INT16 && !p.logarithm && p.size >= SOFTMAX_BLOCK &&
                   p.size <= INT32_MAX / 4 && p.out_scale >= 1.0f / SOFTMAX_ONE;
  inlay_plan_node(
      planner, node,
      (inlay_call){by_blocks ? &inlay_kernel_softmax_bytes : &inlay_kernel_softmax_narrow, &p,
                   inlay_shape_span(shape, 0, shape->rank - 1), .in_place = p.type == p.out_type,
                   .scratch_bytes = by_blocks ? p.size * sizeof(int32_t) : 0});
}

static const inlay_op softmax_op = {
    .name = "softmax_narrow", .infer = softmax_infer, .lower = softmax_lower};

static float inverse_of_next(float x) { return 1 / (1 + x); }

static inlay_value *softmax_curves(inlay_builder *b) {
  inlay_encoding unit = inlay_make_encoding(INLAY_INT16, 2.0f / UINT16_MAX, 0);
  inlay_value *curves[] = {
      inlay_tabulate(b, expf, inlay_make_encoding(INLAY_INT16, 10.0f / UINT16_MAX, INT16_MAX),
                     unit),
      inlay_tabulate(b, inverse_of_next,
                     inlay_make_encoding(INLAY_INT16, 1.0f / UINT16_MAX, INT16_MIN), unit)};
  return inlay_concat(b, curves, 2, 0);
}

static inlay_value *softmax_table(inlay_builder *b, float step) {
  int32_t table[256];
  for (int i = 0; i < 256; i++) table[i] = (int32_t)lround(exp(-i * (double)step) * SOFTMAX_ONE);
  return inlay_constant(b, INLAY_INT32, INLAY_SHAPE(256), table);
}

inlay_value *inlay_quantized_softmax(inlay_builder *b, inlay_encoded x, float beta, bool logarithm,
                                     inlay_encoding to) {
  inlay_type type = x.value->form.type;
  float step = beta * x.encoding.scale;
  if (!inlay_type_is_narrow(type) || !inlay_type_is_narrow(to.type) ||
      (type == INLAY_INT16 && (logarithm || to.type != type)))
    return inlay_refuse(b, INLAY_UNSUPPORTED, "it cannot take %s to %s; dequantize its input",
                        inlay_type_name(type), inlay_type_name(to.type));
  if (type == INLAY_INT16 && !inlay_is_int16_fraction(to))
    return inlay_refuse(
        b, INLAY_UNSUPPORTED,
        "its result must have scale 1/32768 and zero point 0; convert the model again");
  if (!isfinite(step) || step < 0)
    return inlay_refuse(b, INLAY_UNSUPPORTED, "its beta cannot be %g; dequantize its input",
                        (double)beta);
  softmax_narrow_params attrs = {
      type,   to.type, 0,    logarithm, to.zero_point,
      to.low, to.high, step, to.scale,  inlay_fixed_factor((double)step / (10.0 / UINT16_MAX))};
  inlay_value *table = type == INLAY_INT16 ? softmax_curves(b) : softmax_table(b, step);
  return INLAY_APPLY(b, softmax_op, attrs, x.value, table);
}
