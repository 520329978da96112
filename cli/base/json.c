#include "base/json.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

json_t *json_text(const char *text) {
  if (!text) return json_null();
  char *valid = valid_utf8(text);
  json_t *string = json_string(valid);
  release(valid);
  return string;
}

json_t *json_count(size_t count) { return json_integer((json_int_t)count); }

void print_json_document(json_t *document) {
  if (!document) exit_out_of_memory();
  /* Nine digits restore any float32, such as a quantization scale. */
  json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
  putchar('\n');
  json_decref(document);
}
