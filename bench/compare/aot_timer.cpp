// timer.h for the class that `aot_compile_cpu` has written, whether inlay's or XLA's.
#include <string>

#include "../clock.h"
#include "model.h"
#include "timer.h"

struct timer {
  Model model;
};

timer *timer_open(const char *, int) { return new timer; }

void timer_close(timer *self) { delete self; }

void *timer_input(timer *self, const char *name) {
  const int index = self->model.LookupArgIndex(std::string("feed_") + name);
  return index < 0 ? nullptr : self->model.arg_data(index);
}

const void *timer_output(timer *self, const char *name) {
  return self->model.result_data(self->model.LookupResultIndex(std::string("fetch_") + name));
}

double timer_run(timer *self) {
  const double start = now();
  return self->model.Run() ? now() - start : -1;
}
