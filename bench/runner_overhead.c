/* What a runner adds to a model's own time. runner_overhead.sh builds this, with the model as m. */
#include <inlay/runner.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "m.h"

INLAY_COMPILED_MODEL(m);

enum { ROUNDS = 300, CALLS = 500 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* Keeps the best round's time for one call, since noise only ever adds. */
#define TIME(best, call)                          \
  do {                                            \
    double start = now();                         \
    for (int i = 0; i < CALLS; i++) (void)(call); \
    (best) = fmin(best, (now() - start) / CALLS); \
  } while (0)

static void print_row(const char *kind, double alone, double through) {
  printf("%-9s %9.1f %9.1f %+9.1f\n", kind, alone, through, through - alone);
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: runner_overhead MODEL DECISION\n", stderr), 2;
  inlay_error error;
  inlay_model *model = inlay_model_open(argv[1], &error);
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  if (!session) return fprintf(stderr, "%s\n", error.message), 1;
  inlay_spec features[m_INPUT_COUNT + 1];
  for (int i = 0; i < m_INPUT_COUNT; i++) {
    const inlay_tensor *input = inlay_session_input(session, i);
    features[i] = (inlay_spec){
        inlay_tensor_name(input), inlay_tensor_type(input), inlay_tensor_rank(input), {0}, 0};
    memcpy(features[i].shape, inlay_tensor_shape(input), features[i].rank * sizeof(int64_t));
  }
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = features;
  options.feature_count = m_INPUT_COUNT;
  options.decision.name = argv[2];
  inlay_runner *compiled = inlay_runner_create_compiled(&m_model, &options, &error);
  inlay_runner *loaded = inlay_runner_create_loaded(argv[1], &options, &error);
  inlay_runner *reloaded = inlay_runner_create_loaded(argv[1], &options, &error);
  if (!compiled || !loaded || !reloaded ||
      inlay_runner_reload(reloaded, NULL, &error) != INLAY_OK ||
      !inlay_runner_evaluate(loaded, &error))
    return fprintf(stderr, "%s\n", error.message), 1;

  static m_state state;
  m_init(&state);
  double best[] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
  for (int round = 0; round < ROUNDS; round++) {
    TIME(best[0], m_run(&state));
    TIME(best[1], inlay_runner_evaluate(compiled, &error));
    TIME(best[2], inlay_session_run(session, &error));
    TIME(best[3], inlay_runner_evaluate(loaded, &error));
    TIME(best[4], inlay_runner_evaluate(reloaded, &error));
  }
  printf("%-9s %9s %9s %9s\n", "ns", "model", "runner", "added");
  print_row("compiled", best[0], best[1]);
  print_row("loaded", best[2], best[3]);
  print_row("reloaded", best[2], best[4]);
  return 0;
}
