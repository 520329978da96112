/* Gives buffers offsets, such that no two that are alive at once overlap.
 *
 * Each buffer in turn takes the lowest gap among those of its neighbours in time that are already
 * placed. No one order is best for every graph, so a few are tried. A buffer with very many
 * neighbours gets room of its own, which keeps the work in proportion to the graph. */
#include <stdlib.h>
#include <string.h>

#include "plan/buffers.h"

enum { NEIGHBOUR_BUDGET = 1 << 21, FEWEST_NEIGHBOURS = 32, SMALLEST_ALIGNED = 256 };
enum {
  SMALLEST_SLOT = 8 << 10,
  LARGEST_SLOT = 8 << 20,
  SLOTS_SEARCHED = 256,
  MOST_SLOT_GROWTH = 3
};

typedef struct tenant {
  inlay_buffer *buffer;
  bool alone, placed, holds_slot;
  size_t offset;
  int64_t key;
  struct tenant **neighbours;
  int neighbour_count;
} tenant;

static int by_key(const void *a, const void *b) {
  const tenant *x = *(tenant *const *)a, *y = *(tenant *const *)b;
  return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : x->buffer->id - y->buffer->id;
}

static int by_offset(const void *a, const void *b) {
  const tenant *x = *(tenant *const *)a, *y = *(tenant *const *)b;
  return (x->offset > y->offset) - (x->offset < y->offset);
}

typedef int64_t order(const inlay_buffer *buffer);
static int64_t largest_first(const inlay_buffer *buffer) { return -(int64_t)buffer->bytes; }
static int64_t earliest_first(const inlay_buffer *buffer) { return buffer->first; }
static int64_t latest_first(const inlay_buffer *buffer) { return -buffer->last; }
static int64_t bulkiest_first(const inlay_buffer *buffer) {
  return -(int64_t)buffer->bytes * (buffer->last - buffer->first + 1);
}

static void sort(tenant **tenants, int count, order *key) {
  for (int i = 0; i < count; i++) tenants[i]->key = key(tenants[i]->buffer);
  qsort((void *)tenants, count, sizeof(tenant *), by_key);
}

static size_t aligned(size_t offset, const inlay_buffer *buffer) {
  int64_t alignment = buffer->bytes >= SMALLEST_ALIGNED ? INLAY_ALIGNMENT : sizeof(int64_t);
  return inlay_round_up((int64_t)offset, alignment);
}

/* `tenants` is in order of first use. Counts neighbours, and lists them too once there is room. */
static void visit_neighbours(tenant **tenants, int count) {
  for (int i = 0; i < count; i++) {
    tenant *a = tenants[i];
    for (int j = i + 1; !a->alone && j < count && tenants[j]->buffer->first <= a->buffer->last;
         j++) {
      tenant *b = tenants[j];
      if (b->alone) continue;
      if (a->neighbours)
        a->neighbours[a->neighbour_count] = b, b->neighbours[b->neighbour_count] = a;
      a->neighbour_count++, b->neighbour_count++;
    }
  }
}

static bool find_neighbours(inlay_builder *b, tenant **tenants, int count) {
  sort(tenants, count, earliest_first);
  int most = inlay_max(FEWEST_NEIGHBOURS, NEIGHBOUR_BUDGET / (count + 1));
  for (int i = 0; i < count; i++) {
    const inlay_buffer *buffer = tenants[i]->buffer;
    tenants[i]->alone = buffer->holds_input ||
                        (most < count - i && tenants[i + most]->buffer->first <= buffer->last);
  }
  visit_neighbours(tenants, count);
  for (int i = 0; i < count; i++) {
    tenants[i]->neighbours = inlay_scratch(b, tenants[i]->neighbour_count, sizeof(tenant *));
    tenants[i]->neighbour_count = 0;
  }
  if (inlay_ok(b)) visit_neighbours(tenants, count);
  return inlay_ok(b);
}

static size_t lowest_gap(tenant *t) {
  qsort((void *)t->neighbours, t->neighbour_count, sizeof(tenant *), by_offset);
  size_t offset = 0;
  for (int i = 0; i < t->neighbour_count; i++) {
    const tenant *other = t->neighbours[i];
    if (!other->placed) continue;
    if (offset + t->buffer->bytes <= other->offset) break;
    size_t after = aligned(other->offset + other->buffer->bytes, t->buffer);
    if (after > offset) offset = after;
  }
  return offset;
}

/* Returns the bytes that this order needs. */
static size_t place_all(tenant **tenants, int count, order *key) {
  sort(tenants, count, key);
  size_t end = 0;
  for (int i = 0; i < count; i++) tenants[i]->placed = false;
  for (int alone = 0; alone < 2; alone++) {
    for (int i = 0; i < count; i++) {
      tenant *t = tenants[i];
      if (t->alone != alone) continue;
      t->offset = alone ? aligned(end, t->buffer) : lowest_gap(t);
      t->placed = true;
      if (t->offset + t->buffer->bytes > end) end = t->offset + t->buffer->bytes;
    }
  }
  return end;
}

static bool needs_room(const inlay_buffer *buffer) {
  return buffer->region == INLAY_IN_ARENA && !buffer->parent && buffer->first >= 0;
}

size_t inlay_most_alive(const inlay_planner *planner) {
  int steps = planner->drafts.count;
  int64_t *change = inlay_scratch(planner->b, steps + 2, sizeof *change), alive = 0, most = 0;
  if (!change) return 0;
  for (int i = 0; i < planner->buffers.count; i++) {
    const inlay_buffer *buffer = planner->buffers.items[i];
    if (!needs_room(buffer)) continue;
    change[buffer->first] += (int64_t)buffer->bytes;
    change[buffer->last + 1] -= (int64_t)buffer->bytes;
  }
  for (int step = 0; step <= steps; step++) most = inlay_max(most, alive += change[step]);
  return most;
}

static int by_size_then_time(const void *a, const void *b) {
  const inlay_buffer *x = (*(tenant *const *)a)->buffer, *y = (*(tenant *const *)b)->buffer;
  if (x->bytes != y->bytes) return x->bytes > y->bytes ? -1 : 1;
  return x->first != y->first ? x->first - y->first : x->id - y->id;
}

/* Threads split a tensor into even parts, and a core is slow to write what another has cached. So
 * buffers that fit a cache share only whole slots with others of their size, and a byte stays with
 * one thread. Returns the bytes of the slots, and leaves the other buffers in `tenants`; or returns
 * 0 if that would take too much. */
static size_t fill_slots(tenant **tenants, int *count, size_t live_bytes) {
  qsort((void *)tenants, *count, sizeof(tenant *), by_size_then_time);
  int first = 0, end;
  while (first < *count && tenants[first]->buffer->bytes > LARGEST_SLOT) first++;
  size_t bytes = 0;
  for (end = first; end < *count && tenants[end]->buffer->bytes >= SMALLEST_SLOT; end++) {
    tenant *t = tenants[end], *earlier = NULL;
    for (int i = end - 1; !earlier && i >= inlay_max(first, end - SLOTS_SEARCHED); i--)
      if (tenants[i]->holds_slot && tenants[i]->buffer->bytes == t->buffer->bytes &&
          tenants[i]->buffer->last < t->buffer->first)
        earlier = tenants[i];
    if (earlier) earlier->holds_slot = false;
    t->holds_slot = true;
    t->buffer->offset = earlier ? earlier->buffer->offset : bytes;
    if (!earlier) bytes += inlay_round_up((int64_t)t->buffer->bytes, INLAY_ALIGNMENT);
  }
  if (bytes > MOST_SLOT_GROWTH * live_bytes) return 0;
  memmove((void *)(tenants + first), (void *)(tenants + end), (*count - end) * sizeof(tenant *));
  *count -= end - first;
  return bytes;
}

void inlay_lay_out_arena(inlay_planner *planner) {
  inlay_builder *b = planner->b;
  tenant *all = inlay_scratch(b, planner->buffers.count, sizeof *all);
  tenant **tenants = inlay_scratch(b, planner->buffers.count, sizeof(tenant *));
  if (!tenants) return;
  int count = 0;
  for (int i = 0; i < planner->buffers.count; i++) {
    all[i].buffer = planner->buffers.items[i];
    if (needs_room(all[i].buffer)) tenants[count++] = &all[i];
  }
  inlay_plan_info *info = &planner->plan->info;
  info->live_bytes = inlay_most_alive(planner);
  size_t slots = planner->target.threads > 1 ? fill_slots(tenants, &count, info->live_bytes) : 0;
  if (!find_neighbours(b, tenants, count)) return;

  static order *const orders[] = {largest_first, bulkiest_first, earliest_first, latest_first};
  size_t best = SIZE_MAX, good_enough = info->live_bytes + info->live_bytes / 64;
  for (size_t i = 0; i < INLAY_COUNT(orders) && best > good_enough; i++) {
    size_t bytes = place_all(tenants, count, orders[i]);
    if (bytes >= best) continue;
    best = bytes;
    for (int j = 0; j < count; j++) tenants[j]->buffer->offset = slots + tenants[j]->offset;
  }
  info->tensor_bytes = slots + inlay_round_up((int64_t)best, INLAY_ALIGNMENT);
}
