/* Arrays of strings, which are padded with NULs to one length, as NumPy's are. */
#ifndef CLI_ARRAYS_STRINGS_H
#define CLI_ARRAYS_STRINGS_H

#include "arrays/array.h"

/* Without its padding, and so perhaps with no NUL after it. */
const char *array_string(const array *values, size_t index, size_t *bytes);

/* A copy that ends at its first NUL, for formats of text. */
char *array_string_text(const array *values, size_t index);

/* Widens the array if it must. */
void array_set_string(array *values, size_t index, const char *text, size_t bytes);

/* Turns strings of UTF-32, in the host's byte order, into UTF-8. */
void array_encode_utf8(array *values);

#endif
