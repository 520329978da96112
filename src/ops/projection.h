/* Rotating, zooming and shearing float images, stored as [image, y, x, channel]. */
#ifndef INLAY_OPS_PROJECTION_H
#define INLAY_OPS_PROJECTION_H

#include "graph/builder.h"

/* What lies beyond an image's edges. */
typedef enum { BEYOND_FILLER, BEYOND_EDGE, BEYOND_REFLECTION, BEYOND_REPEAT } inlay_beyond;

typedef struct inlay_projection {
  int64_t size[2]; /* The result's height and width. */
  bool bilinear;   /* Otherwise it takes the nearest pixel. */
  inlay_beyond beyond;
} inlay_projection;

/* `transforms` has one row of 8 for all the images, or one for each. Pixel (x, y) comes from
 * (t0 x + t1 y + t2, t3 x + t4 y + t5) / (t6 x + t7 y + 1). `filler` is a scalar. */
inlay_value *inlay_project(inlay_builder *b, inlay_value *images, inlay_value *transforms,
                           inlay_value *filler, inlay_projection p);

#endif
