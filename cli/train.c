/* inlay train: trains a model on data, and writes it with its new weights. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/ranks.h"
#include "base/report.h"
#include "commands.h"
#include "execution/execution.h"
#include "inputs/pixels.h"
#include "inputs/sources.h"
#include "options/model.h"
#include "train/destinations.h"
#include "train/loop.h"

typedef struct job {
  const char *model_path;
  text_list sources, validation_sources;
  data_settings choices;
  const char *output, *history_path, *curve_path, *gradients_path, *checkpoint_path, *resume_path;
  bool is_quiet;
  train_settings settings;
  inlay_session_options session;
  execution_settings how;

  inlay_model *model;
  inlay_session *ports; /* Never planned: it tells of the inputs before there is a trainer. */
  dataset data, validation;
  loop loop;
} job;

#define FIELD(name) offsetof(job, name)

static const option train_options[] = {
    {"data", "[NAME=]FILE", parse_repeated, FIELD(sources),
     ".npz, .npy, .csv, or a folder of images for each class; may be repeated"},
    {"validation-data", "FILE", parse_repeated, FIELD(validation_sources),
     "The same, to be scored after each epoch"},
    {"input", "[INPUT=]NAME", parse_repeated, FIELD(choices.input_choices),
     "The array, or the columns A,B,C, for an input (default: by name)"},
    {"label", "[OUTPUT=]NAME", parse_repeated, FIELD(choices.label_choices),
     "The same for an output's label (default: its name, y or label)"},
    {"example-weights", "NAME", parse_text, FIELD(choices.weights_name),
     "The same for the examples' weights (default: any sample_weight)"},
    {"scale", "RANGE", parse_pixel_scale, FIELD(choices.scale),
     "What an image's pixels become: 0..1 (default for floats), -1..1 or 0..255"},
    {"quantize", NULL, parse_flag, FIELD(choices.quantize),
     "Take real numbers for quantized inputs, not their stored integers"},
    {"output", "FILE", parse_text, FIELD(output), "The trained .tflite or .circle (required)"},
    {"history", "FILE", parse_text, FIELD(history_path), "Write losses and accuracy as JSON"},
    {"curve", "FILE", parse_text, FIELD(curve_path), "Draw the losses as SVG"},
    {"gradients", "FILE", parse_text, FIELD(gradients_path),
     "Write the first step's gradients to .npz"},
    {"checkpoint", "FILE", parse_text, FIELD(checkpoint_path),
     "Keep a checkpoint here (default: OUTPUT.checkpoint, only on Ctrl-C)"},
    {"resume", "FILE", parse_text, FIELD(resume_path), "Go on from a checkpoint"},
    {"quiet", NULL, parse_flag, FIELD(is_quiet), "Print only warnings and errors"},
    {0},
};

/* ---- Before training ------------------------------------------------------------------------- */

static const char *checkpoint_path(const job *j) {
  return j->checkpoint_path ? j->checkpoint_path : format("%s.checkpoint", j->output);
}

static int check_usage(const job *j) {
  const train_settings *s = &j->settings;
  if (s->validation_split > 0 && j->validation_sources.count)
    return usage_error(&train_command, "choose one of --validation-split and --validation-data");
  if (s->patience && s->validation_split == 0 && !j->validation_sources.count)
    return usage_error(&train_command,
                       "--early-stopping needs --validation-split or --validation-data");
  if (s->options.schedule == INLAY_SCHEDULE_STEP && !s->options.decay_steps)
    return usage_error(&train_command, "--schedule step needs --decay-steps");
  return EXIT_SUCCESS;
}

/* Only the output may replace the model. */
static bool check_files(const job *j) {
  text_list paths = {0}, sources = {0};
  const char *const written[] = {j->output,          checkpoint_path(j), j->history_path,
                                 j->curve_path,      j->gradients_path,  j->how.trace_path,
                                 j->how.ranges_path, j->how.profile_path};
  for (size_t i = 0; i < sizeof written / sizeof *written; i++) text_list_add(&paths, written[i]);
  text_list_add(&sources, j->settings.config_path);
  for (size_t i = 0; i < j->sources.count; i++)
    text_list_add(&sources, path_of_source(j->sources.items[i]));
  for (size_t i = 0; i < j->validation_sources.count; i++)
    text_list_add(&sources, path_of_source(j->validation_sources.items[i]));
  if (!check_destinations(paths, sources)) return false;
  const char *model_path = j->model_path;
  return check_destinations((text_list){paths.items + 1, paths.count - 1},
                            (text_list){&model_path, 1});
}

static bool read_data(job *j) {
  inlay_session_options later = j->session;
  later.plan_later = true;
  inlay_error error;
  j->ports = inlay_session_create(j->model, &later, &error);
  if (!j->ports) return FAIL("%s", error.message);
  const inlay_train_options *options = &j->settings.options;
  for (int i = 0; i < options->objective_count; i++)
    if (inlay_session_output_index(j->ports, options->objectives[i].output) < 0)
      return FAIL("%s has no output \"%s\" to have a loss; inlay inspect lists its outputs",
                  j->model_path, options->objectives[i].output);
  return dataset_match(&j->data, j->sources, &j->choices, j->ports, options) &&
         (!j->validation_sources.count ||
          dataset_match(&j->validation, j->validation_sources, &j->choices, j->ports, options));
}

static bool split_data(job *j) {
  history *past = &j->loop.past;
  double share = j->settings.validation_split;
  size_t count = j->data.count,
         held = share > 0 ? (size_t)fmax(round(share * (double)count), 1) : 0;
  if (held >= count)
    return FAIL("--validation-split %g leaves none of %zu example%s to train on", share, count,
                plural(count));
  past->training_count = count - held;
  past->validation_count = held ? held : j->validation.count;
  j->loop.data = &j->data;
  j->loop.validation = held ? &j->data : j->validation.count ? &j->validation : NULL;
  return true;
}

static bool make_trainer(job *j) {
  inlay_train_options *options = &j->settings.options;
  history *past = &j->loop.past;
  if ((uint64_t)options->batch_size > past->training_count)
    options->batch_size = (int)past->training_count;
  if (options->schedule == INLAY_SCHEDULE_COSINE && !options->decay_steps)
    options->decay_steps = (int64_t)fmin(
        fmax((double)(last_step(&j->settings, past) - options->warmup_steps), 1), INT32_MAX);
  dataset_choose_shapes(&j->data, j->ports, &j->session);
  j->session.seed = j->settings.seed;
  j->session.threads = j->how.threads;
  j->session.execution = &j->how.options;
  inlay_error error;
  inlay_trainer *trainer = j->loop.trainer =
      inlay_trainer_create(j->model, &j->session, options, &error);
  if (!trainer || inlay_trainer_check_export(trainer, j->output, &error) != INLAY_OK)
    return FAIL("%s", error.message);
  start_history(past, trainer, j->settings.seed);
  return dataset_bind(&j->data, trainer, &j->choices, NULL) &&
         dataset_bind(&j->validation, trainer, &j->choices, &j->data) &&
         (!j->resume_path || load_checkpoint(trainer, past, j->resume_path));
}

static void describe_part(const part *p, const pixel_scale *scale) {
  text_list classes = {0};
  for (size_t i = 0; i < p->classes.count; i++)
    text_list_add(&classes, format("%zu %s", i, p->classes.items[i]));
  if (p->source.levels.data)
    report("%s: the images in %s, with pixels as %s (change with --scale)", p->purpose,
           p->source.path, (scale ? scale : default_pixel_scale(p->source.levels.type))->name);
  else if (classes.count)
    report("%s: the classes %s", p->purpose, abridged(classes));
  else if (!p->is_named)
    report("%s: %s in %s", p->purpose, p->origin, p->source.path);
}

static void describe(const job *j) {
  const inlay_trainer_info *info = inlay_trainer_describe(j->loop.trainer);
  const history *past = &j->loop.past;
  for (int i = 0; i < j->data.part_count; i++) describe_part(&j->data.parts[i], j->choices.scale);
  report(
      "training %zu parameter%s on %" PRIu64 " example%s%s%s", info->parameter_count,
      plural(info->parameter_count), past->training_count, plural(past->training_count),
      past->validation_count ? format(", and validating on %" PRIu64, past->validation_count) : "",
      rank_count() > 1 ? format(", over %d ranks", rank_count()) : "");
  if (info->restorable_count && !j->settings.options.restore_weights)
    report("the converter dropped or merged %d weights; --restore-weights trains them too",
           info->restorable_count);
}

/* ---- After it -------------------------------------------------------------------------------- */

/* One that fails does not cost the others. */
static bool write_records(const job *j) {
  const loop *l = &j->loop;
  bool ok = !j->history_path || write_history(j->history_path, &l->past, &j->data, l->trainer);
  ok &= !j->curve_path || write_curve(j->curve_path, &l->past);
  ok &= !l->first_gradients || write_gradients(j->gradients_path, l->trainer, l->first_gradients);
  return ok;
}

static void print_summary(const job *j) {
  const history *past = &j->loop.past;
  int64_t steps = inlay_trainer_steps(j->loop.trainer);
  printf("%s after %" PRId64 " step%s", steps < j->loop.shown.last_step ? "Stopped early" : "Done",
         steps, plural((size_t)steps));
  if (past->epoch_count) {
    epoch_record kept =
        get_epoch(past, (past->best_epoch ? past->best_epoch : past->epoch_count) - 1);
    printf(". %s %" PRId64 ": %s", past->best_epoch ? "Kept the best, epoch" : "Epoch", kept.number,
           scores_text(kept, &j->data));
  }
  putchar('\n');
}

static bool write_results(const job *j) {
  inlay_error error;
  bool ok = inlay_trainer_export(j->loop.trainer, j->output, &error) == INLAY_OK ||
            FAIL("%s", error.message);
  ok &= write_records(j);
  if (ok && !j->is_quiet) print_summary(j);
  return ok;
}

static void write_interruption(const job *j) {
  const char *path = checkpoint_path(j);
  if (!save_checkpoint(j->loop.trainer, &j->loop.past, path)) return;
  write_records(j);
  report("%s after step %" PRId64 "; to go on, run the same command with --resume %s",
         j->loop.had_signal ? "interrupted" : "timed out", inlay_trainer_steps(j->loop.trainer),
         path);
}

/* ---- The command ----------------------------------------------------------------------------- */

static ending train(job *j) {
  loop *l = &j->loop;
  if (!is_first_rank()) {
    j->is_quiet = true;
    j->how.trace_path = j->how.profile_path = j->how.ranges_path = NULL;
  }
  if ((is_first_rank() && !check_files(j)) || !read_data(j) || !split_data(j) || !make_trainer(j))
    return FAILED;
  if (!j->is_quiet) describe(j);
  l->settings = &j->settings;
  l->checkpoint_path = j->settings.checkpoint_every ? checkpoint_path(j) : j->checkpoint_path;
  l->wants_gradients = j->gradients_path && is_first_rank();
  l->shown = start_progress(j->is_quiet, inlay_trainer_steps(l->trainer),
                            last_step(&j->settings, &l->past));
  j->how.is_patient = true;
  ending end = control_runs(&j->how, inlay_trainer_execution(l->trainer)) && record_runs(&j->how)
                   ? run_loop(l)
                   : FAILED;
  if (is_first_rank() && end == INTERRUPTED) write_interruption(j);
  if (is_first_rank() && end == FINISHED && !write_results(j)) end = FAILED;
  return finish_runs(&j->how, end == FINISHED) || end != FINISHED ? end : FAILED;
}

static int train_on_ranks(job *j) {
  if (!join_ranks()) return EXIT_FAILURE;
  ending end = train(j);
  /* A rank that left with a failure would have mpirun end the first, which may still be writing. */
  if (end != FAILED) share_bytes(&end, sizeof end, 0);
  leave_ranks(end != FAILED);
  return end == FINISHED ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int train_main(char **arguments) {
  job j = {.session = INLAY_SESSION_OPTIONS_INIT, .how = EXECUTION_SETTINGS_INIT};
  const option_group groups[] = {{train_options, &j},
                                 start_train_settings(&j.settings, true),
                                 {plan_options, &j.session},
                                 {execution_options, &j.how},
                                 {0}};
  int status;
  j.model_path = parse_arguments(&train_command, groups, arguments, &status);
  if (!j.model_path) return status;
  if (!j.sources.count) return usage_error(&train_command, "--data is missing");
  if (!j.output) return usage_error(&train_command, "--output is missing");
  if (!check_execution_settings(&train_command, &j.how)) return EXIT_USAGE;
  if (is_folder(j.sources.items[0])) j.settings.options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;

  inlay_error error;
  j.model = open_model(j.model_path, NULL, &j.session, &error);
  if (!j.model) return report("%s", error.message), EXIT_FAILURE;
  status = resolve_train_settings(&j.settings, &train_command, j.model);
  if (!status) status = check_usage(&j);
  if (!status) status = train_on_ranks(&j);
  inlay_trainer_free(j.loop.trainer);
  inlay_session_free(j.ports);
  inlay_model_free(j.model);
  return status;
}

const command train_command = {
    .name = "train",
    .operand = "MODEL",
    .summary = "Train a model on data, and write it with its new weights",
    .examples =
        "  inlay train model.tflite --data data.npz --config train.json --output tuned.tflite\n"
        "  inlay train policy.tflite --data log.csv --label wait --epochs 10 --output p.tflite\n"
        "  inlay train mobilenet.tflite --data photos --scale -1..1 --last-layers 1 --epochs 50 "
        "\\\n"
        "      --validation-split 0.2 --early-stopping 3 --curve loss.svg --output tuned.tflite\n",
    .main = train_main,
};
