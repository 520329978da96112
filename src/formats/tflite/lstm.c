/* The LSTM builtins. */
#include "formats/tflite/lstm.h"

#include "ops/map.h"

enum { ONE_STEP, SEQUENCE, BIDIRECTIONAL };

static int if_present(const tflite_op *op, int index) {
  return inlay_optional_input(op->site, index) ? index : 0;
}

static tflite_lstm find_operands(const tflite_pass *pass) {
  enum { FROM_INPUT, FROM_OUTPUT = 4, PEEPHOLES = 8, BIAS = 11, PROJECTION = 15, PROJECTION_BIAS };
  /* The update gate has no peephole. It is given the forget gate's, which it ignores. */
  static const int peephole_place[] = {
      [LSTM_INPUT] = 0, [LSTM_FORGET] = 1, [LSTM_UPDATE] = 1, [LSTM_OUTPUT] = 2};
  const tflite_op *op = pass->op;
  const tflite_direction *at = &pass->at;
  tflite_lstm lstm = {.gates = LSTM_GATES - !if_present(op, at->weights + FROM_INPUT),
                      .projection = if_present(op, at->weights + PROJECTION),
                      .output_state = at->state,
                      .cell_state = at->state + 1};
  if (lstm.projection) lstm.projection_bias = if_present(op, at->weights + PROJECTION_BIAS);
  bool peeps = if_present(op, at->weights + PEEPHOLES + peephole_place[LSTM_OUTPUT]);
  bool normalizes = at->norm && if_present(op, at->norm + tflite_gate_place(LSTM_FORGET));
  for (int gate = 0; gate < lstm.gates; gate++) {
    lstm.from_input[gate] = at->weights + FROM_INPUT + tflite_gate_place(gate);
    lstm.from_output[gate] = at->weights + FROM_OUTPUT + tflite_gate_place(gate);
    lstm.bias[gate] = at->weights + BIAS + tflite_gate_place(gate);
    if (pass->aux) lstm.from_aux[gate] = at->aux_weights + tflite_gate_place(gate);
    if (peeps) lstm.peepholes[gate] = at->weights + PEEPHOLES + peephole_place[gate];
    if (normalizes) lstm.norm[gate] = at->norm + tflite_gate_place(gate);
  }
  return lstm;
}

static float read_limit(const tflite_op *op, int slot) {
  float clip = inlay_fb_float(op->options, slot);
  return clip > 0 ? clip : INFINITY;
}

static inlay_recurrence recur(const tflite_pass *pass, const tflite_lstm *at, cell_settings cell) {
  const tflite_op *op = pass->op;
  inlay_value *bias = inlay_tflite_join(op, at->bias, at->gates, 1);
  inlay_value *drive = inlay_tflite_drive(op, pass->x, at->from_input, at->gates,
                                          at->norm[0] ? NULL : bias, cell.rounding);
  if (pass->aux)
    drive = inlay_binary(
        op->b, FN_ADD, drive,
        inlay_tflite_drive(op, pass->aux, at->from_aux, at->gates, NULL, cell.rounding));
  const inlay_value *sample = inlay_optional_input(op->site, at->from_output[0]);
  bool diagonal = sample && inlay_rank(sample) == 1;
  inlay_value *inputs[RECURRENCE_INPUTS] = {
      drive, inlay_tflite_join(op, at->from_output, at->gates, diagonal ? 1 : 2),
      op->in[at->output_state], op->in[at->cell_state]};
  if (at->peepholes[0])
    inputs[RECURRENCE_PEEPHOLES] = inlay_tflite_join(op, at->peepholes, at->gates, 1);
  if (at->norm[0]) {
    inputs[RECURRENCE_NORM_SCALE] = inlay_tflite_join(op, at->norm, at->gates, 1);
    inputs[RECURRENCE_NORM_OFFSET] = bias;
  }
  if (at->projection) inputs[RECURRENCE_PROJECTION] = inlay_tflite_join(op, &at->projection, 1, 2);
  if (at->projection_bias) inputs[RECURRENCE_PROJECTION_BIAS] = op->in[at->projection_bias];
  if (pass->x->form.type != INLAY_INT8) return inlay_recur(op->b, cell, inputs);
  if (cell.backward || pass->aux)
    inlay_refuse(op->b, INLAY_UNSUPPORTED, "it cannot run both ways in integers; use float inputs");
  lstm_scaling scaling = inlay_tflite_lstm_scaling(op, at, &cell);
  return inlay_integer_lstm(op->b, at->gates, &scaling, inputs);
}

static inlay_value *run_lstm(const tflite_pass *pass) {
  const tflite_op *op = pass->op;
  tflite_lstm at = find_operands(pass);
  if (!if_present(op, at.output_state) || !if_present(op, at.cell_state))
    return inlay_refuse(op->b, INLAY_BAD_MODEL, "its state is missing; convert the model again");
  cell_settings cell = pass->cell;
  cell.kind = CELL_LSTM;
  cell.gates = at.gates;
  cell.cell_limit = read_limit(op, LSTM_CELL_CLIP);
  cell.projection_limit = read_limit(op, LSTM_PROJECTION_CLIP);
  inlay_recurrence result = op->variant == ONE_STEP && inlay_tflite_has_byte_gates(op)
                                ? inlay_tflite_byte_gate_lstm(op, &at, &cell)
                                : recur(pass, &at, cell);
  inlay_update_input(op->site, at.output_state, result.last_output);
  inlay_update_input(op->site, at.cell_state, result.last_cells);
  return result.sequence;
}

static inlay_value *lstm(const tflite_op *op) {
  enum { KERNEL_TYPE = 3 };
  static const tflite_recurrent layouts[] = {
      [ONE_STEP] = {run_lstm, 0, 4, NO_SLOT, NO_SLOT, .marker = 1, .directions = {{1, 18, 0, 20}}},
      [SEQUENCE] = {run_lstm, 0, 4, 3, NO_SLOT, .marker = 1, .directions = {{1, 18, 0, 20}}},
      [BIDIRECTIONAL] = {run_lstm, 0, 5, 4, 3, .time_major_by_default = true, .aux_input = 39,
                         .marker = 1, .directions = {{1, 35, 40, 0}, {18, 37, 44, 0}}}};
  if (op->variant == ONE_STEP && fb_byte(op->options, KERNEL_TYPE))
    return inlay_tflite_basic_lstm(op);
  return inlay_tflite_recur(op, &layouts[op->variant]);
}

const tflite_row inlay_tflite_lstm_rows[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", lstm, BIDIRECTIONAL, 69, 1, 47, TFLITE_MANY, 0},
    {"BIDIRECTIONAL_SEQUENCE_LSTM", lstm, BIDIRECTIONAL, 69, 1, 47, TFLITE_MANY, TFLITE_QUANTIZED},
    {"LSTM", lstm, ONE_STEP, 14, 1, 23, TFLITE_MANY, 0},
    {"LSTM", lstm, ONE_STEP, 14, 1, 23, TFLITE_MANY, TFLITE_QUANTIZED},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", lstm, SEQUENCE, 71, 1, 23, 1, 0},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", lstm, SEQUENCE, 71, 1, 23, 1, TFLITE_QUANTIZED},
    {0},
};
