/* The interface that all kinds of runner share, and the kind with no model. */
#include "runner/runner.h"

#include <string.h>

#include "base/options.h"

static bool keep_text(inlay_pool *pool, const char **text) {
  return !*text || (*text = inlay_pool_string(pool, *text, strlen(*text)));
}

static inlay_status keep_features(inlay_runner *runner, inlay_error *error) {
  const inlay_spec *given = runner->options.features;
  int count = runner->options.feature_count;
  if (count < 0 || (count && !given))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the features are missing; set them in options");
  runner->features = INLAY_NEW(&runner->pool, inlay_feature, count);
  if (!runner->features) return inlay_fail_memory(error);
  for (int i = 0; i < count; i++) {
    runner->features[i] = (inlay_feature){given[i], NULL, true};
    INLAY_TRY(inlay_keep_spec(&runner->pool, &runner->features[i].spec, "feature", error));
  }
  runner->feature_count = count;
  return inlay_check_names_differ(given, count, "features", error);
}

static inlay_status keep_options(inlay_runner *runner, inlay_error *error) {
  inlay_runner_options *options = &runner->options;
  inlay_pool *pool = &runner->pool;
  INLAY_TRY(keep_features(runner, error));
  inlay_spec *decision = &runner->decision.spec;
  *decision = options->decision;
  if (decision->type != INLAY_TYPE_UNKNOWN || !decision->name || !*decision->name)
    INLAY_TRY(inlay_keep_spec(pool, decision, "decision", error));
  else if (!keep_text(pool, &decision->name))
    return inlay_fail_memory(error);
  bool kept = keep_text(pool, &options->feed_prefix) && keep_text(pool, &options->fetch_prefix) &&
              keep_text(pool, &options->signature) && keep_text(pool, &options->output_spec);
  return kept ? INLAY_OK : inlay_fail_memory(error);
}

inlay_runner *inlay_runner_begin(const inlay_runner_calls *calls, size_t own_bytes,
                                 const inlay_runner_options *options, inlay_error *error) {
  inlay_runner start = {.calls = *calls, .options = INLAY_RUNNER_OPTIONS_INIT};
  if (inlay_read_options(&start.options, sizeof start.options, options, error) != INLAY_OK ||
      inlay_start_pool(&start.pool, start.options.allocator, error) != INLAY_OK)
    return NULL;
  inlay_runner *runner = INLAY_NEW(&start.pool, inlay_runner, 1);
  start.own = inlay_pool_array(&start.pool, 1, own_bytes);
  if ((runner && start.own ? keep_options(&start, error) : inlay_fail_memory(error)) == INLAY_OK &&
      runner) {
    *runner = start;
    return runner;
  }
  inlay_pool_free(&start.pool);
  return NULL;
}

inlay_runner *inlay_runner_finish(inlay_runner *runner, inlay_status status, inlay_error *error) {
  for (int i = 0; status == INLAY_OK && i < runner->feature_count; i++) {
    inlay_feature *feature = &runner->features[i];
    if (!feature->data) feature->data = inlay_spec_zeros(&runner->pool, &feature->spec);
    if (!feature->data) status = inlay_fail_memory(error);
  }
  if (status == INLAY_OK) return runner;
  inlay_runner_free(runner);
  return NULL;
}

inlay_status inlay_require_decision_type(const inlay_runner *runner, inlay_error *error) {
  if (runner->decision.spec.type != INLAY_TYPE_UNKNOWN) return INLAY_OK;
  return inlay_fail(error, INLAY_BAD_ARGUMENT,
                    "the decision '%.200s' has no type, and there is no model to take one from; "
                    "give its type and shape",
                    runner->decision.spec.name);
}

void inlay_runner_free(inlay_runner *runner) {
  if (!runner) return;
  if (runner->calls.release) runner->calls.release(runner);
  inlay_pool_free(&runner->pool);
}

static const void *refuse_to_evaluate(inlay_runner *runner, inlay_error *error) {
  inlay_fail(error, INLAY_BAD_ARGUMENT, "%s",
             runner ? "this runner has no model; decide in the host, and log that decision"
                    : "the runner is NULL");
  return NULL;
}

inlay_runner *inlay_runner_create_no_model(const inlay_runner_options *options,
                                           inlay_error *error) {
  static const inlay_runner_calls calls = {INLAY_RUNNER_NO_MODEL, refuse_to_evaluate, NULL, NULL};
  inlay_runner *runner = inlay_runner_begin(&calls, 0, options, error);
  if (!runner) return NULL;
  return inlay_runner_finish(runner, inlay_require_decision_type(runner, error), error);
}

const void *inlay_runner_evaluate(inlay_runner *runner, inlay_error *error) {
  if (!runner) return refuse_to_evaluate(NULL, error);
  return runner->last_decision = runner->calls.evaluate(runner, error);
}

const void *inlay_runner_last_decision(const inlay_runner *runner) {
  return runner ? runner->last_decision : NULL;
}

inlay_status inlay_runner_set_context(inlay_runner *runner, const char *name, inlay_error *error) {
  if (!runner || !name)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the %s is NULL", runner ? "context" : "runner");
  return runner->calls.set_context ? runner->calls.set_context(runner, name, error) : INLAY_OK;
}

inlay_runner_kind inlay_runner_get_kind(const inlay_runner *runner) {
  return runner ? runner->calls.kind : INLAY_RUNNER_NONE;
}

int inlay_runner_feature_count(const inlay_runner *runner) {
  return runner ? runner->feature_count : 0;
}

static bool is_within(int index, int count) { return index >= 0 && index < count; }

const inlay_spec *inlay_runner_feature_spec(const inlay_runner *runner, int index) {
  return is_within(index, inlay_runner_feature_count(runner)) ? &runner->features[index].spec
                                                              : NULL;
}

void *inlay_runner_feature(const inlay_runner *runner, int index) {
  return inlay_runner_feature_spec(runner, index) ? runner->features[index].data : NULL;
}

bool inlay_runner_feature_is_used(const inlay_runner *runner, int index) {
  return inlay_runner_feature_spec(runner, index) && runner->features[index].is_used;
}

int inlay_runner_feature_index(const inlay_runner *runner, const char *name) {
  for (int i = 0; name && i < inlay_runner_feature_count(runner); i++)
    if (strcmp(runner->features[i].spec.name, name) == 0) return i;
  return -1;
}

const inlay_spec *inlay_runner_decision_spec(const inlay_runner *runner) {
  return runner ? &runner->decision.spec : NULL;
}

int inlay_runner_zeroed_input_count(const inlay_runner *runner) {
  return runner ? runner->zeroed_count : 0;
}

const char *inlay_runner_zeroed_input(const inlay_runner *runner, int index) {
  return is_within(index, inlay_runner_zeroed_input_count(runner)) ? runner->zeroed_inputs[index]
                                                                   : NULL;
}

int inlay_runner_extra_count(const inlay_runner *runner) {
  return runner ? runner->extra_count : 0;
}

const inlay_spec *inlay_runner_extra_spec(const inlay_runner *runner, int index) {
  return is_within(index, inlay_runner_extra_count(runner)) ? &runner->extras[index].spec : NULL;
}

const void *inlay_runner_extra(const inlay_runner *runner, int index) {
  return inlay_runner_extra_spec(runner, index) && runner->last_decision
             ? runner->extras[index].data
             : NULL;
}
