/* The order that steps must keep, for executors that may otherwise take them in any.
 *
 * One step follows another if they touch the same bytes and either writes them. As that is worked
 * out from the final offsets, it covers reuse of the arena too, and so every order is safe. */
#include <string.h>

#include "plan/buffers.h"

/* Which keeps the work in proportion to the plan. */
enum { LONGEST_BLOCK = 1024, WORD_BITS = 64, ROOT_BITS = 36 };

/* To keep steps independent, the tensors alive at once may grow to twice their bytes and this. */
enum { SPARE_BYTES = 256 << 10 };

/* Steps of one block, counted from its first. */
typedef struct step_set {
  uint64_t words[LONGEST_BLOCK / WORD_BITS];
} step_set;

static bool has(const step_set *set, int step) {
  return set->words[step / WORD_BITS] >> step % WORD_BITS & 1;
}

/* For each step, the end of its block. Jumps are blocks of their own and lead only to a block's
 * first step, and states are stored in blocks of their own. */
static int *find_blocks(const inlay_planner *planner) {
  int count = planner->drafts.count;
  bool *starts = inlay_scratch(planner->b, count + 1, sizeof *starts);
  int *ends = inlay_scratch(planner->b, count, sizeof *ends);
  if (!ends) return NULL;
  starts[planner->plan->first_store] = starts[count] = true;
  for (int step = 0; step < count; step++) {
    int target = planner->drafts.items[step].target;
    if (target) starts[step] = starts[step + 1] = starts[target] = true;
  }
  for (int first = 0, end = 1; first < count; end++)
    if (starts[end] || end - first == LONGEST_BLOCK)
      while (first < end) ends[first++] = end;
  return ends;
}

/* The bytes of an operand, with the roots laid out in the arena or else far apart. */
typedef struct extent {
  uint64_t start, end;
} extent;

/* A step's operands, of which the last are written. */
typedef struct footprint {
  const extent *first, *written, *end;
} footprint;

static const footprint *find_footprints(const inlay_planner *planner, bool laid_out) {
  _Static_assert(INLAY_GIB(INLAY_MAX_PLANNED_GIB) <= INT64_C(1) << ROOT_BITS, "the arena fits");
  footprint *all = inlay_scratch(planner->b, planner->drafts.count, sizeof *all);
  for (int step = 0; all && step < planner->drafts.count; step++) {
    const inlay_call *call = &planner->drafts.items[step].call;
    int count = call->input_count + call->output_count;
    extent *extents = inlay_scratch(planner->b, count, sizeof *extents);
    if (!extents) return NULL;
    all[step] = (footprint){extents, extents + call->input_count, extents + count};
    for (int i = 0; i < count; i++) {
      inlay_place place = inlay_place_in_root(call->places[i]);
      const inlay_buffer *root = place.buffer;
      if (!root) continue;
      bool in_arena = laid_out && root->region == INLAY_IN_ARENA;
      uint64_t start = place.offset + (in_arena ? root->offset : (uint64_t)root->id << ROOT_BITS);
      extents[i] = (extent){start, start + place.bytes};
    }
  }
  return all;
}

static bool writes_over(const footprint *writer, const footprint *other) {
  for (const extent *a = writer->written; a < writer->end; a++)
    for (const extent *b = other->first; b < other->end; b++)
      if (a->start < b->end && b->start < a->end) return true;
  return false;
}

/* Fills in all that each step of a block follows. With `links`, the arena is laid out, and this
 * also records the fewest links that imply the rest. */
static void find_ancestors(inlay_planner *planner, const footprint *footprints, int first, int end,
                           step_set *ancestors, inlay_links *links) {
  for (int step = 0; step < end - first; step++) {
    step_set *set = memset(&ancestors[step], 0, sizeof *set);
    for (int earlier = step - 1; earlier >= 0; earlier--) {
      const footprint *a = &footprints[first + earlier], *b = &footprints[first + step];
      if (has(set, earlier) || !(writes_over(a, b) || writes_over(b, a))) continue;
      for (int i = 0; i <= earlier / WORD_BITS; i++) set->words[i] |= ancestors[earlier].words[i];
      set->words[earlier / WORD_BITS] |= (uint64_t)1 << earlier % WORD_BITS;
      if (!links) continue;
      links[first + step].predecessor_count++;
      if (!INLAY_PUSH(&planner->plan->pool, links[first + earlier].successors, first + step))
        inlay_refuse_memory(planner->b);
    }
  }
}

static step_set *new_sets(const inlay_planner *planner) {
  return inlay_scratch(planner->b, inlay_min(planner->drafts.count, LONGEST_BLOCK),
                       sizeof(step_set));
}

void inlay_link_steps(inlay_planner *planner) {
  inlay_plan *plan = planner->plan;
  int count = planner->drafts.count;
  plan->links = INLAY_NEW(&plan->pool, inlay_links, count);
  if (!plan->links) inlay_refuse_memory(planner->b);
  const int *ends = find_blocks(planner);
  const footprint *footprints = find_footprints(planner, true);
  step_set *ancestors = new_sets(planner);
  if (!inlay_ok(planner->b)) return;
  for (int step = 0; step < count; step++) plan->links[step].block_end = ends[step];
  for (int first = 0; first < count; first = ends[first])
    find_ancestors(planner, footprints, first, ends[first], ancestors, plan->links);
}

/* Sets `wanted[id]` to the last step that could run beside one that uses the root. */
static void find_rivals(const inlay_planner *planner, int first, int end, const step_set *ancestors,
                        int *wanted) {
  for (int step = first; step < end; step++) {
    int rival = end - 1;
    while (rival > step && has(&ancestors[rival - first], step - first)) rival--;
    const inlay_call *call = &planner->drafts.items[step].call;
    for (int i = 0; i < call->input_count + call->output_count; i++) {
      const inlay_buffer *root = inlay_place_in_root(call->places[i]).buffer;
      if (root) wanted[root->id] = inlay_max(wanted[root->id], rival);
    }
  }
}

void inlay_lengthen_lifetimes(inlay_planner *planner) {
  inlay_buffer **buffers = planner->buffers.items;
  int count = planner->buffers.count;
  const int *ends = find_blocks(planner);
  const footprint *footprints = find_footprints(planner, false);
  step_set *ancestors = new_sets(planner);
  int *needed = inlay_scratch(planner->b, count + 1, sizeof *needed);
  int *wanted = inlay_scratch(planner->b, count + 1, sizeof *wanted);
  if (!inlay_ok(planner->b)) return;
  for (int first = 0; first < planner->drafts.count; first = ends[first]) {
    find_ancestors(planner, footprints, first, ends[first], ancestors, NULL);
    find_rivals(planner, first, ends[first], ancestors, wanted);
  }
  for (int i = 0; i < count; i++) needed[buffers[i]->id] = buffers[i]->last;
  size_t allowed = 2 * inlay_most_alive(planner) + SPARE_BYTES;
  for (int reach = LONGEST_BLOCK;; reach /= 2) {
    for (int i = 0; i < count; i++) {
      int id = buffers[i]->id;
      buffers[i]->last = inlay_clip(wanted[id], needed[id], needed[id] + reach);
    }
    if (!reach || inlay_most_alive(planner) <= allowed) return;
  }
}
