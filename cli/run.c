/* inlay run: computes a model's outputs. */
#include <stdlib.h>

#include "model.h"
#include "outputs/save.h"
#include "outputs/show.h"

enum { DEFAULT_TOP = 5 };

typedef struct output_settings {
  const char *path;
  bool json, csv, dequantize;
  class_ranking ranking;
} output_settings;

#define FIELD(name) offsetof(output_settings, name)

static const option output_options[] = {
    {"outputs", "FILE", parse_results_path, FIELD(path),
     "Write the outputs to .npz, .csv or .json"},
    {"json", NULL, parse_flag, FIELD(json), "Print the outputs as JSON"},
    {"csv", NULL, parse_flag, FIELD(csv), "Print the outputs as CSV, a row for each sample"},
    {"dequantize", NULL, parse_flag, FIELD(dequantize),
     "Give real numbers for quantized outputs, not their stored integers"},
    {"labels", "FILE", parse_text, FIELD(ranking.labels_path),
     "Print the top classes, named by the lines of FILE"},
    {"top", "N", parse_count, FIELD(ranking.top),
     "Print the top N classes (default with labels: 5)"},
    {0},
};

static bool run_session(inlay_session *session, const input_settings *in, output_settings *out) {
  feed inputs;
  results all;
  if (!feed_load(&inputs, session, in)) return false;
  if (out->ranking.labels_path && !read_labels(&out->ranking, session)) return false;
  if (!results_compute(&all, &inputs)) return false;
  if (out->dequantize) results_dequantize(&all);
  if (out->path && !save_results(out->path, &all)) return false;

  if (out->json) {
    write_results_json(stdout, &all);
  } else if (out->csv) {
    write_results_csv(stdout, &all);
  } else if (!out->path || out->ranking.top) {
    show_results(&all, &out->ranking);
  }
  return true;
}

static int run_main(char **arguments) {
  input_settings in = {0};
  output_settings out = {0};
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  const option_group groups[] = {{input_options, &in},
                                 {output_options, &out},
                                 {plan_options, &options},
                                 {running_options, &options},
                                 {0}};
  int status;
  const char *path = parse_arguments(&run_command, groups, arguments, &status);
  if (!path) return status;
  if (out.ranking.labels_path && !out.ranking.top) out.ranking.top = DEFAULT_TOP;
  if (out.json + out.csv + (out.ranking.top > 0) > 1)
    return usage_error(&run_command, "choose one of --json, --csv, and --labels or --top");

  loaded_model loaded;
  if (!load_model(&loaded, path, NULL, &options)) return EXIT_FAILURE;
  bool ok = run_session(loaded.session, &in, &out);
  unload_model(&loaded);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command run_command = {
    .name = "run",
    .operand = "MODEL",
    .summary = "Compute a model's outputs",
    .examples =
        "  inlay run model.tflite --input x=0.5,1,2 --input count=3\n"
        "  inlay run classifier.tflite --input cat.jpg --scale -1..1 --labels labels.txt\n"
        "  inlay run policy.tflite --inputs samples.csv --outputs decisions.csv\n",
    .main = run_main,
};
