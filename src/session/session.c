/* A session's life: planning, resizing and running. */
#include "session/session.h"

#include <string.h>

#include "open/open.h"

inlay_status inlay_session_refuse(const inlay_session *session, inlay_error *error,
                                  const char *format, ...) {
  va_list list;
  va_start(list, format);
  inlay_failv(error, INLAY_BAD_ARGUMENT, format, list);
  va_end(list);
  if (session) inlay_model_blame(session->model, INLAY_NO_ORIGIN, error);
  return INLAY_BAD_ARGUMENT;
}

inlay_status inlay_session_refuse_unready(const inlay_session *session, inlay_error *error) {
  return inlay_session_refuse(session, error, "the session %s",
                              session ? "has no plan yet; resize it first" : "is NULL");
}

static inlay_status check_options(inlay_session *session, inlay_error *error) {
  inlay_session_options *options = &session->options;
  if (!inlay_isa_available(options->isa))
    return inlay_session_refuse(
        session, error, "the instruction set '%s' cannot run here; the best that can is '%s'",
        inlay_isa_name(options->isa) ? inlay_isa_name(options->isa) : "?",
        inlay_isa_name(inlay_isa_best()));
  if ((uintptr_t)options->arena % INLAY_ALIGNMENT)
    return inlay_session_refuse(session, error, "the arena must be aligned to %d bytes",
                                INLAY_ALIGNMENT);
  if (options->share_state && options->share_state->model != session->model)
    return inlay_session_refuse(session, error, "only sessions of one model can share state");
  if (options->isa == INLAY_ISA_BEST) options->isa = inlay_isa_best();
  return INLAY_OK;
}

/* Sets session->wanted to the present shapes with these changes. */
static inlay_status want_shapes(inlay_session *session, const inlay_input_shape *shapes, int count,
                                inlay_error *error) {
  if (count < 0 || (count && !shapes))
    return inlay_session_refuse(session, error, "the shapes are missing");
  for (int i = 0; i < session->input_count; i++) {
    session->wanted[i] = session->ports[i].form.shape;
    session->string_rooms[i] = session->ports[i].form.string_room;
  }
  for (const inlay_input_shape *given = shapes; count--; given++) {
    const inlay_tensor *input = inlay_session_input(session, given->index);
    if (!input)
      return inlay_session_refuse(session, error, "cannot resize input %d; there are %d",
                                  given->index, session->input_count);
    if (given->rank < 0 || given->rank > INLAY_MAX_RANK)
      return inlay_session_refuse(session, error, "input '%s' cannot have %d axes; the limit is %d",
                                  input->name, given->rank, INLAY_MAX_RANK);
    inlay_form form = input->form;
    form.shape = (inlay_shape){.rank = given->rank};
    for (int axis = 0; axis < given->rank; axis++) form.shape.dim[axis] = given->shape[axis];
    inlay_status status = inlay_form_check(&form, error);
    if (status != INLAY_OK)
      return inlay_error_prefix(error, "%s: input '%s'", session->model->name, input->name), status;
    session->wanted[given->index] = form.shape;
  }
  return INLAY_OK;
}

static inlay_status describe_ports(inlay_session *session, inlay_error *error) {
  const inlay_model *model = session->model;
  INLAY_TRY(check_options(session, error));
  INLAY_TRY(inlay_model_entry(model, session->options.signature, &session->entry, error));
  const inlay_subgraph_info *info = inlay_model_subgraph(model, session->entry.function);
  session->input_count = info->input_count;
  if (session->options.all_tensors && !inlay_entry_add_all(model, &session->entry, &session->pool))
    return inlay_fail_memory(error);
  session->output_count = session->entry.result_count;
  int count = session->input_count + session->output_count;
  session->ports = INLAY_NEW(&session->pool, inlay_tensor, count);
  session->wanted = INLAY_NEW(&session->pool, inlay_shape, info->input_count);
  session->string_rooms = INLAY_NEW(&session->pool, int32_t, info->input_count);
  const inlay_tensor **shown = INLAY_NEW(&session->pool, const inlay_tensor *, count);
  if (!session->ports || !session->wanted || !session->string_rooms || !shown)
    return inlay_fail_memory(error);
  for (int i = 0; i < count; i++) {
    session->ports[i] = inlay_entry_tensor(model, session->entry, i);
    shown[i] = &session->ports[i];
  }
  INLAY_TRY(inlay_index_ports(&session->pool, session->ports, session->input_count,
                              &session->input_names, error));
  INLAY_TRY(inlay_index_ports(&session->pool, session->ports + session->input_count,
                              session->output_count, &session->output_names, error));
  session->execution->run_tensors = shown;
  session->execution->run_tensor_count = count;
  return want_shapes(session, session->options.shapes, session->options.shape_count, error);
}

/* Makes a session that has no plan yet. */
static inlay_status new_session(const inlay_model *model, const inlay_session_options *given,
                                inlay_session **made, inlay_error *error) {
  *made = NULL;
  if (!model) return inlay_session_refuse(NULL, error, "the model is NULL"), INLAY_BAD_ARGUMENT;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  INLAY_TRY(inlay_read_options(&options, sizeof options, given, error));
  INLAY_TRY(inlay_model_select(&model, options.tags, options.feeds, options.fetches, error));
  inlay_pool pool = {.allocator = model->pool.allocator};
  inlay_session *session = *made = INLAY_NEW(&pool, inlay_session, 1);
  if (!session) return inlay_fail_memory(error), INLAY_NO_MEMORY;
  *session = (inlay_session){.model = model, .pool = pool, .options = options};
  INLAY_TRY(inlay_execution_create(model, options.threads, options.execution, &session->execution,
                                   error));
  INLAY_TRY(describe_ports(session, error));
  for (int i = 0; i < session->input_count; i++) session->ports[i].form.shape = session->wanted[i];
  if (options.share_state)
    (session->states = options.share_state->states)->users++;
  else
    session->states = inlay_states_create(pool.allocator, options.seed);
  session->driver.segments = (inlay_segments){.model = model,
                                              .isa = session->options.isa,
                                              .states = session->states,
                                              .execution = session->execution};
  return session->states ? INLAY_OK : inlay_fail_memory(error);
}

static inlay_status plan_wanted(const inlay_session *session, const inlay_plan **plan,
                                inlay_error *error) {
  inlay_isa isa = session->options.isa;
  inlay_plan_request request = {session->entry,
                                session->wanted,
                                isa,
                                isa,
                                session->string_rooms,
                                session->execution->executor,
                                session->execution->threads};
  return inlay_model_plan(session->model, &request, plan, error);
}

static void drop_instance(inlay_session *session) {
  if (!session->instance.plan) return;
  inlay_instance_free(&session->instance);
  inlay_model_release_plan(session->model, session->instance.plan);
}

/* Where only a run can size the outputs, they are empty until one has. */
static void empty_outputs(inlay_session *session) {
  for (int i = 0; i < session->output_count; i++) {
    inlay_tensor *output = &session->ports[session->input_count + i];
    output->form.shape = INLAY_SHAPE(0);
    output->data = session->instance.arena;
  }
}

/* Moves to a plan for the wanted shapes, or changes nothing. */
static inlay_status adopt_wanted(inlay_session *session, inlay_error *error) {
  const inlay_plan *plan;
  INLAY_TRY(plan_wanted(session, &plan, error));
  const inlay_session_options *options = &session->options;
  inlay_instance instance = {0};
  inlay_status status = INLAY_NO_MEMORY;
  if (options->arena && options->arena_bytes < inlay_plan_arena_bytes(plan))
    inlay_fail(error, status, "the arena has %zu bytes, but needs %zu; give a larger one",
               options->arena_bytes, inlay_plan_arena_bytes(plan));
  else
    status = inlay_instance_create(&instance, plan, options->arena, session->states, error);
  if (status == INLAY_OK)
    status = inlay_execution_admit(session->execution, &instance, error);
  else
    inlay_model_blame(session->model, INLAY_NO_ORIGIN, error);
  if (status != INLAY_OK) {
    inlay_instance_free(&instance);
    inlay_model_release_plan(session->model, plan);
    return status;
  }
  drop_instance(session);
  session->instance = instance;
  if (plan->segment) empty_outputs(session);
  for (int i = 0; i < session->input_count + (plan->segment ? 0 : session->output_count); i++) {
    session->ports[i].form = plan->ports[i].form;
    session->ports[i].data = instance.arena + plan->ports[i].offset;
  }
  return INLAY_OK;
}

inlay_session *inlay_session_create(const inlay_model *model, const inlay_session_options *options,
                                    inlay_error *error) {
  inlay_session *session;
  if (new_session(model, options, &session, error) == INLAY_OK &&
      (session->options.plan_later || adopt_wanted(session, error) == INLAY_OK))
    return session;
  inlay_session_free(session);
  return NULL;
}

void inlay_session_free(inlay_session *session) {
  if (!session) return;
  inlay_execution_free(session->execution);
  drop_instance(session);
  inlay_driver_free(&session->driver);
  inlay_states_release(session->states);
  inlay_pool_free(&session->pool);
}

inlay_status inlay_model_arena_bytes(const inlay_model *model, const inlay_session_options *options,
                                     size_t *bytes, inlay_error *error) {
  if (!bytes) return inlay_session_refuse(NULL, error, "the place for the size is NULL");
  inlay_session *session;
  const inlay_plan *plan;
  inlay_status status = new_session(model, options, &session, error);
  if (status == INLAY_OK) status = plan_wanted(session, &plan, error);
  if (status == INLAY_OK) {
    *bytes = inlay_plan_arena_bytes(plan);
    inlay_model_release_plan(model, plan);
  }
  inlay_session_free(session);
  return status;
}

inlay_status inlay_session_resize(inlay_session *session, const inlay_input_shape *shapes,
                                  int count, inlay_error *error) {
  if (!session) return inlay_session_refuse_unready(NULL, error);
  INLAY_TRY(want_shapes(session, shapes, count, error));
  for (int i = 0; i < session->input_count; i++)
    if (!inlay_shape_equal(&session->wanted[i], &session->ports[i].form.shape))
      return adopt_wanted(session, error);
  return session->instance.plan ? INLAY_OK : adopt_wanted(session, error);
}

inlay_status inlay_session_reserve_strings(inlay_session *session, int input, size_t bytes,
                                           inlay_error *error) {
  const inlay_tensor *tensor = inlay_session_input(session, input);
  if (inlay_tensor_type(tensor) != INLAY_STRING)
    return inlay_session_refuse(session, error, "there is no input %d of strings", input);
  if (bytes <= inlay_tensor_string_room(tensor)) return INLAY_OK;
  inlay_form form = tensor->form;
  inlay_status status = inlay_form_fit_strings(&form, bytes, error);
  if (status != INLAY_OK)
    return inlay_error_prefix(error, "%s: input '%s'", session->model->name, tensor->name), status;
  INLAY_TRY(want_shapes(session, NULL, 0, error));
  session->string_rooms[input] = form.string_room;
  return adopt_wanted(session, error);
}

void inlay_session_restore_output(inlay_session *session, int index) {
  const inlay_instance *instance = &session->instance;
  const inlay_port *port = &instance->plan->ports[index];
  session->ports[index].form = port->form;
  session->ports[index].data =
      instance->bound[index] ? instance->bound[index] : instance->arena + port->offset;
}

/* Runs without the session's plan, which expects a variable in another form. Where that plan is
 * whole, each output that still fits it stays in its place. */
static inlay_status run_reshaped(inlay_session *session, inlay_error *error) {
  const inlay_plan *plan = session->instance.plan;
  if (plan->segment) empty_outputs(session);
  inlay_status status =
      inlay_finish_run(&session->driver, NULL, session->entry, session->ports, error);
  for (int i = 0; !plan->segment && status == INLAY_OK && i < session->output_count; i++) {
    int index = session->input_count + i;
    inlay_tensor output = session->ports[index];
    if (inlay_form_equal(&output.form, &plan->ports[index].form)) {
      inlay_session_restore_output(session, index);
      memcpy(session->ports[index].data, output.data, inlay_form_bytes(&output.form));
    } else if (session->instance.bound[index]) {
      status = inlay_session_refuse(
          session, error, "a variable has changed shape, so output '%s' is now %s; unbind it",
          output.name, inlay_form_text(&output.form).text);
    }
  }
  return status;
}

static inlay_status run(inlay_session *session, inlay_error *error) {
  const inlay_plan *plan = session->instance.plan;
  if (session->states->reshaped) {
    for (int i = 0; !plan->segment && i < session->output_count; i++)
      inlay_session_restore_output(session, session->input_count + i);
    if (!inlay_instance_meets_states(&session->instance, session->states))
      return run_reshaped(session, error);
  }
  inlay_status status =
      inlay_execute(session->execution, &session->instance, INLAY_SPAN_RUN, error);
  if (!plan->segment) return status;
  empty_outputs(session);
  INLAY_TRY(status);
  return inlay_finish_run(&session->driver, &session->instance, session->entry, session->ports,
                          error);
}

inlay_status inlay_session_run(inlay_session *session, inlay_error *error) {
  if (!session || !session->instance.plan) return inlay_session_refuse_unready(session, error);
  inlay_span_begin(session->execution, INLAY_SPAN_RUN, INLAY_NO_ORIGIN);
  return inlay_span_end(session->execution, INLAY_SPAN_RUN, INLAY_NO_ORIGIN, run(session, error));
}

static void add_seconds(void *seconds, const inlay_event *event) {
  if (event->ends && event->step_index >= 0)
    ((double *)seconds)[event->step_index] += event->seconds;
}

inlay_status inlay_session_profile(inlay_session *session, double *seconds, inlay_error *error) {
  if (!session || !seconds) return inlay_session_run(session, error);
  inlay_observe(session->execution, add_seconds, seconds);
  inlay_status status = inlay_session_run(session, error);
  inlay_execution_remove_observer(session->execution, add_seconds, seconds);
  return status;
}

inlay_execution *inlay_session_execution(inlay_session *session) {
  return session ? session->execution : NULL;
}

void inlay_session_reset(inlay_session *session) {
  if (session) inlay_reset_states(session->states);
}

int inlay_session_state_count(const inlay_session *session) {
  return session ? session->states->cells.count : 0;
}

const inlay_tensor *inlay_session_state(const inlay_session *session, int index) {
  if (index < 0 || index >= inlay_session_state_count(session)) return NULL;
  return &session->states->cells.items[index]->tensor;
}

const inlay_plan_info *inlay_session_describe(const inlay_session *session) {
  return session && session->instance.plan ? &session->instance.plan->info : NULL;
}

const inlay_step_info *inlay_session_step(const inlay_session *session, int index) {
  const inlay_plan_info *info = inlay_session_describe(session);
  if (!info || index < 0 || index >= info->step_count) return NULL;
  return &session->instance.plan->steps[index].info;
}
