/* Buffers, and which values share them. */
#include "plan/buffers.h"

/* An input keeps its whole buffer alive, so it may only join a small one. */
enum { LARGEST_BUFFER_WITH_INPUT = 32 << 10 };

inlay_target inlay_plan_target(const inlay_planner *planner) { return planner->target; }

void *inlay_plan_scratch(inlay_planner *planner, size_t count, size_t size) {
  return inlay_scratch(planner->b, count, size);
}

bool inlay_plan_fits(inlay_planner *planner, double bytes) {
  if (bytes > INLAY_MAX_TENSOR_BYTES)
    inlay_refuse(planner->b, INLAY_LIMIT,
                 "its working memory is past the limit of 2 GiB; use smaller shapes or windows");
  return inlay_ok(planner->b);
}

static inlay_place add_buffer(inlay_planner *planner, inlay_buffer buffer) {
  inlay_buffer *added = inlay_scratch(planner->b, 1, sizeof *added);
  if (!added || (planner->plan && !INLAY_APPEND(planner->b, planner->buffers, added)))
    return (inlay_place){&planner->failed, 0, 0};
  *added = buffer;
  added->id = planner->buffers.count;
  added->index = added->first = added->last = -1;
  return (inlay_place){added, 0, buffer.bytes};
}

void *inlay_plan_constant(inlay_planner *planner, size_t bytes, inlay_place *place) {
  inlay_pool *pool = planner->plan ? &planner->plan->pool : planner->b->graph->pool;
  bool fits = inlay_plan_fits(planner, (double)bytes) && inlay_expect_room(planner->b, pool, bytes);
  void *data = fits ? inlay_pool_data(pool, bytes) : NULL;
  if (!data) inlay_refuse_memory(planner->b);
  *place = add_buffer(planner, (inlay_buffer){.region = INLAY_IN_CONSTANT,
                                              .bytes = bytes,
                                              .data = data,
                                              .lasting = planner->plan != NULL});
  return inlay_ok(planner->b) ? data : NULL;
}

inlay_place inlay_plan_temporary(inlay_planner *planner, size_t bytes) {
  if (planner->plan && inlay_plan_fits(planner, (double)bytes))
    return add_buffer(planner, (inlay_buffer){.region = INLAY_IN_ARENA, .bytes = bytes});
  inlay_place place;
  inlay_plan_constant(planner, bytes, &place);
  return place;
}

static void set_place(inlay_planner *planner, inlay_value *value, inlay_place place) {
  inlay_place *kept = inlay_scratch(planner->b, 1, sizeof *kept);
  if (kept) *kept = place;
  value->place = kept;
}

inlay_place inlay_place_of(inlay_planner *planner, inlay_value *value) {
  if (!value) return INLAY_NO_PLACE;
  if (value->place) return *value->place;
  inlay_buffer constant = {.region = INLAY_IN_CONSTANT,
                           .bytes = inlay_bytes(value),
                           .data = value->data,
                           .lasting = value->borrowed};
  inlay_place place =
      value->data ? add_buffer(planner, constant) : inlay_plan_temporary(planner, constant.bytes);
  set_place(planner, value, place);
  return place;
}

void inlay_plan_alias(inlay_planner *planner, inlay_value *output, inlay_place place) {
  set_place(planner, output, place);
}

/* It halves the path on its way, or a concatenation that keeps growing would make that long. */
inlay_place inlay_place_in_root(inlay_place place) {
  for (; place.buffer && place.buffer->parent; place.buffer = place.buffer->parent) {
    const inlay_buffer *parent = place.buffer->parent;
    if (parent->parent) {
      place.buffer->offset += parent->offset;
      place.buffer->parent = parent->parent;
    }
    place.offset += place.buffer->offset;
  }
  return place;
}

void inlay_plan_move(inlay_planner *planner, inlay_place from, inlay_place to) {
  if (!inlay_ok(planner->b) || !from.bytes) return;
  from = inlay_place_in_root(from);
  to = inlay_place_in_root(to);
  inlay_buffer *source = from.buffer, *target = to.buffer;
  if (source->region != INLAY_IN_ARENA || target->region != INLAY_IN_ARENA || source == target ||
      !inlay_place_fills_buffer(from) || source->id <= planner->scope.buffers ||
      (source->holds_input && target->bytes > LARGEST_BUFFER_WITH_INPUT)) {
    inlay_plan_copy_bytes(planner, from, to);
    return;
  }
  source->parent = target;
  source->offset = to.offset;
  target->holds_input |= source->holds_input;
}
