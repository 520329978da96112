#include "arrays/image.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

enum { MAX_MEGAPIXELS = 250 };

static size_t image_bytes(image picture) {
  return (size_t)picture.width * (size_t)picture.height * (size_t)picture.channels;
}

bool image_read(const char *path, int channels, image *picture) {
  size_t size;
  stbi_uc *bytes = (stbi_uc *)read_file(path, &size);
  if (!bytes) return false;
  int width, height, stored_channels;
  if (size > INT_MAX || !stbi_info_from_memory(bytes, (int)size, &width, &height, &stored_channels))
    return FAIL("%s: damaged, or not a PNG or JPEG image", path);
  if (width < 1 || height < 1 || (double)width * height > MAX_MEGAPIXELS * 1e6)
    return FAIL("%s: the image is %dx%d; inlay reads from 1 pixel to %d million", path, width,
                height, MAX_MEGAPIXELS);

  stbi_uc *pixels =
      stbi_load_from_memory(bytes, (int)size, &width, &height, &stored_channels, channels);
  release(bytes);
  if (!pixels) return FAIL("%s: the image is damaged or cut short; save it again", path);
  *picture = (image){width, height, channels, NULL};
  picture->pixels = memcpy(allocate(image_bytes(*picture), 1), pixels, image_bytes(*picture));
  stbi_image_free(pixels);
  return true;
}

image image_resize(image picture, int width, int height) {
  /* The filter would blur even at the same size. */
  if (width == picture.width && height == picture.height) return picture;
  image resized = {width, height, picture.channels, NULL};
  resized.pixels = allocate(image_bytes(resized), 1);
  if (!stbir_resize_uint8(picture.pixels, picture.width, picture.height, 0, resized.pixels, width,
                          height, 0, picture.channels))
    exit_out_of_memory();
  release(picture.pixels);
  return resized;
}
