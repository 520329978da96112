/* Writes eviction.tflite, the cache's starting policy: the linear function of the features that
 * best fits the last value of a log, by gradient descent.
 *
 *   cache_dev --log lessons.log --teach && make_eviction lessons.log eviction.tflite */
#include <inlay/log.h>
#include <stdio.h>

#include "support/ops.h"

enum { FEATURES = 3, PASSES = 3 };

/* The last weight is the bias. */
static void learn(double weights[FEATURES + 1], const void *const *values, double rate) {
  double inputs[FEATURES + 1] = {[FEATURES] = 1}, miss = *(const float *)values[FEATURES];
  for (int i = 0; i < FEATURES; i++) inputs[i] = *(const float *)values[i];
  for (int i = 0; i <= FEATURES; i++) miss -= weights[i] * inputs[i];
  for (int i = 0; i <= FEATURES; i++) weights[i] += rate * miss * inputs[i];
}

static bool is_from_the_cache(const inlay_log_header *header) {
  bool fits = header->feature_count == FEATURES + 1;
  for (const inlay_spec *spec = header->features; fits && spec <= header->features + FEATURES;
       spec++)
    fits = spec->type == INLAY_FLOAT32 && inlay_spec_bytes(spec) == sizeof(float);
  return fits;
}

static bool learn_from(const char *path, double weights[FEATURES + 1], double rate) {
  inlay_error error = {.message = "this log is not the cache's"};
  inlay_log *log = inlay_log_open(path, NULL, &error);
  inlay_log_event event = log ? inlay_log_next(log, &error) : INLAY_LOG_FAILED;
  bool ok = event == INLAY_LOG_HEADER && is_from_the_cache(inlay_log_get_header(log));
  while (ok && (event = inlay_log_next(log, &error)) != INLAY_LOG_END) {
    if (event == INLAY_LOG_OBSERVATION) learn(weights, inlay_log_get_record(log)->values, rate);
    ok = event != INLAY_LOG_FAILED;
  }
  if (!ok) fprintf(stderr, "%s\n", error.message);
  inlay_log_free(log);
  return ok;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: make_eviction LOG OUTPUT.tflite\n", stderr);
    return 2;
  }
  double weights[FEATURES + 1] = {0}, rate = 2e-3;
  for (int pass = 0; pass < PASSES; pass++, rate /= 20)
    if (!learn_from(argv[1], weights, rate)) return 1;

  model_builder *builder = builder_create(1);
  subgraph *g = add_subgraph(builder, "main");
  static const char *const names[FEATURES] = {"idle", "hits", "streak"};
  tensor *columns[FEATURES];
  for (int i = 0; i < FEATURES; i++)
    columns[i] = add_input(g, names[i], INLAY_FLOAT32, SHAPE(1, 1));
  add_output(fully_connected(concat((tensors){FEATURES, columns}, 1),
                             add_constant(g, INLAY_FLOAT32, SHAPE(1, FEATURES), weights),
                             add_constant(g, INLAY_FLOAT32, SHAPE(1), weights + FEATURES), false),
             "wait");
  add_signature(g, "serving_default");
  bool saved = builder_save(builder, argv[2]);
  if (!saved) fprintf(stderr, "%s was not written\n", argv[2]);
  builder_free(builder);
  return saved ? 0 : 1;
}
