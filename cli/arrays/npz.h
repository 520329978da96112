/* NumPy's .npz format: a zip archive of .npy files. */
#ifndef CLI_ARRAYS_NPZ_H
#define CLI_ARRAYS_NPZ_H

#include "arrays/array.h"

bool npz_read(const char *path, named_array **arrays, size_t *count);

/* The file appears only when it is complete. There must be an array, and names must differ. */
bool npz_write(const char *path, const named_array *arrays, size_t count);

#endif
