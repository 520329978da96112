/* NumPy's .npy format. */
#ifndef CLI_ARRAYS_NPY_H
#define CLI_ARRAYS_NPY_H

#include "arrays/array.h"

/* Reads versions 1 to 3, in either byte order and either axis order. `values` may point into
 * `bytes`, which may be changed. Errors begin with `where`. */
bool npy_parse(char *bytes, size_t size, const char *where, array *values);

/* Whether the header is sound and promises `size` bytes in all. It reads only this many of them. */
enum { NPY_MAX_HEADER_BYTES = 65535 + 12 };
bool npy_check_header(char *bytes, size_t size, const char *where);

/* The same for a file of any size, which stays mapped until the command exits. `values` must not be
 * written. Only an array whose bytes or axes must be reordered is copied into memory. */
bool npy_map(const char *path, array *values);

typedef struct npy_parts {
  char *header, *data;
  size_t header_bytes, data_bytes;
} npy_parts;

/* The two runs of bytes that make a file. NumPy has no bfloat16, so that becomes float32. */
npy_parts npy_encode(array values);

#endif
