#include "base/json.h"

#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

static const char *advice_for(const json_error_t *error) {
  if (json_error_code(error) == json_error_numeric_overflow)
    return "; put an integer above 2^63 - 1 in quotes";
  if (strstr(error->text, "'NaN'") || strstr(error->text, "'Infinity'") ||
      strstr(error->text, "'-'"))
    return "; put \"NaN\", \"Infinity\" and \"-Infinity\" in quotes";
  if (strstr(error->text, "'/'")) return "; JSON has no comments";
  if (strstr(error->text, "'`'")) return "; remove the code fence";
  if (strstr(error->text, "near '}'") || strstr(error->text, "near ']'"))
    return "; JSON allows no comma after the last item";
  return "";
}

json_t *json_parse_text(const char *text, const char *where) {
  json_error_t error;
  json_t *json = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
  if (!json)
    report("%s: line %d, column %d: not valid JSON: %s%s", where, error.line, error.column,
           error.text, advice_for(&error));
  return json;
}

json_t *read_json_file(const char *path) {
  const char *text = read_text_file(path);
  return text ? json_parse_text(text, path) : NULL;
}

json_t *json_text(const char *text) {
  if (!text) return json_null();
  char *valid = valid_utf8(text);
  json_t *string = json_string(valid);
  release(valid);
  return string;
}

json_t *json_count(size_t count) { return json_integer((json_int_t)count); }

static void print_to(FILE *stream, json_t *document) {
  if (!document) exit_out_of_memory();
  /* Nine digits restore any float32, such as a quantization scale. */
  json_dumpf(document, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
  fputc('\n', stream);
  json_decref(document);
}

void print_json_document(json_t *document) { print_to(stdout, document); }

bool write_json_file(const char *path, json_t *document) {
  new_file file;
  if (!new_file_open(&file, path)) return json_decref(document), false;
  print_to(file.stream, document);
  return new_file_commit(&file);
}
