/* Reading elements of any real type as float32. */
#ifndef INLAY_KERNELS_VECTOR_WIDEN_H
#define INLAY_KERNELS_VECTOR_WIDEN_H

#include "kernels/half.h"
#include "kernels/simd/narrow.h"

/* A fixed count into a local array is what compilers vectorize at -O2. */
#define WIDEN(type, convert)                                       \
  {                                                                \
    const type *in = (const type *)data + offset;                  \
    ptrdiff_t i = 0;                                               \
    for (; i + 16 <= count; i += 16) {                             \
      float floats[16];                                            \
      for (int j = 0; j < 16; j++) floats[j] = convert(in[i + j]); \
      memcpy(out + i, floats, sizeof floats);                      \
    }                                                              \
    for (; i < count; i++) out[i] = convert(in[i]);                \
  }                                                                \
  break

KERNEL_INLINE float float_from_bool(uint8_t flag) { return (float)(flag != 0); }

KERNEL_INLINE void widen_narrow(int type, const void *data, ptrdiff_t offset, ptrdiff_t count,
                                float *out) {
  ptrdiff_t i = 0;
  for (; i + LANES <= count; i += LANES)
    vf_store(out + i, vi_to_float(narrow_load(type, data, offset + i, LANES)));
  for (; i < count; i++) out[i] = (float)narrow_at(type, data, offset + i);
}

KERNEL_SELDOM void widen_to_float(int type, const void *data, ptrdiff_t offset, ptrdiff_t count,
                                  float *out) {
  switch (type) {
    case ELEMENT_F32:
      for (ptrdiff_t i = 0; i < count; i += LANES)
        vf_store_up_to(out + i, vf_load_up_to((const float *)data + offset + i, count - i),
                       count - i);
      break;
    case ELEMENT_F16: WIDEN(uint16_t, float_from_half);
    case ELEMENT_BF16: WIDEN(uint16_t, float_from_bfloat);
    case ELEMENT_F64: WIDEN(double, (float));
    case ELEMENT_I8: widen_narrow(ELEMENT_I8, data, offset, count, out); break;
    case ELEMENT_I16: widen_narrow(ELEMENT_I16, data, offset, count, out); break;
    case ELEMENT_I32: WIDEN(int32_t, (float));
    case ELEMENT_I64: WIDEN(int64_t, (float));
    case ELEMENT_U8: widen_narrow(ELEMENT_U8, data, offset, count, out); break;
    case ELEMENT_U16: WIDEN(uint16_t, (float));
    case ELEMENT_U32: WIDEN(uint32_t, (float));
    case ELEMENT_U64: WIDEN(uint64_t, (float));
    default: WIDEN(uint8_t, float_from_bool);
  }
}

#endif
