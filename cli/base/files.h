/* Reading and writing whole files. */
#ifndef CLI_BASE_FILES_H
#define CLI_BASE_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The most that is read from one file, or unpacked from one entry of an archive. It is also the
 * most by which a whole archive may grow as it is unpacked. */
#define MAX_FILE_GIB 4
#define MAX_FILE_BYTES ((uint64_t)MAX_FILE_GIB << 30)

/* What follows the last slash. */
const char *file_name_of(const char *path);

/* In any letter case. `extension` includes the point. */
bool has_extension(const char *path, const char *extension);

/* Returns the bytes and a NUL after them, or reports and returns NULL. */
char *read_file(const char *path, size_t *bytes);

/* The same for text that is not blank: UTF-8, or UTF-16 with a byte order mark. Gives UTF-8,
 * without the mark. */
char *read_text_file(const char *path);

/* A file that appears under its name only when it is complete. */
typedef struct new_file {
  FILE *stream;
  const char *path;
  char *draft_path;
} new_file;

bool new_file_open(new_file *file, const char *path);

/* Closes the stream and renames the draft. On failure what was at the path is untouched. */
bool new_file_commit(new_file *file);

/* Those two, around one write. */
bool write_file(const char *path, const void *data, size_t bytes);

/* Tries a draft, so that long work need not be wasted on a path that cannot take its result. */
bool check_writable(const char *path);

#endif
