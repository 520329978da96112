/* Packs int8 weights in pairs, for the integer LSTM. */
#include "kernels/integer_lstm.h"

KERNEL_INLINE int pair_pack_kernel(const pair_pack_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t bytes = pair_panel_bytes(p->depth);
  for (ptrdiff_t panel = begin; panel < end; panel++) {
    const int8_t *in = (const int8_t *)buffers[0] + panel * PAIR_COLUMNS * p->depth;
    int8_t *out = (int8_t *)buffers[1] + panel * bytes;
    memset(out, 0, (size_t)bytes);
    for (ptrdiff_t j = 0; j < smaller(PAIR_COLUMNS, p->columns - panel * PAIR_COLUMNS); j++)
      for (ptrdiff_t k = 0; k < p->depth; k++) out[(k / 2 * PAIR_COLUMNS + j) * 2 + k % 2] = *in++;
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(pair_pack, pair_pack_params);
