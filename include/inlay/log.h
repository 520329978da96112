/* Writing and reading LLVM's training log. The questions of the pipe protocol have the same format,
 * so the reader also serves a process that answers them. docs/runner.md describes the bytes.
 *
 * The rules at the top of inlay.h hold here. A handle is for one thread at a time. Nothing here
 * raises SIGPIPE. */
#ifndef INLAY_LOG_H
#define INLAY_LOG_H

#include <inlay/runner.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Writing --------------------------------------------------------------------------------- */

/* Each observation holds a runner's features, its extra outputs, the host's notes and the decision.
 * Their names must differ. The format has floats of 32 and 64 bits and integers; a bool is logged
 * as uint8. */
typedef struct inlay_logger inlay_logger;

typedef struct inlay_logger_options {
  size_t size;
  /* Copied. Values for the log that are no features, such as what a heuristic would decide. */
  const inlay_spec *notes;
  int note_count;
  inlay_spec reward; /* Copied. With no name, the log has no rewards. */
} inlay_logger_options;

#define INLAY_LOGGER_OPTIONS_INIT \
  {sizeof(inlay_logger_options), NULL, 0, {NULL, INLAY_TYPE_UNKNOWN, 0, {0}, 0}}

/* Starts a log at `path`, in place of any file there. It borrows `runner`, which must outlive it.
 * NULL `options` selects the defaults. On failure returns NULL. End with inlay_logger_close(). */
INLAY_API inlay_logger *inlay_logger_create(const char *path, const inlay_runner *runner,
                                            const inlay_logger_options *options,
                                            inlay_error *error);

/* The elements of a note. They start as zeros, and the pointer never changes. */
INLAY_API void *inlay_logger_note(const inlay_logger *logger, int index);

/* Names, in UTF-8, what the next observations are about; at first that is "default". Each context
 * numbers its own observations. One that gets none leaves no trace. */
INLAY_API inlay_status inlay_logger_set_context(inlay_logger *logger, const char *name,
                                                inlay_error *error);

/* Logs the features and notes as they now stand, with `decision`, which is the host's own or NULL
 * for the runner's last. Extra outputs come from the last evaluation, so they need one. */
INLAY_API inlay_status inlay_logger_observe(inlay_logger *logger, const void *decision,
                                            inlay_error *error);

/* Gives the latest observation its reward, once. An observation that has none by the time of the
 * next, or of closing, gets zeros. */
INLAY_API inlay_status inlay_logger_reward(inlay_logger *logger, const void *reward,
                                           inlay_error *error);

/* Up to 64 KiB wait in memory, which a crash would lose. This hands them to the system. */
INLAY_API inlay_status inlay_logger_flush(inlay_logger *logger, inlay_error *error);

/* Flushes and frees, even on failure. After a write has failed every later one does, and so does
 * this, so a host may check only here. */
INLAY_API inlay_status inlay_logger_close(inlay_logger *logger, inlay_error *error);

/* ---- Reading --------------------------------------------------------------------------------- */

/* It holds one record at a time, however long the log is. */
typedef struct inlay_log inlay_log;

typedef struct inlay_log_options {
  size_t size;
  const inlay_allocator *allocator; /* Copied. NULL selects the C library's. */
} inlay_log_options;

#define INLAY_LOG_OPTIONS_INIT {sizeof(inlay_log_options), NULL}

/* Reads nothing yet. NULL `options` selects the defaults. On failure returns NULL. Release with
 * inlay_log_free(). */
INLAY_API inlay_log *inlay_log_open(const char *path, const inlay_log_options *options,
                                    inlay_error *error);

/* The same for a descriptor, which is borrowed and need not block. Errors call it `name`. A named
 * pipe reads as ended until its writer has opened it, so wait for poll() before the first read. */
INLAY_API inlay_log *inlay_log_from_descriptor(int descriptor, const char *name,
                                               const inlay_log_options *options,
                                               inlay_error *error);

INLAY_API void inlay_log_free(inlay_log *log);

typedef enum inlay_log_event {
  INLAY_LOG_FAILED = 0,  /* The stream is damaged or cannot be read. It stays so. */
  INLAY_LOG_HEADER = 1,  /* Comes first, and again, unchanged, where streams were joined. */
  INLAY_LOG_CONTEXT = 2, /* The record has a new context. */
  INLAY_LOG_OBSERVATION = 3,
  INLAY_LOG_WAITING = 4, /* No whole record has come yet. Call again once poll() sees more. */
  INLAY_LOG_END = 5      /* See inlay_log_warning(). An empty stream ends with no header. */
} inlay_log_event;

/* Reads the next whole record. It waits for no byte past that, so it suits a conversation. */
INLAY_API inlay_log_event inlay_log_next(inlay_log *log, inlay_error *error);

/* The two structs below belong to the reader. A later release may add fields at their ends. */

typedef struct inlay_log_header {
  const inlay_spec *features; /* In a training log the last is the decision. */
  int feature_count;
  const inlay_spec *reward; /* NULL if there are none. */
  const inlay_spec *advice; /* The answer that a question expects. NULL in a training log. */
  size_t payload_bytes;     /* Of all the features together. */
} inlay_log_header;

typedef struct inlay_log_record {
  const char *context; /* "" after a header. */
  /* The rest are those of the latest observation. */
  int64_t number;
  const void *const *values; /* For each feature, aligned for its type. */
  const void *reward;
  const void *payload; /* The features end to end, as they came, and not aligned. */
} inlay_log_record;

/* NULL until INLAY_LOG_HEADER. */
INLAY_API const inlay_log_header *inlay_log_get_header(const inlay_log *log);

/* What the last call of inlay_log_next() read, which lasts until the next. */
INLAY_API const inlay_log_record *inlay_log_get_record(const inlay_log *log);

/* After INLAY_LOG_END: NULL, or if the stream was cut off inside a record, one line that says so.
 * An observation is whole only with its reward. */
INLAY_API const char *inlay_log_warning(const inlay_log *log);

/* Answers the latest question: writes all the bytes of `advice`, as the header describes it, to
 * `descriptor`. Fails if the process that asked has gone. */
INLAY_API inlay_status inlay_log_answer(const inlay_log *log, int descriptor, const void *advice,
                                        inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
