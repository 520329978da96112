/* Locality-sensitive hashing of rows. */
#include "kernels/keys.h"
#include "kernels/scalar/fingerprint.h"

/* Writes the count, where each string starts and the last ends, and the bytes. Returns the size. */
KERNEL_INLINE ptrdiff_t hash_pack_strings(const hash_signs_params *p, const char *cells,
                                          char *packed) {
  uint32_t end = (uint32_t)sizeof end * ((uint32_t)p->text_count + 2);
  memcpy(packed, &p->text_count, sizeof end);
  memcpy(packed + sizeof end, &end, sizeof end);
  for (ptrdiff_t i = 0; i < p->text_count; i++) {
    const char *cell = cells + i * p->text_width;
    const ptrdiff_t length = text_length(cell, p->text_width);
    memcpy(packed + end, cell + TEXT_HEADER, (size_t)length);
    end += (uint32_t)length;
    memcpy(packed + (size_t)(i + 2) * sizeof end, &end, sizeof end);
  }
  return (ptrdiff_t)end;
}

KERNEL_INLINE uint32_t hash_sign(const hash_signs_params *p, const char *rows, ptrdiff_t row_bytes,
                                 const float *weights, uint8_t *key, const float *seed) {
  double sum = 0;
  memcpy(key, seed, sizeof *seed);
  for (ptrdiff_t row = 0; row < p->rows; row++) {
    if (row_bytes) memcpy(key + sizeof *seed, rows + row * row_bytes, (size_t)row_bytes);
    const double hash = (double)(int64_t)fingerprint(key, sizeof *seed + (size_t)row_bytes);
    sum += weights ? weights[row] * hash : hash;
  }
  return sum > 0;
}

KERNEL_INLINE int hash_signs_kernel(const hash_signs_params *p, void *const *buffers, void *scratch,
                                    ptrdiff_t begin, ptrdiff_t end) {
  uint32_t *out = (uint32_t *)buffers[3];
  const char *rows = (const char *)buffers[1];
  ptrdiff_t row_bytes = p->row_bytes;
  if (p->text_width) {
    char *strings = (char *)scratch + sizeof(float) + p->row_bytes;
    row_bytes = hash_pack_strings(p, rows, strings) / p->rows;
    rows = strings;
  }
  for (ptrdiff_t item = begin; item < end; item++) {
    uint32_t packed = (uint32_t)item;
    for (ptrdiff_t at = item * p->bits; at < (item + 1) * p->bits; at++) {
      const uint32_t bit = hash_sign(p, rows, row_bytes, (const float *)buffers[2],
                                     (uint8_t *)scratch, (const float *)buffers[0] + at);
      packed = packed << 1 | bit;
      if (!p->packs) out[at] = bit;
    }
    if (p->packs) out[item] = packed;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(hash_signs, hash_signs_params);
