#include "delegates/tensorflow/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/limits.h"

#define REMEDY \
  "name libtensorflow.so.2, or the libtensorflow_cc.so.2 of TensorFlow's Python package"

/* The library seeks its dependencies beside the path that it is opened by, so links are resolved.
 */
static inlay_status find_file(const char *path, char *file, inlay_error *error) {
  static const char *const names[] = {"libtensorflow.so.2", "libtensorflow_cc.so.2"};
  struct stat facts;
  if (!realpath(path, file) || stat(file, &facts) != 0)
    return inlay_fail(error, INLAY_IO_ERROR, "%s; " REMEDY, strerror(errno));
  if (S_ISREG(facts.st_mode)) return INLAY_OK;
  for (size_t i = 0; i < INLAY_COUNT(names); i++) {
    char inside[PATH_MAX];
    if (snprintf(inside, sizeof inside, "%s/%s", path, names[i]) < (int)sizeof inside &&
        realpath(inside, file))
      return INLAY_OK;
  }
  return inlay_fail(error, INLAY_IO_ERROR, "it holds no such library; " REMEDY);
}

static inlay_status load(const char *path, tf_library *library, inlay_error *error) {
  static const struct {
    const char *name;
    size_t offset;
  } functions[] = {
#define TF_ROW(result, name, ...) {#name, offsetof(tf_library, name)},
      TF_FUNCTIONS(TF_ROW)};
  char file[PATH_MAX];
  INLAY_TRY(find_file(path, file, error));
  void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return inlay_fail(error, INLAY_IO_ERROR, "%.300s; " REMEDY, dlerror());
  for (size_t i = 0; i < INLAY_COUNT(functions); i++) {
    void *function = dlsym(handle, functions[i].name);
    if (!function)
      return inlay_fail(error, INLAY_UNSUPPORTED, "it lacks %s; " REMEDY, functions[i].name);
    memcpy((char *)library + functions[i].offset, (void *)&function, sizeof function);
  }
  return INLAY_OK;
}

inlay_status inlay_tf_load(const char *path, tf_library *library, inlay_error *error) {
  inlay_status status = load(path, library, error);
  if (status != INLAY_OK) inlay_error_prefix(error, "cannot load TensorFlow from %.300s", path);
  return status;
}
