#include "support/ops.h"

static ints ints_in(const tensor *vector) {
  ints list = {.count = element_count(vector->shape)};
  FOR_EACH_ELEMENT (i, vector) list.at[i] = (int32_t)vector->values[i];
  return list;
}

static ints all_of(int count, int value) {
  ints list = {.count = count};
  for (int i = 0; i < count; i++) list.at[i] = value;
  return list;
}

static tensor *add_reshaped(const tensor *x, ints shape) {
  return set_values(add_tensor(x->graph, x->type, shape), x->values);
}

/* The elements x[(begin + position * step) % x's shape], for each position in `shape`. */
static tensor *add_view(const tensor *x, ints shape, ints begin, ints step) {
  tensor *y = add_tensor(x->graph, x->type, shape);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(shape, i);
    for (int a = 0; a < at.count; a++)
      at.at[a] = (begin.at[a] + at.at[a] * step.at[a]) % x->shape.at[a];
    y->values[i] = value_at(x, at);
  }
  return y;
}

/* Writes `values`, an array of `shape`, into `y` from `corner` on. */
static void place(tensor *y, ints corner, ints shape, const double *values) {
  for (int i = 0, count = element_count(shape); i < count; i++) {
    ints at = position_of(shape, i);
    for (int a = 0; a < at.count; a++) at.at[a] += corner.at[a];
    y->values[index_of(y->shape, at)] = values[i];
  }
}

/* For an op whose second operand is a constant list. */
static tensor *listed_op(builtin code, tensor *x, ints list, tensor *y) {
  add_op(code, TENSORS(x, add_ints(x->graph, list)), TENSORS(y));
  return y;
}

tensor *reshape_by(tensor *x, tensor *shape) {
  ints sizes = ints_in(shape);
  for (int i = 0; i < sizes.count; i++)
    if (sizes.at[i] == -1) sizes.at[i] = element_count(x->shape) / -element_count(sizes);
  tensor *y = add_reshaped(x, sizes);
  add_op(OP_RESHAPE, TENSORS(x, shape), TENSORS(y));
  return y;
}

tensor *reshape(tensor *x, ints shape) { return reshape_by(x, add_ints(x->graph, shape)); }

tensor *squeeze(tensor *x, ints axes) {
  ints shape = x->shape;
  for (int axis = shape.count; axis-- > 0;) {
    bool drop = axes.count == 0 && shape.at[axis] == 1;
    for (int i = 0; i < axes.count; i++) drop |= from_end(axes.at[i], x->shape.count) == axis;
    if (drop) shape = with_removed(shape, axis);
  }
  tensor *y = add_reshaped(x, shape);
  option_vector(add_op(OP_SQUEEZE, TENSORS(x), TENSORS(y)), 0, axes.at, axes.count, 4);
  return y;
}

tensor *expand_dims(tensor *x, int axis) {
  tensor *y = add_reshaped(x, with_inserted(x->shape, from_end(axis, x->shape.count + 1), 1));
  add_op(OP_EXPAND_DIMS, TENSORS(x, add_scalar(x->graph, INLAY_INT32, axis)), TENSORS(y));
  return y;
}

tensor *shape_of(tensor *x, inlay_type type) {
  tensor *y = add_tensor(x->graph, type, SHAPE(x->shape.count));
  option_byte(add_op(OP_SHAPE, TENSORS(x), TENSORS(y)), 0, file_type(type));
  FOR_EACH_ELEMENT (i, y) y->values[i] = x->shape.at[i];
  return y;
}

tensor *fill(tensor *shape, tensor *value) {
  tensor *y = add_tensor(value->graph, value->type, ints_in(shape));
  add_op(OP_FILL, TENSORS(shape, value), TENSORS(y));
  FOR_EACH_ELEMENT (i, y) y->values[i] = value->values[0];
  return y;
}

static ints permuted(ints list, ints order) {
  ints result = list;
  for (int i = 0; i < list.count; i++) result.at[i] = list.at[from_end(order.at[i], list.count)];
  return result;
}

tensor *transpose(tensor *x, ints order) {
  tensor *y = add_tensor(x->graph, x->type, permuted(x->shape, order));
  FOR_EACH_ELEMENT (i, x)
    y->values[index_of(y->shape, permuted(position_of(x->shape, i), order))] = x->values[i];
  return listed_op(OP_TRANSPOSE, x, order, y);
}

tensor *slice(tensor *x, ints begin, ints size) {
  ints shape = size;
  for (int i = 0; i < size.count; i++)
    if (size.at[i] == -1) shape.at[i] = x->shape.at[i] - begin.at[i];
  tensor *y = add_view(x, shape, begin, all_of(shape.count, 1));
  tensor *begin_operand = add_ints(x->graph, begin);
  add_op(OP_SLICE, TENSORS(x, begin_operand, add_ints(x->graph, size)), TENSORS(y));
  return y;
}

/* As in Python: count from the end, then stop just outside the axis. */
static int slice_bound(int bound, int size, int stride) {
  int low = stride > 0 ? 0 : -1, high = low + size;
  bound = from_end(bound, size);
  return bound < low ? low : bound > high ? high : bound;
}

/* Sets `*begin`, and returns how many elements entry `i` takes from an axis of `size`. */
static int slice_axis(const slicing *s, int i, int size, int32_t *begin) {
  int stride = s->stride.at[i], far = stride > 0 ? INT16_MAX : INT16_MIN, count = 0;
  *begin = slice_bound(s->begin_mask >> i & 1 ? -far : s->begin.at[i], size, stride);
  int end = slice_bound(s->end_mask >> i & 1 ? far : s->end.at[i], size, stride);
  for (int at = *begin; stride > 0 ? at < end : at > end; at += stride) count++;
  return s->shrink_mask >> i & 1 ? 1 : count;
}

tensor *strided_slice(tensor *x, slicing s) {
  int rank = x->shape.count, axis = 0, unnamed = rank;
  for (int i = 0; i < s.begin.count; i++)
    unnamed -= !((s.ellipsis_mask | s.new_axis_mask) >> i & 1);
  ints taken = x->shape, begin = all_of(rank, 0), step = all_of(rank, 1), shape = SCALAR;
  for (int i = 0; i < s.begin.count; i++) {
    if (s.ellipsis_mask >> i & 1) {
      for (int k = 0; k < unnamed; k++) shape.at[shape.count++] = taken.at[axis++];
    } else if (s.new_axis_mask >> i & 1) {
      shape.at[shape.count++] = 1;
    } else {
      step.at[axis] = s.stride.at[i];
      taken.at[axis] = slice_axis(&s, i, x->shape.at[axis], &begin.at[axis]);
      if (!(s.shrink_mask >> i & 1)) shape.at[shape.count++] = taken.at[axis];
      axis++;
    }
  }
  while (axis < rank) shape.at[shape.count++] = taken.at[axis++];
  tensor *y = add_view(x, taken, begin, step);
  y->shape = shape;
  tensor *from = add_ints(x->graph, s.begin), *to = add_ints(x->graph, s.end);
  operation *op =
      add_op(OP_STRIDED_SLICE, TENSORS(x, from, to, add_ints(x->graph, s.stride)), TENSORS(y));
  const int masks[] = {s.begin_mask, s.end_mask, s.ellipsis_mask, s.new_axis_mask, s.shrink_mask};
  for (int i = 0; i < COUNT(masks); i++) option_int(op, i, masks[i]);
  return y;
}

static tensors add_parts(const tensor *x, int axis, ints sizes) {
  int rank = x->shape.count, along = from_end(axis, rank), rest = x->shape.at[along];
  for (int i = 0; i < sizes.count; i++) rest -= sizes.at[i] < 0 ? 0 : sizes.at[i];
  tensors parts = {sizes.count, builder_allocate(x->graph->builder, sizes.count, sizeof(tensor *))};
  ints begin = all_of(rank, 0);
  for (int i = 0; i < sizes.count; i++) {
    int size = sizes.at[i] < 0 ? rest : sizes.at[i];
    parts.at[i] = add_view(x, with_replaced(x->shape, along, size), begin, all_of(rank, 1));
    begin.at[along] += size;
  }
  return parts;
}

tensors split(tensor *x, int axis, int count) {
  tensors parts =
      add_parts(x, axis, all_of(count, x->shape.at[from_end(axis, x->shape.count)] / count));
  option_int(add_op(OP_SPLIT, TENSORS(add_scalar(x->graph, INLAY_INT32, axis), x), parts), 0,
             count);
  return parts;
}

tensors split_sizes(tensor *x, int axis, ints sizes) {
  tensors parts = add_parts(x, axis, sizes);
  tensor *axis_operand = add_scalar(x->graph, INLAY_INT32, axis);
  operation *op = add_op(OP_SPLIT_V, TENSORS(x, add_ints(x->graph, sizes), axis_operand), parts);
  option_int(op, 0, sizes.count);
  return parts;
}

/* PACK and UNPACK have the same options. */
static void set_count_and_axis(operation *op, int count, int axis) {
  option_int(op, 0, count);
  option_int(op, 1, axis);
}

tensors unpack(tensor *x, int axis) {
  int along = from_end(axis, x->shape.count);
  tensors parts = add_parts(x, axis, all_of(x->shape.at[along], 1));
  for (int i = 0; i < parts.count; i++) parts.at[i]->shape = with_removed(x->shape, along);
  set_count_and_axis(add_op(OP_UNPACK, TENSORS(x), parts), parts.count, axis);
  return parts;
}

tensor *pack(tensors parts, int axis) {
  const tensor *first = parts.at[0];
  int rank = first->shape.count + 1, along = from_end(axis, rank);
  tensor *y =
      add_tensor(first->graph, first->type, with_inserted(first->shape, along, parts.count));
  for (int i = 0; i < parts.count; i++)
    place(y, with_replaced(all_of(rank, 0), along, i), with_replaced(y->shape, along, 1),
          parts.at[i]->values);
  set_count_and_axis(add_op(OP_PACK, parts, TENSORS(y)), parts.count, axis);
  return y;
}

tensor *concat(tensors parts, int axis) {
  const tensor *first = parts.at[0];
  int along = from_end(axis, first->shape.count), total = 0;
  for (int i = 0; i < parts.count; i++) total += parts.at[i]->shape.at[along];
  tensor *y = add_tensor(first->graph, first->type, with_replaced(first->shape, along, total));
  ints corner = all_of(y->shape.count, 0);
  for (int i = 0; i < parts.count; i++) {
    place(y, corner, parts.at[i]->shape, parts.at[i]->values);
    corner.at[along] += parts.at[i]->shape.at[along];
  }
  option_int(add_op(OP_CONCATENATION, parts, TENSORS(y)), 0, axis);
  return y;
}

tensor *tile(tensor *x, ints repeats) {
  ints shape = x->shape;
  for (int i = 0; i < shape.count; i++) shape.at[i] *= repeats.at[i];
  tensor *y = add_view(x, shape, all_of(shape.count, 0), all_of(shape.count, 1));
  return listed_op(OP_TILE, x, repeats, y);
}

tensor *broadcast_to(tensor *x, ints shape) {
  tensor *y = add_tensor(x->graph, x->type, shape);
  FOR_EACH_ELEMENT (i, y) y->values[i] = value_at(x, position_of(shape, i));
  return listed_op(OP_BROADCAST_TO, x, shape, y);
}

tensor *reverse(tensor *x, ints axes) {
  ints begin = all_of(x->shape.count, 0), step = all_of(x->shape.count, 1);
  for (int i = 0; i < axes.count; i++) {
    int axis = from_end(axes.at[i], x->shape.count);
    begin.at[axis] = x->shape.at[axis] - 1;
    step.at[axis] = -1;
  }
  return listed_op(OP_REVERSE_V2, x, axes, add_view(x, x->shape, begin, step));
}

tensor *pad(tensor *x, ints before, ints after, tensor *value) {
  ints shape = x->shape;
  tensor *amounts = add_constant(x->graph, INLAY_INT32, SHAPE(shape.count, 2), NULL);
  FOR_EACH_ELEMENT (i, amounts) {
    int amount = (i % 2 ? after : before).at[i / 2];
    amounts->values[i] = amount;
    shape.at[i / 2] += amount;
  }
  tensor *y = add_tensor(x->graph, x->type, shape);
  FOR_EACH_ELEMENT (i, y) y->values[i] = value ? value->values[0] : 0;
  place(y, before, x->shape, x->values);
  add_op(value ? OP_PADV2 : OP_PAD, value ? TENSORS(x, amounts, value) : TENSORS(x, amounts),
         TENSORS(y));
  return y;
}
