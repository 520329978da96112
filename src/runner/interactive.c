/* The runner that asks another process, in LLVM's pipe protocol. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/descriptor.h"
#include "runner/runner.h"
#include "runner/stream.h"

typedef struct interactive {
  inlay_stream questions;
  bool has_inbound;
  int inbound;
  char *answer;
} interactive;

/* Reading a pipe that no writer has opened yet would look like its end, so this waits first. A
 * process that dies before it opens that pipe shows on the other. */
static inlay_status hear(const interactive *self, size_t bytes, inlay_error *error) {
  for (size_t done = 0; done < bytes;) {
    struct pollfd pipes[] = {{self->inbound, POLLIN, 0}, {self->questions.descriptor, 0, 0}};
    INLAY_TRY(inlay_wait(pipes, 2, self->questions.deadline, error));
    ssize_t got = read(self->inbound, self->answer + done, bytes - done);
    if (got > 0)
      done += (size_t)got;
    else if (got == 0 || (errno == EAGAIN && pipes[1].revents))
      return inlay_fail(error, INLAY_IO_ERROR,
                        "the other process has gone, after %zu of an answer's %zu bytes; see why "
                        "it ended",
                        done, bytes);
    else if (errno != EAGAIN && errno != EINTR)
      return inlay_fail_system(error, "read the answer");
  }
  return INLAY_OK;
}

static const void *evaluate(inlay_runner *runner, inlay_error *error) {
  interactive *self = runner->own;
  inlay_stream *out = &self->questions;
  out->deadline = inlay_deadline(runner->options.answer_seconds);
  inlay_stream_put_observation(out);
  for (int i = 0; i < runner->feature_count; i++)
    inlay_stream_put(out, runner->features[i].data, inlay_spec_bytes(&runner->features[i].spec));
  inlay_stream_put(out, "\n", 1);
  if (inlay_stream_flush(out, NULL) == INLAY_OK)
    hear(self, inlay_spec_bytes(&runner->decision.spec), &out->failure);
  return inlay_stream_status(out, error) == INLAY_OK ? self->answer : NULL;
}

static inlay_status set_context(inlay_runner *runner, const char *name, inlay_error *error) {
  inlay_stream *out = &((interactive *)runner->own)->questions;
  INLAY_TRY(inlay_stream_set_context(out, name, error));
  out->deadline = inlay_deadline(runner->options.answer_seconds);
  inlay_stream_put_context(out);
  return inlay_stream_flush(out, error);
}

static void release(inlay_runner *runner) {
  interactive *self = runner->own;
  inlay_stream_close(&self->questions);
  if (self->has_inbound) close(self->inbound);
}

/* Opening a pipe to write fails until it has a reader, and no call waits for that with a limit. */
static inlay_status open_outbound(const interactive *self, double seconds, int *descriptor,
                                  inlay_error *error) {
  const char *path = self->questions.path;
  /* If answers come through a pipe, nobody would read a plain file of questions. */
  struct stat facts;
  int create = fstat(self->inbound, &facts) == 0 && S_ISFIFO(facts.st_mode) ? 0 : O_CREAT;
  for (double deadline = inlay_deadline(seconds); !inlay_is_past(deadline);) {
    *descriptor = open(path, O_WRONLY | create | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (*descriptor >= 0) return INLAY_OK;
    if (errno != ENXIO && errno != EINTR) return inlay_fail_system(error, "open it for questions");
    struct pollfd hangup = {self->inbound, 0, 0};
    if (poll(&hangup, 1, 1) > 0) return errno = EPIPE, inlay_fail_system(error, "open it");
  }
  return inlay_fail(error, INLAY_IO_ERROR,
                    "no process opened the pipe within %g seconds; start the one that answers, or "
                    "raise connect_seconds",
                    seconds);
}

static inlay_status start(inlay_runner *runner, const char *outbound, const char *inbound,
                          inlay_error *error) {
  interactive *self = runner->own;
  const inlay_runner_options *options = &runner->options;
  if (!outbound || !inbound) return inlay_fail(error, INLAY_BAD_ARGUMENT, "a pipe's path is NULL");
  INLAY_TRY(inlay_require_decision_type(runner, error));
  INLAY_TRY(inlay_stream_prepare(&self->questions, &runner->pool, outbound, options->features,
                                 options->feature_count, "advice", &runner->decision.spec, error));
  self->answer = inlay_spec_zeros(&runner->pool, &runner->decision.spec);
  if (!self->answer) return inlay_fail_memory(error);

  self->inbound = open(inbound, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  self->has_inbound = self->inbound >= 0;
  if (!self->has_inbound) {
    inlay_fail_system(error, "open it for answers");
    inlay_error_append(error, "; make both pipes first, with mkfifo");
    return inlay_error_prefix(error, "%.400s", inbound), INLAY_IO_ERROR;
  }
  int descriptor = -1;
  inlay_status status = open_outbound(self, options->connect_seconds, &descriptor, error);
  if (status != INLAY_OK) return inlay_error_prefix(error, "%.400s", outbound), status;
  self->questions.deadline = inlay_deadline(options->answer_seconds);
  return inlay_stream_open(&self->questions, descriptor, error);
}

inlay_runner *inlay_runner_create_interactive(const char *outbound, const char *inbound,
                                              const inlay_runner_options *options,
                                              inlay_error *error) {
  static const inlay_runner_calls calls = {INLAY_RUNNER_INTERACTIVE, evaluate, set_context,
                                           release};
  inlay_runner *runner = inlay_runner_begin(&calls, sizeof(interactive), options, error);
  if (!runner) return NULL;
  return inlay_runner_finish(runner, start(runner, outbound, inbound, error), error);
}
