/* How an image's pixels become a tensor's elements. */
#ifndef CLI_INPUTS_PIXELS_H
#define CLI_INPUTS_PIXELS_H

#include "arrays/image.h"
#include "inputs/feed.h"

/* Which axes of a tensor hold what. The width's axis follows the height's. */
typedef struct image_layout {
  int height_axis;
  int channels;
  bool channels_first;
} image_layout;

/* False, with no report, for a tensor that cannot be an image. */
bool find_image_layout(const inlay_tensor *tensor, image_layout *layout);

/* One image: the batch is 1, and a side that the model leaves unset is the image's own. */
array_shape shape_for_image(const inlay_tensor *tensor, image_layout layout, image picture);

const pixel_scale *default_pixel_scale(inlay_type type);

/* The element that each of the 256 levels becomes. */
bool make_pixel_levels(inlay_type type, const pixel_scale *scale, const char *where, array *levels);

void store_pixels(image picture, bool channels_first, const array *levels, char *elements);

#endif
