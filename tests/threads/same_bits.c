/* same_bits_on_threads [--grain S] CASE...
 *
 * Runs each folder's model.tflite on the samples in its inputs.npz, under each executor at 1, 2 and
 * 4 threads, and compares every bit with the linear executor's on one. The grain is so fine that
 * every step is split, unless it is given. */
#include <inlay/execution.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"
#include "options/model.h"
#include "outputs/results.h"

static bool is_same(const results *a, const results *b) {
  for (size_t i = 0; i < a->output_count; i++) {
    const array *x = &a->outputs[i].values, *y = &b->outputs[i].values;
    if (!shapes_equal(x->shape, y->shape) || array_bytes(x) != array_bytes(y) ||
        memcmp(x->data, y->data, array_bytes(x)) != 0)
      return false;
  }
  return true;
}

static bool compute(const inlay_model *model, const char *folder, int threads,
                    inlay_execution_options how, results *all) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.threads = threads;
  options.execution = &how;
  options.plan_later = true;
  inlay_error error;
  inlay_session *session = inlay_session_create(model, &options, &error);
  if (!session) return FAIL("%s", error.message);
  input_settings in = {.series = true};
  text_list_add(&in.files, format("%s/inputs.npz", folder));
  feed inputs;
  bool ok = feed_load(&inputs, session, &in) &&
            results_compute(all, &inputs, (size_t)inlay_session_output_count(session));
  inlay_session_free(session);
  return ok;
}

static bool check_case(const char *folder, double grain) {
  inlay_error error;
  inlay_model *model = inlay_model_open(format("%s/model.tflite", folder), &error);
  if (!model) return FAIL("%s", error.message);
  inlay_execution_options how = INLAY_EXECUTION_OPTIONS_INIT;
  results plain, other;
  bool ok = compute(model, folder, 1, how, &plain);
  for (how.grain = grain; ok && inlay_executor_name(how.executor); how.executor++)
    for (int threads = 1; ok && threads <= 4; threads *= 2)
      ok = compute(model, folder, threads, how, &other) &&
           (is_same(&plain, &other) || FAIL("%s differs under the %s executor on %d threads",
                                            folder, inlay_executor_name(how.executor), threads));
  inlay_model_free(model);
  release_all();
  return ok;
}

int main(int argc, char **argv) {
  bool has_grain = argc > 2 && strcmp(argv[1], "--grain") == 0;
  int first = has_grain ? 3 : 1, same = 0;
  for (int i = first; i < argc; i++)
    same += check_case(argv[i], has_grain ? strtod(argv[2], NULL) : 1e-9);
  printf("%d of %d cases give the same bits\n", same, argc - first);
  return same == argc - first && same ? EXIT_SUCCESS : EXIT_FAILURE;
}
