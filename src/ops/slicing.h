/* Python's slicing, as TensorFlow encodes it, turned into a view. */
#ifndef INLAY_OPS_SLICING_H
#define INLAY_OPS_SLICING_H

#include "graph/builder.h"

enum { INLAY_MAX_SLICING = 2 * INLAY_MAX_RANK };

/* Item i of `x[a:b:c, ..., None, d]`. The masks have a bit for each item. */
typedef struct inlay_slicing {
  int count;
  int64_t begin[INLAY_MAX_SLICING], end[INLAY_MAX_SLICING], step[INLAY_MAX_SLICING];
  uint32_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_mask;
  bool end_is_offset; /* Each end counts from its begin. */
} inlay_slicing;

inlay_value *inlay_strided_slice(inlay_builder *b, inlay_value *x, const inlay_slicing *slicing);

#endif
