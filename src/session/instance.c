#include "session/instance.h"

#include <string.h>

#include "session/job_steps.h"

typedef struct inlay_port_use {
  void **buffer;
  size_t offset; /* In the port. */
  struct inlay_port_use *next;
} port_use;

static bool add_use(inlay_instance *instance, const inlay_operand *operand, void **buffer) {
  port_use *use = INLAY_NEW(&instance->pool, port_use, 1),
           **first = &instance->uses[operand->index];
  if (!use) return false;
  *use = (port_use){buffer, operand->offset - instance->plan->ports[operand->index].offset, *first};
  *first = use;
  return true;
}

static bool resolve_step(inlay_instance *instance, inlay_states *states, const inlay_step *step,
                         inlay_ready_step *ready) {
  const inlay_plan *plan = instance->plan;
  void **buffers = INLAY_NEW(&instance->pool, void *, step->operand_count);
  *ready = (inlay_ready_step){step->kernel->run[plan->info.isa], step->params, buffers,
                              .items = step->items};
  for (int i = 0; buffers && i < step->operand_count; i++) {
    const inlay_operand *operand = &step->operands[i];
    if (operand->region == INLAY_ABSENT) continue;
    char *base = instance->arena;
    if (operand->region == INLAY_IN_CONSTANT)
      base = (char *)plan->constants.items[operand->index].data;
    if (operand->region == INLAY_IN_STATE)
      base = inlay_state_memory(states, &plan->states[operand->index]);
    if (!base) return false;
    buffers[i] = base + operand->offset;
    if (operand->region == INLAY_IN_ARENA && operand->index >= 0 &&
        !add_use(instance, operand, &buffers[i]))
      return false;
  }
  return buffers != NULL;
}

static void zero_port(const inlay_instance *instance, int index) {
  const inlay_port *port = &instance->plan->ports[index];
  memset(instance->arena + port->offset, 0, inlay_form_bytes(&port->form));
}

inlay_status inlay_instance_create(inlay_instance *instance, const inlay_plan *plan, void *arena,
                                   inlay_states *states, inlay_error *error) {
  *instance = (inlay_instance){.plan = plan, .pool = {.allocator = plan->pool.allocator}};
  int ports = plan->input_count + plan->output_count;
  instance->bound = INLAY_NEW(&instance->pool, void *, ports);
  instance->arena = arena ? arena : inlay_pool_data(&instance->pool, inlay_plan_arena_bytes(plan));
  instance->steps = INLAY_NEW(&instance->pool, inlay_ready_step, plan->info.step_count);
  instance->uses = INLAY_NEW(&instance->pool, port_use *, ports);
  bool ready = instance->bound && instance->uses && instance->arena && instance->steps;
  for (int i = 0; ready && i < plan->info.step_count; i++)
    ready = resolve_step(instance, states, &plan->steps[i], &instance->steps[i]);
  /* A plan may rely on the form of a variable that no step touches. */
  for (int i = 0; ready && i < plan->state_count; i++)
    if (plan->states[i].key.function == INLAY_VARIABLE_KEY)
      ready = inlay_state_memory(states, &plan->states[i]) != NULL;
  if (!ready) {
    inlay_instance_free(instance);
    return inlay_fail_memory(error);
  }
  instance->scratch = instance->arena + plan->info.tensor_bytes;
  for (int i = 0; i < ports; i++) zero_port(instance, i);
  return INLAY_OK;
}

void inlay_instance_free(inlay_instance *instance) {
  inlay_release_job_steps(instance);
  inlay_pool_free(&instance->pool);
}

bool inlay_instance_meets_states(const inlay_instance *instance, inlay_states *states) {
  if (!states->reshaped) return true;
  const inlay_plan *plan = instance->plan;
  for (int i = 0; i < plan->state_count; i++) {
    const inlay_state *state = &plan->states[i];
    if (state->key.function == INLAY_VARIABLE_KEY &&
        !inlay_form_equal(inlay_variable_form(states, state->key.index), &state->form))
      return false;
  }
  for (int i = 0; i < plan->info.step_count; i++)
    for (int j = 0; j < plan->steps[i].operand_count; j++) {
      const inlay_operand *operand = &plan->steps[i].operands[j];
      if (operand->region == INLAY_IN_STATE)
        instance->steps[i].buffers[j] =
            (char *)inlay_state_memory(states, &plan->states[operand->index]) + operand->offset;
    }
  return true;
}

void *inlay_instance_bind(inlay_instance *instance, int index, void *data) {
  const inlay_plan *plan = instance->plan;
  const inlay_port *port = &plan->ports[index];
  char *storage = data ? data : instance->arena + port->offset;
  if (!data && index < plan->input_count) zero_port(instance, index);
  if (!port->direct) instance->copied_ports += (data != NULL) - (instance->bound[index] != NULL);
  instance->bound[index] = data;
  for (const port_use *use = instance->uses[index]; use; use = use->next)
    *use->buffer = storage + use->offset;
  return storage;
}

void inlay_instance_copy_ports(const inlay_instance *instance, bool inputs) {
  const inlay_plan *plan = instance->plan;
  int end = inputs ? plan->input_count : plan->input_count + plan->output_count;
  for (int i = inputs ? 0 : plan->input_count; i < end; i++) {
    const inlay_port *port = &plan->ports[i];
    void *host = instance->bound[i], *own = instance->arena + port->offset;
    if (host && !port->direct)
      memcpy(inputs ? own : host, inputs ? host : own, inlay_form_bytes(&port->form));
  }
}
