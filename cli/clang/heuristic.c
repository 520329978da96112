#include "clang/heuristic.h"

#include "base/files.h"
#include "base/report.h"
#include "base/scratch.h"
#include "clang/words.h"

/* Any heuristic inlines this call. */
static const char probe_source[] =
    "static int f(int x) { return x + 1; }\nint g(int x) { return f(x); }\n";

enum { PROBE_SECONDS = 60 };

typedef struct probe {
  advisor advisor;
  int index;
  const char *found;
} probe;

static bool begin(advisor *self, const inlay_log_header *header) {
  ((probe *)self)->index = find_feature(header, HEURISTIC_FEATURE, INLAY_INT64, 1);
  return true;
}

static bool answer(advisor *self, const inlay_log_record *question, advice *reply) {
  probe *p = (probe *)self;
  if (p->index >= 0)
    p->found =
        *(const int64_t *)question->values[p->index] ? HEURISTIC_FEATURE : OVERWRITTEN_FEATURE;
  reply->choice = 1;
  return true;
}

bool locate_heuristic(const child_command *command, const char **feature) {
  const char *folder = make_scratch_folder();
  if (!folder) return false;
  const char *source = format("%s/probe.c", folder);
  text_list compiler = compiler_of(command->words);
  probe p = {.advisor = {begin, answer, .hears_heuristic = true}};
  conversation talk = {
      .command = {WITH_FLAGS(compiler, "-Oz", "-S", "-emit-llvm", source, "-o", "-"),
                  command->directory, "/dev/null", "/dev/null"},
      .advisors[ABOUT_INLINING] = &p.advisor,
      .most_seconds = PROBE_SECONDS};
  bool ok = write_file(source, probe_source, sizeof probe_source - 1) && converse(&talk);
  remove_scratch_folder(folder);
  *feature = p.found;
  return ok && (p.found || FAIL("%s cannot run, or asks no questions about inlining; use clang 19 "
                                "or 22",
                                compiler.items[compiler.count - 1]));
}
