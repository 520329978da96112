#include "execution/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"
#include "execution/statistics.h"

typedef struct saved_step {
  int phase, index;
  const char *kernel;
  double value;
} saved_step;

struct saved_ranks {
  const char *path;
  saved_step *steps; /* Sorted. */
  size_t count, matched;
  bool are_given; /* The values are ranks, not times. */
  bool was_asked;
};

static int by_place(const void *left, const void *right) {
  const saved_step *a = left, *b = right;
  return a->phase != b->phase ? a->phase - b->phase : (a->index > b->index) - (a->index < b->index);
}

static double rank_of(void *context, const inlay_event *event) {
  saved_ranks *ranks = context;
  const saved_step *saved =
      bsearch(&(saved_step){.phase = event->phase, .index = event->step_index}, ranks->steps,
              ranks->count, sizeof *saved, by_place);
  ranks->was_asked = true;
  if (!saved || strcmp(saved->kernel, event->step->kernel) != 0) return ranks->are_given ? 0 : -1;
  ranks->matched++;
  return saved->value;
}

static bool read_step(saved_ranks *ranks, json_t *json, size_t position) {
  const char *phase = "run", *kernel, *key = ranks->are_given ? "rank" : "mean_seconds";
  saved_step *step = &ranks->steps[position];
  step->index = (int)position;
  json_error_t error;
  if (json_unpack_ex(json, &error, 0, "{s?s, s?i, s:s, s:F}", "phase", &phase, "index",
                     &step->index, "kernel", &kernel, key, &step->value) != 0)
    return FAIL("%s: step %zu needs \"kernel\" and \"%s\": %s", ranks->path, position, key,
                error.text);
  step->kernel = format("%s", kernel);
  while (step->phase < PHASE_COUNT && strcmp(inlay_span_name(step->phase), phase) != 0)
    step->phase++;
  if (step->phase == PHASE_COUNT)
    return FAIL("%s: step %zu has the phase \"%s\"; use run, forward, backward or apply",
                ranks->path, position, phase);
  if (step->index < 0 || (!ranks->are_given && step->value < 0))
    return FAIL("%s: step %zu has a negative index or time", ranks->path, position);
  return true;
}

static bool read_steps(saved_ranks *ranks, const json_t *document) {
  const json_t *steps = json_object_get(document, "steps");
  if (json_integer_value(json_object_get(document, "format_version")) > STATISTICS_VERSION)
    return FAIL("%s is from a later release of inlay; save the profile again", ranks->path);
  if (!json_is_array(steps))
    return FAIL("%s has no list of \"steps\"; make a profile with --save-profile", ranks->path);
  ranks->count = json_array_size(steps);
  ranks->steps = allocate(ranks->count, sizeof *ranks->steps);
  for (size_t i = 0; i < ranks->count; i++)
    ranks->are_given |= json_object_get(json_array_get(steps, i), "rank") != NULL;
  for (size_t i = 0; i < ranks->count; i++)
    if (!read_step(ranks, json_array_get(steps, i), i)) return false;
  qsort(ranks->steps, ranks->count, sizeof *ranks->steps, by_place);
  for (size_t i = 1; i < ranks->count; i++)
    if (by_place(&ranks->steps[i - 1], &ranks->steps[i]) == 0)
      return FAIL("%s lists the index %d twice", ranks->path, ranks->steps[i].index);
  return true;
}

saved_ranks *use_ranks(const char *path, inlay_execution *execution) {
  json_t *document = read_json_file(path);
  if (!document) return NULL;
  saved_ranks *ranks = allocate(1, sizeof *ranks);
  ranks->path = path;
  bool ok = read_steps(ranks, document);
  json_decref(document);
  if (!ok) return NULL;
  inlay_execution_set_ranks(
      execution, ranks->are_given ? INLAY_RANK_AS_GIVEN : INLAY_RANK_BY_SECONDS, rank_of, ranks);
  return ranks;
}

void warn_of_unranked_steps(const saved_ranks *ranks) {
  if (ranks->was_asked && ranks->matched < ranks->count)
    WARN(
        "only %zu of the %zu steps in %s match the plan; save it again with this model and these "
        "options",
        ranks->matched, ranks->count, ranks->path);
}
