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
  /* These are set when an execution admits the instance. */
  int32_t tile; /* The items between two looks for a reason to stop. */
  uint8_t threads;
  bool needs_care; /* It has tiles or threads, or is in a block with others. */
} inlay_ready_step;

/* For a plan with links: arrays with an entry for each step. */
typedef struct inlay_schedule {
  uint64_t rank_changes; /* The execution's count when the ranks were made. */
  double *ranks;
  int *order;        /* Each block as one thread takes it. */
  bool *in_parallel; /* For the first step of a block. */
  int *waiting;      /* For how many predecessors. */
  int *ready;
} inlay_schedule;

typedef struct inlay_instance {
  const inlay_plan *plan;
  inlay_pool pool;
  char *arena, *scratch;
  inlay_ready_step *steps;
  void **bound;                 /* For each port, the host's buffer or NULL. */
  struct inlay_port_use **uses; /* For each direct port, a list of the operands that lie in it. */
  int copied_ports;             /* Those that are bound but not direct. */
  int threads;                  /* The most that a run uses. */
  bool is_later_segment;
  inlay_schedule schedule;
  struct inlay_job_step *jobs; /* Of the steps that delegates run. */
} inlay_instance;

/* Uses `arena` if it is not NULL; its size must have been checked. Inputs become zeros. */
inlay_status inlay_instance_create(inlay_instance *instance, const inlay_plan *plan, void *arena,
                                   inlay_states *states, inlay_error *error);
void inlay_instance_free(inlay_instance *instance);

/* Whether each variable has the form that the plan expects. If so, follows any that has moved. */
bool inlay_instance_meets_states(const inlay_instance *instance, inlay_states *states);

/* Makes `data`, or the arena if it is NULL, the storage of a port. Returns the storage. */
void *inlay_instance_bind(inlay_instance *instance, int index, void *data);

/* Copies the bound ports that are not direct: the inputs in, or the outputs out. */
void inlay_instance_copy_ports(const inlay_instance *instance, bool inputs);

#endif
