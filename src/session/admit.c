/* Decides from planned times how a plan is tiled, and whether and where it uses threads. */
#include "base/limits.h"
#include "model/model.h"
#include "session/job_steps.h"
#include "session/run.h"

/* A tile takes this long, or less where the grain is finer than usual. */
#define TILE_SECONDS 100e-6
enum { TILE_GRAINS = 25 };

/* In grains: what threads must save in a run to be worth waking, and in a block to use a queue. */
enum { LEAST_RUN_SAVING = 6, LEAST_BLOCK_SAVING = 2 };
enum { ASSUMED_TURNS = 16 };

/* Once a plan uses threads its tensors lie in several caches, and fetching one to a single thread
 * costs more than splitting even a short step. */
enum { PARTS_OF_A_GRAIN = 8 };

static int threads_for(const inlay_execution *execution, const inlay_step *step,
                       int parts_of_a_grain) {
  ptrdiff_t chains = step->items / step->chain;
  double most = fmin(parts_of_a_grain * step->seconds / execution->grain, (double)chains);
  return (int)fmax(1, fmin(most, execution->threads));
}

/* The time of a block's steps that lies off its longest chain. Steps that are too short to hand to
 * another thread count for nothing. */
static double overlap_of(const inlay_execution *execution, const inlay_instance *instance,
                         int first) {
  const inlay_plan *plan = instance->plan;
  double total = 0, longest = 0, *chains = instance->schedule.ranks;
  for (int i = plan->links[first].block_end - 1; i >= first; i--) {
    double seconds = plan->steps[i].seconds < execution->grain / 2 ? 0 : plan->steps[i].seconds;
    chains[i] = inlay_longest_after(&plan->links[i], chains) + seconds;
    longest = fmax(longest, chains[i]);
    total += seconds;
  }
  return total - longest;
}

/* Returns the most threads that any step or block can use, or 1 if the plan is too small. */
static int choose_threads(const inlay_execution *execution, inlay_instance *instance) {
  const inlay_plan *plan = instance->plan;
  double saved = 0, turns = 1;
  int most = 1;
  for (int i = 0; i < plan->info.step_count; i++) {
    const inlay_step *step = &plan->steps[i];
    saved += step->seconds - step->seconds / (float)threads_for(execution, step, 1);
    most = inlay_max(most, threads_for(execution, step, PARTS_OF_A_GRAIN));
    if (step->target && step->target <= i) turns = ASSUMED_TURNS;
  }
  bool has_queue = plan->links && execution->executor == INLAY_EXECUTOR_PARALLEL;
  for (int i = 0; has_queue && i < plan->info.step_count; i = plan->links[i].block_end) {
    double overlap = overlap_of(execution, instance, i);
    if (overlap < LEAST_BLOCK_SAVING * execution->grain) continue;
    instance->schedule.in_parallel[i] = true;
    saved += overlap;
    most = inlay_max(most, inlay_min(plan->links[i].block_end - i, execution->threads));
  }
  if (most > 1 && saved * turns >= LEAST_RUN_SAVING * execution->grain) return most;
  for (int i = 0; has_queue && i < plan->info.step_count; i++)
    instance->schedule.in_parallel[i] = false;
  return 1;
}

static bool make_schedule(inlay_instance *instance) {
  inlay_pool *pool = &instance->pool;
  int count = instance->plan->info.step_count;
  inlay_schedule *schedule = &instance->schedule;
  *schedule = (inlay_schedule){.ranks = INLAY_NEW(pool, double, count),
                               .order = INLAY_NEW(pool, int, count),
                               .waiting = INLAY_NEW(pool, int, count),
                               .ready = INLAY_NEW(pool, int, count),
                               .in_parallel = INLAY_NEW(pool, bool, count)};
  return schedule->ranks && schedule->order && schedule->waiting && schedule->ready &&
         schedule->in_parallel;
}

static bool admit(inlay_execution *execution, inlay_instance *instance) {
  const inlay_plan *plan = instance->plan;
  if (plan->links && !make_schedule(instance)) return false;
  instance->threads = execution->threads > 1 ? choose_threads(execution, instance) : 1;
  double tile_seconds = fmin(TILE_SECONDS, TILE_GRAINS * execution->grain);
  for (int i = 0; i < plan->info.step_count; i++) {
    const inlay_step *step = &plan->steps[i];
    inlay_ready_step *ready = &instance->steps[i];
    double items = (double)step->items;
    ready->tile = (int32_t)fmax(1, fmin(items, items * tile_seconds / step->seconds));
    ready->threads =
        (uint8_t)(instance->threads > 1 ? threads_for(execution, step, PARTS_OF_A_GRAIN) : 1);
    ready->needs_care = ready->tile < ready->items || ready->threads > 1 ||
                        (plan->links && plan->links[i].block_end > i + 1);
  }
  return instance->threads == 1 ||
         inlay_team_reserve(execution, instance->threads, plan->info.scratch_bytes);
}

inlay_status inlay_execution_admit(inlay_execution *execution, inlay_instance *instance,
                                   inlay_error *error) {
  if (admit(execution, instance)) return inlay_admit_job_steps(execution, instance, error);
  inlay_model_fail_memory(execution->model, error);
  return INLAY_NO_MEMORY;
}
