/* From the tiles of an image to Winograd's points. A run of tiles is transformed along y, where
 * neighbours share their columns, and then along x. */
#ifndef INLAY_KERNELS_VECTOR_TILE_POINTS_H
#define INLAY_KERNELS_VECTOR_TILE_POINTS_H

#include "kernels/vector/transforms.h"
#include "kernels/winograd.h"

/* Neighbouring tiles of one row and phase. Their results start at (y, x). */
typedef struct {
  ptrdiff_t image, y, x, count;
} tile_run;

/* The run that starts at `tile`, and stops by `end`. */
KERNEL_SELDOM tile_run tile_run_at(const winograd_params *p, ptrdiff_t tile, ptrdiff_t end) {
  const uint32_t across = (uint32_t)p->across, down = (uint32_t)p->down;
  const uint32_t x_phases = (uint32_t)p->x.dilation, y_phases = (uint32_t)p->y.dilation;
  const uint32_t line = (uint32_t)tile / across, row = line / x_phases, phase = row / down;
  const ptrdiff_t column = (uint32_t)tile % across;
  const tile_run run = {phase / y_phases,
                        row % down * winograd_results(p->y.taps) * y_phases + phase % y_phases,
                        column * winograd_results(p->x.taps) * x_phases + line % x_phases,
                        smaller(across - column, end - tile)};
  return run;
}

/* For tiles of 4x4 neighbouring pixels. `images` may be NULL. */
KERNEL_SELDOM void prefetch_tile(const void *images, ptrdiff_t height, ptrdiff_t width,
                                 ptrdiff_t channels, tile_run at) {
  const ptrdiff_t pixel = channels * (ptrdiff_t)sizeof(float), line = width * pixel;
  const ptrdiff_t corner = (at.image * height + at.y) * line + at.x * pixel;
  for (ptrdiff_t i = 0; images && i < 4 * pixel; i += 64)
    UNROLL for (int row = 0; row < 4; row++) PREFETCH(images, corner + row * line + i);
}

/* Six pixels to six points. */
KERNEL_INLINE void transform_pixels(const vf *x, vf *points) {
  points[0] = vf_scale_add(-2.5f, x[2], vf_add(x[0], x[4]));
  transform_pair(POINT_A, vf_scale_add(-2, x[2], x[4]), vf_scale_add(-2, x[1], x[3]), points + 1);
  transform_pair(POINT_B, vf_scale_add(-0.5f, x[2], x[4]), vf_scale_add(-0.5f, x[1], x[3]),
                 points + 3);
  points[5] = vf_scale_add(-2.5f, x[3], vf_add(x[1], x[5]));
}

/* `count` transforms of `channels` each. Their pixels are `apart` floats from one another, and
 * `advance` from those of the last transform; the first is at data[from]. Their points are
 * `to_apart`. Pixels outside [first, end) are zeros. */
typedef struct {
  const float *data;
  ptrdiff_t from, apart, advance, first, end, count, channels;
  float *to;
  ptrdiff_t to_apart;
} pixel_pass;

/* `points` and `whole` must be constants. The last vector of channels overlaps the one before. */
KERNEL_INLINE void pixel_pass_with(int points, int whole, pixel_pass s) {
  for (; s.count > 0; s.count--, s.from += s.advance, s.to += s.channels) {
    for (ptrdiff_t c = 0;; c = smaller(c + LANES, s.channels - LANES)) {
      vf x[WINOGRAD_POINTS], y[WINOGRAD_POINTS];
      UNROLL for (int i = 0; i < points; i++) x[i] = y[i] =
          whole || (i >= s.first && i < s.end) ? vf_load(s.data + (s.from + c) + i * s.apart)
                                               : vf_zero();
      if (points > 1) transform_pixels(x, y);
      UNROLL for (int i = 0; i < points; i++) vf_store(s.to + c + i * s.to_apart, y[i]);
      if (c == s.channels - LANES) break;
    }
  }
}

KERNEL_OUTLINE void pixel_pass_run(ptrdiff_t points, const pixel_pass *s) {
  if (points == 1)
    pixel_pass_with(1, 0, *s);
  else if (KERNEL_SPECIALIZES && s->first == 0 && s->end == WINOGRAD_POINTS)
    pixel_pass_with(WINOGRAD_POINTS, 1, *s);
  else
    pixel_pass_with(WINOGRAD_POINTS, 0, *s);
}

/* Zeros columns [first, end) of each line. */
KERNEL_SELDOM void clear_columns(float *lines, ptrdiff_t count, ptrdiff_t line, ptrdiff_t first,
                                 ptrdiff_t end) {
  for (ptrdiff_t c = first; c < end; c += LANES)
    for (ptrdiff_t i = 0; i < count; i++)
      vf_store(lines + i * line + smaller(c, end - LANES), vf_zero());
}

/* Fills planes of [tile][channel] for tiles [first, end) and `channels` of the inputs, at least
 * LANES. Of n points along y, point (i, j) has plane n j + i. `lines` is scratch. */
KERNEL_OUTLINE void transform_block(const winograd_params *p, const float *images, ptrdiff_t first,
                                    ptrdiff_t end, ptrdiff_t channels, float *planes,
                                    float *lines) {
  const ptrdiff_t plane = winograd_plane(p->block, channels), line = winograd_line(p, channels);
  const ptrdiff_t pixel = p->product.panels.depth, row = p->x.size * pixel;
  const ptrdiff_t points = winograd_points(p->y.taps), results = winograd_results(p->x.taps);
  for (ptrdiff_t tile = first; tile < end;) {
    const tile_run run = tile_run_at(p, tile, end);
    const ptrdiff_t y = run.y - p->y.pad, x = run.x - p->x.pad;
    const ptrdiff_t columns = run.count * results + p->x.taps - 1;
    const ptrdiff_t left = phase_count(&p->x, x, 0, columns);
    const ptrdiff_t right = phase_count(&p->x, x, p->x.size, columns);
    clear_columns(lines, points, line, 0, left * channels);
    clear_columns(lines, points, line, right * channels, columns * channels);
    const pixel_pass along_y = {
        images,
        (run.image * p->y.size + y) * row + (x + left * p->x.dilation) * pixel,
        p->y.dilation * row,
        p->x.dilation * pixel,
        phase_count(&p->y, y, 0, points),
        phase_count(&p->y, y, p->y.size, points),
        right - left,
        channels,
        lines + left * channels,
        line};
    pixel_pass_run(points, &along_y);
    pixel_pass along_x = {lines,     0,        channels, results * channels, 0, WINOGRAD_POINTS,
                          run.count, channels, planes,   points * plane};
    for (ptrdiff_t i = 0; i < points; i++, along_x.from += line, along_x.to += plane)
      pixel_pass_run(WINOGRAD_POINTS, &along_x);
    tile += run.count;
    planes += run.count * channels;
  }
}

#endif
