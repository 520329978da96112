#include "arrays/npz.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "arrays/npy.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

static const char *open_error_text(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const char *text = format("%s", zip_error_strerror(&error));
  zip_error_fini(&error);
  return text;
}

/* The header comes first, so that an entry which is no array of this size is never unpacked. */
static char *unpack(zip_file_t *file, size_t size, const char *where) {
  size_t start = size < NPY_MAX_HEADER_BYTES ? size : NPY_MAX_HEADER_BYTES;
  char head[NPY_MAX_HEADER_BYTES], excess;
  if (zip_fread(file, head, start) == (zip_int64_t)start) {
    if (!npy_check_header(head, size, where)) return NULL;
    char *bytes = memcpy(allocate(size, 1), head, start);
    /* libzip compares the checksum only in a read that finds nothing left. */
    if (zip_fread(file, bytes + start, size - start) == (zip_int64_t)(size - start) &&
        zip_fread(file, &excess, 1) == 0)
      return bytes;
  }
  report("%s is damaged; save the file again", where);
  return NULL;
}

/* No entry is read past the size that the archive states for it. */
static bool check_sizes(zip_t *zip, size_t count, const char *path) {
  struct stat file;
  uint64_t room = MAX_FILE_BYTES + (stat(path, &file) == 0 ? (uint64_t)file.st_size : 0);
  for (size_t i = 0; i < count; i++) {
    zip_stat_t entry;
    if (zip_stat_index(zip, i, 0, &entry) != 0) return FAIL("%s: %s", path, zip_strerror(zip));
    if (entry.size > MAX_FILE_BYTES || entry.size > room)
      return FAIL(
          "%s unpacks to over the limit of %d GiB; split it, or save each array as a .npy file",
          path, MAX_FILE_GIB);
    room -= entry.size;
  }
  return true;
}

static bool read_entry(zip_t *zip, zip_uint64_t index, const char *path, named_array *entry) {
  zip_stat_t stat;
  if (zip_stat_index(zip, index, 0, &stat) != 0) return FAIL("%s: %s", path, zip_strerror(zip));
  size_t name_length = strlen(stat.name) - (has_extension(stat.name, ".npy") ? strlen(".npy") : 0);
  entry->name = format("%.*s", (int)name_length, stat.name);
  const char *where = format("%s: array \"%s\"", path, entry->name);
  zip_file_t *file = zip_fopen_index(zip, index, 0);
  if (!file) return FAIL("%s: %s", where, zip_strerror(zip));
  char *bytes = unpack(file, stat.size, where);
  zip_fclose(file);
  return bytes && npy_parse(bytes, stat.size, where, &entry->values);
}

bool npz_read(const char *path, named_array **arrays, size_t *count) {
  if (access(path, R_OK) != 0) return FAIL("cannot open %s: %s", path, strerror(errno));
  int code;
  zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
  if (!zip)
    return FAIL("%s: damaged, or not a .npz file (%s); write it with numpy.savez()", path,
                open_error_text(code));
  *count = (size_t)zip_get_num_entries(zip, 0);
  *arrays = allocate(*count, sizeof **arrays);
  bool ok = check_sizes(zip, *count, path);
  for (size_t i = 0; ok && i < *count; i++) ok = read_entry(zip, i, path, &(*arrays)[i]);
  zip_discard(zip);
  return ok;
}

static bool add_entry(zip_t *zip, const named_array *entry) {
  npy_parts parts = npy_encode(entry->values);
  zip_buffer_fragment_t fragments[] = {{(zip_uint8_t *)parts.header, parts.header_bytes},
                                       {(zip_uint8_t *)parts.data, parts.data_bytes}};
  zip_source_t *source = zip_source_buffer_fragment(zip, fragments, 2, 0);
  if (!source) return false;
  zip_int64_t index = zip_file_add(zip, format("%s.npy", entry->name), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) {
    zip_source_free(source);
    return false;
  }
  /* With a fixed date, equal results make equal files. */
  enum { FIRST_OF_JANUARY_1980 = 1 << 5 | 1 };
  return zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(zip, (zip_uint64_t)index, 0, FIRST_OF_JANUARY_1980, 0) == 0;
}

bool npz_write(const char *path, const named_array *arrays, size_t count) {
  int code;
  zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, &code);
  if (!zip) return FAIL("cannot write %s: %s", path, open_error_text(code));
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) ok = add_entry(zip, &arrays[i]);
  /* zip_close() writes a draft and renames it. */
  if (ok && zip_close(zip) == 0) return true;
  report("cannot write %s: %s", path, zip_strerror(zip));
  zip_discard(zip);
  return false;
}
