#include "ops/backward.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"

/* Blocks of rows are a multiple of this, which every tile height divides or nearly does. */
enum { BLOCK_ROWS = 24 };
enum { FEWEST_THREAD_ROWS = 12 };
/* To repay looking for the zeros in one row. */
enum { LEAST_SPARSE_DEPTH = 64, FEWEST_SPARSE_COLUMNS = 96 };

static inlay_shape batch_of(const inlay_value *matrix) {
  inlay_shape shape = matrix->form.shape;
  shape.rank -= 2;
  return shape;
}

bool inlay_matmul_shape(inlay_builder *b, const inlay_value *x, const inlay_value *weights,
                        bool x_transposed, bool weights_transposed, inlay_shape *shape) {
  inlay_shape x_batch = batch_of(x), weights_batch = batch_of(weights);
  if (x_batch.rank < 0 || weights_batch.rank < 0 ||
      inlay_dim(x, x_transposed ? -2 : -1) != inlay_dim(weights, weights_transposed ? -1 : -2) ||
      !inlay_shape_broadcast(&x_batch, &weights_batch, shape)) {
    inlay_refuse(b, INLAY_BAD_SHAPE, "cannot multiply %s%s by %s%s",
                 inlay_shape_text(&x->form.shape).text, x_transposed ? " transposed" : "",
                 inlay_shape_text(&weights->form.shape).text,
                 weights_transposed ? " transposed" : "");
    return false;
  }
  shape->dim[shape->rank++] = inlay_dim(x, x_transposed ? -1 : -2);
  shape->dim[shape->rank++] = inlay_dim(weights, weights_transposed ? -2 : -1);
  return true;
}

static void matmul_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_matmul_attrs *attrs = node->attrs;
  if (!inlay_matmul_shape(b, node->inputs[PRODUCT_X], node->inputs[PRODUCT_WEIGHTS],
                          attrs->x_transposed, attrs->weights_transposed, &output->shape))
    return;
  output->type = INLAY_FLOAT32;
  inlay_check_product(b, node, output);
}

static void lower_dot(inlay_planner *planner, const inlay_node *node, int64_t rows, dot_params p) {
  inlay_plan_call(planner,
                  &(inlay_call){&inlay_kernel_dot, &p, rows * p.columns,
                                INLAY_PLACES(inlay_place_of(planner, node->inputs[PRODUCT_X]),
                                             inlay_place_of(planner, node->inputs[PRODUCT_WEIGHTS]),
                                             inlay_place_of(planner, node->inputs[PRODUCT_BIAS]),
                                             inlay_place_of(planner, node->outputs[0])),
                                .multiply_adds = (uint64_t)rows * p.depth * p.columns});
}

/* Even blocks, as many for each thread, keep a row with one thread from layer to layer. */
static int64_t block_for_threads(int64_t rows, int64_t block, int64_t matrices, int threads) {
  int64_t parts = inlay_min(threads / matrices, rows / FEWEST_THREAD_ROWS);
  return parts > 1 ? inlay_divide_up(rows, inlay_round_up(inlay_divide_up(rows, block), parts))
                   : block;
}

/* Small weights stay in the cache. Few rows cannot hide the fetching, and many hide the wait. */
static int32_t steps_ahead(int64_t rows, int64_t depth, int64_t columns) {
  enum { FEWEST_ROWS = 16, FEWEST_WEIGHTS = 8192 };
  const bool pays = rows >= FEWEST_ROWS && rows <= 2 * depth && depth * columns >= FEWEST_WEIGHTS;
  return pays ? (int32_t)inlay_divide_up(depth, rows) : 0;
}

void inlay_lower_matmul(inlay_planner *planner, const inlay_node *node, matmul_params p,
                        int64_t depth, bool x_transposed, bool weights_transposed) {
  const inlay_value *weights = node->inputs[PRODUCT_WEIGHTS];
  inlay_target target = inlay_plan_target(planner);
  int64_t results = inlay_count(node->outputs[0]), columns = inlay_dim(node->outputs[0], -1);
  if (!results) return;
  const activation_params *activation = inlay_activation_in(node->op, node->attrs);
  bool activates = activation->function != 0;
  bool one_row = p.rows == 1 && !activates;
  bool sparse = one_row && !p.batch_rank && depth >= LEAST_SPARSE_DEPTH &&
                columns >= FEWEST_SPARSE_COLUMNS && inlay_is_rectified(node->inputs[PRODUCT_X]) &&
                inlay_is_finite_constant(weights);
  /* One row reads each weight once, so padding costs as much as weights do. */
  int half = sparse ? 0 : target.half_lanes;
  if (one_row && columns <= (int64_t)MATVEC_VECTORS * half && inlay_divide_up(columns, half) % 2)
    target.lanes = half;
  p.product = inlay_product_layout(node, depth, columns, target.lanes,
                                   one_row ? MATVEC_VECTORS : target.tile_vectors);
  p.product.activation = *activation;
  p.product.row_stride = x_transposed ? 1 : depth;
  p.product.depth_stride = x_transposed ? p.rows : 1;

  /* Dot products win where a panel would be mostly padding, or be packed to be used only once. */
  bool few_columns = columns * (inlay_divide_up(depth, target.lanes) + 6) <= depth;
  if (!p.batch_rank && (one_row || !x_transposed) && (weights_transposed || columns == 1) &&
      !node->inputs[PRODUCT_RESIDUAL] && !activates &&
      (few_columns || (one_row && !weights->data))) {
    lower_dot(planner, node, p.rows, (dot_params){depth, columns, p.product.low, p.product.high});
    return;
  }
  inlay_place packed = inlay_pack_weights(
      planner, node, (pack_params){.panels = p.product.panels, .transposed = weights_transposed},
      inlay_count(weights) / (depth * columns));
  p.block_rows =
      inlay_product_block(&p.product, p.rows, depth * (int64_t)sizeof(float), BLOCK_ROWS);
  p.block_rows =
      block_for_threads(p.rows, p.block_rows, results / (p.rows * columns), target.threads);
  p.blocks = inlay_divide_up(p.rows, p.block_rows);
  p.product.ahead = steps_ahead(p.block_rows, depth, columns);
  int64_t items = results / (p.rows * columns) * p.blocks * p.product.panels.panels;
  const inlay_kernel *kernel = sparse    ? &inlay_kernel_sparse_matvec
                               : one_row ? &inlay_kernel_matvec
                                         : &inlay_kernel_matmul;
  inlay_plan_product(
      planner, node, packed,
      (inlay_call){kernel, &p, items, .scratch_bytes = sparse ? depth * sizeof(int32_t) : 0,
                   .multiply_adds = (uint64_t)results * depth});
}

static void matmul_lower(inlay_planner *planner, const inlay_node *node) {
  const inlay_matmul_attrs *attrs = node->attrs;
  const inlay_value *x = node->inputs[PRODUCT_X];
  inlay_shape batch = batch_of(node->outputs[0]), x_batch = batch_of(x),
              weights_batch = batch_of(node->inputs[PRODUCT_WEIGHTS]);
  int64_t x_strides[INLAY_MAX_RANK], weights_strides[INLAY_MAX_RANK];
  inlay_broadcast_strides(&x_batch, batch.rank, x_strides);
  inlay_broadcast_strides(&weights_batch, batch.rank, weights_strides);
  inlay_merge_axes(&batch, (int64_t *[]){x_strides, weights_strides}, 2);

  matmul_params p = {.rows = inlay_dim(node->outputs[0], -2)};
  /* Neighbouring matrices that share their weights are just more rows. */
  int64_t joined = 1;
  if (batch.rank && !weights_strides[batch.rank - 1] && !attrs->x_transposed)
    joined = batch.dim[--batch.rank];
  if (!joined) return;
  p.rows *= joined;
  for (; p.batch_rank < batch.rank; p.batch_rank++) {
    p.batch[p.batch_rank] = batch.dim[p.batch_rank];
    p.a_batch_stride[p.batch_rank] = x_strides[p.batch_rank] / joined;
    p.weights_batch_stride[p.batch_rank] = weights_strides[p.batch_rank];
  }
  inlay_lower_matmul(planner, node, p, inlay_dim(x, attrs->x_transposed ? -2 : -1),
                     attrs->x_transposed, attrs->weights_transposed);
}

const inlay_op inlay_op_matmul = {.name = "matmul",
                                  .flags = INLAY_OP_CLAMPS | INLAY_OP_IS_PRODUCT,
                                  .infer = matmul_infer,
                                  .lower = matmul_lower,
                                  .gradient = inlay_matmul_gradient};

inlay_value *inlay_matmul(inlay_builder *b, inlay_value *x, inlay_value *weights, inlay_value *bias,
                          bool x_transposed, bool weights_transposed) {
  inlay_matmul_attrs attrs = {INLAY_UNBOUNDED, x_transposed, weights_transposed, {0}};
  inlay_value *inputs[PRODUCT_INPUTS] = {x, weights, bias};
  if (inlay_count(x) && inlay_count(weights))
    return inlay_apply(b, &inlay_op_matmul, inputs, PRODUCT_INPUTS, &attrs, sizeof attrs);
  /* With nothing to sum, the result is the bias. The kernels need not know of this case. */
  inlay_form form = {0};
  matmul_infer(b, &(inlay_node){.attrs = &attrs, .inputs = inputs, .input_count = PRODUCT_INPUTS},
               &form);
  return inlay_broadcast(
      b, bias ? inlay_reshape(b, bias, INLAY_SHAPE(inlay_count(bias))) : inlay_float(b, 0),
      form.shape);
}
