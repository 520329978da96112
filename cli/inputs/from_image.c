/* An input from a PNG or JPEG file. */
#include "base/report.h"
#include "inputs/pixels.h"
#include "inputs/sources.h"

bool read_image_input(feed *inputs, const char *path, int input) {
  if (input == NO_INPUT) input = require_sole_input(inputs, path);
  if (input == NO_INPUT) return false;
  const inlay_tensor *tensor = input_tensor(inputs, input);
  inlay_type type = input_type(inputs, input);
  image_layout layout;
  if (!find_image_layout(tensor, &layout))
    return FAIL("%s: the input %s is not an image, which is [1, height, width, 1, 3 or 4]", path,
                input_summary(inputs, input));

  /* A chosen scale is of the real values. Without one or --quantize, the pixels are the stored
   * integers. */
  const pixel_scale *chosen = inputs->settings->scale,
                    *scale = chosen ? chosen : default_pixel_scale(type);
  bool is_real = inlay_tensor_quantization(tensor) && (chosen || inputs->settings->quantize);
  if (is_real) type = INLAY_FLOAT32;
  const char *where = format("%s: %s", path, input_label(inputs, input));
  array levels;
  image original;
  if (!make_pixel_levels(type, scale, where, &levels) ||
      !image_read(path, layout.channels, &original))
    return false;

  array values = array_create(type, shape_for_image(tensor, layout, original));
  const int64_t *sides = values.shape.sizes + layout.height_axis;
  image picture = image_resize(original, (int)sides[1], (int)sides[0]);
  store_pixels(picture, layout.channels_first, &levels, values.data);

  bool was_resized = picture.width != original.width || picture.height != original.height;
  report("%s: %dx%d%s, %s, pixels as %s%s", path, original.width, original.height,
         was_resized ? format(" resized to %dx%d", picture.width, picture.height) : "",
         layout.channels == 1   ? "grey"
         : layout.channels == 3 ? "RGB"
                                : "RGBA",
         scale->name,
         is_real  ? ", quantized"
         : chosen ? ""
                  : " (change with --scale)");
  return give_input(inputs, input,
                    (given_input){.source = path, .values = values, .is_real = is_real});
}
