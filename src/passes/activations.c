/* GELU, swish and hard swish, recognised from the formulas that Keras and TensorFlow export. Each
 * is x times a gate, with constant factors wherever the author put them. */
#include "ops/map.h"
#include "passes/passes.h"

enum { MOST_FACTORS = 4 };

typedef struct {
  inlay_value *value;
  double factor;
} multiple;

static multiple unscale(inlay_value *value) {
  multiple m = {value, 1};
  for (int depth = 0; depth < MOST_FACTORS; depth++) {
    const inlay_node *node = m.value->producer;
    float number;
    inlay_value *inner = inlay_beside_number(node, FN_MUL, &number);
    if (inner) {
      m.factor *= number;
    } else if ((inner = inlay_beside_number(node, FN_DIV, &number)) && inner == node->inputs[0]) {
      m.factor /= number;
    } else if (inlay_is_function(node, FN_NEGATE)) {
      inner = node->inputs[0];
      m.factor = -m.factor;
    } else {
      break;
    }
    m.value = inner;
  }
  return m;
}

static bool is_near(double number, double wanted) { return fabs(number / wanted - 1) < 2e-6; }

static inlay_value *times(inlay_builder *b, inlay_value *x, double factor) {
  return is_near(factor, 1) ? x : inlay_binary(b, FN_MUL, x, inlay_float(b, (float)factor));
}

static inlay_value *argument_of(const inlay_value *value, map_function function) {
  return value && inlay_is_function(value->producer, function) ? value->producer->inputs[0] : NULL;
}

static inlay_value *before_adding(const inlay_value *value, float wanted) {
  float number;
  inlay_value *x = value ? inlay_beside_number(value->producer, FN_ADD, &number) : NULL;
  return x && number == wanted ? x : NULL;
}

static bool is_multiple(inlay_value *value, const inlay_value *x, double factor) {
  multiple m = value ? unscale(value) : (multiple){0};
  return m.value == x && is_near(m.factor, factor);
}

/* The factor c, if `value` is c times x to this power, and otherwise 0. */
static double factor_of_power(inlay_value *value, const inlay_value *x, int power) {
  multiple m = unscale(value);
  const inlay_node *node = m.value->producer;
  if (power == 1 || !inlay_is_function(node, FN_MUL))
    return power == 1 && m.value == x ? m.factor : 0;
  for (int side = 0, last = node->input_count - 1; side <= last; side++) {
    double factor = factor_of_power(node->inputs[side], x, 1) *
                    factor_of_power(node->inputs[last - side], x, power - 1);
    if (factor != 0) return m.factor * factor;
  }
  return 0;
}

static bool is_tanh_gate(const inlay_value *gate, const inlay_value *x) {
  inlay_value *argument = argument_of(before_adding(gate, 1), FN_TANH);
  multiple sum = argument ? unscale(argument) : (multiple){0};
  for (int side = 0; sum.value && side < 2; side++)
    if (inlay_operand_of(sum.value->producer, FN_ADD, side) == x &&
        is_near(sum.factor, 0.7978845608) &&
        is_near(factor_of_power(sum.value->producer->inputs[!side], x, 3), 0.044715))
      return true;
  return false;
}

static bool is_ramp(const inlay_value *gate, const inlay_value *x) {
  if (before_adding(argument_of(gate, FN_CLAMP), 3) != x) return false;
  const map_step *clamp = ((const inlay_map *)gate->producer->attrs)->steps;
  return clamp->alpha == 0 && clamp->beta == 6;
}

static inlay_value *recognise(inlay_builder *b, const inlay_node *node) {
  const double root_half = 0.7071067812;
  if (node->outputs[0]->form.type != INLAY_FLOAT32 || !inlay_operand_of(node, FN_MUL, 0))
    return NULL;
  for (int side = 0; side < 2; side++) {
    multiple x = unscale(node->inputs[side]), gate = unscale(node->inputs[!side]);
    double factor = x.factor * gate.factor;
    if (is_multiple(argument_of(before_adding(gate.value, 1), FN_ERF), x.value, root_half) ||
        is_multiple(argument_of(gate.value, FN_ERFC), x.value, -root_half))
      return times(b, inlay_unary(b, FN_GELU, x.value), 2 * factor);
    if (is_tanh_gate(gate.value, x.value))
      return times(b, inlay_unary(b, FN_GELU_TANH, x.value), 2 * factor);
    if (argument_of(gate.value, FN_LOGISTIC) == x.value)
      return times(b, inlay_unary(b, FN_SWISH, x.value), factor);
    if (is_ramp(gate.value, x.value))
      return times(b, inlay_unary(b, FN_HARD_SWISH, x.value), 6 * factor);
  }
  return NULL;
}

/* A formula's factor may come last, and then undoes the one that recognise() had to add. */
static inlay_value *cancel_factors(inlay_builder *b, const inlay_node *node) {
  (void)b;
  multiple m = unscale(node->outputs[0]);
  bool is_gated = argument_of(m.value, FN_GELU) || argument_of(m.value, FN_GELU_TANH) ||
                  argument_of(m.value, FN_HARD_SWISH) || argument_of(m.value, FN_SWISH);
  return is_gated && m.value != node->outputs[0] && is_near(m.factor, 1) ? m.value : NULL;
}

/* TensorFlow's swish multiplies by its beta, which is 1. */
static inlay_value *drop_factor_of_one(inlay_builder *b, const inlay_node *node) {
  (void)b;
  float number;
  inlay_value *x = inlay_beside_number(node, FN_MUL, &number);
  return x && number == 1 ? x : NULL;
}

const inlay_rule inlay_activation_rules[] = {{&inlay_op_map, drop_factor_of_one},
                                             {&inlay_op_map, recognise},
                                             {&inlay_op_map, cancel_factors},
                                             {0}};
