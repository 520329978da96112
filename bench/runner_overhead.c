/* What a runner adds to a model's own time. runner_overhead.sh builds this, with the model as m. */
#include <inlay/runner.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "m.h"

INLAY_COMPILED_MODEL(m);

/* Where its memory lies moves a model's time by more than a runner does, so each way of calling
 * gets several instances, and the best counts. */
enum { INSTANCES = 24, ROUNDS = 20, CALLS = 200 };

/* Keeps the best round's nanoseconds for one call, since noise only ever adds. */
#define TIME(best, call)                                \
  do {                                                  \
    double start = now();                               \
    for (int i = 0; i < CALLS; i++) (void)(call);       \
    (best) = fmin(best, 1e9 * (now() - start) / CALLS); \
  } while (0)

static void print_row(const char *kind, double alone, double through) {
  printf("%-9s %9.1f %9.1f %+9.1f\n", kind, alone, through, through - alone);
}

typedef struct instance {
  m_state *state;
  inlay_session *session;
  inlay_runner *compiled, *loaded, *reloaded;
} instance;

static bool make_instance(instance *made, const char *path, const char *decision,
                          inlay_error *error) {
  inlay_model *model = inlay_model_open(path, error);
  if (!model || !(made->session = inlay_session_create(model, NULL, error))) return false;
  inlay_spec features[m_INPUT_COUNT + 1];
  for (int i = 0; i < m_INPUT_COUNT; i++) {
    const inlay_tensor *input = inlay_session_input(made->session, i);
    features[i] = (inlay_spec){
        inlay_tensor_name(input), inlay_tensor_type(input), inlay_tensor_rank(input), {0}, 0};
    memcpy(features[i].shape, inlay_tensor_shape(input), features[i].rank * sizeof(int64_t));
  }
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = features;
  options.feature_count = m_INPUT_COUNT;
  options.decision.name = decision;
  if (!(made->state = malloc(sizeof *made->state))) abort();
  m_init(made->state);
  return (made->compiled = inlay_runner_create_compiled(&m_model, &options, error)) &&
         (made->loaded = inlay_runner_create_loaded(path, &options, error)) &&
         (made->reloaded = inlay_runner_create_loaded(path, &options, error)) &&
         inlay_runner_reload(made->reloaded, NULL, error) == INLAY_OK &&
         inlay_runner_evaluate(made->loaded, error);
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: runner_overhead MODEL DECISION\n", stderr), 2;
  inlay_error error;
  static instance instances[INSTANCES];
  for (instance *one = instances; one < instances + INSTANCES; one++)
    if (!make_instance(one, argv[1], argv[2], &error))
      return fprintf(stderr, "%s\n", error.message), 1;
  double best[] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
  for (int round = 0; round < ROUNDS * INSTANCES; round++) {
    const instance *one = &instances[round % INSTANCES];
    TIME(best[0], m_run(one->state));
    TIME(best[1], inlay_runner_evaluate(one->compiled, &error));
    TIME(best[2], inlay_session_run(one->session, &error));
    TIME(best[3], inlay_runner_evaluate(one->loaded, &error));
    TIME(best[4], inlay_runner_evaluate(one->reloaded, &error));
  }
  printf("%-9s %9s %9s %9s\n", "ns", "model", "runner", "added");
  print_row("compiled", best[0], best[1]);
  print_row("loaded", best[2], best[3]);
  print_row("reloaded", best[2], best[4]);
  return 0;
}
