/* Splits one step across threads. Each has a lot of the items, the same from step to step, so that
 * it finds its data in its own cache. One that has finished takes from the ends of the others.
 *
 * The step lasts until every piece that was taken is finished. So a thread may look at the step
 * only while it holds a piece, and all else that it reads of a lot is a hint. */
#include "base/limits.h"
#include "session/run.h"

#define HINT(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET_HINT(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

/* A fault is kept below the first item of its piece, and inverted, so that the greatest is the one
 * that a lone thread would have met and 0 is none. */
enum { FAULT_BITS = 8 };

static void note_fault(inlay_share *share, uint64_t item, int fault) {
  uint64_t noted = share->fault;
  uint64_t mine = ~(fault == STEP_STOPPED ? 0 : item << FAULT_BITS | (uint64_t)fault);
  while (mine > noted && !atomic_compare_exchange_weak(&share->fault, &noted, mine)) continue;
}

static int take_fault(inlay_share *share) {
  if (!share->fault) return FAULT_NONE;
  uint64_t noted = ~atomic_exchange(&share->fault, 0);
  return noted ? (int)(noted % (1 << FAULT_BITS)) : STEP_STOPPED;
}

static uint64_t range_of(uint64_t begin, uint64_t end) { return end << 32 | begin; }

static bool has_pieces(const inlay_lot *lot) {
  uint64_t range = lot->range;
  return (uint32_t)range != range >> 32;
}

/* Takes half of what is left, within bounds, so that pieces shrink as the end nears. */
static bool take_piece(inlay_lot *lot, bool own, int64_t *begin, int64_t *end) {
  for (uint64_t range = lot->range;;) {
    int64_t first = (uint32_t)range, last = (int64_t)(range >> 32), left = last - first;
    if (!left) return false;
    int64_t fewest = HINT(lot->fewest);
    int64_t count = left < 2 * fewest ? left : inlay_clip(left / 2, 1, HINT(lot->most));
    *begin = own ? first : last - count;
    *end = *begin + count;
    if (atomic_compare_exchange_weak(&lot->range, &range,
                                     own ? range_of(*end, last) : range_of(first, *begin)))
      return true;
  }
}

/* Returns how many pieces it did. */
static int work_on(inlay_team *team, inlay_share *share, inlay_lot *lot, bool own, int thread) {
  int pieces = 0;
  for (int64_t begin, end; take_piece(lot, own, &begin, &end); pieces++) {
    inlay_run *run = lot->run;
    ptrdiff_t chain = run->instance->plan->steps[lot->step].chain;
    inlay_set_float_mode(run->float_mode);
    int fault = inlay_run_items(run, lot->step, thread, begin * chain, end * chain);
    if (fault) note_fault(share, begin, fault);
    if (fault == STEP_STOPPED) SET_HINT(lot->fewest, INT32_MAX);
    if ((lot->unfinished -= (int32_t)(end - begin)) == 0) inlay_bell_ring(&team->done);
  }
  return pieces;
}

static bool work_on_others(inlay_team *team, inlay_share *share, int lots, int thread) {
  bool worked = false;
  for (int i = 1; i < lots; i++)
    worked |= work_on(team, share, &share->lots[(thread + i) % lots], false, thread) > 0;
  return worked;
}

static void deal(inlay_run *run, int index, inlay_share *share) {
  const inlay_step *step = &run->instance->plan->steps[index];
  const inlay_ready_step *ready = &run->instance->steps[index];
  int64_t lots = ready->threads, chains = step->items / step->chain;
  int64_t most = inlay_max(ready->tile / step->chain, 1);
  int64_t fewest =
      (int64_t)fmin(run->execution->grain / 2 / step->seconds * (double)chains, (double)most);
  for (int64_t i = 0; i < lots; i++) {
    inlay_lot *lot = &share->lots[i];
    int64_t begin = chains * i / lots, end = chains * (i + 1) / lots;
    lot->run = run;
    lot->step = index;
    SET_HINT(lot->lots, (int32_t)lots);
    SET_HINT(lot->fewest, (int32_t)fewest);
    SET_HINT(lot->most, (int32_t)most);
    SET_HINT(lot->unfinished, (int32_t)(end - begin));
    atomic_store_explicit(&lot->range, range_of(begin, end), memory_order_release);
  }
}

static bool is_finished(const void *lot) { return !((const inlay_lot *)lot)->unfinished; }

int inlay_split_step(inlay_run *run, int index, int thread) {
  inlay_team *team = run->execution->team;
  inlay_share *share = &team->shares[thread];
  int lots = run->instance->steps[index].threads;
  /* While there is a queue, there is no telling which threads are free. */
  bool to_all = team->queue.steps_left != 0;
  deal(run, index, share);
  if (to_all) share->open_lots = lots;
  inlay_bell_ring_after_release(&team->work);
  work_on(team, share, &share->lots[thread % lots], true, thread);
  work_on_others(team, share, lots, thread);
  if (to_all) share->open_lots = 0;
  for (const inlay_lot *lot = share->lots; lot < share->lots + lots; lot++)
    while (!is_finished(lot)) inlay_team_wait(run, index, thread, &team->done, is_finished, lot);
  int fault = take_fault(share);
  return inlay_stopped_in(run, index) ? STEP_STOPPED : fault;
}

bool inlay_shares_have_work(const inlay_team *team, int thread) {
  if (has_pieces(&team->shares[0].lots[thread])) return true;
  for (const inlay_share *share = team->shares; share < team->shares + team->share_count; share++)
    for (int i = share->open_lots - 1; i >= 0; i--)
      if (has_pieces(&share->lots[i])) return true;
  return false;
}

void inlay_help_with_shares(inlay_team *team, int thread) {
  inlay_lot *own = &team->shares[0].lots[thread];
  /* After a short lot, looking at the others would only slow their threads. */
  if (work_on(team, team->shares, own, true, thread) > (HINT(own->fewest) ? 1 : 0))
    work_on_others(team, team->shares, HINT(own->lots), thread);
  for (inlay_share *share = team->shares; share < team->shares + team->share_count; share++) {
    int lots = share->open_lots;
    if (!lots) continue;
    bool worked = work_on(team, share, &share->lots[thread % lots], true, thread) > 0;
    if (work_on_others(team, share, lots, thread) || worked) return;
  }
}
