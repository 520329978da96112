#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/report.h"

extern char **environ;

void add_words(text_list *list, const char *const *words) {
  while (*words) text_list_add(list, *words++);
}

/* Returns 0 and sets `*status` as waitpid() does, or returns why the program did not run. */
static int spawn_and_wait(text_list words, int output, bool quiet, int *status) {
  char **arguments = allocate(words.count + 1, sizeof *arguments);
  memcpy(arguments, words.items, words.count * sizeof *arguments);
  posix_spawn_file_actions_t actions;
  if (posix_spawn_file_actions_init(&actions) ||
      posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
      (quiet &&
       posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)))
    exit_out_of_memory();
  pid_t child;
  int cause = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  while (!cause && waitpid(child, status, 0) < 0)
    if (errno != EINTR) cause = errno;
  return cause;
}

bool run_program(text_list words) {
  const char *program = words.items[0];
  int status, cause = spawn_and_wait(words, STDERR_FILENO, false, &status);
  if (cause) return FAIL("cannot run %s: %s", program, strerror(cause));
  if (WIFSIGNALED(status)) return FAIL("%s was stopped: %s", program, strsignal(WTERMSIG(status)));
  return status == 0 || FAIL("%s failed with status %d", program, WEXITSTATUS(status));
}

char *ask_program(text_list words) {
  FILE *output = tmpfile();
  if (!output) return NULL;
  char line[4096];
  int status;
  bool answered = spawn_and_wait(words, fileno(output), true, &status) == 0 && status == 0 &&
                  fseek(output, 0, SEEK_SET) == 0 && fgets(line, sizeof line, output);
  fclose(output);
  return answered ? format("%.*s", (int)strcspn(line, "\r\n"), line) : NULL;
}
