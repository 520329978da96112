/* What the files of the LSTM builtins share. */
#ifndef INLAY_FORMATS_TFLITE_LSTM_H
#define INLAY_FORMATS_TFLITE_LSTM_H

#include "formats/tflite/recurrent.h"

enum { LSTM_CELL_CLIP = 1, LSTM_PROJECTION_CLIP };

/* Input numbers, by gate in the kernels' order. An optional part that is left out has zeros. */
typedef struct tflite_lstm {
  int gates;
  int from_input[LSTM_GATES], from_aux[LSTM_GATES], from_output[LSTM_GATES];
  int peepholes[LSTM_GATES], bias[LSTM_GATES], norm[LSTM_GATES];
  int projection, projection_bias;
  int output_state, cell_state;
} tflite_lstm;

/* A file has the input gate first. */
static inline int tflite_gate_place(int gate) { return (gate + 1) % LSTM_GATES; }

lstm_scaling inlay_tflite_lstm_scaling(const tflite_op *op, const tflite_lstm *at,
                                       const cell_settings *cell);

/* The range of a stored number that is clipped. A limit that rounds down to no steps is none. */
void inlay_tflite_limit_steps(float steps, int32_t most, int32_t *low, int32_t *high);

/* Whether the op is the kind of integer LSTM that TFLite calls 8x8_8, and one step of that. */
bool inlay_tflite_has_byte_gates(const tflite_op *op);
inlay_recurrence inlay_tflite_byte_gate_lstm(const tflite_op *op, const tflite_lstm *at,
                                             const cell_settings *cell);

inlay_value *inlay_tflite_basic_lstm(const tflite_op *op);

#endif
