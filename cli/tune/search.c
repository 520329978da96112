/* inlay tune search: better inlining decisions for each module. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/report.h"
#include "clang/replay.h"
#include "tune/climb.h"
#include "tune/jobs.h"
#include "tune/sizes.h"
#include "tune/steps.h"

typedef struct search {
  project project;
  const char *folder;
  double seconds;
  int trials;
  uint64_t seed;
} search;

enum { DEFAULT_SECONDS = 300 };

#define FIELD(name) offsetof(search, name)

static const option search_options[] = {
    {"output", "DIR", parse_text, FIELD(folder),
     "For the decisions; it goes on from any that are there (default: tuned)"},
    {"seconds", "SECONDS", parse_seconds, FIELD(seconds),
     "The time for the whole search (default: 300, or no limit with --trials)"},
    {"trials", "N", parse_count, FIELD(trials),
     "About the most compilations of each module; the result then repeats exactly"},
    {"seed", "N", parse_uint64, FIELD(seed), "Chooses among equal moves (default: 0)"},
    {0},
};

static char *answers_of(const trial *t) {
  char *answers = allocate(t->count + 1, 1);
  for (int i = 0; i < t->count; i++) answers[i] = t->sites[i].inlined ? '1' : '0';
  return answers;
}

static bool find_answers(const search *self, const module *m, decisions *found) {
  workbench bench;
  trial best, saved;
  if (!prepare_workbench(&bench, &self->project, m, NULL) || !run_trial(&bench, NULL, &best))
    return false;
  const trial limit = {.code = m->plain.size.code, .loaded = m->plain.size.loaded};
  if (found->answers) {
    if (!run_answers(&bench, found->answers, &saved)) return false;
    keep_if_better(&best, &saved, &limit);
  }
  if (!climb(&bench, &best, &limit, self->trials, self->seed))
    WARN("%s: keeping the best that was found before that", m->name);
  found->answers = answers_of(&best);
  return true;
}

/* What counts is the project's own command, so that has the last word. */
static json_t *search_module(void *context, int index) {
  const search *self = context;
  const module *m = &self->project.modules[index];
  const char *source = digest_source(&m->command, self->project.timeout);
  if (!source) return report("%s: the compiler cannot preprocess it", m->name), NULL;
  decisions found;
  outcome tuned;
  if (!load_decisions(self->folder, source, &found) || !find_answers(self, m, &found) ||
      !replay_module(&self->project, m, found.answers, &found.questions, &tuned))
    return NULL;
  found.file = m->name;
  bool helps = *found.answers && tuned.size.code <= m->plain.size.code &&
               tuned.size.loaded <= m->plain.size.loaded;
  if (!helps) return outcome_to_json(m->plain);
  if (!save_decisions(self->folder, &found)) return NULL;
  json_t *result = outcome_to_json(tuned);
  json_object_update_new(result, json_pack("{ss ss ss}", "source", source, "questions",
                                           found.questions, "answers", found.answers));
  return result;
}

/* Each rank has saved its own as it went, but they may not share a disk. */
static bool save_all(const search *self, const json_t *results) {
  for (int i = 0; i < self->project.count; i++) {
    decisions d = {.file = self->project.modules[i].name};
    if (json_unpack(json_array_get(results, i), "{ss ss ss}", "source", &d.source, "questions",
                    &d.questions, "answers", &d.answers) == 0 &&
        !save_decisions(self->folder, &d))
      return false;
  }
  return true;
}

static bool run_search(search *self, const char *path) {
  project *p = &self->project;
  double start = clock_seconds();
  if (!read_project(p, path) || !make_folder(self->folder) || !measure_project(p)) return false;
  double plain_seconds = 0; /* The last job still has to compile its module when time is up. */
  for (int i = 0; i < p->count; i++)
    plain_seconds = fmax(plain_seconds, p->modules[i].plain.seconds);
  job_list jobs = {"searching",   p->count, p->jobs,
                   search_module, self,     .weights = module_weights(p)};
  if (self->seconds > 0)
    jobs.seconds = fmax(self->seconds - (clock_seconds() - start) - 2 * plain_seconds, 1e-3);
  json_t *results = run_jobs(&jobs);
  bool ok = results && (!is_first_rank() || ((rank_count() == 1 || save_all(self, results)) &&
                                             report_sizes(p, results, NULL)));
  json_decref(results);
  return ok;
}

static int search_main(char **arguments) {
  search self = {.project = new_project(), .folder = "tuned"};
  const option_group groups[] = {{search_options, &self}, {project_options, &self.project}, {0}};
  int status;
  const char *path = parse_arguments(&tune_search_command, groups, arguments, &status);
  if (!path) return status;
  if (!self.trials && self.seconds == 0) self.seconds = DEFAULT_SECONDS;
  if (!self.trials) self.trials = INT_MAX;
  bool ok = run_search(&self, path);
  project_free(&self.project);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command tune_search_command = {
    .name = "tune search",
    .operand = "PROJECT",
    .summary = "Find better decisions for each module, for inlay cc --replay",
    .examples =
        "  inlay tune search build/compile_commands.json --seconds 600 --output tuned\n"
        "  mpirun -n 16 inlay tune search build --trials 200\n",
    .main = search_main,
};
