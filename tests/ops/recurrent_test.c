/* The RNN and LSTM builtins in each of their layouts, and SVDF. */
#include <math.h>
#include <string.h>

#include "harness/harness.h"

enum { ACT_TANH = 4, MOST = 80 };
enum { INPUT, FORGET, UPDATE, OUTPUT };

typedef enum { ONE_STEP, SEQUENCE, BOTH_WAYS } layout;
typedef enum { NO_AUX, WEIGHTED_AUX, BACKWARD_AUX } aux_use;

typedef enum { FLOATS, SYMMETRIC, ASYMMETRIC, INTEGERS } arithmetic;

typedef struct {
  layout layout;
  bool lstm, time_major, merged, coupled, peepholes, norm, diagonal;
  int steps, batch, depth, cells, projected, activation;
  float cell_clip, projection_clip;
  aux_use aux;
  arithmetic arithmetic;
} recipe;

/* One direction. An RNN uses only gate 0. */
typedef struct {
  tensor *from_input[4], *from_output[4], *from_aux[4], *peepholes[4], *bias[4], *norm[4];
  tensor *projection, *projection_bias, *output, *cells;
} cell;

static tensor *add_state(subgraph *g, ints shape) {
  tensor *t = add_tensor(g, INLAY_FLOAT32, shape);
  t->is_variable = true;
  return t;
}

static tensor *encode(tensor *t, inlay_type type, float scale, int32_t zero) {
  t->type = type;
  return set_quantization(t, (inlay_quantization){1, 0, &scale, &zero});
}

/* The file gets integers, and the values stay the real numbers that those stand for. */
static void quantize(tensor *t, inlay_type type, double scale) {
  if (!t) return;
  t->raw_bytes = element_count(t->shape) * element_size(type);
  void *raw = builder_allocate(t->graph->builder, t->raw_bytes, 1);
  FOR_EACH_ELEMENT (i, t) {
    store_element(type, raw, i, round(t->values[i] / scale));
    t->values[i] = round(t->values[i] / scale) * (float)scale;
  }
  encode(t, type, (float)scale, 0)->raw = raw;
}

static void quantize_weights(tensor *t, inlay_type type) {
  if (!t) return;
  double most = 0;
  FOR_EACH_ELEMENT (i, t) most = fmax(most, fabs(t->values[i]));
  quantize(t, type, most / (type == INLAY_INT8 ? 127 : INT16_MAX));
}

static double scale_of(const tensor *t) { return t->quantization.scales[0]; }

/* Of an integer LSTM. The hidden values have the second too. */
#define INPUT_SCALE (1.0F / 100)
#define OUTPUT_SCALE (1.0F / 120)
enum { INPUT_ZERO = -9, OUTPUT_ZERO = 5 };

static void quantize_cell(const recipe *r, const cell *c) {
  bool integers = r->arithmetic == INTEGERS;
  for (int gate = r->coupled; gate < 4; gate++) {
    quantize_weights(c->from_input[gate], INLAY_INT8);
    quantize_weights(c->from_aux[gate], INLAY_INT8);
    if (!r->diagonal) quantize_weights(c->from_output[gate], INLAY_INT8);
    quantize_weights(c->peepholes[gate], integers ? INLAY_INT16 : INLAY_INT8);
    if (!integers) continue;
    quantize_weights(c->norm[gate], INLAY_INT16);
    quantize(
        c->bias[gate], INLAY_INT32,
        r->norm ? scale_of(c->norm[gate]) / 1024 : scale_of(c->from_input[gate]) * INPUT_SCALE);
  }
  quantize_weights(c->projection, INLAY_INT8);
  if (!integers) return;
  if (c->projection)
    quantize(c->projection_bias, INLAY_INT32, scale_of(c->projection) * OUTPUT_SCALE);
  encode(c->output, INLAY_INT8, OUTPUT_SCALE, OUTPUT_ZERO);
  encode(c->cells, INLAY_INT16, 0x1p-11F, 0);
}

static int outputs_of(const recipe *r) { return r->projected ? r->projected : r->cells; }

static cell add_cell(subgraph *g, const recipe *r) {
  int n = r->cells, outputs = outputs_of(r);
  cell c = {.output = add_state(g, SHAPE(r->batch, outputs))};
  for (int gate = r->coupled; gate < (r->lstm ? 4 : 1); gate++) {
    c.from_input[gate] = add_weights(g, SHAPE(n, r->depth), 2 / sqrt(r->depth));
    c.from_output[gate] =
        add_weights(g, r->diagonal ? SHAPE(n) : SHAPE(n, outputs), 1 / sqrt(outputs));
    c.bias[gate] = add_weights(g, SHAPE(n), 0.5);
    if (r->aux == WEIGHTED_AUX) c.from_aux[gate] = add_weights(g, SHAPE(n, r->depth), 0.5);
    if (r->peepholes && gate != UPDATE) c.peepholes[gate] = add_weights(g, SHAPE(n), 1);
    if (r->norm) c.norm[gate] = add_weights(g, SHAPE(n), 1);
  }
  c.cells = add_state(g, SHAPE(r->batch, n));
  if (r->projected) c.projection = add_weights(g, SHAPE(outputs, n), 2 / sqrt(n));
  if (r->projected % 2) c.projection_bias = add_weights(g, SHAPE(outputs), 0.3);
  if (r->arithmetic != FLOATS) quantize_cell(r, &c);
  return c;
}

static double logistic(double x) { return 1 / (1 + exp(-x)); }
static double clip(double x, double limit) { return limit ? fmax(-limit, fmin(x, limit)) : x; }

static double activated(int function, double x) {
  switch (function) {
    case ACT_RELU: return fmax(x, 0);
    case ACT_RELU_N1_TO_1: return clip(x, 1);
    case ACT_RELU6: return fmin(fmax(x, 0), 6);
    case ACT_TANH: return tanh(x);
    default: return x;
  }
}

/* A hybrid first rounds x to 8 bits, by its own range. */
static void add_product(arithmetic kind, const tensor *matrix, const double *x, double *sums) {
  int depth = matrix->shape.at[1];
  double low = 0, high = 0;
  for (int k = 0; k < depth; k++) low = fmin(low, x[k]), high = fmax(high, x[k]);
  double step = kind == SYMMETRIC    ? fmax(-low, high) / 127
                : kind == ASYMMETRIC ? (high - low) / 255
                                     : 0;
  FOR_EACH_ELEMENT (i, matrix)
    sums[i / depth] +=
        matrix->values[i] * (step ? round(x[i % depth] / step) * step : x[i % depth]);
}

typedef struct {
  const double *x, *aux;
  double *output, *cells;
} row;

static void gate_of(const recipe *r, const cell *c, int gate, row at, double *sums) {
  int n = r->cells;
  memset(sums, 0, n * sizeof *sums);
  add_product(r->arithmetic, c->from_input[gate], at.x, sums);
  if (c->from_aux[gate]) add_product(r->arithmetic, c->from_aux[gate], at.aux, sums);
  if (!r->diagonal) add_product(r->arithmetic, c->from_output[gate], at.output, sums);
  double mean = 0, variance = 0;
  for (int i = 0; i < n; i++) {
    if (r->diagonal) sums[i] += c->from_output[gate]->values[i] * at.output[i];
    if (c->peepholes[gate]) sums[i] += c->peepholes[gate]->values[i] * at.cells[i];
    mean += sums[i] / n;
  }
  for (int i = 0; i < n; i++) variance += pow(sums[i] - mean, 2) / n;
  for (int i = 0; i < n; i++) {
    if (r->norm) sums[i] = (sums[i] - mean) / sqrt(variance + 1e-8) * c->norm[gate]->values[i];
    sums[i] += c->bias[gate]->values[i];
  }
}

static void step_lstm(const recipe *r, const cell *c, row at) {
  double gates[4][MOST], hidden[MOST];
  for (int gate = r->coupled; gate < OUTPUT; gate++) gate_of(r, c, gate, at, gates[gate]);
  for (int i = 0; i < r->cells; i++) {
    double keep = logistic(gates[FORGET][i]);
    double take = r->coupled ? 1 - keep : logistic(gates[INPUT][i]);
    at.cells[i] =
        clip(keep * at.cells[i] + take * activated(r->activation, gates[UPDATE][i]), r->cell_clip);
  }
  gate_of(r, c, OUTPUT, at, gates[OUTPUT]);
  for (int i = 0; i < r->cells; i++)
    (r->projected ? hidden : at.output)[i] =
        logistic(gates[OUTPUT][i]) * activated(r->activation, at.cells[i]);
  for (int i = 0; i < r->projected; i++)
    at.output[i] = c->projection_bias ? c->projection_bias->values[i] : 0;
  if (r->projected) add_product(r->arithmetic, c->projection, hidden, at.output);
  for (int i = 0; i < r->projected; i++) at.output[i] = clip(at.output[i], r->projection_clip);
}

static void step_rnn(const recipe *r, const cell *c, row at) {
  double sums[MOST];
  gate_of(r, c, 0, at, sums);
  for (int i = 0; i < r->cells; i++) at.output[i] = activated(r->activation, sums[i]);
}

typedef struct {
  recipe r;
  subgraph *g;
  tensor *x, *aux, *y[2];
  cell cells[2];
  operation *op;
} network;

/* Works out one run, which carries the states' values forward. */
static void advance(const network *n) {
  const recipe *r = &n->r;
  int outputs = outputs_of(r);
  for (int way = 0; way <= (r->layout == BOTH_WAYS); way++) {
    const cell *c = &n->cells[way];
    const tensor *x = way && n->aux && r->aux == BACKWARD_AUX ? n->aux : n->x;
    double *y = r->merged ? n->y[0]->values + way * outputs : n->y[way]->values;
    for (int i = 0; i < r->steps * r->batch; i++) {
      int b = i % r->batch, t = way ? r->steps - 1 - i / r->batch : i / r->batch;
      int at = r->time_major ? t * r->batch + b : b * r->steps + t;
      row now = {x->values + at * r->depth, n->aux ? n->aux->values + at * r->depth : NULL,
                 c->output->values + b * outputs, c->cells->values + b * r->cells};
      (r->lstm ? step_lstm : step_rnn)(r, c, now);
      memcpy(y + at * outputs * (1 + r->merged), now.output, outputs * sizeof *y);
    }
  }
}

static void append(tensors *list, tensors more) {
  for (int i = 0; i < more.count; i++) list->at[list->count++] = more.at[i];
}

static void add_lstm_op(network *n, tensors outputs) {
  static const int codes[] = {OP_LSTM, OP_UNIDIRECTIONAL_SEQUENCE_LSTM,
                              OP_BIDIRECTIONAL_SEQUENCE_LSTM};
  const recipe *r = &n->r;
  tensors in = {1, (tensor *[48]){n->x}};
  cell *first = n->cells, *end = first + 1 + (r->layout == BOTH_WAYS);
  for (cell *c = first; c < end; c++) {
    append(&in, (tensors){4, c->from_input});
    append(&in, (tensors){4, c->from_output});
    append(&in, TENSORS(c->peepholes[INPUT], c->peepholes[FORGET], c->peepholes[OUTPUT]));
    append(&in, (tensors){4, c->bias});
    append(&in, TENSORS(c->projection, c->projection_bias));
  }
  for (cell *c = first; c < end; c++) append(&in, TENSORS(c->output, c->cells));
  if (r->norm) append(&in, (tensors){4, first->norm});
  if (r->layout == BOTH_WAYS) {
    append(&in, TENSORS(n->aux));
    for (cell *c = first; c < end; c++) append(&in, (tensors){4, c->from_aux});
  }
  n->op = add_op(codes[r->layout], in, outputs);
  option_byte(n->op, 0, r->activation);
  option_byte(n->op, r->layout == BOTH_WAYS ? 5 : 4, r->arithmetic == ASYMMETRIC);
  option_float(n->op, 1, r->cell_clip);
  option_float(n->op, 2, r->projection_clip);
  if (r->layout == BOTH_WAYS) option_byte(n->op, 3, r->merged);
  if (r->layout != ONE_STEP) option_byte(n->op, r->layout == SEQUENCE ? 3 : 4, r->time_major);
}

static void add_rnn_op(network *n, tensors outputs) {
  static const int codes[] = {OP_RNN, OP_UNIDIRECTIONAL_SEQUENCE_RNN,
                              OP_BIDIRECTIONAL_SEQUENCE_RNN};
  const recipe *r = &n->r;
  tensors in = {1, (tensor *[12]){n->x}};
  for (cell *c = n->cells; c <= n->cells + (r->layout == BOTH_WAYS); c++)
    append(&in, TENSORS(c->from_input[0], c->from_output[0], c->bias[0], c->output));
  if (r->layout == BOTH_WAYS)
    append(&in, TENSORS(n->aux, n->cells[0].from_aux[0], n->cells[1].from_aux[0]));
  n->op = add_op(codes[r->layout], in, outputs);
  option_byte(n->op, r->layout != ONE_STEP, r->activation);
  option_byte(n->op, 1 + (int)r->layout, r->arithmetic == ASYMMETRIC);
  if (r->layout != ONE_STEP) option_byte(n->op, 0, r->time_major);
  if (r->layout == BOTH_WAYS) option_byte(n->op, 2, r->merged);
}

static ints sequence_shape(const recipe *r, int width) {
  if (r->layout == ONE_STEP) return SHAPE(r->batch, width);
  return r->time_major ? SHAPE(r->steps, r->batch, width) : SHAPE(r->batch, r->steps, width);
}

static network new_network(recipe r) {
  network n = {.r = r, .g = new_graph()};
  n.x = floats(n.g, sequence_shape(&r, r.depth));
  if (r.arithmetic == INTEGERS) quantize(n.x, INLAY_INT8, INPUT_SCALE);
  if (r.aux) n.aux = floats(n.g, n.x->shape);
  int ways = 1 + (r.layout == BOTH_WAYS);
  for (int way = 0; way < ways; way++) n.cells[way] = add_cell(n.g, &r);
  for (int way = 0; way < ways - r.merged; way++)
    n.y[way] = add_output(
        add_tensor(n.g, INLAY_FLOAT32, sequence_shape(&r, outputs_of(&r) * (1 + r.merged))), NULL);
  (r.lstm ? add_lstm_op : add_rnn_op)(&n, (tensors){ways - r.merged, n.y});
  advance(&n);
  return n;
}

static recipe random_recipe(model_builder *dice, int i) {
  recipe r = {.layout = i % 3, .lstm = i % 4 != 0, .activation = i % 2 ? ACT_TANH : i / 2 % 4};
  r.steps = r.layout == ONE_STEP ? 1 : random_int(dice, 1, 5);
  r.batch = i % 7 ? random_int(dice, 1, 3) : random_int(dice, 20, 30);
  r.depth = random_int(dice, 1, 20);
  r.cells = random_int(dice, 3, i % 5 ? 20 : MOST);
  r.time_major = random_int(dice, 0, 1);
  if (r.layout == BOTH_WAYS) r.merged = random_int(dice, 0, 1), r.aux = random_int(dice, 0, 2);
  if (!r.lstm) return r;
  r.coupled = random_int(dice, 0, 1);
  r.peepholes = random_int(dice, 0, 1);
  r.norm = r.layout != BOTH_WAYS && random_int(dice, 0, 1);
  if (random_int(dice, 0, 1)) r.projected = random_int(dice, 1, 35);
  r.diagonal = r.layout == SEQUENCE && !r.projected && random_int(dice, 0, 1);
  r.cell_clip = (float)random_int(dice, 0, 1) * 0.6F;
  r.projection_clip = (float)random_int(dice, 0, 1) * 0.3F;
  return r;
}

TEST(every_layout_and_option) {
  model_builder *dice = new_graph()->builder;
  for (int i = 0; i < 150; i++)
    check_graph(new_network(random_recipe(dice, i)).g, LONG_SUMS, "recipe %d", i);
}

/* These are short, since a value that lands on a tie could round either way. */
TEST(hybrids_round_their_inputs) {
  model_builder *dice = new_graph()->builder;
  for (int i = 0; i < 48; i++) {
    recipe r = random_recipe(dice, i);
    r.arithmetic = i / 12 % 2 ? ASYMMETRIC : SYMMETRIC;
    r.activation = ACT_TANH;
    r.projection_clip = r.cell_clip = 0;
    r.batch = 1 + i % 2;
    r.steps = r.layout == ONE_STEP ? 1 : 2;
    check_graph(new_network(r).g, LONG_SUMS, "recipe %d", i);
  }
}

static network new_integer_network(recipe r) {
  r.arithmetic = INTEGERS;
  network n = new_network(r);
  encode(n.x, INLAY_INT8, INPUT_SCALE, INPUT_ZERO);
  encode(n.y[0], INLAY_INT8, OUTPUT_SCALE, OUTPUT_ZERO);
  for (int i = 0; i < 5; i++) {
    tensor *inner = add_tensor(n.g, INLAY_INT16, SHAPE(0));
    encode(inner, i < 4 ? INLAY_INT16 : INLAY_INT8, i < 4 ? 0x1p-11F : OUTPUT_SCALE,
           i < 4 ? 0 : OUTPUT_ZERO);
    n.op->intermediates.at[n.op->intermediates.count++] = inner->index;
  }
  return n;
}

TEST(integer_lstms_follow_the_real_numbers) {
  model_builder *dice = new_graph()->builder;
  for (int i = 0; i < 80; i++) {
    recipe r = random_recipe(dice, i);
    if (!r.lstm || r.diagonal || r.layout == BOTH_WAYS) continue;
    r.activation = ACT_TANH;
    r.cells += 12; /* Normalizing only a few would magnify their rounding. */
    r.cells = r.cells > MOST ? MOST : r.cells;
    r.projection_clip = 0;
    network n = new_integer_network(r);
    const inlay_model *model = open_graph(n.g, NULL);
    const int8_t *first = NULL;
    FOR_EACH_ISA (isa) {
      inlay_session *session = start_on(model, isa);
      FOR_EACH_ELEMENT (k, n.x)
        store_element(INLAY_INT8, input_data(session, 0), k,
                      round(n.x->values[k] / INPUT_SCALE) + INPUT_ZERO);
      run(session);
      const int8_t *got = output_data(session, 0);
      if (!first) first = got;
      FOR_EACH_ELEMENT (k, n.y[0]) {
        double wanted = fmax(-128, fmin(n.y[0]->values[k] / OUTPUT_SCALE + OUTPUT_ZERO, 127));
        EXPECT(fabs(got[k] - wanted) < 3 && got[k] == first[k],
               "recipe %d on %s: [%d] is %d, not %g", i, inlay_isa_name(isa), k, got[k], wanted);
      }
    }
  }
}

/* With 8-bit gates, the cells and the hidden values are in 2^-15ths. */
static network new_byte_gate_network(recipe r) {
  network n = new_integer_network(r);
  const cell *c = n.cells;
  encode(c->cells, INLAY_INT16, 0x1p-15F, 0);
  quantize(c->projection_bias, INLAY_INT32, scale_of(c->projection) * 0x1p-15);
  n.op->intermediates.count = 12;
  for (int i = 0; i < 12; i++) {
    tensor *inner = add_tensor(n.g, INLAY_INT8, SHAPE(0));
    encode(inner, INLAY_INT8, (float[]){0.001F, 0.03F, 0.01F}[i % 3], i % 3 ? i - 6 : 0);
    n.op->intermediates.at[i] = inner->index;
  }
  return n;
}

TEST(byte_gates_follow_the_real_numbers) {
  recipe r = {ONE_STEP,   .lstm = true, .coupled = true, .norm = true,   .steps = 1,
              .batch = 3, .depth = 9,   .cells = 21,     .projected = 7, .activation = ACT_TANH};
  for (int clips = 0; clips < 2; clips++) {
    r.cell_clip = clips ? 0.25F : 0;
    FOR_EACH_ISA (isa) {
      network n = new_byte_gate_network(r);
      inlay_session *session = start_on(open_graph(n.g, NULL), isa);
      for (int turn = 0; turn < 4; turn++, advance(&n)) {
        FOR_EACH_ELEMENT (k, n.x)
          store_element(INLAY_INT8, input_data(session, 0), k,
                        round(n.x->values[k] / INPUT_SCALE) + INPUT_ZERO);
        run(session);
        const int8_t *got = output_data(session, 0);
        FOR_EACH_ELEMENT (k, n.y[0]) {
          double wanted = n.y[0]->values[k] / OUTPUT_SCALE + OUTPUT_ZERO;
          EXPECT(fabs(got[k] - wanted) < 2, "turn %d on %s: [%d] is %d, not %g", turn,
                 inlay_isa_name(isa), k, got[k], wanted);
        }
      }
    }
  }
  network n = new_byte_gate_network(r);
  n.cells[0].cells->shape.at[1]--;
  expect_refusal(n.g, INLAY_BAD_SHAPE, "cell state");
  r.coupled = false;
  expect_refusal(new_byte_gate_network(r).g, INLAY_UNSUPPORTED, "coupled");
}

static const recipe plain_lstm = {
    SEQUENCE, .lstm = true, .steps = 3, .batch = 2, .depth = 4, .cells = 5, .activation = ACT_TANH};

TEST(state_carries_from_run_to_run) {
  for (int i = 0; i < 6; i++) {
    recipe r = plain_lstm;
    r.lstm = i % 2;
    r.layout = i / 2;
    if (r.layout == ONE_STEP) r.steps = 1;
    network n = new_network(r);
    inlay_session *session = start_session(open_graph(n.g, NULL), NULL);
    for (int round = 0; round < 3; round++, advance(&n)) expect_run(session, n.g);
  }
}

TEST(a_plan_does_not_grow_with_the_sequence) {
  int step_counts[3];
  for (int i = 0; i < 3; i++) {
    recipe r = plain_lstm;
    r.steps = (int[]){2, 10000, 0}[i];
    step_counts[i] = check_graph(new_network(r).g, LONG_SUMS, "%d steps", r.steps).step_count;
  }
  assert_int_equal(step_counts[0], step_counts[1]);
}

TEST(faulty_cells_are_refused) {
  network n = new_network(plain_lstm);
  n.cells[0].cells->shape.at[0]--;
  expect_refusal(n.g, INLAY_BAD_SHAPE, "cell state");
  n = new_network(plain_lstm);
  n.cells[0].from_output[UPDATE]->shape.at[0]--;
  expect_refusal(n.g, INLAY_BAD_SHAPE, "differ in shape");
  n = new_integer_network(plain_lstm);
  encode(n.cells[0].cells, INLAY_INT16, 0.0003F, 0);
  expect_refusal(n.g, INLAY_BAD_MODEL, "power of two");
  n.op->intermediates.at[4] = 1000;
  expect_refusal(n.g, INLAY_UNSUPPORTED, "intermediate");
  for (int input = 2; input < 20; input++) {
    n = new_network(plain_lstm);
    if (n.op->inputs[input] < 0) continue;
    n.op->inputs[input] = -1;
    expect_refusal(n.g, INLAY_BAD_MODEL, "missing");
  }
}

static void store_as(tensor *t, inlay_type type, float scale, int32_t zero) {
  FOR_EACH_ELEMENT (i, t) t->values[i] = round(t->values[i] / scale) + zero;
  encode(t, type, scale, zero);
}

TEST(basic_lstm) {
  enum { BATCH = 2, CELLS = 7 };
  subgraph *g = new_graph();
  tensor *x = randomize(floats(g, SHAPE(BATCH, 3)), -0.9, 0.9),
         *output = randomize(floats(g, SHAPE(BATCH, CELLS)), -0.9, 0.9),
         *cells = floats(g, SHAPE(BATCH, CELLS));
  tensor *weights = add_weights(g, SHAPE(4 * CELLS, 3 + CELLS), 1),
         *bias = add_weights(g, SHAPE(4 * CELLS), 1);
  tensor *joined = concat(TENSORS(x, output), 1);
  tensor *sums = fully_connected(joined, weights, bias, false);
  tensor **gates = split(sums, 1, 4).at;
  tensor *taken = binary(OP_MUL, unary(OP_LOGISTIC, gates[0]), unary(OP_TANH, gates[1]));
  tensor *next = binary(OP_ADD, taken, binary(OP_MUL, unary(OP_LOGISTIC, gates[2]), cells));
  tensor *shown = binary(OP_MUL, unary(OP_LOGISTIC, gates[3]), unary(OP_TANH, next));
  tensors results = TENSORS(shown, next, joined, sums);
  g->op_count = 0; /* Those only worked out the values. */
  option_byte(add_op(OP_LSTM, TENSORS(x, output, weights, bias, cells), results), 3, 1);
  for (int i = 0; i < results.count; i++) add_output(results.at[i], NULL);
  check_graph(g, LONG_SUMS, "the basic kernel");

  store_as(x, INLAY_UINT8, 0x1p-7F, 128);
  store_as(output, INLAY_UINT8, 0x1p-7F, 128);
  store_as(weights, INLAY_UINT8, 0.01F, 120);
  store_as(bias, INLAY_INT32, 0.01F / 128, 0);
  store_as(cells, INLAY_INT16, 0x1p-11F, 0);
  store_as(shown, INLAY_UINT8, 0x1p-7F, 128);
  store_as(next, INLAY_INT16, 0x1p-11F, 0);
  store_as(joined, INLAY_UINT8, 0x1p-7F, 128);
  store_as(sums, INLAY_INT16, 0x1p-12F, 0);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  feed_samples(session, g);
  run(session);
  FOR_EACH_ELEMENT (i, shown) {
    EXPECT(fabs(load_element(INLAY_UINT8, output_data(session, 0), i) - shown->values[i]) <= 2,
           "output %d in bytes", i);
    EXPECT(fabs(load_element(INLAY_INT16, output_data(session, 1), i) - next->values[i]) <= 32,
           "cell %d in bytes", i);
  }
}

TEST(svdf_remembers_its_features) {
  enum { BATCH = 2, DEPTH = 9, UNITS = 5, RANK = 2, FILTERS = UNITS * RANK };
  for (int variant = 0; variant < 6; variant++) {
    int memory = variant % 2 ? 4 : 1;
    arithmetic kind = variant / 2;
    subgraph *g = new_graph();
    tensor *x = floats(g, SHAPE(BATCH, DEPTH)), *feature = add_weights(g, SHAPE(FILTERS, DEPTH), 1);
    tensor *time = add_weights(g, SHAPE(FILTERS, memory), 1);
    tensor *bias = memory > 1 ? add_weights(g, SHAPE(UNITS), 1) : NULL;
    tensor *history = add_state(g, SHAPE(BATCH, FILTERS * memory));
    tensor *y = add_output(add_tensor(g, INLAY_FLOAT32, SHAPE(BATCH, UNITS)), NULL);
    operation *op = add_op(OP_SVDF, TENSORS(x, feature, time, bias, history), TENSORS(y));
    if (kind != FLOATS) quantize_weights(feature, INLAY_INT8), quantize_weights(time, INLAY_INT8);
    option_int(op, 0, RANK);
    option_byte(op, 2, kind == ASYMMETRIC);
    option_byte(op, 1, ACT_RELU);
    inlay_session *session = start_session(open_graph(g, NULL), NULL);
    for (int round = 0; round < 6; round++) {
      double features[BATCH * FILTERS] = {0};
      randomize(x, -1, 1);
      for (int b = 0; b < BATCH; b++)
        add_product(kind, feature, x->values + b * DEPTH, features + b * FILTERS);
      FOR_EACH_ELEMENT (i, y) y->values[i] = bias ? bias->values[i % UNITS] : 0;
      FOR_EACH_ELEMENT (i, history) {
        history->values[i] = (i + 1) % memory ? history->values[i + 1] : features[i / memory];
        y->values[i / memory / RANK] += history->values[i] * time->values[i % (FILTERS * memory)];
      }
      FOR_EACH_ELEMENT (i, y) y->values[i] = fmax(y->values[i], 0);
      expect_run(session, g);
    }
  }
}

TEST(integer_svdf) {
  subgraph *g = new_graph();
  tensor *x = encode(input_of(g, INLAY_INT8, SHAPE(1, 2), (double[]){11, -4}), INLAY_INT8, 0.5F, 1);
  tensor *feature =
      encode(add_constant(g, INLAY_INT8, SHAPE(2, 2), (double[]){2, 0, 1, 6}), INLAY_INT8, 1, 0);
  tensor *time = encode(add_constant(g, INLAY_INT16, SHAPE(2, 2), (double[]){300, 100, 0, 20}),
                        INLAY_INT16, 0.125F, 0);
  tensor *history = encode(add_state(g, SHAPE(1, 4)), INLAY_INT16, 0.25F, 0);
  tensor *y = encode(add_output(add_tensor(g, INLAY_INT8, SHAPE(1, 1)), NULL), INLAY_INT8, 4, -100);
  option_int(
      add_op(OP_SVDF, TENSORS(x, feature, time, add_ints(g, SHAPE(128)), history), TENSORS(y)), 0,
      2);
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  /* The features are 10 and -10, and the bias is 4. */
  y->values[0] = (10 * 12.5 - 10 * 2.5 + 4) / 4 - 100;
  expect_run(session, g);
  y->values[0] = round(y->values[0] + 10 * 37.5 / 4);
  expect_run(session, g);
}

TEST_MAIN(CASE(hybrids_round_their_inputs), CASE(integer_lstms_follow_the_real_numbers),
          CASE(integer_svdf), CASE(every_layout_and_option),
          CASE(byte_gates_follow_the_real_numbers), CASE(state_carries_from_run_to_run),
          CASE(a_plan_does_not_grow_with_the_sequence), CASE(faulty_cells_are_refused),
          CASE(basic_lstm), CASE(svdf_remembers_its_features))
