/* The absolute values of complex numbers. */
#include "kernels/complex.h"

KERNEL_INLINE int magnitude_kernel(const magnitude_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t i = begin; i < end; i++) {
    if (p->doubles) {
      const double *parts = (const double *)buffers[0] + 2 * i;
      ((double *)buffers[1])[i] = hypot(parts[0], parts[1]);
    } else {
      /* The square of a float cannot overflow a double. */
      const float *parts = (const float *)buffers[0] + 2 * i;
      ((float *)buffers[1])[i] =
          (float)sqrt((double)parts[0] * parts[0] + (double)parts[1] * parts[1]);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(magnitude, magnitude_params);
