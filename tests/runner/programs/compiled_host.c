/* A host with the tests' policy compiled in, as m. It is also built as C++. */
#include <inlay/runner.h>
#include <stdio.h>

#include "m.h"

INLAY_COMPILED_MODEL(m);

int main(void) {
  inlay_spec features[] = {{"slot", INLAY_INT64, 1, {1}, 0},
                           {"weights", INLAY_FLOAT32, 2, {1, 3}, 0},
                           {"spare", INLAY_INT32, 1, {2}, 0}};
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = features;
  options.feature_count = 3;
  options.decision.name = "pick";
  inlay_error error;
  inlay_runner *runner = inlay_runner_create_compiled(&m_model, &options, &error);
  if (inlay_runner_get_kind(runner) != INLAY_RUNNER_COMPILED) return puts(error.message), 1;
  printf("zeroed %s, spare used %d\n", inlay_runner_zeroed_input(runner, 0),
         inlay_runner_feature_is_used(runner, 2));
  ((int32_t *)inlay_runner_feature(runner, 2))[1] = -1;
  ((float *)inlay_runner_feature(runner, 1))[2] = 4;
  for (int64_t *slot = (int64_t *)inlay_runner_feature(runner, 0); *slot < 4; ++*slot) {
    inlay_runner_evaluate(runner, &error);
    const float *pick = (const float *)inlay_runner_last_decision(runner);
    printf(pick ? "%g\n" : "failed with %g\n", pick ? *pick : (double)error.status);
  }
  inlay_runner_free(runner);

  features[0].type = INLAY_FLOAT64;
  features[1].shape[1] = 2;
  options.feed_prefix = "action_";
  options.fetch_prefix = "other_";
  if (!inlay_runner_create_compiled(&m_model, &options, &error)) puts(error.message);
  return 0;
}
