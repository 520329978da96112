/* LSTM's basic kernel, which has one matrix and gives its working values as outputs too. */
#include "formats/tflite/lstm.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/quantized_product.h"

enum { BASIC_INPUT, BASIC_LAST_OUTPUT, BASIC_WEIGHTS, BASIC_BIAS, BASIC_LAST_CELLS };
enum { BASIC_OUTPUT, BASIC_CELLS, BASIC_JOINED, BASIC_SUMS, BASIC_OUTPUTS };

static void float_basic_lstm(const tflite_op *op, inlay_value **results) {
  inlay_builder *b = op->b;
  int64_t n = inlay_dim(op->in[BASIC_LAST_CELLS], 1);
  inlay_value *gates[LSTM_GATES];
  results[BASIC_SUMS] = inlay_matmul(b, results[BASIC_JOINED], op->in[BASIC_WEIGHTS],
                                     op->in[BASIC_BIAS], false, true);
  for (int i = 0; i < LSTM_GATES; i++)
    gates[i] = inlay_unary(b, i == BASIC_UPDATE_GATE ? FN_TANH : FN_LOGISTIC,
                           inlay_slice(b, results[BASIC_SUMS], 1, i * n, n));
  inlay_value *kept = inlay_binary(b, FN_MUL, gates[BASIC_FORGET_GATE], op->in[BASIC_LAST_CELLS]);
  results[BASIC_CELLS] = inlay_binary(
      b, FN_ADD, inlay_binary(b, FN_MUL, gates[BASIC_INPUT_GATE], gates[BASIC_UPDATE_GATE]), kept);
  results[BASIC_OUTPUT] = inlay_binary(b, FN_MUL, gates[BASIC_OUTPUT_GATE],
                                       inlay_unary(b, FN_TANH, results[BASIC_CELLS]));
}

/* Its scales are fixed, but for that of the bias. */
static void byte_basic_lstm(const tflite_op *op, inlay_value **results) {
  inlay_builder *b = op->b;
  if (inlay_tflite_operand_encoding(op, BASIC_LAST_CELLS).scale != ldexpf(1, -BYTE_CELL_FRACTION))
    inlay_refuse(b, INLAY_BAD_MODEL, "its cells' scale is not 2^-%d; convert the model again",
                 BYTE_CELL_FRACTION);
  struct {
    inlay_quantization of_sums;
    float scale;
    int32_t zero_point;
  } *kept = inlay_scratch(b, 1, sizeof *kept);
  if (!kept) return;
  kept->scale = inlay_tflite_operand_encoding(op, BASIC_BIAS).scale;
  kept->zero_point = inlay_tflite_operand_encoding(op, BASIC_WEIGHTS).zero_point;
  kept->of_sums = (inlay_quantization){1, 0, &kept->scale, &kept->zero_point};
  inlay_quantized_product q = {
      results[BASIC_JOINED],
      op->in[BASIC_WEIGHTS],
      op->in[BASIC_BIAS],
      &kept->of_sums,
      INLAY_UNBOUNDED,
      .from = inlay_make_encoding(INLAY_UINT8, 1, 128),
      .to = inlay_make_encoding(INLAY_INT16, ldexpf(1, -GATE_FRACTION), 0)};
  if (!inlay_ok(b)) return;
  results[BASIC_SUMS] = inlay_quantized_matmul(b, q, false, true);
  inlay_byte_cell(b, results[BASIC_SUMS], op->in[BASIC_LAST_CELLS], results);
}

inlay_value *inlay_tflite_basic_lstm(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value **results = op->site->outputs;
  if (op->site->output_count != BASIC_OUTPUTS)
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "the basic kernel needs %d outputs; convert the model again",
                        BASIC_OUTPUTS);
  for (int i = 0; i <= BASIC_LAST_CELLS; i++) inlay_tflite_operand(op, i, i == BASIC_BIAS ? 1 : 2);
  if (!inlay_ok(b)) return &b->failed;
  const inlay_shape *state = &op->in[BASIC_LAST_CELLS]->form.shape;
  if (!inlay_expect_shape(b,
                          inlay_shape_equal(state, &op->in[BASIC_LAST_OUTPUT]->form.shape) &&
                              inlay_dim(op->in[BASIC_WEIGHTS], 0) == LSTM_GATES * state->dim[1],
                          "its weights do not fit its states"))
    return &b->failed;
  results[BASIC_JOINED] = inlay_concat(b, op->in, 2, 1);
  (op->in[BASIC_INPUT]->form.type == INLAY_UINT8 ? byte_basic_lstm : float_basic_lstm)(op, results);
  if (!inlay_ok(b)) return &b->failed;
  /* Otherwise the host carries the state. */
  if (inlay_declared_input(op->site, BASIC_LAST_OUTPUT)->is_variable)
    inlay_update_input(op->site, BASIC_LAST_OUTPUT, results[BASIC_OUTPUT]);
  if (inlay_declared_input(op->site, BASIC_LAST_CELLS)->is_variable)
    inlay_update_input(op->site, BASIC_LAST_CELLS, results[BASIC_CELLS]);
  return results[BASIC_OUTPUT];
}
