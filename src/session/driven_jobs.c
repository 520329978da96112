/* A variant or a resource that a delegate keeps goes through inlay's loops and branches as a
 * uint64: its place in a table of handles, counted from 1. Those that no tensor names any more are
 * released now and then. */
#include "session/driven_jobs.h"

#include <string.h>

#include "partition/job.h"

enum { FEWEST_SWEPT = 8 };

typedef struct driven_job {
  inlay_job job;
  inlay_datum *results;
  uint64_t *numbers;
} driven_job;

typedef struct kept_handle {
  const inlay_delegate *delegate;
  void *handle; /* NULL in a free place. */
  bool named;
} kept_handle;

typedef struct inlay_driven {
  driven_job **jobs; /* By partition. */
  INLAY_LIST(kept_handle) kept;
  int live, next_sweep, first_free;
} inlay_driven;

static kept_handle *handle_at(const inlay_driven *all, const void *data) {
  uint64_t number;
  memcpy(&number, data, sizeof number);
  return number - 1 < (uint64_t)all->kept.count ? &all->kept.items[number - 1] : NULL;
}

static void release_unnamed(inlay_driven *all) {
  for (int i = 0; i < all->kept.count; i++) {
    kept_handle *kept = &all->kept.items[i];
    if (kept->handle && !kept->named) {
      kept->delegate->release_handle(kept->delegate->context, kept->handle);
      kept->handle = NULL;
      all->live--;
    }
    kept->named = false;
  }
  all->first_free = 0;
  all->next_sweep = 2 * all->live + FEWEST_SWEPT;
}

/* Between segments, every number is in the room of some tensor. */
static void sweep(const inlay_driver *driver) {
  const inlay_program *program = &driver->segments.model->program;
  for (int i = 0; i < program->info.subgraph_count; i++) {
    const inlay_function *function = &program->functions[i];
    const inlay_room *rooms = driver->frames[i].rooms;
    for (int j = 0; rooms && j < function->info.tensor_count; j++) {
      if (!inlay_is_opaque(function->tensors[j].form.type) || rooms[j].bytes < sizeof(uint64_t))
        continue;
      kept_handle *kept = handle_at(driver->driven, rooms[j].data);
      if (kept) kept->named = true;
    }
  }
  release_unnamed(driver->driven);
}

/* Takes over an output's handle. */
static inlay_status keep(inlay_driver *driver, inlay_job *job, inlay_job_port *output,
                         uint64_t *number) {
  inlay_driven *all = driver->driven;
  while (all->first_free < all->kept.count && all->kept.items[all->first_free].handle)
    all->first_free++;
  if (all->first_free == all->kept.count && !INLAY_PUSH(&driver->pool, all->kept, (kept_handle){0}))
    return inlay_job_fail(job, NULL, INLAY_NO_MEMORY, "out of memory");
  all->kept.items[all->first_free] = (kept_handle){job->part->delegate, .handle = output->handle};
  all->live++;
  output->handle = NULL;
  *number = (uint64_t)all->first_free + 1;
  return INLAY_OK;
}

static driven_job *find_job(inlay_driver *driver, const inlay_part *part) {
  inlay_pool *pool = &driver->pool;
  if (!driver->driven) driver->driven = INLAY_NEW(pool, inlay_driven, 1);
  inlay_driven *all = driver->driven;
  if (all && !all->jobs)
    all->jobs = INLAY_NEW(pool, driven_job *, driver->segments.model->program.info.partition_count);
  if (!all || !all->jobs) return NULL;
  driven_job **found = &all->jobs[part->instruction.info.partition];
  if (*found) return *found;
  driven_job *made = INLAY_NEW(pool, driven_job, 1);
  if (!made || !inlay_job_init(&made->job, part, INLAY_JOB_DRIVEN, pool)) return NULL;
  made->results = INLAY_NEW(pool, inlay_datum, part->info.output_count);
  made->numbers = INLAY_NEW(pool, uint64_t, part->info.output_count);
  return *found = made->results && made->numbers ? made : NULL;
}

/* Only the file's constants are sure to be the same in each run. */
static inlay_status prepare_for(inlay_job *job, const inlay_datum *tensors) {
  const inlay_op_info *op = &job->part->instruction.info;
  bool same = job->prepared;
  for (int i = 0; i < op->input_count; i++) {
    inlay_tensor *input = &job->inputs[i].tensor;
    job->inputs[i].handle = NULL;
    if (op->inputs[i] < 0 || inlay_is_opaque(input->form.type)) continue;
    const inlay_datum *datum = &tensors[op->inputs[i]];
    same &= inlay_form_equal(&input->form, &datum->form);
    input->form = datum->form;
    void *declared = job->part->function->tensors[op->inputs[i]].data;
    input->data = datum->data == declared ? declared : NULL;
  }
  for (int i = 0; i < op->output_count; i++) {
    job->outputs[i].shaped = false;
    job->outputs[i].tensor.data = NULL;
  }
  job->failure.status = INLAY_OK;
  return same ? INLAY_OK : inlay_job_prepare(job);
}

static inlay_status give_inputs(const inlay_driven *all, inlay_job *job,
                                const inlay_datum *tensors) {
  const inlay_op_info *op = &job->part->instruction.info;
  for (int i = 0; i < op->input_count; i++) {
    if (op->inputs[i] < 0) continue;
    const inlay_datum *datum = &tensors[op->inputs[i]];
    inlay_job_port *input = &job->inputs[i];
    if (!inlay_is_opaque(input->tensor.form.type)) {
      input->tensor.data = (void *)datum->data;
      continue;
    }
    bool is_number = datum->form.type == INLAY_UINT64 && !datum->form.shape.rank;
    const kept_handle *kept = is_number ? handle_at(all, datum->data) : NULL;
    if (!kept || !kept->handle || kept->delegate != job->part->delegate)
      return inlay_job_fail(job, NULL, INLAY_UNSUPPORTED,
                            "tensor '%.200s' is a %s that delegate '%.80s' did not make",
                            input->tensor.name, inlay_type_name(input->tensor.form.type),
                            job->part->delegate->name);
    input->handle = kept->handle;
  }
  return INLAY_OK;
}

static inlay_status take_results(inlay_driver *driver, driven_job *driven) {
  inlay_job *job = &driven->job;
  for (int i = 0; i < job->part->info.output_count; i++) {
    inlay_job_port *output = &job->outputs[i];
    if (inlay_is_opaque(output->tensor.form.type)) {
      INLAY_TRY(keep(driver, job, output, &driven->numbers[i]));
      driven->results[i] = (inlay_datum){{.type = INLAY_UINT64}, .data = &driven->numbers[i]};
      continue;
    }
    if (output->handle) {
      INLAY_TRY(inlay_job_allocate(job, output));
      INLAY_TRY(inlay_job_copy_out(job, output->handle, &output->tensor));
    }
    driven->results[i] = (inlay_datum){output->tensor.form, .data = output->tensor.data};
  }
  return INLAY_OK;
}

static inlay_status drive(inlay_driver *driver, driven_job *driven, const inlay_datum *tensors) {
  INLAY_TRY(prepare_for(&driven->job, tensors));
  INLAY_TRY(give_inputs(driver->driven, &driven->job, tensors));
  INLAY_TRY(inlay_job_run(&driven->job, driver->segments.execution, true));
  return take_results(driver, driven);
}

inlay_status inlay_drive_part(inlay_driver *driver, const inlay_part *part,
                              const inlay_datum *tensors, const inlay_datum **results,
                              inlay_error *error) {
  inlay_execution *execution = driver->segments.execution;
  driven_job *driven = find_job(driver, part);
  if (!driven) return inlay_model_fail_memory(execution->model, error), INLAY_NO_MEMORY;
  if (driver->driven->live > driver->driven->next_sweep) sweep(driver);
  *results = driven->results;
  inlay_status status = drive(driver, driven, tensors);
  inlay_job_release_handles(&driven->job);
  if (status == INLAY_OK) return status;
  return execution->stop ? inlay_report_stop(execution, error)
                         : inlay_job_report(&driven->job, execution->model, error);
}

void inlay_release_driven_parts(inlay_driver *driver) {
  inlay_driven *all = driver->driven;
  if (!all || !all->jobs) return;
  release_unnamed(all);
  for (int i = 0; i < driver->segments.model->program.info.partition_count; i++)
    if (all->jobs[i]) inlay_job_release(&all->jobs[i]->job);
}
