#include "kernels/vector/block.h"
#include "kernels/vector/transforms.h"

/* Three taps to six points. It fuses nothing, so that every instruction set gives the same bits. */
KERNEL_INLINE void transform_taps(const vf *taps, vf *points) {
  const vf even[] = {vf_scale(SHARE_A, vf_add(taps[0], vf_scale(0.5f, taps[2]))),
                     vf_scale(SHARE_B, vf_add(taps[0], vf_scale(2, taps[2])))};
  const vf odd[] = {vf_scale(SHARE_A * POINT_A, taps[1]), vf_scale(SHARE_B * POINT_B, taps[1])};
  points[0] = taps[0];
  UNROLL for (int i = 0; i < 2; i++) {
    points[2 * i + 1] = vf_add(even[i], odd[i]);
    points[2 * i + 2] = vf_sub(even[i], odd[i]);
  }
  points[5] = taps[2];
}

/* The nine taps are `step` floats apart. */
KERNEL_INLINE void transform_filter(const float *filter, ptrdiff_t step, float *planes,
                                    ptrdiff_t plane) {
  vf rows[3][6], taps[3], points[6];
  UNROLL for (int i = 0; i < 3; i++) {
    UNROLL for (int j = 0; j < 3; j++) taps[j] = vf_load(filter + (i * 3 + j) * step);
    transform_taps(taps, rows[i]);
  }
  UNROLL for (int j = 0; j < 6; j++) {
    UNROLL for (int i = 0; i < 3; i++) taps[i] = rows[i][j];
    transform_taps(taps, points);
    UNROLL for (int i = 0; i < 6; i++, planes += plane) vf_store(planes, points[i]);
  }
}

KERNEL_INLINE int winograd_filter_kernel(const winograd_filter_params *p, void *const *buffers,
                                         void *scratch, ptrdiff_t begin, ptrdiff_t end) {
  (void)scratch;
  const ptrdiff_t inputs = p->inputs, outputs = p->outputs;
  const float *filter = (const float *)buffers[0];
  float turned[LANES * 9 * LANES];
  for (ptrdiff_t input = begin * WINOGRAD_CHANNELS; input < end * WINOGRAD_CHANNELS;
       input += LANES) {
    for (ptrdiff_t output = 0; output < outputs; output += LANES) {
      for (ptrdiff_t tap = 0; tap < 9 && !p->backward; tap++)
        block_transpose(filter + (output * 9 + tap) * inputs + input, 9 * inputs, LANES, LANES,
                        turned + tap * LANES, (ptrdiff_t)9 * LANES, LANES);
      for (ptrdiff_t i = 0; i < LANES; i++)
        transform_filter(p->backward ? filter + ((input + i) * 9 + 8) * outputs + output
                                     : turned + i * 9 * LANES,
                         p->backward ? -outputs : LANES,
                         (float *)buffers[1] + (input + i) * outputs + output,
                         winograd_plane(inputs, outputs));
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(winograd_filter, winograd_filter_params);
