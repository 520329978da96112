/* Functions of one quantized number, as tables. */
#include "kernels/quantized.h"
#include "ops/quantized.h"
#include "plan/planner.h"

static void look_up_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0], *table = node->inputs[1];
  if (!inlay_type_is_narrow(x->form.type) ||
      inlay_type_size(x->form.type) != inlay_type_size(table->form.type))
    inlay_refuse(b, INLAY_UNSUPPORTED, "it cannot take %s to %s; dequantize its input",
                 inlay_type_name(x->form.type), inlay_type_name(table->form.type));
  *output = (inlay_form){.type = table->form.type, .shape = x->form.shape};
}

static void look_up_lower(inlay_planner *planner, const inlay_node *node) {
  look_up_params p = {node->inputs[0]->form.type, inlay_count(node->inputs[0])};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_look_up, &p, inlay_divide_up(p.count, QUANTIZED_BLOCK),
                               .in_place = 1});
}

static const inlay_op look_up_op = {
    .name = "look_up", .infer = look_up_infer, .lower = look_up_lower};

inlay_value *inlay_look_up_source(inlay_value *y) {
  const inlay_node *node = inlay_producer_if(y, &look_up_op);
  return node && inlay_type_size(y->form.type) == 1 ? node->inputs[0] : y;
}

inlay_value *inlay_look_up_table(inlay_builder *b, inlay_value *y) {
  return inlay_look_up_source(y) == y ? inlay_every_byte(b, y->form.type) : y->producer->inputs[1];
}

inlay_value *inlay_look_up(inlay_builder *b, inlay_value *x, inlay_value *table) {
  inlay_value *source = inlay_look_up_source(x);
  if (source != x) return inlay_look_up(b, source, inlay_look_up(b, x->producer->inputs[1], table));
  return inlay_apply(b, &look_up_op, (inlay_value *[]){x, table}, 2, NULL, 0);
}

inlay_value *inlay_every_byte(inlay_builder *b, inlay_type type) {
  uint8_t bytes[256];
  for (int i = 0; i < 256; i++) bytes[i] = (uint8_t)i;
  return inlay_constant(b, type, INLAY_SHAPE(256), bytes);
}

static float real_of(inlay_encoding e, int32_t stored) {
  return e.scale * (float)(stored - e.zero_point);
}

/* Each point is moved by half the error that a straight line to the next would have midway. The
 * steps are TensorFlow Lite's, whose points divide the range of int16 evenly. */
static inlay_value *curve_of(inlay_builder *b, float (*function)(float), inlay_encoding from,
                             inlay_encoding to) {
  enum { LAST = FIXED_CURVE_POINTS - 1 };
  float first = real_of(from, INT16_MIN), last = real_of(from, INT16_MAX);
  float step = (last - first) / LAST;
  float gain = 65536 / (real_of(to, INT16_MAX) - real_of(to, INT16_MIN));
  inlay_encoding whole = inlay_make_encoding(INLAY_INT16, 1, to.zero_point);
  int16_t curve[FIXED_CURVE_POINTS];
  for (int i = 0; i < LAST; i++) {
    float x = first + (float)i * step, here = roundf(function(x) * gain);
    float line = roundf((function(first + (float)(i + 1) * step) * gain + here) / 2);
    float error = line - roundf(function(x + step / 2) * gain);
    curve[i] = (int16_t)inlay_encode(whole, isfinite(error) ? here - roundf(error / 2) : here);
  }
  curve[LAST] = (int16_t)inlay_encode(whole, function(last) * gain);
  return inlay_constant(b, INLAY_INT16, INLAY_SHAPE(FIXED_CURVE_POINTS), curve);
}

inlay_value *inlay_tabulate(inlay_builder *b, float (*function)(float), inlay_encoding from,
                            inlay_encoding to) {
  if (from.type != to.type || !inlay_type_is_narrow(to.type))
    return inlay_refuse(b, INLAY_UNSUPPORTED, "it cannot take %s to %s; dequantize its input",
                        inlay_type_name(from.type), inlay_type_name(to.type));
  if (to.type == INLAY_INT16) return curve_of(b, function, from, to);
  uint8_t table[256];
  for (int32_t x = from.low; x <= from.high; x++)
    table[(uint8_t)x] = (uint8_t)inlay_encode(to, function(real_of(from, x)));
  return inlay_constant(b, to.type, INLAY_SHAPE(256), table);
}

static void squash_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  inlay_expect_type(b, node->inputs[0], INLAY_INT16, "input");
  *output = node->inputs[0]->form;
}

static void squash_lower(inlay_planner *planner, const inlay_node *node) {
  squash_params p = *(const squash_params *)node->attrs;
  p.count = inlay_count(node->inputs[0]);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_squash, &p, inlay_divide_up(p.count, QUANTIZED_BLOCK),
                               .in_place = 1});
}

static const inlay_op squash_op = {.name = "squash", .infer = squash_infer, .lower = squash_lower};

static double logistic_point(double i) { return 65536 / (1 + exp(-i / 24)); }

/* As in a curve, each point makes up half of what straight lines would miss. */
static inlay_value *logistic_table(inlay_builder *b) {
  uint16_t table[256] = {[255] = UINT16_MAX};
  for (int i = 0; i < 255; i++) {
    double line = (logistic_point(i - 0.5) + logistic_point(i + 0.5)) / 2;
    table[i] = (uint16_t)lround(logistic_point(i) + (logistic_point(i) - line) / 2);
  }
  return inlay_constant(b, INLAY_UINT16, INLAY_SHAPE(256), table);
}

inlay_value *inlay_squash(inlay_builder *b, inlay_encoded x, bool is_tanh) {
  double scale = (double)x.encoding.scale;
  /* TensorFlow Lite takes a scale that is near these powers of two for the power itself. */
  for (int power = -12; power <= -12 + is_tanh; power++)
    if (fabs(log2(scale) - power) < 1e-3) scale = ldexp(1, power);
  squash_params attrs = {.is_tanh = is_tanh};
  double multiplier = fmin(scale * SQUASH_UNITS, 1 << 30);
  for (; multiplier <= INT16_MAX / 2.0 && attrs.shift <= 30; attrs.shift++) multiplier *= 2;
  attrs.multiplier = (int32_t)multiplier;
  return INLAY_APPLY(b, squash_op, attrs, x.value, logistic_table(b));
}
