#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

enum { MOST_DRAFTS = 1000 };

/* Unlike mkstemp(), this leaves the permissions to the process's umask. */
static int open_draft(const char *path, char draft[PATH_MAX]) {
  for (int attempt = 0; attempt < MOST_DRAFTS; attempt++) {
    if (snprintf(draft, PATH_MAX, "%s.%ld-%d.draft", path, (long)getpid(), attempt) >= PATH_MAX)
      return errno = ENAMETOOLONG, -1;
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0 || errno != EEXIST) return file;
  }
  return -1;
}

/* These return 0 or an errno. */

static int write_piece(int file, inlay_piece piece) {
  for (size_t done = 0; done < piece.bytes;) {
    ssize_t written = write(file, (const char *)piece.data + done, piece.bytes - done);
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) done += (size_t)written;
  }
  return 0;
}

static int write_and_close(int file, const inlay_piece *pieces, int count) {
  int cause = 0;
  for (int i = 0; i < count && !cause; i++) cause = write_piece(file, pieces[i]);
  if (!cause && fsync(file) != 0) cause = errno;
  if (close(file) != 0 && !cause) cause = errno;
  return cause;
}

/* Makes a rename outlast a power cut, where the file system can. Cuts `path` to its folder. */
static void flush_folder(char *path) {
  path[inlay_file_name(path) - path] = '\0';
  int folder = open(*path ? path : ".", O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  (void)fsync(folder);
  close(folder);
}

static inlay_status fail_to_write(const char *path, int cause, inlay_error *error) {
  return inlay_fail(error, INLAY_IO_ERROR,
                    "cannot write %.600s: %s; check the folder, its access and the free space",
                    path, inlay_system_reason(cause).text);
}

inlay_status inlay_replace_file(const char *path, const inlay_piece *pieces, int count,
                                inlay_error *error) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    return inlay_fail(error, INLAY_IO_ERROR, "cannot write %.600s: it is %s; give a file's path",
                      path, S_ISDIR(old.st_mode) ? "a directory" : "a pipe or a device");
  char draft[PATH_MAX];
  int file = open_draft(path, draft);
  if (file < 0) return fail_to_write(path, errno, error);
  /* Some file systems have no permissions, which is no reason to fail. */
  if (exists) (void)fchmod(file, old.st_mode & 0777);
  int cause = write_and_close(file, pieces, count);
  if (!cause && rename(draft, path) != 0) cause = errno;
  if (cause) return unlink(draft), fail_to_write(path, cause, error);
  flush_folder(draft);
  return INLAY_OK;
}
