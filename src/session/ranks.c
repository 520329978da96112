/* Ranks, and taking a block's ready steps in their order. */
#include "session/run.h"

static bool goes_before(const inlay_schedule *schedule, int a, int b) {
  const double *ranks = schedule->ranks;
  return ranks[a] != ranks[b] ? ranks[a] > ranks[b] : a < b;
}

static int add_ready(const inlay_schedule *schedule, int step, int count) {
  int *heap = schedule->ready, at = count;
  for (; at && goes_before(schedule, step, heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = step;
  return count + 1;
}

int inlay_take_ready(const inlay_instance *instance, int count) {
  const inlay_schedule *schedule = &instance->schedule;
  int *heap = schedule->ready, best = heap[0], last = heap[--count], at = 0;
  for (int child = 1; child < count; at = child, child = 2 * at + 1) {
    child += child + 1 < count && goes_before(schedule, heap[child + 1], heap[child]);
    if (!goes_before(schedule, heap[child], last)) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return best;
}

int inlay_ready_block(const inlay_instance *instance, int first) {
  const inlay_links *links = instance->plan->links;
  int count = 0;
  for (int step = first; step < links[first].block_end; step++) {
    instance->schedule.waiting[step] = links[step].predecessor_count;
    if (!links[step].predecessor_count) count = add_ready(&instance->schedule, step, count);
  }
  return count;
}

int inlay_ready_successors(const inlay_instance *instance, int step, int count) {
  const inlay_links *links = &instance->plan->links[step];
  for (int i = 0; i < links->successors.count; i++) {
    int successor = links->successors.items[i];
    if (!--instance->schedule.waiting[successor])
      count = add_ready(&instance->schedule, successor, count);
  }
  return count;
}

/* The ranks of later steps are known. */
static double rank_of(const inlay_run *run, int step) {
  const inlay_execution *execution = run->execution;
  const inlay_plan *plan = run->instance->plan;
  double given = -1;
  if (execution->rank) {
    inlay_event event = inlay_step_event(run, step, 0);
    given = execution->rank(execution->rank_context, &event);
  }
  if (execution->ranking == INLAY_RANK_AS_GIVEN) return isnan(given) ? -INFINITY : given;
  return (given >= 0 ? given : plan->steps[step].seconds) +
         inlay_longest_after(&plan->links[step], run->instance->schedule.ranks);
}

void inlay_rank_steps(const inlay_run *run) {
  inlay_instance *instance = run->instance;
  inlay_schedule *schedule = &instance->schedule;
  int count = instance->plan->info.step_count;
  for (int step = count - 1; step >= 0; step--) schedule->ranks[step] = rank_of(run, step);
  /* One thread takes the same order on every run, so it is worked out here. */
  for (int at = 0; at < count;) {
    for (int ready = inlay_ready_block(instance, at); ready; at++) {
      schedule->order[at] = inlay_take_ready(instance, ready);
      ready = inlay_ready_successors(instance, schedule->order[at], ready - 1);
    }
  }
  schedule->rank_changes = run->execution->rank_changes;
}
