/* --timeout, Ctrl-C, --trace, --save-profile, --ranks and --ranges. */
#include <string.h>
#include <unistd.h>

#include "harness/executors.h"
#include "harness/training.h"
#include "shell.h"

static const char *string_of(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  EXPECT(text, "no string \"%s\"", key);
  return text;
}

static double number_of(const json_t *object, const char *key) {
  EXPECT(json_is_number(json_object_get(object, key)), "no number \"%s\"", key);
  return json_number_value(json_object_get(object, key));
}

/* Checks the trace event format: each event's fields, and that a thread's spans follow one another
 * and nest. Returns how many spans have this name, or this category if it starts with '@'. */
static int count_spans(const json_t *trace, const char *wanted) {
  double clocks[INLAY_MAX_THREADS + 1] = {0};
  const char *open[16];
  int depth = 0, count = 0;
  size_t index;
  const json_t *event;
  json_array_foreach(json_object_get(trace, "traceEvents"), index, event) {
    const char *kind = string_of(event, "ph"), *name = string_of(event, "name");
    int thread = (int)number_of(event, "tid");
    assert_true(number_of(event, "pid") > 0 && thread > 0 && thread <= INLAY_MAX_THREADS);
    assert_true(json_is_object(json_object_get(event, "args")));
    if (strcmp(kind, "M") == 0) continue;
    assert_true(strlen(kind) == 1 && strchr("BEX", *kind));
    assert_true(number_of(event, "ts") >= clocks[thread] - 1e-4);
    clocks[thread] = number_of(event, "ts") + (*kind == 'X' ? number_of(event, "dur") : 0);
    if (*kind == 'B') open[depth++] = name;
    EXPECT(*kind != 'E' || (depth && strcmp(open[--depth], name) == 0), "%s ends out of turn",
           name);
    const char *label = *wanted == '@' ? string_of(event, "cat") : name;
    count += *kind != 'E' && strcmp(label, wanted + (*wanted == '@')) == 0;
  }
  assert_int_equal(depth, 0);
  return count;
}

TEST(a_trace_has_every_step) {
  save_model(forked_model());
  const json_t *trace = expect_json(
      "cp m.tflite 'a\"\\\xff.tflite' && inlay run a*.tflite --zeros --outputs y.npz --trace "
      "t.json "
      "--threads 3 --executor parallel --grain 1e-9 && cat t.json");
  assert_int_equal(count_spans(trace, "run"), 1);
  assert_int_equal(count_spans(trace, "matmul"), 6);
  trace =
      expect_json("inlay bench m.tflite --runs 3 --seconds 0.001 --trace t.json >&2 && cat t.json");
  assert_int_equal(count_spans(trace, "run"), 1);
  expect_failure("inlay run m.tflite --zeros --trace no/t.json", 1, "no/t.json");
}

TEST(a_trace_of_a_training_step_is_valid) {
  const inlay_model *model = open_graph(add_output(small_net(new_graph(), 4), NULL)->graph, NULL);
  inlay_trainer *trainer = start_trainer(model, NULL, NULL);
  inlay_timeline *timeline = inlay_timeline_create(inlay_trainer_execution(trainer), NULL);
  train_on(trainer, 0, 2);
  inlay_status status = inlay_timeline_save(timeline, path_in_folder("t.json"), NULL);
  inlay_timeline_free(timeline);
  assert_int_equal(status, INLAY_OK);
  const json_t *trace = expect_json("cat t.json");
  assert_int_equal(count_spans(trace, "backward"), 2);
  assert_true(count_spans(trace, "@backward") > 2 && count_spans(trace, "@apply") > 2);
}

#define ENDLESS "run m.tflite --input 0=1 --input 1=0 --zeros --outputs y.npz"

TEST(an_endless_run_can_be_stopped) {
  save_model(countdown_model(1, false));
  expect_failure("inlay " ENDLESS " --timeout 0.002 --trace t.json --ranges r.json", 1, "deadline");
  assert_int_equal(count_spans(expect_json("cat t.json"), "run"), 1);
  assert_string_equal(shell("ls *.npz *.json").out, "t.json\n");
  expect_failure("inlay bench m.tflite --seconds 1000 --timeout 0.01", 1, "deadline");
  /* The signal is sent once the command is ready to catch it. */
  if (access("/proc/self/status", R_OK) != 0) skip();
  expect_failure("trap '' INT; \"$0\" " ENDLESS
                 " --timeout 60 & "
                 "while grep -q 'SigCgt:.*[014589cd]$' /proc/$!/status; do sleep 0.01; done; "
                 "kill -INT $!; wait $!",
                 1, "cancelled");
}

#define RANKED "inlay run m.tflite --zeros --outputs y.npz --executor dataflow --ranks p.json"
#define PRINT_ORDER " --trace t.json && grep -o '\"step\":[0-9]' t.json | tr -cd 0-9"

TEST(a_profile_is_read_back_as_ranks) {
  save_model(forked_model());
  const json_t *profile =
      expect_json("inlay run m.tflite --zeros --outputs y.npz --save-profile p.json && cat p.json");
  assert_int_equal(json_array_size(json_object_get(profile, "steps")), 6);
  assert_string_equal(expect_prints(RANKED, ""), "");
  assert_string_equal(
      expect_prints("inlay bench m.tflite --seconds 0.001 --profile --json >p.json && " RANKED, ""),
      "");
  write_text("p.json",
             "\xef\xbb\xbf{\"format_version\": 1, \"steps\": [\r\n"
             "{\"phase\": \"run\", \"index\": 2, \"kernel\": \"matmul\", \"mean_seconds\": 5},\r\n"
             "{\"phase\": \"run\", \"index\": 0, \"kernel\": \"matmul\", \"mean_seconds\": 1}]}");
  expect_prints(RANKED PRINT_ORDER, "120345");
  write_text("p.json",
             "{\"steps\": [{\"kernel\": \"matmul\", \"rank\": -1}, {\"kernel\": \"conv\", "
             "\"rank\": -1}]}");
  expect_contains(expect_prints(RANKED PRINT_ORDER, "123450"), "only 1 of the 2 steps");
}

TEST(wrong_ranks_are_refused) {
  static const char *const cases[][2] = {
      {"[1, 2]", "no list of \"steps\""},
      {"{\"format_version\": 2, \"steps\": []}", "later release"},
      {"{\"steps\": [{\"kernel\": \"map\"}]}", "step 0 needs"},
      {"{\"steps\": [{\"kernel\": \"map\", \"mean_seconds\": -1}]}", "negative"},
      {"{\"steps\": [{\"kernel\": \"map\", \"rank\": 1, \"phase\": \"loop\"}]}", "phase \"loop\""}};
  save_model(forked_model());
  for (int i = 0; i < COUNT(cases); i++) {
    write_text("p.json", cases[i][0]);
    expect_failure(RANKED, 1, cases[i][1]);
  }
  expect_failure("inlay run m.tflite --ranks p.json", 2, "--executor");
  expect_failure("inlay run m.tflite --executor fast", 2, "linear, dataflow or parallel");
}

TEST(ranges_cover_fused_tensors_and_all_samples) {
  tensor *x = add_input(new_graph(), "x", INLAY_FLOAT32, SHAPE(2)), *hidden = unary(OP_NEG, x);
  hidden->name = "hidden";
  save_model(add_output(unary(OP_RELU, hidden), "y")->graph);
  write_text("in.json", "[{\"x\": [1, -2]}, {\"x\": [\"Infinity\", 3]}]");
  const char *plain = shell("inlay run m.tflite --inputs in.json --json").out;
  expect_prints("inlay run m.tflite --inputs in.json --json --ranges r.json", plain);
  const json_t *list = json_object_get(expect_json("cat r.json"), "tensors");
  assert_int_equal(json_array_size(list), 3);
  const json_t *record = json_array_get(list, 2);
  assert_string_equal(string_of(record, "name"), "hidden");
  assert_string_equal(string_of(record, "min"), "-Infinity");
  assert_float_equal(number_of(record, "max"), 2, 0);
}

TEST_MAIN(CASE(a_trace_has_every_step), CASE(a_trace_of_a_training_step_is_valid),
          CASE(an_endless_run_can_be_stopped), CASE(a_profile_is_read_back_as_ranks),
          CASE(wrong_ranks_are_refused), CASE(ranges_cover_fused_tensors_and_all_samples))
