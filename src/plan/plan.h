/* A plan is what a session runs and what generated C spells out: kernel calls, their constants,
 * and offsets in one arena. It knows nothing of ops, and never changes once it is made. */
#ifndef INLAY_PLAN_PLAN_H
#define INLAY_PLAN_PLAN_H

#include <inlay/execution.h>

#include "graph/graph.h"
#include "kernels/kernel.h"

typedef enum { INLAY_ABSENT, INLAY_IN_CONSTANT, INLAY_IN_ARENA, INLAY_IN_STATE } inlay_region;

/* One buffer of a kernel call. */
typedef struct inlay_operand {
  inlay_region region;
  int index;     /* Which constant or state. In the arena: the direct port it lies in, or -1. */
  size_t offset; /* From the start of the constant, the state or the arena. */
} inlay_operand;

/* An output of a step that is, once the step has run, the whole of a node's result. */
typedef struct inlay_step_result {
  int operand;
  inlay_form form;
} inlay_step_result;

typedef struct inlay_step {
  const inlay_kernel *kernel;
  const void *params;
  ptrdiff_t items; /* The kernel runs over [0, items). */
  inlay_operand *operands;
  int operand_count, input_count;
  int target; /* For a jump, the step that it leads to, which is never the first. Otherwise 0. */
  inlay_step_info info;
  ptrdiff_t chain; /* As in inlay_call, but at least 1. */
  float seconds;   /* A rough time on one thread, above 0. */
  /* For the jump that starts a branch or a loop: which it is, and the step after it. Else 0. */
  inlay_span span;
  int span_end;
  inlay_step_result *results;
  int result_count;
} inlay_step;

/* The steps of a block may run in any order, or at once, so long as each follows its predecessors.
 * Those are earlier steps of the block. A jump is a block of its own. */
typedef struct inlay_links {
  int block_end;
  int predecessor_count;
  INLAY_LIST(int) successors;
} inlay_links;

/* The largest of the successors' `lengths`, or 0. */
static inline double inlay_longest_after(const inlay_links *links, const double *lengths) {
  double longest = 0;
  for (int i = 0; i < links->successors.count; i++)
    longest = fmax(longest, lengths[links->successors.items[i]]);
  return longest;
}

/* Bytes with no type: kernels may read them as any mix of types. */
typedef struct inlay_constant_data {
  const void *data;
  size_t bytes;
} inlay_constant_data;

/* An input or output, in the arena. Every access to a direct port is through an operand that names
 * it, so a host's buffer can take its place. Any other has to be copied in or out. */
typedef struct inlay_port {
  inlay_form form;
  size_t offset;
  bool direct;
} inlay_port;

typedef struct inlay_plan {
  inlay_pool pool; /* Holds the plan itself, and all that it does not borrow from the model. */
  /* The arena is info.tensor_bytes, a multiple of INLAY_ALIGNMENT, and then the scratch. Only the
   * inputs in it need to be initialized. */
  inlay_plan_info info;
  inlay_step *steps;
  inlay_links *links; /* For each step. NULL in a plan for the linear executor. */
  int threads;        /* That it is shaped for. */
  int first_store;    /* The steps from this one on change states, and no earlier step does. */
  INLAY_LIST(inlay_constant_data) constants;
  inlay_port *ports; /* The inputs, then the outputs. */
  int input_count, output_count;
  inlay_state *states;
  int state_count;
  const struct inlay_segment *segment; /* NULL if the plan is a whole run. */
} inlay_plan;

static inline size_t inlay_plan_arena_bytes(const inlay_plan *plan) {
  return plan->info.tensor_bytes + plan->info.scratch_bytes;
}

/* Plans the builder's graph for `isa`, which need not be able to run here. The plan outlives the
 * graph, but not the model. A failure returns NULL, and leaves the op in `b->origin`. All executors
 * but the linear one get links. They, and several threads, get a roomier arena. */
inlay_plan *inlay_plan_graph(inlay_builder *b, inlay_isa isa, inlay_executor executor, int threads);

void inlay_plan_free(inlay_plan *plan);

/* The builder's `fold`: lowers one node and runs its kernels at once. */
void inlay_fold_node(inlay_builder *b, inlay_node *node);

/* The cause and the remedy of a kernel's fault. */
const char *inlay_fault_message(int fault);

#endif
