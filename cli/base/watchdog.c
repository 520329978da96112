#include "base/watchdog.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/text.h"

static _Atomic(const char *) last_words, draft;

static void end_process(int signal_number) {
  (void)signal_number;
  const char *line = last_words, *path = draft;
  if (path) unlink(path);
  (void)!write(STDERR_FILENO, line, strlen(line));
  _exit(EXIT_FAILURE);
}

static void set_alarm(double seconds) {
  double whole, part = modf(fmin(seconds, INT32_MAX), &whole);
  struct itimerval timer = {.it_value = {(time_t)whole, (suseconds_t)(part * 1e6)}};
  setitimer(ITIMER_REAL, &timer, NULL);
}

void start_watchdog(double seconds, const char *message) {
  last_words = format("inlay: %s\n", printable(message));
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_process}, NULL);
  set_alarm(seconds);
}

void stop_watchdog(void) { set_alarm(0); }

void watch_draft(const char *path) { draft = path; }
