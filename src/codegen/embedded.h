/* The text of src/kernels and src/codegen/templates, which cmake/embed-files.cmake builds in. */
#ifndef INLAY_CODEGEN_EMBEDDED_H
#define INLAY_CODEGEN_EMBEDDED_H

#include <stddef.h>
#include <string.h>

typedef struct inlay_embedded_file {
  const char *path; /* Under src/. */
  const char *text;
} inlay_embedded_file;

/* Sorted by path, and ended by {NULL}. */
extern const inlay_embedded_file inlay_embedded_files[];

static inline const inlay_embedded_file *inlay_find_embedded(const char *path, size_t length) {
  for (const inlay_embedded_file *file = inlay_embedded_files; file->path; file++)
    if (strlen(file->path) == length && memcmp(file->path, path, length) == 0) return file;
  return NULL;
}

#endif
