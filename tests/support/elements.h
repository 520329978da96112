/* Shapes, and elements of any type seen as doubles. */
#ifndef SUPPORT_ELEMENTS_H
#define SUPPORT_ELEMENTS_H

#include <inlay/inlay.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A shape, a position, or a short list of axes. It has room for a rank past the library's limit. */
typedef struct ints {
  int count;
  int32_t at[INLAY_MAX_RANK + 4];
} ints;

#define INTS(...) ((ints){COUNT(((int32_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define SHAPE(...) INTS(__VA_ARGS__)
#define SCALAR ((ints){0})
#define VALUES(...) ((const double[]){__VA_ARGS__})

int element_count(ints shape);
ints with_inserted(ints list, int index, int value);
ints with_removed(ints list, int index);
ints with_replaced(ints list, int index, int value);

/* Between a row-major index and a position. index_of() broadcasts `shape` to the position. */
ints position_of(ints shape, int index);
int index_of(ints shape, ints position);

/* 0 for a type that the functions below do not handle: complex, string, int4, resource. */
size_t element_size(inlay_type type);
double load_element(inlay_type type, const void *data, size_t index);
void store_element(inlay_type type, void *data, size_t index, double value);
void store_elements(inlay_type type, void *data, const double *values, size_t count);

/* What `value` reads back as once it is stored. */
double as_stored(inlay_type type, double value);

#endif
