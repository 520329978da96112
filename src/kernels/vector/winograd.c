#include "kernels/items.h"
#include "kernels/vector/accumulate.h"
#include "kernels/vector/tile_points.h"
#include "kernels/vector/tiles.h"
#include "kernels/vector/transforms.h"

enum { WINOGRAD_MOST_RESULTS = WINOGRAD_POINTS - 1 };

/* Six points, which are `apart` floats from one another. */
typedef struct {
  vf first, even_a, even_b, odd_a, odd_b, last;
} point_sums;

KERNEL_INLINE point_sums point_sums_at(const float *at, ptrdiff_t apart) {
  vf x[WINOGRAD_POINTS];
  UNROLL for (int i = 0; i < WINOGRAD_POINTS; i++) x[i] = vf_load(at + i * apart);
  const point_sums s = {
      x[0], vf_add(x[1], x[2]), vf_add(x[3], x[4]), vf_sub(x[1], x[2]), vf_sub(x[3], x[4]), x[5]};
  return s;
}

/* Result `i`, a constant, of `count`. */
KERNEL_INLINE vf result_of_points(int i, ptrdiff_t count, const point_sums *s) {
  const vf y = i == 0   ? vf_add(vf_add(s->first, s->even_a), s->even_b)
               : i == 1 ? vf_scale_add(POINT_A, s->odd_a, vf_scale(POINT_B, s->odd_b))
               : i == 2 ? vf_scale_add(0.5f, s->even_a, vf_add(s->even_b, s->even_b))
               : i == 3 ? vf_scale_add(POINT_A / 2, s->odd_a, vf_scale(POINT_B * 2, s->odd_b))
                        : vf_scale_add(0.25f, s->even_a, vf_scale(4, s->even_b));
  return i && i == count - 1 ? vf_add(y, s->last) : y;
}

/* One panel's share of the results. Planes and lines have `width` floats to a pixel. */
typedef struct {
  const winograd_params *p;
  void *const *buffers;
  ptrdiff_t output, columns, width;
  float *lines;
} winograd_panel;

KERNEL_INLINE int winograd_along_x_with(ptrdiff_t results, const winograd_panel *panel,
                                        const float *planes, ptrdiff_t count) {
  const winograd_params *p = panel->p;
  const ptrdiff_t width = panel->width, plane = winograd_plane(p->block, width);
  const ptrdiff_t points = winograd_points(p->y.taps);
  const ptrdiff_t line = winograd_line(p, width);
  vf zeros = vf_zero();
  for (ptrdiff_t i = 0; i < points; i++) {
    const float *from = planes + i * plane;
    float *to = panel->lines + i * line;
    for (ptrdiff_t tile = 0; tile < count; tile++, to += (results - 1) * width) {
      for (ptrdiff_t c = 0; c < width; c += LANES, from += LANES, to += LANES) {
        const point_sums s = point_sums_at(from, points * plane);
        const vf all = vf_add(result_of_points(0, results, &s), s.last);
        zeros = vf_add(zeros, vf_sub(all, all));
        UNROLL for (int j = 0; j < WINOGRAD_MOST_RESULTS; j++) {
          if (j >= 2 && j >= results) break;
          vf_store(to + j * width, result_of_points(j, results, &s));
        }
      }
    }
  }
  return vf_sum(zeros) == 0;
}

/* From the planes of `count` tiles to lines. False if any point is not finite. */
KERNEL_OUTLINE int winograd_along_x(const winograd_panel *panel, const float *planes,
                                    ptrdiff_t count) {
  const ptrdiff_t results = winograd_results(panel->p->x.taps);
  return KERNEL_SPECIALIZES && results == 4 ? winograd_along_x_with(4, panel, planes, count)
                                            : winograd_along_x_with(results, panel, planes, count);
}

/* The part of the result that a run has. It starts at `start`, and steps count floats. */
typedef struct {
  ptrdiff_t start, rows, columns, row_step, column_step;
} winograd_patch;

KERNEL_INLINE winograd_patch winograd_patch_of(const winograd_panel *panel, const tile_run *run) {
  const winograd_params *p = panel->p;
  const ptrdiff_t pixel = p->product.panels.columns, row = p->x.out * pixel;
  const winograd_patch patch = {
      (run->image * p->y.out + run->y) * row + run->x * pixel + panel->output,
      phase_count(&p->y, run->y, p->y.out, winograd_results(p->y.taps)),
      phase_count(&p->x, run->x, p->x.out, run->count * winograd_results(p->x.taps)),
      p->y.dilation * row, p->x.dilation * pixel};
  return patch;
}

KERNEL_INLINE void winograd_store(vf y, const float *addend, const float *gate, vf low, vf high,
                                  float *out, ptrdiff_t at, ptrdiff_t lanes) {
  if (addend) y = vf_add(y, vf_load_up_to(addend + at, lanes));
  y = gate ? vf_within(y, vf_load_up_to(gate + at, lanes), low, high) : vf_clamp(y, low, high);
  vf_store_up_to(out + at, y, lanes);
}

/* From lines to the result. With `results` of 1 the first line has finished sums. If `whole`, a
 * constant, the columns are whole vectors. */
KERNEL_INLINE void winograd_along_y_with(int whole, ptrdiff_t results, ptrdiff_t rows,
                                         const winograd_panel *panel, winograd_patch patch) {
  const float *bias = (const float *)panel->buffers[2], *addend = (const float *)panel->buffers[3];
  const float *gate = (const float *)panel->buffers[4], *from = panel->lines;
  float *out = (float *)panel->buffers[6];
  const ptrdiff_t width = panel->width, columns = panel->columns;
  const ptrdiff_t line = results > 1 ? winograd_line(panel->p, width) : 0;
  const vf low = vf_splat(panel->p->low), high = vf_splat(panel->p->high);
  if (bias) bias += panel->output;
  for (ptrdiff_t x = 0; x < patch.columns; x++, from += width, patch.start += patch.column_step) {
    for (ptrdiff_t c = 0; c < columns; c += LANES) {
      const ptrdiff_t lanes = whole ? LANES : columns - c;
      const vf shift = bias ? vf_load_up_to(bias + c, lanes) : vf_zero();
      const point_sums s = point_sums_at(from + c, line);
      vf y[WINOGRAD_MOST_RESULTS];
      UNROLL for (int i = 0; i < WINOGRAD_MOST_RESULTS; i++) y[i] =
          vf_add(results > 1 ? result_of_points(i, results, &s) : s.first, shift);
      if (whole) {
        UNROLL_FIRST(i, rows, WINOGRAD_MOST_RESULTS)
        winograd_store(y[i], addend, gate, low, high, out, patch.start + c + i * patch.row_step,
                       LANES);
      } else {
        for (ptrdiff_t i = 0; i < rows; i++)
          winograd_store(y[i], addend, gate, low, high, out, patch.start + c + i * patch.row_step,
                         lanes);
      }
    }
  }
}

KERNEL_OUTLINE void winograd_along_y(const winograd_panel *panel, const winograd_patch *patch,
                                     ptrdiff_t results) {
  const int whole = KERNEL_SPECIALIZES && panel->columns % LANES == 0;
  if (whole && results == 4 && patch->rows == 4)
    winograd_along_y_with(1, 4, 4, panel, *patch);
  else if (whole && results == 1 && patch->rows == 1)
    winograd_along_y_with(1, 1, 1, panel, *patch);
  else
    winograd_along_y_with(0, results, patch->rows, panel, *patch);
  for (ptrdiff_t i = 0; panel->p->activation.function && i < patch->rows; i++)
    activate_block(&panel->p->activation,
                   (float *)panel->buffers[6] + patch->start + i * patch->row_step, patch->columns,
                   panel->columns, patch->column_step);
}

/* The sum for one output of the pixel at (y, x), by the definition. */
KERNEL_INLINE float winograd_direct_sum(const winograd_panel *panel, ptrdiff_t image, ptrdiff_t y,
                                        ptrdiff_t x, ptrdiff_t output) {
  const winograd_params *p = panel->p;
  const ptrdiff_t inputs = p->product.panels.depth;
  const window_taps down = window_inside(&p->y, y), across = window_inside(&p->x, x);
  vf sum = vf_zero();
  for (ptrdiff_t i = down.first; i < down.end; i++) {
    for (ptrdiff_t j = across.first; j < across.end; j++) {
      const ptrdiff_t row = image * p->y.size + down.origin + i * p->y.dilation;
      const float *pixel = (const float *)panel->buffers[0] +
                           (row * p->x.size + across.origin + j * p->x.dilation) * inputs;
      const float *tap =
          (const float *)panel->buffers[5] + ((output * p->y.taps + i) * p->x.taps + j) * inputs;
      for (ptrdiff_t c = 0; c < inputs; c += LANES)
        sum = vf_fma(vf_load_up_to(pixel + c, inputs - c), vf_load_up_to(tap + c, inputs - c), sum);
    }
  }
  return vf_sum(sum);
}

KERNEL_OUTLINE void winograd_directly(const winograd_panel *panel, const tile_run *run,
                                      winograd_patch patch) {
  const winograd_params *p = panel->p;
  const ptrdiff_t rows = patch.rows;
  patch.rows = 1;
  for (ptrdiff_t i = 0; i < rows; i++, patch.start += patch.row_step) {
    for (ptrdiff_t j = 0; j < patch.columns; j++)
      for (ptrdiff_t c = 0; c < panel->columns; c++)
        panel->lines[j * panel->width + c] =
            winograd_direct_sum(panel, run->image, run->y + i * p->y.dilation,
                                run->x + j * p->x.dilation, panel->output + c);
    winograd_along_y(panel, &patch, 1);
  }
}

/* Once a run proves not to be finite, tiles go singly, so that a block's size changes no result. */
KERNEL_INLINE void winograd_finish(const winograd_panel *panel, const float *planes,
                                   ptrdiff_t first, ptrdiff_t end) {
  for (ptrdiff_t tile = first, singly = 0; tile < end;) {
    const tile_run run = tile_run_at(panel->p, tile, singly ? tile + 1 : end);
    const winograd_patch patch = winograd_patch_of(panel, &run);
    if (winograd_along_x(panel, planes + (tile - first) * panel->width, run.count) ||
        !panel->buffers[5]) {
      winograd_along_y(panel, &patch, winograd_results(panel->p->y.taps));
    } else if (singly) {
      winograd_directly(panel, &run, patch);
    } else {
      singly = 1;
      continue;
    }
    tile += run.count;
  }
}

/* The transforms would wait for memory, so the products fetch a tile's share for them meanwhile. */
KERNEL_INLINE void winograd_prefetch(const winograd_params *p, void *const *buffers,
                                     ptrdiff_t tile) {
  const panel_layout *panels = &p->product.panels;
  const tile_run at = tile_run_at(p, tile, 0);
  prefetch_tile(buffers[0], p->y.size, p->x.size, panels->depth,
                tile_run_at(p, tile + p->block, 0));
  prefetch_tile(buffers[3], p->y.out, p->x.out, panels->columns, at);
  prefetch_tile(buffers[4], p->y.out, p->x.out, panels->columns, at);
  prefetch_tile(buffers[6], p->y.out, p->x.out, panels->columns, at);
}

KERNEL_INLINE int winograd_kernel(const winograd_params *p, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end) {
  product_layout g = p->product;
  const ptrdiff_t panels = g.panels.panels, inputs = g.panels.depth;
  const ptrdiff_t points = winograd_points(p->y.taps) * WINOGRAD_POINTS;
  const ptrdiff_t plane = winograd_plane(p->block, inputs);
  float *pixels = (float *)scratch, *results = pixels + points * plane;
  float *lines = results + points * winograd_plane(p->block, panel_start(&g.panels, 1));
  for (ptrdiff_t block = row_of_item(begin, panels); block * panels < end; block++) {
    const item_span span = items_in_row(block, panels, begin, end);
    const ptrdiff_t first = block * p->block, count = smaller(p->block, p->tiles - first);
    transform_block(p, (const float *)buffers[0], first, first + count, inputs, pixels, lines);
    for (ptrdiff_t index = span.first; index < span.end; index++) {
      const ptrdiff_t output = panel_start(&g.panels, index);
      const int vectors = panel_vectors(&g.panels, index);
      const ptrdiff_t width = (ptrdiff_t)vectors * LANES;
      panel_cursor at = {pixels,  (const float *)buffers[1] + output * (inputs + 1) * points,
                         NULL,    results,
                         vectors, width,
                         0};
      g.c_stride = (int32_t)width;
      for (ptrdiff_t point = 0; point < points; point++) {
        if (p->prefetches && index == span.first && point < count)
          winograd_prefetch(p, buffers, first + point);
        tiles_run(&g, &at, count);
        at.a += plane;
        at.panel += (inputs + 1) * width;
        at.c += winograd_plane(p->block, width);
      }
      const winograd_panel panel = {
          p, buffers, output, smaller(width, g.panels.columns - output), width, lines};
      winograd_finish(&panel, results, first, first + count);
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(winograd, winograd_params);
