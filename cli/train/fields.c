#include "train/fields.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arrays/npy.h"
#include "arrays/npz.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

bool is_folder(const char *path) {
  struct stat found;
  return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

void add_field(field_list *fields, field added) {
  fields->items = reserve(fields->items, fields->count + 1, sizeof *fields->items);
  fields->items[fields->count++] = added;
}

const char *path_of_source(const char *source) {
  const char *equals = strchr(source, '=');
  return equals && access(source, F_OK) != 0 ? equals + 1 : source;
}

static bool read_npy_field(const char *path, field_list *fields) {
  const char *file = file_name_of(path);
  field added = {format("%.*s", (int)(strlen(file) - strlen(".npy")), file), path,
                 .is_mapped = true};
  if (!npy_map(path, &added.values)) return false;
  add_field(fields, added);
  return true;
}

static bool read_npz_fields(const char *path, field_list *fields) {
  named_array *arrays;
  size_t count;
  if (!npz_read(path, &arrays, &count)) return false;
  /* numpy.savez() calls the arrays that it gets by position arr_0, arr_1 and so on. */
  for (size_t i = 0; i < count; i++)
    add_field(fields, (field){arrays[i].name, path, strncmp(arrays[i].name, "arr_", 4) == 0,
                              .values = arrays[i].values});
  return count || FAIL("%s holds no arrays", path);
}

static bool read_path(const char *path, const image_request *images, field_list *fields) {
  if (is_folder(path)) return read_image_fields(path, images, fields);
  if (has_extension(path, ".npz")) return read_npz_fields(path, fields);
  if (has_extension(path, ".npy")) return read_npy_field(path, fields);
  if (has_extension(path, ".csv") || has_extension(path, ".tsv"))
    return read_table_fields(path, fields);
  return FAIL("%s is not a folder of images, and its name does not end in .npz, .npy, .csv or .tsv",
              path);
}

bool read_fields(const char *source, const image_request *images, field_list *fields) {
  const char *path = path_of_source(source);
  if (path == source) return read_path(path, images, fields);
  field_list parts = {0};
  if (!read_path(path, images, &parts)) return false;
  field whole = parts.items[0];
  if (parts.count > 1 && !whole.cells)
    return FAIL("%s holds %zu arrays, so it cannot take one name; give the file alone", path,
                parts.count);
  for (size_t i = 1; i < parts.count; i++)
    if (!join_columns(&whole, &parts.items[i])) return false;
  whole.name = format("%.*s", (int)(path - 1 - source), source);
  whole.is_nameless = false;
  add_field(fields, whole);
  return true;
}
