/* The factors of an integer LSTM. TFLite works them out in float32, which shows in the results. */
#include "formats/tflite/lstm.h"
#include "ops/quantize.h"

/* The intermediate tensors are the gates, in the file's order, and then this one. */
enum { HIDDEN = LSTM_GATES };

static inlay_encoding intermediate(const tflite_op *op, int index) {
  const inlay_tensor *tensor = inlay_tflite_intermediate(op, index);
  if (tensor && !inlay_tflite_intermediate(op, HIDDEN + 1)) return inlay_encoding_of(op->b, tensor);
  inlay_refuse(op->b, INLAY_UNSUPPORTED,
               "an integer LSTM needs %d intermediate tensors; convert it with 16-bit gates",
               HIDDEN + 1);
  return inlay_make_encoding(INLAY_INT8, 1, 0);
}

static float scale_of(const tflite_op *op, int input) {
  return inlay_tflite_operand_encoding(op, input).scale;
}

static int cell_fraction(const tflite_op *op, const tflite_lstm *at) {
  double bits = -log2((double)scale_of(op, at->cell_state));
  if (fabs(bits - round(bits)) < 1e-3 && bits > 8.5 && bits < 15.5) return (int)round(bits);
  inlay_refuse(
      op->b, INLAY_BAD_MODEL,
      "its cells' scale is not a power of two from 2^-15 to 2^-9; convert the model again");
  return 15;
}

static gate_scaling scale_gate(const tflite_op *op, const tflite_lstm *at, int gate, int fraction) {
  float own = at->norm[gate] ? intermediate(op, tflite_gate_place(gate)).scale : 0x1p-12F;
  float from_input = scale_of(op, at->from_input[gate]) * scale_of(op, 0) / own;
  float from_output = scale_of(op, at->from_output[gate]) * scale_of(op, at->output_state) / own;
  gate_scaling scaling = {inlay_fixed_factor(from_input),
                          .from_output = inlay_fixed_factor(from_output)};
  if (at->peepholes[gate])
    scaling.peephole =
        inlay_fixed_factor(ldexpf(scale_of(op, at->peepholes[gate]), -fraction) / own);
  if (at->norm[gate]) {
    float norm = scale_of(op, at->norm[gate]);
    scaling.norm = inlay_fixed_factor(norm * 0x1p12);
    scaling.flat_variance = (int32_t)fminf(fmaxf(10000 * norm, 1), 0x1p30F);
  }
  return scaling;
}

void inlay_tflite_limit_steps(float steps, int32_t most, int32_t *low, int32_t *high) {
  bool limits = steps >= 1 && steps < INFINITY;
  *high = limits ? (int32_t)fminf(steps, (float)most) : most;
  *low = -*high - !limits;
}

lstm_scaling inlay_tflite_lstm_scaling(const tflite_op *op, const tflite_lstm *at,
                                       const cell_settings *cell) {
  inlay_encoding hidden = intermediate(op, HIDDEN);
  inlay_encoding output = inlay_tflite_operand_encoding(op, at->output_state);
  if (hidden.zero_point < INT8_MIN || hidden.zero_point > INT8_MAX)
    inlay_refuse(op->b, INLAY_BAD_MODEL, "a zero point is out of range; convert the model again");
  /* Ahead of a projection, TFLite takes the zero point with the other sign. */
  lstm_scaling s = {.hidden = inlay_fixed_factor(0x1p-30F / hidden.scale),
                    .cell_fraction = cell_fraction(op, at),
                    .hidden_zero = at->projection ? -(int8_t)hidden.zero_point : hidden.zero_point,
                    .output_zero = output.zero_point};
  for (int gate = 0; gate < at->gates; gate++)
    s.gates[gate] = scale_gate(op, at, gate, s.cell_fraction);
  if (at->projection)
    s.projection = inlay_fixed_factor(scale_of(op, at->projection) * hidden.scale / output.scale);
  inlay_tflite_limit_steps(cell->cell_limit / scale_of(op, at->cell_state), INT16_MAX, &s.cell_low,
                           &s.cell_high);
  inlay_tflite_limit_steps(cell->projection_limit / output.scale, INT8_MAX, &s.projection_low,
                           &s.projection_high);
  return s;
}
