#include "kernels/backward.h"
#include "kernels/vector/accumulate.h"

KERNEL_INLINE int view_back_kernel(const view_back_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  const ptrdiff_t length = p->size[p->rank - 1], step = p->stride[p->rank - 1];
  const float *dy = (const float *)buffers[0];
  float *dx = (float *)buffers[2];
  accumulate_from((const float *)buffers[1], dx, p->count);
  for (ptrdiff_t line = 0; line < p->lines; line++, dy += length) {
    float *to = dx + p->start + strided_offset(p->rank - 1, p->size, p->stride, line);
    if (step == 1)
      accumulate_run(dy, to, length);
    else
      for (ptrdiff_t i = 0; i < length; i++) to[i * step] += dy[i];
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(view_back, view_back_params);
