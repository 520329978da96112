/* Tracing a segment: where it ends, and what crosses its edges. */
#include <string.h>

#include "graph/tracer.h"

void inlay_stop_segment(inlay_tracing *all, const char *format, ...) {
  if (!inlay_ok(all->b)) return;
  va_list list;
  va_start(list, format);
  all->b->status = inlay_failv(all->b->error, INLAY_UNSUPPORTED, format, list);
  va_end(list);
  all->stopped = true;
}

static const char *name_of_cause(const inlay_site *site, const inlay_value *value) {
  for (int i = 0; i < site->input_count; i++)
    if (site->inputs[i] == value) return inlay_declared_input(site, i)->name;
  for (int i = 0; i < site->input_count; i++)
    if (site->inputs[i] && !site->inputs[i]->data) return inlay_declared_input(site, i)->name;
  return "";
}

const void *inlay_known_data(inlay_site *site, inlay_value *value) {
  if (!inlay_ok(site->b)) return NULL;
  if (value->data) return value->data;
  size_t bytes = inlay_round_up((int64_t)inlay_bytes(value), INLAY_ANSWER_ALIGNMENT);
  if (!bytes) return value;
  inlay_tracing *all = site->tracer->all;
  inlay_answers answers = all->request->answers;
  if (site->tracer->outermost && all->segment->end == all->segment->first &&
      bytes <= answers.bytes - all->answered) {
    all->answered += bytes;
    return answers.data + all->answered - bytes;
  }
  inlay_stop_segment(all, "the shape of its result depends on the values in tensor '%.200s'",
                     name_of_cause(site, value));
  if (site->tracer->outermost) all->wanted = value;
  return NULL;
}

static inlay_crossing crossing_of(int tensor, const inlay_value *value) {
  return (inlay_crossing){tensor, {value->form, value->data, value->data != NULL, value->borrowed}};
}

static inlay_value *add_read(inlay_tracer *t, int index, inlay_datum datum) {
  inlay_builder *b = t->all->b;
  inlay_value *value = inlay_new_value(b, datum.form);
  if (!inlay_ok(b)) return value;
  if (datum.constant) {
    value->data = datum.data;
    value->borrowed = datum.borrowed;
  } else {
    (void)INLAY_APPEND(b, b->graph->inputs, value);
  }
  (void)INLAY_APPEND(b, t->all->segment->reads, crossing_of(index, value));
  return t->values[index] = value;
}

inlay_value *inlay_read_earlier(inlay_tracer *t, int index) {
  const inlay_datum *tensors = t->outermost ? t->all->request->tensors : NULL;
  return tensors && tensors[index].data ? add_read(t, index, tensors[index]) : NULL;
}

/* Takes back the failure that stopped the segment, and what that instruction did to states. */
static void resume_builder(inlay_tracing *all) {
  inlay_builder *b = all->b;
  inlay_segment *segment = all->segment;
  segment->ending = all->wanted ? INLAY_ASKS : INLAY_HANDS_ON;
  segment->cause = b->origin;
  segment->reason = inlay_pool_string(b->graph->pool, b->error->message, strlen(b->error->message));
  b->status = INLAY_OK;
  if (!segment->reason) inlay_refuse_memory(b);
  for (int i = 0; i < all->cells->count; i++) {
    inlay_cell *cell = all->cells->items[i];
    if (cell->saved_at == segment->end) cell->now = cell->saved;
  }
}

enum { WRITTEN = 1, READ_LATER = 2, READ_BY_SESSION = 4 };

static void mark(uint8_t *marks, const int32_t *tensors, int count, uint8_t how) {
  for (int i = 0; i < count; i++)
    if (tensors[i] >= 0) marks[tensors[i]] |= how;
}

/* Passes on what was computed here and is read later, and whatever the session itself will read. */
static void add_writes(inlay_tracer *t) {
  inlay_builder *b = t->all->b;
  inlay_segment *segment = t->all->segment;
  const inlay_trace_request *request = t->all->request;
  uint8_t *marks = inlay_scratch(b, t->function->info.tensor_count, 1);
  if (!marks) return;
  for (int i = segment->first; i < t->function->info.op_count; i++) {
    const inlay_op_info *op =
        &inlay_traced_instruction(t->function, inlay_op_at(t->function, i))->info;
    bool handed_on = i == segment->end && segment->ending == INLAY_HANDS_ON;
    if (i < segment->end)
      mark(marks, op->outputs, op->output_count, WRITTEN);
    else
      mark(marks, op->inputs, op->input_count, READ_LATER | (handed_on ? READ_BY_SESSION : 0));
  }
  mark(marks, request->results, request->result_count,
       READ_LATER | (segment->ending == INLAY_RETURNS ? READ_BY_SESSION : 0));
  for (int i = 0; i < t->function->info.tensor_count && inlay_ok(b); i++) {
    bool held = request->tensors && request->tensors[i].data && !request->tensors[i].constant &&
                !t->function->tensors[i].is_variable;
    if (!(marks[i] & WRITTEN ? marks[i] & READ_LATER : marks[i] & READ_BY_SESSION && !held))
      continue;
    inlay_value *value = inlay_read_tensor(t, i);
    (void)INLAY_APPEND(b, segment->writes, crossing_of(i, value));
    if (!value->data) inlay_add_output(b, value);
  }
  if (t->all->wanted) inlay_add_output(b, t->all->wanted);
}

static void add_states(inlay_builder *b, const inlay_cells *cells) {
  for (int i = 0; i < cells->count && inlay_ok(b); i++) {
    const inlay_cell *cell = cells->items[i];
    (void)INLAY_APPEND(b, b->graph->states, cell->state);
    (void)INLAY_APPEND(b, b->graph->inputs, cell->before);
    inlay_add_output(b, cell->now);
  }
}

void inlay_trace(inlay_builder *b, const inlay_program *program, const inlay_trace_request *request,
                 inlay_segment *segment) {
  inlay_cells cells = {0};
  inlay_tracing all = {
      .b = b, .program = program, .request = request, .segment = segment, .cells = &cells};
  *segment = (inlay_segment){.function = request->function,
                             .first = request->first,
                             .end = request->first,
                             .answers = request->answers};
  b->origin = INLAY_NO_ORIGIN;
  inlay_tracer t = inlay_new_tracer(&all, request->function);
  t.outermost = true;
  const inlay_subgraph_info *info = &t.function->info;
  for (int i = 0; request->input_shapes && i < info->input_count && inlay_ok(b); i++) {
    inlay_datum input = {.form = t.function->tensors[info->inputs[i]].form};
    input.form.shape = request->input_shapes[i];
    if (request->string_rooms) input.form.string_room = request->string_rooms[i];
    add_read(&t, info->inputs[i], input);
  }
  while (segment->end < info->op_count && inlay_ok(b)) {
    inlay_trace_instruction(&t, inlay_op_at(t.function, segment->end));
    segment->end += inlay_ok(b);
  }
  if (all.stopped) resume_builder(&all);
  if (!inlay_ok(b)) return;
  b->origin = INLAY_NO_ORIGIN;
  if (request->input_shapes && segment->ending == INLAY_RETURNS)
    for (int i = 0; i < request->result_count; i++)
      inlay_add_output(b, inlay_read_tensor(&t, request->results[i]));
  else
    add_writes(&t);
  add_states(b, &cells);
}

static bool copy_crossings(inlay_pool *pool, inlay_crossings *list) {
  list->items = inlay_pool_copy(pool, list->items, list->count * sizeof *list->items);
  list->capacity = list->count;
  for (int i = 0; list->items && i < list->count; i++) {
    inlay_datum *datum = &list->items[i].datum;
    if (!datum->constant || datum->borrowed) continue;
    datum->data = inlay_pool_copy(pool, datum->data, inlay_form_bytes(&datum->form));
    if (!datum->data) return false;
  }
  return list->items != NULL;
}

inlay_segment *inlay_copy_segment(inlay_pool *pool, const inlay_segment *segment) {
  inlay_segment *copy = inlay_pool_copy(pool, segment, sizeof *segment);
  if (!copy || !copy_crossings(pool, &copy->reads) || !copy_crossings(pool, &copy->writes))
    return NULL;
  const char *reason = segment->reason ? segment->reason : "";
  copy->reason = inlay_pool_string(pool, reason, strlen(reason));
  copy->answers.data = inlay_pool_copy(pool, segment->answers.data, segment->answers.bytes);
  return copy->reason && copy->answers.data ? copy : NULL;
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
  return a == b || !bytes || memcmp(a, b, bytes) == 0;
}

static bool traces_alike(const inlay_datum *then, const inlay_datum *now) {
  if (!now->data || then->constant != now->constant || !inlay_form_equal(&then->form, &now->form))
    return false;
  if (then->form.type == INLAY_RESOURCE) return then->data == now->data;
  return !then->constant || same_bytes(then->data, now->data, inlay_form_bytes(&then->form));
}

bool inlay_segment_serves(const inlay_segment *segment, const inlay_trace_request *request) {
  bool same = segment->function == request->function && segment->first == request->first &&
              segment->answers.bytes == request->answers.bytes &&
              same_bytes(segment->answers.data, request->answers.data, request->answers.bytes);
  for (int i = 0; same && i < segment->reads.count; i++) {
    const inlay_crossing *read = &segment->reads.items[i];
    same = traces_alike(&read->datum, &request->tensors[read->tensor]);
  }
  return same;
}
