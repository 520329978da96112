/* What data files hold, before it is matched to a model: arrays, or columns, each with a name. */
#ifndef CLI_TRAIN_FIELDS_H
#define CLI_TRAIN_FIELDS_H

#include "arrays/table.h"
#include "inputs/feed.h"

typedef struct field {
  const char *name, *path;
  bool is_nameless; /* So `name` is made up from its position. */
  bool is_mapped, is_used;
  array values; /* The first axis counts examples. Columns have only a shape until they are read. */
  array levels; /* Of images: what each value of a byte stands for. Otherwise it has no data. */

  const table *cells; /* NULL unless it is columns. */
  size_t first_row;
  bool has_header; /* In the row before. */
  size_t *columns; /* One for each element of an example. */
  bool is_joined;  /* So `columns` is its own, and can grow. */
} field;

typedef struct field_list {
  field *items;
  size_t count;
} field_list;

/* Images take their size and their type from the input that they are for. */
typedef struct image_request {
  const inlay_tensor *input;
  const pixel_scale *scale;
  bool quantize;
} image_request;

/* `source` is a file, NAME=FILE for all that a file holds, or a folder of images. */
bool read_fields(const char *source, const image_request *images, field_list *fields);

bool is_folder(const char *path);
void add_field(field_list *fields, field added);

/* The file, or for NAME=FILE the part after the name. */
const char *path_of_source(const char *source);

/* ---- from_table.c ---------------------------------------------------------------------------- */

bool read_table_fields(const char *path, field_list *fields);

/* Puts the columns of `more` after those of `joined`, which may start as {0}. */
bool join_columns(field *joined, const field *more);

/* Gives `columns` their values. */
bool read_columns(field *columns, inlay_type type, const char *purpose);

/* ---- from_images.c --------------------------------------------------------------------------- */

/* Adds "x", the images of each folder in `path`, and "y", the name of each one's folder. */
bool read_image_fields(const char *path, const image_request *images, field_list *fields);

#endif
