#include "partition/job.h"

bool inlay_job_init(inlay_job *job, const inlay_part *part, inlay_job_kind kind, inlay_pool *pool) {
  int count = part->info.input_count + part->info.output_count;
  inlay_job_port *ports = INLAY_NEW(pool, inlay_job_port, count);
  if (!ports) return false;
  *job = (inlay_job){part, kind, pool->allocator, ports, .outputs = ports + part->info.input_count};
  for (int i = 0; i < count; i++) {
    int tensor = inlay_operand_at(&part->instruction.info, i);
    if (tensor >= 0) ports[i].tensor = part->function->tensors[tensor];
    ports[i].tensor.data = NULL;
  }
  return true;
}

inlay_status inlay_job_fail(inlay_job *job, const inlay_node_info *node, inlay_status status,
                            const char *format, ...) {
  if (!job || job->failure.status) return status;
  va_list list;
  va_start(list, format);
  inlay_failv(&job->failure, status, format, list);
  va_end(list);
  job->failed_op = node ? (inlay_origin){node->subgraph, node->op} : job->part->first;
  return status;
}

static inlay_status conclude(inlay_job *job, inlay_status status) {
  if (status != INLAY_OK) inlay_job_fail(job, NULL, status, "it failed, and gave no reason");
  if (job->failure.status)
    inlay_error_prefix(&job->failure, "delegate '%.80s'", job->part->delegate->name);
  return job->failure.status;
}

inlay_status inlay_job_report(const inlay_job *job, const inlay_model *model, inlay_error *error) {
  if (error) *error = job->failure;
  inlay_model_blame(model, job->failed_op, error);
  return job->failure.status;
}

inlay_status inlay_job_shape(inlay_job *job) {
  const inlay_delegate *delegate = job->part->delegate;
  return delegate->shapes ? conclude(job, delegate->shapes(delegate->context, job)) : INLAY_OK;
}

static void release_state(inlay_job *job) {
  const inlay_delegate *delegate = job->part->delegate;
  if (job->prepared && delegate->release) delegate->release(delegate->context, job->state);
  job->prepared = false;
  job->state = NULL;
}

inlay_status inlay_job_prepare(inlay_job *job) {
  const inlay_delegate *delegate = job->part->delegate;
  release_state(job);
  job->failure.status = INLAY_OK;
  inlay_status status = delegate->prepare ? delegate->prepare(delegate->context, job) : INLAY_OK;
  job->prepared = status == INLAY_OK;
  status = conclude(job, status);
  if (status != INLAY_OK) release_state(job);
  return status;
}

void inlay_job_release_handles(inlay_job *job) {
  const inlay_delegate *delegate = job->part->delegate;
  for (int i = 0; i < job->part->info.output_count; i++) {
    if (job->outputs[i].handle) delegate->release_handle(delegate->context, job->outputs[i].handle);
    job->outputs[i].handle = NULL;
  }
}

void inlay_job_release(inlay_job *job) {
  inlay_job_release_handles(job);
  release_state(job);
  for (int i = 0; i < job->part->info.output_count; i++)
    inlay_release(&job->allocator, job->outputs[i].memory, job->outputs[i].bytes);
}

static void check_outputs(inlay_job *job) {
  for (int i = 0; i < job->part->info.output_count; i++) {
    const inlay_job_port *output = &job->outputs[i];
    bool opaque = inlay_is_opaque(output->tensor.form.type);
    const char *lacks = !output->handle && (opaque || job->part->delegate->copy_out) ? "handle"
                        : !output->shaped && !opaque                                 ? "shape"
                                                                                     : NULL;
    if (lacks)
      inlay_job_fail(job, NULL, INLAY_BAD_ARGUMENT, "it gave tensor '%.200s' no %s",
                     output->tensor.name, lacks);
  }
}

inlay_status inlay_job_run(inlay_job *job, struct inlay_execution *execution, bool polls) {
  const inlay_delegate *delegate = job->part->delegate;
  inlay_job_release_handles(job);
  job->failure.status = INLAY_OK;
  job->execution = execution;
  job->polls = polls;
  inlay_status status = delegate->run(delegate->context, job);
  job->execution = NULL;
  if (status == INLAY_OK) check_outputs(job);
  return conclude(job, status);
}

inlay_status inlay_job_copy_out(inlay_job *job, void *handle, const inlay_tensor *to) {
  const inlay_delegate *delegate = job->part->delegate;
  inlay_error error;
  error.message[0] = 0;
  job->failure.status = INLAY_OK;
  inlay_status status = delegate->copy_out(delegate->context, handle, to, &error);
  if (status != INLAY_OK)
    inlay_job_fail(job, NULL, status, "cannot copy out tensor '%.200s'%s%.600s", to->name,
                   *error.message ? ": " : "", error.message);
  return conclude(job, status);
}

inlay_status inlay_job_allocate(inlay_job *job, inlay_job_port *output) {
  size_t bytes = inlay_form_bytes(&output->tensor.form);
  if (!output->memory || bytes > output->bytes) {
    inlay_release(&job->allocator, output->memory, output->bytes);
    output->memory = inlay_allocate(&job->allocator, bytes);
    output->bytes = bytes;
  }
  output->tensor.data = output->memory;
  return output->memory ? INLAY_OK : inlay_job_fail(job, NULL, INLAY_NO_MEMORY, "out of memory");
}

const inlay_partition *inlay_job_partition(const inlay_job *job) {
  return job ? &job->part->info : NULL;
}

static inlay_job_port *input_of(const inlay_job *job, int index) {
  bool exists = job && index >= 0 && index < job->part->info.input_count &&
                job->part->instruction.info.inputs[index] >= 0;
  return exists ? &job->inputs[index] : NULL;
}

static inlay_job_port *output_of(const inlay_job *job, int index) {
  return job && index >= 0 && index < job->part->info.output_count ? &job->outputs[index] : NULL;
}

const inlay_tensor *inlay_job_input(const inlay_job *job, int index) {
  return input_of(job, index) ? &job->inputs[index].tensor : NULL;
}

void *inlay_job_input_handle(const inlay_job *job, int index) {
  return input_of(job, index) ? job->inputs[index].handle : NULL;
}

const inlay_tensor *inlay_job_output(const inlay_job *job, int index) {
  return output_of(job, index) ? &job->outputs[index].tensor : NULL;
}

static inlay_status make_form(inlay_form *form, int rank, const int64_t *shape, size_t string_room,
                              inlay_error *error) {
  if (rank < 0 || rank > INLAY_MAX_RANK)
    return inlay_fail(error, INLAY_LIMIT, "it cannot have %d axes; the limit is %d", rank,
                      INLAY_MAX_RANK);
  if (rank && !shape) return inlay_fail(error, INLAY_BAD_ARGUMENT, "its shape is NULL");
  if (!inlay_form_element_bytes(form) && !inlay_is_opaque(form->type))
    return inlay_fail(error, INLAY_UNSUPPORTED, "inlay lacks its type; convert it in the model");
  form->shape = (inlay_shape){.rank = rank};
  for (int axis = 0; axis < rank; axis++) form->shape.dim[axis] = shape[axis];
  return form->type == INLAY_STRING ? inlay_form_fit_strings(form, string_room, error)
                                    : inlay_form_check(form, error);
}

const inlay_tensor *inlay_job_shape_output(inlay_job *job, int index, int rank,
                                           const int64_t *shape, size_t string_room) {
  inlay_job_port *output = output_of(job, index);
  if (!output)
    return inlay_job_fail(job, NULL, INLAY_BAD_ARGUMENT, "there is no output %d", index), NULL;
  inlay_tensor *tensor = &output->tensor;
  inlay_form form = tensor->form;
  inlay_error error;
  inlay_status status = make_form(&form, rank, shape, string_room, &error);
  if (status == INLAY_OK && job->kind == INLAY_JOB_PLANNED) {
    if (inlay_shape_equal(&form.shape, &tensor->form.shape) &&
        form.string_room <= tensor->form.string_room)
      return tensor;
    status = inlay_fail(&error, INLAY_BAD_SHAPE, "it is %s, but was planned as %s%s",
                        inlay_form_text(&form).text, inlay_form_text(&tensor->form).text,
                        form.type == INLAY_STRING ? ", or has longer strings" : "");
  }
  if (status != INLAY_OK)
    return inlay_job_fail(job, NULL, status, "tensor '%.200s': %.600s", tensor->name,
                          error.message),
           NULL;
  tensor->form = form;
  output->shaped = job->execution || job->kind == INLAY_JOB_SHAPING;
  bool fills = job->execution && !job->part->delegate->copy_out;
  return !fills || inlay_job_allocate(job, output) == INLAY_OK ? tensor : NULL;
}

void inlay_job_keep_output(inlay_job *job, int index, void *handle) {
  if (!job) return;
  const inlay_delegate *delegate = job->part->delegate;
  inlay_job_port *output = output_of(job, index);
  if (output && job->execution && delegate->copy_out && !output->handle) {
    output->handle = handle;
    return;
  }
  if (handle && delegate->release_handle) delegate->release_handle(delegate->context, handle);
  inlay_job_fail(job, NULL, INLAY_BAD_ARGUMENT,
                 "cannot keep output %d; do that once in `run`, and give `copy_out`", index);
}

void inlay_job_set_state(inlay_job *job, void *state) {
  if (job) job->state = state;
}

void *inlay_job_state(const inlay_job *job) { return job ? job->state : NULL; }

inlay_status inlay_shapes_of_float_map(void *context, inlay_job *job) {
  (void)context;
  const inlay_tensor *x = inlay_job_input(job, 0);
  if (inlay_tensor_type(x) != INLAY_FLOAT32 || job->part->info.input_count != 1 ||
      inlay_tensor_type(inlay_job_output(job, 0)) != INLAY_FLOAT32 ||
      job->part->info.output_count != 1)
    return inlay_job_fail(job, NULL, INLAY_UNSUPPORTED,
                          "the op must have one input and one output, both float32");
  inlay_job_shape_output(job, 0, inlay_tensor_rank(x), inlay_tensor_shape(x), 0);
  return INLAY_OK;
}
