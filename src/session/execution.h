/* The one way to run a plan, for sessions and trainers alike:
 *
 *   plan = inlay_plan_graph(b, isa, execution->executor, execution->threads);
 *   inlay_instance_create(&instance, plan, ...);
 *   inlay_execution_admit(execution, &instance, error);
 *   inlay_execute(execution, &instance, INLAY_SPAN_FORWARD, error); */
#ifndef INLAY_SESSION_EXECUTION_H
#define INLAY_SESSION_EXECUTION_H

#include <inlay/execution.h>

#include "base/threads.h"
#include "session/instance.h"

/* The bits of `attention`. While it is 0, a short step is just its kernel's call. */
enum { INLAY_CANCEL_ASKED = 1, INLAY_HAS_DEADLINE = 2, INLAY_HAS_POLL = 4, INLAY_OBSERVED = 8 };

typedef struct inlay_observing {
  inlay_observer *observer;
  void *context;
} inlay_observing;

struct inlay_execution {
  atomic_uint attention;
  atomic_int stop; /* The status that the plan in progress is stopping with, or 0. */
  inlay_span phase;
  const inlay_model *model;
  struct inlay_team *team; /* NULL until a plan can gain from threads. */

  int threads;
  inlay_executor executor;
  inlay_thread_pool pool;
  double grain;

  double deadline, allowed_seconds;
  bool (*poll)(void *context);
  void *poll_context;

  inlay_ranking ranking;
  double (*rank)(void *context, const inlay_event *step);
  void *rank_context;
  uint64_t rank_changes;

  inlay_observing observers[INLAY_MAX_OBSERVERS + 1]; /* The last is for a profile. */
  int observer_count;
  const inlay_tensor *const *run_tensors; /* For the owner to set: what the end of a run shows. */
  int run_tensor_count;
  bool keeps_outputs; /* In their delegates, until the host fetches them. */
};

/* `given` is the host's options, and may be NULL. A failure's message names the model. */
inlay_status inlay_execution_create(const inlay_model *model, int threads,
                                    const inlay_execution_options *given, inlay_execution **made,
                                    inlay_error *error);
void inlay_execution_free(inlay_execution *execution);

/* Decides how a new instance's steps are tiled and split, and allocates what that needs. */
inlay_status inlay_execution_admit(inlay_execution *execution, inlay_instance *instance,
                                   inlay_error *error);

/* Runs an admitted instance, with a complete message on failure. A `phase` other than
 * INLAY_SPAN_RUN is a span that this begins and ends, and INLAY_SPAN_APPLY is never stopped. */
inlay_status inlay_execute(inlay_execution *execution, inlay_instance *instance, inlay_span phase,
                           inlay_error *error);

static inline unsigned inlay_attention(const inlay_execution *execution) {
  return atomic_load_explicit(&execution->attention, memory_order_relaxed);
}

/* Whether the plan in progress has a reason to stop. One thread at a time may say `polls`. */
bool inlay_should_stop(inlay_execution *execution, bool polls);

/* Turns that reason into an error, and uses it up. */
inlay_status inlay_report_stop(inlay_execution *execution, inlay_error *error);

/* Has room for one more than the host's limit. */
void inlay_observe(inlay_execution *execution, inlay_observer *observer, void *context);

void inlay_notify_span(inlay_execution *execution, inlay_span span, inlay_origin op, bool ends,
                       inlay_status status);

static inline void inlay_span_begin(inlay_execution *execution, inlay_span span, inlay_origin op) {
  if (execution->observer_count) inlay_notify_span(execution, span, op, false, INLAY_OK);
}

/* Returns `status`. */
static inline inlay_status inlay_span_end(inlay_execution *execution, inlay_span span,
                                          inlay_origin op, inlay_status status) {
  if (execution->observer_count) inlay_notify_span(execution, span, op, true, status);
  return status;
}

#endif
