/* Attention: softmax(beta * (scale * queries * keys' + mask)) * values, for each head.
 *
 * It is worked out transposed, with a query in each lane. Keys and values are then the rows of both
 * products, and are read where they lie; only a panel of queries is packed. The softmax needs no
 * sum across lanes, and leaves the scores as the packed weights of the second product. */
#ifndef INLAY_KERNELS_ATTENTION_H
#define INLAY_KERNELS_ATTENTION_H

#include "kernels/matmul.h"

/* The mask is [keys][queries]. */
enum { ATTENTION_QUERIES, ATTENTION_KEYS, ATTENTION_VALUES, ATTENTION_MASK, ATTENTION_INPUTS };

/* Where an input has the matrix for each head. It counts floats, and a row is contiguous. */
typedef struct {
  int32_t start, row_stride;
  int32_t rank, size[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK];
} attention_operand;

/* Buffers: the inputs, of which the mask may be NULL; the result, as [any][queries][heads][width].
 * An item is one of a head's panels of queries, which are the columns of `panels`. Scratch holds
 * attention_rows() rows of the widest panel. */
typedef struct {
  panel_layout panels;
  int32_t keys, width, heads;
  int32_t mask_repeats;  /* It has one number for all the queries. */
  int32_t mask_replaces; /* It is not added, but stands for the score where it is not zero. */
  float scale, beta;     /* Without a mask the scale is 1. Beta is above 0. */
  attention_operand operands[ATTENTION_INPUTS];
} attention_params;
DECLARE_KERNEL(attention);

/* The same for too few queries to fill a vector, as when a decoder has a cache. An item is one
 * query of one head. Scratch holds a float for each key. */
DECLARE_KERNEL(attention_row);

/* The matrix of one input for a head, or NULL. */
KERNEL_INLINE const float *attention_input(const attention_params *p, void *const *buffers,
                                           int input, ptrdiff_t head) {
  const attention_operand *at = &p->operands[input];
  const float *data = (const float *)buffers[input];
  return data ? data + at->start + strided_offset(at->rank, at->size, at->stride, head) : NULL;
}

KERNEL_INLINE float *attention_result(const attention_params *p, void *const *buffers,
                                      ptrdiff_t head, ptrdiff_t query) {
  const ptrdiff_t row = (head / p->heads * p->panels.columns + query) * p->heads + head % p->heads;
  return (float *)buffers[ATTENTION_INPUTS] + row * p->width;
}

KERNEL_INLINE ptrdiff_t attention_rows(const attention_params *p) {
  return (ptrdiff_t)p->panels.depth + 1 + p->keys + 1 + p->width;
}

#endif
