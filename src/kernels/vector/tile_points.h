/* From the tiles of an image to Winograd's points, and the products there. */
#ifndef INLAY_KERNELS_VECTOR_TILE_POINTS_H
#define INLAY_KERNELS_VECTOR_TILE_POINTS_H

#include "kernels/vector/sum_tiles.h"
#include "kernels/vector/transforms.h"

/* Six pixels to six points. */
KERNEL_INLINE void transform_pixels(const vf *x, vf *points) {
  points[0] = vf_scale_add(-2.5f, x[2], vf_add(x[0], x[4]));
  transform_pair(POINT_A, vf_scale_add(-2, x[2], x[4]), vf_scale_add(-2, x[1], x[3]), points + 1);
  transform_pair(POINT_B, vf_scale_add(-0.5f, x[2], x[4]), vf_scale_add(-0.5f, x[1], x[3]),
                 points + 3);
  points[5] = vf_scale_add(-2.5f, x[3], vf_add(x[1], x[5]));
}

/* Where a tile's results start. */
typedef struct {
  ptrdiff_t image, y, x;
} tile_corner;

KERNEL_INLINE tile_corner tile_corner_of(const winograd_params *p, ptrdiff_t tile) {
  const uint32_t row = (uint32_t)tile / (uint32_t)p->across;
  const tile_corner at = {row / (uint32_t)p->down, (ptrdiff_t)(row % (uint32_t)p->down) * 4,
                          (ptrdiff_t)((uint32_t)tile % (uint32_t)p->across) * 4};
  return at;
}

/* `images` may be NULL. */
KERNEL_INLINE void prefetch_tile(const void *images, ptrdiff_t height, ptrdiff_t width,
                                 ptrdiff_t channels, tile_corner at) {
  const ptrdiff_t pixel = channels * (ptrdiff_t)sizeof(float), line = width * pixel;
  const ptrdiff_t corner = (at.image * height + at.y) * line + at.x * pixel;
  for (ptrdiff_t i = 0; images && i < 4 * pixel; i += 64)
    UNROLL for (int row = 0; row < 4; row++) PREFETCH(images, corner + row * line + i);
}

/* One vector of channels of 6x6 pixels, whose corner is at data[from]. Rows [top, bottom) exist,
 * and in those the four middle columns do. */
typedef struct {
  const float *data;
  ptrdiff_t from, pixel, line, top, bottom;
  int has_left, has_right;
} tile_pixels;

/* It is not inlined, or its many addresses would be worked out ahead and kept in memory. */
KERNEL_OUTLINE void transform_tile(const tile_pixels *pixels, float *planes, ptrdiff_t plane) {
  const tile_pixels t = *pixels;
  vf rows[6][6], x[6], points[6];
  UNROLL for (int i = 0; i < 6; i++) {
    if (i < t.top || i >= t.bottom) {
      UNROLL for (int j = 0; j < 6; j++) rows[i][j] = vf_zero();
      continue;
    }
    const float *second = t.data + (t.from + i * t.line + t.pixel);
    x[0] = t.has_left ? vf_load(second - t.pixel) : vf_zero();
    UNROLL for (int j = 0; j < 4; j++) x[j + 1] = vf_load(second + j * t.pixel);
    x[5] = t.has_right ? vf_load(second + 4 * t.pixel) : vf_zero();
    transform_pixels(x, rows[i]);
  }
  UNROLL for (int j = 0; j < 6; j++) {
    UNROLL for (int i = 0; i < 6; i++) x[i] = rows[i][j];
    transform_pixels(x, points);
    UNROLL for (int i = 0; i < 6; i++, planes += plane) vf_store(planes, points[i]);
  }
}

/* For a tile that has only columns [first, end). */
KERNEL_OUTLINE void transform_narrow_tile(const tile_pixels *t, ptrdiff_t first, ptrdiff_t end,
                                          float *planes, ptrdiff_t plane) {
  float copy[WINOGRAD_POINTS * LANES];
  for (ptrdiff_t i = larger(t->top, 0); i < smaller(t->bottom, 6); i++)
    for (ptrdiff_t j = 0; j < 6; j++)
      vf_store(copy + (i * 6 + j) * LANES,
               j >= first && j < end ? vf_load(t->data + (t->from + i * t->line + j * t->pixel))
                                     : vf_zero());
  const tile_pixels whole = {copy, 0, LANES, (ptrdiff_t)6 * LANES, t->top, t->bottom, 1, 1};
  transform_tile(&whole, planes, plane);
}

/* Fills planes of [tile][channel] for `count` tiles and `channels` of the inputs. Point (i, j) has
 * plane 6 j + i. */
KERNEL_INLINE void transform_block(const winograd_params *p, const float *images, ptrdiff_t first,
                                   ptrdiff_t count, ptrdiff_t channels, float *planes) {
  const ptrdiff_t plane = winograd_plane(WINOGRAD_BLOCK, channels);
  const ptrdiff_t pixel = p->inputs, line = p->width * pixel;
  for (ptrdiff_t tile = first; tile < first + count; tile++) {
    const tile_corner at = tile_corner_of(p, tile);
    const ptrdiff_t y = at.y - p->top, x = at.x - p->left, end = p->width - x;
    tile_pixels t = {images, (at.image * p->height + y) * line + x * pixel,
                     pixel,  line,
                     -y,     p->height - y,
                     x >= 0, end >= 6};
    for (ptrdiff_t c = 0; c < channels; c += LANES, t.from += LANES, planes += LANES) {
      if (x >= -1 && end >= 5)
        transform_tile(&t, planes, plane);
      else
        transform_narrow_tile(&t, -x, end, planes, plane);
    }
  }
}

KERNEL_INLINE void multiply_panel(int vectors, const sums_product *s) {
  const int tall = TILE_ROWS(vectors), run = tall % 4 == 0   ? tall
                                             : tall % 2 == 0 ? 2 * tall
                                                             : 4 * tall;
  const ptrdiff_t in_tall = tall > 4 ? s->rows / run * run : 0;
  sums_tiles(tall, vectors, s, 0, in_tall);
  sums_tiles(4, vectors, s, in_tall, s->rows);
}

/* A plain product of whole vectors. The planes have room for its rows to be rounded up to four,
 * so a few shapes of tile are enough. */
KERNEL_OUTLINE void multiply_planes(const sums_product *product) {
  sums_product s = sums_plain(product->a_row, product->inner);
  s.a = product->a, s.b = product->b, s.addend = product->addend, s.c = product->c;
  s.rows = product->rows, s.c_row = product->c_row;
  for (ptrdiff_t left = product->columns; left > 0; left -= s.columns, sums_next_panel(&s)) {
    s.columns = sums_panel(left);
    UNROLL for (int vectors = 1; vectors <= TILE_VECTORS;
                vectors++) if (s.columns == (ptrdiff_t)vectors * LANES) multiply_panel(vectors, &s);
  }
}

#endif
