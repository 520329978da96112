#include "runner/policy.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "open/open.h"
#include "runner/output_spec.h"

/* ---- Files ----------------------------------------------------------------------------------- */

/* Sets `*found` to the path of a file in the folder that is the first `length` bytes of the
 * policy's path, or to NULL if there is none. */
static inlay_status find_file(inlay_policy *policy, size_t length, const char *name,
                              const char **found, inlay_error *error) {
  size_t room = length + strlen(name) + sizeof "/";
  char *path = INLAY_NEW(&policy->pool, char, room);
  if (!path) return inlay_fail_memory(error);
  bool needs_slash = length && policy->path[length - 1] != '/';
  snprintf(path, room, "%.*s%s%s", (int)length, policy->path, needs_slash ? "/" : "", name);
  *found = access(path, F_OK) == 0 ? path : NULL;
  return INLAY_OK;
}

/* The main file of a model's folder stands for that folder. */
static size_t folder_length(const char *path) {
  static const char *const main_files[] = {"model.tflite", "saved_model.pb", "saved_model.pbtxt"};
  const char *name = inlay_file_name(path);
  for (size_t i = 0; i < INLAY_COUNT(main_files); i++)
    if (strcmp(name, main_files[i]) == 0) return (size_t)(name - path);
  return strlen(path);
}

/* A mapping would let whoever writes over a file break the model that is in use. */
static inlay_status open_model(inlay_policy *policy, inlay_error *error) {
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &policy->pool.allocator;
  const char *inside = NULL;
  INLAY_TRY(find_file(policy, strlen(policy->path), "model.tflite", &inside, error));
  policy->model = inlay_model_open_copy(inside ? inside : policy->path, &options, error);
  return policy->model ? INLAY_OK : error->status;
}

/* ---- Inputs ---------------------------------------------------------------------------------- */

static int find_input(const void *policy, const char *name) {
  return inlay_session_input_index(((const inlay_policy *)policy)->session, name);
}

static const inlay_tensor *input_at(const inlay_policy *policy, int index) {
  return inlay_session_input(policy->session, index);
}

static const char *input_name(const void *policy, int index) {
  return input_at(policy, index)->name;
}

/* The input's form, with its free axes sized for the feature where that can make it fit. The last
 * axes are tried first, since a feature is one example, and the first axis is the batch. */
static inlay_form form_for(const inlay_tensor *input, const inlay_spec *feature) {
  inlay_form form = input->form, wanted = inlay_spec_form(feature);
  if (inlay_tensor_rank_is_free(input)) return form.shape = wanted.shape, form;
  if (inlay_spec_fits(feature, &form)) return form;
  for (int axis = form.shape.rank, own = feature->rank; axis-- && own--;)
    if (inlay_tensor_axis_is_free(input, axis)) form.shape.dim[axis] = feature->shape[own];
  for (int axis = form.shape.rank; axis-- && !inlay_spec_fits(feature, &form);) {
    form = input->form;
    if (!inlay_tensor_axis_is_free(input, axis)) continue;
    form.shape.dim[axis] = 1;
    int64_t rest = inlay_shape_count(&form.shape);
    if (rest) form.shape.dim[axis] = inlay_shape_count(&wanted.shape) / rest;
  }
  return inlay_spec_fits(feature, &form) ? form : input->form;
}

static inlay_status shape_inputs(inlay_policy *policy, inlay_error *error) {
  inlay_match *match = &policy->match;
  const inlay_runner *runner = match->runner;
  INLAY_TRY(inlay_match_features(match, error));
  inlay_input_shape *shapes = INLAY_NEW(&policy->pool, inlay_input_shape, runner->feature_count);
  if (!shapes) return inlay_fail_memory(error);
  policy->options.shapes = shapes;
  for (int i = 0; i < runner->feature_count; i++) {
    int input = match->feature_inputs[i];
    if (input < 0) continue;
    inlay_form form = form_for(input_at(policy, input), &runner->features[i].spec);
    inlay_match_feature_form(match, i, &form);
    inlay_input_shape *shape = &shapes[policy->options.shape_count++];
    *shape = (inlay_input_shape){.index = input, .rank = form.shape.rank};
    memcpy(shape->shape, form.shape.dim, sizeof shape->shape);
  }
  return INLAY_OK;
}

/* ---- Outputs --------------------------------------------------------------------------------- */

static int find_output(const void *policy, const char *name) {
  return inlay_session_output_index(((const inlay_policy *)policy)->session, name);
}

static const char *output_name(const void *policy, int index) {
  return inlay_session_output(((const inlay_policy *)policy)->session, index)->name;
}

static inlay_form output_form(const void *policy, int index) {
  return inlay_session_output(((const inlay_policy *)policy)->session, index)->form;
}

/* Where only a run can size an output, the spec's shape is trusted until one has. */
static void match_output(inlay_policy *policy, inlay_spec *spec, int index) {
  if (index < 0 || !inlay_session_describe(policy->session)->is_partial) {
    inlay_match_output(&policy->match, spec, index);
    return;
  }
  inlay_type type = output_form(policy, index).type;
  if (spec->type == INLAY_TYPE_UNKNOWN)
    inlay_mismatch(&policy->match, "only a run can size '%.200s', so its spec needs a shape",
                   spec->name);
  else if (spec->type != type)
    inlay_mismatch(&policy->match, "'%.200s' is %s, but %s in the model", spec->name,
                   inlay_type_name(spec->type), inlay_type_name(type));
}

/* Converters rename tensors, so the logging name may be the one that a signature has. LLVM's own
 * mock models rely on a wrong name finding their only output. */
static inlay_status find_listed(inlay_policy *policy, const inlay_listed_output *listed,
                                bool is_decision, int *index, inlay_error *error) {
  size_t room = strlen(listed->tensor_name) + sizeof ":2147483647";
  char *name = INLAY_NEW(&policy->pool, char, room);
  if (!name) return inlay_fail_memory(error);
  snprintf(name, room, "%s:%d", listed->tensor_name, listed->spec.port);
  *index = find_output(policy, name);
  if (*index < 0 && !listed->spec.port) *index = find_output(policy, listed->tensor_name);
  if (*index < 0) *index = inlay_find_output(&policy->match, listed->spec.name);
  if (*index < 0 && is_decision && policy->match.outputs.count == 1) *index = 0;
  return INLAY_OK;
}

static void match_listed_decision(inlay_policy *policy, const char *path) {
  inlay_spec *listed = &policy->outputs[0].spec;
  const inlay_spec *wanted = &policy->match.runner->decision.spec;
  inlay_form form = inlay_spec_form(listed);
  if (strcmp(listed->name, wanted->name) != 0)
    inlay_mismatch(&policy->match, "%.400s must list the decision '%.200s' first, not '%.200s'",
                   path, wanted->name, listed->name);
  else if (wanted->type != INLAY_TYPE_UNKNOWN && !inlay_spec_fits(wanted, &form))
    inlay_mismatch(&policy->match, "'%.200s' is %s, but %s in %.400s", wanted->name,
                   inlay_spec_text(wanted).text, inlay_spec_text(listed).text, path);
}

static inlay_status match_outputs(inlay_policy *policy, inlay_error *error) {
  const inlay_runner *runner = policy->match.runner;
  const char *path = runner->options.output_spec;
  if (!path)
    INLAY_TRY(find_file(policy, folder_length(policy->path), "output_spec.json", &path, error));
  inlay_listed_output *listed = NULL;
  int count = 1;
  if (path) INLAY_TRY(inlay_read_output_spec(&policy->pool, path, &listed, &count, error));
  policy->outputs = INLAY_NEW(&policy->pool, inlay_policy_output, count);
  if (!policy->outputs) return inlay_fail_memory(error);
  policy->output_count = count;
  for (int i = 0; i < count; i++) {
    inlay_policy_output *output = &policy->outputs[i];
    output->spec = listed ? listed[i].spec : runner->decision.spec;
    if (listed)
      INLAY_TRY(find_listed(policy, &listed[i], i == 0, &output->index, error));
    else
      output->index = inlay_find_output(&policy->match, output->spec.name);
    match_output(policy, &output->spec, output->index);
  }
  if (listed) match_listed_decision(policy, path);
  return INLAY_OK;
}

/* ---- Loading --------------------------------------------------------------------------------- */

static const char *signature_for(const inlay_runner *runner, const inlay_model *model) {
  if (runner->options.signature) return runner->options.signature;
  for (int i = 0; i < inlay_model_signature_count(model); i++)
    if (strcmp(inlay_model_signature_name(model, i), "action") == 0) return "action";
  return NULL;
}

static inlay_status restart_session(inlay_policy *policy, inlay_error *error) {
  inlay_session_free(policy->session);
  policy->session = inlay_session_create(policy->model, &policy->options, error);
  return policy->session ? INLAY_OK : error->status;
}

static inlay_status load(inlay_policy *policy, const inlay_runner *runner, inlay_error *error) {
  INLAY_TRY(open_model(policy, error));
  inlay_session_options *options = &policy->options;
  *options = (inlay_session_options)INLAY_SESSION_OPTIONS_INIT;
  options->signature = signature_for(runner, policy->model);
  options->seed = runner->options.seed;
  options->plan_later = true;
  INLAY_TRY(restart_session(policy, error));
  const inlay_session *session = policy->session;
  policy->match = (inlay_match){
      .runner = runner,
      .pool = &policy->pool,
      .model_name = policy->path,
      .inputs = {policy, inlay_session_input_count(session), find_input, input_name, NULL},
      .outputs = {policy, inlay_session_output_count(session), find_output, output_name,
                  output_form}};
  INLAY_TRY(shape_inputs(policy, error));

  options->plan_later = false;
  inlay_status status =
      inlay_model_arena_bytes(policy->model, options, &options->arena_bytes, error);
  /* A mismatch may be why the shapes do not go together. */
  if (status != INLAY_OK)
    return policy->match.mismatch_count ? inlay_match_verdict(&policy->match, error) : status;
  options->arena = inlay_allocate(&policy->pool.allocator, options->arena_bytes);
  if (!options->arena) return inlay_fail_memory(error);
  INLAY_TRY(restart_session(policy, error));
  INLAY_TRY(match_outputs(policy, error));
  return inlay_match_verdict(&policy->match, error);
}

inlay_status inlay_policy_load(const inlay_runner *runner, const char *path, inlay_policy **loaded,
                               inlay_error *error) {
  if (!path || !*path) {
    inlay_fail(error, INLAY_BAD_ARGUMENT, "the model's path is %s", path ? "empty" : "NULL");
    return INLAY_BAD_ARGUMENT;
  }
  inlay_pool pool = {.allocator = runner->pool.allocator};
  inlay_policy *policy = *loaded = INLAY_NEW(&pool, inlay_policy, 1);
  if (!policy) return inlay_fail_memory(error), INLAY_NO_MEMORY;
  policy->pool = pool;
  policy->path = inlay_pool_string(&policy->pool, path, strlen(path));
  inlay_error cause; /* A function that returns a handle gives its status only there. */
  inlay_status status = policy->path ? load(policy, runner, &cause) : inlay_fail_memory(&cause);
  if (status == INLAY_OK) return INLAY_OK;
  inlay_policy_free(policy);
  return inlay_fail(error, status, "%s", cause.message), status;
}

void inlay_policy_free(inlay_policy *policy) {
  if (!policy) return;
  inlay_session_free(policy->session);
  inlay_model_free(policy->model);
  inlay_release(&policy->pool.allocator, policy->options.arena, policy->options.arena_bytes);
  inlay_pool_free(&policy->pool);
}
