#include <math.h>
#include <stdlib.h>

#include "support/ops.h"

static double clamp(double x, double low, double high) {
  return x < low ? low : x > high ? high : x;
}

static double unary_value(builtin code, double x) {
  switch (code) {
    case OP_ABS: return fabs(x);
    case OP_CEIL: return ceil(x);
    case OP_COS: return cos(x);
    case OP_DEQUANTIZE: return x;
    case OP_ELU: return x < 0 ? expm1(x) : x;
    case OP_EXP: return exp(x);
    case OP_FLOOR: return floor(x);
    case OP_GELU: return x * erfc(-x / sqrt(2)) / 2;
    case OP_HARD_SWISH: return x * clamp(x + 3, 0, 6) / 6;
    case OP_LOG: return log(x);
    case OP_LOGICAL_NOT: return x == 0;
    case OP_LOGISTIC: return 1 / (1 + exp(-x));
    case OP_NEG: return -x;
    case OP_RELU: return clamp(x, 0, INFINITY);
    case OP_RELU6: return clamp(x, 0, 6);
    case OP_RELU_0_TO_1: return clamp(x, 0, 1);
    case OP_RELU_N1_TO_1: return clamp(x, -1, 1);
    case OP_ROUND: return rint(x);
    case OP_RSQRT: return 1 / sqrt(x);
    case OP_SIGN: return x > 0 ? 1 : x < 0 ? -1 : x;
    case OP_SIN: return sin(x);
    case OP_SQRT: return sqrt(x);
    case OP_SQUARE: return x * x;
    case OP_TANH: return tanh(x);
    default: abort();
  }
}

tensor *unary(builtin code, tensor *x) {
  tensor *y = add_tensor(x->graph, code == OP_DEQUANTIZE ? INLAY_FLOAT32 : x->type, x->shape);
  add_op(code, TENSORS(x), TENSORS(y));
  FOR_EACH_ELEMENT (i, y) y->values[i] = as_stored(y->type, unary_value(code, x->values[i]));
  return y;
}

tensor *leaky_relu(tensor *x, float alpha) {
  tensor *y = add_tensor(x->graph, x->type, x->shape);
  option_float(add_op(OP_LEAKY_RELU, TENSORS(x), TENSORS(y)), 0, alpha);
  FOR_EACH_ELEMENT (i, y) y->values[i] = x->values[i] * (x->values[i] > 0 ? 1 : alpha);
  return set_values(y, y->values);
}

tensor *approximate_gelu(tensor *x) {
  tensor *y = add_tensor(x->graph, x->type, x->shape);
  option_byte(add_op(OP_GELU, TENSORS(x), TENSORS(y)), 0, true);
  FOR_EACH_ELEMENT (i, y) {
    double v = x->values[i];
    y->values[i] = v * (1 + tanh(sqrt(2 / M_PI) * (v + 0.044715 * v * v * v))) / 2;
  }
  return set_values(y, y->values);
}

tensor *cast(tensor *x, inlay_type type) {
  tensor *y = add_tensor(x->graph, type, x->shape);
  operation *op = add_op(OP_CAST, TENSORS(x), TENSORS(y));
  option_byte(op, 0, file_type(x->type));
  option_byte(op, 1, file_type(type));
  return set_values(y, x->values);
}

static double floor_mod(double x, double y) {
  double remainder = fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

static double binary_value(builtin code, inlay_type type, double x, double y) {
  switch (code) {
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return x * y;
    case OP_DIV: return x / y;
    case OP_FLOOR_DIV: return floor(type == INLAY_FLOAT32 ? (float)(x / y) : x / y);
    case OP_FLOOR_MOD: return floor_mod(x, y);
    case OP_MAXIMUM: return x > y ? x : y;
    case OP_MINIMUM: return x < y ? x : y;
    case OP_POW: return pow(x, y);
    case OP_PRELU: return x >= 0 ? x : x * y;
    case OP_SQUARED_DIFFERENCE: return (x - y) * (x - y);
    case OP_EQUAL: return x == y;
    case OP_NOT_EQUAL: return x != y;
    case OP_LESS: return x < y;
    case OP_LESS_EQUAL: return x <= y;
    case OP_GREATER: return x > y;
    case OP_GREATER_EQUAL: return x >= y;
    case OP_LOGICAL_AND: return x != 0 && y != 0;
    case OP_LOGICAL_OR: return x != 0 || y != 0;
    default: abort();
  }
}

static bool is_comparison(builtin code) {
  return code == OP_EQUAL || code == OP_NOT_EQUAL || code == OP_LESS || code == OP_LESS_EQUAL ||
         code == OP_GREATER || code == OP_GREATER_EQUAL;
}

ints broadcast_shapes(ints a, ints b) {
  while (a.count < b.count) a = with_inserted(a, 0, 1);
  while (b.count < a.count) b = with_inserted(b, 0, 1);
  for (int i = 0; i < a.count; i++)
    if (a.at[i] == 1) a.at[i] = b.at[i];
  return a;
}

tensor *binary(builtin code, tensor *x, tensor *y) {
  inlay_type type = is_comparison(code) ? INLAY_BOOL : x->type;
  tensor *z = add_tensor(x->graph, type, broadcast_shapes(x->shape, y->shape));
  add_op(code, TENSORS(x, y), TENSORS(z));
  FOR_EACH_ELEMENT (i, z) {
    ints at = position_of(z->shape, i);
    z->values[i] = binary_value(code, x->type, value_at(x, at), value_at(y, at));
  }
  return set_values(z, z->values);
}

tensor *with_scalar(builtin code, tensor *x, double y) {
  return binary(code, x, add_scalar(x->graph, x->type, y));
}

tensor *choose(builtin code, tensor *condition, tensor *x, tensor *y) {
  /* SELECT lines its condition up with the first axis, and SELECT_V2 with the last. */
  ints tested = condition->shape;
  while (code == OP_SELECT && tested.count < x->shape.count)
    tested = with_inserted(tested, tested.count, 1);
  ints shape = broadcast_shapes(tested, broadcast_shapes(x->shape, y->shape));
  tensor *z = add_tensor(x->graph, x->type, shape);
  add_op(code, TENSORS(condition, x, y), TENSORS(z));
  FOR_EACH_ELEMENT (i, z) {
    ints at = position_of(shape, i);
    z->values[i] = value_at(condition->values[index_of(tested, at)] != 0 ? x : y, at);
  }
  return z;
}

static int activation_slot(int code) {
  switch (code) {
    case OP_CONCATENATION: return 1;
    case OP_CONV_2D: return 3;
    case OP_DEPTHWISE_CONV_2D: return 4;
    case OP_AVERAGE_POOL_2D:
    case OP_MAX_POOL_2D: return 5;
    default: return 0;
  }
}

tensor *activate(tensor *y, activation function) {
  static const builtin as_op[] = {
      [ACT_RELU] = OP_RELU, [ACT_RELU_N1_TO_1] = OP_RELU_N1_TO_1, [ACT_RELU6] = OP_RELU6};
  if (function == ACT_NONE) return y;
  operation *op = y->graph->ops[y->graph->op_count - 1];
  option_byte(op, activation_slot(op->code), function);
  FOR_EACH_ELEMENT (i, y) y->values[i] = unary_value(as_op[function], y->values[i]);
  return y;
}
