/* The size of an object file, and of several once a linker has merged them. */
#ifndef CLI_TUNE_OBJECT_H
#define CLI_TUNE_OBJECT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct object_size {
  json_int_t code;   /* Executable bytes. */
  json_int_t loaded; /* Those, and data and unwind tables. */
  /* Each function's bytes, by name. A linker keeps one copy of those that are `shared`. Only those
   * that are `exported` stay in the object once nothing calls them. */
  json_t *exported, *local, *shared;
} object_size;

bool measure_object(const char *path, object_size *size);
void object_size_free(object_size *size);

/* What came of a compilation. */
typedef struct outcome {
  object_size size;
  double seconds;
} outcome;

/* For a job's result: an object, to which more may be added. Of the tables only `shared` passes,
 * which the second borrows. */
json_t *outcome_to_json(outcome self);
bool outcome_from_json(json_t *json, outcome *self);

/* The code that `size` adds to a link that has the shared functions in `linked`, and adds its own
 * to those. */
json_int_t link_object(const object_size *size, json_t *linked);

#endif
