/* A list of tensors that are alike is held as one tensor, whose first axis runs over them. So a
 * loop that sets an element on each turn works in place, and keeps its shapes.
 *
 * Until the form of its elements is known, a list is *blank*: a vector of INLAY_VARIANT, which has
 * a length but no bytes. It stands for zeros of any form. */
#ifndef INLAY_OPS_LISTS_H
#define INLAY_OPS_LISTS_H

#include "graph/builder.h"

static inline bool inlay_is_blank(const inlay_value *list) {
  return list->form.type == INLAY_VARIANT;
}

inlay_value *inlay_blank_list(inlay_builder *b, int64_t length);

/* A blank list as zeros, with elements like those of the list `model`; any other as it is. */
inlay_value *inlay_list_like(inlay_builder *b, inlay_value *list, const inlay_form *model);

#endif
