#include "host.h"

#include <string.h>

#include "base/files.h"

inlay_runner_options host_options(void) {
  static const inlay_spec features[FEATURE_COUNT] = {{"slot", INLAY_INT64, 1, {1}, 0},
                                                     {"weights", INLAY_FLOAT32, 2, {1, 3}, 0},
                                                     {"spare", INLAY_INT32, 1, {2}, 0}};
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = features;
  options.feature_count = FEATURE_COUNT;
  options.decision = (inlay_spec){"pick", INLAY_FLOAT32, 1, {1}, 0};
  return options;
}

subgraph *policy_graph(double factor) {
  subgraph *g = new_graph();
  tensor *bonus = add_input(g, "bonus", INLAY_FLOAT32, SHAPE(1));
  tensor *scaled = with_scalar(OP_MUL, add_input(g, "weights", INLAY_FLOAT32, SHAPE(3)), factor);
  tensor *slot = set_values(add_input(g, "slot", INLAY_INT64, SHAPE(1)), VALUES(0));
  add_output(scaled, "scaled");
  add_output(binary(OP_ADD, gather(scaled, slot, 0, 0), bonus), "pick");
  add_signature(g, "action");
  g->outputs[0].tensor->name = "Call:0";
  g->outputs[1].tensor->name = "Call:1";
  return g;
}

const char *save_graph(const subgraph *g, const char *name) {
  assert_true(builder_save(g->builder, path_in_folder(name)));
  return path_in_folder(name);
}

const char *save_policy(double factor, const char *name) {
  return save_graph(policy_graph(factor), name);
}

static void free_runner(void *runner) { inlay_runner_free(runner); }

inlay_runner *own_runner(inlay_runner *runner, const inlay_error *error) {
  EXPECT(runner, "%s", error->message);
  return defer(free_runner, runner);
}

inlay_runner *load(const char *path, const inlay_runner_options *options) {
  inlay_runner_options usual = host_options();
  inlay_error error;
  return own_runner(inlay_runner_create_loaded(path, options ? options : &usual, &error), &error);
}

void set_features(inlay_runner *runner, int64_t slot) {
  *(int64_t *)inlay_runner_feature(runner, SLOT) = slot;
  memcpy(inlay_runner_feature(runner, WEIGHTS), (float[]){1, 2, 3}, 3 * sizeof(float));
}

float decide(inlay_runner *runner) {
  inlay_error error;
  const float *pick = inlay_runner_evaluate(runner, &error);
  EXPECT(pick, "%s", error.message);
  assert_ptr_equal(inlay_runner_last_decision(runner), pick);
  return *pick;
}

void expect_file(const char *name, const void *data, size_t bytes) {
  size_t found;
  const char *contents = read_file(path_in_folder(name), &found);
  assert_int_equal(found, bytes);
  assert_memory_equal(contents, data, bytes);
}
