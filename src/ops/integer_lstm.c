/* An LSTM over a whole sequence, in integers. */
#include "ops/recurrence.h"
#include "plan/planner.h"

typedef struct {
  cell_settings cell;
  lstm_scaling scaling;
} integer_lstm_attrs;

static void integer_lstm_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  static const inlay_type types[RECURRENCE_INPUTS] = {
      [RECURRENCE_DRIVE] = INLAY_INT32,          [RECURRENCE_WEIGHTS] = INLAY_INT8,
      [RECURRENCE_FIRST_OUTPUT] = INLAY_INT8,    [RECURRENCE_FIRST_CELLS] = INLAY_INT16,
      [RECURRENCE_PEEPHOLES] = INLAY_INT16,      [RECURRENCE_NORM_SCALE] = INLAY_INT16,
      [RECURRENCE_NORM_OFFSET] = INLAY_INT32,    [RECURRENCE_PROJECTION] = INLAY_INT8,
      [RECURRENCE_PROJECTION_BIAS] = INLAY_INT32};
  inlay_expect_rank(b, node->inputs[RECURRENCE_WEIGHTS], 2, "recurrent matrix");
  inlay_infer_recurrence(b, node, types, outputs);
}

static inlay_place pack_pairs(inlay_planner *planner, inlay_value *matrix, int64_t depth) {
  if (!matrix) return INLAY_NO_PLACE;
  pair_pack_params p = {inlay_count(matrix) / depth, depth};
  int64_t panels = inlay_divide_up(p.columns, PAIR_COLUMNS);
  inlay_place input = inlay_place_of(planner, matrix);
  inlay_call call = {&inlay_kernel_pair_pack, &p, panels, &input, .input_count = 1};
  return inlay_plan_derive(planner, &call, panels * pair_panel_bytes(depth));
}

static void integer_lstm_lower(inlay_planner *planner, const inlay_node *node) {
  const integer_lstm_attrs *attrs = node->attrs;
  recurrence_params sizes = inlay_recurrence_sizes(node);
  integer_lstm_params p = {sizes.steps,   sizes.batch,       sizes.cells,
                           sizes.outputs, attrs->cell.gates, attrs->scaling};
  inlay_place places[INTEGER_LSTM_CELLS + 1];
  for (int i = 0; i < RECURRENCE_BUFFERS; i++) places[i] = inlay_place_of(planner, node->inputs[i]);
  places[RECURRENCE_WEIGHTS] = pack_pairs(planner, node->inputs[RECURRENCE_WEIGHTS], p.outputs);
  places[RECURRENCE_PROJECTION] = pack_pairs(planner, node->inputs[RECURRENCE_PROJECTION], p.cells);
  places[INTEGER_LSTM_BIAS] = inlay_place_of(planner, node->inputs[RECURRENCE_PROJECTION_BIAS]);
  places[INTEGER_LSTM_SEQUENCE] = inlay_place_of(planner, node->outputs[0]);
  places[INTEGER_LSTM_CELLS] = inlay_place_of(planner, node->outputs[1]);
  int64_t chain = inlay_max(p.steps, 1);
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_integer_lstm, &p, p.batch * chain, places,
                                INTEGER_LSTM_SEQUENCE, 2, .scratch_bytes = integer_lstm_scratch(&p),
                                .multiply_adds = inlay_recurrence_products(node), .chain = chain});
}

static const inlay_op integer_lstm_op = {
    .name = "integer_lstm", .infer = integer_lstm_infer, .lower = integer_lstm_lower};

inlay_recurrence inlay_integer_lstm(inlay_builder *b, int gates, const lstm_scaling *scaling,
                                    inlay_value *const *inputs) {
  integer_lstm_attrs attrs = {{.kind = CELL_LSTM, .gates = gates}, *scaling};
  return inlay_add_recurrence(b, &integer_lstm_op, &attrs.cell, sizeof attrs, inputs);
}

static void byte_cell_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  const inlay_value *gates = node->inputs[0], *cells = node->inputs[1];
  inlay_expect_type(b, gates, INLAY_INT16, "gate");
  inlay_expect_type(b, cells, INLAY_INT16, "cell state");
  inlay_expect_rank(b, cells, 2, "cell state");
  inlay_expect_shape(b, inlay_count(gates) == LSTM_GATES * inlay_count(cells),
                     "its gates do not fit its cells");
  outputs[0] = outputs[1] = cells->form;
  outputs[0].type = INLAY_UINT8;
}

static void byte_cell_lower(inlay_planner *planner, const inlay_node *node) {
  byte_cell_params p = {inlay_dim(node->inputs[1], 1)};
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_byte_cell, &p, .items = inlay_dim(node->inputs[1], 0)});
}

static const inlay_op byte_cell_op = {
    .name = "byte_cell", .infer = byte_cell_infer, .lower = byte_cell_lower};

void inlay_byte_cell(inlay_builder *b, inlay_value *gates, inlay_value *cells,
                     inlay_value **results) {
  inlay_add_node(b, &byte_cell_op, (inlay_value *[]){gates, cells}, 2, NULL, 0, results, 2);
}
