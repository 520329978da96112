/* What the recurrent builtins share. */
#ifndef INLAY_FORMATS_TFLITE_RECURRENT_H
#define INLAY_FORMATS_TFLITE_RECURRENT_H

#include "formats/tflite/rows.h"
#include "ops/quantize.h"
#include "ops/recurrence.h"

/* The inputs at which one direction's operands start. 0 stands for none. */
typedef struct tflite_direction {
  int weights, state, aux_weights, norm;
} tflite_direction;

/* One direction of a builtin. */
typedef struct tflite_pass {
  const tflite_op *op;
  tflite_direction at;
  inlay_value *x, *aux; /* As [steps, batch, depth]. `aux` may be NULL. */
  cell_settings cell;   /* With the direction, the activation and the rounding. */
} tflite_pass;

enum { NO_SLOT = -1 };

typedef struct tflite_recurrent {
  /* Updates the state, and returns [steps, batch, outputs]. */
  inlay_value *(*run)(const tflite_pass *pass);
  /* Slots of the options. Without `time_major` it takes one step, and without `merges` it has one
   * direction. */
  int activation, asymmetric, time_major, merges;
  bool time_major_by_default;
  int aux_input;
  int marker; /* Of a direction's weights, or its aux weights, one that is never left out alone. */
  tflite_direction directions[2];
} tflite_recurrent;

inlay_value *inlay_tflite_recur(const tflite_op *op, const tflite_recurrent *layout);

/* Input `index`, which must be present and have `rank` axes. */
inlay_value *inlay_tflite_operand(const tflite_op *op, int index, int rank);

/* The same for one that must be quantized. */
inlay_encoding inlay_tflite_operand_encoding(const tflite_op *op, int index);

/* Joins `count` such inputs, all of one shape, along their first axis. In a hybrid, whose input is
 * floats, 8-bit weights become the floats that they stand for. */
inlay_value *inlay_tflite_join(const tflite_op *op, const int *indices, int count, int rank);

/* `x` times the transpose of the joined matrices, plus `bias`, which may be NULL. It rounds a float
 * `x` if they are quantized, and gives int32 sums for an integer one. */
inlay_value *inlay_tflite_drive(const tflite_op *op, inlay_value *x, const int *indices, int count,
                                inlay_value *bias, int rounding);

/* ROUNDING_NONE unless input `weights` is quantized. `slot` says if the rounding is asymmetric. */
int inlay_tflite_rounding(const tflite_op *op, int weights, int slot);

#endif
