#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): for nftw() */
#include "base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"

char *make_scratch_folder(void) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  char absolute[PATH_MAX];
  char *folder = realpath(parent, absolute) ? format("%s/inlay-XXXXXX", absolute) : NULL;
  if (folder && mkdtemp(folder)) return folder;
  report("cannot make a folder in %s: %s; set TMPDIR to another", parent, strerror(errno));
  return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  (void)remove(path);
  return 0;
}

void remove_scratch_folder(const char *folder) {
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
