#include "options/shapes.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static const char *add_shape(const char *text, shape_list *list, bool may_be_free) {
  const char *expected = format("an input and up to %d sizes, as in x=1,8,3", INLAY_MAX_RANK);
  const char *equals = strrchr(text, '='); /* A name may have one too. */
  if (!equals) return expected;
  inlay_named_shape shape = {.input = format("%.*s", (int)(equals - text), text)};
  char *rest = equals[1] ? format("%s", equals + 1) : NULL;
  for (char *number; (number = strsep(&rest, ","));) {
    bool is_free = may_be_free && strcmp(number, "-1") == 0;
    uint64_t size = 0;
    if (shape.rank == INLAY_MAX_RANK || (!is_free && parse_uint64(number, &size)) ||
        size > INT64_MAX)
      return expected;
    shape.shape[shape.rank++] = is_free ? -1 : (int64_t)size;
  }
  list->items = reserve(list->items, list->count + 1, sizeof *list->items);
  list->items[list->count++] = shape;
  return NULL;
}

const char *parse_shape(const char *text, void *field) { return add_shape(text, field, false); }

const char *parse_free_shape(const char *text, void *field) { return add_shape(text, field, true); }

inlay_status apply_shapes(inlay_session *session, const shape_list *shapes, inlay_error *error) {
  inlay_input_shape *changes = allocate((size_t)shapes->count, sizeof *changes);
  for (int i = 0; i < shapes->count; i++) {
    const inlay_named_shape *given = &shapes->items[i];
    changes[i].index = inlay_session_input_index(session, given->input);
    changes[i].rank = given->rank;
    memcpy(changes[i].shape, given->shape, sizeof given->shape);
    if (changes[i].index >= 0) continue;
    comma_list names = {0};
    for (int j = 0; j < inlay_session_input_count(session); j++)
      comma_list_add(&names, inlay_tensor_name(inlay_session_input(session, j)));
    (void)snprintf(error->message, sizeof error->message,
                   "--shape: the model has no input \"%s\"; its inputs are: %s", given->input,
                   names.count ? names.text : "none");
    return error->status = INLAY_BAD_ARGUMENT;
  }
  return inlay_session_resize(session, changes, shapes->count, error);
}
