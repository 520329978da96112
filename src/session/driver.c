#include "session/driver.h"

#include <string.h>

#include "session/driven_jobs.h"

/* A call in progress. */
typedef struct activation {
  inlay_driver *driver;
  int function;
  inlay_frame frame;
  inlay_error *error;
} activation;

static const inlay_function *function_of(const activation *a) {
  return &a->driver->segments.model->program.functions[a->function];
}

static inlay_status out_of_memory(const activation *a) {
  inlay_model_fail_memory(a->driver->segments.model, a->error);
  return INLAY_NO_MEMORY;
}

/* Makes a room hold `bytes`, keeping the first `kept` of them. */
static inlay_status reserve(const activation *a, inlay_room *room, size_t bytes, size_t kept) {
  if (room->data && bytes <= room->bytes) return INLAY_OK;
  const inlay_allocator *allocator = &a->driver->pool.allocator;
  if (bytes < room->bytes + room->bytes / 2) bytes = room->bytes + room->bytes / 2;
  char *data = inlay_allocate(allocator, bytes);
  if (!data) return out_of_memory(a);
  if (room->data) memcpy(data, room->data, kept);
  inlay_release(allocator, room->data, room->bytes);
  *room = (inlay_room){data, bytes};
  return INLAY_OK;
}

/* Gives a tensor a value that does not depend on the memory that it came from. */
static inlay_status store(const activation *a, int tensor, inlay_datum datum) {
  inlay_room *room = &a->frame.rooms[tensor];
  if (!datum.borrowed && datum.data != room->data) {
    size_t bytes = inlay_form_bytes(&datum.form);
    a->frame.tensors[tensor].data = NULL;
    INLAY_TRY(reserve(a, room, bytes, 0));
    datum.data = memcpy(room->data, datum.data, bytes);
  }
  a->frame.tensors[tensor] = datum;
  return INLAY_OK;
}

static inlay_status begin_call(activation *a) {
  inlay_driver *driver = a->driver;
  const inlay_model *model = driver->segments.model;
  if (!driver->frames) {
    driver->pool.allocator = model->pool.allocator;
    driver->frames = INLAY_NEW(&driver->pool, inlay_frame, model->program.info.subgraph_count);
    if (!driver->frames) return out_of_memory(a);
  }
  inlay_frame *frame = &driver->frames[a->function];
  int count = function_of(a)->info.tensor_count;
  if (!frame->tensors) frame->tensors = INLAY_NEW(&driver->pool, inlay_datum, count);
  if (!frame->rooms) frame->rooms = INLAY_NEW(&driver->pool, inlay_room, count);
  if (!frame->tensors || !frame->rooms) return out_of_memory(a);
  for (int i = 0; i < count; i++) frame->tensors[i].data = NULL;
  a->frame = *frame;
  return INLAY_OK;
}

static inlay_status run_function(const activation *a, inlay_trace_request request,
                                 const inlay_instance *ran);

/* Calls a function on tensors of the caller. Its results are then in the callee's own memory. */
static inlay_status call(const activation *caller, int function, const int32_t *arguments,
                         activation *callee) {
  *callee = (activation){.driver = caller->driver, .function = function, .error = caller->error};
  INLAY_TRY(begin_call(callee));
  const inlay_subgraph_info *info = &function_of(callee)->info;
  for (int i = 0; i < info->input_count; i++)
    callee->frame.tensors[info->inputs[i]] = caller->frame.tensors[arguments[i]];
  inlay_trace_request request = {.results = info->outputs, .result_count = info->output_count};
  INLAY_TRY(run_function(callee, request, NULL));
  for (int i = 0; i < info->output_count; i++)
    INLAY_TRY(store(callee, info->outputs[i], callee->frame.tensors[info->outputs[i]]));
  return INLAY_OK;
}

static inlay_datum result_of(const activation *callee, int index) {
  return callee->frame.tensors[function_of(callee)->info.outputs[index]];
}

static inlay_status read_condition(const activation *a, int op, inlay_datum flag, bool *holds) {
  inlay_status status = inlay_check_condition(&flag.form, a->error);
  if (status != INLAY_OK)
    inlay_model_blame(a->driver->segments.model, (inlay_origin){a->function, op}, a->error);
  *holds = status == INLAY_OK && *(const uint8_t *)flag.data != 0;
  return status;
}

/* What changes from turn to turn is no constant, or else each turn would need its own plans. */
static inlay_status carry(const activation *a, const inlay_instruction *loop, int index,
                          inlay_datum datum) {
  if (inlay_loop_changes(&a->driver->segments.model->program, loop, index)) datum.constant = false;
  return store(a, loop->info.outputs[index], datum);
}

/* The values go round in the instruction's outputs. */
static inlay_status run_loop(const activation *a, int op, const inlay_instruction *loop) {
  const inlay_op_info *info = &loop->info;
  for (int i = 0; i < info->input_count; i++)
    INLAY_TRY(carry(a, loop, i, a->frame.tensors[info->inputs[i]]));
  for (;;) {
    activation callee;
    bool goes_on;
    INLAY_TRY(call(a, loop->callees[0], info->outputs, &callee));
    INLAY_TRY(read_condition(a, op, result_of(&callee, 0), &goes_on));
    if (!goes_on) return INLAY_OK;
    INLAY_TRY(call(a, loop->callees[1], info->outputs, &callee));
    for (int i = 0; i < info->output_count; i++)
      INLAY_TRY(carry(a, loop, i, result_of(&callee, i)));
  }
}

static inlay_status assign(const activation *a, const inlay_op_info *op) {
  const inlay_segments *segments = &a->driver->segments;
  const inlay_resource *variable = a->frame.tensors[op->inputs[0]].data;
  const inlay_datum *value = &a->frame.tensors[op->inputs[1]];
  int resource = (int)(variable - segments->model->program.resources.items);
  return inlay_reshape_variable(segments->states, resource, &value->form, value->data)
             ? INLAY_OK
             : out_of_memory(a);
}

static inlay_status run_callee(const activation *a, int op, const inlay_instruction *instruction) {
  const int32_t *arguments = instruction->info.inputs;
  bool first = true;
  if (instruction->control == INLAY_BRANCH)
    INLAY_TRY(read_condition(a, op, a->frame.tensors[*arguments++], &first));
  activation callee;
  INLAY_TRY(call(a, instruction->callees[!first], arguments, &callee));
  for (int i = 0; i < instruction->info.output_count; i++)
    INLAY_TRY(store(a, instruction->info.outputs[i], result_of(&callee, i)));
  return INLAY_OK;
}

static inlay_status run_part(const activation *a, const inlay_part *part) {
  inlay_execution *execution = a->driver->segments.execution;
  const inlay_datum *results;
  inlay_span_begin(execution, INLAY_SPAN_DELEGATE, part->first);
  INLAY_TRY(
      inlay_span_end(execution, INLAY_SPAN_DELEGATE, part->first,
                     inlay_drive_part(a->driver, part, a->frame.tensors, &results, a->error)));
  for (int i = 0; i < part->info.output_count; i++)
    INLAY_TRY(store(a, part->instruction.info.outputs[i], results[i]));
  return INLAY_OK;
}

static inlay_status run_handed_on(const activation *a, int op) {
  const inlay_instruction *instruction = inlay_traced_instruction(function_of(a), op);
  if (inlay_part_of(instruction)) return run_part(a, inlay_part_of(instruction));
  if (instruction->control == INLAY_NO_CONTROL) return assign(a, &instruction->info);
  bool loops = instruction->control == INLAY_LOOP;
  if (!loops && instruction->control != INLAY_BRANCH) return run_callee(a, op, instruction);
  inlay_execution *execution = a->driver->segments.execution;
  inlay_span span = loops ? INLAY_SPAN_LOOP : INLAY_SPAN_BRANCH;
  inlay_origin origin = {a->function, op};
  inlay_span_begin(execution, span, origin);
  return inlay_span_end(execution, span, origin,
                        (loops ? run_loop : run_callee)(a, op, instruction));
}

static inlay_status keep_writes(const activation *a, const inlay_instance *ran) {
  const inlay_crossings *writes = &ran->plan->segment->writes;
  const inlay_port *port = ran->plan->ports + ran->plan->input_count;
  for (int i = 0; i < writes->count; i++) {
    inlay_datum datum = writes->items[i].datum;
    if (!datum.constant) datum.data = ran->arena + port++->offset;
    INLAY_TRY(store(a, writes->items[i].tensor, datum));
  }
  return INLAY_OK;
}

static inlay_status add_answer(const activation *a, const inlay_instance *ran,
                               inlay_answers *answers) {
  const inlay_port *port = &ran->plan->ports[ran->plan->input_count + ran->plan->output_count - 1];
  size_t bytes = inlay_form_bytes(&port->form),
         padded = inlay_round_up((int64_t)bytes, INLAY_ANSWER_ALIGNMENT);
  inlay_room *room = &a->driver->answers;
  INLAY_TRY(reserve(a, room, answers->bytes + padded, answers->bytes));
  memcpy(room->data + answers->bytes, ran->arena + port->offset, bytes);
  memset(room->data + answers->bytes + bytes, 0, padded - bytes);
  *answers = (inlay_answers){room->data, answers->bytes + padded};
  return INLAY_OK;
}

/* `ran` is the function's first segment if that has run already, and otherwise NULL. */
static inlay_status run_function(const activation *a, inlay_trace_request request,
                                 const inlay_instance *ran) {
  request.function = a->function;
  request.tensors = a->frame.tensors;
  request.variable_form = inlay_variable_form;
  request.states = a->driver->segments.states;
  for (;; ran = NULL) {
    if (!ran) INLAY_TRY(inlay_run_segment(&a->driver->segments, &request, &ran, a->error));
    INLAY_TRY(keep_writes(a, ran));
    const inlay_segment *segment = ran->plan->segment;
    if (segment->ending == INLAY_RETURNS) return INLAY_OK;
    if (segment->end != request.first) request.answers.bytes = 0;
    request.first = segment->end;
    if (segment->ending == INLAY_ASKS)
      INLAY_TRY(add_answer(a, ran, &request.answers));
    else
      INLAY_TRY(run_handed_on(a, inlay_op_at(function_of(a), request.first++)));
  }
}

inlay_status inlay_finish_run(inlay_driver *driver, const inlay_instance *start, inlay_entry entry,
                              inlay_tensor *ports, inlay_error *error) {
  activation a = {.driver = driver, .function = entry.function, .error = error};
  INLAY_TRY(begin_call(&a));
  const inlay_subgraph_info *info = &function_of(&a)->info;
  for (int i = 0; i < info->input_count; i++)
    a.frame.tensors[info->inputs[i]] = (inlay_datum){.form = ports[i].form, .data = ports[i].data};
  inlay_trace_request request = {.results = entry.results, .result_count = entry.result_count};
  INLAY_TRY(run_function(&a, request, start));
  /* An output must not change when the host writes an input, nor be read-only. */
  for (int i = 0; i < entry.result_count; i++) {
    inlay_datum datum = a.frame.tensors[entry.results[i]];
    datum.borrowed = false;
    INLAY_TRY(store(&a, entry.results[i], datum));
    ports[info->input_count + i].form = datum.form;
    ports[info->input_count + i].data = a.frame.rooms[entry.results[i]].data;
  }
  return INLAY_OK;
}

void inlay_driver_free(inlay_driver *driver) {
  const inlay_allocator *allocator = &driver->pool.allocator;
  inlay_segments_free(&driver->segments);
  inlay_release_driven_parts(driver);
  if (!driver->frames) return;
  const inlay_program *program = &driver->segments.model->program;
  for (int i = 0; i < program->info.subgraph_count; i++) {
    const inlay_room *rooms = driver->frames[i].rooms;
    for (int j = 0; rooms && j < program->functions[i].info.tensor_count; j++)
      inlay_release(allocator, rooms[j].data, rooms[j].bytes);
  }
  inlay_release(allocator, driver->answers.data, driver->answers.bytes);
  inlay_pool_free(&driver->pool);
}
