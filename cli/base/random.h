/* Seeded random numbers (SplitMix64), which are the same on every machine. */
#ifndef CLI_BASE_RANDOM_H
#define CLI_BASE_RANDOM_H

#include <stdint.h>

/* Each bit of the result depends on every bit of `x`, so it also serves as a hash. */
static inline uint64_t mix_bits(uint64_t x) {
  x += 0x9E3779B97F4A7C15u;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9u;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBu;
  return x ^ (x >> 31);
}

/* Any number will do as a first state. */
static inline uint64_t random_bits(uint64_t *state) {
  return mix_bits(*state += 0x9E3779B97F4A7C15u);
}

/* In [0, 1). */
static inline double random_fraction(uint64_t *state) {
  return (double)(random_bits(state) >> 11) * 0x1p-53;
}

#endif
