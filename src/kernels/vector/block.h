/* Transposing one square of floats. */
#ifndef INLAY_KERNELS_VECTOR_BLOCK_H
#define INLAY_KERNELS_VECTOR_BLOCK_H

#include "kernels/simd/simd.h"

/* Reads `rows` x `columns` values, each count at most LANES, and writes `columns` rows of `width`
 * values. A width past `rows` is filled with zeros. */
KERNEL_SELDOM void block_transpose(const float *from, ptrdiff_t from_stride, ptrdiff_t rows,
                                   ptrdiff_t columns, float *to, ptrdiff_t to_stride,
                                   ptrdiff_t width) {
  vf block[LANES];
  UNROLL for (int i = 0; i < LANES; i++) block[i] =
      i < rows ? vf_load_up_to(from + i * from_stride, columns) : vf_zero();
  vf_transpose(block);
  UNROLL for (int i = 0; i < LANES; i++) if (i < columns)
      vf_store_up_to(to + i * to_stride, block[i], width);
}

#endif
