/* Runs an op that may wait, such as for a queue, while a thread passes a stop on to TensorFlow. */
#ifndef INLAY_DELEGATES_TENSORFLOW_WATCH_H
#define INLAY_DELEGATES_TENSORFLOW_WATCH_H

#include <inlay/delegate.h>

#include "delegates/tensorflow/library.h"

/* As TFE_Execute(). If the system refuses a thread, the op runs unwatched. */
void inlay_tf_execute_watched(const tf_library *api, inlay_job *job, tf_operation *operation,
                              tf_handle **results, int *count, tf_status *status);

#endif
