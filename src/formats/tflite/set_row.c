/* TensorFlow's converter writes "set row i of x" as concatenate(x[:i], row, x[i + 1:]). Those
 * shapes follow i, and each turn of a loop would copy all of x. This finds the three ops, and has
 * one update traced in their place. */
#include <string.h>

#include "formats/tflite/reading.h"
#include "ops/update.h"

typedef struct tensor_use {
  inlay_instruction *writer;
  int64_t readers;
} tensor_use;

typedef struct wiring {
  const inlay_tensor *tensors;
  tensor_use *uses;
} wiring;

static inlay_instruction *if_named(inlay_instruction *op, const char *name) {
  return op && !op->info.unsupported && strcmp(op->info.name, name) == 0 ? op : NULL;
}

static inlay_instruction *written_by(const wiring *w, int tensor, const char *name) {
  return if_named(w->uses[tensor].writer, name);
}

static bool is_filled_with(const wiring *w, int index, int32_t number) {
  const inlay_tensor *tensor = &w->tensors[index];
  int64_t count = inlay_shape_count(&tensor->form.shape);
  bool filled = tensor->data && !w->uses[index].writer && tensor->form.type == INLAY_INT32 &&
                count >= 1 && count <= INLAY_MAX_RANK;
  for (int i = 0; filled && i < count; i++) filled = ((const int32_t *)tensor->data)[i] == number;
  return filled;
}

/* Whether `op` has this many inputs, and no fused activation in `slot` of its options. */
static bool is_plain(const inlay_instruction *op, int input_count, int slot) {
  return op && op->info.input_count == input_count && !fb_byte(inlay_tflite_options(op), slot);
}

/* For a list [i, rest, rest, ...]: the scalar tensor i. Otherwise -1. */
static int leading_scalar(const wiring *w, int list, int32_t rest) {
  const inlay_instruction *join = written_by(w, list, "CONCATENATION");
  if (is_plain(join, 2, 1) && is_filled_with(w, join->info.inputs[1], rest))
    list = join->info.inputs[0];
  const inlay_instruction *wrap = written_by(w, list, "RESHAPE");
  if (!wrap) wrap = written_by(w, list, "EXPAND_DIMS");
  return wrap && w->tensors[wrap->info.inputs[0]].form.shape.rank == 0 ? wrap->info.inputs[0] : -1;
}

static bool is_successor(const wiring *w, int next, int index) {
  const inlay_instruction *add = next < 0 ? NULL : written_by(w, next, "ADD");
  return add && is_plain(add, 2, 0) && add->info.inputs[0] == index &&
         is_filled_with(w, add->info.inputs[1], 1);
}

/* Joining would convert between different scales. */
static bool same_scale(const inlay_quantization *a, const inlay_quantization *b) {
  if (!a || !b) return a == b;
  return a->scales[0] == b->scales[0] && a->zero_points[0] == b->zero_points[0];
}

static bool joins_a_row(const wiring *w, const inlay_instruction *join) {
  if (!is_plain(join, 3, 1) || fb_int(inlay_tflite_options(join), 0) != 0) return false;
  const int32_t *pieces = join->info.inputs;
  const inlay_tensor *row = &w->tensors[pieces[1]], *result = &w->tensors[join->info.outputs[0]];
  for (int i = 0; i < 3; i++)
    if (!same_scale(w->tensors[pieces[i]].quantization, result->quantization)) return false;
  return row->form.shape.dim[0] == 1 && !(row->free_axes & 1) && row->form.type != INLAY_STRING &&
         w->uses[pieces[0]].readers == 1 && w->uses[pieces[2]].readers == 1;
}

static void build_set_row(inlay_site *site) {
  site->outputs[0] = inlay_update_row(site->b, site->inputs[0], site->inputs[1], site->inputs[2]);
}

static inlay_status rewrite(tflite_reader *r, const wiring *w, inlay_instruction *join) {
  static const inlay_instruction nothing = {.build = inlay_build_nothing};
  if (!joins_a_row(w, join)) return INLAY_OK;
  inlay_instruction *head = written_by(w, join->info.inputs[0], "SLICE"),
                    *tail = written_by(w, join->info.inputs[2], "SLICE");
  if (!head || !tail || head->info.inputs[0] != tail->info.inputs[0] ||
      !is_filled_with(w, head->info.inputs[1], 0) || !is_filled_with(w, tail->info.inputs[2], -1))
    return INLAY_OK;
  int index = leading_scalar(w, head->info.inputs[2], -1);
  if (!is_successor(w, leading_scalar(w, tail->info.inputs[1], 0), index)) return INLAY_OK;

  struct {
    inlay_instruction instruction;
    int32_t inputs[3];
  } *update;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&update, 1, sizeof *update));
  memcpy(update->inputs, (int32_t[]){head->info.inputs[0], join->info.inputs[1], index},
         sizeof update->inputs);
  update->instruction = (inlay_instruction){.info = join->info, .build = build_set_row};
  update->instruction.info.inputs = update->inputs;
  head->instead = tail->instead = &nothing;
  join->instead = &update->instruction;
  return INLAY_OK;
}

static inlay_status find_uses(tflite_reader *r, const inlay_function *function, wiring *w) {
  w->tensors = function->tensors;
  INLAY_TRY(
      inlay_tflite_allocate(r, (void *)&w->uses, function->info.tensor_count, sizeof *w->uses));
  for (int i = 0; i < function->info.output_count; i++)
    w->uses[function->info.outputs[i]].readers++;
  for (int i = 0; i < function->info.op_count; i++) {
    const inlay_op_info *op = &function->instructions[i].info;
    for (int j = 0; j < op->input_count; j++)
      if (op->inputs[j] >= 0) w->uses[op->inputs[j]].readers++;
    for (int j = 0; j < op->output_count; j++)
      w->uses[op->outputs[j]].writer = &function->instructions[i];
  }
  return INLAY_OK;
}

inlay_status inlay_tflite_find_set_rows(tflite_reader *r, const inlay_function *function) {
  wiring w = {0};
  for (int i = 0; i < function->info.op_count; i++) {
    inlay_instruction *join = if_named(&function->instructions[i], "CONCATENATION");
    if (!join || join->info.input_count != 3) continue;
    if (!w.uses) INLAY_TRY(find_uses(r, function, &w));
    INLAY_TRY(rewrite(r, &w, join));
  }
  return INLAY_OK;
}
