/* Walks a plan: its jumps, its blocks in the executor's order, and the tiles of each step. */
#include <limits.h>

#include "base/limits.h"
#include "model/model.h"
#include "session/job_steps.h"
#include "session/run.h"

static void *scratch_of(const inlay_run *run, int thread) {
  const inlay_team *team = run->execution->team;
  return thread ? team->scratch + (size_t)(thread - 1) * team->scratch_bytes
                : run->instance->scratch;
}

static bool stops_at(const inlay_run *run, int step, int thread) {
  return inlay_attention(run->execution) && step < run->stoppable_steps &&
         inlay_should_stop(run->execution, thread == 0);
}

int inlay_run_items(inlay_run *run, int index, int thread, ptrdiff_t begin, ptrdiff_t end) {
  const inlay_ready_step *step = &run->instance->steps[index];
  void *scratch = scratch_of(run, thread);
  int fault = FAULT_NONE;
  for (ptrdiff_t at = begin; !fault && at < end; at += step->tile) {
    if (stops_at(run, index, thread)) return STEP_STOPPED;
    fault = step->run(step->params, step->buffers, scratch, at, inlay_min(at + step->tile, end));
  }
  return fault;
}

static int run_unobserved(inlay_run *run, int index, int thread) {
  const inlay_ready_step *step = &run->instance->steps[index];
  return step->threads > 1 ? inlay_split_step(run, index, thread)
                           : inlay_run_items(run, index, thread, 0, step->items);
}

int inlay_run_step(inlay_run *run, int step, int thread) {
  if (!run->execution->observer_count) return run_unobserved(run, step, thread);
  inlay_event event = inlay_step_event(run, step, thread);
  inlay_notify_step_begins(run, &event);
  int fault = run_unobserved(run, step, thread);
  inlay_notify_step_ends(run, step, &event, fault);
  return fault;
}

/* After a fault, earlier steps still run, so that the one reported is the linear executor's. */
static void run_block(inlay_run *run, int first, int end) {
  const inlay_schedule *schedule = &run->instance->schedule;
  if (schedule->in_parallel[first]) {
    inlay_run_block_in_parallel(run, first);
    return;
  }
  for (const int *step = schedule->order + first; step < schedule->order + end; step++)
    if (*step < run->failed_step) inlay_note_fault(run, *step, inlay_run_step(run, *step, 0));
}

static void run_range(inlay_run *run, int at, int end, int open_span);

/* A branch or a loop, from the jump that starts it. */
static void run_span(inlay_run *run, int first) {
  const inlay_step *jump = &run->instance->plan->steps[first];
  inlay_origin op = {jump->info.subgraph, jump->info.op};
  inlay_span_begin(run->execution, jump->span, op);
  run_range(run, first, jump->span_end, first);
  inlay_span_end(run->execution, jump->span, op, inlay_status_of_fault(run, run->fault));
}

/* The step after one that gave `fault`. */
static int step_after(inlay_run *run, int step, int fault) {
  if (fault == JUMP_TAKEN) return run->instance->plan->steps[step].target;
  inlay_note_fault(run, step, fault);
  return fault ? INT_MAX : step + 1;
}

/* Runs a step, or the block or the span that it starts, and returns the next. */
static int advance(inlay_run *run, int at, int open_span) {
  const inlay_plan *plan = run->instance->plan;
  int end = plan->links ? plan->links[at].block_end : at + 1;
  if (end > at + 1) {
    run_block(run, at, end);
  } else if (plan->steps[at].span_end && at != open_span && run->execution->observer_count) {
    end = plan->steps[at].span_end;
    run_span(run, at);
  } else {
    return step_after(run, at, inlay_run_step(run, at, 0));
  }
  return run->fault ? INT_MAX : end;
}

static void run_range(inlay_run *run, int at, int end, int open_span) {
  const inlay_execution *execution = run->execution;
  const inlay_ready_step *steps = run->instance->steps;
  void *scratch = run->instance->scratch;
  while (at < end) {
    const inlay_ready_step *step = &steps[at];
    if (inlay_attention(execution) | step->needs_care) {
      at = advance(run, at, open_span);
    } else {
      int fault = step->run(step->params, step->buffers, scratch, 0, step->items);
      at = fault ? step_after(run, at, fault) : at + 1;
    }
  }
}

static void lead(inlay_run *run) { run_range(run, 0, run->instance->plan->info.step_count, -1); }

static inlay_status report(const inlay_run *run, inlay_error *error) {
  if (run->fault == STEP_STOPPED) return inlay_report_stop(run->execution, error);
  if (run->fault == FAULT_IN_DELEGATE)
    return inlay_report_job_step(run->instance, run->failed_step, error);
  const inlay_step_info *info = &run->instance->plan->steps[run->failed_step].info;
  inlay_fail(error, INLAY_BAD_DATA, "%s", inlay_fault_message(run->fault));
  inlay_model_blame(run->execution->model, (inlay_origin){info->subgraph, info->op}, error);
  return INLAY_BAD_DATA;
}

static inlay_status run_plan(inlay_execution *execution, inlay_instance *instance,
                             inlay_error *error) {
  const inlay_plan *plan = instance->plan;
  bool stoppable = execution->phase != INLAY_SPAN_APPLY;
  inlay_run run = {execution, instance, stoppable ? plan->first_store : 0, .failed_step = INT_MAX};
  atomic_store_explicit(&execution->stop, 0, memory_order_relaxed);
  /* Otherwise the first step looks. */
  if (stoppable && !run.stoppable_steps && inlay_should_stop(execution, true))
    return inlay_report_stop(execution, error);
  if (plan->links && instance->schedule.rank_changes != execution->rank_changes)
    inlay_rank_steps(&run);
  if (instance->copied_ports) inlay_instance_copy_ports(instance, true);
  if (instance->threads > 1)
    inlay_team_run(&run, lead);
  else
    lead(&run);
  if (run.fault) return report(&run, error);
  if (instance->copied_ports) inlay_instance_copy_ports(instance, false);
  return INLAY_OK;
}

inlay_status inlay_execute(inlay_execution *execution, inlay_instance *instance, inlay_span phase,
                           inlay_error *error) {
  if (phase == INLAY_SPAN_RUN) return run_plan(execution, instance, error);
  execution->phase = phase;
  inlay_span_begin(execution, phase, INLAY_NO_ORIGIN);
  inlay_status status = run_plan(execution, instance, error);
  inlay_span_end(execution, phase, INLAY_NO_ORIGIN, status);
  execution->phase = INLAY_SPAN_RUN;
  return status;
}
