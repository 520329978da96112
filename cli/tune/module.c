/* Compiling one module of a project. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/report.h"
#include "clang/policy.h"
#include "clang/replay.h"
#include "clang/words.h"
#include "tune/project.h"

const char *job_file(const char *name) { return format("%s/%s", getenv("TMPDIR"), name); }

conversation module_conversation(const project *self, const module *m, text_list words) {
  return (conversation){.command = {words, m->command.directory, "/dev/null", job_file("errors")},
                        .most_seconds = self->timeout};
}

bool expect_success(const module *m, const conversation *talk) {
  if (talk->timed_out)
    return FAIL("%s: clang took over %s; raise --timeout", m->name,
                seconds_text(talk->most_seconds));
  if (talk->status == 0) return true;
  size_t bytes;
  const char *errors = read_file(talk->command.errors, &bytes);
  const char *line = errors ? strstr(errors, "error: ") : NULL;
  if (!line) line = errors && *errors ? errors : "it says nothing";
  return FAIL("%s: the compiler failed: %.*s", m->name, (int)strcspn(line, "\n"), line);
}

static conversation for_object(const project *self, const module *m) {
  return module_conversation(self, m, WITH_FLAGS(m->command.words, "-o", job_file("module.o")));
}

static bool conclude(const module *m, const conversation *talk, double start, outcome *result) {
  result->seconds = clock_seconds() - start;
  return expect_success(m, talk) && measure_object(job_file("module.o"), &result->size);
}

bool compile_module(const project *self, const module *m, const char *model, outcome *result) {
  conversation talk = for_object(self, m);
  policy inliner = {.about = ABOUT_INLINING, .model = model};
  if (model) talk.advisors[ABOUT_INLINING] = policy_advisor(&inliner);
  double start = clock_seconds();
  bool ok = converse(&talk) && conclude(m, &talk, start, result);
  return policy_finish(&inliner, false) && ok;
}

bool replay_module(const project *self, const module *m, const char *answers, const char **asked,
                   outcome *result) {
  conversation talk = for_object(self, m);
  double start = clock_seconds();
  return replay(&talk, answers, asked) && conclude(m, &talk, start, result);
}
