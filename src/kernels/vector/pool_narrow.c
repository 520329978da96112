#include "kernels/simd/narrow.h"
#include "kernels/window.h"

/* The part of a window that lies inside the image. `corner` and `out` count elements. */
typedef struct {
  ptrdiff_t corner, rows, columns, out;
} pool_patch;

KERNEL_INLINE void pool_narrow_average(int type, const pool_params *p, const void *in, void *out,
                                       pool_patch patch, ptrdiff_t channel, ptrdiff_t lanes) {
  vi sum = vi_splat(0);
  for (ptrdiff_t y = 0; y < patch.rows; y++) {
    ptrdiff_t at = patch.corner + y * p->x.size * p->channels + channel;
    for (ptrdiff_t x = 0; x < patch.columns; x++, at += p->channels)
      sum = vi_add(sum, narrow_load(type, in, at, lanes));
  }
  const vf count = vf_splat((float)larger(patch.rows * patch.columns, 1));
  narrow_store(type, out, patch.out + channel, vf_nearest_away(vf_div(vi_to_float(sum), count)),
               lanes);
}

/* A fixed count into a local array is what compilers vectorize, at the elements' own width. */
#define POOL_LARGEST(element, least)                                                            \
  {                                                                                             \
    element most[32];                                                                           \
    for (int i = 0; i < width; i++) most[i] = least;                                            \
    for (ptrdiff_t y = 0; y < patch.rows; y++) {                                                \
      const element *at = (const element *)in + patch.corner + y * p->x.size * p->channels + c; \
      for (ptrdiff_t x = 0; x < patch.columns; x++, at += p->channels)                          \
        for (int i = 0; i < width; i++) most[i] = at[i] > most[i] ? at[i] : most[i];            \
    }                                                                                           \
    memcpy((element *)out + patch.out + c, most, (size_t)width * sizeof *most);                 \
  }

/* Covers the channels `width` at a time. The last group overlaps the one before. */
KERNEL_INLINE void pool_narrow_largest(int type, const pool_params *p, const void *in, void *out,
                                       pool_patch patch, int width) {
  for (ptrdiff_t next = 0; next < p->channels; next += width) {
    const ptrdiff_t c = smaller(next, p->channels - width);
    if (type == ELEMENT_I8) POOL_LARGEST(int8_t, INT8_MIN)
    if (type == ELEMENT_U8) POOL_LARGEST(uint8_t, 0)
    if (type == ELEMENT_I16) POOL_LARGEST(int16_t, INT16_MIN)
  }
}

KERNEL_INLINE void pool_narrow_patch(int type, const pool_params *p, const void *in, void *out,
                                     pool_patch patch) {
  if (p->average) {
    ptrdiff_t c = 0;
    for (; c + LANES <= p->channels; c += LANES)
      pool_narrow_average(type, p, in, out, patch, c, LANES);
    if (c < p->channels) pool_narrow_average(type, p, in, out, patch, c, p->channels - c);
  } else if (KERNEL_SPECIALIZES && LANES >= 8 && type != ELEMENT_I16 && p->channels >= 32) {
    pool_narrow_largest(type, p, in, out, patch, 32);
  } else if (p->channels >= 16 / narrow_bytes(type)) {
    pool_narrow_largest(type, p, in, out, patch, 16 / (int)narrow_bytes(type));
  } else if (KERNEL_SPECIALIZES && type != ELEMENT_I16 && p->channels >= 8) {
    pool_narrow_largest(type, p, in, out, patch, 8);
  } else {
    pool_narrow_largest(type, p, in, out, patch, 1);
  }
}

KERNEL_INLINE void pool_narrow_row(int type, const pool_params *p, const void *in, void *out,
                                   ptrdiff_t item) {
  const window_taps y = window_inside(&p->y, item % p->y.out);
  const ptrdiff_t row = item / p->y.out * p->y.size + y.origin + y.first;
  for (ptrdiff_t column = 0; column < p->x.out; column++) {
    const window_taps x = window_inside(&p->x, column);
    const pool_patch patch = {(row * p->x.size + x.origin + x.first) * p->channels, y.end - y.first,
                              x.end - x.first, (item * p->x.out + column) * p->channels};
    pool_narrow_patch(type, p, in, out, patch);
  }
}

KERNEL_INLINE int pool_narrow_kernel(const pool_params *params, void *const *buffers, void *scratch,
                                     ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const pool_params p = *params;
  for (ptrdiff_t item = begin; item < end; item++) {
    WITH_NARROW_TYPE(p.type, pool_narrow_row(type, &p, buffers[0], buffers[1], item))
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pool_narrow, pool_params);
