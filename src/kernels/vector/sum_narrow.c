#include "kernels/quantized.h"
#include "kernels/simd/narrow.h"

KERNEL_INLINE vi sum_narrow_vectors(int type, const void *in, ptrdiff_t at, ptrdiff_t count,
                                    ptrdiff_t stride, ptrdiff_t lanes) {
  vi sum = vi_splat(0);
  for (ptrdiff_t i = 0; i < count; i++)
    sum = vi_add(sum, narrow_load(type, in, at + i * stride, lanes));
  return sum;
}

KERNEL_INLINE void sum_narrow_item(int type, const sum_narrow_params *p, const void *in,
                                   ptrdiff_t at, uint32_t *out) {
  const ptrdiff_t size = p->size, inner = p->inner;
  if (inner == 1) {
    const vi sum = vi_add(sum_narrow_vectors(type, in, at, size / LANES, LANES, LANES),
                          narrow_load(type, in, at + size - size % LANES, size % LANES));
    uint32_t lanes[LANES], total = 0;
    memcpy(lanes, &sum, sizeof lanes);
    for (int i = 0; i < LANES; i++) total += lanes[i];
    *out = total;
    return;
  }
  ptrdiff_t i = 0;
  for (; i + 4 * (ptrdiff_t)LANES <= inner; i += 4 * (ptrdiff_t)LANES) {
    vi sums[4];
    UNROLL for (int j = 0; j < 4; j++) sums[j] = vi_splat(0);
    for (ptrdiff_t row = at + i; row < at + size * inner; row += inner)
      UNROLL for (ptrdiff_t j = 0; j < 4; j++) sums[j] =
          vi_add(sums[j], narrow_load(type, in, row + j * LANES, LANES));
    memcpy(out + i, sums, sizeof sums);
  }
  for (; i + LANES <= inner; i += LANES) {
    const vi sum = sum_narrow_vectors(type, in, at + i, size, inner, LANES);
    memcpy(out + i, &sum, sizeof sum);
  }
  if (i == inner) return;
  const vi sum = sum_narrow_vectors(type, in, at + i, size, inner, inner - i);
  memcpy(out + i, &sum, (size_t)(inner - i) * sizeof *out);
}

KERNEL_INLINE int sum_narrow_kernel(const sum_narrow_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    uint32_t *out = (uint32_t *)buffers[1] + item * p->inner;
    WITH_NARROW_TYPE(p->type, sum_narrow_item(type, p, buffers[0], item * p->size * p->inner, out))
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(sum_narrow, sum_narrow_params);
