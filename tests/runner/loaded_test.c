/* The loaded kind, the kind with no model, and what all kinds share. */
#include <string.h>

#include "host.h"

static void expect_refusal_of(const char *path, const inlay_runner_options *options,
                              inlay_status status, const char *mention) {
  inlay_error error;
  assert_null(inlay_runner_create_loaded(path, options, &error));
  expect_error(&error, status, mention);
}

static void gather_report(void *list, const char *message) { comma_list_add(list, message); }

TEST(features_start_as_zeros_and_survive) {
  comma_list reports = {0};
  counting_allocator *counter = new_counting_allocator();
  inlay_runner_options options = host_options();
  options.allocator = &counter->allocator;
  options.report = gather_report;
  options.report_context = &reports;
  inlay_runner *runner = load(save_policy(10, "p.tflite"), &options);
  assert_int_equal(inlay_runner_get_kind(runner), INLAY_RUNNER_LOADED);
  for (int i = 0; i < FEATURE_COUNT; i++) {
    assert_memory_equal(inlay_runner_feature(runner, i), (char[12]){0},
                        inlay_spec_bytes(inlay_runner_feature_spec(runner, i)));
    assert_int_equal(inlay_runner_feature_is_used(runner, i), i != SPARE);
  }
  assert_int_equal(inlay_runner_feature_index(runner, "spare"), SPARE);
  assert_null(inlay_runner_feature(runner, FEATURE_COUNT));
  assert_int_equal(inlay_runner_zeroed_input_count(runner), 1);
  assert_string_equal(inlay_runner_zeroed_input(runner, 0), "bonus");
  expect_contains(reports.text, "p.tflite: no feature feeds the input 'bonus'");

  assert_null(inlay_runner_last_decision(runner));
  set_features(runner, 2);
  memset(inlay_runner_feature(runner, SPARE), 0xff, 8);
  long calls = counter->calls;
  assert_true(decide(runner) == 30 && decide(runner) == 30);
  assert_int_equal(counter->calls, calls);
}

TEST(a_failure_clears_the_last_result) {
  save_policy(10, "model.tflite");
  write_text("output_spec.json", OUTPUT_SPEC);
  inlay_runner *runner = load(path_in_folder("."), NULL);
  set_features(runner, 1);
  assert_true(decide(runner) == 20);
  assert_string_equal(inlay_runner_extra_spec(runner, 0)->name, "logits");
  assert_memory_equal(inlay_runner_extra(runner, 0), ((float[]){10, 20, 30}), 12);
  set_features(runner, 3);
  inlay_error error;
  assert_null(inlay_runner_evaluate(runner, &error));
  expect_error(&error, INLAY_BAD_DATA, "GATHER");
  assert_null(inlay_runner_last_decision(runner));
  assert_null(inlay_runner_extra(runner, 0));
  set_features(runner, 0);
  assert_true(decide(runner) == 10);
}

TEST(each_mismatch_is_named) {
  const inlay_spec wrong[] = {{"slot", INLAY_INT32, 1, {1}, 0},
                              {"weights", INLAY_FLOAT32, 1, {4}, 0},
                              {"action_slot", INLAY_INT64, 1, {1}, 0}};
  comma_list reports = {0};
  inlay_runner_options options = host_options();
  options.features = wrong;
  options.decision.type = INLAY_INT64;
  options.report = gather_report;
  options.report_context = &reports;
  const char *path = save_policy(1, "p.tflite");
  static const char *const mentions[] = {
      "p.tflite: 4 mismatches", "'slot' is int32[1], but int64[1] in the model",
      "'weights' is float32[4], but float32[3]", "features 'slot' and 'action_slot' both name",
      "'pick' is int64[1], but float32[1]"};
  for (int i = 0; i < (int)COUNT(mentions); i++) {
    reports.count = 0;
    expect_refusal_of(path, &options, INLAY_BAD_SHAPE, mentions[i]);
    assert_int_equal(reports.count, 4);
  }
  options = host_options();
  options.decision.name = "choice";
  expect_refusal_of(path, &options, INLAY_BAD_SHAPE, "'choice' (the model has 'scaled', 'pick')");
}

TEST(bad_specs_are_refused) {
  static const struct {
    inlay_spec spec;
    inlay_status status;
    const char *mention;
  } cases[] = {
      {{NULL, INLAY_INT8, 0, {0}, 0}, INLAY_BAD_ARGUMENT, "has no name"},
      {{"x", INLAY_STRING, 0, {0}, 0}, INLAY_BAD_ARGUMENT, "feature 'x': its type is string"},
      {{"x", INLAY_INT8, 9, {0}, 0}, INLAY_BAD_ARGUMENT, "not 9"},
      {{"x", INLAY_INT8, 1, {-1}, 0}, INLAY_BAD_SHAPE, "negative"},
      {{"x", INLAY_INT64, 2, {1 << 30, 1 << 30}, 0}, INLAY_LIMIT, "2 GiB"},
      {{"first", INLAY_INT8, 0, {0}, 0}, INLAY_BAD_ARGUMENT, "two features are called 'first'"},
  };
  inlay_runner_options options = host_options();
  for (int i = 0; i < (int)COUNT(cases); i++) {
    const inlay_spec features[] = {{"first", INLAY_BOOL, 0, {0}, 0}, cases[i].spec};
    options.features = features;
    options.feature_count = 2;
    expect_refusal_of("unread", &options, cases[i].status, cases[i].mention);
  }
  expect_refusal_of("unread", NULL, INLAY_BAD_ARGUMENT, "a decision has no name");
  options = host_options();
  expect_refusal_of(path_in_folder("absent"), &options, INLAY_IO_ERROR, "absent");
}

TEST(names_are_found_behind_prefixes) {
  subgraph *g = policy_graph(1);
  g->signature = NULL;
  g->outputs[1].tensor->name = "out_pick:0";
  const char *path = save_graph(g, "p.tflite");
  inlay_runner_options options = host_options();
  options.fetch_prefix = "out_";
  options.decision.type = INLAY_TYPE_UNKNOWN;
  inlay_runner *runner = load(path, &options);
  set_features(runner, 1);
  assert_true(decide(runner) == 2);
  assert_int_equal(inlay_runner_decision_spec(runner)->type, INLAY_FLOAT32);
  options.feed_prefix = "feed_action_";
  assert_int_equal(inlay_runner_zeroed_input_count(load(path, &options)), 1);
  options.feed_prefix = "other_";
  assert_int_equal(inlay_runner_zeroed_input_count(load(path, &options)), 3);
}

TEST(a_free_axis_takes_the_features_size) {
  subgraph *g = new_graph();
  tensor *x = set_axis_free(add_input(g, "weights", INLAY_FLOAT32, SHAPE(1, 1)), 0);
  add_output(reduce(OP_SUM, x, SHAPE(0, 1), false), "pick");
  add_signature(g, "serving_default");
  inlay_runner *runner = load(save_graph(g, "p.tflite"), NULL);
  set_features(runner, 0);
  assert_true(decide(runner) == 6);
}

TEST(a_decision_whose_shape_depends_on_data_is_checked) {
  subgraph *g = new_graph();
  tensor *size = set_values(add_input(g, "slot", INLAY_INT64, SHAPE(1)), VALUES(1));
  add_output(fill(size, add_scalar(g, INLAY_FLOAT32, 7)), "pick");
  add_signature(g, "action");
  inlay_runner *runner = load(save_graph(g, "p.tflite"), NULL);
  set_features(runner, 0);
  inlay_error error;
  assert_null(inlay_runner_evaluate(runner, &error));
  expect_error(&error, INLAY_BAD_SHAPE, "should be float32[1], but this run made it float32[0]");
  set_features(runner, 1);
  assert_true(decide(runner) == 7);
}

TEST(output_specs) {
#define ENTRY(name, rest) "[{\"logging_name\":\"" name "\",\"tensor_spec\":{\"name\":" rest "}}]"
  static const struct {
    const char *text;
    inlay_status status;
    const char *mention;
  } cases[] = {
      {"", INLAY_BAD_DATA, "o.json: line 1"},
      {"[]", INLAY_BAD_DATA, "with the decision first"},
      {"[{}]", INLAY_BAD_DATA, "entry 1: it needs a \"logging_name\""},
      {ENTRY("pick", "\"Call\",\"type\":\"float32\""), INLAY_BAD_DATA, "\"float32\"; use float"},
      {ENTRY("pick", "\"Call\",\"type\":\"float\",\"shape\":[-1]"), INLAY_BAD_DATA, "\"shape\""},
      {ENTRY("pick", "\"Call\",\"type\":\"float\",\"port\":\"1\""), INLAY_BAD_DATA, "\"port\""},
      {ENTRY("pick", "\"Call\",\"type\":\"float\",\"shape\":[1]"), INLAY_BAD_SHAPE, "float32[3]"},
      {ENTRY("pick", "\"Call\",\"type\":\"float\",\"shape\":[3]"), INLAY_BAD_SHAPE, "[3] in /"},
      {ENTRY("x", "\"Call\",\"type\":\"float\",\"shape\":[3]"), INLAY_BAD_SHAPE, "first, not 'x'"},
  };
  save_policy(1, "model.tflite");
  write_text("output_spec.json", "the override comes first");
  inlay_runner_options options = host_options();
  options.output_spec = path_in_folder("o.json");
  for (int i = 0; i < (int)COUNT(cases); i++) {
    write_text("o.json", cases[i].text);
    expect_refusal_of(path_in_folder("."), &options, cases[i].status, cases[i].mention);
  }
  write_text("o.json", "\xEF\xBB\xBF" OUTPUT_SPEC "\r\n");
  assert_int_equal(inlay_runner_extra_count(load(path_in_folder("."), &options)), 1);
}

/* It takes spare, which the policy lacks, and lacks slot. */
static const char *save_other_policy(void) {
  subgraph *g = new_graph();
  tensor *spare = cast(add_input(g, "spare", INLAY_INT32, SHAPE(2)), INLAY_FLOAT32);
  tensor *all = concat(TENSORS(spare, add_input(g, "weights", INLAY_FLOAT32, SHAPE(3))), 0);
  add_output(reduce(OP_SUM, all, SHAPE(0), true), "pick");
  add_signature(g, "action");
  return save_graph(g, "other.tflite");
}

TEST(reloading_keeps_the_features) {
  const char *path = save_policy(1, "p.tflite");
  inlay_runner *runner = load(path, NULL);
  float *weights = inlay_runner_feature(runner, WEIGHTS);
  int32_t *spare = inlay_runner_feature(runner, SPARE);
  set_features(runner, 1);
  for (int round = 2; round < 5; round++) {
    save_policy(round, "p.tflite");
    assert_int_equal(inlay_runner_reload(runner, round == 2 ? NULL : path, NULL), INLAY_OK);
    assert_null(inlay_runner_last_decision(runner));
    assert_true(decide(runner) == round * weights[1]);
    weights[1] = 10.0F * round;
    assert_true(decide(runner) == 10.0F * round * round);

    assert_int_equal(inlay_runner_reload(runner, save_other_policy(), NULL), INLAY_OK);
    assert_true(inlay_runner_feature_is_used(runner, SPARE));
    assert_int_equal(inlay_runner_zeroed_input_count(runner), 0);
    spare[1] = 100 * round;
    assert_true(decide(runner) == 110.0F * round + 4);
  }
  assert_ptr_equal(inlay_runner_feature(runner, WEIGHTS), weights);
}

TEST(a_bad_model_leaves_the_old_one) {
  save_policy(10, "model.tflite");
  write_text("output_spec.json", OUTPUT_SPEC);
  inlay_runner *runner = load(path_in_folder("."), NULL);
  set_features(runner, 1);
  decide(runner);
  inlay_error error;
  write_text("model.tflite", "half a model, written in place");
  assert_int_equal(inlay_runner_reload(runner, NULL, &error), INLAY_BAD_MODEL);
  expect_error(&error, INLAY_BAD_MODEL, "model.tflite");
  inlay_runner_reload(runner, save_policy(5, "bare.tflite"), &error);
  expect_error(&error, INLAY_BAD_SHAPE, "extra outputs was 1, but is now 0");
  assert_true(*(const float *)inlay_runner_last_decision(runner) == 20);
  assert_true(decide(runner) == 20);
}

TEST(any_allocation_may_fail) {
  save_policy(10, "model.tflite");
  write_text("output_spec.json", OUTPUT_SPEC);
  counting_allocator *counter = new_counting_allocator();
  inlay_runner_options options = host_options();
  options.allocator = &counter->allocator;
  do {
    counter->calls = 0;
    counter->refuse_call++;
    inlay_error error = {0};
    inlay_runner *runner = inlay_runner_create_loaded(path_in_folder("."), &options, &error);
    if (runner) {
      set_features(runner, 1);
      inlay_runner_reload(runner, NULL, &error);
      assert_true(decide(runner) == 20);
      inlay_logger_close(inlay_logger_create(path_in_folder("log"), runner, NULL, &error), NULL);
    }
    inlay_runner_free(runner);
    if (counter->calls >= counter->refuse_call) expect_error(&error, INLAY_NO_MEMORY, "memory");
    EXPECT(counter->live_blocks == 0, "a leak when call %ld fails", counter->refuse_call);
  } while (counter->calls >= counter->refuse_call);
}

TEST(no_model_only_holds_features) {
  inlay_runner_options options = host_options();
  inlay_error error;
  inlay_runner *runner = own_runner(inlay_runner_create_no_model(&options, &error), &error);
  assert_int_equal(inlay_runner_get_kind(runner), INLAY_RUNNER_NO_MODEL);
  assert_memory_equal(inlay_runner_feature(runner, WEIGHTS), (char[12]){0}, 12);
  assert_null(inlay_runner_evaluate(runner, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "no model");
  assert_int_equal(inlay_runner_set_context(runner, "f", NULL), INLAY_OK);
  assert_int_equal(inlay_runner_reload(runner, "p.tflite", NULL), INLAY_BAD_ARGUMENT);
  options.decision.type = INLAY_TYPE_UNKNOWN;
  assert_null(inlay_runner_create_no_model(&options, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "'pick' has no type");
  assert_int_equal(inlay_runner_get_kind(NULL), INLAY_RUNNER_NONE);
  assert_null(inlay_runner_evaluate(NULL, NULL));
}

TEST_MAIN(CASE(features_start_as_zeros_and_survive), CASE(a_failure_clears_the_last_result),
          CASE(each_mismatch_is_named), CASE(bad_specs_are_refused),
          CASE(names_are_found_behind_prefixes), CASE(a_free_axis_takes_the_features_size),
          CASE(a_decision_whose_shape_depends_on_data_is_checked), CASE(output_specs),
          CASE(reloading_keeps_the_features), CASE(a_bad_model_leaves_the_old_one),
          CASE(any_allocation_may_fail), CASE(no_model_only_holds_features))
