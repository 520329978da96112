#include "fuzz/exercise.h"

#include <inlay/compile.h>
#include <inlay/convert.h>
#include <inlay/execution.h>
#include <inlay/train.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/crc32c.h"

enum { MOST_BYTES = 8 << 20, MOST_SIGNATURES = 3, RUNS = 2, MOST_FILLED = 4096 };

/* A larger plan is made, but not run. Runs are cancelled after so many polls beyond their steps. */
enum { MOST_RUN_BYTES = 256 << 10, MOST_MULTIPLY_ADDS = 1 << 19, SPARE_POLLS = 100 };

/* What is freed still counts, so this also bounds the work of loading and planning. */
typedef struct budget {
  size_t bytes;
  int filler; /* What fresh memory holds. */
} budget;

static void *allocate_within(void *context, size_t bytes, size_t alignment) {
  budget *left = context;
  void *memory;
  if (bytes > left->bytes || posix_memalign(&memory, alignment, bytes) != 0) return NULL;
  left->bytes -= bytes;
  return memset(memory, left->filler, bytes);
}

static void release(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  free(memory);
}

static bool has_polled_enough(void *polls_left) { return --*(int *)polls_left < 0; }

static void serial_for(void *context, int count, void (*task)(void *, int), void *argument) {
  (void)context;
  while (count--) task(argument, count);
}

/* ---- Inputs and outputs ---------------------------------------------------------------------- */

static void fill_input(inlay_session *session, int index, bool is_tame, uint64_t *random) {
  static const float reals[] = {0, -0.0F, 1, -1, 0.5F, 3e9F, -3e38F, 1e-42F, INFINITY, NAN};
  static const char *const words[] = {"", "a", "b", "-17", "1e99", "a longer key", "\xff\xc3"};
  const inlay_tensor *tensor = inlay_session_input(session, index);
  inlay_type type = inlay_tensor_type(tensor);
  size_t size = inlay_type_size(type), count = inlay_tensor_count(tensor);
  char *data = inlay_tensor_data(tensor);
  for (size_t i = 0; i < count && i < MOST_FILLED; i++) {
    int64_t number =
        is_tame || type == INLAY_BOOL ? (int64_t)pick(random, 2) : awkward_number(random);
    float real = is_tame ? (float)random_fraction(random) : PICK(random, reals);
    const char *word = PICK(random, words);
    if (type == INLAY_STRING)
      inlay_session_set_string(session, index, i, word, strlen(word), NULL);
    else if (type == INLAY_FLOAT32)
      memcpy(data + i * size, &real, size);
    else if (type == INLAY_FLOAT64)
      memcpy(data + i * size, &(double){real}, size);
    else if (size)
      memcpy(data + i * size, (int64_t[]){number, number}, size);
  }
}

static uint32_t add_to_sum(uint32_t sum, const inlay_tensor *tensor) {
  if (inlay_tensor_type(tensor) != INLAY_STRING)
    return inlay_crc32c(sum, inlay_tensor_data(tensor), inlay_tensor_bytes(tensor));
  for (size_t i = 0, bytes; i < inlay_tensor_count(tensor); i++) {
    const char *text = inlay_tensor_string(tensor, i, &bytes);
    sum = inlay_crc32c(sum, text, bytes);
  }
  return sum;
}

/* A refusal leaves the session as it was. */
static void resize_free_axes(inlay_session *session, int64_t size) {
  inlay_input_shape shapes[8];
  int count = 0;
  for (; count < 8 && count < inlay_session_input_count(session); count++) {
    const inlay_tensor *input = inlay_session_input(session, count);
    shapes[count] = (inlay_input_shape){count, inlay_tensor_rank(input), {0}};
    for (int axis = 0; axis < shapes[count].rank; axis++)
      shapes[count].shape[axis] =
          inlay_tensor_axis_is_free(input, axis) ? size : inlay_tensor_shape(input)[axis];
  }
  inlay_error error = {0};
  if (inlay_session_resize(session, shapes, count, &error) != INLAY_OK)
    require_sound_refusal(&error);
}

/* ---- Sessions -------------------------------------------------------------------------------- */

static inlay_session *start_session(const inlay_model *model, const char *signature,
                                    uint64_t *random, inlay_error *error) {
  static const inlay_thread_pool pool = {serial_for, NULL};
  static const inlay_execution_options split = {sizeof split, INLAY_EXECUTOR_DATAFLOW, &pool, 1e-7};
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.signature = signature;
  options.isa = (inlay_isa)pick(random, INLAY_ISA_AVX512);
  if (!inlay_isa_available(options.isa)) options.isa = INLAY_ISA_BEST;
  options.all_tensors = pick(random, 8) == 0;
  if (pick(random, 8) == 0) options.threads = 3, options.execution = &split;
  inlay_session *session = inlay_session_create(model, &options, error);
  if (session && pick(random, 4) == 0) resize_free_axes(session, (int64_t)pick(random, 4));
  return session;
}

typedef struct outcome {
  int runs;     /* That succeeded. */
  uint32_t sum; /* Of their outputs. */
} outcome;

/* The first run has inputs that few ops refuse, and the second has awkward ones. */
static outcome run_signature(const inlay_model *model, const char *signature, uint64_t random) {
  inlay_error error = {0};
  inlay_session *session = start_session(model, signature, &random, &error);
  if (!session) return require_sound_refusal(&error), (outcome){0};
  outcome got = {0};
  const inlay_plan_info *plan = inlay_session_describe(session);
  bool is_small = plan->tensor_bytes <= MOST_RUN_BYTES && plan->multiply_adds <= MOST_MULTIPLY_ADDS;
  int polls_left = RUNS * plan->step_count + SPARE_POLLS;
  inlay_execution_set_poll(inlay_session_execution(session), has_polled_enough, &polls_left);
  for (int run = 0; is_small && run < RUNS; run++) {
    for (int i = 0; i < inlay_session_input_count(session); i++)
      fill_input(session, i, run == 0, &random);
    if (inlay_session_run(session, &error) != INLAY_OK) {
      require_sound_refusal(&error);
      continue;
    }
    got.runs++;
    for (int i = 0; i < inlay_session_output_count(session); i++)
      got.sum = add_to_sum(got.sum, inlay_session_output(session, i));
  }
  inlay_session_free(session);
  return got;
}

/* ---- Training, compiling and converting ------------------------------------------------------ */

static inlay_status train(const inlay_model *model, inlay_error *error) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  inlay_status status = inlay_model_train_options(model, &options, error);
  if (status != INLAY_OK) return status;
  inlay_trainer *trainer = inlay_trainer_create(model, NULL, &options, error);
  if (!trainer) return error->status;
  int polls_left = SPARE_POLLS;
  inlay_execution_set_poll(inlay_trainer_execution(trainer), has_polled_enough, &polls_left);
  status = inlay_trainer_step(trainer, 1, error);
  if (status == INLAY_OK) status = inlay_trainer_export(trainer, scratch_path("out.tflite"), error);
  inlay_trainer_free(trainer);
  return status;
}

static bool discard(void *context, const char *file, const void *data, size_t bytes) {
  (void)context, (void)file;
  free(exact_copy(data, bytes));
  return true;
}

static inlay_status compile(const inlay_model *model, inlay_error *error) {
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  options.name = "m";
  return inlay_model_compile(model, &options, &(inlay_writer){discard, NULL}, error);
}

static inlay_status convert(const inlay_model *model, inlay_error *error) {
  const char *path = scratch_path("out.tflite");
  inlay_status status = inlay_model_convert(model, NULL, path, error);
  if (status != INLAY_OK) return status;
  inlay_model *written = inlay_model_open(path, error);
  REQUIRE(written, "the converted model does not open: %s", error->message);
  inlay_model_free(written);
  return INLAY_OK;
}

static void put_to_another_use(const inlay_model *model, uint64_t random) {
  static inlay_status (*const uses[])(const inlay_model *, inlay_error *) = {
      train, train, convert, convert, compile, NULL, NULL, NULL};
  inlay_status (*use)(const inlay_model *, inlay_error *) = PICK(&random, uses);
  inlay_error error = {0};
  if (use && use(model, &error) != INLAY_OK) require_sound_refusal(&error);
}

/* ---- Models ---------------------------------------------------------------------------------- */

static outcome run_model(const char *path, const uint8_t *data, size_t bytes, bool is_first) {
  budget left = {MOST_BYTES, is_first ? 0xff : 0};
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &(inlay_allocator){allocate_within, release, &left};
  options.ignore_environment = true;
  inlay_error error = {0};
  inlay_model *model = path ? inlay_model_open_with(path, &options, &error)
                            : inlay_model_from_memory(data, bytes, &options, &error);
  if (!model) return require_sound_refusal(&error), (outcome){0};
  outcome all = {0};
  for (int i = 0; !i || (i < inlay_model_signature_count(model) && i < MOST_SIGNATURES); i++) {
    outcome one = run_signature(model, inlay_model_signature_name(model, i), bytes);
    all = (outcome){all.runs + one.runs, all.sum + one.sum};
  }
  if (is_first && all.runs) put_to_another_use(model, ~bytes);
  inlay_model_free(model);
  return all;
}

/* A sanitizer cannot see a stray read inside the arena, but it shows in the results. */
bool exercise_model(const char *path, const uint8_t *data, size_t bytes) {
  outcome first = run_model(path, data, bytes, true);
  if (!first.runs) return false;
  outcome second = run_model(path, data, bytes, false);
  REQUIRE(first.runs == second.runs && first.sum == second.sum,
          "the results depend on what fresh memory holds");
  return true;
}
