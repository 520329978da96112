/* Any allocation may fail. INLAY_TEST_MODELS may hold a pattern of further files to open and run.
 */
#include <glob.h>
#include <inlay/compile.h>
#include <inlay/convert.h>
#include <stdlib.h>
#include <string.h>

#include "harness/executors.h"
#include "harness/samples.h"
#include "harness/training.h"
#include "runner/host.h"
#include "savedmodel/models.h"
#include "support/control.h"
#include "support/random_control.h"
#include "sweep.h"

typedef struct job {
  const char *path, *output;
  inlay_executor executor;
  int threads;
  const inlay_input_shape *shapes; /* To resize to. */
  int shape_count;
  const inlay_train_options *train;
} job;

static inlay_model *open_model(const job *j) {
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &sweep_allocator;
  inlay_error error;
  inlay_model *model;
  RETRY((model = inlay_model_open_with(j->path, &options, &error)));
  return model;
}

static void note_tensor(const inlay_tensor *t) {
  if (inlay_tensor_type(t) != INLAY_STRING)
    note_result(inlay_tensor_data(t), inlay_tensor_bytes(t));
  for (size_t i = 0, bytes; inlay_tensor_type(t) == INLAY_STRING && i < inlay_tensor_count(t);
       i++) {
    const char *text = inlay_tensor_string(t, i, &bytes);
    note_result(text, bytes);
  }
}

static void run_and_note(inlay_session *session) {
  inlay_error error;
  for (int i = 0; i < inlay_session_input_count(session); i++)
    if (inlay_tensor_type(inlay_session_input(session, i)) == INLAY_FLOAT32)
      fill_tensor(inlay_session_input(session, i), i);
  RETRY((inlay_session_reset(session), !inlay_session_run(session, &error)));
  for (int i = 0; i < inlay_session_output_count(session); i++)
    note_tensor(inlay_session_output(session, i));
}

static bool run_model(const void *context) {
  const job *j = context;
  inlay_model *model = open_model(j);
  inlay_execution_options execution = {sizeof execution, j->executor, NULL, 1e-9};
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = j->threads ? j->threads : 1;
  options.execution = &execution;
  options.all_tensors = j->executor == INLAY_EXECUTOR_DATAFLOW;
  inlay_error error;
  inlay_session *session;
  RETRY((session = inlay_session_create(model, &options, &error)));
  run_and_note(session);
  if (j->shapes) RETRY(!inlay_session_resize(session, j->shapes, j->shape_count, &error));
  bool has_strings = inlay_tensor_type(inlay_session_input(session, 0)) == INLAY_STRING;
  if (has_strings) RETRY(!inlay_session_reserve_strings(session, 0, 200, &error));
  inlay_timeline *timeline = NULL;
  if (j->output)
    RETRY((timeline = inlay_timeline_create(inlay_session_execution(session), &error)));
  if (j->shapes || has_strings || timeline) run_and_note(session);
  bool saved = !timeline || ONCE(!inlay_timeline_save(timeline, j->output, &error));
  inlay_timeline_free(timeline);
  inlay_session_free(session);
  inlay_model_free(model);
  return saved;
}

static bool train_model(const void *context) {
  const job *j = context;
  inlay_model *model = open_model(j);
  inlay_error error;
  inlay_trainer *trainer;
  inlay_session *session;
  RETRY((trainer = inlay_trainer_create(model, NULL, j->train, &error)));
  fill_batch(trainer, 1);
  RETRY(!inlay_trainer_step(trainer, j->train->batch_size, &error));
  RETRY(!inlay_trainer_save(trainer, j->output, NULL, &error));
  RETRY(!inlay_trainer_step(trainer, 1, &error));
  RETRY(!inlay_trainer_load(trainer, j->output, NULL, &error));
  RETRY(!inlay_trainer_validate(trainer, 1, &error));
  RETRY((session = inlay_trainer_create_session(trainer, NULL, &error)));
  RETRY(!inlay_trainer_run_session(trainer, session, &error));
  note_tensor(inlay_session_output(session, 0));
  RETRY(!inlay_trainer_export(trainer, j->output, &error));
  note_file(j->output);
  inlay_session_free(session);
  inlay_trainer_free(trainer);
  inlay_model_free(model);
  return true;
}

static bool convert_model(const void *context) {
  const job *j = context;
  inlay_model *model = open_model(j);
  inlay_error error;
  RETRY(!inlay_model_convert(model, NULL, j->output, &error));
  note_file(j->output);
  inlay_model_free(model);
  return true;
}

static bool note_text(void *context, const char *file, const void *data, size_t bytes) {
  (void)context, (void)file;
  note_result(data, bytes);
  return true;
}

static bool compile_model(const void *context) {
  const job *j = context;
  inlay_model *model = open_model(j);
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  options.name = "m";
  options.isas = (inlay_isa[]){INLAY_ISA_PORTABLE};
  options.isa_count = 1;
  options.train = j->train;
  options.with_main = !j->train;
  inlay_error error;
  bool compiled =
      ONCE(!inlay_model_compile(model, &options, &(inlay_writer){note_text, NULL}, &error));
  inlay_model_free(model);
  return compiled;
}

static job job_for(const subgraph *g) {
  return (job){save_graph(g, g->builder->circle ? "m.circle" : "m.tflite"),
               .output = path_in_folder("output.tflite")};
}

TEST(running_and_resizing) {
  job j = job_for(mixed_model());
  j.shapes = (const inlay_input_shape[]){{0, 4, {3, 4, 4, 2}}, {1, 1, {3}}};
  j.shape_count = 2;
  sweep(run_model, &j);
}

TEST(executors_and_threads) {
  subgraph *g = forked_model();
  g->builder->circle = true;
  job j = job_for(g);
  for (j.threads = 2; inlay_executor_name(j.executor); j.executor++) sweep(run_model, &j);
}

static const subgraph *random_program(uint32_t seed, bool shapes_vary) {
  subgraph *g = new_seeded_graph(seed);
  add_random_control(g, seed, shapes_vary);
  return g;
}

TEST(control_flow_and_shapes_that_depend_on_data) {
  for (uint32_t seed = 1; seed <= 4; seed++)
    sweep(run_model, &(job){save_graph(random_program(seed, seed > 1), "m.tflite"), .threads = 1});
}

/* Inputs: x, of [batch, 2]. It has a checkpoint, a function, and both kinds of branch. */
static job saved_model(void) {
  write_model(
      format("%s restore restore_v; x = float ?,2; w = ReadVariableOp v dtype=float; z = Mul x w;"
             "n = L2Loss x; one = float () : 1; p = Less n one; s = Switch z p; t = Tanh s:1;"
             "def f a > n:y:0; n = Neg a; end; b = f s; m = Merge t b;"
             "y = If p m then_branch=@f else_branch=@f; sign s x=x > y=y",
             restored("v", "VarHandleOp", "float", "k", "")));
  CHECKPOINT(1, {"k", SAVED_FLOAT, SHAPE(2), (float[]){5, 6}, 0, NULL});
  return (job){path_in_folder("m"), .output = path_in_folder("output.tflite")};
}

TEST(saved_models_and_strings) {
  job j = saved_model();
  sweep(run_model, &j);
  write_model(
      "path = string (); table = HashTableV2 key_dtype=string value_dtype=int64;"
      "fill = InitializeTableFromTextFileV2 table path key_index=-2 value_index=-1; init fill;"
      "x = string 2; none = int64 () : -1; n = LookupTableFindV2 table x none Tout=int64;"
      "y = AsString n; sign s x=x > y=y; asset path words");
  write_in_model("assets/words", "a\nb\n", 4);
  sweep(run_model, &j);
}

TEST(training) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = 2;
  subgraph *g = new_graph();
  tensor *x = conv_layer(floats(g, SHAPE(1, 2, 2, 2)), 2, 2, (window){0});
  add_output(softmax(dense_layer(reshape(x, SHAPE(1, 8)), 3), 1), "y");
  job jobs[] = {job_for(g), saved_model()};
  for (int i = 0; i < COUNT(jobs); i++) jobs[i].train = &options, sweep(train_model, &jobs[i]);
}

static bool write_network(const void *path) {
  inlay_network_options options = INLAY_NETWORK_OPTIONS_INIT;
  options.widths = (const int64_t[]){3, 4, 2};
  options.width_count = 3;
  options.allocator = &sweep_allocator;
  inlay_error error;
  RETRY(!inlay_network_write(&options, path, &error));
  note_file(path);
  return true;
}

TEST(converting) {
  job j = saved_model();
  sweep(convert_model, &j);
  j = job_for(random_program(1, false));
  sweep(convert_model, &j);
  sweep(write_network, j.output);
}

TEST(compiling) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  subgraph *g = new_graph();
  add_output(binary(OP_MUL, floats(g, SHAPE(1, 2)), add_weights(g, SHAPE(2), 1)), "y");
  job j = job_for(g);
  sweep(compile_model, &j);
  j.train = &options;
  sweep(compile_model, &j);
}

/* Both kinds of runner that use JSON, each with a log. */
static bool decide_and_log(const void *interactive) {
  inlay_runner_options options = host_options();
  inlay_logger_options logging = INLAY_LOGGER_OPTIONS_INIT;
  options.allocator = &sweep_allocator;
  logging.reward = (inlay_spec){"reward", INLAY_FLOAT32, 1, {1}, 0};
  const char *folder = path_in_folder("."), *log = path_in_folder("log"),
             *out = path_in_folder("out"), *in = path_in_folder("in");
  inlay_error error;
  inlay_runner *runner;
  inlay_logger *logger;
  RETRY((runner = interactive ? inlay_runner_create_interactive(out, in, &options, &error)
                              : inlay_runner_create_loaded(folder, &options, &error)));
  if (!interactive) RETRY(!inlay_runner_reload(runner, folder, &error));
  set_features(runner, 1);
  RETRY((logger = inlay_logger_create(log, runner, &logging, &error)));
  RETRY(!inlay_logger_set_context(logger, "f", &error));
  bool logged = ONCE(!inlay_runner_set_context(runner, "f", &error)) &&
                ONCE(inlay_runner_evaluate(runner, &error)) &&
                ONCE(!inlay_logger_observe(logger, inlay_runner_last_decision(runner), &error)) &&
                ONCE(!inlay_logger_reward(logger, &(float){1}, &error)) &&
                ONCE(!inlay_logger_flush(logger, &error));
  inlay_logger_close(logger, NULL);
  inlay_runner_free(runner);
  note_file(log);
  if (interactive) note_file(out);
  return logged;
}

static bool read_log(const void *path) {
  inlay_log_options options = {sizeof options, &sweep_allocator};
  inlay_error error;
  inlay_log *log;
  RETRY((log = inlay_log_open(path, &options, &error)));
  inlay_log_event event;
  while (ONCE((event = inlay_log_next(log, &error))) && event != INLAY_LOG_END) {
    const inlay_log_record *record = inlay_log_get_record(log);
    note_result(record->context, strlen(record->context));
    if (event == INLAY_LOG_OBSERVATION)
      note_result(record->payload, inlay_log_get_header(log)->payload_bytes);
  }
  inlay_log_free(log);
  return event == INLAY_LOG_END;
}

TEST(runners_and_logs) {
  save_policy(10, "model.tflite");
  write_text("output_spec.json", OUTPUT_SPEC);
  write_bytes("in", THREE, sizeof(float));
  sweep(decide_and_log, "interactive");
  sweep(decide_and_log, NULL);
  sweep(read_log, path_in_folder("log"));
}

TEST(further_models) {
  const char *pattern = getenv("INLAY_TEST_MODELS");
  glob_t found;
  if (!pattern) skip();
  assert_int_equal(glob(pattern, 0, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    inlay_model *model = inlay_model_open(found.gl_pathv[i], NULL);
    inlay_session *session = inlay_session_create(model, NULL, NULL);
    inlay_execution_set_deadline(inlay_session_execution(session), 1); /* A loop may not end. */
    bool runs = inlay_session_run(session, NULL) == INLAY_OK;
    inlay_session_free(session);
    inlay_model_free(model);
    print_message("%s: %s", found.gl_pathv[i], runs ? "" : "skipped, as it fails on zeros\n");
    if (runs) sweep(run_model, &(job){found.gl_pathv[i], .threads = 1});
  }
  globfree(&found);
}

TEST_MAIN(CASE(running_and_resizing), CASE(executors_and_threads),
          CASE(control_flow_and_shapes_that_depend_on_data), CASE(saved_models_and_strings),
          CASE(training), CASE(converting), CASE(compiling), CASE(runners_and_logs),
          CASE(further_models))
