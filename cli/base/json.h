/* Writing JSON with Jansson. */
#ifndef CLI_BASE_JSON_H
#define CLI_BASE_JSON_H

#include <jansson.h>

/* A string of any bytes, or null for NULL. Jansson itself refuses all but valid UTF-8. */
json_t *json_text(const char *text);

json_t *json_count(size_t count);

/* Prints to standard output, and frees `document`. */
void print_json_document(json_t *document);

#endif
