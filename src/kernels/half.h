/* Conversions between float32 and the two 16-bit floats. Narrowing rounds ties to even. */
#ifndef INLAY_KERNELS_HALF_H
#define INLAY_KERNELS_HALF_H

#include "kernels/kernel.h"

KERNEL_INLINE float float_from_bits(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

KERNEL_INLINE uint32_t float_bits(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

KERNEL_INLINE float float_from_half(uint16_t half) {
  uint32_t size = half & 0x7fffu,
           normal = (size << 13) + (size >= 0x7c00u ? 224u << 23 : 112u << 23);
  uint32_t subnormal = float_bits((float)(int32_t)size * (1.0f / 16777216)),
           tiny = 0u - (size < 0x400u);
  return float_from_bits((subnormal & tiny) | (normal & ~tiny) | (uint32_t)(half & 0x8000u) << 16);
}

KERNEL_INLINE uint16_t half_from_float(float x) {
  uint32_t size = float_bits(x) & 0x7fffffffu, half;
  if (size >= 143u << 23)
    half = size > 0x7f800000u ? 0x7e00u : 0x7c00u;
  else if (size < 113u << 23) /* Adding 0.5 rounds to a multiple of the least subnormal. */
    half = float_bits(float_from_bits(size) + 0.5f) - float_bits(0.5f);
  else
    half = (size - (112u << 23) + 0xfffu + (size >> 13 & 1)) >> 13;
  return (uint16_t)(half | (float_bits(x) >> 16 & 0x8000u));
}

KERNEL_INLINE float float_from_bfloat(uint16_t bfloat) {
  return float_from_bits((uint32_t)bfloat << 16);
}

KERNEL_INLINE uint16_t bfloat_from_float(float x) {
  uint32_t bits = float_bits(x);
  return (uint16_t)(x != x ? bits >> 16 | 0x40u : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}

#endif
