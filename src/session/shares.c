/* Splits one step across threads. Each has a lot of the items, the same from step to step, so that
 * it finds its data in its own cache. One that has finished takes from the ends of the others. */
#include "base/limits.h"
#include "session/run.h"

/* A gate is the number of helpers inside, plus ONE_MORE times the threads that it is open to. */
enum { ONE_MORE = 1 << 8, INSIDE = ONE_MORE - 1 };

/* A fault is kept below the first item of its piece, so the least is the one that one thread would
 * have met. */
enum { FAULT_BITS = 8 };
#define NO_FAULT UINT64_MAX

static void note_fault(inlay_share *share, uint64_t item, int fault) {
  uint64_t noted = share->first_fault;
  uint64_t mine = fault == STEP_STOPPED ? 0 : item << FAULT_BITS | (uint64_t)fault;
  while (mine < noted && !atomic_compare_exchange_weak(&share->first_fault, &noted, mine)) continue;
}

static uint64_t range_of(uint64_t begin, uint64_t end) { return end << 32 | begin; }

/* Takes half of what is left, within bounds, so that pieces shrink as the end nears. */
static bool take_piece(inlay_lot *lot, bool own, int64_t fewest, int64_t most, int64_t *begin,
                       int64_t *end) {
  for (uint64_t range = lot->range;;) {
    int64_t first = (uint32_t)range, last = (int64_t)(range >> 32);
    if (first == last) return false;
    int64_t count = inlay_min(inlay_clip((last - first) / 2, fewest, most), last - first);
    *begin = own ? first : last - count;
    *end = *begin + count;
    if (atomic_compare_exchange_weak(&lot->range, &range,
                                     own ? range_of(*end, last) : range_of(first, *begin)))
      return true;
  }
}

static void work(inlay_share *share, int thread) {
  inlay_run *run = share->run;
  const int index = share->step;
  const inlay_ready_step *ready = &run->instance->steps[index];
  const inlay_step *step = &run->instance->plan->steps[index];
  int64_t chain = step->chain, most = inlay_max(ready->tile / chain, 1), begin, end;
  double in_a_grain = run->execution->grain / step->seconds * (double)step->items / (double)chain;
  int64_t fewest = inlay_clip((int64_t)(in_a_grain / 4), 1, most);
  for (int i = 0; i < ready->threads; i++) {
    inlay_lot *lot = &share->lots[(thread + i) % ready->threads];
    while (take_piece(lot, i == 0, fewest, most, &begin, &end)) {
      int fault = inlay_run_items(run, index, thread, begin * chain, end * chain);
      if (fault) note_fault(share, begin, fault);
      if (fault == STEP_STOPPED) return;
    }
  }
}

/* Lets no more helpers in, and returns how many are inside. */
static unsigned shut(inlay_share *share) {
  unsigned gate = share->gate;
  return (gate > INSIDE ? atomic_fetch_and(&share->gate, INSIDE) : gate) & INSIDE;
}

int inlay_split_step(inlay_run *run, int index, int thread) {
  inlay_team *team = run->execution->team;
  inlay_share *share = &team->shares[thread];
  const inlay_step *step = &run->instance->plan->steps[index];
  uint64_t threads = run->instance->steps[index].threads, chains = step->items / step->chain;
  for (uint64_t i = 0; i < threads; i++)
    atomic_store_explicit(&share->lots[i].range,
                          range_of(chains * i / threads, chains * (i + 1) / threads),
                          memory_order_relaxed);
  share->run = run;
  share->step = index;
  atomic_store_explicit(&share->first_fault, NO_FAULT, memory_order_relaxed);
  /* While there is a queue, there is no telling which threads are free. */
  unsigned open_to = team->queue.steps_left ? INLAY_MAX_THREADS : (unsigned)threads;
  atomic_store_explicit(&share->gate, open_to * ONE_MORE, memory_order_release);
  inlay_bell_ring(&team->work);

  work(share, thread);
  for (unsigned rings = team->done.rings; shut(share); rings = team->done.rings)
    inlay_team_wait(run, index, thread, &team->done, rings);
  uint64_t fault = share->first_fault;
  if (fault == NO_FAULT) return FAULT_NONE;
  return fault ? (int)(fault % (1 << FAULT_BITS)) : STEP_STOPPED;
}

static bool enter(inlay_share *share, int thread) {
  for (unsigned gate = share->gate; (unsigned)thread < gate / ONE_MORE;)
    if (atomic_compare_exchange_weak(&share->gate, &gate, gate + 1)) return true;
  return false;
}

bool inlay_help_with_share(inlay_team *team, int thread) {
  for (inlay_share *share = team->shares; share < team->shares + team->share_count; share++) {
    if (!enter(share, thread)) continue;
    inlay_set_float_mode(share->run->float_mode);
    work(share, thread);
    shut(share);
    if (--share->gate == 0) inlay_bell_ring(&team->done);
    return true;
  }
  return false;
}
