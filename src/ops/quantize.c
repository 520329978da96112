#include "ops/quantize.h"

#include "kernels/quantized.h"
#include "ops/map.h"
#include "plan/planner.h"

bool inlay_type_is_narrow(inlay_type type) {
  return type == INLAY_INT8 || type == INLAY_UINT8 || type == INLAY_INT16;
}

inlay_encoding inlay_make_encoding(inlay_type type, float scale, int32_t zero_point) {
  int32_t high = type == INLAY_INT8    ? INT8_MAX
                 : type == INLAY_UINT8 ? UINT8_MAX
                 : type == INLAY_INT16 ? INT16_MAX
                                       : INT32_MAX;
  return (inlay_encoding){type, scale, zero_point, type == INLAY_UINT8 ? 0 : -high - 1, high};
}

bool inlay_is_int16_fraction(inlay_encoding e) {
  return e.type == INLAY_INT16 && fabsf(e.scale * 32768 - 1) < 1e-3f && !e.zero_point;
}

static bool expect_quantized(inlay_builder *b, const inlay_tensor *tensor) {
  inlay_type type = tensor->form.type;
  if (!tensor->quantization || (!inlay_type_is_narrow(type) && type != INLAY_INT32))
    inlay_refuse(b, INLAY_UNSUPPORTED,
                 "tensor '%s' is %s%s, but must be quantized integers; convert the model again",
                 tensor->name, inlay_type_name(type), tensor->quantization ? "" : " with no scale");
  return inlay_ok(b);
}

static inlay_encoding channel_encoding(inlay_builder *b, const inlay_tensor *tensor, int channel) {
  const inlay_quantization *q = tensor->quantization;
  inlay_encoding e =
      inlay_make_encoding(tensor->form.type, q->scales[channel], q->zero_points[channel]);
  if (isnormal(e.scale) && e.scale > 0 && e.zero_point >= e.low && e.zero_point <= e.high) return e;
  inlay_refuse(b, INLAY_BAD_MODEL,
               "tensor '%s' cannot have scale %g and zero point %d; convert the model again",
               tensor->name, (double)e.scale, (int)e.zero_point);
  return inlay_make_encoding(e.type, 1, 0);
}

inlay_encoding inlay_encoding_of(inlay_builder *b, const inlay_tensor *tensor) {
  if (expect_quantized(b, tensor) && tensor->quantization->count > 1)
    inlay_refuse(b, INLAY_UNSUPPORTED,
                 "tensor '%s' has a scale for each channel; quantize it with one scale",
                 tensor->name);
  return inlay_ok(b) ? channel_encoding(b, tensor, 0) : inlay_make_encoding(INLAY_INT8, 1, 0);
}

int32_t inlay_encode(inlay_encoding e, float real) {
  double steps = isnan(real) ? 0 : (double)roundf(real / e.scale);
  return (int32_t)fmin(fmax(steps + e.zero_point, e.low), e.high);
}

inlay_encoding inlay_restrict(inlay_encoding e, inlay_range range) {
  return (inlay_encoding){e.type, e.scale, e.zero_point, inlay_encode(e, range.low),
                          inlay_encode(e, range.high)};
}

fixed_factor inlay_fixed_factor(double real) {
  int exponent = 0;
  if (!(fabs(real) >= 0x1p-32)) return (fixed_factor){0, 0};
  int64_t mantissa = llround(frexp(fmin(fmax(real, -0x1p29), 0x1p29), &exponent) * 0x1p31);
  if (mantissa > INT32_MAX || mantissa < -INT32_MAX) mantissa /= 2, exponent++;
  return (fixed_factor){(int32_t)mantissa, exponent};
}

static inlay_value *round_to(inlay_builder *b, inlay_value *x, inlay_value *zero_points,
                             inlay_encoding to) {
  if (!inlay_type_is_narrow(to.type))
    return inlay_refuse(b, INLAY_UNSUPPORTED, "floats cannot be quantized to %s; use int8 or int16",
                        inlay_type_name(to.type));
  inlay_expect_type(b, x, INLAY_FLOAT32, "input");
  map_step step = {FN_QUANTIZE, INLAY_FLOAT32, to.type, {0, 1}, (float)to.low, (float)to.high};
  return inlay_add_map(b, &(inlay_map){false, 1, {step}}, (inlay_value *[]){x, zero_points}, 2);
}

static inlay_value *expand(inlay_builder *b, inlay_value *x, inlay_value *zero_points,
                           inlay_value *scales) {
  map_step step = {FN_DEQUANTIZE, INLAY_FLOAT32, INLAY_FLOAT32, {0, 1, 2}, 0, 0};
  if (!inlay_type_is_integer(x->form.type)) inlay_expect_type(b, x, INLAY_INT8, "input");
  return inlay_add_map(b, &(inlay_map){false, 1, {step}}, (inlay_value *[]){x, zero_points, scales},
                       3);
}

inlay_value *inlay_quantize(inlay_builder *b, inlay_value *x, inlay_encoding to) {
  if (to.scale != 1) x = inlay_binary(b, FN_DIV, x, inlay_float(b, to.scale));
  return round_to(b, x, inlay_float(b, (float)to.zero_point), to);
}

inlay_value *inlay_dequantize(inlay_builder *b, inlay_value *x, float scale, int32_t zero_point) {
  return expand(b, x, inlay_float(b, (float)zero_point), inlay_float(b, scale));
}

inlay_value *inlay_clamp_encoded(inlay_builder *b, inlay_value *x, inlay_encoding encoding,
                                 inlay_range range) {
  inlay_encoding to = inlay_restrict(encoding, range);
  if (to.low == encoding.low && to.high == encoding.high) return x;
  return round_to(b, inlay_cast(b, x, INLAY_FLOAT32), inlay_float(b, 0), to);
}

/* Float constants that broadcast against x. */
static bool channels_of(inlay_builder *b, const inlay_value *x, const inlay_tensor *tensor,
                        inlay_value **scales, inlay_value **zero_points) {
  if (!expect_quantized(b, tensor)) return false;
  const inlay_quantization *q = tensor->quantization;
  inlay_shape shape = INLAY_SCALAR;
  if (q->count > 1) {
    if (!inlay_expect_shape(b, q->axis < inlay_rank(x) && inlay_dim(x, q->axis) == q->count,
                            "tensor '%s' needs %d channels on axis %d, one for each scale",
                            tensor->name, q->count, q->axis))
      return false;
    shape = INLAY_SHAPE(q->count);
    while (shape.rank < inlay_rank(x) - q->axis) shape.dim[shape.rank++] = 1;
  }
  *scales = inlay_constant(b, INLAY_FLOAT32, shape, q->scales);
  *zero_points =
      inlay_cast(b, inlay_constant(b, INLAY_INT32, shape, q->zero_points), INLAY_FLOAT32);
  return inlay_ok(b);
}

inlay_value *inlay_quantize_as(inlay_builder *b, inlay_value *x, const inlay_tensor *tensor) {
  inlay_value *scales, *zero_points;
  if (!channels_of(b, x, tensor, &scales, &zero_points)) return &b->failed;
  inlay_encoding to = {0};
  for (int i = 0; i < tensor->quantization->count; i++) to = channel_encoding(b, tensor, i);
  return round_to(b, inlay_binary(b, FN_DIV, x, scales), zero_points, to);
}

inlay_value *inlay_dequantize_as(inlay_builder *b, inlay_value *x, const inlay_tensor *tensor) {
  inlay_value *scales, *zero_points;
  if (!channels_of(b, x, tensor, &scales, &zero_points)) return &b->failed;
  return expand(b, x, zero_points, scales);
}

static void convert_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const convert_params *p = node->attrs;
  inlay_expect_type(b, node->inputs[0], p->quantizes ? INLAY_FLOAT32 : p->type, "input");
  *output = (inlay_form){.type = p->quantizes ? p->type : INLAY_FLOAT32,
                         .shape = node->inputs[0]->form.shape};
}

static void convert_lower(inlay_planner *planner, const inlay_node *node) {
  convert_params p = *(const convert_params *)node->attrs;
  p.count = inlay_count(node->inputs[0]);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_convert, &p, inlay_divide_up(p.count, QUANTIZED_BLOCK),
                               .remark = p.quantizes ? "quantize" : "dequantize"});
}

static const inlay_op convert_op = {
    .name = "convert", .infer = convert_infer, .lower = convert_lower};

inlay_value *inlay_convert(inlay_builder *b, inlay_value *x, inlay_encoding e) {
  convert_params attrs = {e.type, x->form.type == INLAY_FLOAT32, 0, e.zero_point, e.low, e.high,
                          e.scale};
  return INLAY_APPLY(b, convert_op, attrs, x);
}

static void rescale_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0];
  if (!inlay_type_is_narrow(x->form.type)) inlay_expect_type(b, x, INLAY_INT32, "input");
  *output =
      (inlay_form){.type = ((const rescale_params *)node->attrs)->out_type, .shape = x->form.shape};
}

static void rescale_lower(inlay_planner *planner, const inlay_node *node) {
  rescale_params p = *(const rescale_params *)node->attrs;
  p.type = node->inputs[0]->form.type;
  p.count = inlay_count(node->inputs[0]);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_rescale, &p, inlay_divide_up(p.count, QUANTIZED_BLOCK),
                               .in_place = p.type == p.out_type});
}

static const inlay_op rescale_op = {
    .name = "rescale", .infer = rescale_infer, .lower = rescale_lower};

inlay_value *inlay_rescale(inlay_builder *b, inlay_value *x, int32_t zero_point, fixed_factor above,
                           fixed_factor below, inlay_encoding to) {
  rescale_params attrs = {.out_type = to.type,
                          .zero_point = zero_point,
                          .out_zero_point = to.zero_point,
                          .low = to.low,
                          .high = to.high,
                          .factors = {above, below}};
  return INLAY_APPLY(b, rescale_op, attrs, x);
}
