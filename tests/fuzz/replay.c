/* Gives a target the files that are named, without libFuzzer. One whose name starts with "good"
 * must be accepted, and one that starts with "bad" must be refused. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "cli/base/memory.h"
#include "fuzz/fuzz.h"

int main(int argc, char **argv) {
  REQUIRE(argc > 1, "usage: %s FILE...", argv[0]);
  for (char **path = argv + 1; *path; path++) {
    fprintf(stderr, "%s\n", *path);
    size_t bytes;
    uint8_t *data = read_exactly(*path, &bytes);
    REQUIRE(data, "cannot open it");
    bool accepted = target.try_input(data, bytes);
    const char *wrong = accepted ? "bad" : "good";
    REQUIRE(strncmp(file_name_of(*path), wrong, strlen(wrong)) != 0, "it was %s",
            accepted ? "accepted" : "refused");
    free(data);
    release_all();
  }
  return 0;
}
