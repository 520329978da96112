/* inlay cc: runs clang, with models or saved decisions to advise it. */
#include <errno.h>
#include <limits.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/report.h"
#include "clang/heuristic.h"
#include "clang/policy.h"
#include "clang/replay.h"
#include "clang/words.h"
#include "commands.h"
#include "options/options.h"

typedef struct cc_settings {
  const char *models[TOPIC_COUNT];
  const char *logs, *saved;
} cc_settings;

#define FIELD(name) offsetof(cc_settings, name)

static const option cc_options[] = {
    {"inliner", "MODEL", parse_text, FIELD(models[ABOUT_INLINING]),
     "Decides which calls to inline"},
    {"evict", "MODEL", parse_text, FIELD(models[ABOUT_EVICTION]),
     "Decides what the register allocator evicts"},
    {"priority", "MODEL", parse_text, FIELD(models[ABOUT_PRIORITY]),
     "Decides the order in which it allocates"},
    {"replay", "DIR", parse_text, FIELD(saved),
     "Inline as `inlay tune search` found best, where the source is unchanged"},
    {"log", "DIR", parse_text, FIELD(logs),
     "Log each model's decisions; with no model, those of clang's own inliner"},
    {0},
};

/* Compiling the same thing again replaces its log, and no other command has the same name. */
static const char *log_path(const char *folder, text_list words, topic about) {
  SHA2_CTX hash;
  SHA256Init(&hash);
  char here[PATH_MAX], digest[SHA256_DIGEST_STRING_LENGTH];
  if (getcwd(here, sizeof here)) SHA256Update(&hash, (const uint8_t *)here, strlen(here) + 1);
  for (size_t i = 0; i < words.count; i++)
    SHA256Update(&hash, (const uint8_t *)words.items[i], strlen(words.items[i]) + 1);
  const char *output = output_of(words);
  return format("%s/%.100s-%.12s.%s.log", folder, output ? file_name_of(output) : "out",
                SHA256End(&hash, digest), topic_name(about));
}

static bool set_up_policies(const cc_settings *settings, conversation *talk, policy *policies) {
  bool any_model = false;
  for (topic about = 0; about < TOPIC_COUNT; about++) any_model |= settings->models[about] != NULL;
  for (topic about = 0; about < TOPIC_COUNT; about++) {
    policy *p = &policies[about];
    *p = (policy){.about = about, .model = settings->models[about]};
    bool logs_inlining = settings->logs && about == ABOUT_INLINING && (p->model || !any_model);
    if (!p->model && !logs_inlining) continue;
    if (p->model && access(p->model, R_OK) != 0)
      return FAIL("cannot open %s: %s; a build changes folder, so give the whole path", p->model,
                  strerror(errno));
    if (logs_inlining && !locate_heuristic(&talk->command, &p->heuristic)) return false;
    /* The model needs that feature more than the log needs the heuristic. */
    if (p->model && p->heuristic && strcmp(p->heuristic, OVERWRITTEN_FEATURE) == 0)
      p->heuristic = NULL;
    if (settings->logs) p->log_path = log_path(settings->logs, talk->command.words, about);
    talk->advisors[about] = policy_advisor(p);
  }
  return !settings->logs || make_folder(settings->logs);
}

/* A replay reads the source twice, and may write the output twice. A pipe allows neither. */
static bool can_replay(text_list words) {
  struct stat status;
  for (size_t i = 0; i < words.count; i++)
    if (strcmp(words.items[i], "-") == 0 || strcmp(words.items[i], "-o-") == 0 ||
        (stat(words.items[i], &status) == 0 && S_ISFIFO(status.st_mode)))
      return false;
  return is_at_oz(words);
}

static bool compile_as_saved(const char *folder, conversation *talk) {
  if (!expect_saved_folder(folder)) return false;
  const char *asked;
  decisions saved = {0};
  if (can_replay(talk->command.words) && !find_decisions(folder, &talk->command, 0, &saved))
    return false;
  if (!saved.answers) return converse(talk);
  if (!replay(talk, saved.answers, &asked)) return false;
  if (talk->status != 0 || !asked || strcmp(asked, saved.questions) == 0) return true;
  /* With other flags or another clang, those were answers to other questions. */
  talk->command.words = WITH_FLAGS(talk->command.words, "-w");
  return converse(talk);
}

/* Ends as the compiler did. */
static int pass_on(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  signal(WTERMSIG(status), SIG_DFL);
  raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

/* Ends the arguments after the compiler's name, which is then the operand, and returns the rest. */
static text_list take_compiler_arguments(char **arguments) {
  while (*arguments && strcmp(*arguments, "--") != 0) arguments++;
  text_list words = {0};
  if (*arguments) add_words(&words, (const char *const *)arguments + 1);
  if (words.count) arguments[2] = NULL;
  return words;
}

static int cc_main(char **arguments) {
  cc_settings settings = {0};
  const option_group groups[] = {{cc_options, &settings}, {0}};
  conversation talk = {.command.words = take_compiler_arguments(arguments)};
  int status;
  if (!parse_arguments(&cc_command, groups, arguments, &status)) return status;
  if (!talk.command.words.count) return usage_error(&cc_command, "put -- before the compiler");
  if (settings.saved && (settings.models[ABOUT_INLINING] || settings.logs))
    return usage_error(&cc_command, "--replay goes with neither --inliner nor --log");
  policy policies[TOPIC_COUNT] = {0};
  sigset_t mask = hold_interrupts();
  bool ok = set_up_policies(&settings, &talk, policies) &&
            (settings.saved ? compile_as_saved(settings.saved, &talk) : converse(&talk));
  for (topic about = 0; about < TOPIC_COUNT; about++)
    ok &= policy_finish(&policies[about], ok && talk.status == 0);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  return ok ? pass_on(talk.status) : EXIT_FAILURE;
}

const command cc_command = {
    .name = "cc",
    .operand = "-- CLANG...",
    .summary = "Run clang with models or saved decisions to advise it",
    .examples =
        "  inlay cc --inliner policy -- clang-22 -Oz -c x.c -o x.o\n"
        "  make CC=\"inlay cc --replay $PWD/tuned -- clang-22\"\n",
    .main = cc_main,
};
