#include "kernels/integer_product.h"
#include "kernels/vector/row_range.h"

KERNEL_INLINE vi row_bytes(const vi *words) {
  return vw_in_order(vw_narrow(words, vi_splat(0), vw_splat_byte(-128), vw_splat_byte(127)));
}

KERNEL_INLINE int quantize_rows_kernel(const quantize_rows_params *p, void *const *buffers,
                                       void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t length = p->length;
  for (ptrdiff_t row = begin; row < end; row++) {
    const float *x = (const float *)buffers[0] + row * length;
    uint8_t *out = (uint8_t *)buffers[1] + row * length;
    const row_range range = row_range_of(x, length, p->asymmetric);
    vi words[4];
    ptrdiff_t i = 0;
    for (; i + VECTOR_BYTES <= length; i += VECTOR_BYTES) {
      UNROLL for (ptrdiff_t j = 0; j < 4; j++) words[j] =
          row_quantize(vf_load(x + i + j * LANES), &range);
      vw_store(out + i, row_bytes(words));
    }
    if (i < length) {
      UNROLL for (ptrdiff_t j = 0; j < 4; j++) {
        const ptrdiff_t first = smaller(i + j * LANES, length);
        words[j] = row_quantize(vf_load_up_to(x + first, length - first), &range);
      }
      vw_store_part(out + i, row_bytes(words), 0, 1, length - i);
    }
    ((float *)buffers[2])[2 * row] = range.scale;
    ((float *)buffers[2])[2 * row + 1] = range.zero;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(quantize_rows, quantize_rows_params);
