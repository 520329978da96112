#include "ops/rearrange.h"

#include "ops/indexing.h"
#include "ops/map.h"

/* Whether there are blocks of this size, and `size` is a whole number of them. */
static bool expect_blocks(inlay_builder *b, int64_t size, int64_t block) {
  return inlay_expect_shape(b, block > 0 && block <= INT32_MAX && size % block == 0,
                            "a size of %" PRId64 " does not split into blocks of %" PRId64, size,
                            block);
}

/* Swaps the place along x with the place within a block along y. */
static inlay_value *swap_blocks(inlay_builder *b, inlay_value *x, inlay_shape split) {
  return inlay_transpose(b, inlay_reshape(b, x, split), (int64_t[]){0, 1, 3, 2, 4, 5});
}

inlay_value *inlay_space_to_depth(inlay_builder *b, inlay_value *x, int64_t block) {
  const int64_t *dim = x->form.shape.dim;
  if (!inlay_expect_rank(b, x, 4, "image") || !expect_blocks(b, dim[1], block) ||
      !expect_blocks(b, dim[2], block))
    return &b->failed;
  x = swap_blocks(b, x, INLAY_SHAPE(dim[0], dim[1] / block, block, dim[2] / block, block, dim[3]));
  return inlay_merge(b, x, 3, 6);
}

inlay_value *inlay_depth_to_space(inlay_builder *b, inlay_value *x, int64_t block) {
  const int64_t *dim = x->form.shape.dim;
  if (!inlay_expect_rank(b, x, 4, "image") || !expect_blocks(b, dim[3], block) ||
      !expect_blocks(b, dim[3] / block, block))
    return &b->failed;
  x = swap_blocks(b, x, INLAY_SHAPE(dim[0], dim[1], dim[2], block, block, dim[3] / block / block));
  return inlay_merge(b, inlay_merge(b, x, 3, 5), 1, 3);
}

static bool expect_block_axes(inlay_builder *b, const inlay_value *x, const inlay_shape *block) {
  return inlay_expect_shape(b, block->rank < inlay_rank(x), "%s has too few axes for blocks of %s",
                            inlay_shape_text(&x->form.shape).text, inlay_shape_text(block).text);
}

inlay_value *inlay_space_to_batch(inlay_builder *b, inlay_value *x, inlay_shape block,
                                  inlay_padding margins, inlay_value *filler) {
  if (!expect_block_axes(b, x, &block)) return &b->failed;
  x = inlay_pad(b, x, filler, margins);
  /* From [batch, place, block, place, block..., rest] to [block..., batch, place..., rest]. */
  inlay_shape split = x->form.shape;
  int64_t order[INLAY_MAX_RANK] = {0};
  for (int i = 0; i < block.rank; i++) {
    int axis = 2 * i + 1;
    if (!expect_blocks(b, split.dim[axis], block.dim[i])) return &b->failed;
    split.dim[axis] /= block.dim[i];
    inlay_add_axis(b, &split, axis + 1, block.dim[i]);
  }
  if (!inlay_ok(b)) return &b->failed;
  for (int axis = 1; axis < split.rank; axis++)
    order[axis > 2 * block.rank ? axis
          : axis % 2            ? block.rank + 1 + axis / 2
                                : axis / 2 - 1] = axis;
  return inlay_merge(b, inlay_transpose(b, inlay_reshape(b, x, split), order), 0, block.rank + 1);
}

inlay_value *inlay_batch_to_space(inlay_builder *b, inlay_value *x, inlay_shape block,
                                  inlay_padding margins) {
  if (!expect_block_axes(b, x, &block)) return &b->failed;
  inlay_shape split = x->form.shape;
  for (int i = 0; i < block.rank; i++) {
    if (!expect_blocks(b, split.dim[i], block.dim[i])) return &b->failed;
    split.dim[i] /= block.dim[i];
    inlay_add_axis(b, &split, i, block.dim[i]);
  }
  int64_t order[INLAY_MAX_RANK] = {block.rank};
  for (int axis = 1; axis < split.rank; axis++)
    order[axis] = axis > 2 * block.rank ? axis
                  : axis % 2            ? block.rank + 1 + axis / 2
                                        : axis / 2 - 1;
  x = inlay_transpose(b, inlay_reshape(b, x, split), order);
  for (int axis = 1; axis <= block.rank; axis++) x = inlay_merge(b, x, axis, axis + 2);
  inlay_view kept = inlay_whole_view(x);
  for (int axis = 1; axis <= block.rank; axis++)
    inlay_narrow_view(b, &kept, axis, margins.before[axis],
                      inlay_dim(x, axis) - margins.before[axis] - margins.after[axis], 1);
  return inlay_add_view(b, x, kept);
}

inlay_value *inlay_mirror_pad(inlay_builder *b, inlay_value *x, inlay_padding padding,
                              bool repeats_edge) {
  for (int axis = inlay_rank(x) - 1; axis >= 0; axis--) {
    int64_t size = inlay_dim(x, axis), before = padding.before[axis], after = padding.after[axis];
    if (!before && !after) continue;
    if (!inlay_expect_shape(
            b, inlay_min(before, after) >= 0 && inlay_max(before, after) < size + repeats_edge,
            "cannot mirror %" PRId64 " and %" PRId64 " positions of axis %d, of size %" PRId64,
            before, after, axis, size))
      return &b->failed;
    inlay_value *indices;
    int32_t *source = inlay_new_indices(b, before + size + after, &indices);
    for (int64_t i = -before; source && i < size + after; i++)
      source[i + before] = i < 0      ? -i - repeats_edge
                           : i < size ? i
                                      : 2 * (size - 1) - i + repeats_edge;
    x = inlay_gather(b, x, indices, axis, 0);
  }
  return x;
}

inlay_value *inlay_dilate(inlay_builder *b, inlay_value *x, int axis, int64_t step,
                          inlay_value *filler) {
  inlay_shape shape = x->form.shape;
  int64_t size = shape.dim[axis];
  if (!inlay_expect_shape(b, step > 0, "the dilation of axis %d must be positive", axis) ||
      step == 1 || size <= 1)
    return x;
  x = inlay_reshape(b, x,
                    INLAY_SHAPE(inlay_shape_span(&shape, 0, axis), size, 1,
                                inlay_shape_span(&shape, axis + 1, shape.rank)));
  x = inlay_merge(b, inlay_pad(b, x, filler, (inlay_padding){.after[2] = step - 1}), 1, 3);
  shape.dim[axis] = inlay_dim(x, 1) - (step - 1);
  return inlay_reshape(b, inlay_slice(b, x, 1, 0, shape.dim[axis]), shape);
}

inlay_value *inlay_reverse_sequence(inlay_builder *b, inlay_value *x, inlay_value *lengths,
                                    int axis, int batch_axis) {
  int64_t batches = inlay_dim(x, batch_axis), order[INLAY_MAX_RANK];
  if (!inlay_expect_shape(
          b, axis != batch_axis && inlay_count(lengths) == batches,
          "it needs two different axes, and a length for each of %" PRId64 " sequences", batches))
    return &b->failed;
  inlay_type type = lengths->form.type;
  lengths = inlay_reshape(b, lengths, INLAY_SHAPE(batches, 1));
  inlay_value *at = inlay_cast(b, inlay_positions(b, inlay_dim(x, axis)), type);
  inlay_value *last = inlay_binary(b, FN_SUB, lengths, inlay_number(b, type, 1));
  inlay_value *source =
      inlay_select(b, inlay_binary(b, FN_LESS, at, lengths), inlay_binary(b, FN_SUB, last, at), at);
  /* A gather wants the batch first. */
  for (int i = 0; i < INLAY_MAX_RANK; i++) order[i] = i == batch_axis ? 0 : i ? i : batch_axis;
  x = inlay_gather(b, inlay_transpose(b, x, order), source, (int)order[axis], 1);
  return inlay_transpose(b, x, order);
}

inlay_value *inlay_set_diagonal(inlay_builder *b, inlay_value *matrices, inlay_value *diagonals) {
  inlay_shape shape = matrices->form.shape;
  if (!inlay_expect_shape(b, shape.rank >= 2, "a matrix needs at least 2 axes")) return &b->failed;
  int last = --shape.rank - 1;
  int64_t rows = inlay_dim(matrices, -2), columns = inlay_dim(matrices, -1);
  shape.dim[last] = inlay_min(rows, columns);
  inlay_expect_shape(b, inlay_shape_equal(&shape, &diagonals->form.shape),
                     "the diagonals are %s, but must be %s",
                     inlay_shape_text(&diagonals->form.shape).text, inlay_shape_text(&shape).text);
  /* They are as long as one of the two axes, and repeat along the other. */
  int other = rows < columns ? last + 1 : last;
  inlay_value *on_diagonal = inlay_binary(
      b, FN_EQUAL, inlay_merge(b, inlay_positions(b, rows), 1, 1), inlay_positions(b, columns));
  return inlay_select(b, on_diagonal, inlay_merge(b, diagonals, other, other), matrices);
}
