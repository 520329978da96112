/* Giving parts of a program to delegates. Each partition becomes one instruction, which is traced
 * in place of its first op, and the function's ops get an order in which it can run whole. */
#ifndef INLAY_PARTITION_PARTITION_H
#define INLAY_PARTITION_PARTITION_H

#include <inlay/delegate.h>

#include "formats/tflite/flatbuffer.h"
#include "model/model.h"

/* What an inlay_node_info is the start of. */
typedef struct inlay_offer {
  inlay_node_info info;
  const struct tf_node *tf_node;
  fb_file file;
  fb_table options; /* Its `file` is not set. */
} inlay_offer;

typedef struct inlay_part {
  inlay_partition info;
  const inlay_delegate *delegate;
  const inlay_function *function;
  inlay_instruction instruction;
  inlay_origin first;
  bool in_order;
} inlay_part;

/* nodes.c. NULL if memory runs out. */
inlay_offer *inlay_offer_op(inlay_pool *pool, const inlay_model *model, inlay_origin op);

/* partitioner.c */
inlay_status inlay_partition_program(inlay_model *model, const inlay_delegate *const *delegates,
                                     int count, inlay_error *error);

/* parts.c. Makes a partition of these ops. `readers` counts each tensor's readers in the function,
 * as an output too. `numbers` has -1 for each. Both are left as they were. */
bool inlay_make_part(inlay_model *model, const inlay_delegate *delegate, int function,
                     const int32_t *ops, int count, bool in_order, int *readers, int *numbers);

/* tracing.c. The builder of a partition's instruction. */
void inlay_build_part(inlay_site *site);

static inline const inlay_part *inlay_part_of(const inlay_instruction *instruction) {
  return instruction->build == inlay_build_part ? instruction->options : NULL;
}

/* Only a delegate can read it. Between segments it is held as a number; see session/driven_jobs.c.
 */
static inline bool inlay_is_opaque(inlay_type type) {
  return type == INLAY_VARIANT || type == INLAY_RESOURCE;
}

#endif
