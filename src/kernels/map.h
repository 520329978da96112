/* Short programs of elementwise functions, run a block of elements at a time so that nothing
 * between the inputs and the output leaves the cache. */
#ifndef INLAY_KERNELS_MAP_H
#define INLAY_KERNELS_MAP_H

#include "kernels/kernel.h"

/* ops/map.c has a row for each. Those of one operand come first, and FN_ADD starts those of two. */
typedef enum {
  FN_CAST,
  FN_CLAMP, /* To [alpha, beta]. */
  FN_ABS,
  FN_NEGATE,
  FN_SIGN,
  FN_FLOOR,
  FN_CEIL,
  FN_ROUND,
  FN_SQRT,
  FN_RSQRT,
  FN_EXP,
  FN_LOG,
  FN_TANH,
  FN_LOGISTIC,
  FN_ERF,
  FN_ERFC,
  FN_GELU,
  FN_GELU_TANH,
  FN_ELU,
  FN_HARD_SWISH,
  FN_SWISH,
  FN_SIN,
  FN_COS,
  FN_NOT,
  FN_ADD,
  FN_SUB,
  FN_MUL,
  FN_DIV,
  FN_MIN,
  FN_MAX,
  FN_SQUARED_DIFFERENCE,
  FN_PRELU,
  FN_POW,
  FN_FLOOR_DIV,
  FN_FLOOR_MOD,
  FN_ATAN2,
  FN_XOR,
  FN_SHIFT_RIGHT,
  FN_AND,
  FN_OR,
  FN_EQUAL,
  FN_NOT_EQUAL,
  FN_LESS,
  FN_AT_MOST,
  FN_SELECT,
  FN_QUANTIZE,   /* round(x) + y, within [alpha, beta]. Ties go away from zero. */
  FN_DEQUANTIZE, /* (x - y) * z. */
  FN_WITHIN,     /* x if alpha < y < beta, and otherwise 0. */
  FN_COUNT
} map_function;

enum { MAP_INPUTS = 8, MAP_STEPS = 16, MAP_BLOCK = 256 };

/* An operand is a slot. Slots hold the inputs, and then the result of each step. */
typedef struct {
  int32_t function, operand_type, type, operand[3];
  float alpha, beta;
} map_step;

/* Strides count elements, and the last is 0 or 1. A dense input is laid out as the output is. */
typedef struct {
  int32_t type, dense, stride[KERNEL_MAX_RANK];
} map_input;

/* Buffers: the inputs; the last step's result. An item is MAP_BLOCK elements. Scratch holds
 * MAP_SLOT_BYTES for each slot.
 * `map` computes in float32, holds a bool as 0 or 1, and reads any type but writes only those two
 * and what FN_QUANTIZE gives.
 * `map_exact` computes in each step's own integer type, or in float64. */
typedef struct {
  int32_t count, rank, size[KERNEL_MAX_RANK];
  int32_t input_count, step_count;
  map_input inputs[MAP_INPUTS];
  map_step steps[MAP_STEPS];
} map_params;
DECLARE_KERNEL(map);
DECLARE_KERNEL(map_exact);
enum { MAP_SLOT_BYTES = (MAP_BLOCK + 16) * 4 };

/* A stretch of an input that is contiguous, or is one element repeated. */
typedef struct {
  ptrdiff_t offset, count, repeats;
} map_run;

/* The run that output element `at` starts, cut to `most` elements. */
KERNEL_INLINE map_run map_run_at(const map_params *p, const map_input *input, ptrdiff_t at,
                                 ptrdiff_t most) {
  map_run run = {at, most, 0};
  if (input->dense) return run;
  const int last = p->rank - 1;
  run.offset = strided_offset(p->rank, p->size, input->stride, at);
  if (last) run.count = smaller(most, p->size[last] - (uint32_t)at % (uint32_t)p->size[last]);
  run.repeats = input->stride[last] == 0;
  return run;
}

#endif
