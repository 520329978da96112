/* Preparing a recipe: its inputs, its batch and its losses. */
#include "train/recipe.h"

#include "base/options.h"

static inlay_status list_ports(inlay_recipe *r, inlay_error *error) {
  r->input_count = r->model->program.functions[r->entry.function].info.input_count;
  r->output_count = r->entry.result_count;
  r->ports = INLAY_NEW(r->pool, inlay_tensor, r->input_count + r->output_count);
  r->batched = INLAY_NEW(r->pool, bool, r->input_count);
  r->objectives = INLAY_NEW(r->pool, inlay_objective, r->output_count);
  if (!r->ports || !r->batched || !r->objectives) return inlay_fail_memory(error);
  for (int i = 0; i < r->input_count + r->output_count; i++) {
    const inlay_tensor *port = &r->ports[i];
    r->ports[i] = inlay_entry_tensor(r->model, r->entry, i);
    if (!inlay_form_element_bytes(&port->form))
      return inlay_fail(error, INLAY_UNSUPPORTED,
                        "tensor '%s' is of type %s, which a batch cannot hold; convert it in the "
                        "model",
                        port->name, inlay_type_name(port->form.type));
  }
  INLAY_TRY(inlay_index_ports(r->pool, r->ports, r->input_count, &r->input_names, error));
  return inlay_index_ports(r->pool, r->ports + r->input_count, r->output_count, &r->output_names,
                           error);
}

static void find_batch_axes(inlay_recipe *r) {
  for (int i = 0; i < r->input_count; i++) {
    const inlay_tensor *input = &r->ports[i];
    if (!input->form.shape.rank) continue;
    bool is_free = input->free_axes & 1;
    if (!r->file_batch) r->file_batch = inlay_max(input->form.shape.dim[0], 1);
    r->batched[i] = is_free || input->form.shape.dim[0] == r->file_batch;
    r->by_groups |= r->batched[i] && !is_free;
  }
}

static inlay_status give_shape(inlay_recipe *r, const inlay_input_shape *given,
                               inlay_error *error) {
  if (given->index < 0 || given->index >= r->input_count)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "cannot resize input %d; there are %d",
                      given->index, r->input_count);
  inlay_tensor *input = &r->ports[given->index];
  r->batched[given->index] |= input->free_rank && given->rank > 0;
  if (given->rank < r->batched[given->index] || given->rank > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "input '%s' cannot have %d axes", input->name,
                      given->rank);
  input->form.shape = (inlay_shape){.rank = given->rank};
  for (int axis = 0; axis < given->rank; axis++) input->form.shape.dim[axis] = given->shape[axis];
  return INLAY_OK;
}

static int size_in_shapes(const inlay_recipe *r) {
  int64_t size = r->file_batch;
  for (int i = 0; i < r->input_count && size == r->file_batch; i++)
    if (r->batched[i]) size = r->ports[i].form.shape.dim[0];
  return (int)inlay_clip(size, 1, INT32_MAX);
}

/* As in an audio model, whose input is just its samples. */
static bool lacks_batch_axis(const inlay_recipe *r) {
  for (int i = 0; r->by_groups && i < r->output_count; i++) {
    const inlay_tensor *output = &r->ports[r->input_count + i];
    bool has_size = output->form.shape.rank && !(output->free_axes & 1);
    if (r->objectives[i].loss && has_size && output->form.shape.dim[0] % r->file_batch) return true;
  }
  return false;
}

static void add_batch_axes(inlay_recipe *r) {
  r->adds_axis = true;
  r->file_batch = 1;
  for (int i = 0; i < r->input_count; i++) {
    r->batched[i] = inlay_shape_insert(&r->ports[i].form.shape, 0, 1);
    r->ports[i].free_axes = (uint8_t)(r->ports[i].free_axes << r->batched[i]);
  }
}

static inlay_status shape_inputs(inlay_recipe *r, const inlay_session_options *session,
                                 inlay_error *error) {
  find_batch_axes(r);
  if (!r->file_batch) r->file_batch = 1;
  if (session->shape_count < 0 || (session->shape_count && !session->shapes))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the shapes are missing");
  for (int i = 0; i < session->shape_count; i++)
    INLAY_TRY(give_shape(r, &session->shapes[i], error));
  if (lacks_batch_axis(r)) add_batch_axes(r);
  if (!r->options.batch_size) r->options.batch_size = size_in_shapes(r);
  r->by_groups &= r->adds_axis || r->options.batch_size != r->file_batch;
  for (int i = 0; i < r->input_count; i++) {
    inlay_tensor *input = &r->ports[i];
    if (r->batched[i]) input->form.shape.dim[0] = r->options.batch_size;
    inlay_status status = inlay_form_check(&input->form, error);
    if (status != INLAY_OK) return inlay_error_prefix(error, "input '%s'", input->name), status;
  }
  return INLAY_OK;
}

static inlay_status assign_objective(inlay_recipe *r, const inlay_objective *objective,
                                     inlay_error *error) {
  const inlay_tensor *outputs = r->ports + r->input_count;
  int index = inlay_find_port(&r->output_names, objective->output);
  if (index < 0) {
    inlay_fail(error, INLAY_BAD_ARGUMENT, "there is no output '%.200s'; choose among",
               objective->output ? objective->output : "");
    for (int i = 0; i < r->output_count; i++)
      inlay_error_append(error, "%s '%s'", i ? "," : "", outputs[i].name);
    return INLAY_BAD_ARGUMENT;
  }
  if (r->objectives[index].loss)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "output '%s' has two losses; give it one",
                      outputs[index].name);
  if (objective->loss && outputs[index].form.type != INLAY_FLOAT32)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "output '%s' is %s, and only a float32 one can have a loss; export the model "
                      "with the scores that it comes from",
                      outputs[index].name, inlay_type_name(outputs[index].form.type));
  r->objectives[index] = *objective;
  return INLAY_OK;
}

static inlay_status assign_objectives(inlay_recipe *r, inlay_error *error) {
  const inlay_train_options *o = &r->options;
  for (int i = 0; i < o->objective_count; i++)
    INLAY_TRY(assign_objective(r, &o->objectives[i], error));
  bool any = false;
  for (int i = 0; i < r->output_count; i++) {
    if (!o->objective_count && r->ports[r->input_count + i].form.type == INLAY_FLOAT32)
      r->objectives[i] = (inlay_objective){NULL, o->loss, o->from_logits, 1};
    any |= r->objectives[i].loss != INLAY_LOSS_NONE;
  }
  if (any) return INLAY_OK;
  return inlay_fail(error, INLAY_BAD_ARGUMENT,
                    "no output has a loss, and only a float32 one can; give one a loss, or export "
                    "the model with float scores as an output");
}

static inlay_status prepare(inlay_recipe *r, const inlay_session_options *session,
                            const inlay_train_options *options, inlay_error *error) {
  r->options = (inlay_train_options)INLAY_TRAIN_OPTIONS_INIT;
  INLAY_TRY(inlay_read_options(&r->options, sizeof r->options, options, error));
  INLAY_TRY(inlay_check_train_options(&r->options, error));
  INLAY_TRY(list_ports(r, error));
  INLAY_TRY(assign_objectives(r, error));
  INLAY_TRY(shape_inputs(r, session, error));
  return inlay_choose_weights(r, error);
}

inlay_status inlay_prepare_recipe(inlay_recipe *recipe, const inlay_session_options *session,
                                  const inlay_train_options *options, inlay_error *error) {
  INLAY_TRY(inlay_model_entry(recipe->model, session->signature, &recipe->entry, error));
  INLAY_TRY(inlay_require_native(recipe->model, recipe->entry.function, "trained", error));
  inlay_status status = prepare(recipe, session, options, error);
  if (status != INLAY_OK) inlay_model_blame(recipe->model, INLAY_NO_ORIGIN, error);
  return status;
}
