/* A recurrence keeps nothing but its outputs. For its gradient, the steps are spelled out again in
 * ordinary ops, and those are differentiated. */
#include "ops/backward.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/recurrence.h"
#include "ops/reduce.h"

typedef struct {
  inlay_builder *b;
  inlay_value *const *in;
  recurrence_params p;
  inlay_value *output, *cells; /* From the last step, as [batch, features]. */
} unrolling;

/* One gate's share of a matrix, or of a vector of any shape, that has all of them. */
static inlay_value *share(const unrolling *u, inlay_value *all, int gate) {
  const int64_t width = (int64_t)u->p.cell.gates * u->p.cells;
  all = inlay_reshape(u->b, all, INLAY_SHAPE(inlay_count(all) / width, width));
  return inlay_slice(u->b, all, 1, (int64_t)gate * u->p.cells, u->p.cells);
}

static inlay_value *multiply_add(inlay_builder *b, inlay_value *x, inlay_value *y, inlay_value *z) {
  return inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, x, y), z);
}

static inlay_value *one_minus(inlay_builder *b, inlay_value *x) {
  return inlay_binary(b, FN_SUB, inlay_float(b, 1), x);
}

static inlay_value *activate(const unrolling *u, inlay_value *x) {
  const cell_settings *cell = &u->p.cell;
  return cell->tanh ? inlay_unary(u->b, FN_TANH, x)
                    : inlay_clamp(u->b, x, (inlay_range){cell->low, cell->high});
}

static inlay_value *gru_step(const unrolling *u, inlay_value *drive, inlay_value *sums) {
  inlay_builder *b = u->b;
  inlay_value *gates = inlay_unary(b, FN_LOGISTIC, inlay_binary(b, FN_ADD, drive, sums));
  inlay_value *keep = share(u, gates, GRU_KEEP), *reset = share(u, gates, GRU_RESET);
  inlay_value *update = share(u, sums, GRU_UPDATE);
  update = inlay_unary(b, FN_TANH, multiply_add(b, reset, update, share(u, drive, GRU_UPDATE)));
  inlay_value *kept = inlay_binary(b, FN_MUL, keep, u->output);
  return multiply_add(b, one_minus(b, keep), update, kept);
}

/* All but its activation. */
static inlay_value *lstm_gate(const unrolling *u, inlay_value *sums, int gate) {
  inlay_builder *b = u->b;
  inlay_value *x = share(u, sums, gate);
  if (u->in[RECURRENCE_PEEPHOLES] && gate != LSTM_UPDATE)
    x = multiply_add(b, share(u, u->in[RECURRENCE_PEEPHOLES], gate), u->cells, x);
  if (!u->in[RECURRENCE_NORM_SCALE]) return x;
  x = inlay_binary(b, FN_SUB, x, inlay_reduce(b, REDUCE_MEAN, x, 1u << 1));
  inlay_value *variance = inlay_reduce(b, REDUCE_MEAN, inlay_binary(b, FN_MUL, x, x), 1u << 1);
  x = inlay_binary(
      b, FN_MUL, x,
      inlay_unary(b, FN_RSQRT, inlay_binary(b, FN_ADD, variance, inlay_float(b, 1e-8f))));
  inlay_value *scale = share(u, u->in[RECURRENCE_NORM_SCALE], gate);
  return multiply_add(b, x, scale, share(u, u->in[RECURRENCE_NORM_OFFSET], gate));
}

static inlay_value *lstm_step(unrolling *u, inlay_value *sums) {
  inlay_builder *b = u->b;
  const cell_settings *cell = &u->p.cell;
  inlay_value *keep = inlay_unary(b, FN_LOGISTIC, lstm_gate(u, sums, LSTM_FORGET));
  inlay_value *take = cell->gates == LSTM_GATES
                          ? inlay_unary(b, FN_LOGISTIC, lstm_gate(u, sums, LSTM_INPUT))
                          : one_minus(b, keep);
  inlay_value *update = activate(u, lstm_gate(u, sums, LSTM_UPDATE));
  u->cells = inlay_clamp(b, multiply_add(b, take, update, inlay_binary(b, FN_MUL, keep, u->cells)),
                         (inlay_range){-cell->cell_limit, cell->cell_limit});
  inlay_value *shown = inlay_unary(b, FN_LOGISTIC, lstm_gate(u, sums, LSTM_OUTPUT));
  return inlay_binary(b, FN_MUL, shown, activate(u, u->cells));
}

static void add_step(unrolling *u, inlay_value *drive) {
  inlay_builder *b = u->b;
  const cell_settings *cell = &u->p.cell;
  inlay_value *weights = u->in[RECURRENCE_WEIGHTS];
  inlay_value *sums =
      u->p.diagonal ? inlay_binary(b, FN_MUL, inlay_tile(b, u->output, 1, cell->gates), weights)
                    : inlay_matmul(b, u->output, weights, u->in[RECURRENCE_BIAS], false, true);
  if (cell->kind != CELL_GRU) sums = inlay_binary(b, FN_ADD, sums, drive);
  u->output = cell->kind == CELL_GRU    ? gru_step(u, drive, sums)
              : cell->kind == CELL_LSTM ? lstm_step(u, sums)
                                        : activate(u, sums);
  if (u->in[RECURRENCE_PROJECTION])
    u->output = inlay_clamp(b,
                            inlay_matmul(b, u->output, u->in[RECURRENCE_PROJECTION],
                                         u->in[RECURRENCE_PROJECTION_BIAS], false, true),
                            (inlay_range){-cell->projection_limit, cell->projection_limit});
}

void inlay_recurrence_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  unrolling u = {b, node->inputs, inlay_recurrence_sizes(node), NULL, NULL};
  const int64_t steps = u.p.steps, batch = u.p.batch;
  if (u.p.cell.rounding != ROUNDING_NONE) inlay_refuse_gradient(b, "its weights are quantized");
  if (steps > INLAY_MAX_TRAINED_STEPS)
    inlay_refuse(b, INLAY_LIMIT,
                 "its %" PRId64 " steps are past training's limit of %d; use shorter sequences",
                 steps, INLAY_MAX_TRAINED_STEPS);
  inlay_value **sequence = inlay_scratch(b, steps, sizeof(void *));
  if (!sequence) return;
  const inlay_node *before = b->graph->last;
  u.output = inlay_reshape(b, u.in[RECURRENCE_FIRST_OUTPUT], INLAY_SHAPE(batch, u.p.outputs));
  if (u.p.cell.kind == CELL_LSTM)
    u.cells = inlay_reshape(b, u.in[RECURRENCE_FIRST_CELLS], INLAY_SHAPE(batch, u.p.cells));
  for (int64_t i = 0; i < steps && inlay_ok(b); i++) {
    int64_t at = u.p.cell.backward ? steps - 1 - i : i;
    add_step(&u, inlay_merge(b, inlay_slice(b, u.in[RECURRENCE_DRIVE], 0, at, 1), 0, 2));
    sequence[at] = u.output;
  }
  if (!inlay_ok(b)) return;
  inlay_value *outputs[] = {steps ? inlay_concat(b, sequence, (int)steps, 0) : NULL, u.cells};
  inlay_differentiate_instead(g, node, before, outputs);
}
