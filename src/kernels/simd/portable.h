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

/* With SSE2 the lanes are one of GNU C's vectors, which compiles far more quickly than an array,
 * and to less code. LANEWISE() returns `a op b`, and COMPARE_LANES() a mask. */
#if defined(__GNUC__) && defined(__SSE2__) && LANES == 4
#define HAS_GNU_VECTORS 1
#define LANE_ARRAY __attribute__((vector_size(16)))
#define ALL_LANES(type, ...)    \
  const type r = {__VA_ARGS__}; \
  return r
#define EACH_LANE(type, expression)                             \
  __typeof__(((type *)0)->at[0]) lanes[LANES];                  \
  UNROLL for (int i = 0; i < LANES; i++) lanes[i] = expression; \
  ALL_LANES(type, {lanes[0], lanes[1], lanes[2], lanes[3]})
#define SAME_LANES(type, x) ALL_LANES(type, {x, x, x, x})
#define LANEWISE(type, a, op, b) ALL_LANES(type, (a).at op(b).at)
#define COMPARE_LANES(a, op, b) ALL_LANES(vm, (uint32_t LANE_ARRAY)((a).at op(b).at))
#else
#define HAS_GNU_VECTORS 0
#define LANE_ARRAY [LANES]
#define EACH_LANE(type, expression)                     \
  type r;                                               \
  for (int i = 0; i < LANES; i++) r.at[i] = expression; \
  return r
#define SAME_LANES(type, x) EACH_LANE(type, x)
#define LANEWISE(type, a, op, b) EACH_LANE(type, a.at[i] op b.at[i])
#define COMPARE_LANES(a, op, b) EACH_LANE(vm, a.at[i] op b.at[i] ? UINT32_MAX : 0)
#endif

typedef struct {
  float at LANE_ARRAY;
} vf;
typedef struct {
  uint32_t at LANE_ARRAY;
} vi;
typedef vi vm;

#if HAS_GNU_VECTORS
KERNEL_INLINE vf vf_load(const float *p) {
  typedef float unaligned __attribute__((vector_size(16), aligned(4)));
  ALL_LANES(vf, *(const unaligned *)p);
}

KERNEL_INLINE void vf_store(float *p, vf a) {
  typedef float unaligned __attribute__((vector_size(16), aligned(4)));
  *(unaligned *)p = a.at;
}

KERNEL_INLINE vf vf_load_n(const float *p, int n) {
  ALL_LANES(vf, {n > 0 ? p[0] : 0, n > 1 ? p[1] : 0, n > 2 ? p[2] : 0, n > 3 ? p[3] : 0});
}

KERNEL_INLINE vf vf_min(vf a, vf b) { ALL_LANES(vf, __builtin_ia32_minps(a.at, b.at)); }
KERNEL_INLINE vf vf_max(vf a, vf b) { ALL_LANES(vf, __builtin_ia32_maxps(a.at, b.at)); }
#else
KERNEL_INLINE vf vf_load(const float *p) { EACH_LANE(vf, p[i]); }

KERNEL_INLINE void vf_store(float *p, vf a) {
  for (int i = 0; i < LANES; i++) p[i] = a.at[i];
}

KERNEL_INLINE vf vf_load_n(const float *p, int n) { EACH_LANE(vf, i < n ? p[i] : 0.0f); }
KERNEL_INLINE vf vf_min(vf a, vf b) { EACH_LANE(vf, a.at[i] < b.at[i] ? a.at[i] : b.at[i]); }
KERNEL_INLINE vf vf_max(vf a, vf b) { EACH_LANE(vf, a.at[i] > b.at[i] ? a.at[i] : b.at[i]); }
#endif

KERNEL_INLINE void vf_store_n(float *p, vf a, int n) {
  UNROLL for (int i = 0; i < LANES; i++) if (i < n) p[i] = a.at[i];
}

KERNEL_INLINE vf vf_splat(float x) { SAME_LANES(vf, x); }
KERNEL_INLINE vf vf_add(vf a, vf b) { LANEWISE(vf, a, +, b); }
KERNEL_INLINE vf vf_sub(vf a, vf b) { LANEWISE(vf, a, -, b); }
KERNEL_INLINE vf vf_mul(vf a, vf b) { LANEWISE(vf, a, *, b); }
KERNEL_INLINE vf vf_div(vf a, vf b) { LANEWISE(vf, a, /, b); }
KERNEL_INLINE vf vf_fma(vf a, vf b, vf c) { return vf_add(vf_mul(a, b), c); }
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
KERNEL_INLINE vi vi_splat(int32_t x) { SAME_LANES(vi, (uint32_t)x); }
KERNEL_INLINE vi vi_add(vi a, vi b) { LANEWISE(vi, a, +, b); }
KERNEL_INLINE vi vi_sub(vi a, vi b) { LANEWISE(vi, a, -, b); }
KERNEL_INLINE vi vi_and(vi a, vi b) { LANEWISE(vi, a, &, b); }
KERNEL_INLINE vi vi_xor(vi a, vi b) { LANEWISE(vi, a, ^, b); }
KERNEL_INLINE vi vi_shift_left(vi a, int n) { EACH_LANE(vi, a.at[i] << n); }
KERNEL_INLINE vi vi_shift_right(vi a, int n) { EACH_LANE(vi, (uint32_t)((int32_t)a.at[i] >> n)); }

KERNEL_INLINE vm vf_less(vf a, vf b) { COMPARE_LANES(a, <, b); }
KERNEL_INLINE vm vf_at_most(vf a, vf b) { COMPARE_LANES(a, <=, b); }
KERNEL_INLINE vm vf_equal(vf a, vf b) { COMPARE_LANES(a, ==, b); }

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
  float t[LANES][LANES];
  UNROLL for (int i = 0; i < LANES; i++) UNROLL for (int j = 0; j < LANES; j++) t[i][j] =
      r[j].at[i];
  UNROLL for (int i = 0; i < LANES; i++) r[i] = vf_load(t[i]);
}

#endif
