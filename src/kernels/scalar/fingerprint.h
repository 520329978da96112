/* FarmHash's Fingerprint64. */
#ifndef INLAY_KERNELS_SCALAR_FINGERPRINT_H
#define INLAY_KERNELS_SCALAR_FINGERPRINT_H

#include "kernels/kernel.h"

#define FARM_K0 UINT64_C(0xc3a5c85c97cb3127)
#define FARM_K1 UINT64_C(0xb492b66fbe98f273)
#define FARM_K2 UINT64_C(0x9ae16a3b2f90404f)

typedef struct {
  uint64_t first, second;
} farm_pair;

KERNEL_INLINE uint64_t farm_read(const uint8_t *s, int bytes) {
  uint64_t word = 0;
  for (int i = 0; i < bytes; i++) word |= (uint64_t)s[i] << 8 * i;
  return word;
}

KERNEL_INLINE uint64_t farm_word(const uint8_t *s) { return farm_read(s, 8); }
KERNEL_INLINE uint64_t farm_turn(uint64_t x, int bits) { return x >> bits | x << (64 - bits); }
KERNEL_INLINE uint64_t farm_fold(uint64_t x) { return x ^ x >> 47; }

KERNEL_INLINE uint64_t farm_mix(uint64_t u, uint64_t v, uint64_t factor) {
  return farm_fold((v ^ farm_fold((u ^ v) * factor)) * factor) * factor;
}

KERNEL_INLINE uint64_t farm_short(const uint8_t *s, size_t length) {
  const uint8_t *end = s + length;
  const uint64_t factor = FARM_K2 + 2 * (uint64_t)length;
  if (!length) return FARM_K2;
  if (length < 4) {
    const uint64_t low = s[0] + ((uint64_t)s[length / 2] << 8),
                   high = length + ((uint64_t)end[-1] << 2);
    return farm_fold(low * FARM_K2 ^ high * FARM_K0) * FARM_K2;
  }
  if (length < 8) return farm_mix(length + (farm_read(s, 4) << 3), farm_read(end - 4, 4), factor);
  if (length <= 16) {
    const uint64_t head = farm_word(s) + FARM_K2, tail = farm_word(end - 8);
    return farm_mix(farm_turn(tail, 37) * factor + head, (farm_turn(head, 25) + tail) * factor,
                    factor);
  }
  const uint64_t a = farm_word(s) * (length <= 32 ? FARM_K1 : FARM_K2), b = farm_word(s + 8);
  const uint64_t c = farm_word(end - 8) * factor;
  const uint64_t outer = farm_turn(a + b, 43) + farm_turn(c, 30) + farm_word(end - 16) * FARM_K2;
  const uint64_t ends = farm_mix(outer, a + farm_turn(b + FARM_K2, 18) + c, factor);
  if (length <= 32) return ends;
  const uint64_t e = farm_word(s + 16) * factor, f = farm_word(s + 24);
  const uint64_t g = (outer + farm_word(end - 32)) * factor;
  return farm_mix(farm_turn(e + f, 43) + farm_turn(g, 30) + (ends + farm_word(end - 24)) * factor,
                  e + farm_turn(f + a, 18) + g, factor);
}

/* Takes in 32 bytes. */
KERNEL_INLINE farm_pair farm_absorb(const uint8_t *s, uint64_t a, uint64_t b) {
  const uint64_t early = a + farm_word(s), last = farm_word(s + 24);
  const uint64_t late = early + farm_word(s + 8) + farm_word(s + 16);
  const farm_pair result = {late + last,
                            farm_turn(b + early + last, 21) + farm_turn(late, 44) + early};
  return result;
}

typedef struct {
  uint64_t x, y, z;
  farm_pair v, w;
} farm_state;

/* Takes in 64 bytes. */
KERNEL_INLINE void farm_round(farm_state *h, const uint8_t *s, uint64_t factor, uint64_t weight) {
  const uint64_t x =
      farm_turn(h->x + h->y + h->v.first + farm_word(s + 8), 37) * factor ^ h->w.second * weight;
  h->y = farm_turn(h->y + h->v.second + farm_word(s + 48), 42) * factor + h->v.first * weight +
         farm_word(s + 40);
  h->x = farm_turn(h->z + h->w.first, 33) * factor;
  h->z = x;
  h->v = farm_absorb(s, h->v.second * factor, x + h->w.first);
  h->w = farm_absorb(s + 32, h->x + h->w.second, h->y + farm_word(s + 16));
}

KERNEL_INLINE uint64_t fingerprint(const uint8_t *s, size_t length) {
  if (length <= 64) return farm_short(s, length);
  const uint64_t seed = 81, y = seed * FARM_K1 + 113;
  farm_state h = {
      seed * FARM_K2 + farm_word(s), y, farm_fold(y * FARM_K2 + 113) * FARM_K2, {0, 0}, {0, 0}};
  for (size_t at = 0; at + 64 < length; at += 64) farm_round(&h, s + at, FARM_K1, 1);
  const uint64_t factor = FARM_K1 + (h.z & 255) * 2;
  h.w.first += (length - 1) % 64;
  h.v.first += h.w.first;
  h.w.first += h.v.first;
  farm_round(&h, s + length - 64, factor, 9);
  return farm_mix(farm_mix(h.v.first, h.w.first, factor) + farm_fold(h.y) * FARM_K0 + h.z,
                  farm_mix(h.v.second, h.w.second, factor) + h.x, factor);
}

#endif
