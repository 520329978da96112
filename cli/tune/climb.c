#include "tune/climb.h"

#include "base/clock.h"
#include "tune/changes.h"
#include "tune/jobs.h"
#include "tune/moves.h"

void keep_if_better(trial *best, trial *other, const trial *limit) {
  if (other->cost < best->cost - 1e-6 && other->code <= limit->code &&
      other->loaded <= limit->loaded) {
    trial old = *best;
    *best = *other;
    *other = old;
  }
  trial_free(other);
}

/* Tries the guide's moves, and then those of them that paid without the rest. */
static bool step(workbench *bench, const trial *guide, trial *best, const trial *limit) {
  trial tried, combined;
  if (!run_trial(bench, guide, &tried)) return false;
  changes found = find_changes(bench, best, &tried);
  trial savings = keep_savings(&found, best, &tried);
  changes_free(&found);
  keep_if_better(best, &tried, limit);
  bool promises = savings.cost < best->cost - 0.5;
  bool ok = !promises || run_trial(bench, &savings, &combined);
  if (promises && ok) keep_if_better(best, &combined, limit);
  trial_free(&savings);
  return ok;
}

bool climb(workbench *bench, trial *best, const trial *limit, int most_trials, uint64_t seed) {
  explorer moves = {bench, seed, .tries = json_object()};
  bool ok = true, exhausted = false;
  for (double pace = 0; ok && !exhausted && bench->trials < most_trials;) {
    double start = clock_seconds();
    if (start + pace > job_deadline()) break;
    trial guide = mutate(&moves, best);
    exhausted = !guide.count;
    ok = exhausted || step(bench, &guide, best, limit);
    trial_free(&guide);
    pace = clock_seconds() - start;
  }
  json_decref(moves.tries);
  return ok;
}
