/* Partitions as steps of a plan. One step runs the partition. If its delegate keeps outputs, each
 * of those is a *token* in the arena, which leads to the handle, and another step fetches the
 * elements for any reader that needs them. */
#ifndef INLAY_PARTITION_STEPS_H
#define INLAY_PARTITION_STEPS_H

#include "partition/partition.h"

/* What a step needs to know of an operand. */
typedef struct inlay_step_operand {
  inlay_form form;
  bool is_token;
} inlay_step_operand;

/* The buffers of `partition` are its inputs, perhaps a byte that orders it, and an
 * inlay_step_operand for each input and output; then its outputs, and perhaps that byte again.
 * Those of `copy_out` are a token and the elements. These kernels have no code of their own, since
 * each session gives such a step its job: see session/job_steps.h. */
typedef struct inlay_job_params {
  const inlay_part *part;
} inlay_job_params;
DECLARE_KERNEL(partition);
DECLARE_KERNEL(copy_out);

#endif
