#include "llvm/generated.h"

#include <string.h>

#include "base/folder.h"
#include "base/memory.h"

generated_file *generated_named(generated_files *files, const char *name) {
  for (size_t i = 0; i < files->count; i++)
    if (strcmp(files->items[i].name, name) == 0) return &files->items[i];
  files->items = reserve(files->items, files->count + 1, sizeof *files->items);
  files->items[files->count] = (generated_file){format("%s", name), allocate(1, 1), 0};
  return &files->items[files->count++];
}

void generated_append(generated_file *file, const void *data, size_t bytes) {
  file->data = reserve(file->data, file->bytes + bytes + 1, 1);
  memcpy(file->data + file->bytes, data, bytes);
  file->bytes += bytes;
  file->data[file->bytes] = '\0';
}

bool generated_save(generated_files files, const char *folder) {
  new_files drafts = {.folder = folder};
  for (size_t i = 0; i < files.count; i++) {
    const generated_file *file = &files.items[i];
    if (!new_files_append(&drafts, file->name, file->data, file->bytes)) return false;
  }
  return new_files_commit(&drafts);
}
