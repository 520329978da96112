/* timer.h for a model that `inlay compile` has written as m. */
#include <stdlib.h>

#include "../clock.h"
#include "m.h"
#include "timer.h"

struct timer {
  m_state state;
};

timer *timer_open(const char *path, int threads) {
  (void)path, (void)threads;
  timer *self = malloc(sizeof *self);
  if (self) m_init(&self->state);
  return self;
}

void timer_close(timer *self) { free(self); }

void *timer_input(timer *self, const char *name) {
  return m_input(&self->state, m_input_index(name));
}

const void *timer_output(timer *self, const char *name) {
  return m_output(&self->state, m_output_index(name));
}

double timer_run(timer *self) {
  double start = now();
  return m_run(&self->state) == 0 ? now() - start : -1;
}
