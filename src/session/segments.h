/* A session's bounded cache of the segments that follow the first. */
#ifndef INLAY_SESSION_SEGMENTS_H
#define INLAY_SESSION_SEGMENTS_H

#include "model/model.h"
#include "session/execution.h"

typedef struct inlay_segments {
  const inlay_model *model;
  inlay_isa isa;
  inlay_states *states;
  inlay_execution *execution;
  struct inlay_cached_segment *newest;
} inlay_segments;

/* Finds or plans a segment, and runs it on the request's tensors. `*ran` holds its outputs until
 * the next call. */
inlay_status inlay_run_segment(inlay_segments *segments, const inlay_trace_request *request,
                               const inlay_instance **ran, inlay_error *error);

void inlay_segments_free(inlay_segments *segments);

#endif
