/* A function for each op. It adds the op to the file and returns the result, whose shape and values
 * it works out from the operands' by the op's plain definition, in double. These are the references
 * that the tests compare with, and they share no code with the library. */
#ifndef SUPPORT_OPS_H
#define SUPPORT_OPS_H

#include "support/builder.h"

/* ---- Elementwise: ops_elementwise.c ---------------------------------------------------------- */

/* Any op with one operand and no options, DEQUANTIZE of float16 included. */
tensor *unary(builtin code, tensor *x);
tensor *leaky_relu(tensor *x, float alpha);
tensor *approximate_gelu(tensor *x);
tensor *cast(tensor *x, inlay_type type);

/* Arithmetic, comparisons, logic and PRELU, with broadcasting. */
tensor *binary(builtin code, tensor *x, tensor *y);
tensor *with_scalar(builtin code, tensor *x, double y);

/* SELECT or SELECT_V2. */
tensor *choose(builtin code, tensor *condition, tensor *x, tensor *y);

/* Sets the fused activation of the latest op, whose result is `y`. */
tensor *activate(tensor *y, activation function);

/* ---- Products and windows: ops_linear.c ------------------------------------------------------ */

/* Pairs are height, then width. 0 stands for 1. */
typedef struct window {
  padding padding;
  int stride[2], dilation[2];
} window;

/* Filters are [out, height, width, in / groups] and [1, height, width, out]. `bias` may be NULL. */
tensor *conv(tensor *x, tensor *filter, tensor *bias, window w);
tensor *depthwise_conv(tensor *x, tensor *filter, tensor *bias, window w);
tensor *pool(builtin code, tensor *x, int height, int width, window w);

/* `weights` is [out, in]. */
tensor *fully_connected(tensor *x, tensor *weights, tensor *bias, bool keep_rank);
tensor *batch_matmul(tensor *x, tensor *y, bool transpose_x, bool transpose_y);

/* With seeded weights and bias, scaled so that results stay near the size of `x`. */
tensor *conv_layer(tensor *x, int size, int channels, window w);
tensor *depthwise_layer(tensor *x, int size, window w);
tensor *dense_layer(tensor *x, int width);

/* ---- Reductions: ops_reduce.c ---------------------------------------------------------------- */

tensor *reduce(builtin code, tensor *x, ints axes, bool keep_rank);
tensor *arg_extreme(builtin code, tensor *x, int axis, inlay_type type);
tensor *softmax(tensor *x, float beta);
tensor *log_softmax(tensor *x);

/* ---- Movement: ops_movement.c ---------------------------------------------------------------- */

/* One size may be -1. */
tensor *reshape(tensor *x, ints shape);
tensor *reshape_by(tensor *x, tensor *shape);
tensor *squeeze(tensor *x, ints axes);
tensor *expand_dims(tensor *x, int axis);
tensor *shape_of(tensor *x, inlay_type type);
tensor *fill(tensor *shape, tensor *value);
tensor *transpose(tensor *x, ints order);
tensor *slice(tensor *x, ints begin, ints size);

typedef struct slicing {
  ints begin, end, stride;
  int begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_mask;
} slicing;

tensor *strided_slice(tensor *x, slicing s);
tensors split(tensor *x, int axis, int count);
tensors split_sizes(tensor *x, int axis, ints sizes);
tensors unpack(tensor *x, int axis);
tensor *pack(tensors parts, int axis);
tensor *concat(tensors parts, int axis);
tensor *tile(tensor *x, ints repeats);
tensor *broadcast_to(tensor *x, ints shape);
tensor *reverse(tensor *x, ints axes);

/* PAD, or PADV2 if there is a `value`. */
tensor *pad(tensor *x, ints before, ints after, tensor *value);

/* ---- Look-ups: ops_lookup.c ------------------------------------------------------------------ */

tensor *gather(tensor *x, tensor *indices, int axis, int batch_axes);
tensor *one_hot(tensor *indices, int depth, tensor *on, tensor *off, int axis);
tensor *bucketize(tensor *x, const float *boundaries, int count);

/* The values are not worked out. */
tensor *multinomial(tensor *logits, int draws, inlay_type type, int64_t seed, int64_t seed2);

/* ---- For the files above --------------------------------------------------------------------- */

static inline int from_end(int axis, int rank) { return axis < 0 ? axis + rank : axis; }

static inline double value_at(const tensor *t, ints position) {
  return t->values[index_of(t->shape, position)];
}

#define FOR_EACH_ELEMENT(i, t) \
  for (int(i) = 0, i##_end = element_count((t)->shape); (i) < i##_end; (i)++)

ints broadcast_shapes(ints a, ints b);

#endif
