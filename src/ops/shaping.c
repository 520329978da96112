#include "ops/shaping.h"

#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/text.h"

inlay_value *inlay_zeros_of(inlay_builder *b, inlay_form form) {
  inlay_form one = {.type = form.type, .string_room = form.string_room};
  return inlay_broadcast(b, inlay_constant_at(b, one, inlay_scratch(b, inlay_form_bytes(&one), 1)),
                         form.shape);
}

inlay_value *inlay_flatten(inlay_builder *b, inlay_value *x) {
  return inlay_merge(b, x, 0, inlay_rank(x));
}

inlay_value *inlay_expand(inlay_builder *b, inlay_value *x, int64_t axis) {
  inlay_shape shape = x->form.shape;
  inlay_add_axis(b, &shape, inlay_axis(b, axis, shape.rank + 1), 1);
  return inlay_reshape(b, x, shape);
}

inlay_value *inlay_drop_axes(inlay_builder *b, inlay_value *x, unsigned axes) {
  inlay_shape shape = x->form.shape;
  for (int axis = shape.rank - 1; axis >= 0; axis--)
    if (axes >> axis & 1 && shape.dim[axis] == 1) inlay_shape_remove(&shape, axis);
  return inlay_reshape(b, x, shape);
}

inlay_value *inlay_squeeze(inlay_builder *b, inlay_value *x, const int64_t *axes, int count) {
  unsigned bits = count ? 0 : ~0u;
  for (int i = 0; i < count; i++) {
    int axis = inlay_axis(b, axes[i], inlay_rank(x));
    inlay_expect_shape(b, inlay_dim(x, axis) == 1, "cannot squeeze axis %d, whose size is not 1",
                       axis);
    bits |= 1u << axis;
  }
  return inlay_drop_axes(b, x, bits);
}

inlay_value *inlay_join(inlay_builder *b, inlay_value **pieces, int count, int64_t axis) {
  inlay_match_strings(b, pieces, count);
  return inlay_concat(b, pieces, count, inlay_axis(b, axis, inlay_rank(pieces[0])));
}

inlay_value *inlay_stack(inlay_builder *b, inlay_value **pieces, int count, int64_t axis) {
  for (int i = 0; i < count; i++) pieces[i] = inlay_expand(b, pieces[i], axis);
  return inlay_join(b, pieces, count, axis);
}

inlay_value *inlay_unstack(inlay_builder *b, inlay_value *x, int64_t axis, inlay_value **pieces,
                           int count) {
  int along = inlay_axis(b, axis, inlay_rank(x));
  if (!inlay_expect_shape(b, inlay_dim(x, along) == count,
                          "it has %d outputs, but axis %d has size %" PRId64, count, along,
                          inlay_dim(x, along)))
    return &b->failed;
  for (int i = 0; i < count; i++)
    pieces[i] = inlay_drop_axes(b, inlay_slice(b, x, along, i, 1), 1u << along);
  return count ? pieces[0] : NULL;
}

inlay_value *inlay_one_hot(inlay_site *site, int64_t axis) {
  inlay_builder *b = site->b;
  int along = inlay_axis(b, axis, inlay_rank(site->inputs[0]) + 1);
  inlay_value *indices = inlay_expand(b, site->inputs[0], along);
  if (!inlay_ok(b)) return &b->failed;
  inlay_shape shape = indices->form.shape;
  for (int i = 0; i < shape.rank; i++) shape.dim[i] = i == along ? inlay_known_integer(site, 1) : 1;
  inlay_value *classes = inlay_reshape(b, inlay_positions(b, shape.dim[along]), shape);
  /* Floats hold these exactly, and let the comparison use the vector kernel. */
  inlay_type type = shape.dim[along] <= 1 << 24 ? INLAY_FLOAT32 : INLAY_INT64;
  inlay_value *hot =
      inlay_binary(b, FN_EQUAL, inlay_cast(b, indices, type), inlay_cast(b, classes, type));
  return inlay_select(b, hot, inlay_reshape(b, site->inputs[2], INLAY_SCALAR),
                      inlay_reshape(b, site->inputs[3], INLAY_SCALAR));
}

unsigned inlay_known_axes(inlay_site *site) {
  int64_t listed[4 * INLAY_MAX_RANK]; /* An axis may be listed more than once. */
  int count = inlay_known_integers(site, 1, listed, INLAY_COUNT(listed));
  int rank = inlay_rank(site->inputs[0]);
  unsigned axes = 0;
  for (int i = 0; i < count && rank; i++) axes |= 1u << inlay_axis(site->b, listed[i], rank);
  return axes;
}

inlay_padding inlay_known_padding(inlay_site *site, int index, int first, int count) {
  int64_t pairs[2 * INLAY_MAX_RANK];
  inlay_padding padding = {0};
  int given = inlay_known_integers(site, index, pairs, 2 * (INLAY_MAX_RANK - first));
  if (inlay_expect_shape(site->b, given == 2 * count, "input %d has %d numbers, but needs %d",
                         index, given, 2 * count))
    for (int i = 0; i < given; i++)
      (i % 2 ? padding.after : padding.before)[first + i / 2] = pairs[i];
  return padding;
}

int64_t inlay_known_count(inlay_site *site, inlay_value *number) {
  const int32_t *data = inlay_expect_type(site->b, number, INLAY_INT32, "count or index")
                            ? inlay_known_data(site, number)
                            : NULL;
  return data ? *data : 0;
}
