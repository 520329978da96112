/* A trainer's life, and the questions that it answers. */
#include "train/trainer.h"

#include <string.h>

#include "kernels/text.h"
#include "open/open.h"
#include "train/phases.h"

inlay_status inlay_trainer_refuse(const inlay_trainer *trainer, inlay_error *error,
                                  inlay_status status, const char *format, ...) {
  va_list list;
  va_start(list, format);
  inlay_failv(error, status, format, list);
  va_end(list);
  if (trainer) inlay_model_blame(trainer->recipe.model, INLAY_NO_ORIGIN, error);
  return status;
}

static inlay_status lack_memory(const inlay_trainer *t, inlay_error *error) {
  inlay_model_fail_memory(t->recipe.model, error);
  return INLAY_NO_MEMORY;
}

static bool make_locks(inlay_trainer *t) {
  pthread_mutexattr_t recursive;
  if (pthread_mutexattr_init(&recursive) != 0) return false;
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  while (t->lock_count < LOCK_COUNT &&
         pthread_mutex_init(&t->locks[t->lock_count], &recursive) == 0)
    t->lock_count++;
  pthread_mutexattr_destroy(&recursive);
  return t->lock_count == LOCK_COUNT;
}

static inlay_status check_session(const inlay_trainer *t, const inlay_session_options *session,
                                  inlay_error *error) {
  if (!inlay_isa_available(session->isa))
    return inlay_trainer_refuse(
        t, error, INLAY_BAD_ARGUMENT,
        "the instruction set '%s' cannot run here; the best that can is '%s'",
        inlay_isa_name(session->isa) ? inlay_isa_name(session->isa) : "?",
        inlay_isa_name(inlay_isa_best()));
  if (session->arena || session->share_state || session->all_tensors)
    return inlay_trainer_refuse(t, error, INLAY_BAD_ARGUMENT,
                                "a trainer has no use for arena, share_state or all_tensors; leave "
                                "them unset");
  return INLAY_OK;
}

static inlay_status make_plans(inlay_trainer *t, inlay_isa isa, inlay_error *error) {
  if (isa == INLAY_ISA_BEST) isa = inlay_isa_best();
  inlay_step_request request = {isa, isa, t->execution->executor, t->execution->threads,
                                .trains = true};
  INLAY_TRY(inlay_plan_step(&t->recipe, &request, &t->training, error));
  request.trains = false;
  return inlay_plan_step(&t->recipe, &request, &t->evaluation, error);
}

static bool make_states(inlay_trainer *t, uint64_t seed) {
  const inlay_plan *plan = t->training.plan;
  t->states = inlay_states_create(t->pool.allocator, seed);
  for (int i = 0; i < plan->state_count; i++) {
    void *memory = t->states ? inlay_state_memory(t->states, &plan->states[i]) : NULL;
    if (!memory) return false;
    if (i < STEP_STATES) t->memory[i] = memory;
  }
  inlay_first_parameters(&t->recipe, t->memory[STEP_PARAMETERS]);
  return true;
}

static bool make_instance(inlay_trainer *t, inlay_instance *instance, const inlay_plan *plan,
                          void *arena) {
  return plan && inlay_instance_create(instance, plan, arena, t->states, NULL) == INLAY_OK &&
         inlay_execution_admit(t->execution, instance, NULL) == INLAY_OK;
}

static bool make_instances(inlay_trainer *t) {
  const inlay_plan *plan = t->training.plan, *evaluation = t->evaluation.plan;
  t->arena = inlay_pool_data(&t->pool, inlay_plan_arena_bytes(plan));
  if (!t->arena || !make_instance(t, &t->evaluator, evaluation, NULL)) return false;
  for (int i = 0; i < evaluation->input_count + evaluation->output_count; i++)
    inlay_instance_bind(&t->evaluator, i, t->arena + plan->ports[i].offset);
  for (int i = 0, first = 0; i < PHASE_COUNT; first = t->training.ends[i++])
    if (!make_instance(t, &t->phases[i],
                       inlay_plan_part(&t->pool, plan, first, t->training.ends[i]), t->arena))
      return false;
  return true;
}

static inlay_tensor plain_tensor(const char *name, inlay_form form, void *data) {
  return (inlay_tensor){.name = name, .source_name = name, .form = form, .data = data};
}

static bool describe_ports(inlay_trainer *t) {
  const inlay_recipe *r = &t->recipe;
  const inlay_plan *plan = t->training.plan;
  t->ports = INLAY_NEW(&t->pool, inlay_tensor, plan->input_count + plan->output_count);
  t->labels = INLAY_NEW(&t->pool, inlay_tensor *, r->output_count);
  t->losses = INLAY_NEW(&t->pool, float, 1 + r->output_count);
  if (!t->ports || !t->labels || !t->losses) return false;
  t->outputs = t->ports + plan->input_count;
  memcpy(t->ports, r->ports, r->input_count * sizeof *t->ports);
  memcpy(t->outputs, r->ports + r->input_count, r->output_count * sizeof *t->ports);
  for (int i = 0, next = r->input_count; i < r->output_count; i++)
    if (r->objectives[i].loss) *(t->labels[i] = &t->ports[next++]) = t->outputs[i];
  for (int i = 0; i < plan->input_count + plan->output_count; i++) {
    t->ports[i].form = plan->ports[i].form;
    t->ports[i].data = t->arena + plan->ports[i].offset;
  }
  const inlay_state *weights = &plan->states[STEP_EXAMPLE_WEIGHTS];
  t->example_weights = plain_tensor(weights->name, weights->form, t->memory[STEP_EXAMPLE_WEIGHTS]);
  return true;
}

static bool describe_weights(inlay_trainer *t) {
  const inlay_recipe *r = &t->recipe;
  t->weights = INLAY_NEW(&t->pool, inlay_weight, r->weights.count);
  inlay_tensor *tensors = INLAY_NEW(&t->pool, inlay_tensor, 2 * (size_t)r->weights.count);
  if (!t->weights || !tensors) return false;
  for (int i = 0; i < r->weights.count; i++, tensors += 2) {
    const inlay_tensor *source = inlay_trained_tensor(r, i);
    const inlay_trained *weight = &r->weights.items[i];
    tensors[0] =
        plain_tensor(source->name, source->form, inlay_trainer_parameters(t) + weight->offset);
    tensors[1] =
        plain_tensor(source->name, source->form, inlay_trainer_gradients(t) + weight->offset);
    t->weights[i] =
        (inlay_weight){weight->source.function, weight->source.index, &tensors[0], &tensors[1]};
  }
  const inlay_plan *plan = t->training.plan;
  t->info = (inlay_trainer_info){.batch_size = r->options.batch_size,
                                 .weight_count = r->weights.count,
                                 .parameter_count = r->parameter_count,
                                 .restorable_count = r->restorable_count,
                                 .multiply_adds = plan->info.multiply_adds,
                                 .arena_bytes = inlay_plan_arena_bytes(plan),
                                 .state_bytes = plan->info.state_bytes};
  return true;
}

static bool make_served_model(inlay_trainer *t) {
  t->served = *t->recipe.model;
  t->served.pool = (inlay_pool){.allocator = t->pool.allocator};
  t->served.program = t->recipe.program;
  t->served.cache = NULL;
  t->served.graph = NULL; /* So that no session can choose another program. */
  return inlay_find_copies(&t->recipe) && inlay_plan_cache_create(&t->served, NULL) == INLAY_OK;
}

static inlay_status set_up(inlay_trainer *t, const inlay_session_options *given,
                           const inlay_train_options *options, inlay_error *error) {
  inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
  INLAY_TRY(inlay_read_options(&session, sizeof session, given, error));
  INLAY_TRY(check_session(t, &session, error));
  INLAY_TRY(
      inlay_model_select(&t->recipe.model, session.tags, session.feeds, session.fetches, error));
  INLAY_TRY(inlay_execution_create(t->recipe.model, session.threads, session.execution,
                                   &t->execution, error));
  INLAY_TRY(inlay_prepare_recipe(&t->recipe, &session, options, error));
  INLAY_TRY(make_plans(t, session.isa, error));
  bool made = make_locks(t) && make_states(t, session.seed) && make_instances(t) &&
              describe_ports(t) && describe_weights(t) && make_served_model(t);
  return made ? INLAY_OK : lack_memory(t, error);
}

inlay_trainer *inlay_trainer_create(const inlay_model *model, const inlay_session_options *session,
                                    const inlay_train_options *options, inlay_error *error) {
  if (!model) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the model is NULL"), NULL;
  inlay_pool empty = {.allocator = model->pool.allocator}, pool = empty;
  inlay_trainer *trainer = INLAY_NEW(&pool, inlay_trainer, 1);
  if (!trainer) return inlay_model_fail_memory(model, error), NULL;
  *trainer = (inlay_trainer){
      .pool = pool, .recipe = {.pool = &trainer->pool, .model = model}, .loaded = empty};
  if (set_up(trainer, session, options, error) == INLAY_OK) return trainer;
  inlay_trainer_free(trainer);
  return NULL;
}

void inlay_trainer_free(inlay_trainer *t) {
  if (!t) return;
  inlay_plan_cache_free(&t->served);
  inlay_pool_free(&t->served.pool);
  inlay_execution_free(t->execution);
  for (int i = 0; i < PHASE_COUNT; i++) inlay_instance_free(&t->phases[i]);
  inlay_instance_free(&t->evaluator);
  inlay_plan_free(t->training.plan);
  inlay_plan_free(t->evaluation.plan);
  inlay_states_release(t->states);
  for (int i = 0; i < t->lock_count; i++) pthread_mutex_destroy(&t->locks[i]);
  inlay_pool_free(&t->loaded);
  inlay_pool_free(&t->pool);
}

const inlay_trainer_info *inlay_trainer_describe(const inlay_trainer *t) {
  return t ? &t->info : NULL;
}

inlay_execution *inlay_trainer_execution(inlay_trainer *t) { return t ? t->execution : NULL; }

int inlay_trainer_input_count(const inlay_trainer *t) { return t ? t->recipe.input_count : 0; }

int inlay_trainer_output_count(const inlay_trainer *t) { return t ? t->recipe.output_count : 0; }

inlay_tensor *inlay_trainer_input(const inlay_trainer *t, int index) {
  return index >= 0 && index < inlay_trainer_input_count(t) ? &t->ports[index] : NULL;
}

inlay_tensor *inlay_trainer_output(const inlay_trainer *t, int index) {
  return index >= 0 && index < inlay_trainer_output_count(t) ? &t->outputs[index] : NULL;
}

int inlay_trainer_input_index(const inlay_trainer *t, const char *name) {
  return t ? inlay_find_port(&t->recipe.input_names, name) : -1;
}

int inlay_trainer_output_index(const inlay_trainer *t, const char *name) {
  return t ? inlay_find_port(&t->recipe.output_names, name) : -1;
}

bool inlay_trainer_input_is_batched(const inlay_trainer *t, int index) {
  return inlay_trainer_input(t, index) && t->recipe.batched[index];
}

inlay_status inlay_trainer_set_string(inlay_trainer *t, int input, size_t index, const char *text,
                                      size_t bytes, inlay_error *error) {
  const inlay_tensor *tensor = inlay_trainer_input(t, input);
  char *room = (char *)inlay_tensor_string(tensor, index, NULL);
  if (!room || (bytes && !text))
    return inlay_trainer_refuse(t, error, INLAY_BAD_ARGUMENT,
                                "input %d has no string %zu, or the text is NULL", input, index);
  if (bytes > inlay_tensor_string_room(tensor))
    return inlay_trainer_refuse(t, error, INLAY_LIMIT,
                                "input '%s' has room for strings of %zu bytes, not %zu; shorten it",
                                tensor->name, inlay_tensor_string_room(tensor), bytes);
  if (bytes) memmove(room, text, bytes);
  text_finish(room - TEXT_HEADER, (ptrdiff_t)inlay_form_element_bytes(&tensor->form),
              (ptrdiff_t)bytes);
  return INLAY_OK;
}

inlay_tensor *inlay_trainer_label(const inlay_trainer *t, int output) {
  return inlay_trainer_output(t, output) ? t->labels[output] : NULL;
}

inlay_tensor *inlay_trainer_example_weights(const inlay_trainer *t) {
  return t ? (inlay_tensor *)&t->example_weights : NULL;
}

int inlay_trainer_weight_count(const inlay_trainer *t) { return t ? t->info.weight_count : 0; }

const inlay_weight *inlay_trainer_weight(const inlay_trainer *t, int index) {
  return index >= 0 && index < inlay_trainer_weight_count(t) ? &t->weights[index] : NULL;
}

float *inlay_trainer_parameters(const inlay_trainer *t) {
  return t ? t->memory[STEP_PARAMETERS] : NULL;
}

float *inlay_trainer_gradients(const inlay_trainer *t) {
  return t ? t->outputs[t->recipe.output_count + STEP_GRADIENTS].data : NULL;
}
