/* Choosing which constants to train. */
#include <string.h>

#include "formats/tflite/training_settings.h"
#include "train/names.h"
#include "train/recipe.h"

/* Tracing refuses a model that unfolds to this many ops, so there is no need to look further. */
enum { MOST_VISITS = 1 << 20 };

/* A constant that could be trained. */
typedef struct candidate {
  inlay_origin tensor;
  int layer; /* The last that reads it. */
  bool is_frozen;
} candidate;

typedef struct survey {
  inlay_recipe *recipe;
  INLAY_LIST(candidate *) candidates;
  candidate ***found; /* By function and tensor. */
  bool *matched;      /* For each pattern. */
  bool *listed;       /* For each tensor of the signature's function. */
  int layers, visits;
  bool out_of_memory;
} survey;

static void *survey_array(survey *s, size_t count, size_t size) {
  void *items = inlay_pool_array(s->recipe->pool, count, size);
  s->out_of_memory |= !items;
  return items;
}

static bool is_named(survey *s, const char *name) {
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

static candidate *candidate_at(survey *s, int function, int index) {
  const inlay_recipe *r = s->recipe;
  const inlay_function *owner = &r->program.functions[function];
  if (index < 0 || !is_float_constant(&owner->tensors[index])) return NULL;
  if (!s->found[function])
    s->found[function] = survey_array(s, owner->info.tensor_count, sizeof(void *));
  if (!s->found[function]) return NULL;
  candidate **found = &s->found[function][index];
  if (*found) return *found;
  const inlay_tensor *tensor = &owner->tensors[index];
  bool wanted = r->options.trainable_tensor_count
                    ? function == r->entry.function && s->listed[index]
                    : is_trained_by_default(tensor);
  *found = survey_array(s, 1, sizeof **found);
  if (!*found) return NULL;
  **found =
      (candidate){.tensor = {function, index}, .is_frozen = is_named(s, tensor->name) || !wanted};
  s->out_of_memory |= !INLAY_PUSH(r->pool, s->candidates, *found);
  return *found;
}

static void visit_function(survey *s, int function, candidate *const *arguments, bool frozen);

/* `passed` has what the caller passed for each of the function's tensors, if anything. */
static void visit_op(survey *s, int function, int index, candidate *const *passed, bool frozen) {
  const inlay_function *functions = s->recipe->program.functions, *owner = &functions[function];
  const inlay_instruction *op = inlay_traced_instruction(owner, index);
  frozen |= is_named(s, op->info.name);
  for (int i = 0; i < op->info.output_count; i++)
    frozen |= is_named(s, owner->tensors[op->info.outputs[i]].name);
  candidate **read = survey_array(s, op->info.input_count, sizeof(void *));
  if (!read || op->info.unsupported) return;
  bool starts_layer = false;
  for (int i = 0; i < op->info.input_count; i++) {
    int input = op->info.inputs[i];
    read[i] =
        passed && input >= 0 && passed[input] ? passed[input] : candidate_at(s, function, input);
    starts_layer |= read[i] && owner->tensors[input].form.shape.rank > 1;
  }
  s->layers += starts_layer && !op->control;
  for (int i = 0; i < op->info.input_count; i++) {
    if (!read[i]) continue;
    read[i]->is_frozen |= frozen;
    read[i]->layer = s->layers;
  }
  if (op->control == INLAY_NO_CONTROL || op->control == INLAY_SET_UP) return;
  candidate **arguments = read + (op->control == INLAY_BRANCH);
  visit_function(s, op->callees[0], arguments, frozen);
  if (op->callees[1] != op->callees[0]) visit_function(s, op->callees[1], arguments, frozen);
}

static void visit_function(survey *s, int function, candidate *const *arguments, bool frozen) {
  const inlay_subgraph_info *info = &s->recipe->program.functions[function].info;
  s->visits += s->visits < MOST_VISITS ? 1 + info->op_count + info->tensor_count : 0;
  if (s->visits >= MOST_VISITS) return;
  candidate **passed = survey_array(s, info->tensor_count, sizeof(void *));
  for (int i = 0; passed && i < info->input_count; i++) passed[info->inputs[i]] = arguments[i];
  for (int i = 0; passed && i < info->op_count; i++) visit_op(s, function, i, passed, frozen);
}

/* Marks the ops whose float results lead to a loss. The others are not layers. */
static void find_ops_with_loss(survey *s, bool *ops) {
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

static inlay_status freeze_as_in_file(survey *s, bool *frozen, int op_count, inlay_error *error) {
  const inlay_recipe *r = s->recipe;
  inlay_circle_training file;
  INLAY_TRY(inlay_read_circle_training(r->model, r->pool, &file, error));
  if (!file.trainable_op_count || r->entry.function != 0) return INLAY_OK;
  for (int i = 0; i < op_count; i++) frozen[i] = true;
  for (int i = 0; i < file.trainable_op_count; i++) frozen[file.trainable_ops[i]] = false;
  return INLAY_OK;
}

static inlay_status read_lists(survey *s, bool *frozen, inlay_error *error) {
  const inlay_train_options *o = &s->recipe->options;
  const inlay_function *function = &s->recipe->model->program.functions[s->recipe->entry.function];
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

static inlay_status take_survey(survey *s, inlay_error *error) {
  const inlay_recipe *r = s->recipe;
  const inlay_subgraph_info *info = &r->program.functions[r->entry.function].info;
  s->found = survey_array(s, r->program.info.subgraph_count, sizeof(void *));
  s->matched = survey_array(s, r->options.frozen_name_count, sizeof(bool));
  s->listed = survey_array(s, info->tensor_count, sizeof(bool));
  bool *frozen = survey_array(s, info->op_count, sizeof(bool));
  bool *with_loss = survey_array(s, info->op_count, sizeof(bool));
  if (s->out_of_memory) return inlay_fail_memory(error);
  INLAY_TRY(read_lists(s, frozen, error));
  find_ops_with_loss(s, with_loss);
  for (int i = 0; i < info->op_count; i++) {
    int layers = s->layers;
    visit_op(s, r->entry.function, i, NULL, frozen[i]);
    if (!with_loss[i]) s->layers = layers;
  }
  if (s->out_of_memory) return inlay_fail_memory(error);
  for (int i = 0; i < r->options.frozen_name_count; i++)
    if (!s->matched[i])
      return inlay_fail(error, INLAY_BAD_ARGUMENT,
                        "no weight or op is named '%.200s'; `inlay inspect` lists their names",
                        r->options.frozen_names[i] ? r->options.frozen_names[i] : "");
  return INLAY_OK;
}

static bool copy_program(inlay_recipe *r) {
  inlay_program *program = &r->program;
  *program = r->model->program;
  program->functions = inlay_pool_copy(r->pool, program->functions,
                                       program->info.subgraph_count * sizeof(inlay_function));
  for (int i = 0; program->functions && i < program->info.subgraph_count; i++) {
    inlay_function *function = &program->functions[i];
    function->tensors = inlay_pool_copy(r->pool, function->tensors,
                                        function->info.tensor_count * sizeof(inlay_tensor));
    if (!function->tensors) return false;
  }
  return program->functions != NULL;
}

inlay_status inlay_choose_weights(inlay_recipe *r, inlay_error *error) {
  if (!copy_program(r)) return inlay_fail_memory(error);
  INLAY_TRY(inlay_restore_weights(r, error));
  survey s = {.recipe = r};
  INLAY_TRY(take_survey(&s, error));
  int frozen_layers = r->options.last_layers ? s.layers - r->options.last_layers : 0;
  for (int i = 0; i < s.candidates.count; i++) {
    const candidate *c = s.candidates.items[i];
    if (c->is_frozen || (frozen_layers > 0 && c->layer <= frozen_layers)) continue;
    if (!INLAY_PUSH(r->pool, r->weights, (inlay_trained){.tensor = c->tensor}))
      return inlay_fail_memory(error);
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
  inlay_origin at = r->weights.items[index].tensor;
  return (inlay_state){.key = {at.function, -1 - at.index},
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
