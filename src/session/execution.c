/* An execution's life and settings, and what stops a run. */
#include "base/limits.h"
#include "model/model.h"
#include "session/run.h"

#define DEFAULT_GRAIN 4e-6

_Static_assert(ATOMIC_INT_LOCK_FREE == 2, "a signal handler can cancel");

const char *inlay_executor_name(inlay_executor executor) {
  static const char *const names[] = {"linear", "dataflow", "parallel"};
  return (size_t)executor < INLAY_COUNT(names) ? names[executor] : NULL;
}

static inlay_status read_options(int threads, const inlay_execution_options *given,
                                 inlay_execution_options *options, inlay_error *error) {
  INLAY_TRY(inlay_read_options(options, sizeof *options, given, error));
  if (threads < 1)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "threads is %d, but must be at least 1", threads);
  if (!inlay_executor_name(options->executor))
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "there is no executor %d; choose linear, dataflow or parallel",
                      (int)options->executor);
  if (options->pool && !options->pool->parallel_for)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the thread pool's parallel_for is NULL");
  if (!(options->grain >= 0))
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the grain is %g, but must be 0 or more seconds",
                      options->grain);
  return INLAY_OK;
}

inlay_status inlay_execution_create(const inlay_model *model, int threads,
                                    const inlay_execution_options *given, inlay_execution **made,
                                    inlay_error *error) {
  inlay_execution_options options = INLAY_EXECUTION_OPTIONS_INIT;
  inlay_status status = read_options(threads, given, &options, error);
  *made = status == INLAY_OK ? inlay_allocate(&model->pool.allocator, sizeof **made) : NULL;
  if (!*made) {
    if (status == INLAY_OK) inlay_fail_memory(error), status = INLAY_NO_MEMORY;
    inlay_model_blame(model, INLAY_NO_ORIGIN, error);
    return status;
  }
  **made = (inlay_execution){.model = model,
                             .threads = inlay_min(threads, INLAY_MAX_THREADS),
                             .executor = options.executor,
                             .pool = options.pool ? *options.pool : (inlay_thread_pool){0},
                             .grain = options.grain > 0 ? options.grain : DEFAULT_GRAIN,
                             .rank_changes = 1};
  return INLAY_OK;
}

void inlay_execution_free(inlay_execution *execution) {
  if (!execution) return;
  inlay_team_free(execution->team);
  inlay_release(&execution->model->pool.allocator, execution, sizeof *execution);
}

void inlay_attend(inlay_execution *execution, unsigned reason, bool holds) {
  if (holds)
    execution->attention |= reason;
  else
    execution->attention &= ~reason;
}

void inlay_execution_cancel(inlay_execution *execution) {
  if (execution) inlay_attend(execution, INLAY_CANCEL_ASKED, true);
}

void inlay_execution_withdraw_cancel(inlay_execution *execution) {
  if (execution) inlay_attend(execution, INLAY_CANCEL_ASKED, false);
}

void inlay_execution_set_deadline(inlay_execution *execution, double seconds) {
  if (!execution) return;
  execution->allowed_seconds = seconds;
  execution->deadline = inlay_now() + seconds;
  inlay_attend(execution, INLAY_HAS_DEADLINE, seconds < INFINITY);
}

void inlay_execution_set_poll(inlay_execution *execution, bool (*poll)(void *context),
                              void *context) {
  if (!execution) return;
  execution->poll = poll;
  execution->poll_context = context;
  inlay_attend(execution, INLAY_HAS_POLL, poll != NULL);
}

void inlay_execution_set_ranks(inlay_execution *execution, inlay_ranking ranking,
                               double (*rank)(void *context, const inlay_event *step),
                               void *context) {
  if (!execution) return;
  execution->ranking = rank ? ranking : INLAY_RANK_BY_SECONDS;
  execution->rank = rank;
  execution->rank_context = context;
  execution->rank_changes++;
}

bool inlay_should_stop(inlay_execution *execution, bool polls) {
  unsigned attention = inlay_attention(execution);
  if (execution->stop) return true;
  if (attention & INLAY_CANCEL_ASKED ||
      (attention & INLAY_HAS_POLL && polls && execution->poll(execution->poll_context)))
    execution->stop = INLAY_CANCELLED;
  else if (attention & INLAY_HAS_DEADLINE && inlay_now() >= execution->deadline)
    execution->stop = INLAY_TIMED_OUT;
  return execution->stop != INLAY_OK;
}

inlay_status inlay_report_stop(inlay_execution *execution, inlay_error *error) {
  inlay_status status = atomic_exchange(&execution->stop, 0);
  if (status == INLAY_TIMED_OUT) {
    inlay_fail(error, status, "stopped at the deadline of %g seconds; allow more time",
               execution->allowed_seconds);
  } else {
    inlay_execution_withdraw_cancel(execution);
    inlay_fail(error, status, "the run was cancelled");
  }
  inlay_model_blame(execution->model, INLAY_NO_ORIGIN, error);
  return status;
}
