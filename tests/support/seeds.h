/* The models that tests write are also the fuzzers' first inputs; see fuzz/README.md. */
#ifndef SUPPORT_SEEDS_H
#define SUPPORT_SEEDS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the variable INLAY_FUZZ_SEEDS names a folder. */
bool wants_seeds(void);

/* If so, copies a small file to the folder `kind` inside it. */
void keep_seed(const char *kind, const void *data, size_t bytes);

#endif
