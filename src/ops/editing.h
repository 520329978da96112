/* Making strings, from numbers and from other strings. */
#ifndef INLAY_OPS_EDITING_H
#define INLAY_OPS_EDITING_H

#include "graph/program.h"

/* Makes a constant of empty strings with room for `longest` bytes, for the caller to fill in at
 * once with inlay_put_string(). */
inlay_value *inlay_new_strings(inlay_builder *b, inlay_shape shape, size_t longest);
void inlay_put_string(inlay_value *strings, int64_t index, const char *text, size_t length);

/* A scalar. */
inlay_value *inlay_string(inlay_builder *b, const char *text, size_t length);

/* The bytes of one string of a constant. */
const char *inlay_string_at(const inlay_value *strings, int64_t index, size_t *length);

/* Integers in decimal, padded to `least` bytes as printf() would. */
inlay_value *inlay_digits(inlay_builder *b, inlay_value *x, int64_t least, bool with_zeros);

/* Each x and then its y, with broadcasting. */
inlay_value *inlay_join_strings(inlay_builder *b, inlay_value *x, inlay_value *y);

/* Replaces each byte by its entry of 256, or drops it where that is negative. */
inlay_value *inlay_translate(inlay_builder *b, inlay_value *x, const int16_t *table);

/* Python's split(), where an empty separator stands for None. The pieces are a sparse matrix with a
 * row for each string: int64 coordinates, strings, and an int64 shape. */
enum { SPLIT_PLACES, SPLIT_PIECES, SPLIT_SHAPE, SPLIT_OUTPUTS };
void inlay_split_strings(inlay_site *site, inlay_value *x, inlay_value *separator,
                         int32_t most_cuts, inlay_value **outputs);

#endif
