#include "runner/match.h"

#include <stdio.h>
#include <string.h>

static void report(const inlay_match *match, inlay_error *message) {
  const inlay_runner_options *options = &match->runner->options;
  if (!options->report) return;
  inlay_error_prefix(message, "%.400s", match->model_name);
  options->report(options->report_context, message->message);
}

void inlay_mismatch(inlay_match *match, const char *format, ...) {
  inlay_error one;
  va_list list;
  va_start(list, format);
  inlay_failv(&one, INLAY_BAD_SHAPE, format, list);
  va_end(list);
  inlay_error_append(&match->mismatches, "%s%s", match->mismatch_count++ ? "; " : "", one.message);
  report(match, &one);
}

/* `alias` is what LLVM puts before the name of every port on this side. */
static int find_port(inlay_match *match, const inlay_ports *ports, const char *alias,
                     const char *prefix, const char *name) {
  size_t length = strlen(prefix) + strlen(name), alias_length = strlen(alias);
  char *key = INLAY_NEW(match->pool, char, length + sizeof ":0");
  if (!key) return match->out_of_memory = true, -1;
  size_t skipped = 0;
  for (;;) {
    snprintf(key, length + 1, "%s%s", prefix, name);
    int index = ports->find(ports->owner, key + skipped);
    memcpy(key + length, ":0", sizeof ":0");
    if (index < 0) index = ports->find(ports->owner, key + skipped);
    if (index >= 0 || skipped || strncmp(key, alias, alias_length) != 0) return index;
    skipped = alias_length;
  }
}

static int find_input(inlay_match *match, const char *name) {
  static const char *const usual[] = {"feed_", "action_", "serving_default_", NULL};
  const char *const given[] = {match->runner->options.feed_prefix, NULL};
  int index = -1;
  for (const char *const *prefix = *given ? given : usual; *prefix && index < 0; prefix++)
    index = find_port(match, &match->inputs, "feed_", *prefix, name);
  return index;
}

int inlay_find_output(inlay_match *match, const char *name) {
  const char *prefix = match->runner->options.fetch_prefix;
  return find_port(match, &match->outputs, "fetch_", prefix ? prefix : "fetch_", name);
}

inlay_status inlay_match_features(inlay_match *match, inlay_error *error) {
  const inlay_runner *runner = match->runner;
  const inlay_ports *inputs = &match->inputs;
  const char **feeders = INLAY_NEW(match->pool, const char *, inputs->count);
  match->zeroed_inputs = INLAY_NEW(match->pool, const char *, inputs->count);
  match->feature_inputs = INLAY_NEW(match->pool, int, runner->feature_count);
  if (!feeders || !match->zeroed_inputs || !match->feature_inputs) return inlay_fail_memory(error);
  for (int i = 0; i < runner->feature_count; i++) {
    const char *name = runner->features[i].spec.name;
    int input = find_input(match, name);
    if (input >= 0 && feeders[input]) {
      inlay_mismatch(match, "features '%.200s' and '%.200s' both name the input '%.200s'",
                     feeders[input], name, inputs->name(inputs->owner, input));
      input = -1;
    }
    if (input >= 0) feeders[input] = name;
    match->feature_inputs[i] = input;
  }
  for (int i = 0; i < inputs->count; i++)
    if (!feeders[i]) match->zeroed_inputs[match->zeroed_count++] = inputs->name(inputs->owner, i);
  return INLAY_OK;
}

static void match_form(inlay_match *match, const inlay_spec *spec, const inlay_form *form) {
  if (inlay_spec_fits(spec, form)) return;
  inlay_mismatch(match, "'%.200s' is %s, but %s in the model", spec->name,
                 inlay_spec_text(spec).text, inlay_form_text(form).text);
}

void inlay_match_feature_form(inlay_match *match, int feature, const inlay_form *form) {
  match_form(match, &match->runner->features[feature].spec, form);
}

void inlay_match_output(inlay_match *match, inlay_spec *spec, int output) {
  const inlay_ports *outputs = &match->outputs;
  if (output < 0) {
    inlay_error names = {0};
    for (int i = 0; i < outputs->count; i++)
      inlay_error_append(&names, "%s'%.200s'", i ? ", " : "", outputs->name(outputs->owner, i));
    inlay_mismatch(match, "there is no output for '%.200s' (the model has %.400s)", spec->name,
                   outputs->count ? names.message : "none");
    return;
  }
  inlay_form form = outputs->form(outputs->owner, output);
  if (spec->type != INLAY_TYPE_UNKNOWN)
    match_form(match, spec, &form);
  else if (inlay_type_size(form.type))
    inlay_spec_set_form(spec, &form);
  else
    inlay_mismatch(match, "'%.200s' is %s in the model, not numbers", spec->name,
                   inlay_form_text(&form).text);
}

inlay_status inlay_match_verdict(const inlay_match *match, inlay_error *error) {
  if (match->out_of_memory) return inlay_fail_memory(error);
  if (!match->mismatch_count) return INLAY_OK;
  return inlay_fail(error, INLAY_BAD_SHAPE,
                    "%.400s: %d mismatch%s, to mend in the specs or the model: %s",
                    match->model_name, match->mismatch_count,
                    match->mismatch_count == 1 ? "" : "es", match->mismatches.message);
}

void inlay_adopt_match(inlay_runner *runner, const inlay_match *match) {
  for (int i = 0; i < runner->feature_count; i++)
    runner->features[i].is_used = match->feature_inputs[i] >= 0;
  runner->zeroed_inputs = match->zeroed_inputs;
  runner->zeroed_count = match->zeroed_count;
  for (int i = 0; i < match->zeroed_count; i++) {
    inlay_error message;
    inlay_fail(&message, INLAY_OK, "no feature feeds the input '%.200s', so it stays zeros",
               match->zeroed_inputs[i]);
    report(match, &message);
  }
}
