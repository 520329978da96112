/* Running the steps that delegates carry out, which partition/steps.h describes. */
#ifndef INLAY_SESSION_JOB_STEPS_H
#define INLAY_SESSION_JOB_STEPS_H

#include "session/execution.h"

/* Such a step's fault. inlay_report_job_step() has the rest. */
enum { FAULT_IN_DELEGATE = FAULT_COUNT };

/* Gives each such step of an instance its job, and prepares them. */
inlay_status inlay_admit_job_steps(inlay_execution *execution, inlay_instance *instance,
                                   inlay_error *error);
void inlay_release_job_steps(inlay_instance *instance);

inlay_status inlay_report_job_step(const inlay_instance *instance, int step, inlay_error *error);

#endif
