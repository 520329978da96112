/* Elementwise functions. */
#include "formats/writer/emit.h"
#include "ops/map.h"
#include "plan/planner.h"

enum { MOST_OPERANDS = 3 };

/* Merges neighbouring axes along which the operands broadcast alike. */
static inlay_shape merge_axes(draft *d, draft_op *op, inlay_shape shape) {
  int64_t strides[MOST_OPERANDS][INLAY_MAX_RANK], *lists[MOST_OPERANDS];
  for (int i = 0; i < op->input_count; i++)
    inlay_broadcast_strides(&op->inputs[i]->form.shape, shape.rank, lists[i] = strides[i]);
  inlay_merge_axes(&shape, lists, op->input_count);
  for (int i = 0; i < op->input_count; i++) {
    inlay_shape own = shape;
    for (int axis = 0; axis < shape.rank; axis++)
      if (!strides[i][axis]) own.dim[axis] = 1;
    op->inputs[i] = inlay_draft_reshape(d, op->inputs[i], own);
  }
  return shape;
}

static inlay_shape shape_of_all(draft_tensor *const *operands, int count) {
  inlay_shape shape = INLAY_SCALAR;
  for (int i = 0; i < count; i++) inlay_shape_broadcast(&shape, &operands[i]->form.shape, &shape);
  return shape;
}

static draft_tensor *broadcasting(draft *d, draft_op op, inlay_type type) {
  inlay_shape shape = shape_of_all(op.inputs, op.input_count), merged = shape;
  int most = inlay_draft_builtin(op.name)->most_axes;
  if (most && shape.rank > most) merged = merge_axes(d, &op, shape);
  if (most && merged.rank > most) {
    for (int i = 0; i < op.input_count; i++)
      op.inputs[i] = inlay_emit_broadcast(d, op.inputs[i], merged);
    merged = merge_axes(d, &op, merged);
  }
  return inlay_draft_reshape(d, inlay_draft_op(d, op, draft_form(type, merged)), shape);
}

draft_tensor *inlay_emit_unary(draft *d, const char *name, draft_tensor *x) {
  return inlay_draft_op(d, (draft_op){name, DRAFT_INPUTS(x)}, x->form);
}

draft_tensor *inlay_emit_binary(draft *d, const char *name, draft_tensor *x, draft_tensor *y) {
  return broadcasting(d, (draft_op){name, DRAFT_INPUTS(x, y)}, x->form.type);
}

draft_tensor *inlay_emit_test(draft *d, const char *name, draft_tensor *x, draft_tensor *y) {
  return broadcasting(d, (draft_op){name, DRAFT_INPUTS(x, y)}, INLAY_BOOL);
}

draft_tensor *inlay_emit_select(draft *d, draft_tensor *test, draft_tensor *x, draft_tensor *y) {
  return broadcasting(d, (draft_op){"SELECT_V2", DRAFT_INPUTS(test, x, y)}, x->form.type);
}

static draft_tensor *with_number(draft *d, const char *name, draft_tensor *x, float number) {
  return inlay_emit_binary(d, name, x, inlay_draft_number(d, x->form.type, number));
}

draft_tensor *inlay_emit_clamp(draft *d, draft_tensor *x, inlay_range range) {
  static const struct {
    const char *name;
    inlay_range range;
  } named[] = {{"RELU", {0, INFINITY}},
               {"RELU6", {0, 6}},
               {"RELU_N1_TO_1", {-1, 1}},
               {"RELU_0_TO_1", {0, 1}}};
  for (size_t i = 0; x->form.type == INLAY_FLOAT32 && i < INLAY_COUNT(named); i++)
    if (range.low == named[i].range.low && range.high == named[i].range.high)
      return inlay_emit_unary(d, named[i].name, x);
  if (range.low > -INFINITY) x = with_number(d, "MAXIMUM", x, range.low);
  return range.high < INFINITY ? with_number(d, "MINIMUM", x, range.high) : x;
}

/* erfc(|x|) as t * exp(p(t) - x * x), where t = 2 / (2 + |x|). This Chebyshev fit keeps the
 * relative error near that of a float, far into the tail. */
static draft_tensor *gaussian_tail(draft *d, draft_tensor *x) {
  static const float terms[] = {0.17087277f, -0.82215223f, 1.48851587f, -1.13520398f,
                                0.27886807f, -0.18628806f, 0.09678418f, 0.37409196f,
                                1.00002368f, -1.26551223f};
  draft_tensor *t = with_number(d, "ADD", inlay_emit_unary(d, "ABS", x), 2);
  t = inlay_emit_binary(d, "DIV", inlay_draft_number(d, x->form.type, 2), t);
  draft_tensor *sum = inlay_draft_number(d, x->form.type, terms[0]);
  for (size_t i = 1; i < INLAY_COUNT(terms); i++)
    sum = with_number(d, "ADD", inlay_emit_binary(d, "MUL", t, sum), terms[i]);
  sum = inlay_emit_binary(d, "SUB", sum, inlay_emit_unary(d, "SQUARE", x));
  return inlay_emit_binary(d, "MUL", t, inlay_emit_unary(d, "EXP", sum));
}

static draft_tensor *subtract_from(draft *d, float number, draft_tensor *x) {
  return inlay_emit_binary(d, "SUB", inlay_draft_number(d, x->form.type, number), x);
}

static draft_tensor *error_function(draft *d, draft_tensor *x, bool complement) {
  draft_tensor *tail = gaussian_tail(d, x);
  if (!complement) {
    draft_tensor *sign = inlay_emit_unary(d, "SIGN", x);
    return inlay_emit_binary(d, "MUL", sign, subtract_from(d, 1, tail));
  }
  draft_tensor *is_negative = inlay_emit_test(d, "LESS", x, inlay_draft_number(d, x->form.type, 0));
  return inlay_emit_select(d, is_negative, subtract_from(d, 2, tail), tail);
}

static draft_tensor *leaky(draft *d, draft_tensor *x, draft_tensor *slope) {
  x = inlay_emit_broadcast(d, x, shape_of_all((draft_tensor *[]){x, slope}, 2));
  if (!slope->data || slope->form.shape.rank || slope->form.type != INLAY_FLOAT32)
    return inlay_emit_binary(d, "PRELU", x, slope);
  fb_field alpha = inlay_fb_float_field(*(const float *)slope->data);
  return inlay_draft_op(d, (draft_op){"LEAKY_RELU", DRAFT_INPUTS(x), .options = {alpha}}, x->form);
}

/* The builtin does not broadcast. */
static draft_tensor *angle(draft *d, draft_tensor *y, draft_tensor *x) {
  inlay_shape shape = shape_of_all((draft_tensor *[]){y, x}, 2);
  y = inlay_emit_broadcast(d, y, shape);
  return inlay_emit_binary(d, "ATAN2", y, inlay_emit_broadcast(d, x, shape));
}

/* What no one builtin computes, or NULL. */
static draft_tensor *compose(draft *d, const map_step *step, draft_tensor *const *in) {
  draft_tensor *x = in[0];
  bool is_long = x->form.type == INLAY_INT64;
  switch (step->function) {
    case FN_CAST: return inlay_draft_cast(d, x, step->type);
    case FN_CLAMP: return inlay_emit_clamp(d, x, (inlay_range){step->alpha, step->beta});
    case FN_SELECT: return inlay_emit_select(d, x, in[1], in[2]);
    case FN_ERF:
    case FN_ERFC: return error_function(d, x, step->function == FN_ERFC);
    case FN_PRELU: return leaky(d, x, in[1]);
    case FN_ATAN2: return angle(d, x, in[1]);
    case FN_GELU:
    case FN_GELU_TANH:
      return inlay_draft_op(
          d, (draft_op){"GELU", DRAFT_INPUTS(x), .options = {FB_BYTE(step->function != FN_GELU)}},
          x->form);
    case FN_MUL:
      return x == in[1] && x->form.type == INLAY_FLOAT32 ? inlay_emit_unary(d, "SQUARE", x) : NULL;
    case FN_ABS:
      return is_long ? inlay_emit_binary(d, "MAXIMUM", x, inlay_emit_unary(d, "NEG", x)) : NULL;
    case FN_SIGN: return is_long ? inlay_emit_clamp(d, x, (inlay_range){-1, 1}) : NULL;
    default: return NULL;
  }
}

static draft_tensor *emit_step(draft *d, const map_step *step, draft_tensor *const *slots) {
  static const struct {
    const char *name;
    int operands;
  } builtins[FN_COUNT] = {
      [FN_ABS] = {"ABS", 1},
      [FN_NEGATE] = {"NEG", 1},
      [FN_SIGN] = {"SIGN", 1},
      [FN_FLOOR] = {"FLOOR", 1},
      [FN_CEIL] = {"CEIL", 1},
      [FN_ROUND] = {"ROUND", 1},
      [FN_SQRT] = {"SQRT", 1},
      [FN_RSQRT] = {"RSQRT", 1},
      [FN_EXP] = {"EXP", 1},
      [FN_LOG] = {"LOG", 1},
      [FN_TANH] = {"TANH", 1},
      [FN_LOGISTIC] = {"LOGISTIC", 1},
      [FN_ELU] = {"ELU", 1},
      [FN_HARD_SWISH] = {"HARD_SWISH", 1},
      [FN_SIN] = {"SIN", 1},
      [FN_COS] = {"COS", 1},
      [FN_NOT] = {"LOGICAL_NOT", 1},
      [FN_ADD] = {"ADD", 2},
      [FN_SUB] = {"SUB", 2},
      [FN_MUL] = {"MUL", 2},
      [FN_DIV] = {"DIV", 2},
      [FN_MIN] = {"MINIMUM", 2},
      [FN_MAX] = {"MAXIMUM", 2},
      [FN_SQUARED_DIFFERENCE] = {"SQUARED_DIFFERENCE", 2},
      [FN_POW] = {"POW", 2},
      [FN_FLOOR_DIV] = {"FLOOR_DIV", 2},
      [FN_FLOOR_MOD] = {"FLOOR_MOD", 2},
      [FN_XOR] = {"BITWISE_XOR", 2},
      [FN_SHIFT_RIGHT] = {"RIGHT_SHIFT", 2},
      [FN_AND] = {"LOGICAL_AND", 2},
      [FN_OR] = {"LOGICAL_OR", 2},
      [FN_EQUAL] = {"EQUAL", 2},
      [FN_NOT_EQUAL] = {"NOT_EQUAL", 2},
      [FN_LESS] = {"LESS", 2},
      [FN_AT_MOST] = {"LESS_EQUAL", 2},
  };
  draft_tensor *in[MOST_OPERANDS];
  for (int i = 0; i < MOST_OPERANDS; i++) in[i] = slots[step->operand[i]];
  draft_tensor *composed = compose(d, step, in);
  if (composed) return composed;
  if (!builtins[step->function].name)
    return inlay_draft_refuse(d, "inlay has no translation for one of its elementwise functions");
  return broadcasting(d,
                      (draft_op){builtins[step->function].name, in,
                                 .input_count = builtins[step->function].operands},
                      step->type);
}

static draft_tensor *map(const emit_site *site) {
  const inlay_map *program = site->node->attrs;
  draft_tensor *slots[MAP_INPUTS + MAP_STEPS], *last = NULL;
  int count = site->node->input_count;
  for (int i = 0; i < count; i++) slots[i] = site->in[i];
  for (int i = 0; i < program->count; i++)
    last = slots[count + i] = emit_step(site->d, &program->steps[i], slots);
  return last;
}

const emit_row inlay_emit_map_rows[] = {{"map", map}, {0}};
