/* inlay bench: measures a model's time and memory. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/report.h"
#include "bench/findings.h"
#include "commands.h"
#include "execution/execution.h"
#include "options/tensorflow.h"

typedef struct bench_settings {
  bench_budget budget;
  bool profile, json;
} bench_settings;

#define FIELD(name) offsetof(bench_settings, name)

static const option bench_options[] = {
    {"seconds", "S", parse_seconds, FIELD(budget.seconds), "How long to measure (default: 1)"},
    {"runs", "N", parse_count, FIELD(budget.runs), "Measure exactly N runs instead"},
    {"profile", NULL, parse_flag, FIELD(profile), "Also show each step's time and GFLOP/s"},
    {"json", NULL, parse_flag, FIELD(json), "Print JSON"},
    {0},
};

static void *counted_allocate(void *context, size_t bytes, size_t alignment) {
  findings *found = context;
  void *memory;
  if (posix_memalign(&memory, alignment < sizeof(void *) ? sizeof(void *) : alignment, bytes) != 0)
    return NULL;
  found->heap_bytes += bytes;
  if (found->heap_bytes > found->peak_heap_bytes) found->peak_heap_bytes = found->heap_bytes;
  return memory;
}

static void counted_release(void *context, void *memory, size_t bytes) {
  ((findings *)context)->heap_bytes -= bytes;
  free(memory);
}

/* Floats get values from 0 to 1, which suit a log or a root, and quantized inputs get 0 to
 * 127. Other integers may be indices or sizes, so they stay zero. */
static void fill_at_random(inlay_session *session, uint64_t seed) {
  for (int input = 0; input < inlay_session_input_count(session); input++) {
    const inlay_tensor *tensor = inlay_session_input(session, input);
    inlay_type type = inlay_tensor_type(tensor);
    bool is_float = kind_of(type) == KIND_FLOAT || kind_of(type) == KIND_COMPLEX;
    if (!is_float && !inlay_tensor_quantization(tensor)) continue;
    for (size_t i = 0; i < inlay_tensor_count(tensor); i++) {
      seed = seed * 6364136223846793005u + 1442695040888963407u; /* Knuth's generator. */
      number value = is_float ? number_of_real((double)((seed >> 40) + 1) * 0x1p-24)
                              : number_of_integer((int64_t)(seed >> 57));
      number_store(type, inlay_tensor_data(tensor), i, value);
    }
  }
}

static bool measure(findings *found, input_settings in, const bench_settings *settings,
                    execution_settings *how, uint64_t seed) {
  bool is_given = in.files.count || in.assignments.count, is_random = !is_given && !in.zeros;
  found->inputs = is_given ? "given" : is_random ? "random" : "zeros";
  in.zeros |= is_random;
  feed inputs;
  if (!feed_load(&inputs, found->loaded.session, &in)) return false;
  if (!inputs.sample_count) return FAIL("the inputs hold no samples, so there is nothing to time");
  if (is_random) fill_at_random(inputs.session, seed);
  found->sample_count = inputs.sample_count;
  /* Observers would slow the timed runs, so they get runs of their own. */
  return finish_runs(
      how,
      control_runs(how, inlay_session_execution(inputs.session)) &&
          measure_latency(&inputs, settings->budget, &found->latency) &&
          measure_work(&inputs, found->latency.runs, &found->work) &&
          (!settings->profile || measure_steps(&inputs, settings->budget, &found->step_seconds)) &&
          (!wants_records(how) || (record_runs(how) && run_each_sample(&inputs))));
}

static int bench_main(char **arguments) {
  bench_settings settings = {.budget.seconds = 1};
  input_settings in = {0};
  execution_settings how = EXECUTION_SETTINGS_INIT;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  const option_group groups[] = {{bench_options, &settings},
                                 {input_options, &in},
                                 {plan_options, &options},
                                 {tensorflow_options, &options},
                                 {execution_options, &how},
                                 {running_options, &options},
                                 {0}};
  int status;
  const char *path = parse_arguments(&bench_command, groups, arguments, &status);
  if (!path) return status;
  if (!check_execution_settings(&bench_command, &how)) return EXIT_USAGE;

  options.threads = how.threads;
  options.execution = &how.options;
  findings found = {.path = path, .threads = how.threads, .executor = how.options.executor};
  const inlay_allocator allocator = {counted_allocate, counted_release, &found};
  guard_timeout(&how, path);
  double start = clock_seconds();
  if (!load_model(&found.loaded, path, &allocator, &options)) return EXIT_FAILURE;
  found.load_seconds = clock_seconds() - start;
  bool ok = measure(&found, in, &settings, &how, options.seed);
  if (ok) (settings.json ? print_findings_json : print_findings_text)(&found);
  unload_model(&found.loaded);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command bench_command = {
    .name = "bench",
    .operand = "MODEL",
    .summary = "Measure a model's load time, latency and memory",
    .examples =
        "  inlay bench model.tflite --profile\n"
        "  inlay bench policy.tflite --inputs recorded.npz --series --json\n",
    .main = bench_main,
};
