#include "kernels/items.h"
#include "kernels/vector/integer_tiles.h"

KERNEL_INLINE void integer_matvec_panels(int kind, integer_cursor *at, item_span span) {
  for (ptrdiff_t panel = 0; panel < span.first; panel++) pass_panel(at, kind, INTEGER_ROW_VECTORS);
  for (ptrdiff_t panel = span.first; panel < span.end; panel++) {
    const int vectors = next_panel_vectors(at, INTEGER_ROW_VECTORS);
    switch (vectors) {
      case 1: integer_tile(kind, 1, 1, at, 0, 1); break;
      case 2: integer_tile(kind, 1, 2, at, 0, 1); break;
      case 3: integer_tile(kind, 1, 3, at, 0, 1); break;
      default: integer_tile(kind, 1, 4, at, 0, 1); break;
    }
    pass_panel(at, kind, vectors);
  }
}

KERNEL_INLINE int integer_matvec_kernel(const integer_params *p, void *const *buffers,
                                        void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t image = row_of_item(begin, p->band_items); image * p->band_items < end; image++) {
    const item_span span = items_in_row(image, p->band_items, begin, end);
    integer_cursor at = integer_cursor_at(p, buffers, scratch, image);
    if (uses_byte_dots(p))
      integer_matvec_panels(TAPS_BYTES, &at, span);
    else
      integer_matvec_panels(TAPS_MIXED, &at, span);
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_matvec, integer_params);
