/* The builtins of a plain recurrent cell, and SVDF. */
#include "formats/tflite/recurrent.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"

static inlay_value *run_rnn(const tflite_pass *pass) {
  enum { FROM_INPUT, FROM_OUTPUT, BIAS };
  const tflite_op *op = pass->op;
  const int first = pass->at.weights;
  inlay_value *drive =
      inlay_tflite_drive(op, pass->x, (int[]){first + FROM_INPUT}, 1,
                         inlay_tflite_operand(op, first + BIAS, 1), pass->cell.rounding);
  if (pass->aux)
    drive = inlay_binary(
        op->b, FN_ADD, drive,
        inlay_tflite_drive(op, pass->aux, &pass->at.aux_weights, 1, NULL, pass->cell.rounding));
  cell_settings cell = pass->cell;
  cell.kind = CELL_SIMPLE;
  cell.gates = 1;
  inlay_value *inputs[RECURRENCE_INPUTS] = {
      drive, inlay_tflite_join(op, (int[]){first + FROM_OUTPUT}, 1, 2), op->in[pass->at.state]};
  inlay_recurrence result = inlay_recur(op->b, cell, inputs);
  inlay_update_input(op->site, pass->at.state, result.last_output);
  return result.sequence;
}

enum { ONE_STEP, SEQUENCE, BIDIRECTIONAL };

static inlay_value *rnn(const tflite_op *op) {
  static const tflite_recurrent layouts[] = {
      [ONE_STEP] = {run_rnn, 0, 1, NO_SLOT, NO_SLOT, .directions = {{1, 4, 0, 0}}},
      [SEQUENCE] = {run_rnn, 1, 2, 0, NO_SLOT, .directions = {{1, 4, 0, 0}}},
      [BIDIRECTIONAL] = {run_rnn, 1, 3, 0, 2, .aux_input = 9,
                         .directions = {{1, 4, 10, 0}, {5, 8, 11, 0}}}};
  return inlay_tflite_recur(op, &layouts[op->variant]);
}

enum { SVDF_INPUT, SVDF_FEATURE_WEIGHTS, SVDF_TIME_WEIGHTS, SVDF_BIAS, SVDF_STATE };
enum { SVDF_RANK, SVDF_ACTIVATION, SVDF_ASYMMETRIC };

/* Adds the newest features to the state, and returns that as [batch, filters, memory]. */
static inlay_value *remember(const tflite_op *op, inlay_value *features) {
  inlay_builder *b = op->b;
  inlay_value *state = inlay_tflite_operand(op, SVDF_STATE, 2);
  const inlay_value *time = inlay_tflite_operand(op, SVDF_TIME_WEIGHTS, 2);
  int64_t rank = fb_int(op->options, SVDF_RANK), batch = inlay_dim(features, 0),
          filters = inlay_dim(time, 0), memory = inlay_dim(time, 1);
  const inlay_value *bias = inlay_optional_input(op->site, SVDF_BIAS);
  if (!inlay_expect_shape(b, rank > 0 && filters % rank == 0,
                          "its %" PRId64 " filters do not fall into groups of %" PRId64, filters,
                          rank) ||
      !inlay_expect_shape(b, !bias || inlay_count(bias) == filters / rank,
                          "the bias must have a number for each output"))
    return &b->failed;
  inlay_value *pieces[] = {
      inlay_slice(b, inlay_reshape(b, state, INLAY_SHAPE(batch, filters, memory)), 2, 1,
                  memory - 1),
      inlay_reshape(b, features, INLAY_SHAPE(batch, filters, 1))};
  inlay_value *history = inlay_concat(b, pieces, 2, 2);
  inlay_update_input(op->site, SVDF_STATE, inlay_reshape(b, history, state->form.shape));
  return history;
}

/* Takes int32 sums of the products of two inputs to another encoding. */
static inlay_value *rescale(const tflite_op *op, inlay_value *sums, int x, int weights,
                            inlay_encoding to) {
  fixed_factor factor =
      inlay_fixed_factor(inlay_tflite_operand_encoding(op, x).scale *
                         inlay_tflite_operand_encoding(op, weights).scale / to.scale);
  return inlay_rescale(op->b, sums, 0, factor, factor, to);
}

/* In integers, TFLite leaves the activation to the range of the output. */
static inlay_value *svdf(const tflite_op *op) {
  inlay_builder *b = op->b;
  bool integer = op->in[SVDF_INPUT]->form.type == INLAY_INT8;
  inlay_value *features =
      inlay_tflite_drive(op, inlay_tflite_operand(op, SVDF_INPUT, 2), (int[]){SVDF_FEATURE_WEIGHTS},
                         1, NULL, inlay_tflite_rounding(op, SVDF_FEATURE_WEIGHTS, SVDF_ASYMMETRIC));
  if (integer)
    features = rescale(
        op, features, SVDF_INPUT, SVDF_FEATURE_WEIGHTS,
        inlay_make_encoding(INLAY_INT16, inlay_tflite_operand_encoding(op, SVDF_STATE).scale, 0));
  inlay_value *history = remember(op, features);
  inlay_value *time = inlay_tflite_join(op, (int[]){SVDF_TIME_WEIGHTS}, 1, 2);
  if (!inlay_expect_type(b, time, history->form.type, "time filter")) return &b->failed;
  int64_t rank = fb_int(op->options, SVDF_RANK), batch = inlay_dim(history, 0),
          units = inlay_dim(history, 1) / rank;
  inlay_type wide = integer ? INLAY_INT32 : INLAY_FLOAT32;
  inlay_value *y = inlay_binary(b, FN_MUL, inlay_cast(b, history, wide), inlay_cast(b, time, wide));
  y = inlay_reshape(b, y, INLAY_SHAPE(batch, units, rank * inlay_dim(history, 2)));
  y = inlay_reshape(b, inlay_reduce(b, REDUCE_SUM, y, 1u << 2), INLAY_SHAPE(batch, units));
  if (inlay_optional_input(op->site, SVDF_BIAS))
    y = inlay_binary(b, FN_ADD, y, inlay_tflite_operand(op, SVDF_BIAS, 1));
  if (!integer) return inlay_tflite_activate(op, SVDF_ACTIVATION, y);
  return rescale(op, y, SVDF_STATE, SVDF_TIME_WEIGHTS,
                 inlay_encoding_of(b, inlay_declared_output(op->site, 0)));
}

const tflite_row inlay_tflite_rnn_rows[] = {
    {"BIDIRECTIONAL_SEQUENCE_RNN", rnn, BIDIRECTIONAL, 70, 9, 3, TFLITE_MANY, 0},
    {"BIDIRECTIONAL_SEQUENCE_RNN", rnn, BIDIRECTIONAL, 70, 9, 3, TFLITE_MANY, TFLITE_QUANTIZED},
    {"RNN", rnn, ONE_STEP, 7, 5, 0, 1, 0},
    {"RNN", rnn, ONE_STEP, 7, 5, 0, 1, TFLITE_QUANTIZED},
    {"SVDF", svdf, 0, 6, 3, 2, 1, 0},
    {"SVDF", svdf, 0, 6, 3, 2, 1, TFLITE_QUANTIZED},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", rnn, SEQUENCE, 31, 5, 0, 1, 0},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", rnn, SEQUENCE, 31, 5, 0, 1, TFLITE_QUANTIZED},
    {0},
};
