#include "ops/map.h"

#include <stdio.h>
#include <string.h>

#include "ops/backward.h"
#include "plan/planner.h"

enum { F32 = 1, F64 = 2, WHOLE = 4, BOOL = 8, HALF = 16, NUMBER = F32 | F64 | WHOLE, ANY = 31 };

static const struct {
  const char *name;
  unsigned takes;
  bool compares;
} functions[FN_COUNT] = {
    [FN_CAST] = {"cast", ANY, false},
    [FN_CLAMP] = {"clamp", NUMBER, false},
    [FN_ABS] = {"abs", NUMBER, false},
    [FN_NEGATE] = {"negate", NUMBER, false},
    [FN_SIGN] = {"sign", NUMBER, false},
    [FN_FLOOR] = {"floor", F32 | F64, false},
    [FN_CEIL] = {"ceil", F32 | F64, false},
    [FN_ROUND] = {"round", F32 | F64, false},
    [FN_SQRT] = {"sqrt", F32 | F64, false},
    [FN_RSQRT] = {"rsqrt", F32 | F64, false},
    [FN_EXP] = {"exp", F32 | F64, false},
    [FN_LOG] = {"log", F32 | F64, false},
    [FN_TANH] = {"tanh", F32 | F64, false},
    [FN_LOGISTIC] = {"logistic", F32 | F64, false},
    [FN_ERF] = {"erf", F32 | F64, false},
    [FN_ERFC] = {"erfc", F32 | F64, false},
    [FN_GELU] = {"gelu", F32, false},
    [FN_GELU_TANH] = {"gelu_tanh", F32, false},
    [FN_ELU] = {"elu", F32 | F64, false},
    [FN_HARD_SWISH] = {"hard_swish", F32, false},
    [FN_SWISH] = {"swish", F32, false},
    [FN_SIN] = {"sin", F32 | F64, false},
    [FN_COS] = {"cos", F32 | F64, false},
    [FN_NOT] = {"not", BOOL, false},
    [FN_ADD] = {"add", NUMBER, false},
    [FN_SUB] = {"sub", NUMBER, false},
    [FN_MUL] = {"mul", NUMBER, false},
    [FN_DIV] = {"div", NUMBER, false},
    [FN_MIN] = {"min", NUMBER, false},
    [FN_MAX] = {"max", NUMBER, false},
    [FN_SQUARED_DIFFERENCE] = {"squared_difference", NUMBER, false},
    [FN_PRELU] = {"prelu", F32 | F64, false},
    [FN_POW] = {"pow", NUMBER, false},
    [FN_FLOOR_DIV] = {"floor_div", NUMBER, false},
    [FN_FLOOR_MOD] = {"floor_mod", NUMBER, false},
    [FN_ATAN2] = {"atan2", F32 | F64, false},
    [FN_XOR] = {"xor", WHOLE, false},
    [FN_SHIFT_RIGHT] = {"shift_right", WHOLE, false},
    [FN_AND] = {"and", BOOL | WHOLE, false},
    [FN_OR] = {"or", BOOL | WHOLE, false},
    [FN_EQUAL] = {"equal", NUMBER | BOOL, true},
    [FN_NOT_EQUAL] = {"not_equal", NUMBER | BOOL, true},
    [FN_LESS] = {"less", NUMBER, true},
    [FN_AT_MOST] = {"at_most", NUMBER, true},
    [FN_SELECT] = {"select", ANY, false},
    [FN_QUANTIZE] = {"quantize", F32, false},
    [FN_DEQUANTIZE] = {"dequantize", F32, false},
    [FN_WITHIN] = {"within", F32, false},
};

const char *inlay_function_name(map_function function) { return functions[function].name; }

static unsigned kind_of(inlay_type type) {
  if (type == INLAY_FLOAT32) return F32;
  if (type == INLAY_FLOAT64) return F64;
  if (type == INLAY_BOOL) return BOOL;
  return inlay_type_is_integer(type) ? WHOLE : inlay_type_is_float(type) ? HALF : 0;
}

static void map_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_map *map = node->attrs;
  output->type = map->steps[map->count - 1].type;
  for (int i = 0; i < node->input_count; i++) {
    const inlay_shape *shape = &node->inputs[i]->form.shape;
    if (!inlay_shape_broadcast(&output->shape, shape, &output->shape))
      inlay_refuse(b, INLAY_BAD_SHAPE, "the shapes %s and %s cannot be broadcast together",
                   inlay_shape_text(&output->shape).text, inlay_shape_text(shape).text);
  }
}

static const char *function_names(inlay_planner *planner, const inlay_map *map) {
  const size_t room = 24 * (size_t)map->count;
  char *text = inlay_plan_scratch(planner, room, 1);
  for (int i = 0, used = 0; text && i < map->count; i++)
    used += snprintf(text + used, room - used, "%s%s", i ? "," : "",
                     functions[map->steps[i].function].name);
  return text;
}

static void map_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_map *map = node->attrs;
  inlay_value *output = node->outputs[0];
  inlay_shape shape = output->form.shape;
  map_params p = {.count = inlay_count(output),
                  .input_count = node->input_count,
                  .step_count = map->count,
                  .size = {1}};
  memcpy(p.steps, map->steps, map->count * sizeof *map->steps);

  inlay_place places[MAP_INPUTS + 1];
  int64_t strides[MAP_INPUTS][INLAY_MAX_RANK], *lists[MAP_INPUTS];
  unsigned in_place = 0;
  for (int i = 0; i < node->input_count; i++) {
    inlay_value *input = node->inputs[i];
    places[i] = inlay_place_of(planner, input);
    inlay_broadcast_strides(&input->form.shape, shape.rank, lists[i] = strides[i]);
    p.inputs[i] = (map_input){.type = input->form.type, .dense = inlay_count(input) == p.count};
    if (p.inputs[i].dense && inlay_bytes(input) == inlay_bytes(output)) in_place |= 1u << i;
  }
  places[node->input_count] = inlay_place_of(planner, output);
  inlay_merge_axes(&shape, lists, node->input_count);
  p.rank = inlay_max(shape.rank, 1);
  for (int axis = 0; axis < shape.rank; axis++) {
    p.size[axis] = shape.dim[axis];
    for (int i = 0; i < node->input_count; i++) p.inputs[i].stride[axis] = strides[i][axis];
  }
  inlay_plan_call(
      planner,
      &(inlay_call){map->exact ? &inlay_kernel_map_exact : &inlay_kernel_map, &p,
                    inlay_divide_up(p.count, MAP_BLOCK), .places = places,
                    .input_count = node->input_count, .output_count = 1, .in_place = in_place,
                    .scratch_bytes = (size_t)(node->input_count + map->count) * MAP_SLOT_BYTES,
                    .remark = function_names(planner, map)});
}

const inlay_op inlay_op_map = {
    .name = "map", .infer = map_infer, .lower = map_lower, .gradient = inlay_map_gradient};

inlay_value *inlay_add_map(inlay_builder *b, const inlay_map *map, inlay_value *const *inputs,
                           int input_count) {
  size_t bytes = offsetof(inlay_map, steps) + map->count * sizeof *map->steps;
  return inlay_apply(b, &inlay_op_map, inputs, input_count, map, bytes);
}

bool inlay_is_function(const inlay_node *node, map_function function) {
  const inlay_map *map = node && node->op == &inlay_op_map ? node->attrs : NULL;
  return map && map->count == 1 && map->steps[0].function == (int32_t)function;
}

static bool needs_exact(const map_step *step) {
  if (!(kind_of(step->type) & (F32 | BOOL))) return true;
  /* A tiny double would round to a float zero, and so be false. */
  if (step->function == FN_CAST)
    return step->operand_type == INLAY_FLOAT64 && step->type == INLAY_BOOL;
  return !(kind_of(step->operand_type) & (F32 | BOOL));
}

/* The last operand decides the type. A value given twice becomes one input. A 16-bit float is
 * computed as float32, and rounded once. */
static inlay_value *add_step(inlay_builder *b, map_step step, inlay_value *const *operands,
                             int count) {
  inlay_type type = operands[count - 1]->form.type;
  if (kind_of(type) == HALF && !(functions[step.function].takes & HALF)) {
    inlay_value *wide[2] = {inlay_cast(b, operands[0], INLAY_FLOAT32), NULL};
    inlay_expect_type(b, operands[0], type, "other operand");
    if (count > 1) wide[1] = inlay_cast(b, operands[1], INLAY_FLOAT32);
    inlay_value *result = add_step(b, step, wide, count);
    return functions[step.function].compares ? result : inlay_cast(b, result, type);
  }
  step.operand_type = type;
  if (!step.type) step.type = functions[step.function].compares ? INLAY_BOOL : type;
  if (!(kind_of(type) & functions[step.function].takes) || !kind_of(step.type))
    return inlay_refuse(b, INLAY_UNSUPPORTED, "%s does not take %s; convert it in the model",
                        functions[step.function].name,
                        inlay_type_name(kind_of(step.type) ? type : (inlay_type)step.type));
  if (count > 1) inlay_expect_type(b, operands[count - 2], type, "other operand");

  inlay_value *inputs[3];
  int distinct = 0;
  for (int i = 0; i < count; i++) {
    inputs[distinct] = operands[i];
    while (inputs[step.operand[i]] != operands[i]) step.operand[i]++;
    distinct += step.operand[i] == distinct;
  }
  return inlay_add_map(b, &(inlay_map){needs_exact(&step), 1, {step}}, inputs, distinct);
}

inlay_value *inlay_unary(inlay_builder *b, map_function function, inlay_value *x) {
  return add_step(b, (map_step){.function = function}, &x, 1);
}

inlay_value *inlay_binary(inlay_builder *b, map_function function, inlay_value *x, inlay_value *y) {
  return add_step(b, (map_step){.function = function}, (inlay_value *[]){x, y}, 2);
}

inlay_value *inlay_select(inlay_builder *b, inlay_value *test, inlay_value *x, inlay_value *y) {
  inlay_expect_type(b, test, INLAY_BOOL, "condition");
  return add_step(b, (map_step){.function = FN_SELECT}, (inlay_value *[]){test, x, y}, 3);
}

inlay_value *inlay_clamp(inlay_builder *b, inlay_value *x, inlay_range range) {
  if (range.low == -INFINITY && range.high == INFINITY) return x;
  return add_step(b, (map_step){.function = FN_CLAMP, .alpha = range.low, .beta = range.high}, &x,
                  1);
}

inlay_value *inlay_cast(inlay_builder *b, inlay_value *x, inlay_type type) {
  if (x->form.type == type) return x;
  return add_step(b, (map_step){.function = FN_CAST, .type = type}, &x, 1);
}

inlay_value *inlay_number(inlay_builder *b, inlay_type type, float number) {
  return inlay_cast(b, inlay_float(b, number), type);
}
