#include "kernels/copy.h"

KERNEL_INLINE void copy_lines(ptrdiff_t bytes, const copy_params *p, const char *from, char *to,
                              ptrdiff_t begin, ptrdiff_t end) {
  const int last = p->rank - 1;
  const ptrdiff_t count = p->size[last], from_step = p->from[last], to_step = p->to[last];
  for (ptrdiff_t line = begin; line < end; line++) {
    const char *source = from + p->from_start + strided_offset(last, p->size, p->from, line);
    char *target = to + p->to_start + strided_offset(last, p->size, p->to, line);
    for (ptrdiff_t i = 0; i < count; i++)
      copy_run(target + i * to_step, source + i * from_step, bytes);
  }
}

KERNEL_INLINE int copy_kernel(const copy_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  WITH_RUN(p->run, copy_lines(bytes, p, (const char *)buffers[0], (char *)buffers[1], begin, end))
  return FAULT_NONE;
}

EXPORT_KERNEL(copy, copy_params);
