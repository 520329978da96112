/* Decides whether a branch or a loop jumps. */
#include "kernels/jump.h"

KERNEL_INLINE int jump_kernel(const jump_params *p, void *const *buffers, void *scratch,
                              ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  const unsigned char *flag = (const unsigned char *)buffers[0];
  if (flag && (*flag != 0) != p->when) return FAULT_NONE;
  return JUMP_TAKEN;
}

EXPORT_KERNEL(jump, jump_params);
