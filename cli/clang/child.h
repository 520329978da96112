/* A compiler that cannot outlive this process, however that ends. One runs at a time. */
#ifndef CLI_CLANG_CHILD_H
#define CLI_CLANG_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

typedef struct child_command {
  text_list words;
  const char *directory; /* NULL for this one. */
  /* Files for its standard output and error. With `output`, it reads nothing. NULL shares ours. */
  const char *output, *errors;
} child_command;

typedef struct child {
  pid_t id;
  int lifeline;
  int ended, interrupted; /* For poll(): it may have ended; we have been told to stop. */
  sigset_t old_mask;
} child;

/* Holds back the signals that would stop this process, so that it can clean up first. They still
 * stop a child. Returns the mask to restore. */
sigset_t hold_interrupts(void);

/* Holds them until child_release(). */
bool child_prepare(child *self);

/* A program that cannot run says so and ends with 127, as in a shell. */
bool child_start(child *self, const child_command *command);

/* Sets `*status` as waitpid() does, if it has ended. */
bool child_has_ended(child *self, int *status);

/* Stops whatever still runs, the programs that it started included. */
void child_stop(child *self);

/* A signal that was held back takes effect here. */
void child_release(child *self);

#endif
