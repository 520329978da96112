#include "inputs/pixels.h"

#include <string.h>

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

static bool is_channel_count(int64_t size) { return size == 1 || size == 3 || size == 4; }

bool find_image_layout(const inlay_tensor *tensor, image_layout *layout) {
  enum { MAX_SIDE = 1 << 14 };
  number_kind kind = kind_of(inlay_tensor_type(tensor));
  if (kind == KIND_BOOL || kind == KIND_STRING || kind == KIND_COMPLEX) return false;
  array_shape shape = shape_of_tensor(tensor);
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

const pixel_scale *default_pixel_scale(inlay_type type) {
  if (kind_of(type) == KIND_FLOAT) return &scales[UNIT_SCALE];
  return type == INLAY_INT8 ? &signed_byte_scale : &scales[BYTE_SCALE];
}

bool make_pixel_levels(inlay_type type, const pixel_scale *scale, const char *where,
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

void store_pixels(image picture, bool channels_first, const array *levels, char *elements) {
  size_t size = inlay_type_size(levels->type), channels = (size_t)picture.channels;
  size_t area = (size_t)picture.width * (size_t)picture.height;
  for (size_t pixel = 0; pixel < area; pixel++) {
    for (size_t channel = 0; channel < channels; channel++) {
      size_t from = pixel * channels + channel, to = channels_first ? channel * area + pixel : from;
      memcpy(elements + to * size, levels->data + picture.pixels[from] * size, size);
    }
  }
}

array_shape shape_for_image(const inlay_tensor *tensor, image_layout layout, image picture) {
  array_shape shape = shape_of_tensor(tensor);
  for (int axis = 0; axis < layout.height_axis - layout.channels_first; axis++)
    shape.sizes[axis] = 1;
  if (inlay_tensor_axis_is_free(tensor, layout.height_axis))
    shape.sizes[layout.height_axis] = picture.height;
  if (inlay_tensor_axis_is_free(tensor, layout.height_axis + 1))
    shape.sizes[layout.height_axis + 1] = picture.width;
  return shape;
}
