#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"

static inlay_status fail_errno(inlay_error *error, const char *action) {
  return inlay_fail(error, INLAY_IO_ERROR, "cannot %s the file: %s; check the path and its access",
                    action, inlay_system_reason(errno).text);
}

static inlay_status copy_open_file(int file, size_t bytes, inlay_mapping *mapping,
                                   inlay_error *error) {
  uint8_t *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return inlay_fail_memory(error);
  inlay_status status = INLAY_OK;
  for (size_t done = 0; done < bytes && status == INLAY_OK;) {
    ssize_t got = read(file, data + done, bytes - done);
    if (got > 0)
      done += (size_t)got;
    else if (got == 0)
      status = inlay_fail(error, INLAY_IO_ERROR,
                          "the file shrank while it was read; try again once it is written");
    else if (errno != EINTR)
      status = fail_errno(error, "read");
  }
  *mapping = (inlay_mapping){data, bytes};
  if (status != INLAY_OK) inlay_unmap_file(mapping);
  return status;
}

static inlay_status map_open_file(int file, bool copies, inlay_mapping *mapping,
                                  inlay_error *error) {
  struct stat facts;
  if (fstat(file, &facts) != 0) return fail_errno(error, "read");
  if (!S_ISREG(facts.st_mode))
    return inlay_fail(error, INLAY_IO_ERROR, "this is %s; give the path of a model's file",
                      S_ISDIR(facts.st_mode) ? "a directory" : "a pipe or a device");
  if (facts.st_size > INLAY_GIB(INLAY_MAX_FILE_GIB))
    return inlay_fail(error, INLAY_LIMIT, "the file is past the limit of %d GiB; split the model",
                      INLAY_MAX_FILE_GIB);
  if (facts.st_size == 0) return INLAY_OK;
  if (copies) return copy_open_file(file, (size_t)facts.st_size, mapping, error);
  void *data = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (data == MAP_FAILED) return fail_errno(error, "map");
  *mapping = (inlay_mapping){data, (size_t)facts.st_size};
  return INLAY_OK;
}

inlay_status inlay_map_file(const char *path, inlay_mapping *mapping, inlay_error *error) {
  return inlay_load_file(path, false, mapping, error);
}

inlay_status inlay_load_file(const char *path, bool copies, inlay_mapping *mapping,
                             inlay_error *error) {
  *mapping = (inlay_mapping){0};
  /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return fail_errno(error, "open");
  inlay_status status = map_open_file(file, copies, mapping, error);
  close(file);
  return status;
}

void inlay_unmap_file(inlay_mapping *mapping) {
  if (mapping->data) munmap((void *)mapping->data, mapping->bytes);
  *mapping = (inlay_mapping){0};
}

const char *inlay_file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}
