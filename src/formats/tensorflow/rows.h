/* The table of TensorFlow ops, as the readers of SavedModels and of Flex ops see it. It leaves them
 * constants, placeholders, handles, checkpoints, calls and control flow.
 *
 * A TensorList is declared as INLAY_VARIANT; ops/lists.h says how it is held. */
#ifndef INLAY_FORMATS_TENSORFLOW_ROWS_H
#define INLAY_FORMATS_TENSORFLOW_ROWS_H

#include "graph/program.h"

struct tf_node;
typedef struct tf_row tf_row;

enum {
  /* Input 0 is a handle. For TF1's Assign ops, that is the reference variable itself. */
  TF_TAKES_HANDLE = 1 << 0,
  TF_WRITES = 1 << 1, /* It changes the variable or the table of input 0. */
  /* Its one output is not TensorFlow's: it is the next value of the variable that holds a mutable
   * table. That has another shape, so the reader must follow it with an AssignVariableOp. */
  TF_REPLACES = 1 << 2,
  TF_READS_ASSET = 1 << 3, /* Input 1 names a file. Give its contents instead, as a string. */
  TF_CHECKS = 1 << 4       /* It may fail the run, so keep it wherever TensorFlow would run it. */
};

/* NULL if the table lacks the op. */
const tf_row *inlay_tf_find_row(const char *op);
unsigned inlay_tf_row_flags(const tf_row *row);

/* Outputs are numbered with their lists flattened. -1 if an attribute gives no sound count. */
int inlay_tf_output_count(const tf_row *row, const struct tf_node *node);

/* The number of the output that a function's body spells `node:name:index`, or -1. */
int inlay_tf_output_number(const tf_row *row, const struct tf_node *node, const char *name,
                           int index);

/* INLAY_TYPE_UNKNOWN if the node is damaged or the type is one that inlay lacks. */
inlay_type inlay_tf_output_type(const tf_row *row, const struct tf_node *node,
                                const inlay_type *input_types, int input_count, int output);

/* Completes an instruction whose operands, which are `tensors`, are set. It gets a name, and either
 * a builder or a reason that it is unsupported. `row` may be NULL. The instruction keeps `node`.
 * A failure's message does not name the node. */
inlay_status inlay_tf_bind(const tf_row *row, const struct tf_node *node,
                           const inlay_tensor *tensors, inlay_instruction *instruction,
                           inlay_error *error);

#endif
