/* Several files in one folder, which appear under their names only when all are complete. */
#ifndef CLI_BASE_FOLDER_H
#define CLI_BASE_FOLDER_H

#include "base/files.h"
#include "base/text.h"

/* Start one as `{.folder = ...}`. Nothing is made before the first append. A failure is reported,
 * sets `failed`, and removes the drafts and any folders that were made for them. */
typedef struct new_files {
  const char *folder;
  bool failed;
  text_list made_folders;
  new_file *items;
  size_t count;
  const char *latest_name;
} new_files;

/* A `name` other than the latest starts a file. */
bool new_files_append(new_files *files, const char *name, const void *data, size_t bytes);

bool new_files_commit(new_files *files);

/* Makes it, and those above it, unless they exist. */
bool make_folder(const char *folder);

#endif
