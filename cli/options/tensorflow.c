#include "options/tensorflow.h"

#include <dlfcn.h>
#include <inlay/tensorflow.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inlay_tensorflow_options settings = INLAY_TENSORFLOW_OPTIONS_INIT;
static const inlay_delegate *delegate;
static char **command_line;
static bool is_expected;

static const char *parse_library(const char *text, void *field) {
  (void)field;
  return parse_text(text, (void *)&settings.library);
}

static const char *parse_allowed(const char *text, void *field) {
  (void)field;
  settings.allowed_ops = settings.allowed_ops ? format("%s,%s", settings.allowed_ops, text) : text;
  return NULL;
}

static const char *parse_threads(const char *text, void *field) {
  (void)field;
  return parse_count(text, &settings.threads);
}

const option tensorflow_options[] = {
    {"tensorflow", "LIBRARY", parse_library, 0,
     "Run the TensorFlow ops that inlay lacks with it (default: $INLAY_TENSORFLOW)"},
    {"tensorflow-threads", "N", parse_threads, 0,
     "For TensorFlow to split an op across (default: 1)"},
    {"allow-op", "OP,...", parse_allowed, 0,
     "Let these TensorFlow ops, or all, use files, the network or shared state"},
    {0},
};

void remember_command_line(char **line) { command_line = line; }

/* A process has one library of each name. libzip has brought in the system's libcrypto, but
 * conda-forge's TensorFlow needs the newer one beside it, which only a new process can prefer. */
static void prefer_own_libcrypto(const char *library) {
  char real[PATH_MAX];
  if (!realpath(library, real)) return;
  const char *own = format("%s/libcrypto.so.3", real), *before = getenv("LD_PRELOAD");
  if (access(own, R_OK) != 0)
    own = format("%.*s/libcrypto.so.3", (int)(strrchr(real, '/') - real), real);
  if (access(own, R_OK) != 0 || dlopen(own, RTLD_LAZY | RTLD_NOLOAD) ||
      (before && strstr(before, own)))
    return;
  setenv("LD_PRELOAD", before ? format("%s:%s", before, own) : own, 1);
  if (realpath("/proc/self/exe", real)) execv(real, command_line);
}

void expect_tensorflow(void) {
  is_expected = true;
  setenv("TF_CPP_MIN_LOG_LEVEL", "3", 0);
  setenv("TF_ENABLE_ONEDNN_OPTS", "0", 0); /* Its notice ignores that level. */
  const char *library = settings.library ? settings.library : getenv("INLAY_TENSORFLOW");
  if (library) prefer_own_libcrypto(library);
}

bool add_tensorflow(inlay_model_options *opening, inlay_error *error) {
  opening->ignore_environment = !is_expected;
  if (!settings.library && !settings.allowed_ops && settings.threads == 1) return true;
  if (!delegate) delegate = inlay_tensorflow_delegate(inlay_tensorflow_create(&settings, error));
  opening->delegates = &delegate;
  opening->delegate_count = 1;
  return delegate != NULL;
}
