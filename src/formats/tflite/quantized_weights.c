/* What the builtins with weights share, where those are integers. */
#include "formats/tflite/rows.h"

bool inlay_tflite_has_integer_weights(const tflite_op *op) {
  return inlay_declared_input(op->site, 1)->quantization != NULL;
}

inlay_quantized_product inlay_tflite_quantized_product(const tflite_op *op, int x_index,
                                                       int bias_index, inlay_range range) {
  inlay_quantized_product q = {
      .x = op->in[x_index],
      .weights = op->in[1],
      .bias = inlay_optional_input(op->site, bias_index),
      .weights_quantization = inlay_declared_input(op->site, 1)->quantization,
      .range = range};
  if (q.x->form.type == INLAY_FLOAT32) return q;
  q.from = inlay_encoding_of(op->b, inlay_declared_input(op->site, x_index));
  q.to = inlay_encoding_of(op->b, inlay_declared_output(op->site, 0));
  return q;
}
