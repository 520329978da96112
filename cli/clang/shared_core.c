#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */
#include "clang/shared_core.h"

#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

#define MOMENT_SECONDS 0.05

struct shared_core {
  pid_t compiler;
  cpu_set_t own_cores, compilers_cores;
  bool is_shared;
  double until;
};

shared_core *shared_core_create(pid_t compiler) {
  shared_core *self = allocate(1, sizeof *self);
  self->compiler = compiler;
  return self;
}

/* The first line of a file about the process's main thread. */
static bool read_about(pid_t id, const char *name, char *line, int size) {
  snprintf(line, size, "/proc/%d/task/%d/%s", id, id, name);
  FILE *file = fopen(line, "re");
  if (!file) return false;
  if (!fgets(line, size, file)) *line = '\0';
  fclose(file);
  return true;
}

/* -1 for a driver or a wrapper, which would pass its one core on to what it starts next. */
static int core_of(pid_t compiler) {
  enum { FIELDS_FROM_NAME_TO_CORE = 37 };
  char line[1024];
  if (!read_about(compiler, "children", line, sizeof line) || *line ||
      !read_about(compiler, "stat", line, sizeof line))
    return -1;
  const char *field = strrchr(line, ')');
  for (int i = 0; field && i < FIELDS_FROM_NAME_TO_CORE; i++) field = strchr(field + 1, ' ');
  return field ? (int)strtol(field, NULL, 10) : -1;
}

void share_core(shared_core *self) {
  if (self->is_shared || clock_seconds() < self->until) return;
  self->until = clock_seconds() + MOMENT_SECONDS;
  const int core = core_of(self->compiler);
  cpu_set_t one;
  if (core < 0 || sched_getaffinity(0, sizeof one, &self->own_cores) != 0 ||
      sched_getaffinity(self->compiler, sizeof one, &self->compilers_cores) != 0)
    return;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  self->is_shared = sched_setaffinity(self->compiler, sizeof one, &one) == 0;
  if (self->is_shared) sched_setaffinity(0, sizeof one, &one);
}

double review_shared_core(shared_core *self) {
  if (!self->is_shared) return INFINITY;
  const double left = self->until - clock_seconds();
  if (left > 0) return left;
  sched_setaffinity(self->compiler, sizeof self->compilers_cores, &self->compilers_cores);
  sched_setaffinity(0, sizeof self->own_cores, &self->own_cores);
  self->is_shared = false;
  return INFINITY;
}

void shared_core_free(shared_core *self) {
  if (self->is_shared) sched_setaffinity(0, sizeof self->own_cores, &self->own_cores);
  release(self);
}
