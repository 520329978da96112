/* Faults unless every bool is true. */
#include "kernels/check.h"

KERNEL_INLINE int check_kernel(const check_params *p, void *const *buffers, void *scratch,
                               ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  for (ptrdiff_t i = 0; i < p->count; i++)
    if (!((const uint8_t *)buffers[0])[i]) return p->fault;
  *(uint8_t *)buffers[1] = 1;
  return FAULT_NONE;
}

EXPORT_KERNEL(check, check_params);
