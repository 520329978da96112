#include "ops/lists.h"

#include "ops/shaping.h"

inlay_value *inlay_blank_list(inlay_builder *b, int64_t length) {
  return inlay_constant(b, INLAY_VARIANT, INLAY_SHAPE(length), "");
}

inlay_value *inlay_list_like(inlay_builder *b, inlay_value *list, const inlay_form *model) {
  if (!inlay_is_blank(list) || model->type == INLAY_VARIANT || !model->shape.rank) return list;
  inlay_form form = *model;
  form.shape.dim[0] = inlay_dim(list, 0);
  return inlay_zeros_of(b, form);
}
