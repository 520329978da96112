/* The linker puts these in the place of the library's own. A sanitizer misses a read past the end
 * of a mapped file, so they copy it to the heap. */
#include <stdlib.h>

#include "base/file.h"
#include "fuzz/fuzz.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
inlay_status __real_inlay_map_file(const char *path, inlay_mapping *mapping, inlay_error *error);
void __real_inlay_unmap_file(inlay_mapping *mapping);

inlay_status __wrap_inlay_map_file(const char *path, inlay_mapping *mapping, inlay_error *error) {
  inlay_status status = __real_inlay_map_file(path, mapping, error);
  if (!mapping->data) return status;
  inlay_mapping mapped = *mapping;
  mapping->data = exact_copy(mapped.data, mapped.bytes);
  __real_inlay_unmap_file(&mapped);
  return status;
}

inlay_status __wrap_inlay_load_file(const char *path, bool copies, inlay_mapping *mapping,
                                    inlay_error *error) {
  (void)copies;
  return __wrap_inlay_map_file(path, mapping, error);
}

void __wrap_inlay_unmap_file(inlay_mapping *mapping) {
  free((void *)mapping->data);
  *mapping = (inlay_mapping){0};
}
/* NOLINTEND(bugprone-reserved-identifier) */
