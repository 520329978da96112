/* One element of any numeric type: in memory, and as text. */
#ifndef CLI_ARRAYS_NUMBER_H
#define CLI_ARRAYS_NUMBER_H

#include <inlay/inlay.h>

typedef struct number {
  double real, imaginary;
  /* A double cannot hold every 64-bit integer. The sign is that of `real`. */
  bool is_integer;
  uint64_t magnitude;
} number;

/* NumPy's letters. */
typedef enum number_kind {
  KIND_NONE = 0,
  KIND_FLOAT = 'f',
  KIND_SIGNED = 'i',
  KIND_UNSIGNED = 'u',
  KIND_BOOL = 'b',
  KIND_COMPLEX = 'c',
  KIND_STRING = 'S'
} number_kind;

number_kind kind_of(inlay_type type);

number number_of_real(double value);
number number_of_integer(int64_t value);

/* Takes 12, -1.5e3, true, false, NaN, inf, Infinity and 1+2j, in any letter case. */
bool number_parse(const char *text, number *value);

/* The end of a message about a value that is absent. */
const char *missing_value_advice(inlay_type type);

/* `data` needs no alignment. */
number number_load(inlay_type type, const void *data, size_t index);

/* Floats round; nothing else may change. Returns NULL, or words that follow "the value is". */
const char *number_store(inlay_type type, void *data, size_t index, number value);

typedef struct number_text {
  char text[64];
} number_text;

/* The fewest digits that number_parse() and number_store() turn back into the same element. */
number_text number_format(inlay_type type, number value);

#endif
