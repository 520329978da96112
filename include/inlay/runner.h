/* A runner: a host fills in named features and asks for a decision. Only the line that creates it
 * says who answers: a model that is compiled in, a model on disk, another process, or nobody.
 *
 *   static const inlay_spec features[] = {{"age", INLAY_FLOAT32, 1, {1}, 0},
 *                                         {"hits", INLAY_INT64, 1, {1}, 0}};
 *   inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
 *   options.features = features;
 *   options.feature_count = 2;
 *   options.decision = (inlay_spec){"evict", INLAY_INT64, 1, {1}, 0};
 *   inlay_runner *runner = inlay_runner_create_loaded("policy.tflite", &options, &error);
 *
 *   float *age = inlay_runner_feature(runner, 0);
 *   *age = 3;
 *   const int64_t *evict = inlay_runner_evaluate(runner, &error);
 *
 * The rules at the top of inlay.h hold here. A runner is for one thread at a time. log.h records
 * its decisions. An INLAY_MINIMAL build of the library leaves both out. */
#ifndef INLAY_RUNNER_H
#define INLAY_RUNNER_H

#include <inlay/inlay.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A named array of numbers or bools. A spec fits a model's tensor if the types are the same, and
 * so are the shapes once axes of size 1 are left out. */
typedef struct inlay_spec {
  const char *name;
  inlay_type type;
  int rank;
  int64_t shape[INLAY_MAX_RANK];
  int port; /* Only written to logs and pipes, where LLVM has it. Usually 0. */
} inlay_spec;

/* The bytes of all its elements. */
INLAY_API size_t inlay_spec_bytes(const inlay_spec *spec);

/* A runner copies whatever it keeps of these. */
typedef struct inlay_runner_options {
  size_t size;
  const inlay_spec *features; /* Their names differ. */
  int feature_count;
  /* The name is required. With INLAY_TYPE_UNKNOWN, the type and shape are the model's. */
  inlay_spec decision;
  const inlay_allocator *allocator; /* NULL selects the C library's. */

  /* For the compiled and loaded kinds. */

  /* A feature feeds the input that is called feed_prefix + its name, with or without ":0". As in
   * LLVM, every input `x` is also called "feed_x". NULL tries "feed_", then "action_", then
   * "serving_default_". Likewise for the decision, the outputs and "fetch_". */
  const char *feed_prefix, *fetch_prefix;
  uint64_t seed; /* For a model that samples, as in inlay_session_options. */
  /* If set, it hears of every mismatch, however many fit the error, and of every input that is
   * left as zeros. `message` is one line, and lasts for the call. */
  void (*report)(void *context, const char *message);
  void *report_context;

  /* For the loaded kind. */

  const char *signature;   /* NULL selects "action" if the model has it, else its default. */
  const char *output_spec; /* The path of a file to read in place of output_spec.json. */

  /* For the interactive kind: the longest waits for the other process to open the pipes, and for
   * each answer. 0 is no limit. A process that dies is noticed at once. */
  double connect_seconds, answer_seconds;
} inlay_runner_options;

#define INLAY_RUNNER_OPTIONS_INIT         \
  {sizeof(inlay_runner_options),          \
   NULL,                                  \
   0,                                     \
   {NULL, INLAY_TYPE_UNKNOWN, 0, {0}, 0}, \
   NULL,                                  \
   NULL,                                  \
   NULL,                                  \
   0,                                     \
   NULL,                                  \
   NULL,                                  \
   NULL,                                  \
   NULL,                                  \
   60,                                    \
   0}

/* ---- Creating -------------------------------------------------------------------------------- */

/* Each of the four functions returns NULL on failure. Where features or outputs do not fit the
 * model, the status is INLAY_BAD_SHAPE and the message names each. A feature that the model lacks
 * is no failure, nor is an input that the host lacks. Release with inlay_runner_free(). */
typedef struct inlay_runner inlay_runner;

typedef struct inlay_compiled_ports {
  int (*index)(const char *name);
  const char *(*name)(int index);
  const char *(*type)(int index);
  const int64_t *(*shape)(int index);
} inlay_compiled_ports;

/* What `inlay compile` wrote. Only INLAY_COMPILED_MODEL fills one in. */
typedef struct inlay_compiled_model {
  size_t size;
  const char *name;
  size_t state_bytes;
  inlay_compiled_ports inputs, outputs;
  bool (*start)(void *state, uint64_t seed);
  void *(*input)(void *state, int index);
  const void *(*output)(void *state, int index);
  int (*run)(void *state);
  const char *(*status_message)(int status);
} inlay_compiled_model;

/* After #include "m.h", at file scope, `INLAY_COMPILED_MODEL(m);` defines `m_model`. */
#define INLAY_COMPILED_MODEL(m)                                                                 \
  static bool m##_model_start(void *s, uint64_t seed) {                                         \
    m##_init((m##_state *)s);                                                                   \
    m##_seed((m##_state *)s, seed);                                                             \
    return m##_isa((m##_state *)s) != NULL;                                                     \
  }                                                                                             \
  static void *m##_model_input(void *s, int i) { return m##_input((m##_state *)s, i); }         \
  static const void *m##_model_output(void *s, int i) { return m##_output((m##_state *)s, i); } \
  static int m##_model_run(void *s) { return m##_run((m##_state *)s); }                         \
  static const inlay_compiled_model m##_model = {                                               \
      sizeof(inlay_compiled_model),                                                             \
      #m,                                                                                       \
      sizeof(m##_state),                                                                        \
      {m##_input_index, m##_input_name, m##_input_type, m##_input_shape},                       \
      {m##_output_index, m##_output_name, m##_output_type, m##_output_shape},                   \
      m##_model_start,                                                                          \
      m##_model_input,                                                                          \
      m##_model_output,                                                                         \
      m##_model_run,                                                                            \
      m##_status_message}

/* Runs generated C. A program that creates no other kind takes no reader, planner or kernel from
 * libinlay.a, and needs no other library. */
INLAY_API inlay_runner *inlay_runner_create_compiled(const inlay_compiled_model *model,
                                                     const inlay_runner_options *options,
                                                     inlay_error *error);

/* Runs a model on disk: a .tflite file, a folder that holds model.tflite, or a SavedModel folder.
 * The files are copied to memory, so a trainer may write over them. An input with a free axis, or
 * with no shape, takes its feature's size.
 *
 * An output_spec.json in the folder, or beside a model.tflite or saved_model.pb that `path` names,
 * lists the decision and then extra outputs to log, in LLVM's format. Without one, the decision is
 * found by its name. */
INLAY_API inlay_runner *inlay_runner_create_loaded(const char *path,
                                                   const inlay_runner_options *options,
                                                   inlay_error *error);

/* Asks another process, as LLVM's InteractiveModelRunner does. Opens `inbound` for answers and then
 * `outbound` for questions, which are named pipes that the other process has made, or plain files.
 * It never raises SIGPIPE. After a failure to ask or to hear, every later call fails too. */
INLAY_API inlay_runner *inlay_runner_create_interactive(const char *outbound, const char *inbound,
                                                        const inlay_runner_options *options,
                                                        inlay_error *error);

/* Only holds the features, so that the host can log decisions of its own. Evaluating fails. */
INLAY_API inlay_runner *inlay_runner_create_no_model(const inlay_runner_options *options,
                                                     inlay_error *error);

INLAY_API void inlay_runner_free(inlay_runner *runner);

/* ---- Deciding -------------------------------------------------------------------------------- */

/* The elements of a feature, by its place in the options' list. They start as zeros. Neither they
 * nor the pointer change, through evaluations and reloads, so fetch it once. */
INLAY_API void *inlay_runner_feature(const inlay_runner *runner, int index);

/* Returns the decision's elements, which last until the next evaluation or reload. On failure
 * returns NULL and clears the last result. It allocates nothing, as inlay_session_run(). */
INLAY_API const void *inlay_runner_evaluate(inlay_runner *runner, inlay_error *error);

/* What the last evaluation returned; NULL before the first, and after a reload. */
INLAY_API const void *inlay_runner_last_decision(const inlay_runner *runner);

/* Tells an interactive runner's other process what the next decisions are about, such as a
 * function's name, in UTF-8. For the other kinds it does nothing. */
INLAY_API inlay_status inlay_runner_set_context(inlay_runner *runner, const char *name,
                                                inlay_error *error);

/* Moves a loaded runner to the model at `path`, or with NULL to what is now at its latest path.
 * The decision and the extra outputs must keep their names, types and shapes. On failure nothing
 * changes, and the old model goes on answering. */
INLAY_API inlay_status inlay_runner_reload(inlay_runner *runner, const char *path,
                                           inlay_error *error);

/* ---- Questions ------------------------------------------------------------------------------- */

typedef enum inlay_runner_kind {
  INLAY_RUNNER_NONE = 0, /* Of a NULL runner. */
  INLAY_RUNNER_COMPILED = 1,
  INLAY_RUNNER_LOADED = 2,
  INLAY_RUNNER_INTERACTIVE = 3,
  INLAY_RUNNER_NO_MODEL = 4
} inlay_runner_kind;

INLAY_API inlay_runner_kind inlay_runner_get_kind(const inlay_runner *runner);

INLAY_API int inlay_runner_feature_count(const inlay_runner *runner);
INLAY_API const inlay_spec *inlay_runner_feature_spec(const inlay_runner *runner, int index);
INLAY_API int inlay_runner_feature_index(const inlay_runner *runner, const char *name);
INLAY_API const inlay_spec *inlay_runner_decision_spec(const inlay_runner *runner);

/* False for a feature that the model lacks, whose buffer is scratch. A host that does not log can
 * skip working it out. */
INLAY_API bool inlay_runner_feature_is_used(const inlay_runner *runner, int index);

/* The model's inputs that no feature feeds, which stay zeros. A name lasts until a reload. */
INLAY_API int inlay_runner_zeroed_input_count(const inlay_runner *runner);
INLAY_API const char *inlay_runner_zeroed_input(const inlay_runner *runner, int index);

/* The outputs that output_spec.json lists after the decision, under their logging names. The
 * elements are those of the last evaluation, and NULL whenever the last decision is. */
INLAY_API int inlay_runner_extra_count(const inlay_runner *runner);
INLAY_API const inlay_spec *inlay_runner_extra_spec(const inlay_runner *runner, int index);
INLAY_API const void *inlay_runner_extra(const inlay_runner *runner, int index);

#ifdef __cplusplus
}
#endif
#endif
