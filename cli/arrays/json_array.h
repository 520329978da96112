/* Arrays as nested JSON lists. What JSON has no number for is a string: "NaN", "Infinity",
 * "-Infinity" and "1.0+2.0j". */
#ifndef CLI_ARRAYS_JSON_ARRAY_H
#define CLI_ARRAYS_JSON_ARRAY_H

#include <stdio.h>

#include "arrays/array.h"
#include "base/json.h"

bool array_from_json(const json_t *json, inlay_type type, const char *where, array *values);

/* One object with a member for each array. */
void write_json_arrays(FILE *stream, const named_array *arrays, size_t count);

#endif
