#include "session/segments.h"

#include <string.h>

typedef struct inlay_cached_segment {
  inlay_plan *plan; /* Its pool holds this too. */
  inlay_instance instance;
  struct inlay_cached_segment *next;
} cached_segment;

static void free_from(cached_segment **link) {
  while (*link) {
    cached_segment *entry = *link;
    *link = entry->next;
    inlay_instance_free(&entry->instance);
    inlay_plan_free(entry->plan);
  }
}

void inlay_segments_free(inlay_segments *segments) { free_from(&segments->newest); }

static void make_room(inlay_segments *segments) {
  cached_segment **link = &segments->newest;
  size_t bytes = 0;
  for (int count = 1; *link && count < INLAY_MAX_SEGMENTS && bytes >> 20 < INLAY_MAX_SEGMENTS_MIB;
       count++) {
    bytes += (*link)->plan->pool.total + (*link)->instance.pool.total;
    link = &(*link)->next;
  }
  free_from(link);
}

static inlay_status make_segment(const inlay_segments *segments, const inlay_trace_request *request,
                                 cached_segment **made, inlay_error *error) {
  inlay_plan_request how = {.isa = segments->isa,
                            .fold_isa = segments->isa,
                            .executor = segments->execution->executor,
                            .threads = segments->execution->threads};
  inlay_plan *plan;
  INLAY_TRY(inlay_plan_segment(segments->model, request, &how, &plan, error));
  cached_segment *entry = *made = INLAY_NEW(&plan->pool, cached_segment, 1);
  inlay_status status = INLAY_NO_MEMORY;
  if (entry &&
      inlay_instance_create(&entry->instance, plan, NULL, segments->states, NULL) == INLAY_OK)
    status = inlay_execution_admit(segments->execution, &entry->instance, error);
  else
    inlay_model_fail_memory(segments->model, error);
  if (entry && status == INLAY_OK) {
    entry->plan = plan;
    entry->instance.is_later_segment = true;
    return INLAY_OK;
  }
  if (entry) inlay_instance_free(&entry->instance);
  inlay_plan_free(plan);
  return status;
}

/* Leaves the segment as the newest. */
static inlay_status find_segment(inlay_segments *segments, const inlay_trace_request *request,
                                 inlay_error *error) {
  cached_segment **link = &segments->newest;
  while (*link && !(inlay_segment_serves((*link)->plan->segment, request) &&
                    inlay_instance_meets_states(&(*link)->instance, segments->states)))
    link = &(*link)->next;
  cached_segment *entry = *link;
  if (entry) {
    *link = entry->next;
  } else {
    make_room(segments);
    INLAY_TRY(make_segment(segments, request, &entry, error));
  }
  entry->next = segments->newest;
  segments->newest = entry;
  return INLAY_OK;
}

inlay_status inlay_run_segment(inlay_segments *segments, const inlay_trace_request *request,
                               const inlay_instance **ran, inlay_error *error) {
  INLAY_TRY(find_segment(segments, request, error));
  inlay_instance *instance = &segments->newest->instance;
  *ran = instance;
  const inlay_plan *plan = instance->plan;
  const inlay_port *port = plan->ports;
  for (int i = 0; i < plan->segment->reads.count; i++) {
    const inlay_datum *datum = &request->tensors[plan->segment->reads.items[i].tensor];
    if (!datum->constant)
      memcpy(instance->arena + port++->offset, datum->data, inlay_form_bytes(&datum->form));
  }
  return inlay_execute(segments->execution, instance, INLAY_SPAN_RUN, error);
}
