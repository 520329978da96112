/* PNG and JPEG files. */
#ifndef CLI_ARRAYS_IMAGE_H
#define CLI_ARRAYS_IMAGE_H

#include <stdbool.h>

typedef struct image {
  int width, height, channels;
  unsigned char *pixels; /* [height][width][channels] */
} image;

/* Converts to grey, RGB or RGBA, for 1, 3 or 4 `channels`. */
bool image_read(const char *path, int channels, image *picture);

/* Stretches to the size; nothing is cropped. */
image image_resize(image picture, int width, int height);

#endif
