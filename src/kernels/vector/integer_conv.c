#include "kernels/items.h"
#include "kernels/vector/integer_tiles.h"

KERNEL_INLINE void integer_conv_tiles(int kind, int vectors, const integer_cursor *at) {
  const int rows = WORD_TILE_ROWS(vectors), half = rows / 2;
  ptrdiff_t pixel = 0;
  for (; at->count - pixel > half; pixel += rows)
    integer_tile(kind, rows, vectors, at, pixel, at->count - pixel);
  if (pixel < at->count) integer_tile(kind, half, vectors, at, pixel, at->count - pixel);
}

KERNEL_INLINE void integer_conv_panel(int kind, int vectors, const integer_cursor *at) {
  if (vectors == 1)
    integer_conv_tiles(kind, 1, at);
  else if (vectors == 2 || WORD_TILE_VECTORS == 2)
    integer_conv_tiles(kind, 2, at);
  else if (vectors == 3)
    integer_conv_tiles(kind, 3, at);
  else
    integer_conv_tiles(kind, 4, at);
}

KERNEL_OUTLINE void integer_conv_any_panel(int vectors, const integer_cursor *at) {
  if (uses_byte_dots(at->p))
    integer_conv_panel(TAPS_BYTES, vectors, at);
  else
    integer_conv_panel(TAPS_INT16, vectors, at);
}

/* What the weights' zero point adds to the sums of each pixel. */
KERNEL_INLINE void integer_conv_excess(const integer_cursor *cursor) {
  const integer_cursor at = *cursor;
  const ptrdiff_t run = at.p->run, whole = (run - 1) / VECTOR_BYTES * VECTOR_BYTES;
  const ptrdiff_t words = at.p->words, run_words = (run + 3) / 4;
  const int32_t zero = at.p->weights_zero;
  uint8_t counted[VECTOR_BYTES] = {0};
  memset(counted, 1, (size_t)(run - whole));
  const vi ones = vw_splat_byte(1), last_ones = vw_load(counted);
  for (ptrdiff_t pixel = 0; pixel < at.count; pixel++) {
    vi total = vi_splat(0);
    for (ptrdiff_t word = 0; word < words; word += run_words) {
      const uint8_t *in = at.staged + at.pixels[pixel] + at.taps[word];
      for (ptrdiff_t i = 0; i < whole; i += VECTOR_BYTES)
        total = integer_dot(1, total, vw_load(in + i), ones);
      total = integer_dot(1, total, vw_load(in + whole), last_ones);
    }
    at.excess[pixel] = (int32_t)vf_sum(vi_to_float(total)) * zero;
  }
  memset(at.excess + at.count, 0, INTEGER_MOST_ROWS * sizeof *at.excess);
}

KERNEL_INLINE int integer_conv_kernel(const integer_params *p, void *const *buffers, void *scratch,
                                      ptrdiff_t begin, ptrdiff_t end) {
  const int kind = uses_byte_dots(p) ? TAPS_BYTES : TAPS_INT16;
  for (ptrdiff_t band = row_of_item(begin, p->band_items); band * p->band_items < end; band++) {
    const item_span span = items_in_row(band, p->band_items, begin, end);
    integer_cursor at = integer_cursor_at(p, buffers, scratch, band);
    for (ptrdiff_t panel = 0; panel < span.end;) {
      if (kind == TAPS_BYTES && at.excess && panel + p->band_items / p->groups > span.first)
        integer_conv_excess(&at);
      for (at.columns = p->columns; at.columns > 0 && panel < span.end; panel++) {
        const int vectors = next_panel_vectors(&at, WORD_TILE_VECTORS);
        if (panel >= span.first) integer_conv_any_panel(vectors, &at);
        pass_panel(&at, kind, vectors);
      }
      at.staged += (ptrdiff_t)(p->channels / p->groups) * (kind == TAPS_BYTES ? 1 : 2);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_conv, integer_params);
