/* Float matrix products: c = clamp(a * weights + bias + residual).
 *
 * Packed weights are panels of whole vectors of columns, the last padded with zeros. A panel holds
 * its bias and then one row for each step along the depth. */
#ifndef INLAY_KERNELS_MATMUL_H
#define INLAY_KERNELS_MATMUL_H

#include "kernels/activation.h"

/* The first `wider` panels have `vectors` + 1 vectors, and the rest have `vectors`. */
typedef struct {
  int32_t depth, columns;
  int32_t panels, vectors, wider;
  int32_t lanes; /* In a vector: LANES of the kernel that reads them, or for `matvec` HALF_LANES. */
} panel_layout;

/* The first column of panel `index`. */
KERNEL_INLINE ptrdiff_t panel_start(const panel_layout *layout, ptrdiff_t index) {
  return (index * layout->vectors + smaller(index, layout->wider)) * layout->lanes;
}

KERNEL_INLINE int panel_vectors(const panel_layout *layout, ptrdiff_t index) {
  return layout->vectors + (index < layout->wider);
}

KERNEL_INLINE ptrdiff_t packed_floats(const panel_layout *layout) {
  return panel_start(layout, layout->panels) * ((ptrdiff_t)layout->depth + 1);
}

/* Buffers: weights, bias or NULL; packed. An item is one panel of one matrix. */
typedef struct {
  panel_layout panels;
  int32_t transposed;  /* The weights are [columns][depth]. */
  int32_t bias_stride; /* From one matrix to the next. */
} pack_params;
DECLARE_KERNEL(pack);

/* Strides count floats. A row of `a` is runs[0] x runs[1] runs of `run` values, which lets it be a
 * window of an image. A residual may be narrower than `c`, and then ends in zeros. */
typedef struct {
  panel_layout panels;
  int32_t row_stride, depth_stride;
  int32_t run, runs[2], run_stride[2];
  int32_t c_stride, residual_columns;
  float low, high;
  activation_params activation; /* `matvec` applies none. */
  int32_t ahead; /* For each row, so many steps of the next panel are fetched into the cache. */
} product_layout;

/* Buffers: a, packed, residual or NULL, limit or NULL; c. An item of `matmul` is one panel of a
 * block of rows of one matrix, and an item of `matvec`, where there is one row, is a panel of one
 * matrix. The limit is an int32: `matmul` reads only that many rows, and makes the rest of `c`
 * zeros. */
typedef struct {
  product_layout product;
  int32_t rows, block_rows, blocks;
  int32_t batch_rank, batch[KERNEL_MAX_RANK];
  int32_t a_batch_stride[KERNEL_MAX_RANK], weights_batch_stride[KERNEL_MAX_RANK]; /* Matrices. */
} matmul_params;
DECLARE_KERNEL(matmul);
DECLARE_KERNEL(matvec);
enum { MATVEC_VECTORS = 8 };

/* `matvec` for one matrix of finite weights, in whole vectors. It skips the zeros of `a`. Scratch
 * holds an int32 for each step along the depth. */
DECLARE_KERNEL(sparse_matvec);

/* For too few columns to fill a vector. Buffers: a, weights as [columns][depth], bias or NULL; c.
 * An item is one result. */
typedef struct {
  int32_t depth, columns;
  float low, high;
} dot_params;
DECLARE_KERNEL(dot);

#endif
