/* Bilinear resizing of quantized images. */
#include "kernels/quantized.h"
#include "ops/quantized.h"
#include "plan/planner.h"

static void bilinear_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[0];
  if (!inlay_type_is_narrow(x->form.type)) inlay_expect_type(b, x, INLAY_INT8, "image");
  inlay_infer_resize(b, x, node->attrs, output);
}

/* TensorFlow Lite places signed pixels in 1024ths, and uint8 ones as it does floats. */
static bilinear_tap tap_at(const inlay_value *x, const inlay_resizing *resizing, int axis,
                           int64_t position) {
  resize_axis a = inlay_resize_axis(x, resizing, axis);
  if (x->form.type == INLAY_UINT8) {
    resize_taps taps = resize_taps_at(&a, position);
    return (bilinear_tap){taps.low, taps.high, taps.share};
  }
  int64_t ends = resizing->align_corners && a.out > 1;
  int64_t step = (1024 * (a.size - ends) + (a.out - ends) / 2) / (a.out - ends);
  int64_t at = inlay_clip(position * step + (resizing->half_pixel_centers ? step / 2 - 512 : 0), 0,
                          1024 * ((int64_t)a.size - 1));
  return (bilinear_tap){at / 1024, inlay_divide_up(at, 1024), (float)(at % 1024) / 1024};
}

static void bilinear_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_resizing *resizing = node->attrs;
  inlay_value *x = node->inputs[0];
  bilinear_narrow_params p = {x->form.type,      inlay_dim(x, 1),   inlay_dim(x, 2),
                              resizing->size[0], resizing->size[1], inlay_dim(x, 3)};
  size_t count = (size_t)p.out_height + p.out_width;
  inlay_place place;
  bilinear_tap *taps = inlay_plan_fits(planner, (double)count * sizeof *taps)
                           ? inlay_plan_constant(planner, count * sizeof *taps, &place)
                           : NULL;
  if (!taps) return;
  for (int axis = 0; axis < 2; axis++)
    for (int64_t i = 0; i < resizing->size[axis]; i++) *taps++ = tap_at(x, resizing, axis, i);
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_bilinear_narrow, &p, inlay_dim(x, 0) * p.out_height,
                                INLAY_PLACES(inlay_place_of(planner, x), place,
                                             inlay_place_of(planner, node->outputs[0]))});
}

static const inlay_op bilinear_op = {
    .name = "bilinear_narrow", .infer = bilinear_infer, .lower = bilinear_lower};

inlay_value *inlay_quantized_bilinear(inlay_builder *b, inlay_value *x, inlay_resizing resizing) {
  return INLAY_APPLY(b, bilinear_op, resizing, x);
}
