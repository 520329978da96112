/* A strided view is a slice of its input in some shape, then reversed, transposed and tiled. */
#include "formats/writer/emit.h"
#include "plan/planner.h"

enum { MOST_SLICED_AXES = 5, MOST_TRANSPOSED_AXES = 6, MOST_TAPS = 16 };

typedef struct recipe {
  inlay_view view; /* With no negative stride. */
  unsigned reversed;
  inlay_shape source, slice;
  int64_t begin[INLAY_MAX_RANK], step[INLAY_MAX_RANK];
  int axis_of[INLAY_MAX_RANK]; /* The source's axis for each of the view's, or -1. */
} recipe;

static bool moves(const inlay_view *view, int axis) {
  return view->shape.dim[axis] > 1 && view->stride[axis];
}

static recipe start_recipe(inlay_view view) {
  recipe r = {.view = view};
  for (int axis = 0; axis < view.shape.rank; axis++) {
    if (!moves(&view, axis) || view.stride[axis] > 0) continue;
    r.reversed |= 1u << axis;
    r.view.start += view.stride[axis] * (view.shape.dim[axis] - 1);
    r.view.stride[axis] = -view.stride[axis];
  }
  return r;
}

/* Whether each axis of the view runs along one of the source, with a step of at most this. */
static bool fit(recipe *r, int64_t longest_step) {
  int64_t strides[INLAY_MAX_RANK];
  inlay_shape_strides(&r->source, strides);
  r->slice.rank = r->source.rank;
  for (int a = 0; a < r->source.rank; a++) {
    r->begin[a] = r->view.start / strides[a] % r->source.dim[a];
    r->slice.dim[a] = r->step[a] = 1;
  }
  for (int axis = 0; axis < r->view.shape.rank; axis++) {
    r->axis_of[axis] = -1;
    if (!moves(&r->view, axis)) continue;
    int64_t stride = r->view.stride[axis], size = r->view.shape.dim[axis];
    int a = 0;
    while (a < r->source.rank && (r->source.dim[a] == 1 || strides[a] > stride)) a++;
    if (a == r->source.rank || stride % strides[a] || r->slice.dim[a] > 1) return false;
    r->axis_of[axis] = a;
    r->step[a] = stride / strides[a];
    r->slice.dim[a] = size;
    if (r->step[a] > longest_step || r->begin[a] + (size - 1) * r->step[a] >= r->source.dim[a])
      return false;
  }
  bool slices = !inlay_shape_equal(&r->slice, &r->source);
  return r->source.rank <= (slices ? MOST_SLICED_AXES : MOST_TRANSPOSED_AXES);
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Gives the source an axis for each stride, from the longest down. */
static bool shape_source(recipe *r, int64_t count) {
  for (int64_t below = INT64_MAX;;) {
    int64_t stride = 0;
    for (int axis = 0; axis < r->view.shape.rank; axis++)
      if (moves(&r->view, axis) && r->view.stride[axis] < below)
        stride = inlay_max(stride, r->view.stride[axis]);
    if (!stride) return count == 1 || inlay_shape_insert(&r->source, r->source.rank, count);
    int64_t unit = common_divisor(count, stride);
    if (!inlay_shape_insert(&r->source, r->source.rank, count / unit)) return false;
    count = unit;
    below = stride;
  }
}

/* An axis that is taken to its end is left open, so that it may have any size. */
static draft_tensor *slice(draft *d, draft_tensor *x, const recipe *r) {
  enum { BEGIN_MASK, END_MASK };
  if (inlay_shape_equal(&r->slice, &r->source)) return x;
  int64_t end[INLAY_MAX_RANK];
  int rank = r->source.rank, from_start = 0, to_end = 0;
  for (int a = 0; a < rank; a++) {
    end[a] = r->begin[a] + (r->slice.dim[a] - 1) * r->step[a] + 1;
    if (end[a] + r->step[a] > r->source.dim[a]) to_end |= 1 << a, end[a] = 0;
    from_start |= !r->begin[a] << a;
  }
  return inlay_draft_op(
      d,
      (draft_op){"STRIDED_SLICE",
                 DRAFT_INPUTS(x, inlay_draft_ints(d, r->begin, rank),
                              inlay_draft_ints(d, end, rank), inlay_draft_ints(d, r->step, rank)),
                 .options = {[BEGIN_MASK] = FB_INT(from_start), [END_MASK] = FB_INT(to_end)}},
      draft_form(x->form.type, r->slice));
}

/* Axes of size 1 go where the view has such axes, which often saves a reshape. */
static draft_tensor *reorder(draft *d, draft_tensor *x, const recipe *r) {
  int64_t order[INLAY_MAX_RANK];
  int rank = r->source.rank, count = 0, spare = 0, previous = -1;
  bool in_order = true;
  for (int axis = 0; axis < r->view.shape.rank || count < rank; axis++) {
    int a = axis < r->view.shape.rank ? r->axis_of[axis] : -1;
    while (spare < rank && r->slice.dim[spare] > 1) spare++;
    if (a >= 0) in_order &= a > previous, order[count++] = previous = a;
    if (a < 0 && spare < rank) order[count++] = spare++;
  }
  return in_order ? x : inlay_emit_transpose(d, x, order);
}

static draft_tensor *follow(draft *d, draft_tensor *x, const recipe *r) {
  x = slice(d, inlay_draft_reshape(d, x, r->source), r);
  inlay_shape once = r->view.shape;
  for (int axis = 0; axis < once.rank; axis++) {
    int64_t a = r->axis_of[axis];
    if (a < 0) once.dim[axis] = 1;
    if (r->reversed >> axis & 1)
      x = inlay_draft_op(d, (draft_op){"REVERSE_V2", DRAFT_INPUTS(x, inlay_draft_ints(d, &a, 1))},
                         x->form);
  }
  return inlay_emit_broadcast(d, inlay_draft_reshape(d, reorder(d, x, r), once), r->view.shape);
}

static int64_t reach_of(const inlay_view *view, int first) {
  int64_t reach = view->start;
  for (int axis = first; axis < view->shape.rank; axis++)
    reach += inlay_max(view->stride[axis], 0) * (view->shape.dim[axis] - 1);
  return reach;
}

/* For any view. A first axis and a last that are taken whole need no indices. */
static draft_tensor *gather_view(draft *d, draft_tensor *x, inlay_view view) {
  int64_t count = inlay_shape_count(&x->form.shape), outer = 1, inner = 1;
  int first = 0, end = view.shape.rank;
  if (view.stride[0] * view.shape.dim[0] == count && reach_of(&view, 1) < view.stride[0])
    outer = view.shape.dim[first++];
  if (end > first && view.stride[end - 1] == 1) {
    inner = common_divisor(common_divisor(view.shape.dim[end - 1], view.start), count / outer);
    for (int axis = first; axis < end - 1; axis++)
      inner = common_divisor(inner, view.stride[axis] < 0 ? -view.stride[axis] : view.stride[axis]);
    view.shape.dim[end - 1] /= inner;
    view.stride[end - 1] = inner;
  }
  int64_t length = inlay_shape_span(&view.shape, first, end);
  int32_t *indices = inlay_scratch(d->b, length, sizeof *indices);
  for (int64_t i = 0; indices && i < length; i++) {
    int64_t at = view.start, rest = i;
    for (int axis = end - 1; axis >= first; rest /= view.shape.dim[axis--])
      at += rest % view.shape.dim[axis] * view.stride[axis];
    indices[i] = (int32_t)(at / inner);
  }
  x = inlay_draft_reshape(d, x, INLAY_SHAPE(outer, count / outer / inner, inner));
  return inlay_emit_gather(
      d, x, inlay_draft_constant(d, draft_form(INLAY_INT32, INLAY_SHAPE(length)), indices), 1,
      INLAY_SHAPE(outer, length, inner));
}

/* The view that repeats each pixel of an image, as [rows, times, columns, times, channels]. */
static draft_tensor *enlarge(draft *d, draft_tensor *x, const inlay_view *view) {
  enum { ALIGNS_CORNERS, HALF_PIXEL_CENTERS };
  const int64_t *size = view->shape.dim, *stride = view->stride;
  const inlay_shape *image = &x->form.shape;
  if (view->shape.rank != 5 || image->rank != 4 || x->form.type != INLAY_FLOAT32 || view->start ||
      size[0] != image->dim[0] * image->dim[1] || size[2] != image->dim[2] ||
      size[4] != image->dim[3] || stride[0] != size[2] * size[4] || stride[1] ||
      stride[2] != size[4] || stride[3] || stride[4] != 1)
    return NULL;
  inlay_shape shape =
      INLAY_SHAPE(image->dim[0], image->dim[1] * size[1], size[2] * size[3], size[4]);
  return inlay_draft_op(
      d,
      (draft_op){"RESIZE_NEAREST_NEIGHBOR", DRAFT_INPUTS(x, inlay_draft_ints(d, shape.dim + 1, 2)),
                 .options = {[HALF_PIXEL_CENTERS] = FB_BYTE(true)}, .version = 3},
      draft_form(INLAY_FLOAT32, shape));
}

/* Tries the input's own shape first. Only that shape gives a step one recipe at every size. */
static bool find_recipe(const draft *d, const inlay_shape *input, inlay_view view, recipe *r) {
  *r = start_recipe(view);
  r->source = *input;
  if (fit(r, d->is_one_of_several ? INT32_MAX : 1)) return true;
  inlay_merge_axes(&view.shape, (int64_t *[]){view.stride}, 1);
  *r = start_recipe(view);
  return shape_source(r, inlay_shape_count(input)) && fit(r, INT32_MAX);
}

/* For windows that overlap, but have few taps: a view for each, joined along their axis. NULL if
 * that does not help. */
static draft_tensor *join_taps(draft *d, draft_tensor *x, const inlay_view *view, int axis) {
  draft_tensor *taps[MOST_TAPS];
  int64_t count = view->shape.dim[axis];
  if (count < 2 || count > MOST_TAPS) return NULL;
  inlay_view one = *view;
  one.shape.dim[axis] = 1;
  for (int i = 0; i < count; i++, one.start += view->stride[axis]) {
    recipe r;
    if (!find_recipe(d, &x->form.shape, one, &r)) return NULL;
    taps[i] = inlay_draft_reshape(d, follow(d, x, &r), one.shape);
  }
  return inlay_draft_op(d, (draft_op){"CONCATENATION", taps, (int)count, .options = {FB_INT(axis)}},
                        draft_form(x->form.type, view->shape));
}

static draft_tensor *take_view(draft *d, draft_tensor *x, inlay_view view) {
  recipe r;
  draft_tensor *y = enlarge(d, x, &view);
  if (!y && find_recipe(d, &x->form.shape, view, &r)) y = follow(d, x, &r);
  for (int axis = view.shape.rank - 1; !y && axis >= 0; axis--) y = join_taps(d, x, &view, axis);
  if (y) return y;
  inlay_merge_axes(&view.shape, (int64_t *[]){view.stride}, 1);
  return gather_view(d, x, view);
}

draft_tensor *inlay_emit_view(const emit_site *site) {
  if (!inlay_shape_count(&site->result.shape))
    return inlay_draft_constant(site->d, site->result, "");
  draft_tensor *y = take_view(site->d, site->in[0], *(const inlay_view *)site->node->attrs);
  return inlay_draft_reshape(site->d, y, site->result.shape);
}
