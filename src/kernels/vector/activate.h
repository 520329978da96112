/* Applying a layer's activation. */
#ifndef INLAY_KERNELS_VECTOR_ACTIVATE_H
#define INLAY_KERNELS_VECTOR_ACTIVATE_H

#include "kernels/activation.h"
#include "kernels/vector/functions.h"

KERNEL_INLINE vf activate_vector(int function, vf x, vf slope) {
  switch (function) {
    case FN_SWISH: return vf_swish(x);
    case FN_HARD_SWISH: return vf_hard_swish(x);
    case FN_GELU: return vf_gelu(x);
    case FN_GELU_TANH: return vf_gelu_tanh(x);
    default: return vf_prelu(x, slope);
  }
}

KERNEL_INLINE void activate_with(int function, vf slope, float *values, ptrdiff_t rows,
                                 ptrdiff_t columns, ptrdiff_t stride) {
  for (ptrdiff_t row = 0; row < rows; row++) {
    float *at = values + row * stride;
    for (ptrdiff_t i = 0; i < columns; i += LANES)
      vf_store_up_to(at + i, activate_vector(function, vf_load_up_to(at + i, columns - i), slope),
                     columns - i);
  }
}

/* In place, to `rows` rows of `columns` values that are `stride` floats apart. */
KERNEL_OUTLINE void activate_rows(const activation_params *a, float *values, ptrdiff_t rows,
                                  ptrdiff_t columns, ptrdiff_t stride) {
  const vf slope = vf_splat(a->slope);
  switch (a->function) {
    case FN_SWISH: activate_with(FN_SWISH, slope, values, rows, columns, stride); break;
    case FN_HARD_SWISH: activate_with(FN_HARD_SWISH, slope, values, rows, columns, stride); break;
    case FN_GELU: activate_with(FN_GELU, slope, values, rows, columns, stride); break;
    case FN_GELU_TANH: activate_with(FN_GELU_TANH, slope, values, rows, columns, stride); break;
    default: activate_with(FN_PRELU, slope, values, rows, columns, stride); break;
  }
}

KERNEL_INLINE void activate_block(const activation_params *a, float *values, ptrdiff_t rows,
                                  ptrdiff_t columns, ptrdiff_t stride) {
  if (!a->function) return;
  if (columns == stride)
    activate_rows(a, values, 1, rows * columns, 0);
  else
    activate_rows(a, values, rows, columns, stride);
}

#endif
