/* timer.h for a model that libinlay loads. */
#include <inlay/inlay.h>
#include <stdlib.h>

#include "../clock.h"
#include "timer.h"

struct timer {
  inlay_model *model;
  inlay_session *session;
};

timer *timer_open(const char *path, int threads) {
  timer *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = threads;
  self->model = inlay_model_open(path, NULL);
  if (self->model) self->session = inlay_session_create(self->model, &options, NULL);
  if (self->session) return self;
  timer_close(self);
  return NULL;
}

void timer_close(timer *self) {
  inlay_session_free(self->session);
  inlay_model_free(self->model);
  free(self);
}

void *timer_input(timer *self, const char *name) {
  int index = inlay_session_input_index(self->session, name);
  return inlay_tensor_data(inlay_session_input(self->session, index));
}

const void *timer_output(timer *self, const char *name) {
  int index = inlay_session_output_index(self->session, name);
  return inlay_tensor_data(inlay_session_output(self->session, index));
}

double timer_run(timer *self) {
  double start = now();
  return inlay_session_run(self->session, NULL) == INLAY_OK ? now() - start : -1;
}
