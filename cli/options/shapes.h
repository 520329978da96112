/* The option --shape. */
#ifndef CLI_OPTIONS_SHAPES_H
#define CLI_OPTIONS_SHAPES_H

#include <inlay/compile.h>

#include "options/options.h"

typedef struct shape_list {
  inlay_named_shape *items;
  int count;
} shape_list;

option_parser parse_shape;      /* shape_list */
option_parser parse_free_shape; /* The same, where a size may be -1. */

#define SHAPE_OPTION(offset)                    \
  {"shape", "INPUT=1,8,3", parse_shape, offset, \
   "An input's shape, if not the file's; may be repeated"}

/* Resizes the session's inputs, which also plans it. */
inlay_status apply_shapes(inlay_session *session, const shape_list *shapes, inlay_error *error);

#endif
