/* The steps and directions of a recurrent builtin, whatever its cell. */
#include "formats/tflite/recurrent.h"

#include "ops/movement.h"
#include "ops/product.h"
#include "ops/quantized_product.h"

inlay_value *inlay_tflite_operand(const tflite_op *op, int index, int rank) {
  inlay_value *value = inlay_optional_input(op->site, index);
  if (!value)
    return inlay_refuse(op->b, INLAY_BAD_MODEL, "its input %d is missing; convert the model again",
                        index);
  return inlay_expect_shape(op->b, inlay_rank(value) == rank,
                            "its input %d is %s, but must have %d axes", index,
                            inlay_form_text(&value->form).text, rank)
             ? value
             : &op->b->failed;
}

inlay_encoding inlay_tflite_operand_encoding(const tflite_op *op, int index) {
  const inlay_tensor *tensor = inlay_declared_input(op->site, index);
  if (tensor) return inlay_encoding_of(op->b, tensor);
  inlay_tflite_operand(op, index, 0);
  return inlay_make_encoding(INLAY_INT8, 1, 0);
}

static bool is_hybrid(const tflite_op *op, int index) {
  const inlay_value *weights = inlay_optional_input(op->site, index);
  return op->in[0]->form.type == INLAY_FLOAT32 && weights &&
         (weights->form.type == INLAY_INT8 || weights->form.type == INLAY_UINT8);
}

int inlay_tflite_rounding(const tflite_op *op, int weights, int slot) {
  if (!is_hybrid(op, weights)) return ROUNDING_NONE;
  return fb_bool(op->options, slot) ? ROUNDING_ASYMMETRIC : ROUNDING_SYMMETRIC;
}

static inlay_value *join(const tflite_op *op, const int *indices, int count, int rank,
                         bool expands) {
  inlay_builder *b = op->b;
  inlay_value *pieces[LSTM_GATES];
  for (int i = 0; i < count; i++) {
    pieces[i] = inlay_tflite_operand(op, indices[i], rank);
    inlay_expect_shape(b, inlay_shape_equal(&pieces[i]->form.shape, &pieces[0]->form.shape),
                       "its inputs %d and %d differ in shape", indices[0], indices[i]);
    /* Old files call a hybrid's weights uint8, though they are signed. */
    if (expands && is_hybrid(op, indices[i]))
      pieces[i] = inlay_dequantize(b, inlay_bitcast(b, pieces[i], INLAY_INT8),
                                   inlay_tflite_operand_encoding(op, indices[i]).scale, 0);
  }
  return inlay_concat(b, pieces, count, 0);
}

inlay_value *inlay_tflite_join(const tflite_op *op, const int *indices, int count, int rank) {
  return join(op, indices, count, rank, true);
}

inlay_value *inlay_tflite_drive(const tflite_op *op, inlay_value *x, const int *indices, int count,
                                inlay_value *bias, int rounding) {
  inlay_builder *b = op->b;
  inlay_value *weights = join(op, indices, count, 2, false);
  if (x->form.type == INLAY_INT8)
    return inlay_integer_matmul(b, x, inlay_tflite_operand_encoding(op, 0).zero_point, weights,
                                bias);
  if (rounding == ROUNDING_NONE) return inlay_matmul(b, x, weights, bias, false, true);
  int columns = inlay_ok(b) ? (int)inlay_dim(weights, 0) : 0;
  float *scales = inlay_scratch(b, columns, sizeof *scales);
  inlay_quantization *quantization = inlay_scratch(b, 1, sizeof *quantization);
  const int32_t *zeros = inlay_scratch(b, columns, sizeof *zeros);
  if (!zeros) return &b->failed;
  for (int i = 0; i < columns; i++)
    scales[i] = inlay_tflite_operand_encoding(op, indices[i / (columns / count)]).scale;
  *quantization = (inlay_quantization){columns, 0, scales, zeros};
  return inlay_hybrid_matmul(b, x, weights, quantization, bias, rounding == ROUNDING_ASYMMETRIC);
}

static inlay_value *swap_steps_and_batch(inlay_builder *b, inlay_value *x, bool swap) {
  if (!inlay_expect_rank(b, x, 3, "sequence")) return &b->failed;
  return swap ? inlay_transpose(b, x, (int64_t[]){1, 0, 2}) : x;
}

static inlay_value *one_step(tflite_pass pass, const tflite_recurrent *layout) {
  inlay_builder *b = pass.op->b;
  inlay_value *x = pass.op->in[0];
  if (!inlay_expect_rank(b, x, 2, "input")) return &b->failed;
  pass.x = inlay_reshape(b, x, INLAY_SHAPE(1, inlay_dim(x, 0), inlay_dim(x, 1)));
  inlay_value *y = layout->run(&pass);
  return inlay_reshape(b, y, INLAY_SHAPE(inlay_dim(y, 1), inlay_dim(y, 2)));
}

static inlay_value *both_ways(tflite_pass forward, const tflite_recurrent *layout, bool swap) {
  const tflite_op *op = forward.op;
  inlay_builder *b = op->b;
  tflite_pass backward = forward;
  backward.at = layout->directions[1];
  backward.cell.backward = true;
  inlay_value *aux = inlay_optional_input(op->site, layout->aux_input);
  if (aux) {
    aux = swap_steps_and_batch(b, aux, swap);
    inlay_expect_shape(b,
                       inlay_dim(aux, 0) == inlay_dim(forward.x, 0) &&
                           inlay_dim(aux, 1) == inlay_dim(forward.x, 1),
                       "its two inputs differ in their steps or batch");
    /* With no weights of its own, it is the last layer's backward output. */
    if (inlay_optional_input(op->site, forward.at.aux_weights + layout->marker))
      forward.aux = backward.aux = aux;
    else
      backward.x = aux;
  }
  inlay_value *results[2];
  for (int i = 0; i < 2; i++)
    results[i] = swap_steps_and_batch(b, layout->run(i ? &backward : &forward), swap);
  if (fb_bool(op->options, layout->merges)) return inlay_concat(b, results, 2, 2);
  if (op->site->output_count < 2)
    return inlay_refuse(b, INLAY_BAD_MODEL, "it lacks a backward output; convert the model again");
  op->site->outputs[1] = results[1];
  return results[0];
}

inlay_value *inlay_tflite_recur(const tflite_op *op, const tflite_recurrent *layout) {
  tflite_pass pass = {.op = op, .at = layout->directions[0]};
  inlay_range range = INLAY_UNBOUNDED;
  pass.cell.tanh = fb_byte(op->options, layout->activation) == TFLITE_TANH;
  if (!pass.cell.tanh) range = inlay_tflite_activation_range(op, layout->activation);
  pass.cell.low = range.low;
  pass.cell.high = range.high;
  pass.cell.rounding =
      inlay_tflite_rounding(op, pass.at.weights + layout->marker, layout->asymmetric);
  if (layout->time_major == NO_SLOT) return one_step(pass, layout);
  bool swap = !inlay_fb_integer(op->options, layout->time_major, 1, layout->time_major_by_default);
  pass.x = swap_steps_and_batch(op->b, op->in[0], swap);
  if (layout->merges != NO_SLOT) return both_ways(pass, layout, swap);
  return swap_steps_and_batch(op->b, layout->run(&pass), swap);
}
