#include "session/job_steps.h"

#include <string.h>

#include "partition/job.h"
#include "partition/steps.h"
#include "session/run.h"
#include "session/session.h"

/* It stands in for the step's parameters. */
typedef struct inlay_job_step {
  inlay_job job;
  inlay_execution *execution;
  const inlay_step *step;
  const inlay_step_operand *operands;
  const void *leader_scratch;
  /* For `copy_out`. */
  int output;                   /* The session's that nothing else reads or writes, or -1. */
  const inlay_job_port *source; /* Set by a run that may leave the copying for later. */
  bool copied;
  struct inlay_job_step *next;
} job_step;

static const inlay_job_port *follow_token(const void *token) {
  const inlay_job_port *port;
  memcpy((void *)&port, token, sizeof(void *));
  return port;
}

static int run_partition(const void *params, void *const *buffers, void *scratch, ptrdiff_t begin,
                         ptrdiff_t end) {
  (void)begin, (void)end;
  job_step *self = (job_step *)params;
  inlay_job *job = &self->job;
  const inlay_partition *info = &job->part->info;
  for (int i = 0; i < info->input_count; i++) {
    if (self->operands[i].is_token)
      job->inputs[i].handle = follow_token(buffers[i])->handle;
    else
      job->inputs[i].tensor.data = buffers[i];
  }
  buffers += self->step->input_count;
  for (int i = 0; i < info->output_count; i++) {
    const inlay_job_port *output = &job->outputs[i];
    if (job->part->delegate->copy_out)
      memcpy(buffers[i], (const void *)&output, sizeof(void *));
    else
      job->outputs[i].tensor.data = buffers[i];
  }
  if (self->step->input_count + info->output_count < self->step->operand_count)
    *(uint8_t *)buffers[info->output_count] = 0;
  if (inlay_job_run(job, self->execution, scratch == self->leader_scratch) == INLAY_OK)
    return FAULT_NONE;
  return self->execution->stop ? STEP_STOPPED : FAULT_IN_DELEGATE;
}

static inlay_status copy_from(job_step *self, const inlay_job_port *source, void *elements) {
  inlay_tensor to = source->tensor;
  to.data = elements;
  inlay_status status = inlay_job_copy_out(&self->job, source->handle, &to);
  self->copied = status == INLAY_OK;
  return status;
}

static int run_copy_out(const void *params, void *const *buffers, void *scratch, ptrdiff_t begin,
                        ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  job_step *self = (job_step *)params;
  const inlay_job_port *source = follow_token(buffers[0]);
  bool may_wait = self->output >= 0 && self->execution->keeps_outputs;
  self->source = may_wait ? source : NULL;
  self->copied = false;
  if (may_wait && !self->execution->observer_count) return FAULT_NONE;
  return copy_from(self, source, buffers[1]) == INLAY_OK ? FAULT_NONE : FAULT_IN_DELEGATE;
}

static inlay_status prepare(job_step *self, void *const *buffers) {
  const inlay_partition *info = &self->job.part->info;
  self->operands = buffers[self->step->input_count - 1];
  for (int i = 0; i < info->input_count + info->output_count; i++) {
    inlay_job_port *port = &self->job.inputs[i];
    port->tensor.form = self->operands[i].form;
    port->shaped = true;
    if (i < info->input_count && self->step->operands[i].region == INLAY_IN_CONSTANT)
      port->tensor.data = buffers[i];
  }
  return inlay_job_prepare(&self->job);
}

static int sole_output_of(const inlay_plan *plan, const inlay_step *copy) {
  const inlay_operand *to = &copy->operands[1];
  if (plan->segment || to->region != INLAY_IN_ARENA || to->index < plan->input_count ||
      copy->info.bytes != sizeof(uint64_t) + inlay_form_bytes(&plan->ports[to->index].form))
    return -1;
  for (const inlay_step *step = plan->steps; step < plan->steps + plan->info.step_count; step++)
    for (int i = 0; step != copy && i < step->operand_count; i++)
      if (step->operands[i].region == INLAY_IN_ARENA && step->operands[i].index == to->index)
        return -1;
  return to->index - plan->input_count;
}

inlay_status inlay_admit_job_steps(inlay_execution *execution, inlay_instance *instance,
                                   inlay_error *error) {
  const inlay_plan *plan = instance->plan;
  for (int i = 0; i < plan->info.step_count; i++) {
    const inlay_step *step = &plan->steps[i];
    bool copies = step->kernel == &inlay_kernel_copy_out;
    if (!copies && step->kernel != &inlay_kernel_partition) continue;
    const inlay_job_params *params = step->params;
    job_step *self = INLAY_NEW(&instance->pool, job_step, 1);
    if (!self || !inlay_job_init(&self->job, params->part, INLAY_JOB_PLANNED, &instance->pool))
      return inlay_model_fail_memory(execution->model, error), INLAY_NO_MEMORY;
    self->execution = execution;
    self->step = step;
    self->leader_scratch = instance->scratch;
    self->output = copies ? sole_output_of(plan, step) : -1;
    self->next = instance->jobs;
    instance->steps[i].run = copies ? run_copy_out : run_partition;
    instance->steps[i].params = instance->jobs = self;
    if (!copies && prepare(self, instance->steps[i].buffers) != INLAY_OK)
      return inlay_job_report(&self->job, execution->model, error);
  }
  return INLAY_OK;
}

void inlay_release_job_steps(inlay_instance *instance) {
  for (; instance->jobs; instance->jobs = instance->jobs->next)
    inlay_job_release(&instance->jobs->job);
}

inlay_status inlay_report_job_step(const inlay_instance *instance, int step, inlay_error *error) {
  const job_step *self = instance->steps[step].params;
  return inlay_job_report(&self->job, self->execution->model, error);
}

bool inlay_job_should_stop(inlay_job *job) {
  return job && job->execution && inlay_should_stop(job->execution, job->polls);
}

void inlay_session_keep_outputs(inlay_session *session, bool keep) {
  if (session) session->execution->keeps_outputs = keep;
}

/* Once a variable has another shape, runs go without the instance. */
static job_step *keeper_of(const inlay_session *session, int output) {
  for (job_step *step = session ? session->instance.jobs : NULL; step; step = step->next)
    if (step->output == output && step->source && step->source->handle)
      return inlay_instance_meets_states(&session->instance, session->states) ? step : NULL;
  return NULL;
}

void *inlay_session_output_handle(const inlay_session *session, int index) {
  const job_step *step = keeper_of(session, index);
  return step ? step->source->handle : NULL;
}

inlay_status inlay_session_fetch_output(inlay_session *session, int index, inlay_error *error) {
  const inlay_tensor *output = inlay_session_output(session, index);
  if (!output) return inlay_session_refuse(session, error, "there is no output %d to fetch", index);
  job_step *step = keeper_of(session, index);
  if (!step || step->copied || copy_from(step, step->source, output->data) == INLAY_OK)
    return INLAY_OK;
  return inlay_job_report(&step->job, session->model, error);
}
