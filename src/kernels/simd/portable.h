/* Vectors in plain C. simd.h explains the names. vf_fma() rounds twice, since a fused one would be
 * emulated on many targets. KERNEL_FOR_WIDE gives AVX-512's lanes and tiles, to test them. */
#ifndef INLAY_KERNELS_SIMD_PORTABLE_H
#define INLAY_KERNELS_SIMD_PORTABLE_H

#ifdef KERNEL_FOR_WIDE
#define LANES 16
#define TILE_VECTORS 4
#define TILE_ROWS(vectors) ((vectors) == 4 ? 6 : 8)
#else
#define LANES 4
#define TILE_VECTORS 2
#define TILE_ROWS(vectors) 4
#endif

typedef struct {
  float at[LANES];
} vf;
typedef struct {
  uint32_t at[LANES];
} vi;
typedef vi vm;

#define EACH_LANE(type, expression)                     \
  type r;                                               \
  for (int i = 0; i < LANES; i++) r.at[i] = expression; \
  return r

KERNEL_INLINE vf vf_splat(float x) { EACH_LANE(vf, x); }
KERNEL_INLINE vf vf_load(const float *p) { EACH_LANE(vf, p[i]); }
KERNEL_INLINE vf vf_load_n(const float *p, int n) { EACH_LANE(vf, i < n ? p[i] : 0.0f); }

KERNEL_INLINE void vf_store(float *p, vf a) {
  for (int i = 0; i < LANES; i++) p[i] = a.at[i];
}

KERNEL_INLINE void vf_store_n(float *p, vf a, int n) {
  for (int i = 0; i < LANES && i < n; i++) p[i] = a.at[i];
}

KERNEL_INLINE vf vf_add(vf a, vf b) { EACH_LANE(vf, a.at[i] + b.at[i]); }
KERNEL_INLINE vf vf_sub(vf a, vf b) { EACH_LANE(vf, a.at[i] - b.at[i]); }
KERNEL_INLINE vf vf_mul(vf a, vf b) { EACH_LANE(vf, a.at[i] * b.at[i]); }
KERNEL_INLINE vf vf_div(vf a, vf b) { EACH_LANE(vf, a.at[i] / b.at[i]); }
KERNEL_INLINE vf vf_fma(vf a, vf b, vf c) { return vf_add(vf_mul(a, b), c); }
KERNEL_INLINE vf vf_min(vf a, vf b) { EACH_LANE(vf, a.at[i] < b.at[i] ? a.at[i] : b.at[i]); }
KERNEL_INLINE vf vf_max(vf a, vf b) { EACH_LANE(vf, a.at[i] > b.at[i] ? a.at[i] : b.at[i]); }
KERNEL_INLINE vf vf_clamp(vf a, vf low, vf high) { return vf_min(high, vf_max(low, a)); }
KERNEL_INLINE vf vf_sqrt(vf a) { EACH_LANE(vf, sqrtf(a.at[i])); }
KERNEL_INLINE vf vf_round(vf a) { EACH_LANE(vf, rintf(a.at[i])); }
KERNEL_INLINE vf vf_floor(vf a) { EACH_LANE(vf, floorf(a.at[i])); }

KERNEL_INLINE float vf_sum(vf a) {
  float sum = a.at[0];
  for (int i = 1; i < LANES; i++) sum += a.at[i];
  return sum;
}

KERNEL_INLINE float vf_largest(vf a) {
  float most = a.at[0];
  for (int i = 1; i < LANES; i++) most = most > a.at[i] ? most : a.at[i];
  return most;
}

KERNEL_INLINE vi vf_bits(vf a) {
  vi r;
  memcpy(&r, &a, sizeof r);
  return r;
}

KERNEL_INLINE vf vf_from_bits(vi a) {
  vf r;
  memcpy(&r, &a, sizeof r);
  return r;
}

KERNEL_INLINE vi vf_to_int(vf a) { EACH_LANE(vi, (uint32_t)(int32_t)a.at[i]); }
KERNEL_INLINE vf vi_to_float(vi a) { EACH_LANE(vf, (float)(int32_t)a.at[i]); }
KERNEL_INLINE vi vi_splat(int32_t x) { EACH_LANE(vi, (uint32_t)x); }
KERNEL_INLINE vi vi_add(vi a, vi b) { EACH_LANE(vi, a.at[i] + b.at[i]); }
KERNEL_INLINE vi vi_sub(vi a, vi b) { EACH_LANE(vi, a.at[i] - b.at[i]); }
KERNEL_INLINE vi vi_and(vi a, vi b) { EACH_LANE(vi, a.at[i] & b.at[i]); }
KERNEL_INLINE vi vi_xor(vi a, vi b) { EACH_LANE(vi, a.at[i] ^ b.at[i]); }
KERNEL_INLINE vi vi_shift_left(vi a, int n) { EACH_LANE(vi, a.at[i] << n); }
KERNEL_INLINE vi vi_shift_right(vi a, int n) { EACH_LANE(vi, (uint32_t)((int32_t)a.at[i] >> n)); }

KERNEL_INLINE vm vf_less(vf a, vf b) { EACH_LANE(vm, a.at[i] < b.at[i] ? UINT32_MAX : 0); }
KERNEL_INLINE vm vf_at_most(vf a, vf b) { EACH_LANE(vm, a.at[i] <= b.at[i] ? UINT32_MAX : 0); }
KERNEL_INLINE vm vf_equal(vf a, vf b) { EACH_LANE(vm, a.at[i] == b.at[i] ? UINT32_MAX : 0); }

KERNEL_INLINE vf vf_select(vm m, vf a, vf b) {
  return vf_from_bits(vi_xor(vi_and(vi_xor(vf_bits(a), vf_bits(b)), m), vf_bits(b)));
}

KERNEL_INLINE int vm_count(vm m) {
  uint32_t count = 0;
  for (int i = 0; i < LANES; i++) count -= m.at[i];
  return (int)count;
}

/* Swaps rows and columns of the LANES x LANES block in `r`. */
KERNEL_INLINE void vf_transpose(vf *r) {
  vf t[LANES];
  UNROLL for (int i = 0; i < LANES; i++) UNROLL for (int j = 0; j < LANES; j++) t[i].at[j] =
      r[j].at[i];
  UNROLL for (int i = 0; i < LANES; i++) r[i] = t[i];
}

#endif
