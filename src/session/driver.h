/* Finishes the runs in which a shape depends on data: plans each segment as it is reached, and
 * carries out the branches and loops that no one plan can hold. */
#ifndef INLAY_SESSION_DRIVER_H
#define INLAY_SESSION_DRIVER_H

#include "session/segments.h"

/* Memory that grows as it is needed, and is kept for later runs. */
typedef struct inlay_room {
  char *data;
  size_t bytes;
} inlay_room;

/* A function's tensors. The data of each is in its room, in a caller's, or in the model. */
typedef struct inlay_frame {
  inlay_datum *tensors;
  inlay_room *rooms;
} inlay_frame;

/* Start one as `{.segments = ...}`. */
typedef struct inlay_driver {
  inlay_segments segments;
  inlay_pool pool;
  inlay_frame *frames; /* Nothing recurs, so a function needs only one. */
  inlay_room answers;
  struct inlay_driven *driven;
} inlay_driver;

/* Goes on from the first segment, which `start` has just run on the inputs in `ports`, or from the
 * beginning if `start` is NULL. Then gives the outputs, which follow the inputs, their forms and
 * their data. That lasts until the next call. */
inlay_status inlay_finish_run(inlay_driver *driver, const inlay_instance *start, inlay_entry entry,
                              inlay_tensor *ports, inlay_error *error);

void inlay_driver_free(inlay_driver *driver);

#endif
