/* Read-only mapped files, and their paths. */
#ifndef INLAY_BASE_FILE_H
#define INLAY_BASE_FILE_H

#include <inlay/inlay.h>

typedef struct inlay_mapping {
  const uint8_t *data; /* NULL for an empty file. */
  size_t bytes;
} inlay_mapping;

/* The message leaves the path for the caller to add. */
inlay_status inlay_map_file(const char *path, inlay_mapping *mapping, inlay_error *error);

/* The same, but with `copies` the bytes are read at once, so that the file may then be written
 * over or cut short. */
inlay_status inlay_load_file(const char *path, bool copies, inlay_mapping *mapping,
                             inlay_error *error);

void inlay_unmap_file(inlay_mapping *mapping);

/* The part after the last slash. */
const char *inlay_file_name(const char *path);

#endif
