#include "ops/blockwise.h"

#include <float.h>

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/quantize.h"
#include "ops/reduce.h"

/* [rows, blocks, 1] */
static inlay_value *scales_of(inlay_builder *b, const inlay_value *matrix,
                              const inlay_tensor *declared) {
  const inlay_shape *shape = &declared->form.shape;
  if (!inlay_expect_shape(b, inlay_shape_equal(&matrix->form.shape, shape),
                          "'%.200s' needs the shape %s to fit its scales", declared->name,
                          inlay_shape_text(shape).text))
    return &b->failed;
  return inlay_constant(b, INLAY_FLOAT16,
                        INLAY_SHAPE(shape->dim[0], shape->dim[1] / declared->block_size, 1),
                        declared->block_scales);
}

static inlay_value *expand(inlay_builder *b, inlay_value *rows, inlay_value *scales, int32_t size) {
  if (!inlay_expect_rank(b, rows, 2, "matrix")) return &b->failed;
  inlay_value *blocks =
      inlay_reshape(b, rows, INLAY_SHAPE(inlay_dim(rows, 0), inlay_dim(rows, 1) / size, size));
  blocks = inlay_binary(b, FN_MUL, inlay_cast(b, blocks, INLAY_FLOAT32),
                        inlay_cast(b, scales, INLAY_FLOAT32));
  return inlay_reshape(b, blocks, rows->form.shape);
}

static inlay_value *nearest_int8(inlay_builder *b, inlay_value *x) {
  return inlay_cast(b, inlay_quantize(b, x, inlay_make_encoding(INLAY_INT8, 1, 0)), INLAY_FLOAT32);
}

/* Moves each row to the nearest of 256 steps, which span it and include zero. */
static inlay_value *round_rows(inlay_builder *b, inlay_value *x) {
  unsigned last = 1u << inlay_axis(b, -1, inlay_rank(x));
  inlay_value *low =
      inlay_clamp(b, inlay_reduce(b, REDUCE_MIN, x, last), (inlay_range){-INFINITY, 0});
  inlay_value *high =
      inlay_clamp(b, inlay_reduce(b, REDUCE_MAX, x, last), (inlay_range){0, INFINITY});
  inlay_value *step =
      inlay_binary(b, FN_DIV, inlay_binary(b, FN_SUB, high, low), inlay_float(b, UINT8_MAX));
  step = inlay_clamp(b, step, (inlay_range){FLT_MIN, INFINITY});
  inlay_value *zero = nearest_int8(
      b, inlay_binary(b, FN_SUB, inlay_float(b, INT8_MIN), inlay_binary(b, FN_DIV, low, step)));
  inlay_value *stored =
      nearest_int8(b, inlay_binary(b, FN_ADD, inlay_binary(b, FN_DIV, x, step), zero));
  return inlay_binary(b, FN_MUL, inlay_binary(b, FN_SUB, stored, zero), step);
}

inlay_value *inlay_blockwise_matmul(inlay_builder *b, inlay_value *x, inlay_value *weights,
                                    const inlay_tensor *declared, inlay_value *bias) {
  if (!inlay_expect_type(b, x, INLAY_FLOAT32, "input")) return &b->failed;
  weights = expand(b, weights, scales_of(b, weights, declared), declared->block_size);
  return inlay_matmul(b, round_rows(b, x), weights, bias, false, true);
}

inlay_value *inlay_blockwise_rows(inlay_builder *b, inlay_value *table,
                                  const inlay_tensor *declared, inlay_value *indices) {
  if (!inlay_expect_rank(b, indices, 1, "list of rows")) return &b->failed;
  inlay_value *scales = inlay_gather(b, scales_of(b, table, declared), indices, 0, 0);
  return expand(b, inlay_gather(b, table, indices, 0, 0), scales, declared->block_size);
}
