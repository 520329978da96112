/* Files held in memory, so that nothing is written until all of them are made. */
#ifndef CLI_LLVM_GENERATED_H
#define CLI_LLVM_GENERATED_H

#include <stdbool.h>
#include <stddef.h>

typedef struct generated_file {
  const char *name;
  char *data; /* A NUL follows it. */
  size_t bytes;
} generated_file;

/* Start from {0}. */
typedef struct generated_files {
  generated_file *items;
  size_t count;
} generated_files;

/* Adds an empty file if there is none. The pointer lasts until another is added. */
generated_file *generated_named(generated_files *files, const char *name);

void generated_append(generated_file *file, const void *data, size_t bytes);

/* All of them or none, in a folder that is made if need be. */
bool generated_save(generated_files files, const char *folder);

#endif
