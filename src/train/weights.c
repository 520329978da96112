/* Choosing which constants to train, and where each lies among the parameters. */
#include <string.h>

#include "kernels/half.h"
#include "train/survey.h"

static bool copy_program(inlay_recipe *r) {
  inlay_program *program = &r->program;
  *program = r->model->program;
  program->functions = inlay_pool_copy(r->pool, program->functions,
                                       program->info.subgraph_count * sizeof(inlay_function));
  for (int i = 0; program->functions && i < program->info.subgraph_count; i++) {
    inlay_function *function = &program->functions[i];
    function->tensors = inlay_pool_copy(r->pool, function->tensors,
                                        function->info.tensor_count * sizeof(inlay_tensor));
    function->instructions = inlay_pool_copy(r->pool, function->instructions,
                                             function->info.op_count * sizeof(inlay_instruction));
    if (!function->tensors || !function->instructions) return false;
  }
  return program->functions != NULL;
}

static bool has_float_matrix(const inlay_program *program) {
  for (int i = 0; i < program->info.subgraph_count; i++) {
    const inlay_function *function = &program->functions[i];
    for (const inlay_tensor *x = function->tensors;
         x < function->tensors + function->info.tensor_count; x++)
      if (x->data && x->form.type == INLAY_FLOAT32 && x->form.shape.rank > 1) return true;
  }
  return false;
}

/* Makes a float32 constant of what a DEQUANTIZE makes of a float16 one. */
static bool widen(inlay_pool *pool, const inlay_function *function, inlay_instruction *op) {
  if (!inlay_is_op(&op->info, "DEQUANTIZE")) return true;
  const inlay_tensor *narrow = &function->tensors[op->info.inputs[0]];
  inlay_tensor *wide = &function->tensors[op->info.outputs[0]];
  if (!narrow->data || narrow->form.type != INLAY_FLOAT16 || wide->form.type != INLAY_FLOAT32 ||
      !inlay_shape_equal(&narrow->form.shape, &wide->form.shape))
    return true;
  float *numbers = wide->data = inlay_pool_data(pool, inlay_form_bytes(&wide->form));
  for (int64_t i = inlay_shape_count(&wide->form.shape); numbers && i--;)
    numbers[i] = float_from_half(((const uint16_t *)narrow->data)[i]);
  op->build = inlay_build_nothing;
  op->info = (inlay_op_info){.name = "float16 constant"};
  return numbers != NULL;
}

/* Otherwise they are a backbone, under the float32 layers. */
static bool widen_halves_if_wanted(inlay_recipe *r) {
  if (!r->options.last_layers && !r->options.trainable_tensor_count &&
      has_float_matrix(&r->program))
    return true;
  for (int i = 0; i < r->program.info.subgraph_count; i++) {
    const inlay_function *function = &r->program.functions[i];
    for (int j = 0; j < function->info.op_count; j++)
      if (!widen(r->pool, function, &function->instructions[j])) return false;
  }
  return true;
}

inlay_status inlay_choose_weights(inlay_recipe *r, inlay_error *error) {
  r->reached = INLAY_NEW(r->pool, bool, r->model->program.info.subgraph_count);
  if (!r->reached || !copy_program(r) || !widen_halves_if_wanted(r))
    return inlay_fail_memory(error);
  INLAY_TRY(inlay_restore_weights(r, error));
  inlay_survey s = {0};
  INLAY_TRY(inlay_take_survey(r, &s, error));
  int frozen_layers = r->options.last_layers ? s.layers - r->options.last_layers : 0;
  for (int i = 0; i < s.candidates.count; i++) {
    const inlay_candidate *c = s.candidates.items[i];
    if (c->is_frozen || (frozen_layers > 0 && c->layer <= frozen_layers)) continue;
    if (!INLAY_PUSH(r->pool, r->weights, c->weight)) return inlay_fail_memory(error);
  }
  return inlay_settle_weights(r, NULL, error);
}

inlay_status inlay_settle_weights(inlay_recipe *r, const bool *idle, inlay_error *error) {
  int kept = 0;
  for (int i = 0; i < r->weights.count; i++) {
    bool trained = inlay_trained_tensor(r, i)->is_variable = !idle || !idle[i];
    if (trained) r->weights.items[kept++] = r->weights.items[i];
  }
  r->weights.count = kept;
  /* Those that fill whole vectors come first, so that they are aligned without padding. */
  r->parameter_count = 0;
  for (int ragged = 0; ragged < 2; ragged++) {
    for (int i = 0; i < kept; i++) {
      size_t bytes = inlay_form_bytes(&inlay_trained_tensor(r, i)->form);
      if ((bytes % INLAY_ALIGNMENT != 0) != ragged) continue;
      r->weights.items[i].offset = r->parameter_count;
      r->parameter_count += bytes / sizeof(float);
    }
  }
  if (r->parameter_count > INLAY_MAX_TENSOR_BYTES / sizeof(float))
    return inlay_fail(error, INLAY_LIMIT,
                      "the weights to train are past the limit of 2 GiB; freeze some layers");
  if (kept) return INLAY_OK;
  return inlay_fail(error, INLAY_BAD_ARGUMENT,
                    "there is nothing to train: the loss depends on no float32 weight that is not "
                    "frozen; freeze less, or convert the last layers without quantizing them");
}

inlay_state inlay_weight_state(const inlay_recipe *r, int index) {
  const inlay_tensor *tensor = inlay_trained_tensor(r, index);
  return (inlay_state){.key = r->weights.items[index].key,
                       .bytes = inlay_form_bytes(&tensor->form),
                       .name = tensor->name,
                       .form = tensor->form};
}

void inlay_first_parameters(const inlay_recipe *r, float *parameters) {
  for (int i = 0; i < r->weights.count; i++) {
    const inlay_tensor *tensor = inlay_trained_tensor(r, i);
    memcpy(parameters + r->weights.items[i].offset, tensor->data, inlay_form_bytes(&tensor->form));
  }
}
