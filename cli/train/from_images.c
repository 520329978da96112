/* Fields from a folder that has a folder of PNG or JPEG images for each class. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "arrays/quantized.h"
#include "arrays/strings.h"
#include "arrays/tensor_text.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"
#include "inputs/pixels.h"
#include "train/fields.h"

/* Also ends a loop of links. */
enum { MAX_DEPTH = 4 };

typedef struct image_files {
  text_list paths, classes; /* One of each for an image. */
  size_t other_count;
} image_files;

/* Archives from macOS bring a folder that is no class. */
static int is_visible(const struct dirent *entry) {
  return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

static bool is_image(const char *path) {
  return has_extension(path, ".png") || has_extension(path, ".jpg") || has_extension(path, ".jpeg");
}

/* In the order of the names' bytes, since the command sets no locale. */
static bool list_images(const char *folder, const char *class, int depth, image_files *files) {
  if (depth > MAX_DEPTH)
    return FAIL("%s lies over %d folders deep; move its images up", folder, MAX_DEPTH);
  struct dirent **entries;
  int count = scandir(folder, &entries, is_visible, alphasort);
  if (count < 0) return FAIL("cannot read %s: %s", folder, strerror(errno));
  bool ok = true;
  for (int i = 0; i < count; i++) {
    const char *path = format("%s/%s", folder, entries[i]->d_name);
    size_t before = files->paths.count;
    if (is_folder(path)) {
      ok = ok && list_images(path, class ? class : file_name_of(path), depth + 1, files);
      /* Leaving it out would renumber the classes after it. */
      if (ok && !class && files->paths.count == before)
        ok = FAIL("%s has no PNG or JPEG image; add some, or remove the folder", path);
    } else if (class && is_image(path)) {
      text_list_add(&files->paths, path);
      text_list_add(&files->classes, class);
    } else {
      files->other_count++;
    }
    free(entries[i]);
  }
  free((void *)entries);
  return ok;
}

/* As for inlay run: with no scale and no --quantize, a quantized input stores the pixels. */
static bool choose_levels(const char *path, const image_request *images, array *levels) {
  bool is_real = inlay_tensor_quantization(images->input) && (images->scale || images->quantize);
  inlay_type type = is_real ? INLAY_FLOAT32 : inlay_tensor_type(images->input);
  const char *where = format("%s: input \"%s\"", path, inlay_tensor_name(images->input));
  return make_pixel_levels(type, images->scale ? images->scale : default_pixel_scale(type), where,
                           levels) &&
         (!is_real || array_quantize(images->input, levels, where));
}

/* Images stay as bytes, which takes a quarter of the memory that floats would. */
static bool decode(text_list paths, const inlay_tensor *input, image_layout layout, array *values) {
  array same;
  array_shape shape = {0};
  if (!make_pixel_levels(INLAY_UINT8, default_pixel_scale(INLAY_UINT8), "", &same)) return false;
  for (size_t i = 0; i < paths.count; i++) {
    image picture;
    if (!image_read(paths.items[i], layout.channels, &picture)) return false;
    if (i == 0) {
      shape = shape_for_image(input, layout, picture);
      *values = array_create(INLAY_UINT8, shape_of_series(paths.count, shape_of_sample(shape)));
    }
    const int64_t *sides = shape.sizes + layout.height_axis;
    picture = image_resize(picture, (int)sides[1], (int)sides[0]);
    store_pixels(picture, layout.channels_first, &same, values->data + i * shape_count(shape));
    release(picture.pixels);
  }
  return true;
}

static bool find_batched_layout(const inlay_tensor *input, image_layout *layout) {
  /* [batch, height, width] is grey. */
  if (inlay_tensor_rank(input) == 3 && kind_of(inlay_tensor_type(input)) == KIND_FLOAT) {
    *layout = (image_layout){.height_axis = 1, .channels = 1};
    return inlay_tensor_count(input) > 0;
  }
  return inlay_tensor_rank(input) == 4 && find_image_layout(input, layout);
}

bool read_image_fields(const char *path, const image_request *images, field_list *fields) {
  image_layout layout;
  if (!images->input || !find_batched_layout(images->input, &layout))
    return FAIL(
        "%s is a folder, but the model's first input, %s, is not [batch, height, width, 1, 3 or "
        "4]; give arrays or CSV",
        path, images->input ? type_and_shape_text(images->input) : "none");
  image_files files = {0};
  if (!list_images(path, NULL, 0, &files)) return false;
  if (!files.paths.count)
    return FAIL("%s has no folders; put each class's images in one, as in %s/cat/1.png", path,
                path);
  if (files.other_count)
    WARN("%s: ignored %zu file%s; only PNG and JPEG images in a class's folder count", path,
         files.other_count, plural(files.other_count));

  field x = {.name = "x", .path = path}, y = {.name = "y", .path = path};
  if (!choose_levels(path, images, &x.levels) ||
      !decode(files.paths, images->input, layout, &x.values))
    return false;
  y.values = array_create(INLAY_STRING, (array_shape){1, {(int64_t)files.paths.count}});
  for (size_t i = 0; i < files.paths.count; i++)
    array_set_string(&y.values, i, files.classes.items[i], strlen(files.classes.items[i]));
  add_field(fields, x);
  add_field(fields, y);
  return true;
}
