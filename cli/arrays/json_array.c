#include "arrays/json_array.h"

#include <math.h>
#include <string.h>

#include "arrays/strings.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"

static bool number_from_json(const json_t *json, number *value) {
  if (json_is_string(json)) return number_parse(json_string_value(json), value);
  *value = json_is_real(json)      ? number_of_real(json_real_value(json))
           : json_is_integer(json) ? number_of_integer(json_integer_value(json))
                                   : number_of_integer(json_is_true(json));
  return json_is_number(json) || json_is_boolean(json);
}

static bool has_shape(const json_t *json, const array_shape *shape, int axis) {
  if (axis == shape->rank) return !json_is_array(json);
  if (!json_is_array(json) || json_array_size(json) != (size_t)shape->sizes[axis]) return false;
  for (size_t i = 0; i < json_array_size(json); i++)
    if (!has_shape(json_array_get(json, i), shape, axis + 1)) return false;
  return true;
}

static bool read_elements(const json_t *json, const char *where, array *values, size_t *next) {
  if (json_is_array(json)) {
    for (size_t i = 0; i < json_array_size(json); i++)
      if (!read_elements(json_array_get(json, i), where, values, next)) return false;
    return true;
  }
  bool takes_strings = values->type == INLAY_STRING;
  if (takes_strings && json_is_string(json)) {
    array_set_string(values, (*next)++, json_string_value(json), json_string_length(json));
    return true;
  }
  number value;
  if (!takes_strings && number_from_json(json, &value))
    return array_set(values, (*next)++, value, where);
  const char *found = json_is_string(json) ? format("\"%.40s\"", json_string_value(json))
                      : json_is_null(json) ? "null"
                                           : "an object";
  const char *position =
      values->shape.rank ? format(" at %s", position_text(values->shape, *next)) : "";
  if (takes_strings)
    return FAIL("%s: the value%s is not a string; put it in quotes", where, position);
  return FAIL("%s: %s%s is not a number%s", where, found, position,
              missing_value_advice(values->type));
}

bool array_from_json(const json_t *json, inlay_type type, const char *where, array *values) {
  array_shape shape = {0};
  for (const json_t *first = json; json_is_array(first); first = json_array_get(first, 0)) {
    if (shape.rank == ARRAY_MAX_RANK)
      return FAIL("%s: the lists nest deeper than the limit of %d", where, ARRAY_MAX_RANK);
    shape.sizes[shape.rank++] = (int64_t)json_array_size(first);
  }
  if (!has_shape(json, &shape, 0))
    return FAIL("%s: the lists are uneven; the first ones make the shape %s, which all must have",
                where, shape_text(shape));
  *values = array_create(type, shape);
  size_t next = 0;
  return read_elements(json, where, values, &next);
}

static void write_string(FILE *stream, const char *text) {
  json_t *string = json_text(text);
  json_dumpf(string, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
  json_decref(string);
}

/* Jansson has neither unsigned 64-bit integers nor the short form of a float32. */
static void write_elements(FILE *stream, const array *values, int axis, size_t *next) {
  if (axis == values->shape.rank && values->type == INLAY_STRING) {
    char *text = array_string_text(values, (*next)++);
    write_string(stream, text);
    release(text);
    return;
  }
  if (axis == values->shape.rank) {
    number value = array_get(values, (*next)++);
    const char *quote = kind_of(values->type) == KIND_COMPLEX || !isfinite(value.real) ? "\"" : "";
    fprintf(stream, "%s%s%s", quote, number_format(values->type, value).text, quote);
    return;
  }
  fputc('[', stream);
  for (int64_t i = 0; i < values->shape.sizes[axis]; i++) {
    if (i) fputs(", ", stream);
    write_elements(stream, values, axis + 1, next);
  }
  fputc(']', stream);
}

void write_json_arrays(FILE *stream, const named_array *arrays, size_t count) {
  fputc('{', stream);
  for (size_t i = 0; i < count; i++) {
    fputs(i ? ",\n  " : "\n  ", stream);
    write_string(stream, arrays[i].name);
    fputs(": ", stream);
    size_t next = 0;
    write_elements(stream, &arrays[i].values, 0, &next);
  }
  fputs("\n}\n", stream);
}
