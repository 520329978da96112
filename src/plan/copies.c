/* Choosing the kernel for a strided copy. */
#include "kernels/copy.h"
#include "plan/buffers.h"

void inlay_merge_axes(inlay_shape *shape, int64_t *const *strides, int count) {
  int kept = 0;
  for (int axis = 0; axis < shape->rank; axis++) {
    int64_t size = shape->dim[axis];
    if (size == 1) continue;
    bool joins = kept > 0;
    for (int i = 0; i < count && joins; i++)
      joins = strides[i][kept - 1] == strides[i][axis] * size;
    if (joins) size *= shape->dim[--kept];
    shape->dim[kept] = size;
    for (int i = 0; i < count; i++) strides[i][kept] = strides[i][axis];
    kept++;
  }
  shape->rank = kept;
}

/* The axis that is contiguous in the source, if it and the last are worth transposing as a pair. */
static int transposed_axis(const inlay_copy *copy) {
  int last = copy->shape.rank - 1;
  int64_t fewest = copy->element_bytes == 1 ? 8 : 4;
  if ((copy->element_bytes != 4 && copy->element_bytes != 1) || last < 1 || copy->to[last] != 1 ||
      copy->from[last] <= 1)
    return -1;
  for (int axis = 0; axis < last; axis++)
    if (copy->from[axis] == 1 && copy->shape.dim[axis] >= fewest && copy->shape.dim[last] >= fewest)
      return axis;
  return -1;
}

static void plan_transpose(inlay_planner *planner, const inlay_copy *copy, int columns,
                           inlay_place from, inlay_place to) {
  int rows = copy->shape.rank - 1;
  transpose_params p = {.of_bytes = copy->element_bytes == 1,
                        .rows = copy->shape.dim[rows],
                        .columns = copy->shape.dim[columns],
                        .row_stride = copy->from[rows],
                        .column_stride = copy->to[columns],
                        .from_start = copy->from_start,
                        .to_start = copy->to_start};
  int64_t items = transpose_patches(&p);
  for (int axis = 0; axis < rows; axis++) {
    if (axis == columns) continue;
    p.size[p.rank] = copy->shape.dim[axis];
    p.from[p.rank] = copy->from[axis];
    p.to[p.rank++] = copy->to[axis];
    items *= copy->shape.dim[axis];
  }
  inlay_plan_call(planner, &(inlay_call){&inlay_kernel_transpose, &p, items, INLAY_PLACES(from, to),
                                         .effort = 2.0 * (double)copy->element_bytes *
                                                   (double)inlay_shape_count(&copy->shape)});
}

void inlay_plan_copy(inlay_planner *planner, inlay_copy copy, inlay_place from, inlay_place to) {
  inlay_shape *shape = &copy.shape;
  if (!inlay_shape_count(shape)) return;
  inlay_merge_axes(shape, (int64_t *[]){copy.from, copy.to}, 2);
  int columns = transposed_axis(&copy);
  if (columns >= 0) {
    plan_transpose(planner, &copy, columns, from, to);
    return;
  }

  int64_t bytes = (int64_t)copy.element_bytes;
  copy_params p = {.run = bytes,
                   .from_start = copy.from_start * bytes,
                   .to_start = copy.to_start * bytes,
                   .size = {1}};
  if (shape->rank && copy.from[shape->rank - 1] == 1 && copy.to[shape->rank - 1] == 1)
    p.run *= shape->dim[--shape->rank];
  /* The kernel's inner loop is the last axis, so a very short one gives way to the one before. */
  int last = shape->rank - 1;
  bool swap = last > 0 && shape->dim[last] <= 8 && shape->dim[last - 1] > shape->dim[last];
  for (int axis = 0; axis <= last; axis++) {
    int at = swap && axis >= last - 1 ? 2 * last - 1 - axis : axis;
    p.size[at] = shape->dim[axis];
    p.from[at] = copy.from[axis] * bytes;
    p.to[at] = copy.to[axis] * bytes;
  }
  p.rank = inlay_max(shape->rank, 1);
  int64_t lines = inlay_shape_count(shape) / p.size[p.rank - 1];
  p.part_runs = COPY_PART / inlay_max(p.run, 1);
  p.parts = p.part_runs ? inlay_divide_up(p.size[p.rank - 1], p.part_runs)
                        : p.size[p.rank - 1] * inlay_divide_up(p.run, COPY_PART);
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_copy, &p, lines * p.parts, INLAY_PLACES(from, to),
                                .effort = inlay_copy_effort(inlay_shape_count(shape), p.run)});
}

void inlay_plan_copy_bytes(inlay_planner *planner, inlay_place from, inlay_place to) {
  inlay_plan_copy(planner, (inlay_copy){.element_bytes = from.bytes}, from, to);
}

inlay_place inlay_plan_duplicate(inlay_planner *planner, inlay_place place) {
  inlay_place copy = inlay_plan_temporary(planner, place.bytes);
  inlay_plan_copy_bytes(planner, place, copy);
  return copy;
}
