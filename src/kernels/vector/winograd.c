#include "kernels/vector/tile_points.h"

/* Six points to four results. */
KERNEL_INLINE void transform_points(const vf *points, vf *y) {
  const vf even_a = vf_add(points[1], points[2]), even_b = vf_add(points[3], points[4]);
  const vf odd_a = vf_sub(points[1], points[2]), odd_b = vf_sub(points[3], points[4]);
  y[0] = vf_add(vf_add(points[0], even_a), even_b);
  y[1] = vf_scale_add(POINT_A, odd_a, vf_scale(POINT_B, odd_b));
  y[2] = vf_scale_add(0.5f, even_a, vf_add(even_b, even_b));
  y[3] = vf_scale_add(POINT_A / 2, odd_a, vf_scale_add(POINT_B * 2, odd_b, points[5]));
}

KERNEL_OUTLINE void winograd_finish_tile(const winograd_params *params, void *const *buffers,
                                         const tile_corner *corner, ptrdiff_t channel,
                                         const float *planes, ptrdiff_t plane) {
  const winograd_params p = *params;
  const tile_corner at = *corner;
  const float *addend = (const float *)buffers[3], *gate = (const float *)buffers[4];
  float *out = (float *)buffers[5];
  const vf bias = buffers[2] ? vf_load((const float *)buffers[2] + channel) : vf_zero();
  const vf low = vf_splat(p.low), high = vf_splat(p.high);
  vf columns[6][4], points[6], y[4];
  UNROLL for (int j = 0; j < 6; j++) {
    UNROLL for (int i = 0; i < 6; i++, planes += plane) points[i] = vf_load(planes);
    transform_points(points, columns[j]);
  }
  const ptrdiff_t pixel = p.outputs, line = p.out_width * pixel;
  ptrdiff_t start = (at.image * p.out_height + at.y) * line + at.x * pixel + channel;
  UNROLL for (int i = 0; i < 4; i++, start += line) {
    const ptrdiff_t width = at.y + i < p.out_height ? p.out_width - at.x : 0;
    UNROLL for (int j = 0; j < 6; j++) points[j] = columns[j][i];
    transform_points(points, y);
    UNROLL for (int j = 0; j < 4; j++) if (j < width) {
      const ptrdiff_t to = start + j * pixel;
      vf sum = vf_add(y[j], bias);
      if (addend) sum = vf_add(sum, vf_load(addend + to));
      vf_store(out + to,
               gate ? vf_within(sum, vf_load(gate + to), low, high) : vf_clamp(sum, low, high));
    }
  }
}

KERNEL_INLINE void winograd_finish(const winograd_params *p, void *const *buffers, ptrdiff_t first,
                                   ptrdiff_t count, ptrdiff_t output, ptrdiff_t strip,
                                   const float *planes) {
  const ptrdiff_t plane = winograd_plane(WINOGRAD_BLOCK, strip);
  for (ptrdiff_t tile = first; tile < first + count; tile++) {
    const tile_corner at = tile_corner_of(p, tile);
    for (ptrdiff_t c = output; c < output + strip; c += LANES, planes += LANES)
      winograd_finish_tile(p, buffers, &at, c, planes, plane);
  }
}

/* The transforms would wait for memory, so the products fetch a tile's share for them meanwhile. */
KERNEL_INLINE void winograd_prefetch(const winograd_params *p, void *const *buffers,
                                     ptrdiff_t tile) {
  prefetch_tile(buffers[0], p->height, p->width, p->inputs,
                tile_corner_of(p, tile + WINOGRAD_BLOCK));
  for (int i = 3; i <= 5; i++)
    prefetch_tile(buffers[i], p->out_height, p->out_width, p->outputs, tile_corner_of(p, tile));
}

KERNEL_INLINE int winograd_kernel(const winograd_params *p, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end) {
  const ptrdiff_t plane = winograd_plane(WINOGRAD_BLOCK, p->inputs);
  /* Where they can, a point's results take the place of the last point's pixels, which is cached.
   */
  const int reuses = p->outputs <= smaller(p->inputs, WINOGRAD_STRIP);
  float *results = (float *)scratch;
  float *pixels = results + (reuses ? 1 : WINOGRAD_POINTS) *
                                winograd_plane(WINOGRAD_BLOCK, smaller(p->outputs, WINOGRAD_STRIP));
  sums_product s = sums_plain(p->inputs, sums_loop_of(p->inputs, 1, p->outputs));
  for (ptrdiff_t first = begin * WINOGRAD_BLOCK; first < end * WINOGRAD_BLOCK;
       first += WINOGRAD_BLOCK) {
    s.rows = smaller(WINOGRAD_BLOCK, p->tiles - first);
    transform_block(p, (const float *)buffers[0], first, s.rows, p->inputs, pixels);
    for (ptrdiff_t output = 0; output < p->outputs; output += WINOGRAD_STRIP) {
      s.columns = s.c_row = smaller(WINOGRAD_STRIP, p->outputs - output);
      for (ptrdiff_t point = 0; point < WINOGRAD_POINTS; point++) {
        s.a = pixels + point * plane;
        s.b = (const float *)buffers[1] + point * winograd_plane(p->inputs, p->outputs) + output;
        s.c = results + point * winograd_plane(WINOGRAD_BLOCK, s.columns);
        if (!output && point < s.rows) winograd_prefetch(p, buffers, first + point);
        multiply_planes(&s);
      }
      winograd_finish(p, buffers, first, s.rows, output, s.columns, results);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(winograd, winograd_params);
