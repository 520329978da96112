/* The parallel executor: each free thread takes the ready step of highest rank. */
#include "session/run.h"

static void take_steps(inlay_team *team, int thread) {
  inlay_queue *queue = &team->queue;
  inlay_lock_soon(&queue->lock);
  bool ended = false;
  /* The thread that readies a step goes on to the next, so a chain of steps stays in one cache. */
  for (int ready = queue->ready_count; ready;) {
    inlay_run *run = queue->run;
    int step = inlay_take_ready(run->instance, ready);
    queue->ready_count = ready - 1;
    bool wanted = step < run->failed_step;
    pthread_mutex_unlock(&queue->lock);
    if (ready > 1) inlay_bell_ring(&team->work);
    inlay_set_float_mode(run->float_mode);
    int fault = wanted ? inlay_run_step(run, step, thread) : FAULT_NONE;

    inlay_lock_soon(&queue->lock);
    inlay_note_fault(run, step, fault);
    ready = inlay_ready_successors(run->instance, step, queue->ready_count);
    ended = --queue->steps_left == 0;
  }
  pthread_mutex_unlock(&queue->lock);
  if (ended && thread) inlay_bell_ring(&team->work);
}

void inlay_help(inlay_team *team, int thread) {
  if (team->queue.ready_count)
    take_steps(team, thread);
  else
    inlay_help_with_shares(team, thread);
}

static bool leader_has_news(const void *context) {
  const inlay_team *team = context;
  return !team->queue.steps_left || team->queue.ready_count || inlay_shares_have_work(team, 0);
}

void inlay_run_block_in_parallel(inlay_run *run, int first) {
  inlay_team *team = run->execution->team;
  inlay_queue *queue = &team->queue;
  inlay_lock_soon(&queue->lock);
  queue->run = run;
  queue->steps_left = run->instance->plan->links[first].block_end - first;
  queue->ready_count = inlay_ready_block(run->instance, first);
  pthread_mutex_unlock(&queue->lock);
  inlay_bell_ring(&team->work);
  while (queue->steps_left) {
    inlay_help(team, 0);
    inlay_team_wait(run, first, 0, &team->work, leader_has_news, team);
  }
  if (inlay_stopped_in(run, first)) inlay_note_fault(run, first, STEP_STOPPED);
}
