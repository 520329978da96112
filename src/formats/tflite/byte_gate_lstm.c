/* The integer LSTM that rounds each gate's two products to 8 bits, and takes one step. */
#include "formats/tflite/lstm.h"
#include "ops/coupled_cell.h"
#include "ops/map.h"

/* Each gate, in the file's order, has these intermediate tensors. */
enum { GATE_SUM, FROM_INPUT, FROM_OUTPUT, PER_GATE };

bool inlay_tflite_has_byte_gates(const tflite_op *op) {
  for (int i = 0; i < LSTM_GATES * PER_GATE; i++)
    if (!inlay_tflite_intermediate(op, i)) return false;
  return op->in[0]->form.type == INLAY_INT8 &&
         !inlay_tflite_intermediate(op, LSTM_GATES * PER_GATE);
}

static inlay_encoding intermediate(const tflite_op *op, int gate, int part) {
  return inlay_encoding_of(
      op->b, inlay_tflite_intermediate(op, tflite_gate_place(gate) * PER_GATE + part));
}

static inlay_value *rescale(inlay_builder *b, inlay_value *x, int32_t zero_point, float factor,
                            inlay_encoding to) {
  fixed_factor fixed = inlay_fixed_factor(factor);
  return inlay_rescale(b, x, zero_point, fixed, fixed, to);
}

/* The product of two inputs, in int32 steps of the gate's sum. */
static inlay_value *term(const tflite_op *op, int gate, int part, int x, int weights) {
  inlay_builder *b = op->b;
  inlay_encoding from = inlay_tflite_operand_encoding(op, x), own = intermediate(op, gate, part);
  if (own.zero_point < INT8_MIN || own.zero_point > INT8_MAX)
    return inlay_refuse(b, INLAY_BAD_MODEL,
                        "a zero point is out of range; convert the model again");
  inlay_value *y = inlay_integer_matmul(b, inlay_tflite_operand(op, x, 2), from.zero_point,
                                        inlay_tflite_operand(op, weights, 2), NULL);
  y = rescale(b, y, 0, inlay_tflite_operand_encoding(op, weights).scale * from.scale / own.scale,
              inlay_make_encoding(INLAY_INT8, 1, own.zero_point));
  return rescale(b, y, own.zero_point, own.scale / intermediate(op, gate, GATE_SUM).scale,
                 inlay_make_encoding(INLAY_INT32, 1, 0));
}

static inlay_value *gate_sums(const tflite_op *op, const tflite_lstm *at, int gate) {
  inlay_builder *b = op->b;
  inlay_value *x = term(op, gate, FROM_INPUT, 0, at->from_input[gate]);
  inlay_value *y = term(op, gate, FROM_OUTPUT, at->output_state, at->from_output[gate]);
  inlay_expect_shape(b, inlay_shape_equal(&x->form.shape, &y->form.shape),
                     "its input and its output state give gates that differ in shape");
  return rescale(b, inlay_binary(b, FN_ADD, x, y), 0, 1, inlay_make_encoding(INLAY_INT16, 1, 0));
}

static inlay_value *project(const tflite_op *op, const tflite_lstm *at, inlay_value *hidden,
                            float limit) {
  inlay_builder *b = op->b;
  inlay_quantized_product q = {hidden,
                               inlay_tflite_operand(op, at->projection, 2),
                               at->projection_bias ? op->in[at->projection_bias] : NULL,
                               inlay_declared_input(op->site, at->projection)->quantization,
                               INLAY_UNBOUNDED,
                               .from = inlay_make_encoding(INLAY_INT16, 0x1p-15F, 0),
                               .to = inlay_tflite_operand_encoding(op, at->output_state)};
  inlay_tflite_operand_encoding(op, at->projection); /* Refuses weights with no scale. */
  inlay_tflite_limit_steps(limit / q.to.scale, INT8_MAX, &q.to.low, &q.to.high);
  return inlay_ok(b) ? inlay_quantized_matmul(b, q, false, true) : &b->failed;
}

inlay_recurrence inlay_tflite_byte_gate_lstm(const tflite_op *op, const tflite_lstm *at,
                                             const cell_settings *cell) {
  inlay_builder *b = op->b;
  if (at->gates != COUPLED_GATES || at->peepholes[0] || !at->norm[0] || !at->projection)
    inlay_refuse(b, INLAY_UNSUPPORTED,
                 "8-bit gates need a coupled input gate, normalization, a projection and no "
                 "peepholes; convert it with 16-bit gates");
  inlay_expect_type(b, op->in[at->output_state], INLAY_INT8, "output state");
  if (inlay_tflite_operand_encoding(op, at->cell_state).scale != 0x1p-15F)
    inlay_refuse(b, INLAY_BAD_MODEL, "its cells' scale is not 2^-15; convert the model again");
  if (!inlay_ok(b)) return (inlay_recurrence){&b->failed, &b->failed, &b->failed};

  _Static_assert((int)COUPLED_FORGET == LSTM_FORGET && (int)COUPLED_UPDATE == LSTM_UPDATE &&
                     (int)COUPLED_OUTPUT == LSTM_OUTPUT,
                 "the kernels order their gates alike");
  coupled_cell_params p = {0};
  inlay_value *sums[COUPLED_GATES], *results[COUPLED_RESULTS];
  for (int gate = 0; gate < COUPLED_GATES; gate++) {
    sums[gate] = gate_sums(op, at, gate);
    p.norm_scales[gate] = inlay_tflite_operand_encoding(op, at->norm[gate]).scale;
  }
  inlay_tflite_limit_steps(cell->cell_limit < 1 ? cell->cell_limit * 0x1p15F : INFINITY, INT16_MAX,
                           &p.low, &p.high);
  inlay_value *inputs[COUPLED_INPUTS] = {
      inlay_concat(b, sums, COUPLED_GATES, 1), inlay_tflite_join(op, at->norm, COUPLED_GATES, 1),
      inlay_tflite_join(op, at->bias, COUPLED_GATES, 1), op->in[at->cell_state]};
  inlay_add_node(b, &inlay_op_coupled_cell, inputs, COUPLED_INPUTS, &p, sizeof p, results,
                 COUPLED_RESULTS);
  inlay_value *y = project(op, at, results[COUPLED_HIDDEN], cell->projection_limit);
  inlay_expect_shape(b, inlay_shape_equal(&y->form.shape, &op->in[at->output_state]->form.shape),
                     "its projection does not fit its output state");
  inlay_shape step = y->form.shape;
  inlay_add_axis(b, &step, 0, 1);
  return (inlay_recurrence){.sequence = inlay_reshape(b, y, step),
                            .last_output = y,
                            .last_cells = results[COUPLED_NEXT_CELLS]};
}
