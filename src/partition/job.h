/* A job: one partition's operands and state, and the calls to its delegate. */
#ifndef INLAY_PARTITION_JOB_H
#define INLAY_PARTITION_JOB_H

#include "partition/partition.h"

typedef struct inlay_job_port {
  inlay_tensor tensor;
  void *handle; /* An input's is borrowed. */
  bool shaped;
  char *memory; /* Of an output that `run` shapes. */
  size_t bytes;
} inlay_job_port;

typedef enum {
  INLAY_JOB_SHAPING, /* Only `shapes` is called. */
  INLAY_JOB_PLANNED, /* Its outputs have their shapes and their places. */
  INLAY_JOB_DRIVEN   /* `run` shapes them. */
} inlay_job_kind;

struct inlay_job {
  const inlay_part *part;
  inlay_job_kind kind;
  inlay_allocator allocator;
  inlay_job_port *inputs, *outputs;
  void *state;
  bool prepared;
  struct inlay_execution *execution; /* While it runs. */
  bool polls;
  inlay_error failure;
  inlay_origin failed_op;
};

/* The ports start as the file declares them, without data. False if memory runs out. */
bool inlay_job_init(inlay_job *job, const inlay_part *part, inlay_job_kind kind, inlay_pool *pool);

/* Each calls the delegate, and leaves a failure in the job. Preparing releases the earlier state.
 */
inlay_status inlay_job_shape(inlay_job *job);
inlay_status inlay_job_prepare(inlay_job *job);
inlay_status inlay_job_run(inlay_job *job, struct inlay_execution *execution, bool polls);
inlay_status inlay_job_copy_out(inlay_job *job, void *handle, const inlay_tensor *to);

/* Gives a shaped output memory of its own. */
inlay_status inlay_job_allocate(inlay_job *job, inlay_job_port *output);

/* The job's failure, with the file and the op. */
inlay_status inlay_job_report(const inlay_job *job, const inlay_model *model, inlay_error *error);

void inlay_job_release_handles(inlay_job *job);
void inlay_job_release(inlay_job *job);

#endif
