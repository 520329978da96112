#include "kernels/keys.h"
#include "kernels/scalar/fingerprint.h"

KERNEL_INLINE uint32_t hash_sign(const hash_signs_params *p, void *const *buffers, uint8_t *key,
                                 const float *seed) {
  const float *weights = (const float *)buffers[2];
  double sum = 0;
  memcpy(key, seed, sizeof *seed);
  for (ptrdiff_t row = 0; row < p->rows; row++) {
    if (p->row_bytes)
      memcpy(key + sizeof *seed, (const char *)buffers[1] + row * p->row_bytes,
             (size_t)p->row_bytes);
    const double hash = (double)(int64_t)fingerprint(key, sizeof *seed + (size_t)p->row_bytes);
    sum += weights ? weights[row] * hash : hash;
  }
  return sum > 0;
}

KERNEL_INLINE int hash_signs_kernel(const hash_signs_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  uint32_t *out = (uint32_t *)buffers[3];
  for (ptrdiff_t item = begin; item < end; item++) {
    uint32_t packed = (uint32_t)item;
    for (ptrdiff_t at = item * p->bits; at < (item + 1) * p->bits; at++) {
      const uint32_t bit =
          hash_sign(p, buffers, (uint8_t *)scratch, (const float *)buffers[0] + at);
      packed = packed << 1 | bit;
      if (!p->packs) out[at] = bit;
    }
    if (p->packs) out[item] = packed;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(hash_signs, hash_signs_params);
