#include "support/seeds.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SEED = 16 << 10 };

bool wants_seeds(void) { return getenv("INLAY_FUZZ_SEEDS") != NULL; }

void keep_seed(const char *kind, const void *data, size_t bytes) {
  if (!wants_seeds() || bytes > LARGEST_SEED) return;
  uint64_t hash = 0;
  for (size_t i = 0; i < bytes; i++) hash = (hash + ((const uint8_t *)data)[i]) * 0x100000001b3;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s/%016" PRIx64, getenv("INLAY_FUZZ_SEEDS"), kind, hash);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0) perror(path), abort();
}
