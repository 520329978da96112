/* The parallel executor: each free thread takes the ready step of highest rank. */
#include "session/run.h"

bool inlay_help_with_queue(inlay_team *team, int thread) {
  inlay_queue *queue = &team->queue;
  if (!queue->ready_count) return false;
  inlay_lock_soon(&queue->lock);
  bool ended = false;
  /* The thread that readies a step goes on to the next, so a chain of steps stays in one cache. */
  for (int ready = queue->ready_count, known = ready; ready; known = 0) {
    inlay_run *run = queue->run;
    int step = inlay_take_ready(run->instance, ready);
    queue->ready_count = ready - 1;
    bool wanted = step < run->failed_step;
    pthread_mutex_unlock(&queue->lock);
    if (ready > 1 && !known) inlay_bell_ring(&team->work);
    inlay_set_float_mode(run->float_mode);
    int fault = wanted ? inlay_run_step(run, step, thread) : FAULT_NONE;

    inlay_lock_soon(&queue->lock);
    inlay_note_fault(run, step, fault);
    ready = inlay_ready_successors(run->instance, step, queue->ready_count);
    ended = --queue->steps_left == 0;
  }
  pthread_mutex_unlock(&queue->lock);
  if (ended && thread) inlay_bell_ring(&team->work);
  return true;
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
  for (unsigned rings = team->work.rings; queue->steps_left; rings = team->work.rings)
    if (!inlay_help_with_queue(team, 0) && !inlay_help_with_share(team, 0))
      inlay_team_wait(run, first, 0, &team->work, rings);
}
