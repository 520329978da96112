#include "train/survey.h"

#include <string.h>

#include "formats/tflite/training_settings.h"
#include "train/names.h"

typedef inlay_candidate candidate;

typedef struct surveyor {
  const inlay_recipe *recipe;
  inlay_survey *survey;
  candidate ***constants; /* By function and tensor. */
  candidate **variables;  /* By resource. */
  bool *matched;          /* For each pattern. */
  bool *listed;           /* For each tensor of the signature's function. */
  bool out_of_memory;
} surveyor;

static void *survey_array(surveyor *s, size_t count, size_t size) {
  void *items = inlay_pool_array(s->recipe->pool, count, size);
  s->out_of_memory |= !items;
  return items;
}

static bool is_named(surveyor *s, const char *name) {
  const inlay_train_options *options = &s->recipe->options;
  bool named = false;
  for (int i = 0; i < options->frozen_name_count; i++)
    if (options->frozen_names[i] && inlay_name_matches(options->frozen_names[i], name))
      named = s->matched[i] = true;
  return named;
}

static bool is_float_constant(const inlay_tensor *tensor) {
  return tensor->data && !tensor->is_variable && tensor->form.type == INLAY_FLOAT32 &&
         inlay_shape_count(&tensor->form.shape) > 0;
}

/* A constant with an infinity is a mask or a bound. */
static bool is_trained_by_default(const inlay_tensor *tensor) {
  static const char fixed[] = "frozen/";
  bool trained = tensor->form.shape.rank > 0 && !tensor->is_fixed &&
                 strncmp(tensor->name, fixed, strlen(fixed)) != 0;
  for (int64_t i = inlay_shape_count(&tensor->form.shape); trained && i--;)
    trained = isfinite(((const float *)tensor->data)[i]);
  return trained;
}

static candidate *new_candidate(surveyor *s, inlay_trained weight, bool is_listed) {
  candidate *made = survey_array(s, 1, sizeof *made);
  bool wanted =
      s->recipe->options.trainable_tensor_count ? is_listed : is_trained_by_default(weight.tensor);
  if (made) *made = (candidate){weight, .is_frozen = is_named(s, weight.tensor->name) || !wanted};
  return made;
}

static candidate *constant_at(surveyor *s, int function, int index) {
  const inlay_function *owner = &s->recipe->program.functions[function];
  if (!is_float_constant(&owner->tensors[index])) return NULL;
  candidate ***known = &s->constants[function];
  if (!*known) *known = survey_array(s, owner->info.tensor_count, sizeof(void *));
  if (*known && !(*known)[index])
    (*known)[index] =
        new_candidate(s,
                      (inlay_trained){&owner->tensors[index],
                                      {function, index},
                                      .key = inlay_key_of_tensor((inlay_origin){function, index})},
                      function == s->recipe->entry.function && s->listed[index]);
  return *known ? (*known)[index] : NULL;
}

/* A variable that a set-up function gives a constant is a weight, unless a run assigns it too. */
static void find_variables(surveyor *s, int function) {
  const inlay_program *program = &s->recipe->program;
  const inlay_function *owner = &program->functions[function];
  const inlay_instruction **makers = survey_array(s, owner->info.tensor_count, sizeof(void *));
  for (int i = 0; makers && i < owner->info.op_count; i++) {
    const inlay_op_info *op = &owner->instructions[i].info;
    if (inlay_is_op(op, "VAR_HANDLE")) makers[op->outputs[0]] = &owner->instructions[i];
    if (!inlay_is_op(op, "ASSIGN_VARIABLE") || !makers[op->inputs[0]]) continue;
    int resource = makers[op->inputs[0]]->resource;
    inlay_tensor *tensor = survey_array(s, 1, sizeof *tensor);
    if (!tensor) return;
    *tensor = owner->tensors[op->inputs[1]];
    tensor->name = program->resources.items[resource].name;
    inlay_trained weight = {
        tensor, {function, op->inputs[1]}, {INLAY_VARIABLE_KEY, resource}, .assignment = i};
    s->variables[resource] = is_float_constant(tensor) ? new_candidate(s, weight, false) : NULL;
  }
}

static bool is_named_op(surveyor *s, const inlay_function *owner, const inlay_op_info *op) {
  bool frozen = is_named(s, op->name);
  for (int i = 0; i < op->output_count; i++)
    frozen |= is_named(s, owner->tensors[op->outputs[i]].name);
  return frozen;
}

static bool is_quantized_matrix(const inlay_tensor *tensor) {
  return tensor->data && (tensor->quantization || tensor->block_scales) &&
         tensor->form.shape.rank > 1;
}

static void note_reads(surveyor *s, const inlay_function *owner, const inlay_instruction *op,
                       candidate *const *read, bool frozen) {
  bool has_matrix = false, is_quantized = false;
  for (int i = 0; i < op->info.input_count && !op->control; i++) {
    if (op->info.inputs[i] < 0) continue;
    const inlay_tensor *input = &owner->tensors[op->info.inputs[i]];
    has_matrix |= read[i] && input->form.shape.rank > 1;
    is_quantized |= is_quantized_matrix(input);
  }
  s->survey->layers += has_matrix || is_quantized;
  for (int i = 0; i < op->info.input_count; i++) {
    candidate *c = read[i];
    if (!c) continue;
    if (!c->is_read) s->out_of_memory |= !INLAY_PUSH(s->recipe->pool, s->survey->candidates, c);
    c->is_read = true;
    c->is_frozen |= frozen || is_quantized;
    c->layer = s->survey->layers;
  }
}

/* What a loop starts from, such as the zeros of a recurrent state, is not one of its weights. */
static void freeze_first_states(const surveyor *s, const inlay_instruction *loop,
                                candidate *const *read) {
  const inlay_recipe *r = s->recipe;
  for (int i = 0; i < loop->info.input_count && !r->options.trainable_tensor_count; i++)
    if (read[i] && inlay_loop_changes(&r->program, loop, i)) read[i]->is_frozen = true;
}

static void visit_function(surveyor *s, int function, candidate *const *arguments, bool frozen);

/* `held` has, for each tensor of the function that is no constant, the candidate that it is. */
static void visit_op(surveyor *s, int function, int index, candidate **held, bool frozen) {
  const inlay_function *owner = &s->recipe->program.functions[function];
  const inlay_instruction *op = inlay_traced_instruction(owner, index);
  frozen |= is_named_op(s, owner, &owner->instructions[index].info);
  candidate **read = survey_array(s, op->info.input_count, sizeof(void *));
  if (!read || op->info.unsupported) return;
  for (int i = 0; i < op->info.input_count; i++) {
    int input = op->info.inputs[i];
    if (input >= 0) read[i] = held[input] ? held[input] : constant_at(s, function, input);
  }
  if (inlay_is_op(&op->info, "VAR_HANDLE"))
    held[op->info.outputs[0]] = s->variables[op->resource];
  else if (inlay_is_op(&op->info, "READ_VARIABLE"))
    held[op->info.outputs[0]] = read[0];
  else
    note_reads(s, owner, op, read, frozen || inlay_is_op(&op->info, "ASSIGN_VARIABLE"));
  if (op->control == INLAY_NO_CONTROL || op->control == INLAY_SET_UP) return;
  if (op->control == INLAY_LOOP) freeze_first_states(s, op, read);
  candidate **arguments = read + (op->control == INLAY_BRANCH);
  visit_function(s, op->callees[0], arguments, frozen);
  if (op->callees[1] != op->callees[0]) visit_function(s, op->callees[1], arguments, frozen);
}

static void visit_function(surveyor *s, int function, candidate *const *arguments, bool frozen) {
  const inlay_subgraph_info *info = &s->recipe->program.functions[function].info;
  s->recipe->reached[function] = true;
  candidate **held = survey_array(s, info->tensor_count, sizeof(void *));
  for (int i = 0; held && i < info->input_count; i++) held[info->inputs[i]] = arguments[i];
  for (int i = 0; held && i < info->op_count; i++) visit_op(s, function, i, held, frozen);
}

/* Marks the ops whose float results lead to a loss. The others are not layers. */
static void find_ops_with_loss(surveyor *s, bool *ops) {
  const inlay_recipe *r = s->recipe;
  const inlay_function *function = &r->program.functions[r->entry.function];
  bool *needed = survey_array(s, function->info.tensor_count, sizeof *needed);
  if (!needed) return;
  for (int i = 0; i < r->output_count; i++)
    if (r->objectives[i].loss) needed[r->entry.results[i]] = true;
  for (int i = function->info.op_count; i--;) {
    const inlay_op_info *op = &inlay_traced_instruction(function, i)->info;
    for (int j = 0; j < op->output_count; j++) ops[i] |= needed[op->outputs[j]];
    for (int j = 0; ops[i] && j < op->input_count; j++)
      if (op->inputs[j] >= 0) needed[op->inputs[j]] = true;
  }
}

static inlay_status freeze_as_in_file(surveyor *s, bool *frozen, int op_count, inlay_error *error) {
  const inlay_recipe *r = s->recipe;
  inlay_circle_training file;
  INLAY_TRY(inlay_read_circle_training(r->model, r->pool, &file, error));
  if (!file.trainable_op_count || r->entry.function != 0) return INLAY_OK;
  for (int i = 0; i < op_count; i++) frozen[i] = true;
  for (int i = 0; i < file.trainable_op_count; i++) frozen[file.trainable_ops[i]] = false;
  return INLAY_OK;
}

static inlay_status read_lists(surveyor *s, bool *frozen, inlay_error *error) {
  const inlay_train_options *o = &s->recipe->options;
  const inlay_function *function = &s->recipe->program.functions[s->recipe->entry.function];
  if (o->frozen_as_in_file) INLAY_TRY(freeze_as_in_file(s, frozen, function->info.op_count, error));
  for (int i = 0; i < o->frozen_op_count; i++) {
    if (o->frozen_ops[i] < 0 || o->frozen_ops[i] >= function->info.op_count)
      return inlay_fail(error, INLAY_BAD_ARGUMENT, "cannot freeze op %" PRId32 "; there are %d",
                        o->frozen_ops[i], function->info.op_count);
    frozen[o->frozen_ops[i]] = true;
  }
  for (int i = 0; i < o->trainable_tensor_count; i++) {
    int index = o->trainable_tensors[i];
    if (index < 0 || index >= function->info.tensor_count)
      return inlay_fail(error, INLAY_BAD_ARGUMENT, "cannot train tensor %d; there are %d", index,
                        function->info.tensor_count);
    if (!is_float_constant(&function->tensors[index]))
      return inlay_fail(error, INLAY_BAD_ARGUMENT,
                        "cannot train tensor %d '%.200s', which is not a float32 constant; leave "
                        "it out",
                        index, function->tensors[index].name);
    s->listed[index] = true;
  }
  return INLAY_OK;
}

inlay_status inlay_take_survey(const inlay_recipe *r, inlay_survey *survey, inlay_error *error) {
  surveyor *s = &(surveyor){.recipe = r, .survey = survey};
  const inlay_subgraph_info *info = &r->program.functions[r->entry.function].info;
  INLAY_TRY(inlay_check_unfolding(r->program.functions[r->entry.function].unfolded_ops, error));
  s->variables = survey_array(s, r->program.resources.count, sizeof(void *));
  s->constants = survey_array(s, r->program.info.subgraph_count, sizeof(void *));
  s->matched = survey_array(s, r->options.frozen_name_count, sizeof(bool));
  s->listed = survey_array(s, info->tensor_count, sizeof(bool));
  bool *frozen = survey_array(s, info->op_count, sizeof(bool));
  bool *with_loss = survey_array(s, info->op_count, sizeof(bool));
  candidate **held = survey_array(s, info->tensor_count, sizeof(void *));
  if (s->out_of_memory) return inlay_fail_memory(error);
  r->reached[r->entry.function] = true;
  INLAY_TRY(read_lists(s, frozen, error));
  find_ops_with_loss(s, with_loss);
  for (int i = 0; i < r->program.info.subgraph_count; i++)
    if (r->program.functions[i].sets_up) find_variables(s, i);
  for (int i = 0; i < info->op_count; i++) {
    int layers = survey->layers;
    visit_op(s, r->entry.function, i, held, frozen[i]);
    if (!with_loss[i]) survey->layers = layers;
  }
  if (s->out_of_memory) return inlay_fail_memory(error);
  for (int i = 0; i < r->options.frozen_name_count; i++)
    if (!s->matched[i])
      return inlay_fail(error, INLAY_BAD_ARGUMENT,
                        "no weight or op is named '%.200s'; `inlay inspect` lists their names",
                        r->options.frozen_names[i] ? r->options.frozen_names[i] : "");
  return INLAY_OK;
}
