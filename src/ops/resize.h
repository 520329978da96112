/* Resizing images, stored as [image, y, x, channel]. */
#ifndef INLAY_OPS_RESIZE_H
#define INLAY_OPS_RESIZE_H

#include "graph/builder.h"
#include "kernels/image.h"

typedef struct inlay_resizing {
  int64_t size[2]; /* Height and width. */
  bool align_corners, half_pixel_centers;
} inlay_resizing;

/* Of floats. */
inlay_value *inlay_resize_bilinear(inlay_builder *b, inlay_value *x, inlay_resizing resizing);

/* Of any type. */
inlay_value *inlay_resize_nearest(inlay_builder *b, inlay_value *x, inlay_resizing resizing);

/* For the ops themselves. Axis 0 is y. */
bool inlay_infer_resize(inlay_builder *b, const inlay_value *x, const inlay_resizing *resizing,
                        inlay_form *output);
resize_axis inlay_resize_axis(const inlay_value *x, const inlay_resizing *resizing, int axis);

#endif
