/* Ops on strings, beyond those that move elements of any type. */
#ifndef INLAY_OPS_TEXT_H
#define INLAY_OPS_TEXT_H

#include "graph/program.h"

/* Gives each string tensor in the list the room of the widest, as ops that mix them need. It skips
 * NULLs and other types. */
void inlay_match_strings(inlay_builder *b, inlay_value **values, int count);

/* x == y, with broadcasting. */
inlay_value *inlay_equal_strings(inlay_builder *b, inlay_value *x, inlay_value *y);

/* test ? x : y, with broadcasting. */
inlay_value *inlay_select_strings(inlay_builder *b, inlay_value *test, inlay_value *x,
                                  inlay_value *y);

/* In bytes, as int32. */
inlay_value *inlay_string_lengths(inlay_builder *b, inlay_value *x);

/* The sequences of `size` words, or with `shorter_too` of up to that many, in the first string. */
inlay_value *inlay_skip_grams(inlay_site *site, inlay_value *sentence, int32_t size,
                              int32_t most_skipped, bool shorter_too);

#endif
