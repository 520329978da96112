#include "runner/output_spec.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "runner/spec_json.h"

static inlay_status read_entry(inlay_pool *pool, const json_t *entry, inlay_listed_output *output,
                               inlay_error *error) {
  const char *name = json_string_value(json_object_get(entry, "logging_name"));
  const json_t *spec = json_object_get(entry, "tensor_spec");
  if (!name || !*name || !spec)
    return inlay_fail(error, INLAY_BAD_DATA, "it needs a \"logging_name\" and a \"tensor_spec\"");
  INLAY_TRY(inlay_spec_from_json(pool, spec, &output->spec, error));
  output->tensor_name = output->spec.name;
  output->spec.name = name;
  return inlay_keep_spec(pool, &output->spec, "output", error);
}

static inlay_status read_list(inlay_pool *pool, const json_t *list, inlay_listed_output **outputs,
                              int *count, inlay_error *error) {
  if (!json_array_size(list) || json_array_size(list) > INLAY_MAX_SPECS)
    return inlay_fail(error, INLAY_BAD_DATA,
                      "it must be an array of 1 to %d outputs, with the decision first",
                      INLAY_MAX_SPECS);
  *count = (int)json_array_size(list);
  *outputs = INLAY_NEW(pool, inlay_listed_output, *count);
  if (!*outputs) return inlay_fail_memory(error);
  for (int i = 0; i < *count; i++) {
    inlay_status status = read_entry(pool, json_array_get(list, i), &(*outputs)[i], error);
    if (status != INLAY_OK) return inlay_error_prefix(error, "entry %d", i + 1), status;
  }
  return INLAY_OK;
}

static inlay_status parse(inlay_mapping file, json_t **list, inlay_error *error) {
  const char *text = file.data ? (const char *)file.data : "";
  size_t mark = file.bytes >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  json_error_t fault;
  errno = 0; /* Jansson reports a lack of memory as a fault in the text. */
  *list = json_loadb(text + mark, file.bytes - mark, JSON_REJECT_DUPLICATES, &fault);
  if (*list) return INLAY_OK;
  if (errno == ENOMEM) return inlay_fail_memory(error);
  return inlay_fail(error, INLAY_BAD_DATA, "line %d: %s; save it as JSON in UTF-8", fault.line,
                    fault.text);
}

inlay_status inlay_read_output_spec(inlay_pool *pool, const char *path,
                                    inlay_listed_output **outputs, int *count, inlay_error *error) {
  inlay_mapping file;
  json_t *list = NULL;
  inlay_status status = inlay_load_file(path, true, &file, error);
  if (status == INLAY_OK) status = parse(file, &list, error);
  if (status == INLAY_OK) status = read_list(pool, list, outputs, count, error);
  json_decref(list);
  inlay_unmap_file(&file);
  if (status != INLAY_OK) inlay_error_prefix(error, "%.400s", path);
  return status;
}
