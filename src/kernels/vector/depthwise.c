#include "kernels/vector/depthwise_rows.h"

KERNEL_INLINE int depthwise_kernel(const depthwise_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  depthwise_source source = {NULL,
                             (const float *)buffers[1],
                             (const float *)buffers[2],
                             larger(p->y.size, 1),
                             (float *)scratch,
                             0};
  for (ptrdiff_t item = begin; item < end; item++) {
    source.image =
        (const float *)buffers[0] + item / p->y.out * p->y.size * p->x.size * p->channels;
    depthwise_row(p, &source, item % p->y.out, (float *)buffers[3] + item * p->x.out * p->channels);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(depthwise, depthwise_params);
