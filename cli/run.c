/* inlay run: computes a model's outputs. */
#include <inlay/inspect.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "commands.h"
#include "execution/execution.h"
#include "options/model.h"
#include "options/tensorflow.h"
#include "outputs/save.h"
#include "outputs/show.h"

enum { DEFAULT_TOP = 5 };

typedef struct output_settings {
  const char *path, *dump_path;
  bool json, csv, dequantize;
  class_ranking ranking;
} output_settings;

#define FIELD(name) offsetof(output_settings, name)

static const char *parse_dump_path(const char *text, void *field) {
  return has_extension(text, ".npz") ? parse_text(text, field) : "a file that ends in .npz";
}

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
    {"dump", "FILE", parse_dump_path, FIELD(dump_path),
     "Also write every tensor that an op computes to .npz"},
    {0},
};

/* The outputs that a session would have without --dump and --ranges. */
static size_t count_outputs(const inlay_model *model, const char *signature) {
  int subgraph = 0;
  for (int i = inlay_model_signature_count(model) - 1; signature && i >= 0; i--)
    if (strcmp(inlay_model_signature_name(model, i), signature) == 0)
      subgraph = inlay_model_signature(model, i)->subgraph;
  return (size_t)inlay_model_subgraph(model, subgraph)->output_count;
}

static bool run_session(inlay_session *session, size_t output_count, const input_settings *in,
                        output_settings *out, execution_settings *how) {
  feed inputs;
  results all;
  if (!feed_load(&inputs, session, in)) return false;
  if (out->ranking.labels_path && !read_labels(&out->ranking, session)) return false;
  size_t kept = out->dump_path ? (size_t)inlay_session_output_count(session) : output_count;
  bool ran = control_runs(how, inlay_session_execution(session)) && record_runs(how) &&
             results_compute(&all, &inputs, kept);
  if (!finish_runs(how, ran)) return false;
  if (out->dump_path && !results_dump(&all, output_count, out->dump_path)) return false;
  if (out->dequantize) results_dequantize(&all);
  /* A .npz is written as fast as memory is copied, but text can take minutes. */
  bool is_binary = out->path && has_extension(out->path, ".npz");
  if (is_binary && !save_results(out->path, &all)) return false;
  guard_writing(how);
  if (out->path && !is_binary && !save_results(out->path, &all)) return false;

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
  execution_settings how = EXECUTION_SETTINGS_INIT;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  const option_group groups[] = {{input_options, &in},
                                 {output_options, &out},
                                 {plan_options, &options},
                                 {tensorflow_options, &options},
                                 {execution_options, &how},
                                 {running_options, &options},
                                 {0}};
  int status;
  const char *path = parse_arguments(&run_command, groups, arguments, &status);
  if (!path) return status;
  if (out.ranking.labels_path && !out.ranking.top) out.ranking.top = DEFAULT_TOP;
  if (out.json + out.csv + (out.ranking.top > 0) > 1)
    return usage_error(&run_command, "choose one of --json, --csv, and --labels or --top");
  if (!check_execution_settings(&run_command, &how)) return EXIT_USAGE;

  options.all_tensors = out.dump_path || how.ranges_path;
  options.threads = how.threads;
  options.execution = &how.options;
  guard_timeout(&how, path);
  loaded_model loaded;
  if (!load_model(&loaded, path, NULL, &options)) return EXIT_FAILURE;
  bool ok =
      run_session(loaded.session, count_outputs(loaded.model, options.signature), &in, &out, &how);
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
