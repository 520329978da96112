#include "formats/foreign.h"

#include <string.h>

#include "base/limits.h"

#define LFS_START "version https://git-lfs"

static bool starts_with(const void *data, size_t bytes, const char *start) {
  return bytes >= strlen(start) && memcmp(data, start, strlen(start)) == 0;
}

bool inlay_is_lfs_pointer(const void *data, size_t bytes) {
  return starts_with(data, bytes, LFS_START);
}

const char *inlay_describe_foreign(const void *data, size_t bytes) {
  static const struct {
    const char *start, *description;
  } known[] = {
      {LFS_START, "a Git LFS pointer; run `git lfs pull` to get its contents"},
      {"PK\3\4",
       "a zip archive; if it is a .keras file, export it in Python with: " INLAY_KERAS_EXPORT(
           "model.keras") "; otherwise unpack it"},
      {"\211HDF", "an HDF5 file; if Keras saved it, export it in Python with: " INLAY_KERAS_EXPORT(
                      "model.h5")},
      {"\37\213\10", "compressed with gzip; unpack it first"},
  };
  if (!bytes) return "empty; copy or convert it again";
  for (size_t i = 0; i < INLAY_COUNT(known); i++)
    if (starts_with(data, bytes, known[i].start)) return known[i].description;
  return NULL;
}
