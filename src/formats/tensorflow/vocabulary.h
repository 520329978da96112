/* The text files that fill lookup tables. */
#ifndef INLAY_FORMATS_TENSORFLOW_VOCABULARY_H
#define INLAY_FORMATS_TENSORFLOW_VOCABULARY_H

#include "formats/tensorflow/family.h"

/* The column, of the file in input 1, that an attribute names: strings, or int64 line numbers. */
inlay_value *inlay_tf_read_column(const tf_op *op, const char *attribute);

/* Constant strings as numbers, if `type` is a number's. Anything else stays as it is. */
inlay_value *inlay_tf_parse_column(inlay_builder *b, inlay_value *column, inlay_type type);

#endif
