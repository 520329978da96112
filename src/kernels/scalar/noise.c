/* Uniform and normal random floats. */
#include "kernels/random.h"

KERNEL_INLINE float noise_uniform(uint32_t word) { return (float)(word & 0x7fffffu) / 8388608.0f; }

/* Box and Muller's way from two uniform numbers to two normal ones. */
KERNEL_INLINE void noise_make_normal(float *pair) {
  const float radius = sqrtf(-2 * logf(pair[0] < 1e-7f ? 1e-7f : pair[0]));
  const float angle = (float)(6.283185307179586 * pair[1]);
  pair[0] = sinf(angle) * radius;
  pair[1] = cosf(angle) * radius;
}

KERNEL_INLINE int noise_kernel(const noise_params *p, void *const *buffers, void *scratch,
                               ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  random_state state;
  memcpy(&state, buffers[0], sizeof state);
  random_skip(&state, (uint64_t)begin);
  for (ptrdiff_t at = 4 * begin; at < smaller(4 * end, p->count); at += 4) {
    uint32_t words[4];
    float numbers[4];
    random_block(&state, words);
    for (int i = 0; i < 4; i++) numbers[i] = noise_uniform(words[i]);
    if (p->normal) noise_make_normal(numbers), noise_make_normal(numbers + 2);
    memcpy((float *)buffers[1] + at, numbers, (size_t)smaller(4, p->count - at) * sizeof(float));
  }
  if (4 * end >= p->count) memcpy(buffers[2], &state, sizeof state);
  return FAULT_NONE;
}

EXPORT_KERNEL(noise, noise_params);
