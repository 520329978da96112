/* Reading and writing JSON with Jansson. */
#ifndef CLI_BASE_JSON_H
#define CLI_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>

/* Returns a new reference, or reports after `where` and returns NULL. */
json_t *json_parse_text(const char *text, const char *where);
json_t *read_json_file(const char *path);

/* A string of any bytes, or null for NULL. Jansson itself refuses all but valid UTF-8. */
json_t *json_text(const char *text);

json_t *json_count(size_t count);

/* Prints to standard output, and frees `document`. */
void print_json_document(json_t *document);

/* The same to a file, which appears only when it is whole. */
bool write_json_file(const char *path, json_t *document);

#endif
