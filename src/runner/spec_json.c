#include "runner/spec_json.h"

#include <limits.h>
#include <string.h>

#include "base/limits.h"

/* The first row with a name is the one that is read. */
static const struct {
  inlay_type type;
  const char *name;
} c_types[] = {
    {INLAY_FLOAT32, "float"},   {INLAY_FLOAT64, "double"},  {INLAY_INT8, "int8_t"},
    {INLAY_INT16, "int16_t"},   {INLAY_INT32, "int32_t"},   {INLAY_INT64, "int64_t"},
    {INLAY_UINT8, "uint8_t"},   {INLAY_UINT16, "uint16_t"}, {INLAY_UINT32, "uint32_t"},
    {INLAY_UINT64, "uint64_t"}, {INLAY_BOOL, "uint8_t"},
};

inlay_status inlay_spec_to_json(const inlay_spec *spec, json_t *list, inlay_error *error) {
  size_t row = 0;
  while (row < INLAY_COUNT(c_types) && c_types[row].type != spec->type) row++;
  if (row == INLAY_COUNT(c_types))
    return inlay_fail(error, INLAY_UNSUPPORTED,
                      "'%.200s' is of type %s, which LLVM's format lacks; use float32", spec->name,
                      inlay_type_name(spec->type));
  json_t *shape = json_array();
  int failed = 0;
  for (int axis = 0; axis < spec->rank; axis++)
    failed |= json_array_append_new(shape, json_integer(spec->shape[axis]));
  json_error_t fault;
  json_t *object = json_pack_ex(&fault, 0, "{s:s,s:s,s:i,s:o}", "name", spec->name, "type",
                                c_types[row].name, "port", spec->port, "shape", shape);
  if (!object && json_error_code(&fault) == json_error_invalid_utf8)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the name '%.200s' is not UTF-8; rename it",
                      spec->name);
  failed |= json_array_append_new(list, object);
  return failed ? inlay_fail_memory(error) : INLAY_OK;
}

static bool read_shape(const json_t *sizes, inlay_spec *spec) {
  if (!json_is_array(sizes) || json_array_size(sizes) > INLAY_MAX_RANK) return false;
  for (; (size_t)spec->rank < json_array_size(sizes); spec->rank++) {
    const json_t *size = json_array_get(sizes, spec->rank);
    spec->shape[spec->rank] = json_integer_value(size);
    if (!json_is_integer(size) || spec->shape[spec->rank] < 0) return false;
  }
  return true;
}

inlay_status inlay_spec_from_json(inlay_pool *pool, const json_t *object, inlay_spec *spec,
                                  inlay_error *error) {
  *spec = (inlay_spec){.name = json_string_value(json_object_get(object, "name"))};
  const char *type = json_string_value(json_object_get(object, "type"));
  if (!spec->name || !*spec->name || !type)
    return inlay_fail(error, INLAY_BAD_DATA, "a spec needs a \"name\" and a \"type\", as strings");
  for (size_t row = 0; row < INLAY_COUNT(c_types) && !spec->type; row++)
    if (strcmp(c_types[row].name, type) == 0) spec->type = c_types[row].type;
  if (!spec->type)
    return inlay_fail(error, INLAY_BAD_DATA,
                      "'%.200s' has the type \"%.40s\"; use float, double or one like int64_t",
                      spec->name, type);
  const json_t *port = json_object_get(object, "port");
  json_int_t number = json_integer_value(port);
  if ((port && !json_is_integer(port)) || number < 0 || number > INT_MAX)
    return inlay_fail(error, INLAY_BAD_DATA, "'%.200s' needs a \"port\" that is a whole number",
                      spec->name);
  spec->port = (int)number;
  if (!read_shape(json_object_get(object, "shape"), spec))
    return inlay_fail(error, INLAY_BAD_DATA,
                      "'%.200s' needs a \"shape\" that lists up to %d sizes, as in [1, 33]",
                      spec->name, INLAY_MAX_RANK);
  return inlay_keep_spec(pool, spec, "spec", error);
}
