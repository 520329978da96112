#include "tune/examples.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "tune/changes.h"
#include "tune/guide.h"
#include "tune/jobs.h"
#include "tune/moves.h"

/* A feature of the whole module would only tell the network which module it is in. */
static bool is_usable(const char *name) { return likeness_of(name) != LIKENESS_COUNT; }

static void add_example(json_t *result, const workbench *bench, const site *s, bool inlined,
                        double weight) {
  if (!json_object_get(result, "examples")) {
    json_t *names = json_array();
    for (size_t i = 0; i < bench->features.count; i++)
      if (is_usable(bench->features.items[i]))
        json_array_append_new(names, json_string(bench->features.items[i]));
    json_object_update_new(result, json_pack("{so s[]}", "features", names, "examples"));
  }
  json_t *row = json_pack("[bf]", inlined, weight);
  for (size_t i = 0; i < bench->features.count; i++)
    if (is_usable(bench->features.items[i]))
      json_array_append_new(row, json_integer((json_int_t)s->features[i]));
  json_array_append_new(json_object_get(result, "examples"), row);
}

void add_answers(json_t *result, const workbench *bench, const trial *t, double weight) {
  for (const site *s = t->sites; s < t->sites + t->count; s++)
    add_example(result, bench, s, s->inlined, weight);
}

static bool is_changed(const site *s) { return s->inlined != s->unguided; }

/* Where several answers fall into one change, each gets an equal part of the credit. */
static void add_changes(json_t *result, const workbench *bench, const trial *before,
                        const trial *after) {
  const double most_weight = 100; /* A rare windfall says little about other calls. */
  changes found = find_changes(bench, before, after);
  int *parts = allocate(found.function_count, sizeof *parts);
  for (const site *s = after->sites; s < after->sites + after->count; s++)
    parts[found.of_function[s->caller]] += is_changed(s);
  for (const site *s = after->sites; s < after->sites + after->count; s++) {
    double growth = growth_at(&found, s->caller);
    if (is_changed(s) && fabs(growth) > 0.01)
      add_example(result, bench, s, s->inlined == (growth < 0),
                  fmin(fabs(growth) / parts[found.of_function[s->caller]], most_weight));
  }
  release(parts);
  changes_free(&found);
}

void add_measured_answers(json_t *result, workbench *bench, const trial *t, int trials,
                          uint64_t seed) {
  explorer moves = {bench, seed, json_object(), .is_blind = true};
  bool ok = true;
  for (int i = 0; ok && i < trials && clock_seconds() < job_deadline(); i++) {
    trial moved = mutate(&moves, t), tried;
    if (!moved.count) break;
    ok = run_trial(bench, &moved, &tried);
    if (ok) add_changes(result, bench, t, &tried);
    trial_free(&moved);
    trial_free(&tried);
  }
  json_decref(moves.tries);
}

static bool take_names(example_set *self, const json_t *names) {
  bool first = !self->names.count, same = first || json_array_size(names) == self->names.count;
  for (size_t i = 0; same && i < json_array_size(names); i++) {
    const char *name = json_string_value(json_array_get(names, i));
    if (first) text_list_add(&self->names, format("%s", name));
    same = strcmp(self->names.items[i], name) == 0;
  }
  return same || FAIL("the modules' compilers send different features; name one with --clang");
}

bool take_examples(example_set *self, const json_t *result) {
  const json_t *rows = json_object_get(result, "examples"), *row;
  if (rows && !take_names(self, json_object_get(result, "features"))) return false;
  self->items = reserve(self->items, self->count + json_array_size(rows), sizeof *self->items);
  size_t index;
  json_array_foreach(rows, index, row) {
    example *e = &self->items[self->count++];
    *e = (example){.inlined = json_is_true(json_array_get(row, 0)),
                   .weight = (float)json_number_value(json_array_get(row, 1))};
    for (size_t i = 0; i < self->names.count; i++)
      e->features[i] = (float)json_number_value(json_array_get(row, 2 + i));
  }
  return true;
}

void fade_examples(example_set *self, float factor) {
  const float least_weight = 0.1f;
  size_t kept = 0;
  for (size_t i = 0; i < self->count; i++)
    if ((self->items[i].weight *= factor) >= least_weight) self->items[kept++] = self->items[i];
  self->count = kept;
}
