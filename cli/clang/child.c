#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for F_SETSIG */
#include "clang/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/report.h"

enum { CANNOT_RUN = 127, GRACE_MILLISECONDS = 1000 };

/* Those that this process ignores, as under nohup, are left out. */
static sigset_t set_of(const int *signals) {
  sigset_t set;
  sigemptyset(&set);
  for (struct sigaction action; *signals; signals++)
    if (sigaction(*signals, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&set, *signals);
  return set;
}

static sigset_t interrupts(void) { return set_of((const int[]){SIGINT, SIGTERM, SIGHUP, 0}); }

sigset_t hold_interrupts(void) {
  sigset_t held = interrupts(), old;
  sigprocmask(SIG_BLOCK, &held, &old);
  return old;
}

static int watch(sigset_t set) {
  sigprocmask(SIG_BLOCK, &set, NULL);
  return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool child_prepare(child *self) {
  *self = (child){.lifeline = -1, .old_mask = hold_interrupts()};
  signal(SIGCHLD, SIG_DFL);
  self->ended = watch(set_of((const int[]){SIGCHLD, 0}));
  self->interrupted = watch(interrupts());
  return (self->ended >= 0 && self->interrupted >= 0) ||
         FAIL("cannot watch for signals: %s", strerror(errno));
}

static bool redirect(int descriptor, const char *path, int mode) {
  if (!path) return true;
  int file = open(path, mode | O_CLOEXEC, 0600);
  return file >= 0 && dup2(file, descriptor) >= 0;
}

/* When the pipe's other end closes, the kernel itself signals the group. So even SIGKILL, which
 * leaves us no time to act, stops the driver and each cc1 under it. */
static bool hold_lifeline(int lifeline) {
  return setpgid(0, 0) == 0 && fcntl(lifeline, F_SETOWN, -getpid()) == 0 &&
         fcntl(lifeline, F_SETSIG, SIGTERM) == 0 && fcntl(lifeline, F_SETFL, O_ASYNC) == 0 &&
         fcntl(lifeline, F_SETFD, 0) == 0;
}

_Noreturn static void become(child_command command, int lifeline) {
  signal(SIGTERM, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  /* Outside the terminal's group, using the terminal would otherwise suspend it for good. */
  signal(SIGTTIN, SIG_IGN);
  signal(SIGTTOU, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  text_list_add(&command.words, NULL);
  const int writing = O_WRONLY | O_CREAT | O_TRUNC;
  if (hold_lifeline(lifeline) && redirect(STDERR_FILENO, command.errors, writing) &&
      redirect(STDOUT_FILENO, command.output, writing) &&
      redirect(STDIN_FILENO, command.output ? "/dev/null" : NULL, O_RDONLY) &&
      (!command.directory || chdir(command.directory) == 0))
    execvp(command.words.items[0], (char *const *)command.words.items);
  report("cannot run %s%s%s: %s", command.words.items[0], command.directory ? " in " : "",
         command.directory ? command.directory : "", strerror(errno));
  _exit(CANNOT_RUN);
}

bool child_start(child *self, const child_command *command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return FAIL("cannot make a pipe: %s", strerror(errno));
  self->lifeline = ends[1];
  pid_t id = fork();
  if (id == 0) become(*command, ends[0]);
  int cause = errno;
  close(ends[0]);
  if (id < 0) return FAIL("cannot run %s: %s", command->words.items[0], strerror(cause));
  self->id = id;
  return true;
}

bool child_has_ended(child *self, int *status) {
  struct signalfd_siginfo notice;
  while (read(self->ended, &notice, sizeof notice) > 0) {
  }
  if (waitpid(self->id, status, WNOHANG) != self->id) return false;
  self->id = 0;
  return true;
}

/* SIGTERM comes first, which lets clang remove a half-written output. */
void child_stop(child *self) {
  close(self->lifeline);
  self->lifeline = -1;
  int status;
  struct pollfd ended = {self->ended, POLLIN, 0};
  while (self->id && !child_has_ended(self, &status))
    if (poll(&ended, 1, GRACE_MILLISECONDS) == 0) kill(-self->id, SIGKILL);
}

void child_release(child *self) {
  close(self->ended);
  close(self->interrupted);
  sigprocmask(SIG_SETMASK, &self->old_mask, NULL);
}
