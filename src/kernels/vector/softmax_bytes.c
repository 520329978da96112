/* Softmax of long rows of bytes.
 *
 * Each loop over a block has a fixed count and a local result, so that compilers vectorize it. The
 * last block of a row overlaps the one before. */
#include "kernels/quantized.h"

/* Flipping the top bit orders int8 as uint8. */
KERNEL_INLINE uint8_t softmax_largest(const uint8_t *in, ptrdiff_t size, uint8_t flip) {
  uint8_t lanes[SOFTMAX_BLOCK] = {0}, most = 0;
  for (ptrdiff_t next = 0; next < size; next += SOFTMAX_BLOCK) {
    const uint8_t *block = in + smaller(next, size - SOFTMAX_BLOCK);
    for (int i = 0; i < SOFTMAX_BLOCK; i++) {
      const uint8_t x = (uint8_t)(block[i] ^ flip);
      lanes[i] = x > lanes[i] ? x : lanes[i];
    }
  }
  for (int i = 0; i < SOFTMAX_BLOCK; i++) most = lanes[i] > most ? lanes[i] : most;
  return most;
}

/* Looks up each element's term, and returns their sum. Gathers would be slower on most CPUs. */
KERNEL_INLINE int64_t softmax_terms(const uint8_t *in, ptrdiff_t size, uint8_t flip,
                                    const int32_t *table, int32_t *terms) {
  const uint8_t most = softmax_largest(in, size, flip);
  /* The distances wait in the last quarter of `terms`, which is written after they are read. */
  uint8_t *distances = (uint8_t *)terms + 3 * size;
  for (ptrdiff_t next = 0; next < size; next += SOFTMAX_BLOCK) {
    const ptrdiff_t at = smaller(next, size - SOFTMAX_BLOCK);
    uint8_t block[SOFTMAX_BLOCK];
    for (int i = 0; i < SOFTMAX_BLOCK; i++) block[i] = (uint8_t)(most - (in[at + i] ^ flip));
    memcpy(distances + at, block, sizeof block);
  }
  int64_t sum = 0;
  ptrdiff_t at = 0;
  for (; at + 8 <= size; at += 8) {
    UNROLL for (int i = 0; i < 8; i++) sum += terms[at + i] = table[distances[at + i]];
  }
  for (; at < size; at++) sum += terms[at] = table[distances[at]];
  return sum;
}

KERNEL_INLINE int softmax_bytes_kernel(const softmax_narrow_params *p, void *const *buffers,
                                       void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t size = p->size;
  const int32_t low = p->low, span = p->high - low;
  /* Counted from the least result, a number rounds by truncating. */
  const double unit = 1 / (double)p->out_scale, start = p->out_zero_point - low + 0.5;
  int32_t *terms = (int32_t *)scratch;
  for (ptrdiff_t row = begin * size; row < end * size; row += size) {
    const double share = unit / (double)softmax_terms((const uint8_t *)buffers[0] + row, size,
                                                      p->type == ELEMENT_I8 ? 128 : 0,
                                                      (const int32_t *)buffers[1], terms);
    for (ptrdiff_t next = 0; next < size; next += SOFTMAX_BLOCK) {
      const ptrdiff_t at = smaller(next, size - SOFTMAX_BLOCK);
      uint8_t block[SOFTMAX_BLOCK];
      for (int i = 0; i < SOFTMAX_BLOCK; i++) {
        const int32_t steps = (int32_t)(start + terms[at + i] * share);
        block[i] = (uint8_t)(low + (steps < span ? steps : span));
      }
      memcpy((uint8_t *)buffers[2] + row + at, block, sizeof block);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(softmax_bytes, softmax_narrow_params);
