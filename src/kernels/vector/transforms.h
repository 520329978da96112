/* What Winograd's transforms share. Their points are 0, a, -a, b, -b and infinity. With
 * a = sqrt(1/2) and b = sqrt(2) they lose far less to rounding than with 1 and 2. */
#ifndef INLAY_KERNELS_VECTOR_TRANSFORMS_H
#define INLAY_KERNELS_VECTOR_TRANSFORMS_H

#include "kernels/simd/simd.h"
#include "kernels/winograd.h"

#define POINT_A 0.707106781f
#define POINT_B 1.414213562f
/* One over the product of a point's distances to the others. */
#define SHARE_A (-1.0f / 1.5f)
#define SHARE_B (1.0f / 6)

KERNEL_INLINE vf vf_scale(float factor, vf x) { return vf_mul(vf_splat(factor), x); }
KERNEL_INLINE vf vf_scale_add(float factor, vf x, vf y) { return vf_fma(vf_splat(factor), x, y); }

/* even + point * odd, and even - point * odd. */
KERNEL_INLINE void transform_pair(float point, vf even, vf odd, vf *pair) {
  pair[0] = vf_scale_add(point, odd, even);
  pair[1] = vf_scale_add(-point, odd, even);
}

#endif
