#include "tune/project.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"
#include "clang/words.h"
#include "tune/jobs.h"

#define FIELD(name) offsetof(project, name)

const option project_options[] = {
    {"clang", "PROGRAM", parse_text, FIELD(clang), "Compile with this, not the project's compiler"},
    {"only", "PATTERN", parse_repeated, FIELD(only),
     "Take only the modules whose paths match, as in 'src/*'; may be repeated"},
    {"except", "PATTERN", parse_repeated, FIELD(except), "Leave out those that match; likewise"},
    {"jobs", "N", parse_count, FIELD(jobs),
     "Compilations at once (default: one for each core, or for each MPI rank)"},
    {"timeout", "SECONDS", parse_seconds, FIELD(timeout),
     "Skip a module that takes longer to compile (default: 120)"},
    {"json", NULL, parse_flag, FIELD(json), "Print the result as JSON"},
    {0},
};

project new_project(void) { return (project){.timeout = 120}; }

static text_list words_of(const json_t *entry) {
  text_list words = {0};
  size_t i;
  json_t *word;
  json_array_foreach(json_object_get(entry, "arguments"), i, word) {
    if (!json_is_string(word)) return (text_list){0};
    text_list_add(&words, format("%s", json_string_value(word)));
  }
  const char *line = json_string_value(json_object_get(entry, "command"));
  return words.count || !line ? words : split_command(line);
}

static text_list with_compiler(text_list words, const char *clang) {
  text_list result = {0};
  text_list_add(&result, clang);
  for (size_t i = compiler_of(words).count; i < words.count; i++)
    text_list_add(&result, words.items[i]);
  return result;
}

static bool add_module(project *self, const json_t *entry, bool *all_at_oz) {
  const char *directory = json_string_value(json_object_get(entry, "directory"));
  const char *file = json_string_value(json_object_get(entry, "file"));
  text_list words = words_of(entry);
  if (!directory || !file || !words.count) return false;
  if (has_extension(file, ".s")) return true;
  *all_at_oz &= is_at_oz(words);
  if (self->clang) words = with_compiler(words, self->clang);
  self->modules = reserve(self->modules, self->count + 1, sizeof *self->modules);
  self->modules[self->count++] =
      (module){.path = *file == '/' ? format("%s", file) : format("%s/%s", directory, file),
               .file = format("%s", file),
               .command = {WITH_FLAGS(without_outputs(words), "-Oz", "-w"),
                           .directory = format("%s", directory)}};
  return true;
}

static void shorten_names(project *self) {
  const char *first = self->modules[0].path;
  size_t common = strlen(first);
  for (int i = 1; i < self->count; i++)
    while (strncmp(first, self->modules[i].path, common) != 0) common--;
  while (common && first[common - 1] != '/') common--;
  for (int i = 0; i < self->count; i++) self->modules[i].name = self->modules[i].path + common;
}

static bool matches_any(text_list patterns, const char *name) {
  for (size_t i = 0; i < patterns.count; i++)
    if (fnmatch(patterns.items[i], name, 0) == 0) return true;
  return false;
}

/* A source that is built twice, as for a static and a shared library, counts once. */
static bool select_modules(project *self, const char *path) {
  const char *example = self->modules[0].name;
  json_t *seen = json_object();
  int kept = 0;
  for (int i = 0; i < self->count; i++) {
    const char *name = self->modules[i].name;
    if ((self->only.count && !matches_any(self->only, name)) || matches_any(self->except, name) ||
        json_object_get(seen, name))
      continue;
    json_object_set_new(seen, name, json_true());
    self->modules[kept++] = self->modules[i];
  }
  json_decref(seen);
  self->count = kept;
  return kept || FAIL("%s: --only and --except leave no module; paths look like %s", path, example);
}

bool read_project(project *self, const char *path) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    path = format("%s/compile_commands.json", path);
  json_t *entries = read_json_file(path);
  if (!entries) return false;
  bool all_at_oz = true;
  size_t total = json_array_size(entries), i = 0;
  while (i < total && add_module(self, json_array_get(entries, i), &all_at_oz)) i++;
  json_decref(entries);
  if (!total)
    return FAIL(
        "%s: this is no list of compile commands; CMake writes one with "
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        path);
  if (i < total)
    return FAIL(
        "%s: entry %zu needs \"directory\", \"file\", and \"arguments\" or a \"command\" "
        "whose quotes are closed",
        path, i + 1);
  if (!self->count) return FAIL("%s: it lists only assembly, where nothing is inlined", path);
  if (!all_at_oz && is_first_rank())
    WARN("%s: not every command has -Oz; tuning adds it, so build with it too", path);
  shorten_names(self);
  return select_modules(self, path);
}

static json_t *measure_module(void *context, int index) {
  const project *self = context;
  outcome plain;
  return compile_module(self, &self->modules[index], NULL, &plain) ? outcome_to_json(plain) : NULL;
}

bool measure_project(project *self) {
  self->measurements = run_jobs(
      &(job_list){"measuring -Oz", self->count, self->jobs, measure_module, .context = self});
  if (!self->measurements) return false;
  self->copies = json_object();
  int kept = 0;
  for (int i = 0; i < self->count; i++) {
    module m = self->modules[i];
    if (!outcome_from_json(json_array_get(self->measurements, i), &m.plain)) {
      if (is_first_rank()) WARN("skipping %s", m.name);
      continue;
    }
    link_object(&m.plain.size, self->copies);
    self->modules[kept++] = m;
  }
  self->skipped = self->count - kept;
  self->count = kept;
  return kept || FAIL("no module compiles; build the project once, so that its headers exist");
}

void project_free(project *self) {
  json_decref(self->copies);
  json_decref(self->measurements);
}

double share_of(const project *self, const module *m, const char *function) {
  return 1.0 / (double)(json_integer_value(json_object_get(self->copies, function)) +
                        !json_object_get(m->plain.size.shared, function));
}

double cost_of(const project *self, const module *m, const object_size *size) {
  double cost = (double)size->code;
  const char *name;
  json_t *bytes;
  json_object_foreach(size->shared, name, bytes) cost -=
      (double)json_integer_value(bytes) * (1 - share_of(self, m, name));
  return cost;
}

double *module_weights(const project *self) {
  double *weights = allocate(self->count, sizeof *weights);
  for (int i = 0; i < self->count; i++)
    weights[i] = pow((double)self->modules[i].plain.size.code + 1000, 1.25);
  return weights;
}
