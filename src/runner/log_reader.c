/* Reading a log, or the questions of the pipe protocol, as its bytes arrive. A record is parsed
 * from its start each time that it is tried, so nothing is kept of one that is not yet whole. */
#include <errno.h>
#include <fcntl.h>
#include <inlay/log.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/options.h"
#include "runner/descriptor.h"
#include "runner/spec_json.h"

enum { FIRST_BUFFER_BYTES = 64 << 10 };

struct inlay_log {
  inlay_pool pool; /* Holds the reader itself. */
  inlay_pool context_pool;
  const char *name;
  int descriptor;
  bool owns_descriptor;
  /* The record that is being read starts at `start`, and is parsed up to `at`. */
  char *buffer;
  size_t capacity, start, at, end;
  uint64_t offset;    /* Of `start` in the stream. */
  json_t *first_line; /* NULL until there is a header. */
  inlay_log_header header;
  inlay_log_record record;
  size_t *sizes; /* Of each feature, and then of the reward. */
  void **values; /* Likewise. Made for the first whole observation, which vouches for the sizes. */
  bool has_ended;
  inlay_error failure, warning;
};

/* ---- Parsing what is in the buffer ----------------------------------------------------------- */

/* Each function here returns false if it needs more bytes, or after it has set `failure`. */

static bool damaged(inlay_log *log, const char *fault) {
  if (log->first_line)
    inlay_fail(&log->failure, INLAY_BAD_DATA,
               "the record at byte %" PRIu64 " is damaged: %s; keep only the bytes before it",
               log->offset, fault);
  else
    inlay_fail(&log->failure, INLAY_BAD_DATA,
               "this is not a log in the format of LLVM 16 and later: %s", fault);
  return false;
}

static bool succeeded(inlay_status status) { return status == INLAY_OK; }

static bool take_line(inlay_log *log, json_t **line) {
  const char *text = log->buffer + log->at;
  size_t left = log->end - log->at;
  const char *newline = memchr(text, '\n', left);
  /* After a crash, a file system may leave zeros where the last writes should be. */
  if (left && *text != '{' && (*text || !log->first_line))
    return damaged(log, "a line does not start with {");
  if ((newline ? (size_t)(newline - text) : left) > (size_t)INLAY_MAX_LOG_LINE_MIB << 20)
    return damaged(log, "a line is past the limit of 16 MiB");
  if (!newline) return false;
  json_error_t fault;
  errno = 0; /* Jansson reports a lack of memory as a fault in the text. */
  *line = json_loadb(text, (size_t)(newline - text), 0, &fault);
  if (!*line && errno == ENOMEM) return succeeded(inlay_fail_memory(&log->failure));
  log->at += (size_t)(newline - text) + 1;
  return *line || damaged(log, fault.text);
}

static bool take_values(inlay_log *log, size_t bytes, const char **values) {
  if (log->end - log->at <= bytes) return false;
  *values = log->buffer + log->at;
  log->at += bytes + 1;
  if ((*values)[bytes] == '\n') return true;
  while (log->at <= log->end && !log->buffer[log->at - 1]) log->at++;
  return log->at <= log->end && damaged(log, "the values are not as long as the header says");
}

static bool read_spec(inlay_log *log, const json_t *object, inlay_spec *spec) {
  if (succeeded(inlay_spec_from_json(&log->pool, object, spec, &log->failure))) return true;
  inlay_error_prefix(&log->failure, "the header");
  return false;
}

static bool read_header(inlay_log *log, json_t *line) {
  const json_t *list = json_object_get(line, "features");
  const json_t *reward = json_object_get(line, "score"), *advice = json_object_get(line, "advice");
  if (!json_is_array(list)) return damaged(log, "the first line lists no \"features\"");
  int count = (int)json_array_size(list);
  inlay_spec *specs = INLAY_NEW(&log->pool, inlay_spec, count + 2);
  log->sizes = INLAY_NEW(&log->pool, size_t, count + 1);
  if (!specs || !log->sizes) return succeeded(inlay_fail_memory(&log->failure));
  uint64_t total = 0;
  for (int i = 0; i < count; i++) {
    if (!read_spec(log, json_array_get(list, i), &specs[i])) return false;
    total += log->sizes[i] = inlay_spec_bytes(&specs[i]);
  }
  if (reward && !read_spec(log, reward, &specs[count])) return false;
  if (advice && !read_spec(log, advice, &specs[count + 1])) return false;
  log->sizes[count] = inlay_spec_bytes(&specs[count]);
  if (total + log->sizes[count] > INLAY_MAX_TENSOR_BYTES / 2)
    return succeeded(inlay_fail(&log->failure, INLAY_LIMIT,
                                "an observation is past the limit of 1 GiB; log less"));
  log->header = (inlay_log_header){specs, count, reward ? &specs[count] : NULL,
                                   advice ? &specs[count + 1] : NULL, (size_t)total};
  log->first_line = json_incref(line);
  return true;
}

static bool read_context(inlay_log *log, const json_t *name) {
  if (!json_is_string(name)) return damaged(log, "a context is not a string");
  inlay_pool_free(&log->context_pool);
  const char *copy =
      inlay_pool_string(&log->context_pool, json_string_value(name), json_string_length(name));
  log->record.context = copy ? copy : "";
  return copy || succeeded(inlay_fail_memory(&log->failure));
}

static bool take_reward(inlay_log *log, const json_t *number, const char **reward) {
  json_t *line;
  if (!take_line(log, &line)) return false;
  bool is_its_own = json_equal(json_object_get(line, "outcome"), number);
  json_decref(line);
  if (!is_its_own) return damaged(log, "the observation is not followed by its outcome");
  return take_values(log, log->sizes[log->header.feature_count], reward);
}

static bool make_room_for_values(inlay_log *log) {
  int count = log->header.feature_count + 1;
  log->values = INLAY_NEW(&log->pool, void *, count);
  bool made = log->values;
  for (int i = 0; made && i < count; i++)
    made = (log->values[i] = inlay_pool_data(&log->pool, log->sizes[i]));
  return made || succeeded(inlay_fail_memory(&log->failure));
}

static bool read_observation(inlay_log *log, const json_t *number) {
  if (!json_is_integer(number)) return damaged(log, "it is neither a context nor an observation");
  const char *payload, *reward = NULL;
  if (!take_values(log, log->header.payload_bytes, &payload)) return false;
  if (log->header.reward && !take_reward(log, number, &reward)) return false;
  if (!log->values && !make_room_for_values(log)) return false;
  int count = log->header.feature_count;
  log->record = (inlay_log_record){
      log->record.context, json_integer_value(number), (const void *const *)log->values,
      reward ? memcpy(log->values[count], reward, log->sizes[count]) : NULL, payload};
  for (int i = 0; i < count; payload += log->sizes[i++])
    memcpy(log->values[i], payload, log->sizes[i]);
  return true;
}

/* Logs may be joined end to end, and one command may run several compilers on the same pipes. */
static bool read_later_header(inlay_log *log, const json_t *line) {
  if (!json_equal(line, log->first_line))
    return damaged(log, "a second header differs from the first");
  log->record.context = "";
  return true;
}

static bool parse_record(inlay_log *log, inlay_log_event *event) {
  log->at = log->start;
  json_t *line;
  if (!take_line(log, &line)) return false;
  const json_t *context = json_object_get(line, "context");
  bool is_whole;
  if (!log->first_line || json_object_get(line, "features")) {
    *event = INLAY_LOG_HEADER;
    is_whole = log->first_line ? read_later_header(log, line) : read_header(log, line);
  } else if (context) {
    *event = INLAY_LOG_CONTEXT;
    is_whole = read_context(log, context);
  } else {
    *event = INLAY_LOG_OBSERVATION;
    is_whole = read_observation(log, json_object_get(line, "observation"));
  }
  json_decref(line);
  if (!is_whole) return false;
  log->offset += log->at - log->start;
  log->start = log->at;
  return true;
}

/* ---- Filling the buffer ---------------------------------------------------------------------- */

static inlay_status make_room(inlay_log *log) {
  size_t held = log->end - log->start;
  if (held < log->capacity) {
    if (log->start) memmove(log->buffer, log->buffer + log->start, held);
  } else {
    if (held > INLAY_MAX_TENSOR_BYTES) return damaged(log, "it does not end"), INLAY_BAD_DATA;
    size_t capacity = held ? 2 * held : FIRST_BUFFER_BYTES;
    char *larger = inlay_allocate(&log->pool.allocator, capacity);
    if (!larger) return inlay_fail_memory(&log->failure);
    if (held) memcpy(larger, log->buffer, held);
    inlay_release(&log->pool.allocator, log->buffer, log->capacity);
    log->buffer = larger;
    log->capacity = capacity;
  }
  log->start = 0;
  log->end = held;
  return INLAY_OK;
}

static void end_stream(inlay_log *log) {
  log->has_ended = true;
  if (log->end == log->start) return;
  inlay_fail(&log->warning, INLAY_BAD_DATA,
             "%.400s: cut off inside the record at byte %" PRIu64 "; left out its %zu bytes",
             log->name, log->offset, log->end - log->start);
}

inlay_log_event inlay_log_next(inlay_log *log, inlay_error *error) {
  if (!log) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the log is NULL"), INLAY_LOG_FAILED;
  while (succeeded(log->failure.status)) {
    if (log->has_ended) return INLAY_LOG_END;
    inlay_log_event event;
    if (log->end > log->start && parse_record(log, &event)) return event;
    if (!succeeded(log->failure.status) || !succeeded(make_room(log))) break;
    ssize_t got = read(log->descriptor, log->buffer + log->end, log->capacity - log->end);
    if (got > 0)
      log->end += (size_t)got;
    else if (got == 0)
      end_stream(log);
    else if (errno == EAGAIN)
      return INLAY_LOG_WAITING;
    else if (errno != EINTR)
      inlay_fail_system(&log->failure, "read the log");
  }
  inlay_fail(error, log->failure.status, "%.400s: %s", log->name, log->failure.message);
  return INLAY_LOG_FAILED;
}

/* ---- The handle ------------------------------------------------------------------------------ */

inlay_log *inlay_log_from_descriptor(int descriptor, const char *name,
                                     const inlay_log_options *options, inlay_error *error) {
  inlay_log_options chosen = INLAY_LOG_OPTIONS_INIT;
  inlay_pool pool;
  if (!succeeded(inlay_read_options(&chosen, sizeof chosen, options, error)) ||
      !succeeded(inlay_start_pool(&pool, chosen.allocator, error)))
    return NULL;
  if (!name) name = "the log";
  inlay_log *log = INLAY_NEW(&pool, inlay_log, 1);
  name = inlay_pool_string(&pool, name, strlen(name));
  if (!log || !name) {
    inlay_pool_free(&pool);
    return inlay_fail_memory(error), NULL;
  }
  *log = (inlay_log){.pool = pool,
                     .context_pool = {.allocator = pool.allocator},
                     .name = name,
                     .descriptor = descriptor,
                     .record = {.context = ""}};
  return log;
}

inlay_log *inlay_log_open(const char *path, const inlay_log_options *options, inlay_error *error) {
  if (!path) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the log's path is NULL"), NULL;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    inlay_fail_system(error, "open the log");
    return inlay_error_prefix(error, "%.400s", path), NULL;
  }
  inlay_log *log = inlay_log_from_descriptor(descriptor, path, options, error);
  if (log)
    log->owns_descriptor = true;
  else
    close(descriptor);
  return log;
}

void inlay_log_free(inlay_log *log) {
  if (!log) return;
  if (log->owns_descriptor) close(log->descriptor);
  inlay_release(&log->pool.allocator, log->buffer, log->capacity);
  json_decref(log->first_line);
  inlay_pool_free(&log->context_pool);
  inlay_pool_free(&log->pool);
}

const inlay_log_header *inlay_log_get_header(const inlay_log *log) {
  return log && log->first_line ? &log->header : NULL;
}

const inlay_log_record *inlay_log_get_record(const inlay_log *log) {
  return log ? &log->record : NULL;
}

const char *inlay_log_warning(const inlay_log *log) {
  return log && *log->warning.message ? log->warning.message : NULL;
}

inlay_status inlay_log_answer(const inlay_log *log, int descriptor, const void *advice,
                              inlay_error *error) {
  if (!log || !advice)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the %s is NULL", log ? "advice" : "log");
  inlay_status status =
      log->header.advice
          ? inlay_write_all(descriptor, advice, inlay_spec_bytes(log->header.advice), INFINITY,
                            error)
          : inlay_fail(error, INLAY_BAD_ARGUMENT, "no header has asked for \"advice\"");
  if (status != INLAY_OK) inlay_error_prefix(error, "%.400s", log->name);
  return status;
}
