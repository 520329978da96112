/* An input from a PNG or JPEG file. */
#include <string.h>

#include "arrays/image.h"
#include "base/report.h"
#include "inputs/sources.h"

enum { UNIT_SCALE, CENTERED_SCALE, BYTE_SCALE, SCALE_COUNT };
static const pixel_scale scales[SCALE_COUNT] = {
    {"0..1", 0, 1}, {"-1..1", -1, 1}, {"0..255", 0, 255}};
static const pixel_scale signed_byte_scale = {"-128..127", -128, 127};

const char *parse_pixel_scale(const char *text, void *field) {
  for (int i = 0; i < SCALE_COUNT; i++) {
    if (strcmp(text, scales[i].name) != 0) continue;
    *(const pixel_scale **)field = &scales[i];
    return NULL;
  }
  return "0..1, -1..1 or 0..255";
}

/* Which axes of a tensor hold what. The width's axis follows the height's. */
typedef struct image_layout {
  int height_axis;
  int channels;
  bool channels_first;
} image_layout;

static bool is_channel_count(int64_t size) { return size == 1 || size == 3 || size == 4; }

static bool find_layout(array_shape shape, image_layout *layout) {
  enum { MAX_SIDE = 1 << 14 };
  int last = shape.rank - 1;
  if (shape.rank >= 3 && is_channel_count(shape.sizes[last])) {
    *layout = (image_layout){last - 2, (int)shape.sizes[last], false};
  } else if (shape.rank >= 3 && is_channel_count(shape.sizes[last - 2])) {
    *layout = (image_layout){last - 1, (int)shape.sizes[last - 2], true};
  } else if (shape.rank == 2 && shape.sizes[0] > 1) {
    *layout = (image_layout){0, 1, false};
  } else {
    return false;
  }
  int64_t height = shape.sizes[layout->height_axis], width = shape.sizes[layout->height_axis + 1];
  return height >= 1 && height <= MAX_SIDE && width >= 1 && width <= MAX_SIDE;
}

static const pixel_scale *default_scale(inlay_type type) {
  if (kind_of(type) == KIND_FLOAT) return &scales[UNIT_SCALE];
  return type == INLAY_INT8 ? &signed_byte_scale : &scales[BYTE_SCALE];
}

/* The element that each of the 256 levels becomes. */
static bool make_levels(inlay_type type, const pixel_scale *scale, const char *where,
                        array *levels) {
  if (kind_of(type) != KIND_FLOAT && scale->white - scale->black != 255)
    return FAIL("%s holds integers, so its pixels cannot be %s; leave --scale out", where,
                scale->name);
  *levels = array_create(type, (array_shape){1, {256}});
  for (size_t level = 0; level < 256; level++) {
    double value = scale->black + (scale->white - scale->black) * (double)level / 255;
    if (!array_set(levels, level, number_of_real(value), where)) return false;
  }
  return true;
}

static void store_pixels(image picture, bool channels_first, const array *levels, array *values) {
  size_t size = inlay_type_size(values->type), channels = (size_t)picture.channels;
  size_t area = (size_t)picture.width * (size_t)picture.height;
  for (size_t pixel = 0; pixel < area; pixel++) {
    for (size_t channel = 0; channel < channels; channel++) {
      size_t from = pixel * channels + channel, to = channels_first ? channel * area + pixel : from;
      memcpy(values->data + to * size, levels->data + picture.pixels[from] * size, size);
    }
  }
}

/* One image: the batch is 1, and a side that the model leaves unset is the image's own. */
static array_shape shape_for(const inlay_tensor *tensor, image_layout layout, image picture) {
  array_shape shape = shape_of_tensor(tensor);
  for (int axis = 0; axis < layout.height_axis - layout.channels_first; axis++)
    shape.sizes[axis] = 1;
  if (inlay_tensor_axis_is_free(tensor, layout.height_axis))
    shape.sizes[layout.height_axis] = picture.height;
  if (inlay_tensor_axis_is_free(tensor, layout.height_axis + 1))
    shape.sizes[layout.height_axis + 1] = picture.width;
  return shape;
}

bool read_image_input(feed *inputs, const char *path, int input) {
  if (input == NO_INPUT) input = require_sole_input(inputs, path);
  if (input == NO_INPUT) return false;
  const inlay_tensor *tensor = input_tensor(inputs, input);
  inlay_type type = input_type(inputs, input);
  image_layout layout;
  if (type == INLAY_BOOL || type == INLAY_STRING || kind_of(type) == KIND_COMPLEX ||
      !find_layout(shape_of_tensor(tensor), &layout))
    return FAIL("%s: the input %s is not an image, which is [1, height, width, 1, 3 or 4]", path,
                input_summary(inputs, input));

  /* A chosen scale is of the real values. Without one or --quantize, the pixels are the stored
   * integers. */
  const pixel_scale *chosen = inputs->settings->scale,
                    *scale = chosen ? chosen : default_scale(type);
  bool is_real = inlay_tensor_quantization(tensor) && (chosen || inputs->settings->quantize);
  if (is_real) type = INLAY_FLOAT32;
  const char *where = format("%s: %s", path, input_label(inputs, input));
  array levels;
  image original;
  if (!make_levels(type, scale, where, &levels) || !image_read(path, layout.channels, &original))
    return false;

  array values = array_create(type, shape_for(tensor, layout, original));
  const int64_t *sides = values.shape.sizes + layout.height_axis;
  image picture = image_resize(original, (int)sides[1], (int)sides[0]);
  store_pixels(picture, layout.channels_first, &levels, &values);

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
