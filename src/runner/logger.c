/* Writing a training log. */
#include <fcntl.h>
#include <inlay/log.h>

#include "base/options.h"
#include "runner/descriptor.h"
#include "runner/runner.h"
#include "runner/stream.h"

struct inlay_logger {
  inlay_pool pool; /* Holds the logger itself. */
  const inlay_runner *runner;
  inlay_stream stream;
  size_t *sizes; /* Of each value in an observation. */
  void **notes;
  int note_count;
  const void *no_reward; /* Zeros, or NULL if the log has no rewards. */
  size_t reward_bytes;
  int64_t unrewarded; /* The number of the observation that awaits its reward, or -1. */
};

static inlay_status keep_notes(inlay_logger *logger, const inlay_logger_options *options,
                               inlay_spec *specs, inlay_error *error) {
  logger->notes = INLAY_NEW(&logger->pool, void *, options->note_count);
  if (!logger->notes) return inlay_fail_memory(error);
  for (int i = 0; i < options->note_count; i++) {
    specs[i] = options->notes[i];
    INLAY_TRY(inlay_keep_spec(&logger->pool, &specs[i], "note", error));
    logger->notes[i] = inlay_spec_zeros(&logger->pool, &specs[i]);
    if (!logger->notes[i]) return inlay_fail_memory(error);
  }
  logger->note_count = options->note_count;
  return INLAY_OK;
}

static inlay_status keep_reward(inlay_logger *logger, inlay_spec *reward, inlay_error *error) {
  INLAY_TRY(inlay_keep_spec(&logger->pool, reward, "reward", error));
  logger->reward_bytes = inlay_spec_bytes(reward);
  logger->no_reward = inlay_spec_zeros(&logger->pool, reward);
  return logger->no_reward ? INLAY_OK : inlay_fail_memory(error);
}

static inlay_status prepare(inlay_logger *logger, const char *path, inlay_logger_options *options,
                            inlay_error *error) {
  const inlay_runner *runner = logger->runner;
  if (options->note_count < 0 || options->note_count > INLAY_MAX_SPECS ||
      (options->note_count && !options->notes))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the notes are missing, or their count is wrong");
  int count = runner->feature_count + runner->extra_count + options->note_count + 1;
  inlay_spec *specs = INLAY_NEW(&logger->pool, inlay_spec, count), *next = specs;
  logger->sizes = INLAY_NEW(&logger->pool, size_t, count);
  if (!specs || !logger->sizes) return inlay_fail_memory(error);
  for (int i = 0; i < runner->feature_count; i++) *next++ = runner->features[i].spec;
  for (int i = 0; i < runner->extra_count; i++) *next++ = runner->extras[i].spec;
  INLAY_TRY(keep_notes(logger, options, next, error));
  specs[count - 1] = runner->decision.spec;
  INLAY_TRY(inlay_check_names_differ(specs, count, "logged values", error));
  for (int i = 0; i < count; i++) logger->sizes[i] = inlay_spec_bytes(&specs[i]);
  inlay_spec *reward = options->reward.name ? &options->reward : NULL;
  if (reward) INLAY_TRY(keep_reward(logger, reward, error));
  INLAY_TRY(inlay_stream_prepare(&logger->stream, &logger->pool, path, specs, count, "score",
                                 reward, error));
  return inlay_stream_set_context(&logger->stream, "default", error);
}

static inlay_status start(inlay_logger *logger, const char *path, const inlay_logger_options *given,
                          inlay_error *error) {
  inlay_logger_options options = INLAY_LOGGER_OPTIONS_INIT;
  inlay_status status = inlay_read_options(&options, sizeof options, given, error);
  if (status == INLAY_OK) status = prepare(logger, path, &options, error);
  if (status == INLAY_OK) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor >= 0) return inlay_stream_open(&logger->stream, descriptor, error);
    status = inlay_fail_system(error, "create the log");
  }
  return inlay_error_prefix(error, "%.400s", path), status;
}

inlay_logger *inlay_logger_create(const char *path, const inlay_runner *runner,
                                  const inlay_logger_options *options, inlay_error *error) {
  if (!path || !runner) {
    inlay_fail(error, INLAY_BAD_ARGUMENT, "the log's %s is NULL", path ? "runner" : "path");
    return NULL;
  }
  inlay_pool pool = {.allocator = runner->pool.allocator};
  inlay_logger *logger = INLAY_NEW(&pool, inlay_logger, 1);
  if (!logger) return inlay_fail_memory(error), NULL;
  *logger = (inlay_logger){.pool = pool, .runner = runner, .unrewarded = -1};
  if (start(logger, path, options, error) == INLAY_OK) return logger;
  inlay_logger_close(logger, NULL);
  return NULL;
}

void *inlay_logger_note(const inlay_logger *logger, int index) {
  return logger && index >= 0 && index < logger->note_count ? logger->notes[index] : NULL;
}

static inlay_status refuse(const inlay_logger *logger, const char *why, inlay_error *error) {
  if (!logger) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the logger is NULL");
  return inlay_fail(error, INLAY_BAD_ARGUMENT, "%.400s: %s", logger->stream.path, why);
}

inlay_status inlay_logger_set_context(inlay_logger *logger, const char *name, inlay_error *error) {
  if (!logger || !name) return refuse(logger, "the context is NULL", error);
  return inlay_stream_set_context(&logger->stream, name, error);
}

/* Ends the latest observation, if it awaits a reward. */
static void settle(inlay_logger *logger, const void *reward) {
  if (logger->unrewarded < 0) return;
  inlay_stream_put_outcome(&logger->stream, logger->unrewarded);
  inlay_stream_put(&logger->stream, reward, logger->reward_bytes);
  inlay_stream_put(&logger->stream, "\n", 1);
  logger->unrewarded = -1;
}

inlay_status inlay_logger_observe(inlay_logger *logger, const void *decision, inlay_error *error) {
  if (!logger) return refuse(NULL, "", error);
  const inlay_runner *runner = logger->runner;
  if (!runner->last_decision && (!decision || runner->extra_count))
    return refuse(logger,
                  decision ? "the extra outputs have no values; evaluate first"
                           : "there is no decision to log; evaluate first, or pass the host's",
                  error);
  settle(logger, logger->no_reward);
  inlay_stream *out = &logger->stream;
  int64_t number = inlay_stream_put_observation(out);
  if (logger->no_reward) logger->unrewarded = number;
  const size_t *size = logger->sizes;
  for (int i = 0; i < runner->feature_count; i++)
    inlay_stream_put(out, runner->features[i].data, *size++);
  for (int i = 0; i < runner->extra_count; i++)
    inlay_stream_put(out, runner->extras[i].data, *size++);
  for (int i = 0; i < logger->note_count; i++) inlay_stream_put(out, logger->notes[i], *size++);
  inlay_stream_put(out, decision ? decision : runner->last_decision, *size);
  inlay_stream_put(out, "\n", 1);
  return inlay_stream_status(out, error);
}

inlay_status inlay_logger_reward(inlay_logger *logger, const void *reward, inlay_error *error) {
  if (!logger || !reward) return refuse(logger, "the reward is NULL", error);
  if (!logger->no_reward)
    return refuse(logger, "this log has no rewards; name one in its options", error);
  if (logger->unrewarded < 0)
    return refuse(logger, "no observation awaits a reward; give each one at most", error);
  settle(logger, reward);
  return inlay_stream_status(&logger->stream, error);
}

inlay_status inlay_logger_flush(inlay_logger *logger, inlay_error *error) {
  return logger ? inlay_stream_flush(&logger->stream, error) : refuse(NULL, "", error);
}

inlay_status inlay_logger_close(inlay_logger *logger, inlay_error *error) {
  if (!logger) return INLAY_OK;
  settle(logger, logger->no_reward);
  inlay_stream_flush(&logger->stream, NULL);
  inlay_stream_close(&logger->stream);
  inlay_status status = inlay_stream_status(&logger->stream, error);
  inlay_pool_free(&logger->pool);
  return status;
}
