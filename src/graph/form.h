/* A form is all that is known of a tensor but its values. Quantization is no part of it: an op
 * that needs scales has them as attributes, so moving integers about cannot lose them. */
#ifndef INLAY_GRAPH_FORM_H
#define INLAY_GRAPH_FORM_H

#include <inlay/inlay.h>

typedef struct inlay_shape {
  int rank;
  int64_t dim[INLAY_MAX_RANK];
} inlay_shape;

/* INLAY_SHAPE(2, 3) is a shape of rank 2. */
#define INLAY_SHAPE(...) \
  ((inlay_shape){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})
#define INLAY_SCALAR ((inlay_shape){0})

typedef struct inlay_form {
  inlay_type type;
  inlay_shape shape;
  int32_t string_room; /* For the bytes of each string, which kernels/text.h lays out. */
} inlay_form;

bool inlay_type_is_float(inlay_type type);
bool inlay_type_is_integer(inlay_type type);

/* The product of axes [first, end). */
int64_t inlay_shape_span(const inlay_shape *shape, int first, int end);
int64_t inlay_shape_count(const inlay_shape *shape);
bool inlay_shape_equal(const inlay_shape *a, const inlay_shape *b);

/* The distance in elements between neighbours along each axis. */
void inlay_shape_strides(const inlay_shape *shape, int64_t *strides);

/* The same for reading `shape` as if it were broadcast to `rank` axes. */
void inlay_broadcast_strides(const inlay_shape *shape, int rank, int64_t *strides);

/* NumPy's rule. False if the shapes do not fit together. */
bool inlay_shape_broadcast(const inlay_shape *a, const inlay_shape *b, inlay_shape *result);

/* False, with nothing changed, if the rank would pass INLAY_MAX_RANK. */
bool inlay_shape_insert(inlay_shape *shape, int axis, int64_t size);
void inlay_shape_remove(inlay_shape *shape, int axis);

bool inlay_form_equal(const inlay_form *a, const inlay_form *b);

size_t inlay_form_element_bytes(const inlay_form *form);
size_t inlay_form_bytes(const inlay_form *form);

/* Refuses a negative axis or a size past the limit. The functions above need a checked shape. */
inlay_status inlay_form_check(const inlay_form *form, inlay_error *error);

/* Gives strings room for `bytes` each, and checks the form. */
inlay_status inlay_form_fit_strings(inlay_form *form, uint64_t bytes, inlay_error *error);

/* For messages: "[1,3]" and "float32[1,3]". The result lasts until the end of the statement. */
typedef struct inlay_text {
  char text[200];
} inlay_text;
inlay_text inlay_shape_text(const inlay_shape *shape);
inlay_text inlay_form_text(const inlay_form *form);

#endif
