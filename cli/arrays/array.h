/* A row-major array of numbers or strings, apart from any session. */
#ifndef CLI_ARRAYS_ARRAY_H
#define CLI_ARRAYS_ARRAY_H

#include "arrays/number.h"

/* A series has one axis more than a tensor. */
#define ARRAY_MAX_RANK (INLAY_MAX_RANK + 1)

typedef struct array_shape {
  int rank;
  int64_t sizes[ARRAY_MAX_RANK];
} array_shape;

typedef struct array {
  inlay_type type;
  array_shape shape;
  char *data; /* In the host's byte order, and perhaps unaligned. */
  size_t string_bytes;
} array;

typedef struct named_array {
  const char *name;
  array values;
} named_array;

array_shape shape_of_sizes(int rank, const int64_t *sizes);
array_shape shape_of_tensor(const inlay_tensor *tensor);
array_shape shape_of_series(size_t samples, array_shape sample);
array_shape shape_of_sample(array_shape series);
bool shapes_equal(array_shape a, array_shape b);
size_t shape_count(array_shape shape);

/* "[1, 32, 32, 3]" */
char *shape_text(array_shape shape);

/* Where the element `index` lies, as "[0, 2]". */
char *position_text(array_shape shape, size_t index);

/* Filled with zeros. */
array array_create(inlay_type type, array_shape shape);
array array_like(const array *other);

size_t array_item_bytes(const array *values);
size_t array_bytes(const array *values);
number array_get(const array *values, size_t index);

/* These two report a value that does not fit, after `where`. */
bool array_set(array *values, size_t index, number value, const char *where);
bool array_convert(array *values, inlay_type type, const char *where);

#endif
