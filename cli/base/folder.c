#include "base/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/report.h"

/* Files before `first` are closed already. */
static bool give_up(new_files *files, size_t first) {
  for (size_t i = first; i < files->count; i++) {
    fclose(files->items[i].stream);
    unlink(files->items[i].draft_path);
  }
  for (size_t i = files->made_folders.count; i > 0; i--) rmdir(files->made_folders.items[i - 1]);
  files->failed = true;
  return false;
}

static bool cannot_write(new_files *files, const char *path, int cause) {
  report("cannot write %s: %s", path, strerror(cause));
  return give_up(files, 0);
}

static bool make_folders(new_files *files) {
  for (const char *end = files->folder; *end;) {
    end += strspn(end, "/");
    end += strcspn(end, "/");
    const char *path = format("%.*s", (int)(end - files->folder), files->folder);
    if (mkdir(path, 0777) == 0)
      text_list_add(&files->made_folders, path);
    else if (errno != EEXIST)
      return cannot_write(files, path, errno);
  }
  return true;
}

bool make_folder(const char *folder) { return make_folders(&(new_files){.folder = folder}); }

static bool start_file(new_files *files, const char *name) {
  if (!files->count && !make_folders(files)) return false;
  const char *path = format("%s/%s", files->folder, name);
  /* Renaming would find this out too, but after other files had been replaced. */
  struct stat old;
  if (stat(path, &old) == 0 && S_ISDIR(old.st_mode)) return cannot_write(files, path, EISDIR);
  files->items = reserve(files->items, files->count + 1, sizeof *files->items);
  if (!new_file_open(&files->items[files->count], path)) return give_up(files, 0);
  files->count++;
  files->latest_name = format("%s", name);
  return true;
}

bool new_files_append(new_files *files, const char *name, const void *data, size_t bytes) {
  if ((!files->count || strcmp(name, files->latest_name) != 0) && !start_file(files, name))
    return false;
  const new_file *file = &files->items[files->count - 1];
  return fwrite(data, 1, bytes, file->stream) == bytes || cannot_write(files, file->path, errno);
}

bool new_files_commit(new_files *files) {
  for (size_t i = 0; i < files->count; i++) {
    const new_file *file = &files->items[i];
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0)
      return cannot_write(files, file->path, errno);
  }
  for (size_t i = 0; i < files->count; i++)
    if (!new_file_commit(&files->items[i])) return give_up(files, i + 1);
  return true;
}
