/* The forward method with its last two transforms run backwards. */
#include "kernels/vector/sum_tiles.h"
#include "kernels/vector/tile_points.h"
#include "kernels/vector/transforms.h"

enum { WINOGRAD_PLANES = WINOGRAD_POINTS * WINOGRAD_POINTS };

/* The gradients of four results to those of six points. */
KERNEL_INLINE void spread_results(const vf *dy, vf *points) {
  points[0] = dy[0];
  transform_pair(POINT_A, vf_scale_add(0.5f, dy[2], dy[0]), vf_scale_add(0.5f, dy[3], dy[1]),
                 points + 1);
  transform_pair(POINT_B, vf_scale_add(2, dy[2], dy[0]), vf_scale_add(2, dy[3], dy[1]), points + 3);
  points[5] = dy[3];
}

/* Those of six points to those of three taps. */
KERNEL_INLINE void gather_taps(const vf *points, vf *taps) {
  const vf even_a = vf_scale(SHARE_A, vf_add(points[1], points[2]));
  const vf even_b = vf_scale(SHARE_B, vf_add(points[3], points[4]));
  taps[0] = vf_add(points[0], vf_add(even_a, even_b));
  taps[1] = vf_scale_add(SHARE_A * POINT_A, vf_sub(points[1], points[2]),
                         vf_scale(SHARE_B * POINT_B, vf_sub(points[3], points[4])));
  taps[2] = vf_scale_add(0.5f, even_a, vf_scale_add(2, even_b, points[5]));
}

/* Adds the tile to the bias's gradient, unless that is NULL. */
KERNEL_OUTLINE void spread_tile(const winograd_params *p, const float *dy, const tile_run *corner,
                                float *bias, float *planes, ptrdiff_t plane) {
  const tile_run at = *corner;
  const ptrdiff_t pixel = p->product.panels.columns, line = p->x.out * pixel;
  ptrdiff_t from = (at.image * p->y.out + at.y) * line + at.x * pixel;
  vf rows[4][6], y[4], points[6], sum = vf_zero();
  UNROLL for (int i = 0; i < 4; i++, from += line) {
    const ptrdiff_t width = at.y + i < p->y.out ? p->x.out - at.x : 0;
    UNROLL for (int j = 0; j < 4; j++) y[j] =
        j < width ? vf_load(dy + from + j * pixel) : vf_zero();
    sum = vf_add(sum, vf_add(vf_add(y[0], y[1]), vf_add(y[2], y[3])));
    spread_results(y, rows[i]);
  }
  UNROLL for (int j = 0; j < 6; j++) {
    UNROLL for (int i = 0; i < 4; i++) y[i] = rows[i][j];
    spread_results(y, points);
    UNROLL for (int i = 0; i < 6; i++, planes += plane) vf_store(planes, points[i]);
  }
  if (bias) vf_store(bias, vf_add(vf_load(bias), sum));
}

/* As transform_block(). */
KERNEL_INLINE void spread_block(const winograd_params *p, const float *dy, ptrdiff_t first,
                                ptrdiff_t count, ptrdiff_t channels, float *planes, float *bias) {
  const ptrdiff_t plane = winograd_plane(p->block, channels);
  for (ptrdiff_t tile = first; tile < first + count; tile++) {
    const tile_run at = tile_run_at(p, tile, tile);
    for (ptrdiff_t c = 0; c < channels; c += LANES, planes += LANES) {
      spread_tile(p, dy + c, &at, bias ? bias + c : NULL, planes, plane);
    }
  }
}

/* Writes nine taps, `step` floats apart. The addend may be NULL. */
KERNEL_OUTLINE void gather_filter(const float *planes, ptrdiff_t plane, const float *addend,
                                  float *filter, ptrdiff_t step) {
  vf columns[6][3], points[6], taps[3];
  UNROLL for (int j = 0; j < 6; j++) {
    UNROLL for (int i = 0; i < 6; i++, planes += plane) points[i] = vf_load(planes);
    gather_taps(points, columns[j]);
  }
  UNROLL for (int i = 0; i < 3; i++) {
    UNROLL for (int j = 0; j < 6; j++) points[j] = columns[j][i];
    gather_taps(points, taps);
    UNROLL for (int j = 0; j < 3; j++) {
      const ptrdiff_t to = (i * 3 + j) * step;
      vf_store(filter + to, addend ? vf_add(taps[j], vf_load(addend + to)) : taps[j]);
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

KERNEL_INLINE void winograd_filter_strips(const winograd_params *p, void *const *buffers,
                                          float *pixels, ptrdiff_t chunk, ptrdiff_t input,
                                          ptrdiff_t output) {
  const ptrdiff_t inputs = smaller(WINOGRAD_STRIP, p->product.panels.depth - input);
  const ptrdiff_t outputs = smaller(WINOGRAD_STRIP, p->product.panels.columns - output);
  const ptrdiff_t x_plane = winograd_plane(p->block, inputs),
                  plane = winograd_plane(outputs, inputs);
  const ptrdiff_t dy_plane = winograd_plane(p->block, outputs);
  float *slopes = pixels + WINOGRAD_PLANES * x_plane, *sums = slopes + WINOGRAD_PLANES * dy_plane;
  float *bias = input ? NULL : (float *)buffers[4] + chunk * p->product.panels.columns + output;
  if (bias) accumulate_from(NULL, bias, outputs);

  sums_product s = sums_plain(1, sums_loop_of(0, outputs, inputs));
  s.rows = outputs;
  s.columns = s.c_row = inputs;
  const ptrdiff_t tiles = (ptrdiff_t)p->chunk * p->block, start = chunk * tiles;
  for (ptrdiff_t first = start; first < smaller(start + tiles, p->tiles); first += p->block) {
    s.inner.count = smaller(p->block, p->tiles - first);
    transform_block(p, (const float *)buffers[0] + input, first, first + s.inner.count, inputs,
                    pixels, sums + WINOGRAD_PLANES * plane);
    spread_block(p, (const float *)buffers[1] + output, first, s.inner.count, outputs, slopes,
                 bias);
    for (ptrdiff_t point = 0; point < WINOGRAD_PLANES; point++) {
      s.a = slopes + point * dy_plane;
      s.b = pixels + point * x_plane;
      s.c = sums + point * plane;
      s.addend = first > start ? s.c : NULL;
      if (point < p->block) {
        const tile_run next = tile_run_at(p, first + p->block + point, 0);
        prefetch_tile(buffers[0], p->y.size, p->x.size, p->product.panels.depth, next);
        prefetch_tile(buffers[1], p->y.out, p->x.out, p->product.panels.columns, next);
      }
      multiply_planes(&s);
    }
  }

  const float *addend = chunk ? NULL : (const float *)buffers[2];
  float *filter =
      (float *)buffers[3] + chunk * p->product.panels.columns * 9 * p->product.panels.depth;
  for (ptrdiff_t i = 0; i < outputs; i++) {
    for (ptrdiff_t c = 0; c < inputs; c += LANES, sums += LANES) {
      const ptrdiff_t to = (output + i) * 9 * p->product.panels.depth + input + c;
      gather_filter(sums, plane, addend ? addend + to : NULL, filter + to, p->product.panels.depth);
    }
  }
}

KERNEL_INLINE int winograd_filter_back_kernel(const winograd_params *p, void *const *buffers,
                                              void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t across = (p->product.panels.depth + WINOGRAD_STRIP - 1) / WINOGRAD_STRIP;
  const ptrdiff_t down = (p->product.panels.columns + WINOGRAD_STRIP - 1) / WINOGRAD_STRIP;
  for (ptrdiff_t item = begin; item < end; item++)
    winograd_filter_strips(p, buffers, (float *)scratch, item / across / down,
                           item % across * WINOGRAD_STRIP, item / across % down * WINOGRAD_STRIP);
  return FAULT_NONE;
}

EXPORT_KERNEL(winograd_filter_back, winograd_params);
