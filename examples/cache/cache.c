/* A cache that asks a model which entry to evict. It shows the model each entry of a full set, and
 * evicts the one that the model expects to wait longest for its next use.
 *
 * This one source makes two programs. `cache` has the model compiled in. `cache_dev` loads one, or
 * has none, and can write a log to train on; docs/runner.md shows how. Only open_runner() and the
 * logger differ. */
#include <inlay/log.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

#ifdef COMPILED_POLICY
#include "eviction.h"
INLAY_COMPILED_MODEL(eviction);
#endif

/* Times are counted in requests. Every number that the model sees or gives is log2(1 + count). */
enum { IDLE, HITS, STREAK, FEATURE_COUNT };
static const inlay_spec features[FEATURE_COUNT] = {
    [IDLE] = {"idle", INLAY_FLOAT32, 1, {1}, 0}, /* Since the entry's last use. */
    [HITS] = {"hits", INLAY_FLOAT32, 1, {1}, 0},
    [STREAK] = {"streak", INLAY_FLOAT32, 1, {1}, 0}, /* Misses in a row, when it came in. */
};
static const inlay_spec decision = {"wait", INLAY_FLOAT32, 1, {1}, 0}; /* Until its next use. */

static float scaled(int count) { return log2f(1 + (float)count); }

enum { SETS = 32, WAYS = 8 };

typedef struct entry {
  int key; /* 0 in an empty entry. */
  int streak, last_use, next_use, hits;
} entry;

/* The oracle knows the future, which only a replay can. */
typedef enum judge { LRU, ORACLE, MODEL } judge;

typedef struct settings {
  const char *model, *log;
  bool teach; /* Log the oracle's answers, whoever decides. */
  uint64_t seed;
} settings;

typedef struct policy {
  judge judge;
  inlay_runner *runner;
  float *features[FEATURE_COUNT];
  inlay_logger *logger;
  bool teach;
  inlay_error error;
} policy;

static bool expected_wait(policy *p, const entry *e, int now, float *wait) {
  *p->features[IDLE] = scaled(now - e->last_use);
  *p->features[HITS] = scaled(e->hits);
  *p->features[STREAK] = scaled(e->streak);
  float truth = scaled(e->next_use - now);
  const float *answer = p->judge == LRU      ? p->features[IDLE]
                        : p->judge == ORACLE ? &truth
                                             : inlay_runner_evaluate(p->runner, &p->error);
  if (!answer) return false;
  *wait = *answer;
#ifndef COMPILED_POLICY
  if (p->logger) return inlay_logger_observe(p->logger, p->teach ? &truth : wait, &p->error) == 0;
#endif
  return true;
}

/* NULL if the policy fails. */
static entry *choose_victim(policy *p, entry *set, int now) {
  for (entry *e = set; e < set + WAYS; e++)
    if (!e->key) return e;
  entry *victim = set;
  float longest = -INFINITY, wait;
  for (entry *e = set; e < set + WAYS; e++) {
    if (!expected_wait(p, e, now, &wait)) return NULL;
    if (wait > longest) longest = wait, victim = e;
  }
  return victim;
}

static bool replay(policy *p, const request *requests) {
  static const char *const names[] = {[LRU] = "LRU", [ORACLE] = "oracle", [MODEL] = "model"};
  entry sets[SETS][WAYS] = {0};
  int hits = 0, streak = 0;
  for (int now = 0; now < REQUEST_COUNT; now++) {
    int key = requests[now].key;
    entry *set = sets[key % SETS], *e = set;
    while (e < set + WAYS && e->key != key) e++;
    if (e < set + WAYS) {
      hits++;
      e->hits++;
      streak = 0;
    } else {
      e = choose_victim(p, set, now);
      if (!e) return false;
      *e = (entry){.key = key, .streak = streak++};
    }
    e->last_use = now;
    e->next_use = requests[now].next_use;
  }
  printf("%-6s %.1f%% hits\n", names[p->judge], 100.0 * hits / REQUEST_COUNT);
  return true;
}

static inlay_runner *open_runner(const settings *given, inlay_error *error) {
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  options.features = features;
  options.feature_count = FEATURE_COUNT;
  options.decision = decision;
#ifdef COMPILED_POLICY
  (void)given;
  return inlay_runner_create_compiled(&eviction_model, &options, error);
#else
  return given->model ? inlay_runner_create_loaded(given->model, &options, error)
                      : inlay_runner_create_no_model(&options, error);
#endif
}

/* The last replay is the one that is logged: the model's, or without one LRU's. */
static bool compare(policy *p, const settings *given, const request *requests) {
  for (int i = 0; i < FEATURE_COUNT; i++) p->features[i] = inlay_runner_feature(p->runner, i);
  for (int i = 0; i < inlay_runner_zeroed_input_count(p->runner); i++)
    fprintf(stderr, "warning: nothing feeds %s\n", inlay_runner_zeroed_input(p->runner, i));
  p->teach = given->teach;
  p->judge = ORACLE;
  replay(p, requests);
  p->judge = LRU;
  if (inlay_runner_get_kind(p->runner) != INLAY_RUNNER_NO_MODEL) {
    replay(p, requests);
    p->judge = MODEL;
  }
#ifndef COMPILED_POLICY
  if (given->log) {
    p->logger = inlay_logger_create(given->log, p->runner, NULL, &p->error);
    bool ok = p->logger && replay(p, requests);
    return inlay_logger_close(p->logger, &p->error) == INLAY_OK && ok;
  }
#endif
  return replay(p, requests);
}

static bool read_arguments(char **arguments, settings *given) {
  for (const char *name; (name = *arguments++);) {
    char *end = NULL;
    if (strcmp(name, "--seed") == 0 && *arguments) given->seed = strtoull(*arguments++, &end, 10);
#ifndef COMPILED_POLICY
    else if (strcmp(name, "--model") == 0 && *arguments)
      given->model = *arguments++;
    else if (strcmp(name, "--log") == 0 && *arguments)
      given->log = *arguments++;
    else if (strcmp(name, "--teach") == 0)
      given->teach = true;
#endif
    else
      return false;
    if (end && (*end || end == arguments[-1])) return false;
  }
  return given->log || !given->teach;
}

int main(int argc, char **argv) {
  settings given = {.seed = 1};
  if (argc < 1 || !read_arguments(argv + 1, &given)) {
    fputs(
        "usage: cache [--seed N]\n"
        "       cache_dev [--seed N] [--model PATH] [--log FILE [--teach]]\n",
        stderr);
    return 2;
  }
  static request requests[REQUEST_COUNT];
  make_requests(given.seed, requests);
  policy p = {0};
  p.runner = open_runner(&given, &p.error);
  bool ok = p.runner && compare(&p, &given, requests);
  if (!ok) fprintf(stderr, "%s\n", p.error.message);
  inlay_runner_free(p.runner);
  return ok ? 0 : 1;
}
