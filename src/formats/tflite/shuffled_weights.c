/* FULLY_CONNECTED's weights format SHUFFLED4x16INT8, which lays a matrix out in blocks. */
#include "formats/tflite/rows.h"
#include "ops/map.h"

enum { BLOCK_ROWS = 4, BLOCK_DEPTH = 16, MIDDLE = 128 };

/* Reads x as [..., first, second, BLOCK_DEPTH], and swaps those two. The shape stays. */
static inlay_value *swap_runs(inlay_builder *b, inlay_value *x, int64_t first, int64_t second) {
  if (!inlay_count(x)) return x;
  inlay_shape runs =
      INLAY_SHAPE(inlay_count(x) / BLOCK_DEPTH / first / second, first, second, BLOCK_DEPTH);
  return inlay_reshape(b, inlay_transpose(b, inlay_reshape(b, x, runs), (int64_t[]){0, 2, 1, 3}),
                       x->form.shape);
}

/* The second output, where TensorFlow Lite lays out its input as it does the weights. */
static inlay_value *workspace(inlay_builder *b, inlay_value *x, int64_t depth) {
  x = inlay_binary(b, FN_XOR, x, inlay_number(b, INLAY_UINT8, MIDDLE));
  bool in_blocks = inlay_count(x) == BLOCK_ROWS * depth;
  return in_blocks ? swap_runs(b, x, BLOCK_ROWS, depth / BLOCK_DEPTH) : x;
}

void inlay_tflite_unshuffle(const tflite_op *op, inlay_quantized_product *q) {
  static const int32_t no_zero_point = 0;
  inlay_builder *b = op->b;
  int64_t depth = inlay_dim(q->weights, 1);
  inlay_quantization *centered = inlay_scratch(b, 1, sizeof *centered);
  if (!centered || !inlay_expect_type(b, q->x, INLAY_UINT8, "input") ||
      !inlay_expect_type(b, q->weights, INLAY_UINT8, "shuffled filter") ||
      !inlay_expect_shape(b,
                          inlay_dim(q->weights, 0) % BLOCK_ROWS == 0 && depth % BLOCK_DEPTH == 0 &&
                              q->weights_quantization->count == 1,
                          "a shuffled filter needs one scale, and whole blocks of %d by %d",
                          BLOCK_ROWS, BLOCK_DEPTH))
    return;
  /* The format fixes both zero points, and the weights have had theirs taken off. */
  *centered = (inlay_quantization){1, 0, q->weights_quantization->scales, &no_zero_point};
  q->weights_quantization = centered;
  q->from.zero_point = MIDDLE;
  q->weights =
      swap_runs(b, inlay_bitcast(b, q->weights, INLAY_INT8), depth / BLOCK_DEPTH, BLOCK_ROWS);
  op->site->outputs[1] = workspace(b, op->in[0], depth);
}
