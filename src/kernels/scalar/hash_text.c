/* Hashes strings. */
#include "kernels/keys.h"
#include "kernels/scalar/fingerprint.h"

/* SipHash (Aumasson and Bernstein, 2012). Its rotations to the left are here to the right. */
KERNEL_INLINE void sip_rounds(uint64_t *v, int count) {
  for (int round = 0; round < count; round++) {
    v[0] += v[1], v[2] += v[3];
    v[1] = farm_turn(v[1], 64 - 13) ^ v[0], v[3] = farm_turn(v[3], 64 - 16) ^ v[2];
    v[0] = farm_turn(v[0], 32);
    v[2] += v[1], v[0] += v[3];
    v[1] = farm_turn(v[1], 64 - 17) ^ v[2], v[3] = farm_turn(v[3], 64 - 21) ^ v[0];
    v[2] = farm_turn(v[2], 32);
  }
}

KERNEL_INLINE uint64_t sip_hash(const uint64_t *key, const uint8_t *s, size_t length) {
  uint64_t v[] = {key[0] ^ UINT64_C(0x736f6d6570736575), key[1] ^ UINT64_C(0x646f72616e646f6d),
                  key[0] ^ UINT64_C(0x6c7967656e657261), key[1] ^ UINT64_C(0x7465646279746573)};
  for (size_t at = 0; at <= length; at += 8) {
    const uint64_t word = length - at >= 8
                              ? farm_word(s + at)
                              : farm_read(s + at, (int)(length - at)) | (uint64_t)length << 56;
    v[3] ^= word;
    sip_rounds(v, 2);
    v[0] ^= word;
  }
  v[2] ^= 0xff;
  sip_rounds(v, 4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

KERNEL_INLINE int hash_text_kernel(const hash_text_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const uint64_t *key = (const uint64_t *)buffers[1];
  for (ptrdiff_t item = begin; item < end; item++) {
    const char *cell = (const char *)buffers[0] + item * p->width;
    const uint8_t *s = (const uint8_t *)cell + TEXT_HEADER;
    const size_t length = (size_t)text_length(cell, p->width);
    ((uint64_t *)buffers[2])[item] = key ? sip_hash(key, s, length) : fingerprint(s, length);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(hash_text, hash_text_params);
