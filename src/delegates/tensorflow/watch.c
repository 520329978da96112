/* A cancel may come from a signal handler, which cannot call TensorFlow, and a deadline or a host's
 * poll comes from nowhere. So the thread asks, each millisecond. */
#include "delegates/tensorflow/watch.h"

#include <signal.h>

#include "base/threads.h"

typedef struct watch {
  inlay_bell done;
  atomic_bool ended;
  const tf_library *api;
  inlay_job *job;
  tf_canceller *canceller; /* It cannot be reset, so each op has its own. */
} watch;

static bool has_ended(const void *context) { return ((const watch *)context)->ended; }

static void *keep_watch(void *argument) {
  watch *w = argument;
  while (!w->ended) {
    if (inlay_job_should_stop(w->job)) w->api->TFE_CancellationManagerStartCancel(w->canceller);
    inlay_bell_wait(&w->done, has_ended, w, true);
  }
  return NULL;
}

static bool start_watch(watch *w, pthread_t *thread) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = pthread_create(thread, NULL, keep_watch, w) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

void inlay_tf_execute_watched(const tf_library *api, inlay_job *job, tf_operation *operation,
                              tf_handle **results, int *count, tf_status *status) {
  watch w = {.api = api, .job = job, .canceller = api->TFE_NewCancellationManager()};
  api->TFE_OpSetCancellationManager(operation, w.canceller, status);
  pthread_t thread;
  bool has_bell = inlay_bell_init(&w.done), watched = has_bell && start_watch(&w, &thread);
  api->TFE_Execute(operation, results, count, status);
  if (watched) {
    w.ended = true;
    inlay_bell_ring(&w.done);
    pthread_join(thread, NULL);
  }
  if (has_bell) inlay_bell_destroy(&w.done);
  api->TFE_DeleteCancellationManager(w.canceller);
}
