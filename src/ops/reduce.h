/* Ops along an axis. Axes count from the start. */
#ifndef INLAY_OPS_REDUCE_H
#define INLAY_OPS_REDUCE_H

#include "graph/builder.h"
#include "kernels/reduce.h"

/* Reduces the axes that have a bit in `axes` to size 1. On bools, max is any and min is all. */
inlay_value *inlay_reduce(inlay_builder *b, reduce_function function, inlay_value *x,
                          unsigned axes);

/* The first position of the maximum or minimum along `axis`, which is dropped. */
inlay_value *inlay_arg_reduce(inlay_builder *b, reduce_function function, inlay_value *x, int axis,
                              inlay_type type);

/* The sum of each element, unless `exclusive`, and those before it, or after it if `backwards`. */
inlay_value *inlay_running_sum(inlay_builder *b, inlay_value *x, int axis, bool exclusive,
                               bool backwards);

/* softmax(scale * x) over the last axis, or its logarithm. */
typedef struct inlay_softmax_attrs {
  float scale;
  bool logarithm;
} inlay_softmax_attrs;
extern const inlay_op inlay_op_softmax;
inlay_value *inlay_softmax(inlay_builder *b, inlay_value *x, float scale, bool logarithm);

/* Axes [first, end). `positions` is the type of an arg_reduce's result. */
typedef struct {
  reduce_function function;
  int first, end;
  inlay_type positions;
} reduce_attrs;

#endif
