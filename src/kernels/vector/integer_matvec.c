#include "kernels/vector/integer_tiles.h"

KERNEL_INLINE void integer_matvec_panels(int kind, integer_cursor at) {
  while (at.columns > 0) {
    const int vectors = next_panel_vectors(&at, INTEGER_ROW_VECTORS);
    switch (vectors) {
      case 1: integer_tile(kind, 1, 1, &at, 0, 1); break;
      case 2: integer_tile(kind, 1, 2, &at, 0, 1); break;
      case 3: integer_tile(kind, 1, 3, &at, 0, 1); break;
      default: integer_tile(kind, 1, 4, &at, 0, 1); break;
    }
    pass_panel(&at, kind, vectors);
  }
}

KERNEL_INLINE int integer_matvec_kernel(const integer_params *p, void *const *buffers,
                                        void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t item = begin; item < end; item++) {
    const integer_cursor at = integer_cursor_at(p, buffers, scratch, item);
    if (uses_byte_dots(p))
      integer_matvec_panels(TAPS_BYTES, at);
    else
      integer_matvec_panels(TAPS_MIXED, at);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_matvec, integer_params);
