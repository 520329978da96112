#include "ops/slicing.h"

#include "ops/movement.h"

static int64_t bound(int64_t position, int64_t size, int64_t step) {
  if (position < 0) position += size;
  return step > 0 ? inlay_clip(position, 0, size) : inlay_clip(position, -1, size - 1);
}

static void narrow(inlay_builder *b, inlay_view *view, int axis, const inlay_slicing *s, int i) {
  int64_t size = view->shape.dim[axis], step = s->step[i];
  if (!step) {
    inlay_refuse(b, INLAY_BAD_SHAPE, "the stride of axis %d is zero", axis);
    return;
  }
  if (s->shrink_mask >> i & 1) {
    int64_t position = s->begin_mask >> i & 1 ? 0 : s->begin[i];
    inlay_narrow_view(b, view, axis, position < 0 ? position + size : position, 1, 1);
    return;
  }
  int64_t first =
      s->begin_mask >> i & 1 ? (step > 0 ? 0 : size - 1) : bound(s->begin[i], size, step);
  int64_t end = s->end_mask >> i & 1
                    ? (step > 0 ? size : -1)
                    : bound(s->end[i] + (s->end_is_offset ? first : 0), size, step);
  int64_t count =
      step > 0 ? inlay_divide_up(end - first, step) : inlay_divide_up(first - end, -step);
  inlay_narrow_view(b, view, axis, count > 0 ? first : 0, inlay_max(count, 0), step);
}

inlay_value *inlay_strided_slice(inlay_builder *b, inlay_value *x, const inlay_slicing *s) {
  inlay_view view = inlay_whole_view(x);
  inlay_shape shape = {0};
  int rank = inlay_rank(x), axis = 0, unnamed = rank;
  for (int i = 0; i < s->count; i++) unnamed -= !((s->ellipsis_mask | s->new_axis_mask) >> i & 1);
  inlay_expect_shape(b, unnamed >= 0, "it slices more axes than the input's %d", rank);
  /* The axes that no item names go where the ellipsis is, or else at the end. */
  for (int i = 0; i <= s->count && inlay_ok(b); i++) {
    if (i == s->count || s->ellipsis_mask >> i & 1) {
      for (; unnamed > 0; unnamed--) inlay_add_axis(b, &shape, shape.rank, view.shape.dim[axis++]);
    } else if (s->new_axis_mask >> i & 1) {
      inlay_add_axis(b, &shape, shape.rank, 1);
    } else {
      narrow(b, &view, axis, s, i);
      if (!(s->shrink_mask >> i & 1)) inlay_add_axis(b, &shape, shape.rank, view.shape.dim[axis]);
      axis++;
    }
  }
  return inlay_reshape(b, inlay_add_view(b, x, view), shape);
}
