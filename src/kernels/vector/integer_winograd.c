/* 3x3 convolutions of integers by Winograd's method, a square of 2x2 results at a time.
 *
 * A square at an odd edge reads past the staged band. That reaches only results which are not
 * stored, as do the stale points in a last tile. */
#include "kernels/items.h"
#include "kernels/vector/integer_tiles.h"

enum { SQUARE_ROWS = WORD_TILE_ROWS(2) };

/* Where each square of a band has its top left result. */
typedef struct {
  ptrdiff_t y, x;
} square_place;

KERNEL_INLINE void pass_square(square_place *place, ptrdiff_t width) {
  place->x += 2;
  if (place->x >= width) place->x = 0, place->y += 2;
}

/* Point `i` of four numbers in a line is the sum or the difference of two. */
KERNEL_INLINE vi square_point(int i, vi a, vi b, vi c, vi d) {
  return i == 0 ? vw_sub(a, c) : i == 1 ? vw_add(b, c) : i == 2 ? vw_sub(c, b) : vw_sub(b, d);
}

/* Writes the points of `count` squares as [tile][point][square of the tile][channel]. */
KERNEL_OUTLINE void squares_to_points(const integer_cursor *at, square_place place, ptrdiff_t count,
                                      uint8_t *points) {
  const ptrdiff_t pixel = (ptrdiff_t)2 * at->p->channels, line = at->p->width * pixel;
  const ptrdiff_t bytes = integer_point_bytes(at->p, LANES), step = SQUARE_ROWS * bytes;
  for (ptrdiff_t i = 0; i < count; i++, pass_square(&place, at->p->x.out)) {
    const uint8_t *in = at->staged + place.y * line + place.x * pixel;
    uint8_t *first = points + i / SQUARE_ROWS * INTEGER_POINTS * step + i % SQUARE_ROWS * bytes;
    for (ptrdiff_t c = 0; c < bytes; c += VECTOR_BYTES, in += VECTOR_BYTES) {
      uint8_t *out = first + c;
      UNROLL for (int y = 0; y < 4; y++) {
        vi row[4];
        UNROLL for (int x = 0; x < 4; x++) {
          const uint8_t *top = in + x * pixel;
          row[x] = square_point(y, vw_load(top), vw_load(top + line), vw_load(top + 2 * line),
                                vw_load(top + 3 * line));
        }
        UNROLL for (int x = 0; x < 4; x++, out += step)
            vw_store(out, square_point(x, row[0], row[1], row[2], row[3]));
      }
    }
  }
}

/* Sums one tile of squares by one panel, point by point. */
KERNEL_OUTLINE void multiply_points(const integer_cursor *at, const uint8_t *points,
                                    vi (*products)[INTEGER_POINTS][2]) {
  const ptrdiff_t bytes = integer_point_bytes(at->p, LANES);
  const ptrdiff_t run = (ptrdiff_t)at->p->words / INTEGER_POINTS * 4;
  const uint8_t *weights = at->panel + panel_bytes(TAPS_INT16, 0, 2);
  for (int point = 0; point < INTEGER_POINTS; point++, points += SQUARE_ROWS * bytes) {
    vi sums[SQUARE_ROWS][2];
    UNROLL for (int i = 0; i < SQUARE_ROWS; i++) sums[i][0] = sums[i][1] = vi_splat(0);
    const uint8_t *in = points;
    do {
      const vi w[2] = {vw_load(weights), vw_load(weights + VECTOR_BYTES)};
      UNROLL for (int i = 0; i < SQUARE_ROWS; i++) {
        const vi word = vw_splat_word(in + i * bytes);
        UNROLL for (int j = 0; j < 2; j++) sums[i][j] = vw_dot_pairs(sums[i][j], word, w[j]);
      }
      weights += 2 * VECTOR_BYTES;
      in += 4;
    } while (in != points + run);
    UNROLL for (int i = 0; i < SQUARE_ROWS; i++) {
      UNROLL for (int j = 0; j < 2; j++) products[i][point][j] = vw_settle(sums[i][j]);
    }
  }
}

/* Result `i` of four products in a line. */
KERNEL_INLINE vi square_result(int i, vi a, vi b, vi c, vi d) {
  return i == 0 ? vi_add(vi_add(a, b), c) : vi_sub(vi_sub(b, c), d);
}

KERNEL_INLINE void store_square(const integer_cursor *at, vi (*products)[2], square_place place) {
  const ptrdiff_t width = at->p->x.out, first = place.y * width + place.x;
  for (int y = 0; y < 2 && first + y * width < at->count; y++) {
    vi sums[2][4];
    UNROLL for (int j = 0; j < 2; j++) {
      vi row[4];
      UNROLL for (int x = 0; x < 4; x++) row[x] = square_result(
          y, products[x][j], products[4 + x][j], products[8 + x][j], products[12 + x][j]);
      UNROLL for (int x = 0; x < 2; x++) sums[x][j] =
          vi_add(vi_shift_right(square_result(x, row[0], row[1], row[2], row[3]), 2),
                 panel_word(at->panel, 2, TERM_START, j));
    }
    store_integer_tile(2, 2, at, sums, first + y * width, width - place.x);
  }
}

KERNEL_OUTLINE void points_to_results(const integer_cursor *at, square_place *place,
                                      ptrdiff_t count, const uint8_t *points) {
  const ptrdiff_t square_bytes = INTEGER_POINTS * integer_point_bytes(at->p, LANES);
  vi products[SQUARE_ROWS][INTEGER_POINTS][2];
  for (ptrdiff_t first = 0; first < count; first += SQUARE_ROWS) {
    multiply_points(at, points + first * square_bytes, products);
    for (ptrdiff_t i = 0; i < smaller(SQUARE_ROWS, count - first); i++) {
      store_square(at, products[i], *place);
      pass_square(place, at->p->x.out);
    }
  }
}

KERNEL_INLINE int integer_winograd_kernel(const integer_params *p, void *const *buffers,
                                          void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  uint8_t *points = (uint8_t *)scratch;
  uint8_t *staged = points + integer_point_bytes(p, LANES) * INTEGER_POINTS * INTEGER_SQUARES;
  for (ptrdiff_t band = row_of_item(begin, p->band_items); band * p->band_items < end; band++) {
    const item_span span = items_in_row(band, p->band_items, begin, end);
    integer_cursor top = integer_cursor_at(p, buffers, staged, band);
    for (ptrdiff_t panel = 0; panel < span.first; panel++) pass_panel(&top, TAPS_INT16, 2);
    const ptrdiff_t squares = (top.count / p->x.out + 1) / 2 * ((p->x.out + 1) / 2);
    square_place place = {0, 0};
    for (ptrdiff_t first = 0; first < squares; first += INTEGER_SQUARES) {
      const ptrdiff_t count = smaller(INTEGER_SQUARES, squares - first);
      const square_place start = place;
      integer_cursor at = top;
      squares_to_points(&at, start, count, points);
      for (ptrdiff_t panel = span.first; panel < span.end; panel++) {
        place = start;
        points_to_results(&at, &place, count, points);
        pass_panel(&at, TAPS_INT16, 2);
      }
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(integer_winograd, integer_params);
