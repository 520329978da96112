/* Partitions as steps of a plan. One step runs the partition. If its delegate keeps outputs, each
 * of those is a *token* in the arena, which leads to the handle, and another step fetches the
 * elements for any reader that needs them. */
#ifndef INLAY_PARTITION_STEPS_H
#define INLAY_PARTITION_STEPS_H

#include "partition/partition.h"
#include "session/execution.h"

/* Such a step's fault. inlay_report_job_step() has the rest. */
enum { FAULT_IN_DELEGATE = FAULT_COUNT };

/* What a step needs to know of an operand. */
typedef struct inlay_step_operand {
  inlay_form form;
  bool is_token;
} inlay_step_operand;

/* The buffers of `partition` are its inputs, perhaps a byte that orders it, and an
 * inlay_step_operand for each input and output; then its outputs, and perhaps that byte again.
 * Those of `copy_out` are a token and the elements. */
typedef struct inlay_job_params {
  const inlay_part *part;
} inlay_job_params;
DECLARE_KERNEL(partition);
DECLARE_KERNEL(copy_out);

/* Gives each such step of an instance its job, and prepares them. */
inlay_status inlay_admit_job_steps(inlay_execution *execution, inlay_instance *instance,
                                   inlay_error *error);
void inlay_release_job_steps(inlay_instance *instance);

inlay_status inlay_report_job_step(const inlay_instance *instance, int step, inlay_error *error);

#endif
