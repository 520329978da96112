/* Ops that move elements of any type without looking at them. Axes count from the start. */
#ifndef INLAY_OPS_MOVEMENT_H
#define INLAY_OPS_MOVEMENT_H

#include "graph/builder.h"

/* The same elements in another shape. It costs nothing. */
extern const inlay_op inlay_op_reshape;
inlay_value *inlay_reshape(inlay_builder *b, inlay_value *x, inlay_shape shape);
inlay_value *inlay_before_reshapes(inlay_value *x);

/* Makes one axis of axes [first, end), or a new one of size 1 if there are none. */
inlay_value *inlay_merge(inlay_builder *b, inlay_value *x, int first, int end);

/* The same bytes as another type. A last axis is added for a smaller one, and used up by a larger.
 */
inlay_value *inlay_bitcast(inlay_builder *b, inlay_value *x, inlay_type type);

/* The same bytes in any form that has as many. */
inlay_value *inlay_reinterpret(inlay_builder *b, inlay_value *x, inlay_form form);

/* Element [i, j, ...] of a view is element start + i * stride[0] + j * stride[1] ... of its input.
 * One that is contiguous costs nothing. */
typedef struct inlay_view {
  inlay_shape shape;
  int64_t start, stride[INLAY_MAX_RANK];
} inlay_view;
extern const inlay_op inlay_op_view;
inlay_view inlay_whole_view(const inlay_value *x);
inlay_value *inlay_add_view(inlay_builder *b, inlay_value *x, inlay_view view);

/* Keeps `count` positions of an axis, `step` apart. Fails the builder if one is outside. */
void inlay_narrow_view(inlay_builder *b, inlay_view *view, int axis, int64_t first, int64_t count,
                       int64_t step);

inlay_value *inlay_slice(inlay_builder *b, inlay_value *x, int axis, int64_t first, int64_t count);
inlay_value *inlay_transpose(inlay_builder *b, inlay_value *x, const int64_t *order);
inlay_value *inlay_broadcast(inlay_builder *b, inlay_value *x, inlay_shape shape);

/* Repeats the whole of an axis (abab), or each position of it (aabb). */
inlay_value *inlay_tile(inlay_builder *b, inlay_value *x, int axis, int64_t times);
inlay_value *inlay_repeat(inlay_builder *b, inlay_value *x, int axis, int64_t times);

/* Its attribute is the axis, an int. Where the pieces are contiguous it usually costs nothing. */
extern const inlay_op inlay_op_concat;
inlay_value *inlay_concat(inlay_builder *b, inlay_value *const *pieces, int count, int axis);

/* Inputs: x, and a scalar to pad with. */
typedef struct inlay_padding {
  int64_t before[INLAY_MAX_RANK], after[INLAY_MAX_RANK];
} inlay_padding;
extern const inlay_op inlay_op_pad;
inlay_value *inlay_pad(inlay_builder *b, inlay_value *x, inlay_value *filler,
                       inlay_padding padding);

/* Inputs: a table, indices along `axis`, and NULL or an int32 for each batch that says how much of
 * that axis it may use. The first `batch_rank` axes of table and indices go together. */
typedef struct inlay_gather_attrs {
  int axis, batch_rank;
} inlay_gather_attrs;
extern const inlay_op inlay_op_gather;
inlay_value *inlay_gather(inlay_builder *b, inlay_value *table, inlay_value *indices, int axis,
                          int batch_rank);

/* Moves the rows of a float matrix whose bool in `mask` is `wanted` to its start; the rest of it is
 * unspecified. Also gives each row's new place, or 0, and how many were kept, as int32. */
enum { COMPACT_ROWS, COMPACT_PLACES, COMPACT_COUNT, COMPACT_OUTPUTS };
void inlay_compact(inlay_builder *b, inlay_value *matrix, bool transposed, inlay_value *mask,
                   bool wanted, inlay_value **outputs);

#endif
