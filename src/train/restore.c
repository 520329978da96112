/* Undoing what TensorFlow Lite's converter does to a model that was never trained: it drops dense
 * biases that are zeros, and makes one tensor of all the vectors of zeros, or of ones, of a size.
 */
#include <stdio.h>
#include <string.h>

#include "train/recipe.h"

enum { FILTER_INPUT = 1, BIAS_INPUT = 2 };

/* An input of an op that needs a tensor of its own. Ops that share a filter are one layer that is
 * used several times, and go on sharing. */
typedef struct repair {
  int op, input, tensor;
} repair;

typedef struct workshop {
  inlay_pool *pool;
  inlay_function *function;
  INLAY_LIST(repair) repairs;
  int *bias_of; /* For a filter: its layer's bias, plus 1. */
  bool *taken;  /* For a uniform vector: whether some layer has it. */
  int added;
} workshop;

static const inlay_tensor *float_constant(const inlay_function *f, const inlay_op_info *op,
                                          int input) {
  if (input >= op->input_count || op->inputs[input] < 0) return NULL;
  const inlay_tensor *tensor = &f->tensors[op->inputs[input]];
  return tensor->data && tensor->form.type == INLAY_FLOAT32 ? tensor : NULL;
}

static bool is_fresh_vector(const inlay_tensor *tensor) {
  if (!tensor || tensor->form.shape.rank != 1 || !tensor->form.shape.dim[0]) return false;
  const float *numbers = tensor->data;
  bool uniform = numbers[0] == 0 || numbers[0] == 1;
  for (int64_t i = 1; uniform && i < tensor->form.shape.dim[0]; i++)
    uniform = numbers[i] == numbers[0];
  return uniform;
}

static bool lacks_bias(const inlay_function *f, const inlay_op_info *op) {
  const inlay_tensor *filter = float_constant(f, op, FILTER_INPUT);
  return inlay_is_op(op, "FULLY_CONNECTED") && filter && filter->form.shape.rank == 2 &&
         inlay_shape_count(&filter->form.shape) &&
         (op->input_count <= BIAS_INPUT || op->inputs[BIAS_INPUT] < 0);
}

/* The tensor that an input should be, for one that is missing or may have been merged. */
static int own_tensor(workshop *w, const inlay_op_info *op, int input, int present) {
  const inlay_tensor *filter = float_constant(w->function, op, FILTER_INPUT);
  bool is_bias = filter && filter->form.shape.rank > 1 && input == BIAS_INPUT;
  int *shared = is_bias ? &w->bias_of[op->inputs[FILTER_INPUT]] : NULL;
  if (shared && *shared) return *shared - 1;
  int tensor =
      present >= 0 && !w->taken[present] ? present : w->function->info.tensor_count + w->added++;
  if (present >= 0) w->taken[present] = true;
  if (shared) *shared = tensor + 1;
  return tensor;
}

static bool find_repairs(workshop *w) {
  const inlay_function *f = w->function;
  w->bias_of = INLAY_NEW(w->pool, int, f->info.tensor_count);
  w->taken = INLAY_NEW(w->pool, bool, f->info.tensor_count);
  bool ok = w->bias_of && w->taken;
  for (int i = 0; ok && i < f->info.op_count; i++) {
    const inlay_instruction *instruction = &f->instructions[i];
    const inlay_op_info *op = &instruction->info;
    if (instruction->control || instruction->instead || op->unsupported) continue;
    if (lacks_bias(f, op))
      ok = INLAY_PUSH(w->pool, w->repairs,
                      ((repair){i, BIAS_INPUT, own_tensor(w, op, BIAS_INPUT, -1)}));
    for (int j = 0; ok && j < op->input_count; j++) {
      if (!is_fresh_vector(float_constant(f, op, j))) continue;
      int tensor = own_tensor(w, op, j, op->inputs[j]);
      if (tensor != op->inputs[j]) ok = INLAY_PUSH(w->pool, w->repairs, ((repair){i, j, tensor}));
    }
  }
  return ok;
}

static bool make_tensor(workshop *w, const inlay_op_info *op, repair r) {
  const inlay_function *f = w->function;
  const inlay_tensor *merged = float_constant(f, op, r.input);
  inlay_tensor *tensor = &f->tensors[r.tensor];
  if (merged) {
    *tensor = *merged;
  } else {
    int64_t units = f->tensors[op->inputs[FILTER_INPUT]].form.shape.dim[0];
    *tensor = (inlay_tensor){.form = {.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(units)},
                             .data = INLAY_NEW(w->pool, float, units)};
  }
  char name[64];
  int length = snprintf(name, sizeof name, "restored/op%d/input%d", r.op, r.input);
  tensor->name = tensor->source_name = inlay_pool_string(w->pool, name, length);
  return tensor->name && tensor->data;
}

static bool make_repairs(workshop *w) {
  inlay_function *f = w->function;
  inlay_tensor *tensors = INLAY_NEW(w->pool, inlay_tensor, f->info.tensor_count + w->added);
  if (!tensors) return false;
  f->tensors = memcpy(tensors, f->tensors, f->info.tensor_count * sizeof *tensors);
  f->info.tensor_count += w->added;
  for (int i = 0; i < w->repairs.count; i++) {
    repair r = w->repairs.items[i];
    inlay_op_info *op = &f->instructions[r.op].info;
    int count = (int)inlay_max(op->input_count, r.input + 1);
    int32_t *inputs = INLAY_NEW(w->pool, int32_t, count);
    if (!inputs || (!tensors[r.tensor].data && !make_tensor(w, op, r))) return false;
    op->inputs = memcpy(inputs, op->inputs, op->input_count * sizeof *inputs);
    op->input_count = count;
    inputs[r.input] = r.tensor;
  }
  return true;
}

inlay_status inlay_restore_weights(inlay_recipe *recipe, inlay_error *error) {
  const char *format = recipe->program.info.format;
  if (strcmp(format, "tflite") != 0 && strcmp(format, "circle") != 0) return INLAY_OK;
  workshop w = {.pool = recipe->pool,
                .function = &recipe->program.functions[recipe->entry.function]};
  if (!find_repairs(&w) || (recipe->options.restore_weights && !make_repairs(&w)))
    return inlay_fail_memory(error);
  recipe->restorable_count = w.added;
  return INLAY_OK;
}
