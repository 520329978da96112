/* What an op's `lower` uses to turn a node into kernel calls. Like the builder, the planner keeps
 * its first error and then does nothing. */
#ifndef INLAY_PLAN_PLANNER_H
#define INLAY_PLAN_PLANNER_H

#include "base/limits.h"
#include "plan/plan.h"

/* Whether the CPU sums products of four bytes at once, and the sign of the activations if so. */
typedef enum {
  INLAY_NO_BYTE_DOTS,
  INLAY_UNSIGNED_BYTE_DOTS,
  INLAY_SIGNED_BYTE_DOTS
} inlay_byte_dots;

/* What kernels for an instruction set expect of their data. */
typedef struct inlay_target {
  inlay_isa isa;
  int lanes, tile_vectors, half_lanes, word_tile_vectors;
  inlay_byte_dots byte_dots;
  int threads; /* That the plan is shaped for. It must not change a result. */
} inlay_target;

inlay_target inlay_target_of(inlay_isa isa);
inlay_target inlay_plan_target(const inlay_planner *planner);

/* Bytes that have no address yet. The zeroed place is an absent buffer. */
typedef struct inlay_place {
  struct inlay_buffer *buffer;
  size_t offset, bytes;
} inlay_place;
#define INLAY_NO_PLACE ((inlay_place){0})

static inline inlay_place inlay_place_part(inlay_place place, size_t offset, size_t bytes) {
  return (inlay_place){place.buffer, place.offset + offset, bytes};
}

/* Where a value is, or will be. `value` may be NULL. */
inlay_place inlay_place_of(inlay_planner *planner, inlay_value *value);

/* Room that lives from the first call that uses it to the last. */
inlay_place inlay_plan_temporary(inlay_planner *planner, size_t bytes);

/* A new constant, of which the caller fills in every byte. Returns NULL on failure. */
void *inlay_plan_constant(inlay_planner *planner, size_t bytes, inlay_place *place);

/* Memory for working out a lowering. Returns NULL on failure. */
void *inlay_plan_scratch(inlay_planner *planner, size_t count, size_t size);

/* Makes an output another name for bytes that exist already. */
void inlay_plan_alias(inlay_planner *planner, inlay_value *output, inlay_place place);

/* Makes whatever computes `from` write straight to `to`, or else adds a copy. */
void inlay_plan_move(inlay_planner *planner, inlay_place from, inlay_place to);

typedef struct inlay_call {
  const inlay_kernel *kernel;
  const void *params; /* Copied. */
  int64_t items;      /* With none, the call is dropped. */
  const inlay_place *places;
  int input_count, output_count;
  unsigned in_place; /* Bit i: the first output may overwrite input i. */
  size_t scratch_bytes;
  uint64_t multiply_adds;
  const char *remark; /* Added to the step's description. */
  /* If not 0, the items form chains this long. One thread does a chain's items in order, with the
   * same scratch, though perhaps in several calls. */
  int64_t chain;
  /* If not 0, the call takes about as long as going through this many bytes, whatever the size of
   * its buffers. It decides how the call is split. */
  double effort;
} inlay_call;

/* Sets `places` and the counts, for a call with one output. */
#define INLAY_PLACES(...)                                                              \
  .places = (const inlay_place[]){__VA_ARGS__},                                        \
  .input_count = sizeof((const inlay_place[]){__VA_ARGS__}) / sizeof(inlay_place) - 1, \
  .output_count = 1

void inlay_plan_call(inlay_planner *planner, const inlay_call *call);

/* The same, for a kernel whose buffers are just the node's inputs and outputs. */
void inlay_plan_node(inlay_planner *planner, const inlay_node *node, inlay_call call);

/* A call that rearranges its inputs, such as packing weights. Its one output is left out of
 * `places` and returned. A repeat shares the first result, and if the inputs are constants then
 * the kernel runs now and the result is a constant too. The kernel must give the same bytes on
 * every instruction set. */
inlay_place inlay_plan_derive(inlay_planner *planner, const inlay_call *call, size_t bytes);

/* Copies `shape` elements. Strides and starts count elements, and `from`'s may be negative. */
typedef struct inlay_copy {
  inlay_shape shape;
  size_t element_bytes;
  int64_t from_start, from[INLAY_MAX_RANK];
  int64_t to_start, to[INLAY_MAX_RANK];
} inlay_copy;
void inlay_plan_copy(inlay_planner *planner, inlay_copy copy, inlay_place from, inlay_place to);

/* The effort of a scalar kernel that calls memcpy for each of its runs. */
static inline double inlay_copy_effort(int64_t runs, int64_t run_bytes) {
  return (double)runs * (4 + (double)run_bytes / 4);
}

/* Drops axes of size 1, and joins neighbours that each of `count` arrays steps through evenly. */
void inlay_merge_axes(inlay_shape *shape, int64_t *const *strides, int count);

/* The `lower` of the ops in ops/control.h. */
void inlay_plan_branch(inlay_planner *planner, const inlay_node *node);
void inlay_plan_loop(inlay_planner *planner, const inlay_node *node);

/* Refuses a size that kernel parameters cannot hold. True while the planner is good. */
bool inlay_plan_fits(inlay_planner *planner, double bytes);

#endif
