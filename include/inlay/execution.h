/* How runs are carried out: on which threads and in which order, who watches, and what stops them.
 * It is the same for a session and a trainer, each of which owns one inlay_execution.
 *
 *   inlay_execution *execution = inlay_session_execution(session);
 *   inlay_execution_set_deadline(execution, 0.05);
 *   if (inlay_session_run(session, &error) == INLAY_TIMED_OUT) puts(error.message);
 *
 * No setting here changes a bit of any result, nor which fault in the data is reported.
 * Unless a function says otherwise, call it between runs, as you would the owner's functions.
 * A callback may ask questions of the model and the session, and may cancel, but nothing more. */
#ifndef INLAY_EXECUTION_H
#define INLAY_EXECUTION_H

#include <inlay/inspect.h>
#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct inlay_execution inlay_execution;

/* It lives as long as the session. A trainer has a function like it. */
INLAY_API inlay_execution *inlay_session_execution(inlay_session *session);

/* ---- Executors and threads ------------------------------------------------------------------- */

/* Given more than one thread, each of them splits large steps. */
typedef enum inlay_executor {
  INLAY_EXECUTOR_LINEAR = 0,   /* The steps in the plan's order. It needs the smallest arena. */
  INLAY_EXECUTOR_DATAFLOW = 1, /* One step at a time: of those that are ready, the highest rank. */
  INLAY_EXECUTOR_PARALLEL = 2  /* The same, but each free thread takes a ready step. */
} inlay_executor;

/* "linear", "dataflow" or "parallel"; NULL for any other value. */
INLAY_API const char *inlay_executor_name(inlay_executor executor);

/* A host's threads. `parallel_for` calls `task(argument, i)` once for each i below `count`, which
 * is at most the `threads` option, and returns when all have returned. It may use any threads, the
 * caller's too, in any order, and even make the calls one after another. */
typedef struct inlay_thread_pool {
  void (*parallel_for)(void *context, int count, void (*task)(void *argument, int index),
                       void *argument);
  void *context;
} inlay_thread_pool;

/* A larger `threads` option counts as this. */
#define INLAY_MAX_THREADS 64

/* Without a pool, the first run that can gain from threads starts them, and they end with their
 * owner. They block all signals, and sleep when they have had no work for 0.2 ms. A child that is
 * forked between runs can go on using a session, which then starts threads of its own. */
typedef struct inlay_execution_options {
  size_t size;
  inlay_executor executor;
  const inlay_thread_pool *pool; /* Copied. With one, inlay starts no thread. */
  /* The least planned time, in seconds, that is worth giving to another thread. Raise it for a pool
   * that is slow to wake. 0 selects 4 microseconds. */
  double grain;
} inlay_execution_options;

#define INLAY_EXECUTION_OPTIONS_INIT \
  {sizeof(inlay_execution_options), INLAY_EXECUTOR_LINEAR, NULL, 0}

/* ---- Stopping -------------------------------------------------------------------------------- */

/* A run looks for a reason to stop before each step, within a long step about every 0.1 ms, and on
 * each turn of a loop. One that stops has no outputs, and the next can start at once. It leaves
 * variables and random generators as they were, except that where a shape depends on data the
 * segments that it finished have had their effect. A training step leaves the weights alone. */

/* Makes the run in progress, or else the next one, end with INLAY_CANCELLED, which uses the request
 * up. Safe on any thread and in a signal handler. */
INLAY_API void inlay_execution_cancel(inlay_execution *execution);

/* Withdraws a request that no run has used, such as one that came just after its run had ended. */
INLAY_API void inlay_execution_withdraw_cancel(inlay_execution *execution);

/* Runs end with INLAY_TIMED_OUT once `seconds` have passed from this call, until the next call.
 * INFINITY removes the deadline. */
INLAY_API void inlay_execution_set_deadline(inlay_execution *execution, double seconds);

/* Runs call `poll` whenever they look, and end with INLAY_CANCELLED if it returns true. It is never
 * called twice at once, and only on the thread that started the run, unless there is a host's pool
 * or a delegate. NULL removes it. */
INLAY_API void inlay_execution_set_poll(inlay_execution *execution, bool (*poll)(void *context),
                                        void *context);

/* ---- Observers ------------------------------------------------------------------------------- */

/* What begins and ends. Spans nest, but for the steps of the parallel executor. */
typedef enum inlay_span {
  INLAY_SPAN_RUN = 0, /* A session's run, or one call of a trainer. */
  INLAY_SPAN_FORWARD = 1,
  INLAY_SPAN_BACKWARD = 2,
  INLAY_SPAN_APPLY = 3,
  INLAY_SPAN_BRANCH = 4, /* With the arm that is taken. */
  INLAY_SPAN_LOOP = 5,   /* With all its turns. */
  INLAY_SPAN_STEP = 6,
  INLAY_SPAN_DELEGATE = 7 /* A partition that is no step, as it shapes its own outputs. */
} inlay_span;

/* "run", "forward", "backward", "apply", "branch", "loop", "step" or "delegate"; else NULL. */
INLAY_API const char *inlay_span_name(inlay_span span);

/* It lasts, with all that it points to, until the callback returns. Later releases may add fields
 * at the end, and spans. */
typedef struct inlay_event {
  inlay_span span;
  inlay_span phase;    /* The forward, backward or apply span that this lies in; else the run. */
  bool ends;           /* Each span that begins also ends, even in a run that fails. */
  inlay_status status; /* At an end, how it went. */
  int thread;          /* From 0, below the `threads` option. */
  double time;         /* Seconds on CLOCK_MONOTONIC. */
  double seconds;      /* At the end of a step, its duration, without the observers' time. */
  int subgraph, op;    /* For inlay_model_op(); -1 if it comes from none. */
  const char *op_name; /* "" if it comes from none. */
  const inlay_step_info *step; /* NULL unless it is a step. */
  /* The step's place in its phase's plan, as for inlay_session_step(). -1 if it is no step, or lies
   * past the end of a partial plan. */
  int step_index;
  int step_threads; /* The most that the step is split across. */
  /* At the end of a step that went well, the results that it completed, with no names or scales. At
   * the end of a session's run that went well, its inputs and then its outputs. */
  const inlay_tensor *const *tensors;
  int tensor_count;
} inlay_event;

/* Observers are called one at a time, on the thread that runs the step. */
typedef void inlay_observer(void *context, const inlay_event *event);

#define INLAY_MAX_OBSERVERS 8

/* Fails with INLAY_LIMIT if there are too many. With none, observing costs nothing. */
INLAY_API inlay_status inlay_execution_add_observer(inlay_execution *execution,
                                                    inlay_observer *observer, void *context,
                                                    inlay_error *error);
INLAY_API void inlay_execution_remove_observer(inlay_execution *execution, inlay_observer *observer,
                                               void *context);

/* An observer that records a trace, in the JSON format that Perfetto and Chrome's viewer read. */
typedef struct inlay_timeline inlay_timeline;

/* Later spans are left out, which keeps a trace to about 100 MB. */
#define INLAY_MAX_TIMELINE_SPANS 400000

/* Records until it is released with inlay_timeline_free(), which must come before the execution's
 * owner is. On failure returns NULL. */
INLAY_API inlay_timeline *inlay_timeline_create(inlay_execution *execution, inlay_error *error);
INLAY_API void inlay_timeline_free(inlay_timeline *timeline);

/* Writes all that has been recorded. On failure what was at `path` is untouched. */
INLAY_API inlay_status inlay_timeline_save(const inlay_timeline *timeline, const char *path,
                                           inlay_error *error);

/* How many spans have been left out. */
INLAY_API uint64_t inlay_timeline_dropped(const inlay_timeline *timeline);

typedef struct inlay_extremes {
  double min, max; /* Of the elements that are not NaN. With none, `min` is above `max`. */
  uint64_t nan_count;
} inlay_extremes;

#define INLAY_EXTREMES_INIT {INFINITY, -INFINITY, 0}

/* For observers: takes a tensor's elements into `extremes`, as real numbers if it has scales. False
 * if it has no data, or is of a type with no order, such as strings. */
INLAY_API bool inlay_extremes_add(inlay_extremes *extremes, const inlay_tensor *tensor);

/* ---- Ranks ----------------------------------------------------------------------------------- */

/* What a host's function gives for a step. */
typedef enum inlay_ranking {
  /* Its time, as from a saved profile. Its rank is then the time along the longest chain of steps
   * that starts with it. A negative time selects the planned one, as if there were no function. */
  INLAY_RANK_BY_SECONDS = 0,
  INLAY_RANK_AS_GIVEN = 1 /* The rank itself. */
} inlay_ranking;

/* Replaces the planned ranks, which NULL `rank` brings back. It is asked about each step of a plan
 * when that next runs, with an event as for the step's beginning. Equal ranks go in the plan's
 * order. The linear executor has no use for ranks. */
INLAY_API void inlay_execution_set_ranks(inlay_execution *execution, inlay_ranking ranking,
                                         double (*rank)(void *context, const inlay_event *step),
                                         void *context);

#ifdef __cplusplus
}
#endif
#endif
