/* A plan with memory to run in: every operand resolved to an address. */
#ifndef INLAY_SESSION_INSTANCE_H
#define INLAY_SESSION_INSTANCE_H

#include "plan/plan.h"
#include "session/states.h"

/* All that a run reads of a step, packed close. */
typedef struct inlay_ready_step {
  inlay_kernel_function *run;
  const void *params;
  void **buffers;
  ptrdiff_t items;
} inlay_ready_step;

typedef struct inlay_instance {
  const inlay_plan *plan;
  inlay_pool pool;
  char *arena;
  inlay_ready_step *steps;
  void **bound;     /* For each port, the host's buffer or NULL. */
  int copied_ports; /* Those that are bound but not direct. */
} inlay_instance;

/* Uses `arena` if it is not NULL; its size must have been checked. Inputs become zeros. */
inlay_status inlay_instance_create(inlay_instance *instance, const inlay_plan *plan, void *arena,
                                   inlay_states *states, inlay_error *error);
void inlay_instance_free(inlay_instance *instance);

/* Whether each variable has the form that the plan expects. If so, follows any that has moved. */
bool inlay_instance_meets_states(const inlay_instance *instance, inlay_states *states);

/* Makes `data`, or the arena if it is NULL, the storage of a port. Returns the storage. */
void *inlay_instance_bind(inlay_instance *instance, int index, void *data);

/* Returns a kernel's fault and sets `*failed_step`, or returns 0. With `seconds`, times steps. */
int inlay_instance_run(const inlay_instance *instance, double *seconds, int *failed_step);

#endif
