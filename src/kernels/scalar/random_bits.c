/* Random words. */
#include "kernels/random.h"

KERNEL_INLINE int random_bits_kernel(const noise_params *p, void *const *buffers, void *scratch,
                                     ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch, (void)begin, (void)end;
  random_state state;
  memcpy(&state, buffers[0], sizeof state);
  for (ptrdiff_t at = 0; at < p->count; at += 4) {
    uint32_t words[4];
    random_block(&state, words);
    memcpy((uint32_t *)buffers[1] + at, words, (size_t)smaller(4, p->count - at) * sizeof *words);
  }
  memcpy(buffers[2], &state, sizeof state);
  return FAULT_NONE;
}

EXPORT_KERNEL(random_bits, noise_params);
