/* Resizing float images, stored as [image, y, x, channel], by filters other than the bilinear. */
#ifndef INLAY_OPS_RESAMPLE_H
#define INLAY_OPS_RESAMPLE_H

#include "ops/resize.h"

inlay_value *inlay_resize_bicubic(inlay_builder *b, inlay_value *x, inlay_resizing resizing);

/* Each pixel is the mean of the area that it covers. */
inlay_value *inlay_resize_area(inlay_builder *b, inlay_value *x, inlay_resizing resizing);

/* For y and then x, result = source * scale + shift. */
typedef struct inlay_warp {
  int64_t size[2];
  float scale[2], shift[2];
  const char *filter; /* As tf.image.scale_and_translate names it. */
  bool antialias;     /* The filter widens where the image shrinks. */
} inlay_warp;
inlay_value *inlay_scale_image(inlay_builder *b, inlay_value *x, const inlay_warp *warp);

#endif
