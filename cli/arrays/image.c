#include "arrays/image.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

enum { MAX_MEGAPIXELS = 250, MAX_SURPLUS_MIB = 64 };

static size_t image_bytes(image picture) {
  return (size_t)picture.width * (size_t)picture.height * (size_t)picture.channels;
}

static size_t big_endian(const stbi_uc *at) {
  return (size_t)at[0] << 24 | (size_t)at[1] << 16 | (size_t)at[2] << 8 | at[3];
}

/* stb unpacks a PNG's whole stream, however few pixels the header states. So one that could unpack
 * to much more than they need is first tried in a buffer of fixed size. */
static bool unpacks_within_limit(const stbi_uc *bytes, size_t size, int width, int height,
                                 int channels) {
  enum { SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12, DEFLATE_MOST_GROWTH = 1032 };
  /* A sample has up to two bytes. Each row, of each pass if it is interlaced, has one more. */
  size_t limit = ((size_t)width * channels + 2) * height * 2 + ((size_t)MAX_SURPLUS_MIB << 20);
  if (size <= limit / DEFLATE_MOST_GROWTH || memcmp(bytes, "\x89PNG", 4) != 0) return true;
  char *stream = allocate(size, 1);
  size_t length = 0;
  bool is_apples = false;
  for (size_t at = SIGNATURE_BYTES, chunk;
       at + 8 <= size && (chunk = big_endian(bytes + at)) <= size - at - 8;
       at += chunk + CHUNK_FRAME_BYTES) {
    if (memcmp(bytes + at + 4, "IEND", 4) == 0) break;
    is_apples |= memcmp(bytes + at + 4, "CgBI", 4) == 0;
    if (memcmp(bytes + at + 4, "IDAT", 4) != 0) continue;
    memcpy(stream + length, bytes + at + 8, chunk);
    length += chunk;
  }
  if (limit > INT_MAX) limit = INT_MAX;
  char *unpacked = allocate(limit, 1);
  int got = (is_apples ? stbi_zlib_decode_noheader_buffer : stbi_zlib_decode_buffer)(
      unpacked, (int)limit, stream, (int)length);
  release(unpacked);
  release(stream);
  return got >= 0;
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
  if (!unpacks_within_limit(bytes, size, width, height, stored_channels))
    return FAIL(
        "%s: the image is damaged, or unpacks to over the limit of %d MiB more than its %dx%d "
        "pixels need; save it again",
        path, MAX_SURPLUS_MIB, width, height);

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
