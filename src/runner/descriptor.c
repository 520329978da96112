#include "runner/descriptor.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/threads.h"

inlay_status inlay_fail_system(inlay_error *error, const char *action) {
  if (errno == EPIPE)
    return inlay_fail(error, INLAY_IO_ERROR, "the other process has gone; see why it ended");
  return inlay_fail(error, INLAY_IO_ERROR, "cannot %s: %s", action,
                    inlay_system_reason(errno).text);
}

double inlay_deadline(double seconds) { return seconds > 0 ? inlay_now() + seconds : INFINITY; }

bool inlay_is_past(double deadline) { return inlay_now() >= deadline; }

inlay_status inlay_wait(struct pollfd *descriptors, int count, double deadline,
                        inlay_error *error) {
  enum { LONGEST_WAIT_MS = 1000000 };
  do {
    double milliseconds = fmin(fmax(1e3 * (deadline - inlay_now()) + 1, 0), LONGEST_WAIT_MS);
    int ready = poll(descriptors, (nfds_t)count, (int)milliseconds);
    if (ready > 0) return INLAY_OK;
    if (ready < 0 && errno != EINTR) return inlay_fail_system(error, "wait");
  } while (!inlay_is_past(deadline));
  return inlay_fail(error, INLAY_IO_ERROR,
                    "the other process did not answer in time; check it, or raise answer_seconds");
}

/* A library may not change how the process handles a signal. So this thread blocks SIGPIPE for the
 * call, and then takes the one that the call raised. */
static ssize_t write_without_signal(int descriptor, const void *data, size_t bytes) {
  sigset_t pipe_only, before, pending;
  sigemptyset(&pipe_only);
  sigaddset(&pipe_only, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_only, &before);
  bool was_pending =
      sigismember(&before, SIGPIPE) && sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE);
  ssize_t written = write(descriptor, data, bytes);
  int cause = errno;
  /* A write that was under way when the reader left raises it too, and returns a count. */
  if (written != (ssize_t)bytes && !was_pending)
    sigtimedwait(&pipe_only, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = cause;
  return written;
}

inlay_status inlay_write_all(int descriptor, const void *data, size_t bytes, double deadline,
                             inlay_error *error) {
  for (size_t done = 0; done < bytes;) {
    ssize_t written = write_without_signal(descriptor, (const char *)data + done, bytes - done);
    if (written >= 0)
      done += (size_t)written;
    else if (errno == EAGAIN)
      INLAY_TRY(inlay_wait(&(struct pollfd){descriptor, POLLOUT, 0}, 1, deadline, error));
    else if (errno != EINTR)
      return inlay_fail_system(error, "write");
  }
  return INLAY_OK;
}
