#include "ops/product_scaling.h"

#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

/* ---- The steps around a convolution ---------------------------------------------------------- */

static void quantize_rows_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  int64_t length = ((const quantize_rows_params *)node->attrs)->length;
  outputs[0] = (inlay_form){.type = INLAY_INT8, .shape = node->inputs[0]->form.shape};
  outputs[1] = (inlay_form){.type = INLAY_FLOAT32,
                            .shape = INLAY_SHAPE(inlay_count(node->inputs[0]) / length, 2)};
}

static void quantize_rows_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_quantize_rows, node->attrs,
                               .items = inlay_dim(node->outputs[1], 0)});
}

static const inlay_op quantize_rows_op = {
    .name = "quantize_rows", .infer = quantize_rows_infer, .lower = quantize_rows_lower};

static void pick_byte_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  bool high = ((const pick_byte_params *)node->attrs)->shift;
  *output =
      (inlay_form){.type = high ? INLAY_INT8 : INLAY_UINT8, .shape = node->inputs[0]->form.shape};
}

static void pick_byte_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_pick_byte, node->attrs, .items = inlay_count(node->inputs[0])});
}

static const inlay_op pick_byte_op = {
    .name = "pick_byte", .infer = pick_byte_infer, .lower = pick_byte_lower};

typedef struct {
  rescale_sums_params p;
  inlay_type type;
} rescale_sums_attrs;

static void rescale_sums_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = (inlay_form){.type = ((const rescale_sums_attrs *)node->attrs)->type,
                         .shape = node->inputs[0]->form.shape};
}

static void rescale_sums_lower(inlay_planner *planner, const inlay_node *node) {
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_rescale_sums, node->attrs,
                               .items = inlay_shape_span(&node->inputs[0]->form.shape, 0, 3)});
}

static const inlay_op rescale_sums_op = {
    .name = "rescale_sums", .infer = rescale_sums_infer, .lower = rescale_sums_lower};

/* ---- Each mix of types ----------------------------------------------------------------------- */

static bool is_hybrid(const inlay_quantized_product *q) { return q->x->form.type == INLAY_FLOAT32; }

static float weights_scale(const inlay_quantized_product *q, int64_t column) {
  return q->weights_quantization->scales[column % q->weights_quantization->count];
}

int32_t inlay_weights_zero(const inlay_quantized_product *q) {
  const inlay_quantization *weights = q->weights_quantization;
  return weights && weights->count == 1 && !is_hybrid(q) ? weights->zero_points[0] : 0;
}

static bool check_operands(inlay_builder *b, const inlay_quantized_product *q, int64_t columns) {
  bool both_wide = q->weights->form.type == INLAY_INT16 && q->x->form.type == INLAY_INT16;
  if (q->weights->form.type != INLAY_UINT8 && !both_wide)
    inlay_expect_type(b, q->weights, INLAY_INT8, "filter");
  if (!is_hybrid(q) && !inlay_type_is_narrow(q->x->form.type))
    inlay_expect_type(b, q->x, INLAY_INT8, "input");
  if (q->bias && (is_hybrid(q) || q->bias->form.type != INLAY_INT64))
    inlay_expect_type(b, q->bias, is_hybrid(q) ? INLAY_FLOAT32 : INLAY_INT32, "bias");
  if (q->bias)
    inlay_expect_shape(b, inlay_count(q->bias) == columns,
                       "the bias has %" PRId64 " numbers, for %" PRId64 " outputs",
                       inlay_count(q->bias), columns);
  inlay_encoding stored = inlay_make_encoding(q->weights->form.type, 1, inlay_weights_zero(q));
  bool sound = stored.zero_point >= stored.low && stored.zero_point <= stored.high;
  for (int i = 0; q->weights_quantization && i < q->weights_quantization->count; i++)
    sound &= weights_scale(q, i) >= 0 && isfinite(weights_scale(q, i));
  if (!sound)
    inlay_refuse(b, INLAY_BAD_MODEL,
                 "the filter's scale or zero point is out of range; convert the model again");
  return inlay_ok(b);
}

static inlay_value *float_scales(inlay_builder *b, const inlay_quantized_product *q,
                                 int64_t columns, float from, float to) {
  float *scales = inlay_scratch(b, columns + 1, sizeof *scales);
  for (int64_t i = 0; scales && i < columns; i++) scales[i] = from * weights_scale(q, i) / to;
  return inlay_constant_at(b, (inlay_form){.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(columns)},
                           scales);
}

static inlay_value *hybrid_conv(inlay_builder *b, const inlay_quantized_product *q,
                                inlay_integer_conv_attrs attrs, int64_t columns) {
  int64_t length = inlay_shape_span(&q->x->form.shape, attrs.range_per_pixel ? 3 : 1, 4);
  if (!inlay_expect_shape(b, length > 0, "the input has no elements to find a range for"))
    return &b->failed;
  quantize_rows_params rows = {length, q->asymmetric};
  inlay_value *quantized[2];
  inlay_add_node(b, &quantize_rows_op, &q->x, 1, &rows, sizeof rows, quantized, 2);
  attrs.gives = GIVES_FLOATS;
  attrs.filter_type = INLAY_INT8;
  attrs.window.range = q->range;
  return INLAY_APPLY(b, inlay_op_integer_conv, attrs, quantized[0], q->weights, q->bias,
                     float_scales(b, q, columns, 1, 1), quantized[1]);
}

static inlay_value *sums_of(inlay_builder *b, inlay_integer_conv_attrs attrs, inlay_value *x,
                            int32_t x_zero, inlay_value *weights, inlay_value *bias) {
  attrs.gives = GIVES_SUMS;
  attrs.filter_type = weights->form.type;
  attrs.x_zero = x_zero;
  return INLAY_APPLY(b, inlay_op_integer_conv, attrs, x, weights, bias, NULL, NULL);
}

/* The low or the high bytes of an int16 operand, and of its zero point. Any other is all low. */
static inlay_value *bytes_of(inlay_builder *b, inlay_value *x, bool high, int32_t *zero) {
  if (x->form.type != INLAY_INT16) return high ? NULL : x;
  pick_byte_params byte = {8 * high};
  *zero = high ? *zero >> 8 : *zero & 255;
  return INLAY_APPLY(b, pick_byte_op, byte, x);
}

/* An int16 is summed a byte at a time, so that the sums fit 32 bits. */
static inlay_value *fixed_point_conv(inlay_builder *b, const inlay_quantized_product *q,
                                     inlay_integer_conv_attrs attrs, int64_t columns) {
  bool wide = q->x->form.type == INLAY_INT16;
  inlay_value *sums[2][2] = {{NULL}};
  for (int x_high = 0; x_high < 2; x_high++) {
    int32_t x_zero = q->from.zero_point;
    inlay_value *x = bytes_of(b, q->x, x_high, &x_zero);
    for (int high = 0; x && high < 2; high++) {
      attrs.filter_zero = inlay_weights_zero(q);
      inlay_value *weights = bytes_of(b, q->weights, high, &attrs.filter_zero);
      if (weights) sums[high][x_high] = sums_of(b, attrs, x, x_zero, weights, NULL);
    }
  }
  fixed_factor *factors = inlay_scratch(b, columns + 1, sizeof *factors);
  for (int64_t i = 0; factors && i < columns; i++)
    factors[i] = inlay_fixed_factor((double)q->from.scale * weights_scale(q, i) / q->to.scale);
  bool rounds_once = wide && (!q->bias || q->bias->form.type == INLAY_INT64);
  rescale_sums_attrs rescale = {{columns, rounds_once, inlay_type_size(q->to.type),
                                 q->to.zero_point, attrs.to.low, attrs.to.high},
                                q->to.type};
  return INLAY_APPLY(
      b, rescale_sums_op, rescale, sums[0][0], sums[0][1], sums[1][0], sums[1][1],
      q->bias ? inlay_cast(b, q->bias, INLAY_INT64) : NULL,
      inlay_constant_at(b, (inlay_form){.type = INLAY_INT32, .shape = INLAY_SHAPE(columns, 2)},
                        factors));
}

static bool all_below_one(const inlay_value *scales) {
  for (int64_t i = 0; i < inlay_count(scales); i++)
    if (!(((const float *)scales->data)[i] < 1)) return false;
  return true;
}

inlay_value *inlay_scaled_conv(inlay_builder *b, const inlay_quantized_product *q,
                               inlay_integer_conv_attrs attrs) {
  if (!inlay_ok(b)) return &b->failed;
  int64_t columns = inlay_dim(q->weights, attrs.depthwise ? -1 : -4);
  if (!check_operands(b, q, columns)) return &b->failed;
  if (is_hybrid(q)) return hybrid_conv(b, q, attrs, columns);
  attrs.filter_type = q->weights->form.type;
  attrs.filter_zero = inlay_weights_zero(q);
  bool narrow_sums =
      q->x->form.type != INLAY_INT16 && (!q->bias || q->bias->form.type == INLAY_INT32);
  if (q->to.type == INLAY_INT32 && narrow_sums && !q->weights_quantization)
    return sums_of(b, attrs, q->x, q->from.zero_point, q->weights, q->bias);
  if (!inlay_type_is_narrow(q->to.type))
    return inlay_refuse(b, INLAY_UNSUPPORTED,
                        "the result cannot be %s; quantize it to int8 or int16",
                        inlay_type_name(q->to.type));

  attrs.to = inlay_restrict(q->to, q->range);
  inlay_value *scales = float_scales(b, q, columns, q->from.scale, q->to.scale);
  if (!inlay_ok(b)) return &b->failed;
  if (!narrow_sums || q->to.type == INLAY_INT16 || !all_below_one(scales))
    return fixed_point_conv(b, q, attrs, columns);
  attrs.gives = GIVES_BYTES;
  attrs.x_zero = q->from.zero_point;
  return INLAY_APPLY(b, inlay_op_integer_conv, attrs, q->x, q->weights, q->bias, scales, NULL);
}
