/* Telling observers what begins and ends. */
#include "base/limits.h"
#include "model/model.h"
#include "session/run.h"

enum { MOST_SHOWN_RESULTS = 16 };

const char *inlay_span_name(inlay_span span) {
  static const char *const names[] = {"run",    "forward", "backward", "apply",
                                      "branch", "loop",    "step",     "delegate"};
  return (size_t)span < INLAY_COUNT(names) ? names[span] : NULL;
}

void inlay_observe(inlay_execution *execution, inlay_observer *observer, void *context) {
  execution->observers[execution->observer_count++] = (inlay_observing){observer, context};
  inlay_attend(execution, INLAY_OBSERVED, true);
}

inlay_status inlay_execution_add_observer(inlay_execution *execution, inlay_observer *observer,
                                          void *context, inlay_error *error) {
  if (!execution || !observer)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the %s is NULL",
                      execution ? "observer" : "execution");
  if (execution->observer_count >= INLAY_MAX_OBSERVERS)
    return inlay_fail(error, INLAY_LIMIT, "there are %d observers, the limit; remove one",
                      INLAY_MAX_OBSERVERS);
  inlay_observe(execution, observer, context);
  return INLAY_OK;
}

void inlay_execution_remove_observer(inlay_execution *execution, inlay_observer *observer,
                                     void *context) {
  if (!execution) return;
  int kept = 0;
  for (int i = 0; i < execution->observer_count; i++) {
    inlay_observing other = execution->observers[i];
    if (other.observer != observer || other.context != context)
      execution->observers[kept++] = other;
  }
  execution->observer_count = kept;
  inlay_attend(execution, INLAY_OBSERVED, kept > 0);
}

static inlay_event event_of(const inlay_execution *execution, inlay_span span, inlay_origin op) {
  const inlay_op_info *info = inlay_model_op(execution->model, op.function, op.index);
  return (inlay_event){.span = span,
                       .phase = execution->phase,
                       .subgraph = info ? op.function : -1,
                       .op = info ? op.index : -1,
                       .op_name = info ? info->name : "",
                       .step_index = -1};
}

static void notify(const inlay_execution *execution, const inlay_event *event) {
  for (int i = 0; i < execution->observer_count; i++)
    execution->observers[i].observer(execution->observers[i].context, event);
}

void inlay_notify_span(inlay_execution *execution, inlay_span span, inlay_origin op, bool ends,
                       inlay_status status) {
  inlay_event event = event_of(execution, span, op);
  event.ends = ends;
  event.status = status;
  if (span == INLAY_SPAN_RUN && ends && status == INLAY_OK) {
    event.tensors = execution->run_tensors;
    event.tensor_count = execution->run_tensor_count;
  }
  event.time = inlay_now();
  notify(execution, &event);
}

inlay_event inlay_step_event(const inlay_run *run, int step, int thread) {
  const inlay_step_info *info = &run->instance->plan->steps[step].info;
  inlay_event event =
      event_of(run->execution, INLAY_SPAN_STEP, (inlay_origin){info->subgraph, info->op});
  event.thread = thread;
  event.step = info;
  event.step_threads = run->instance->steps[step].threads;
  event.step_index = run->instance->is_later_segment ? -1 : step;
  return event;
}

/* Only the parallel executor has steps on several threads at once. */
static void notify_in_turn(const inlay_run *run, const inlay_event *event) {
  inlay_team *team = run->instance->threads > 1 ? run->execution->team : NULL;
  if (team) inlay_lock_soon(&team->observing);
  notify(run->execution, event);
  if (team) pthread_mutex_unlock(&team->observing);
}

void inlay_notify_step_begins(const inlay_run *run, inlay_event *event) {
  event->time = inlay_now();
  notify_in_turn(run, event);
  event->time = inlay_now();
}

void inlay_notify_step_ends(const inlay_run *run, int index, inlay_event *event, int fault) {
  double now = inlay_now();
  inlay_event end = *event;
  end.ends = true;
  end.status = inlay_status_of_fault(run, fault);
  end.seconds = now - event->time;
  end.time = now;

  const inlay_step *step = &run->instance->plan->steps[index];
  inlay_tensor results[MOST_SHOWN_RESULTS];
  const inlay_tensor *shown[MOST_SHOWN_RESULTS];
  end.tensors = shown;
  end.tensor_count = fault ? 0 : inlay_min(step->result_count, MOST_SHOWN_RESULTS);
  for (int i = 0; i < end.tensor_count; i++) {
    results[i] =
        (inlay_tensor){.name = "",
                       .source_name = "",
                       .form = step->results[i].form,
                       .data = run->instance->steps[index].buffers[step->results[i].operand]};
    shown[i] = &results[i];
  }
  notify_in_turn(run, &end);
}
