/* inlay tune evaluate: what a policy, or saved decisions, do to a project's size. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/report.h"
#include "clang/replay.h"
#include "tune/jobs.h"
#include "tune/progress.h"
#include "tune/sizes.h"
#include "tune/steps.h"

typedef struct evaluation {
  project project;
  const char *model, *saved, *html;
  bool all;
} evaluation;

#define FIELD(name) offsetof(evaluation, name)

static const option evaluate_options[] = {
    {"inliner", "MODEL", parse_text, FIELD(model), "The policy to measure"},
    {"replay", "DIR", parse_text, FIELD(saved), "Or the decisions that a search saved"},
    {"all", NULL, parse_flag, FIELD(all), "Also take the modules that the policy was trained on"},
    {"html", "FILE", parse_text, FIELD(html), "Also write the result as a page with a chart"},
    {0},
};

static bool compile_as_saved(const evaluation *self, const module *m, outcome *tuned) {
  const char *asked;
  decisions saved;
  if (!find_decisions(self->saved, &m->command, self->project.timeout, &saved)) return false;
  if (saved.answers && !replay_module(&self->project, m, saved.answers, &asked, tuned))
    return false;
  if (!saved.answers || !asked || strcmp(asked, saved.questions) != 0) *tuned = m->plain;
  return true;
}

static json_t *evaluate_module(void *context, int index) {
  const evaluation *self = context;
  const module *m = &self->project.modules[index];
  outcome tuned;
  bool ok = self->model ? compile_module(&self->project, m, self->model, &tuned)
                        : compile_as_saved(self, m, &tuned);
  return ok ? outcome_to_json(tuned) : NULL;
}

static bool leave_out_seen(evaluation *self) {
  project *p = &self->project;
  progress trained;
  if (!load_progress(self->model, &trained)) return false;
  int kept = 0, total = p->count;
  for (int i = 0; i < total; i++)
    if (!was_trained_on(&trained, &p->modules[i])) p->modules[kept++] = p->modules[i];
  p->count = kept;
  progress_free(&trained);
  if (!kept)
    return FAIL("%s was trained on all these modules; give it others, or add --all", self->model);
  if (kept < total && is_first_rank())
    report("leaving out %d module%s that training saw", total - kept, plural(total - kept));
  return true;
}

static bool evaluate(evaluation *self, const char *path) {
  project *p = &self->project;
  if (self->saved && !expect_saved_folder(self->saved)) return false;
  if (self->model && access(self->model, R_OK) != 0)
    return FAIL("cannot open %s; check the path", self->model);
  if ((self->html && !check_writable(self->html)) || !read_project(p, path) ||
      (self->model && !self->all && !leave_out_seen(self)) || !measure_project(p))
    return false;
  json_t *results =
      run_jobs(&(job_list){"evaluating", p->count, p->jobs, evaluate_module, .context = self});
  bool ok = results && (!is_first_rank() || report_sizes(p, results, self->html));
  json_decref(results);
  return ok;
}

static int evaluate_main(char **arguments) {
  evaluation self = {.project = new_project()};
  const option_group groups[] = {{evaluate_options, &self}, {project_options, &self.project}, {0}};
  int status;
  const char *path = parse_arguments(&tune_evaluate_command, groups, arguments, &status);
  if (!path) return status;
  if (!self.model == !self.saved)
    return usage_error(&tune_evaluate_command, "give one of --inliner and --replay");
  bool ok = evaluate(&self, path);
  project_free(&self.project);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command tune_evaluate_command = {
    .name = "tune evaluate",
    .operand = "PROJECT",
    .summary = "Compare a policy with -Oz, on modules that its training did not see",
    .examples =
        "  inlay tune evaluate build --inliner policy --html size.html\n"
        "  inlay tune evaluate build --replay tuned --json\n",
    .main = evaluate_main,
};
