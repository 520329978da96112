/* inlay tune train: learns one inlining policy from a project's modules. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/folder.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/report.h"
#include "clang/policy.h"
#include "clang/replay.h"
#include "tune/fit.h"
#include "tune/jobs.h"
#include "tune/progress.h"
#include "tune/sizes.h"
#include "tune/steps.h"

typedef struct training {
  project project;
  const char *folder, *saved;
  double seconds;
  int rounds, trials;
  uint64_t held_percent, seed;

  progress progress;
  example_set examples;
  const char *candidate; /* The policy of this round, in a file of this rank's. */
  bool explores;
  bool *skipped; /* For each module, whether the first policy failed on it. */
} training;

enum { DEFAULT_SECONDS = 600 };

/* In bytes, as measured answers are weighed. A policy's own answers hold it steady wherever nothing
 * has been measured. */
#define WEIGHT_OF_HABIT 5.0
#define FADING 0.8f
#define FIRST_RATE 5e-3
#define LATER_RATE 2e-3

#define FIELD(name) offsetof(training, name)

static const option train_options[] = {
    {"output", "DIR", parse_text, FIELD(folder),
     "For the policy; it goes on from one that is there (default: policy)"},
    {"seconds", "SECONDS", parse_seconds, FIELD(seconds),
     "Start no round that would end later (default: 600, or no limit with --rounds)"},
    {"rounds", "N", parse_count, FIELD(rounds), "The most rounds; the first only imitates"},
    {"trials", "N", parse_count, FIELD(trials),
     "Compilations of each module in a round, to measure other answers (default: 10)"},
    {"imitate", "DIR", parse_text, FIELD(saved),
     "Start from the decisions that a search saved, not from clang's heuristic"},
    {"hold-out", "PERCENT", parse_uint64, FIELD(held_percent),
     "The share of modules to leave for inlay tune evaluate (default: 25)"},
    {"seed", "N", parse_uint64, FIELD(seed), "For the network and the trials (default: 0)"},
    {0},
};

/* By name, so that a module stays on its side as the project grows. */
static bool is_held_out(const training *self, const module *m) {
  uint64_t hash = 0;
  for (const char *c = m->name; *c; c++) hash = mix_bits(hash + (uint8_t)*c);
  return hash % 100 < self->held_percent && !was_trained_on(&self->progress, m);
}

static bool choose_modules(training *self) {
  project *p = &self->project;
  int kept = 0, total = p->count;
  for (int i = 0; i < total; i++)
    if (!is_held_out(self, &p->modules[i])) p->modules[kept++] = p->modules[i];
  p->count = kept;
  if (!kept) return FAIL("every module is held out; lower --hold-out");
  for (int i = 0; i < kept; i++)
    json_object_set_new(self->progress.seen, p->modules[i].path, json_true());
  if (is_first_rank()) report("training on %d of %d module%s", kept, total, plural(total));
  return true;
}

static json_t *watch_teacher(void *context, int index) {
  const training *self = context;
  const module *m = &self->project.modules[index];
  decisions saved = {0};
  workbench bench;
  trial taught;
  if ((self->saved && !find_decisions(self->saved, &m->command, self->project.timeout, &saved)) ||
      !prepare_workbench(&bench, &self->project, m, NULL) ||
      !(saved.answers ? run_answers(&bench, saved.answers, &taught)
                      : run_trial(&bench, NULL, &taught)))
    return NULL;
  json_t *result = json_object();
  add_answers(result, &bench, &taught, WEIGHT_OF_HABIT);
  return result;
}

static json_t *try_candidate(void *context, int index) {
  const training *self = context;
  policy candidate = {.about = ABOUT_INLINING, .model = self->candidate};
  workbench bench;
  trial own;
  if (!prepare_workbench(&bench, &self->project, &self->project.modules[index],
                         policy_advisor(&candidate)) ||
      !run_trial(&bench, NULL, &own))
    return NULL;
  json_t *result = json_pack("{sf}", "cost", own.cost);
  if (!self->explores) return result;
  add_answers(result, &bench, &own, WEIGHT_OF_HABIT * (1 - FADING));
  uint64_t seed = mix_bits(mix_bits(self->seed + index) + self->progress.rounds);
  add_measured_answers(result, &bench, &own, self->trials, seed);
  return result;
}

static json_t *run_round(training *self, const char *title, json_t *(*work)(void *, int)) {
  const project *p = &self->project;
  json_t *results =
      run_jobs(&(job_list){title, p->count, p->jobs, work, self, .weights = module_weights(p)});
  for (int i = 0; results && i < p->count; i++) {
    if (json_is_null(json_array_get(results, i)) && is_first_rank())
      WARN("skipping %s", p->modules[i].name);
    if (!take_examples(&self->examples, json_array_get(results, i)))
      return json_decref(results), NULL;
  }
  if (!results || self->examples.count || (work == try_candidate && !self->explores))
    return results;
  json_decref(results);
  return report("clang asked nothing about inlining; take more modules"), NULL;
}

/* Copies the first rank's file. Where `to` is NULL, a rank takes no copy. */
static bool share_file(const char *from, const char *to) {
  size_t bytes = 0;
  char *data = is_first_rank() ? read_file(from, &bytes) : NULL;
  if (is_first_rank() && !data) return false;
  share_bytes(&bytes, sizeof bytes, 0);
  if (!data) data = allocate(bytes, 1);
  share_bytes(data, bytes, 0);
  bool ok = !to || write_file(to, data, bytes);
  release(data);
  return ok;
}

static bool fit_candidate(training *self, double rate) {
  return (!is_first_rank() || fit_policy(self->candidate, &self->examples, rate,
                                         mix_bits(self->seed) + self->progress.rounds)) &&
         share_file(self->candidate, self->candidate);
}

static const char *model_path(const training *self) {
  return format("%s/model.tflite", self->folder);
}

static bool save_candidate(const training *self) {
  return share_file(self->candidate, is_first_rank() ? model_path(self) : NULL);
}

static bool imitate(training *self) {
  json_t *results = run_round(self, "watching", watch_teacher);
  json_decref(results);
  return results &&
         (!is_first_rank() || write_new_policy(&self->examples, self->seed, self->candidate,
                                               format("%s/output_spec.json", self->folder))) &&
         fit_candidate(self, FIRST_RATE) && save_candidate(self);
}

/* A policy under which a module no longer compiles is the worst of all. */
static double change_in_size(const project *p, const json_t *results, const bool *skipped) {
  double plain = 0, tuned = 0;
  for (int i = 0; i < p->count; i++) {
    const json_t *cost = json_object_get(json_array_get(results, i), "cost");
    if (skipped[i]) continue;
    if (!cost) return INFINITY;
    plain += cost_of(p, &p->modules[i], &p->modules[i].plain.size);
    tuned += json_number_value(cost);
  }
  return percent_change(plain, tuned);
}

/* Measures the candidate, keeps it if it is the best, and unless this is the end fits the next. */
static bool improve(training *self, double *best) {
  fade_examples(&self->examples, FADING);
  json_t *results = run_round(self, "trying", try_candidate);
  if (!results) return false;
  for (int i = 0; *best == INFINITY && i < self->project.count; i++)
    self->skipped[i] = json_is_null(json_array_get(results, i));
  double change = change_in_size(&self->project, results, self->skipped);
  json_decref(results);
  if (change < *best && !save_candidate(self)) return false;
  self->progress.best = *best = fmin(*best, change);
  if (is_first_rank())
    report("round %d: %+.2f%% against -Oz on these modules; the best is %+.2f%%",
           self->progress.rounds, change, *best);
  self->progress.rounds += self->explores;
  return (!is_first_rank() || save_progress(self->folder, &self->progress)) &&
         (!self->explores || fit_candidate(self, LATER_RATE));
}

static bool learn(training *self, double start) {
  int rounds_left = self->rounds;
  bool resumes = self->progress.rounds > 0;
  /* The record comes first, so that no policy is ever on disk without the list of what it saw. */
  if (is_first_rank() && !save_progress(self->folder, &self->progress)) return false;
  if (!(resumes ? share_file(model_path(self), self->candidate) : imitate(self))) return false;
  if (!resumes) self->progress.rounds++, rounds_left--;
  double best = INFINITY, pace = 0;
  do {
    double began = clock_seconds();
    self->explores = rounds_left-- > 0 && began + 1.25 * pace < start + self->seconds;
    share_bytes(&self->explores, sizeof self->explores, 0);
    if (!improve(self, &best)) return false;
    pace = clock_seconds() - began;
  } while (self->explores);
  return true;
}

static void print_result(const training *self) {
  const progress *p = &self->progress;
  if (self->project.json)
    print_json_document(json_pack("{si si sf}", "rounds", p->rounds, "modules", self->project.count,
                                  "change_percent", p->best));
  else
    printf(
        "%s: %+.2f%% against -Oz on the modules that it was trained on, after %d round%s.\n"
        "inlay tune evaluate measures it on the others.\n",
        printable(self->folder), p->best, p->rounds, plural(p->rounds));
}

static bool train(training *self, const char *path) {
  double start = clock_seconds();
  if (!read_project(&self->project, path) || !load_progress(self->folder, &self->progress))
    return false;
  if (!self->progress.exists && access(model_path(self), F_OK) == 0)
    return FAIL("%s holds a model that this command did not train; name another --output",
                self->folder);
  int rounds = self->progress.rounds;
  share_bytes(&rounds, sizeof rounds, 0);
  if (rounds != self->progress.rounds)
    return FAIL("%s differs between the ranks; to resume, they need the same folder", self->folder);
  if ((self->saved && !expect_saved_folder(self->saved)) || !choose_modules(self) ||
      !measure_project(&self->project) || !make_folder(self->folder))
    return false;
  self->candidate = format("%s/.candidate-%d.tflite", self->folder, this_rank());
  self->skipped = allocate(self->project.count, sizeof *self->skipped);
  bool ok = learn(self, start);
  unlink(self->candidate);
  if (ok && is_first_rank()) print_result(self);
  return ok;
}

static int train_main(char **arguments) {
  training self = {.project = new_project(), .folder = "policy", .trials = 10, .held_percent = 25};
  const option_group groups[] = {{train_options, &self}, {project_options, &self.project}, {0}};
  int status;
  const char *path = parse_arguments(&tune_train_command, groups, arguments, &status);
  if (!path) return status;
  if (self.seconds == 0) self.seconds = self.rounds ? INFINITY : DEFAULT_SECONDS;
  if (!self.rounds) self.rounds = INT_MAX;
  bool ok = train(&self, path);
  progress_free(&self.progress);
  project_free(&self.project);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command tune_train_command = {
    .name = "tune train",
    .operand = "PROJECT",
    .summary = "Learn one policy, for inlay cc, a plugin or LLVM's build",
    .examples =
        "  inlay tune train build --seconds 1800 --output policy\n"
        "  inlay tune train build --imitate tuned --except 'third_party/*'\n",
    .main = train_main,
};
