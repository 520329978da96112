/* The runner over a model on disk.
 *
 * Features are the first model's inputs, in an arena, the home, that lasts as long as the runner,
 * so nothing is copied. A later model whose inputs lie at the same offsets, as a retrained one's
 * do, moves in. Any other keeps an arena of its own, and is bound to the features. */
#include <string.h>

#include "graph/program.h"
#include "runner/policy.h"

typedef struct loaded {
  inlay_policy *policy;
  inlay_session *session;       /* The policy's. */
  const inlay_tensor **outputs; /* The decision, and then the extra ones. */
  char *home;
  size_t home_bytes;
} loaded;

static inlay_result *result_at(inlay_runner *runner, int index) {
  return index ? &runner->extras[index - 1] : &runner->decision;
}

static inlay_status refuse_shape(const loaded *self, const inlay_spec *spec,
                                 const inlay_tensor *output, inlay_error *error) {
  return inlay_fail(error, INLAY_BAD_SHAPE,
                    "%.400s: '%.200s' should be %s, but this run made it %s; check the features",
                    self->policy->path, spec->name, inlay_spec_text(spec).text,
                    inlay_form_text(&output->form).text);
}

static const void *evaluate(inlay_runner *runner, inlay_error *error) {
  const loaded *self = runner->own;
  return inlay_session_run(self->session, error) == INLAY_OK ? runner->decision.data : NULL;
}

/* A partial plan, or a variable that changes shape, lets a run move or resize the outputs. */
static const void *evaluate_and_fetch(inlay_runner *runner, inlay_error *error) {
  const loaded *self = runner->own;
  if (inlay_session_run(self->session, error) != INLAY_OK) return NULL;
  for (int i = 0; i <= runner->extra_count; i++) {
    inlay_result *result = result_at(runner, i);
    const inlay_tensor *output = self->outputs[i];
    if (!inlay_spec_fits(&result->spec, &output->form))
      return refuse_shape(self, &result->spec, output, error), NULL;
    result->data = output->data;
  }
  return runner->decision.data;
}

static void release(inlay_runner *runner) {
  loaded *self = runner->own;
  inlay_policy_free(self->policy);
  inlay_release(&runner->pool.allocator, self->home, self->home_bytes);
}

/* NULL if the policy lacks the feature. */
static char *input_for(const inlay_policy *policy, int feature) {
  return inlay_tensor_data(
      inlay_session_input(policy->session, policy->match.feature_inputs[feature]));
}

static void adopt(inlay_runner *runner, inlay_policy *policy) {
  loaded *self = runner->own;
  inlay_policy_free(self->policy);
  self->policy = policy;
  self->session = policy->session;
  bool may_move = inlay_session_describe(self->session)->is_partial ||
                  inlay_session_state_count(self->session) > 0;
  runner->calls.evaluate = may_move ? evaluate_and_fetch : evaluate;
  for (int i = 0; i <= runner->extra_count; i++) {
    self->outputs[i] = inlay_session_output(policy->session, policy->outputs[i].index);
    result_at(runner, i)->data = self->outputs[i]->data;
  }
  runner->last_decision = NULL;
  inlay_adopt_match(runner, &policy->match);
}

/* ---- The first model ------------------------------------------------------------------------- */

static inlay_status keep_results(inlay_runner *runner, const inlay_policy *policy,
                                 inlay_error *error) {
  loaded *self = runner->own;
  runner->extra_count = policy->output_count - 1;
  runner->extras = INLAY_NEW(&runner->pool, inlay_result, runner->extra_count);
  self->outputs = INLAY_NEW(&runner->pool, const inlay_tensor *, policy->output_count);
  if (!runner->extras || !self->outputs) return inlay_fail_memory(error);
  if (runner->decision.spec.type == INLAY_TYPE_UNKNOWN) {
    inlay_form form = inlay_spec_form(&policy->outputs[0].spec);
    inlay_spec_set_form(&runner->decision.spec, &form);
  }
  for (int i = 0; i < runner->extra_count; i++) {
    runner->extras[i].spec = policy->outputs[i + 1].spec;
    INLAY_TRY(inlay_keep_spec(&runner->pool, &runner->extras[i].spec, "output", error));
  }
  return INLAY_OK;
}

static inlay_status start(inlay_runner *runner, inlay_policy *policy, inlay_error *error) {
  loaded *self = runner->own;
  inlay_status status = keep_results(runner, policy, error);
  if (status != INLAY_OK) return inlay_policy_free(policy), status;
  self->home = policy->options.arena;
  self->home_bytes = policy->options.arena_bytes;
  policy->options.arena = NULL;
  for (int i = 0; i < runner->feature_count; i++) runner->features[i].data = input_for(policy, i);
  adopt(runner, policy);
  return INLAY_OK;
}

inlay_runner *inlay_runner_create_loaded(const char *path, const inlay_runner_options *options,
                                         inlay_error *error) {
  static const inlay_runner_calls calls = {INLAY_RUNNER_LOADED, evaluate, NULL, release};
  inlay_runner *runner = inlay_runner_begin(&calls, sizeof(loaded), options, error);
  if (!runner) return NULL;
  inlay_policy *policy;
  inlay_status status = inlay_policy_load(runner, path, &policy, error);
  if (status == INLAY_OK) status = start(runner, policy, error);
  return inlay_runner_finish(runner, status, error);
}

/* ---- Later models ---------------------------------------------------------------------------- */

/* A logger has written these specs in its header. */
static inlay_status check_extras(const inlay_runner *runner, inlay_policy *policy,
                                 inlay_error *error) {
  if (policy->output_count - 1 != runner->extra_count)
    inlay_mismatch(&policy->match, "the count of extra outputs was %d, but is now %d",
                   runner->extra_count, policy->output_count - 1);
  for (int i = 0; i < runner->extra_count && i + 1 < policy->output_count; i++) {
    const inlay_spec *before = &runner->extras[i].spec, *now = &policy->outputs[i + 1].spec;
    inlay_form form = inlay_spec_form(now);
    if (strcmp(before->name, now->name) != 0 || !inlay_spec_fits(before, &form))
      inlay_mismatch(&policy->match, "the extra output '%.200s' %s is now '%.200s' %s",
                     before->name, inlay_spec_text(before).text, now->name,
                     inlay_spec_text(now).text);
  }
  return inlay_match_verdict(&policy->match, error);
}

static bool fits_home(const inlay_runner *runner, const inlay_policy *policy) {
  const loaded *self = runner->own;
  if (policy->options.arena_bytes > self->home_bytes) return false;
  for (int i = 0; i < runner->feature_count; i++) {
    uintptr_t offset = (uintptr_t)runner->features[i].data - (uintptr_t)self->home;
    const char *input = input_for(policy, i);
    if (input ? offset != (uintptr_t)(input - (char *)policy->options.arena)
              : offset < self->home_bytes)
      return false;
  }
  return true;
}

/* Making a session clears its arena, so the policy's own holds the home's bytes meanwhile. */
static inlay_status move_home(inlay_runner *runner, inlay_policy *policy, inlay_error *error) {
  const loaded *self = runner->own;
  inlay_session_options options = policy->options;
  char *spare = options.arena;
  options.arena = self->home;
  inlay_session_free(policy->session);
  memcpy(spare, self->home, options.arena_bytes);
  policy->session = inlay_session_create(policy->model, &options, error);
  if (!policy->session) {
    memcpy(self->home, spare, options.arena_bytes);
    return error->status;
  }
  for (int i = 0; i < runner->feature_count; i++) {
    char *input = input_for(policy, i);
    if (input)
      memcpy(input, spare + (input - self->home), inlay_spec_bytes(&runner->features[i].spec));
  }
  inlay_release(&runner->pool.allocator, spare, options.arena_bytes);
  policy->options.arena = NULL;
  return INLAY_OK;
}

static inlay_status connect_features(inlay_runner *runner, inlay_policy *policy,
                                     inlay_error *error) {
  if (fits_home(runner, policy)) return move_home(runner, policy, error);
  for (int i = 0; i < runner->feature_count; i++) {
    const inlay_feature *feature = &runner->features[i];
    int input = policy->match.feature_inputs[i];
    if (input >= 0)
      INLAY_TRY(inlay_session_bind_input(policy->session, input, feature->data,
                                         inlay_spec_bytes(&feature->spec), error));
  }
  return INLAY_OK;
}

inlay_status inlay_runner_reload(inlay_runner *runner, const char *path, inlay_error *error) {
  if (inlay_runner_get_kind(runner) != INLAY_RUNNER_LOADED)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "only a runner of the loaded kind can reload");
  const loaded *self = runner->own;
  inlay_policy *policy;
  INLAY_TRY(inlay_policy_load(runner, path ? path : self->policy->path, &policy, error));
  inlay_error cause;
  inlay_status status = check_extras(runner, policy, &cause);
  if (status == INLAY_OK) status = connect_features(runner, policy, &cause);
  if (status == INLAY_OK) return adopt(runner, policy), INLAY_OK;
  inlay_policy_free(policy);
  return inlay_fail(error, status, "%s", cause.message);
}
