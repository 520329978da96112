#include "tune/trial.h"

#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/report.h"
#include "clang/heuristic.h"
#include "clang/words.h"
#include "tune/guide.h"
#include "tune/remarks.h"

static bool names_source(const module *m, const char *word) {
  return *word != '-' && strcmp(file_name_of(m->file), file_name_of(word)) == 0;
}

static text_list with_bitcode_for_source(const module *m, const char *bitcode) {
  text_list words = {0};
  for (size_t i = 0; i < m->command.words.count; i++) {
    const char *word = m->command.words.items[i];
    if (!names_source(m, word) && strcmp(word, "--") != 0) text_list_add(&words, word);
  }
  return WITH_FLAGS(words, "-g0", "-Qunused-arguments", "-x", "ir", bitcode, "-o",
                    job_file("trial.o"), "-fsave-optimization-record",
                    "-foptimization-record-passes=inline-ml",
                    format("-foptimization-record-file=%s", job_file("remarks")));
}

bool prepare_workbench(workbench *self, const project *p, const module *m, advisor *policy) {
  const char *bitcode = job_file("module.bc");
  *self = (workbench){p, m, with_bitcode_for_source(m, bitcode), .policy = policy,
                      .functions = json_object()};
  /* With the order of uses kept, the bitcode compiles just as the source does. */
  conversation talk = module_conversation(
      p, m,
      WITH_FLAGS(m->command.words, "-g0", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                 "-Xclang", "-emit-llvm-uselists", "-o", bitcode));
  return converse(&talk) && expect_success(m, &talk) &&
         (policy || locate_heuristic(&m->command, &self->heuristic));
}

int feature_index(const workbench *self, const char *name) {
  for (size_t i = 0; i < self->features.count; i++)
    if (strcmp(self->features.items[i], name) == 0) return (int)i;
  return MOST_FEATURES - 1;
}

typedef struct recorder {
  advisor advisor;
  workbench *bench;
  trial *trial;
  guide guide;
  const char *answers;
  int heuristic;
  likeness kinds[MOST_FEATURES];
} recorder;

static bool begin(advisor *base, const inlay_log_header *header) {
  recorder *self = (recorder *)base;
  workbench *bench = self->bench;
  bool first = !bench->features.count;
  for (int i = 0; i < header->feature_count; i++) {
    const char *name = header->features[i].name;
    if (i >= MOST_FEATURES - 1 || find_feature(header, name, INLAY_INT64, 1) != i)
      return FAIL("this compiler's features are of an unknown form; use clang 19 or 22");
    if (first) text_list_add(&bench->features, format("%s", name));
    self->kinds[i] = likeness_of(name);
  }
  if (bench->policy) return !first || bench->policy->begin(bench->policy, header);
  self->heuristic = feature_index(bench, bench->heuristic);
  return true;
}

static bool answer(advisor *base, const inlay_log_record *question, advice *reply) {
  recorder *self = (recorder *)base;
  advisor *policy = self->bench->policy;
  site s = {.position = self->guide.cursor};
  for (size_t i = 0; i < self->bench->features.count; i++) {
    int64_t value = *(const int64_t *)question->values[i];
    s.features[i] = (float)value;
    if (self->kinds[i] != LIKENESS_COUNT)
      s.likeness[self->kinds[i]] = mix_bits(s.likeness[self->kinds[i]] + (uint64_t)value);
  }
  if (policy && !policy->answer(policy, question, reply)) return false;
  s.inlined = s.unguided = policy ? reply->choice != 0 : s.features[self->heuristic] != 0;
  const site *like = follow_guide(&self->guide, &s);
  if (like) s.mutated = like->mutated;
  if (like && (like->mutated || !policy)) s.inlined = like->inlined;
  if (self->answers) s.inlined = *self->answers && *self->answers++ == '1';
  reply->choice = s.inlined;
  trial *t = self->trial;
  t->sites = reserve(t->sites, t->count + 1, sizeof *t->sites);
  t->sites[t->count++] = s;
  return true;
}

static void add_functions(const workbench *self, const object_size *size, json_t *table, trial *t) {
  const char *name;
  json_t *value;
  json_object_foreach(table, name, value) {
    int number = function_number(self->functions, name, strlen(name));
    t->functions = reserve(t->functions, number + 1, sizeof *t->functions);
    while (t->function_count <= number) t->functions[t->function_count++] = (function_size){0};
    function_size *f = &t->functions[number];
    double bytes = (double)json_integer_value(value);
    f->bytes += bytes;
    f->cost += table == size->shared ? bytes * share_of(self->project, self->module, name) : bytes;
    f->is_exported |= table == size->exported;
  }
}

static bool record(recorder *self) {
  workbench *bench = self->bench;
  trial *t = self->trial;
  *t = (trial){0};
  self->advisor = (advisor){begin, answer, .hears_heuristic = !bench->policy};
  conversation talk = module_conversation(bench->project, bench->module, bench->words);
  talk.advisors[ABOUT_INLINING] = &self->advisor;
  bench->trials++;
  object_size size;
  if (!converse(&talk) || !expect_success(bench->module, &talk) ||
      !read_remarks(bench, job_file("remarks"), t) || !measure_object(job_file("trial.o"), &size))
    return false;
  t->code = size.code;
  t->loaded = size.loaded;
  t->cost = cost_of(bench->project, bench->module, &size);
  add_functions(bench, &size, size.exported, t);
  add_functions(bench, &size, size.local, t);
  add_functions(bench, &size, size.shared, t);
  object_size_free(&size);
  return true;
}

bool run_trial(workbench *self, const trial *like, trial *result) {
  return record(&(recorder){.bench = self, .trial = result, .guide.trial = like});
}

bool run_answers(workbench *self, const char *answers, trial *result) {
  return record(&(recorder){.bench = self, .trial = result, .answers = answers});
}

void trial_free(trial *self) {
  release(self->sites);
  release(self->functions);
  *self = (trial){0};
}
