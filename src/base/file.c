#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

static inlay_status fail_errno(inlay_error *error, const char *action) {
  char reason[128] = "unknown error";
  (void)strerror_r(errno, reason, sizeof reason);
  return inlay_fail(error, INLAY_IO_ERROR, "cannot %s the file: %s; check the path and its access",
                    action, reason);
}

static inlay_status map_open_file(int file, inlay_mapping *mapping, inlay_error *error) {
  struct stat facts;
  if (fstat(file, &facts) != 0) return fail_errno(error, "read");
  if (!S_ISREG(facts.st_mode))
    return inlay_fail(error, INLAY_IO_ERROR, "this is %s; give the path of a model's file",
                      S_ISDIR(facts.st_mode) ? "a directory" : "a pipe or a device");
  if (facts.st_size == 0) return INLAY_OK;
  void *data = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (data == MAP_FAILED) return fail_errno(error, "map");
  *mapping = (inlay_mapping){data, (size_t)facts.st_size};
  return INLAY_OK;
}

inlay_status inlay_map_file(const char *path, inlay_mapping *mapping, inlay_error *error) {
  *mapping = (inlay_mapping){0};
  /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return fail_errno(error, "open");
  inlay_status status = map_open_file(file, mapping, error);
  close(file);
  return status;
}

void inlay_unmap_file(inlay_mapping *mapping) {
  if (mapping->data) munmap((void *)mapping->data, mapping->bytes);
  *mapping = (inlay_mapping){0};
}
