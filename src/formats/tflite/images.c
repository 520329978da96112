/* Builtins that resize or normalize images. */
#include "formats/tflite/rows.h"
#include "ops/normalize.h"
#include "ops/resize.h"

inlay_resizing inlay_tflite_resizing(const tflite_op *op, int slot) {
  inlay_resizing resizing = {.align_corners = fb_bool(op->options, slot),
                             .half_pixel_centers = fb_bool(op->options, slot + 1)};
  inlay_expect_shape(op->b, inlay_known_integers(op->site, 1, resizing.size, 2) == 2,
                     "its size must be a height and a width");
  return resizing;
}

static inlay_value *resize_bilinear(const tflite_op *op) {
  return inlay_resize_bilinear(op->b, op->in[0], inlay_tflite_resizing(op, 2));
}

static inlay_value *resize_nearest(const tflite_op *op) {
  return inlay_resize_nearest(op->b, op->in[0], inlay_tflite_resizing(op, 0));
}

static inlay_value *l2_normalize(const tflite_op *op) {
  return inlay_tflite_activate(op, 0, inlay_l2_normalize(op->b, op->in[0], 1e-6f));
}

static inlay_value *normalize_locally(const tflite_op *op) {
  return inlay_normalize_locally(
      op->b, op->in[0],
      (inlay_local_response){fb_int(op->options, 0), inlay_fb_float(op->options, 1),
                             inlay_fb_float(op->options, 2), inlay_fb_float(op->options, 3)});
}

const tflite_row inlay_tflite_image_rows[] = {
    {"L2_NORMALIZATION", l2_normalize, 0, 12, 1, 0, 1, 0},
    {"LOCAL_RESPONSE_NORMALIZATION", normalize_locally, 0, 13, 1, 0, 1, 0},
    {"RESIZE_BILINEAR", resize_bilinear, 0, 15, 2, 0, 1, 0},
    {"RESIZE_NEAREST_NEIGHBOR", resize_nearest, 0, 74, 2, 0, 1, TFLITE_MOVES},
    {0},
};
