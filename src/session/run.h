/* One run of a plan, as the executors' files share it.
 *
 * Thread 0, the leader, walks the plan. A thread that has a large step opens it as a *share*, which
 * idle threads help with. The parallel executor also puts a block's ready steps in a *queue*. No
 * thread ever waits for one that has not begun to help, so a late or absent helper does no harm. */
#ifndef INLAY_SESSION_RUN_H
#define INLAY_SESSION_RUN_H

#include "kernels/jump.h"
#include "session/execution.h"

/* Besides a kernel's faults and JUMP_TAKEN, a step can give this. */
enum { STEP_STOPPED = JUMP_TAKEN - 1 };

typedef struct inlay_run {
  INLAY_OWN_LINE inlay_execution *execution;
  inlay_instance *instance;
  int stoppable_steps; /* Those before this one. */
  /* The first step, in the plan's order, that has failed. A stop comes before them all. */
  int fault, failed_step;
  unsigned float_mode;
} inlay_run;

static inline void inlay_note_fault(inlay_run *run, int step, int fault) {
  if (fault == STEP_STOPPED) step = -1;
  if (fault && step < run->failed_step) run->fault = fault, run->failed_step = step;
}

/* A poll while waiting for other threads may have asked to stop after their last look. */
static inline bool inlay_stopped_in(const inlay_run *run, int step) {
  return step < run->stoppable_steps && run->execution->stop;
}

static inline inlay_status inlay_status_of_fault(const inlay_run *run, int fault) {
  if (fault == STEP_STOPPED) return run->execution->stop;
  return fault > 0 ? INLAY_BAD_DATA : INLAY_OK;
}

/* execution.c */
void inlay_attend(inlay_execution *execution, unsigned reason, bool holds);

/* execute.c. Each returns a fault. */
int inlay_run_step(inlay_run *run, int step, int thread);
int inlay_run_items(inlay_run *run, int index, int thread, ptrdiff_t begin, ptrdiff_t end);

/* observers.c */
inlay_event inlay_step_event(const inlay_run *run, int step, int thread);
void inlay_notify_step_begins(const inlay_run *run, inlay_event *event);
void inlay_notify_step_ends(const inlay_run *run, int index, inlay_event *event, int fault);

/* ranks.c. The ready steps of a block, as a heap in `schedule->ready`. */
void inlay_rank_steps(const inlay_run *run);
int inlay_ready_block(const inlay_instance *instance, int first); /* These return how many. */
int inlay_ready_successors(const inlay_instance *instance, int step, int ready_count);
int inlay_take_ready(const inlay_instance *instance, int ready_count); /* Leaves one fewer. */

/* One thread's part of a step, counted in chains of items. */
typedef struct inlay_lot {
  INLAY_OWN_LINE _Atomic uint64_t
      range; /* Not yet taken: the first, and in the high half the end. */
  _Atomic int32_t unfinished;
  _Atomic int32_t fewest, most, lots; /* The bounds of a piece, and how many lots the step has. */
  inlay_run *run;
  int step;
} inlay_lot;

typedef struct inlay_share {
  INLAY_OWN_LINE inlay_lot *lots; /* One for each thread. */
  atomic_int open_lots;           /* Those that any thread may take from, not only their own. */
  _Atomic uint64_t fault;
} inlay_share;

typedef struct inlay_queue {
  INLAY_OWN_LINE atomic_int ready_count; /* These two change only under the lock. */
  atomic_int steps_left;
  inlay_run *run;
  pthread_mutex_t lock;
} inlay_queue;

typedef struct inlay_team {
  inlay_bell work; /* There is a share or a ready step, or a block or the run has ended. */
  inlay_bell done; /* A lot is finished. */
  inlay_queue queue;
  INLAY_OWN_LINE pthread_mutex_t observing;
  INLAY_OWN_LINE atomic_bool dismissed;
  inlay_pool pool;     /* Holds the team itself. */
  inlay_share *shares; /* One for each thread that can open one. */
  int share_count;
  int size; /* The most threads that any admitted instance uses. */
  char *scratch;
  size_t scratch_bytes; /* For each helper. The leader's is in the arena. */
  struct inlay_helper *helpers;
  int started;
  long process; /* That the locks and the helpers belong to. */
} inlay_team;

/* team.c */
bool inlay_team_reserve(inlay_execution *execution, int threads, size_t scratch_bytes);
void inlay_team_free(inlay_team *team);
void inlay_team_run(inlay_run *run, void (*lead)(inlay_run *run));

/* Waits for a bell. The leader goes on polling meanwhile, if the run can be stopped at `step`. */
void inlay_team_wait(const inlay_run *run, int step, int thread, inlay_bell *bell,
                     inlay_condition *holds, const void *context);

/* shares.c */
int inlay_split_step(inlay_run *run, int index, int thread);
bool inlay_shares_have_work(const inlay_team *team, int thread);
void inlay_help_with_shares(inlay_team *team, int thread);

/* queue.c */
void inlay_run_block_in_parallel(inlay_run *run, int first);
void inlay_help(inlay_team *team, int thread); /* With ready steps, or else with a share. */

#endif
