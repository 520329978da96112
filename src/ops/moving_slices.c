#include "ops/moving_slices.h"

#include "ops/map.h"
#include "ops/movement.h"

static bool is_list(const inlay_value *value, int64_t count) {
  return (value->form.type == INLAY_INT32 || value->form.type == INLAY_INT64) &&
         inlay_rank(value) == 1 && inlay_count(value) == count;
}

/* Converters join such lists from constants and counters, so a part may be constant. */
static bool constant_item(inlay_value *list, int64_t index, int64_t *item) {
  const inlay_node *join = inlay_producer_if(inlay_before_reshapes(list), &inlay_op_concat);
  if (join && *(const int *)join->attrs == 0) {
    int piece = 0;
    while (index >= inlay_count(join->inputs[piece])) index -= inlay_count(join->inputs[piece++]);
    list = join->inputs[piece];
  }
  if (!list->data) return false;
  *item = list->form.type == INLAY_INT32
              ? ((const int32_t *)list->data)[index]
              : inlay_clip(((const int64_t *)list->data)[index], INT32_MIN, INT32_MAX);
  return true;
}

static inlay_value *take_from(inlay_builder *b, inlay_value *x, int axis, inlay_value *first,
                              int64_t count) {
  if (count != 1) {
    int64_t *steps = inlay_scratch(b, count, sizeof *steps);
    for (int64_t i = 0; steps && i < count; i++) steps[i] = i;
    inlay_form form = {.type = INLAY_INT64, .shape = INLAY_SHAPE(count)};
    first = inlay_binary(b, FN_ADD, inlay_cast(b, first, INLAY_INT64),
                         inlay_constant_at(b, form, steps));
  }
  return inlay_gather(b, x, first, axis, 0);
}

inlay_value *inlay_moving_slice(inlay_site *site) {
  inlay_builder *b = site->b;
  inlay_value *x = site->inputs[0], *starts = site->inputs[1];
  inlay_shape whole = x->form.shape;
  int64_t first[INLAY_MAX_RANK] = {0}, count[INLAY_MAX_RANK];
  bool fixed[INLAY_MAX_RANK];
  if (starts->data || !is_list(starts, whole.rank) || !is_list(site->inputs[2], whole.rank))
    return NULL;
  for (int axis = 0; axis < whole.rank; axis++) {
    fixed[axis] = constant_item(starts, axis, &first[axis]);
    if (!constant_item(site->inputs[2], axis, &count[axis])) return NULL;
    if (fixed[axis] && count[axis] == -1) count[axis] = whole.dim[axis] - first[axis];
    if (count[axis] < 0 || count[axis] > whole.dim[axis]) return NULL;
  }
  /* An axis that is taken whole goes last, so that only the slice is ever copied. */
  for (int last = 0; last < 2; last++)
    for (int axis = 0; axis < whole.rank && inlay_ok(b); axis++)
      if (!fixed[axis] && (count[axis] == whole.dim[axis]) == last)
        x = take_from(b, x, axis, inlay_slice(b, starts, 0, axis, 1), count[axis]);
  inlay_view view = inlay_whole_view(x);
  for (int axis = 0; axis < whole.rank && inlay_ok(b); axis++)
    inlay_narrow_view(b, &view, axis, first[axis], count[axis], 1);
  return inlay_add_view(b, x, view);
}

/* Python's x[i], where a negative index counts from the end. It keeps the axis. */
static inlay_value *take_one(inlay_builder *b, inlay_value *x, int axis, inlay_value *index) {
  inlay_type type = index->form.type;
  inlay_value *size = inlay_cast(b, inlay_int64(b, inlay_dim(x, axis)), type);
  inlay_value *is_negative = inlay_binary(b, FN_LESS, index, inlay_number(b, type, 0));
  return take_from(b, x, axis,
                   inlay_select(b, is_negative, inlay_binary(b, FN_ADD, index, size), index), 1);
}

static inlay_value *moving_strided_slice(inlay_site *site, inlay_slicing s) {
  inlay_value *x = site->inputs[0], *begins = site->inputs[1], *ends = site->inputs[2],
              *steps = site->inputs[3];
  s.count = inlay_min(inlay_count(begins), INLAY_MAX_SLICING);
  if ((begins->data && ends->data) || !is_list(begins, s.count) || !is_list(ends, s.count) ||
      !is_list(steps, s.count))
    return NULL;
  uint32_t moving = 0, axisless = s.ellipsis_mask | s.new_axis_mask;
  int unnamed = inlay_rank(x);
  for (int i = 0; i < s.count; i++) {
    if (axisless >> i & 1) continue;
    bool begins_fixed = s.begin_mask >> i & 1 || constant_item(begins, i, &s.begin[i]);
    bool ends_fixed = s.end_mask >> i & 1 || constant_item(ends, i, &s.end[i]);
    if (--unnamed < 0 || !constant_item(steps, i, &s.step[i])) return NULL;
    if (!(s.shrink_mask >> i & 1) && !(begins_fixed && ends_fixed)) return NULL;
    moving |= (uint32_t)!begins_fixed << i;
  }
  for (int i = 0, axis = 0; i < s.count && inlay_ok(site->b); i++) {
    if (s.ellipsis_mask >> i & 1) axis += unnamed, unnamed = 0;
    if (moving >> i & 1) x = take_one(site->b, x, axis, inlay_slice(site->b, begins, 0, i, 1));
    axis += !(axisless >> i & 1);
  }
  return inlay_strided_slice(site->b, x, &s);
}

inlay_value *inlay_slice_by_inputs(inlay_site *site, inlay_slicing s) {
  inlay_value *moving = moving_strided_slice(site, s);
  if (moving) return moving;
  s.count = inlay_known_integers(site, 1, s.begin, INLAY_MAX_SLICING);
  int ends = inlay_known_integers(site, 2, s.end, INLAY_MAX_SLICING);
  int steps = inlay_known_integers(site, 3, s.step, INLAY_MAX_SLICING);
  inlay_expect_shape(site->b, ends == s.count && steps == s.count,
                     "its begin, end and strides differ in length");
  return inlay_strided_slice(site->b, site->inputs[0], &s);
}
