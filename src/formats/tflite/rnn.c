/* The builtins of a plain recurrent cell, and SVDF. */
#include "formats/tflite/recurrent.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"

static inlay_value *run_rnn(const tflite_pass *pass) {
  enum { FROM_INPUT, FROM_OUTPUT, BIAS };
  const tflite_op *op = pass->op;
  const int first = pass->at.weights;
  inlay_value *drive = inlay_tflite_drive(pass, pass->x, (int[]){first + FROM_INPUT}, 1,
                                          inlay_tflite_operand(op, first + BIAS, 1));
  if (pass->aux)
    drive = inlay_binary(op->b, FN_ADD, drive,
                         inlay_tflite_drive(pass, pass->aux, &pass->at.aux_weights, 1, NULL));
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

static inlay_value *svdf(const tflite_op *op) {
  inlay_builder *b = op->b;
  tflite_pass pass = {.op = op};
  inlay_value *x = inlay_tflite_operand(op, SVDF_INPUT, 2);
  inlay_value *history =
      remember(op, inlay_tflite_drive(&pass, x, (int[]){SVDF_FEATURE_WEIGHTS}, 1, NULL));
  if (!inlay_ok(b)) return &b->failed;
  int64_t rank = fb_int(op->options, SVDF_RANK), batch = inlay_dim(history, 0),
          units = inlay_dim(history, 1) / rank;
  inlay_value *y =
      inlay_binary(b, FN_MUL, history, inlay_tflite_join(op, (int[]){SVDF_TIME_WEIGHTS}, 1, 2));
  y = inlay_reshape(b, y, INLAY_SHAPE(batch, units, rank * inlay_dim(history, 2)));
  y = inlay_reshape(b, inlay_reduce(b, REDUCE_SUM, y, 1u << 2), INLAY_SHAPE(batch, units));
  if (inlay_optional_input(op->site, SVDF_BIAS))
    y = inlay_binary(b, FN_ADD, y, inlay_tflite_operand(op, SVDF_BIAS, 1));
  return inlay_tflite_activate(op, SVDF_ACTIVATION, y);
}

const tflite_row inlay_tflite_rnn_rows[] = {
    {"BIDIRECTIONAL_SEQUENCE_RNN", rnn, BIDIRECTIONAL, 70, 9, 3, TFLITE_MANY, 0},
    {"RNN", rnn, ONE_STEP, 7, 5, 0, 1, 0},
    {"SVDF", svdf, 0, 6, 3, 2, 1, 0},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", rnn, SEQUENCE, 31, 5, 0, 1, 0},
    {0},
};
