/* The threads that help a run: inlay's own, or those of a host's pool. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/limits.h"
#include "model/model.h"
#include "session/run.h"

typedef struct inlay_helper {
  inlay_team *team;
  int thread;
  pthread_t handle;
} inlay_helper;

/* A forked child has none of its parent's helpers, and they may have been holding the locks. */
static bool claim_for_this_process(inlay_team *team) {
  long process = getpid();
  if (team->process == process) return true;
  team->started = 0;
  if (!inlay_bell_init(&team->work) || !inlay_bell_init(&team->done) ||
      pthread_mutex_init(&team->queue.lock, NULL) != 0 ||
      pthread_mutex_init(&team->observing, NULL) != 0)
    return false;
  team->process = process;
  return true;
}

static void *zeroed_lines(inlay_pool *pool, size_t bytes) {
  void *lines = inlay_pool_data(pool, bytes);
  return lines ? memset(lines, 0, bytes) : NULL;
}

static inlay_team *new_team(const inlay_execution *execution) {
  inlay_pool pool = {.allocator = execution->model->pool.allocator};
  int threads = execution->threads;
  int share_count = execution->executor == INLAY_EXECUTOR_PARALLEL ? threads : 1;
  inlay_team *team = zeroed_lines(&pool, sizeof *team);
  inlay_share *shares = zeroed_lines(&pool, share_count * sizeof *shares);
  inlay_lot *lots = zeroed_lines(&pool, sizeof *lots * share_count * threads);
  inlay_helper *helpers = INLAY_NEW(&pool, inlay_helper, threads - 1);
  if (team && shares && lots && helpers) {
    for (int i = 0; i < share_count; i++, lots += threads) shares[i].lots = lots;
    team->pool = pool;
    team->shares = shares;
    team->share_count = share_count;
    team->helpers = helpers;
    team->size = 1;
    if (claim_for_this_process(team)) return team;
  }
  inlay_pool_free(&pool);
  return NULL;
}

static void release_scratch(inlay_team *team) {
  inlay_release(&team->pool.allocator, team->scratch, (team->size - 1) * team->scratch_bytes);
}

bool inlay_team_reserve(inlay_execution *execution, int threads, size_t scratch_bytes) {
  if (!execution->team) execution->team = new_team(execution);
  inlay_team *team = execution->team;
  if (!team) return false;
  if (threads <= team->size && scratch_bytes <= team->scratch_bytes) return true;
  threads = inlay_max(threads, team->size);
  if (scratch_bytes < team->scratch_bytes) scratch_bytes = team->scratch_bytes;
  if (scratch_bytes > SIZE_MAX / threads) return false;
  char *scratch = inlay_allocate(&team->pool.allocator, (threads - 1) * scratch_bytes);
  if (!scratch) return false;
  release_scratch(team);
  team->scratch = scratch;
  team->scratch_bytes = scratch_bytes;
  team->size = threads;
  return true;
}

static void dismiss(inlay_team *team) {
  team->dismissed = true;
  inlay_bell_ring(&team->work);
}

void inlay_team_free(inlay_team *team) {
  if (!team) return;
  if (team->process == getpid()) {
    dismiss(team);
    for (int i = 0; i < team->started; i++) pthread_join(team->helpers[i].handle, NULL);
    inlay_bell_destroy(&team->work);
    inlay_bell_destroy(&team->done);
    pthread_mutex_destroy(&team->queue.lock);
    pthread_mutex_destroy(&team->observing);
  }
  release_scratch(team);
  inlay_pool_free(&team->pool);
}

static bool helper_has_news(const void *context) {
  const inlay_helper *helper = context;
  const inlay_team *team = helper->team;
  return inlay_shares_have_work(team, helper->thread) || team->queue.ready_count || team->dismissed;
}

static void *serve(void *context) {
  const inlay_helper *helper = context;
  while (!helper->team->dismissed) {
    inlay_help(helper->team, helper->thread);
    inlay_bell_wait(&helper->team->work, helper_has_news, helper, false);
  }
  return NULL;
}

/* If the system refuses a thread, the run makes do with those that it has. */
static void start_helpers(inlay_team *team) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  for (; team->started < team->size - 1; team->started++) {
    inlay_helper *helper = &team->helpers[team->started];
    *helper = (inlay_helper){.team = team, .thread = team->started + 1};
    if (pthread_create(&helper->handle, NULL, serve, helper) != 0) break;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

typedef struct hosted_run {
  inlay_run *run;
  void (*lead)(inlay_run *run);
  atomic_int arrivals;
} hosted_run;

/* The first task to start leads, so the run goes on however few the pool runs at once. */
static void hosted_task(void *argument, int index) {
  (void)index;
  hosted_run *hosted = argument;
  inlay_team *team = hosted->run->execution->team;
  unsigned float_mode = inlay_float_mode();
  int thread = hosted->arrivals++;
  if (thread) {
    serve(&(inlay_helper){.team = team, .thread = thread});
  } else {
    inlay_set_float_mode(hosted->run->float_mode);
    hosted->lead(hosted->run);
    dismiss(team);
  }
  inlay_set_float_mode(float_mode);
}

void inlay_team_run(inlay_run *run, void (*lead)(inlay_run *run)) {
  inlay_team *team = run->execution->team;
  const inlay_thread_pool *pool = &run->execution->pool;
  run->float_mode = inlay_float_mode();
  if (pool->parallel_for) {
    team->dismissed = false;
    pool->parallel_for(pool->context, run->instance->threads, hosted_task,
                       &(hosted_run){.run = run, .lead = lead});
    return;
  }
  if (claim_for_this_process(team) && team->started < team->size - 1) start_helpers(team);
  lead(run);
}

void inlay_team_wait(const inlay_run *run, int step, int thread, inlay_bell *bell,
                     inlay_condition *holds, const void *context) {
  bool polls = thread == 0 && run->execution->poll && step < run->stoppable_steps;
  inlay_bell_wait(bell, holds, context, polls);
  if (polls) inlay_should_stop(run->execution, true);
}
