#include "ops/recurrence.h"

#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/product.h"

recurrence_params inlay_recurrence_sizes(const inlay_node *node) {
  const inlay_value *drive = node->inputs[RECURRENCE_DRIVE];
  const inlay_value *projection = node->inputs[RECURRENCE_PROJECTION];
  recurrence_params p = {.cell = *(const cell_settings *)node->attrs,
                         .steps = inlay_dim(drive, 0),
                         .batch = inlay_dim(drive, 1),
                         .diagonal = inlay_rank(node->inputs[RECURRENCE_WEIGHTS]) == 1};
  p.cells = inlay_dim(drive, 2) / p.cell.gates;
  p.outputs = projection ? inlay_dim(projection, 0) : p.cells;
  return p;
}

void inlay_infer_recurrence(inlay_builder *b, const inlay_node *node, const inlay_type *types,
                            inlay_form *outputs) {
  const inlay_value *projection = node->inputs[RECURRENCE_PROJECTION];
  if (!inlay_expect_rank(b, node->inputs[RECURRENCE_DRIVE], 3, "sequence") ||
      (projection && !inlay_expect_rank(b, projection, 2, "projection")))
    return;
  recurrence_params p = inlay_recurrence_sizes(node);
  int64_t width = inlay_dim(node->inputs[RECURRENCE_DRIVE], 2), batch = p.batch;
  inlay_expect_shape(b, p.cells && p.outputs && width % p.cell.gates == 0,
                     "its weights do not make %d gates and an output", p.cell.gates);
  inlay_expect_shape(b, !p.diagonal || p.cells == p.outputs,
                     "diagonal weights need as many outputs as cells");
  const struct {
    const char *role;
    int64_t count;
  } expected[RECURRENCE_INPUTS] = {
      [RECURRENCE_DRIVE] = {"sequence", p.steps * batch * width},
      [RECURRENCE_WEIGHTS] = {"recurrent matrix", p.diagonal ? width : width * p.outputs},
      [RECURRENCE_FIRST_OUTPUT] = {"output state", batch * p.outputs},
      [RECURRENCE_FIRST_CELLS] = {"cell state", batch * p.cells},
      [RECURRENCE_PEEPHOLES] = {"peephole", width},
      [RECURRENCE_NORM_SCALE] = {"layer norm", width},
      [RECURRENCE_NORM_OFFSET] = {"bias", width},
      [RECURRENCE_PROJECTION] = {"projection", (int64_t)p.outputs * p.cells},
      [RECURRENCE_BIAS] = {"recurrent bias", width},
      [RECURRENCE_PROJECTION_BIAS] = {"projection's bias", p.outputs}};
  for (int i = 0; i < RECURRENCE_INPUTS; i++)
    if (node->inputs[i] &&
        inlay_expect_type(b, node->inputs[i], types ? types[i] : INLAY_FLOAT32, expected[i].role))
      inlay_expect_shape(b, inlay_count(node->inputs[i]) == expected[i].count,
                         "the %s is %s, but %d cells and a batch of %d need %" PRId64 " numbers",
                         expected[i].role, inlay_shape_text(&node->inputs[i]->form.shape).text,
                         p.cells, p.batch, expected[i].count);
  outputs[0] = (inlay_form){.type = node->inputs[RECURRENCE_FIRST_OUTPUT]->form.type,
                            .shape = INLAY_SHAPE(p.steps, batch, p.outputs)};
  if (node->output_count > 1) outputs[1] = node->inputs[RECURRENCE_FIRST_CELLS]->form;
}

static void recurrence_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  inlay_infer_recurrence(b, node, NULL, outputs);
}

uint64_t inlay_recurrence_products(const inlay_node *node) {
  const inlay_value *projection = node->inputs[RECURRENCE_PROJECTION];
  uint64_t weights =
      inlay_count(node->inputs[RECURRENCE_WEIGHTS]) + (projection ? inlay_count(projection) : 0);
  return weights * inlay_shape_span(&node->outputs[0]->form.shape, 0, 2);
}

/* Packs a matrix as a matmul node of its own would. */
static inlay_place pack_matrix(inlay_planner *planner, const inlay_node *node, int matrix, int bias,
                               inlay_range range, int64_t columns, product_layout *layout) {
  inlay_value *inputs[PRODUCT_INPUTS] = {NULL, node->inputs[matrix], node->inputs[bias]};
  inlay_node product = {.attrs = &range, .inputs = inputs, .outputs = node->outputs};
  inlay_target target = inlay_plan_target(planner);
  int64_t depth = inlay_count(node->inputs[matrix]) / columns;
  *layout = inlay_product_layout(&product, depth, columns, target.lanes, target.tile_vectors);
  layout->row_stride = depth;
  layout->c_stride = columns;
  return inlay_pack_weights(planner, &product,
                            (pack_params){.panels = layout->panels, .transposed = true}, 1);
}

static void recurrence_lower(inlay_planner *planner, const inlay_node *node) {
  recurrence_params p = inlay_recurrence_sizes(node);
  inlay_place places[RECURRENCE_BUFFERS + 2] = {0};
  for (int i = 0; i < RECURRENCE_BUFFERS; i++) places[i] = inlay_place_of(planner, node->inputs[i]);
  for (int i = 0; i < node->output_count; i++)
    places[RECURRENCE_BUFFERS + i] = inlay_place_of(planner, node->outputs[i]);
  if (!p.diagonal)
    places[RECURRENCE_WEIGHTS] =
        pack_matrix(planner, node, RECURRENCE_WEIGHTS, RECURRENCE_BIAS, INLAY_UNBOUNDED,
                    (int64_t)p.cell.gates * p.cells, &p.gates);
  if (node->inputs[RECURRENCE_PROJECTION]) {
    inlay_range range = {-p.cell.projection_limit, p.cell.projection_limit};
    places[RECURRENCE_PROJECTION] =
        pack_matrix(planner, node, RECURRENCE_PROJECTION, RECURRENCE_PROJECTION_BIAS, range,
                    p.outputs, &p.projection);
  }
  int64_t chain = inlay_max(p.steps, 1);
  size_t floats = inlay_min(p.batch, RECURRENCE_ROWS) * recurrence_row_floats(&p);
  inlay_plan_call(
      planner,
      &(inlay_call){&inlay_kernel_recurrence, &p, inlay_divide_up(p.batch, RECURRENCE_ROWS) * chain,
                    places, RECURRENCE_BUFFERS, node->output_count,
                    .scratch_bytes = floats * sizeof(float),
                    .multiply_adds = inlay_recurrence_products(node), .chain = chain});
}

static const inlay_op recurrence_op = {.name = "recurrence",
                                       .infer = recurrence_infer,
                                       .lower = recurrence_lower,
                                       .gradient = inlay_recurrence_gradient};

inlay_recurrence inlay_add_recurrence(inlay_builder *b, const inlay_op *op,
                                      const cell_settings *attrs, size_t attrs_bytes,
                                      inlay_value *const *inputs) {
  inlay_value *outputs[2] = {NULL}, *last = inputs[RECURRENCE_FIRST_OUTPUT];
  inlay_add_node(b, op, inputs, RECURRENCE_INPUTS, attrs, attrs_bytes, outputs,
                 attrs->kind == CELL_LSTM ? 2 : 1);
  int64_t steps = inlay_ok(b) ? inlay_dim(outputs[0], 0) : 0;
  if (steps)
    last = inlay_reshape(b, inlay_slice(b, outputs[0], 0, attrs->backward ? 0 : steps - 1, 1),
                         last->form.shape);
  return (inlay_recurrence){outputs[0], last, outputs[1]};
}

inlay_recurrence inlay_recur(inlay_builder *b, cell_settings cell, inlay_value *const *inputs) {
  return inlay_add_recurrence(b, &recurrence_op, &cell, sizeof cell, inputs);
}
