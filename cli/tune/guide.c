#include "tune/guide.h"

#include <math.h>
#include <string.h>

#include "clang/heuristic.h"

likeness likeness_of(const char *feature) {
  static const struct {
    const char *name;
    likeness kind;
  } kinds[] = {{"node_count", LIKENESS_COUNT},
               {"edge_count", LIKENESS_COUNT},
               {HEURISTIC_FEATURE, LIKENESS_COUNT},
               {OVERWRITTEN_FEATURE, LIKENESS_COUNT},
               {"callsite_height", OF_PLACE},
               {"is_caller_avail_external", OF_PLACE},
               {"is_callee_avail_external", OF_PLACE},
               {"callsite_cost", OF_PLACE},
               {"callee_users", OF_USES},
               {"last_call_to_static_bonus", OF_USES},
               {"cost_estimate", OF_USES},
               {"caller_users", OF_CALLER},
               {"caller_basic_block_count", OF_CALLER},
               {"caller_conditionally_executed_blocks", OF_CALLER}};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if (strcmp(kinds[i].name, feature) == 0) return kinds[i].kind;
  return OF_BODY;
}

enum { REACH = 1000 };

static bool differs(const site *a, const site *b, likeness kind) {
  return a->likeness[kind] != b->likeness[kind];
}

/* `ahead` is how far past the cursor the candidate lies. */
static double unlikeness(const site *s, const site *candidate, int ahead) {
  if (differs(s, candidate, OF_PLACE)) return INFINITY;
  /* A decision inside the callee changes its body, so the very next call may still be this one. */
  if (differs(s, candidate, OF_BODY) && (ahead || differs(s, candidate, OF_CALLER)))
    return INFINITY;
  double parts = 3 * differs(s, candidate, OF_BODY) + 3 * differs(s, candidate, OF_USES) +
                 4 * differs(s, candidate, OF_CALLER);
  return parts + (ahead < 0 ? 3 + log2(-ahead) : log2(1 + ahead));
}

const site *follow_guide(guide *self, const site *s) {
  if (!self->trial) return NULL;
  const double most = 11;
  double least = most;
  int best = -1, end = self->trial->count;
  if (end > self->cursor + REACH) end = self->cursor + REACH;
  for (int i = self->cursor < REACH ? 0 : self->cursor - REACH; i < end; i++) {
    double distance = unlikeness(s, &self->trial->sites[i], i - self->cursor);
    if (distance < least) least = distance, best = i;
  }
  if (best < 0) return NULL;
  self->cursor = best + 1;
  return &self->trial->sites[best];
}
