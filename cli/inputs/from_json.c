/* Inputs from JSON, and from values typed on the command line. */
#include <string.h>

#include "arrays/json_array.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"
#include "inputs/sources.h"

static bool give_json(feed *inputs, const char *source, int input, const json_t *json,
                      bool is_stacked) {
  if (input == NO_INPUT) return false;
  given_input given = {.source = source, .is_stacked = is_stacked, .is_text = true};
  const char *where = format("%s: %s", source, input_label(inputs, input));
  return array_from_json(json, input_type(inputs, input), where, &given.values) &&
         give_input(inputs, input, given);
}

/* Other keys are left out like a CSV file's other columns, except where a misspelt name would then
 * go unnoticed as zeros. */
static bool may_ignore_keys(const feed *inputs, json_t *object) {
  const char *name;
  json_t *member;
  json_object_foreach(object, name, member) {
    if (find_input(inputs, name) != NO_INPUT) return !inputs->settings->zeros;
  }
  return false;
}

static void drop_other_keys(const feed *inputs, json_t *object, json_t *dropped) {
  const char *name;
  json_t *member;
  void *next;
  json_object_foreach_safe(object, next, name, member) {
    if (find_input(inputs, name) != NO_INPUT) continue;
    if (json_object_set_new(dropped, name, json_null()) != 0) exit_out_of_memory();
    json_object_del(object, name);
  }
}

/* `document` is an object, or a list of them. */
static void ignore_other_keys(const feed *inputs, const char *path, json_t *document) {
  json_t *dropped = json_object(), *record;
  size_t index;
  drop_other_keys(inputs, document, dropped);
  json_array_foreach(document, index, record) drop_other_keys(inputs, record, dropped);
  size_t count = json_object_size(dropped);
  if (count)
    WARN("%s: ignored %zu key%s that no input is named after: \"%s\"%s", path, count, plural(count),
         json_object_iter_key(json_object_iter(dropped)), count > 1 ? ", ..." : "");
  json_decref(dropped);
}

static bool read_object(feed *inputs, const char *path, json_t *object, bool is_stacked) {
  const char *name;
  json_t *member;
  json_object_foreach(object, name, member) {
    if (!give_json(inputs, path, require_input(inputs, name, path), member, is_stacked))
      return false;
  }
  return true;
}

/* Turns [{"x": 1}, {"x": 2}] into {"x": [1, 2]}. */
static bool gather_columns(const json_t *records, const char *path, json_t *columns) {
  size_t index;
  json_t *record, *member;
  json_array_foreach(records, index, record) {
    if (!json_is_object(record)) return FAIL("%s: sample %zu is not an object", path, index);
    const char *name;
    json_object_foreach(record, name, member) {
      if (index == 0) json_object_set_new(columns, name, json_array());
      json_t *column = json_object_get(columns, name);
      if (!column)
        return FAIL("%s: sample %zu has \"%s\", but sample 0 does not", path, index, name);
      if (json_array_append(column, member) != 0) exit_out_of_memory();
    }
    json_object_foreach(columns, name, member) {
      if (json_array_size(member) <= index)
        return FAIL("%s: sample %zu lacks \"%s\", which sample 0 has", path, index, name);
    }
  }
  return true;
}

static bool read_records(feed *inputs, const char *path, const json_t *records) {
  json_t *columns = json_object();
  bool ok = gather_columns(records, path, columns) && read_object(inputs, path, columns, true);
  json_decref(columns);
  return ok;
}

static bool read_document(feed *inputs, const char *path, int input, json_t *document) {
  bool series = inputs->settings->series;
  bool is_records = json_is_object(json_array_get(document, 0));
  if (!is_records && !json_is_object(document))
    return give_json(inputs, path, input == NO_INPUT ? require_sole_input(inputs, path) : input,
                     document, series);
  if (input != NO_INPUT) return FAIL("%s names its inputs; pass it with --inputs", path);
  if (may_ignore_keys(inputs, is_records ? json_array_get(document, 0) : document))
    ignore_other_keys(inputs, path, document);
  return is_records ? read_records(inputs, path, document)
                    : read_object(inputs, path, document, series);
}

bool read_json_inputs(feed *inputs, const char *path, int input) {
  const char *text = read_text_file(path);
  json_t *document = text ? json_parse_text(text, path) : NULL;
  bool ok = document && read_document(inputs, path, input, document);
  json_decref(document);
  return ok;
}

/* Gives 1,2,3 the form of ["1", "2", "3"], and 1 that of "1". */
static json_t *parse_comma_list(const char *text, const char *where) {
  json_t *list = json_array();
  char *rest = format("%s", text);
  for (const char *item; (item = strsep(&rest, ","));) {
    number value;
    if (!number_parse(item, &value)) {
      report(
          "%s: \"%.60s\" is not a number; give a number, a list such as 1,2,3, a JSON array, or a "
          "file that ends in .npy, .csv, .json, .png or .jpg",
          where, item);
      json_decref(list);
      return NULL;
    }
    json_array_append_new(list, json_string(item));
  }
  if (json_array_size(list) > 1) return list;
  json_decref(list);
  return json_string(text);
}

bool read_typed_input(feed *inputs, const char *text, int input) {
  const char *where = format("--input: %s", input_label(inputs, input));
  json_t *json = text[strspn(text, " ")] == '['              ? json_parse_text(text, where)
                 : input_type(inputs, input) == INLAY_STRING ? json_string_nocheck(text)
                                                             : parse_comma_list(text, where);
  bool ok = json && give_json(inputs, "--input", input, json, inputs->settings->series);
  json_decref(json);
  return ok;
}
