/* What matmul and convolution share. */
#include "ops/product.h"

enum { SMALL_WEIGHTS = 96 << 10, SMALL_BLOCK = 8 << 10, LARGE_BLOCK = 192 << 10 };

void inlay_check_product(inlay_builder *b, const inlay_node *node, const inlay_form *result) {
  static const char *const roles[] = {"input", "filter", "bias", "residual"};
  for (int i = 0; i < node->input_count && i < PRODUCT_LIMIT; i++)
    if (node->inputs[i]) inlay_expect_type(b, node->inputs[i], INLAY_FLOAT32, roles[i]);
  const inlay_value *bias = node->inputs[PRODUCT_BIAS];
  int64_t columns = result->shape.dim[result->shape.rank - 1];
  if (bias)
    inlay_expect_shape(b, inlay_count(bias) == columns,
                       "the bias has %" PRId64 " numbers, for %" PRId64 " outputs",
                       inlay_count(bias), columns);
}

product_layout inlay_product_layout(const inlay_node *node, int64_t depth, int64_t columns,
                                    int lanes, int most_vectors) {
  const inlay_range *range = node->attrs;
  const inlay_value *residual = node->inputs[PRODUCT_RESIDUAL];
  int64_t vectors = inlay_divide_up(columns, lanes),
          panels = inlay_divide_up(vectors, most_vectors);
  return (product_layout){
      .panels = {depth, columns, panels, vectors / panels, vectors % panels, lanes},
      .depth_stride = 1,
      .run = depth,
      .runs = {1, 1},
      .c_stride = inlay_dim(node->outputs[0], -1),
      .residual_columns = residual ? inlay_dim(residual, -1) : 0,
      .low = range->low,
      .high = range->high};
}

inlay_place inlay_pack_weights(inlay_planner *planner, const inlay_node *node, pack_params p,
                               int64_t matrices) {
  inlay_place inputs[] = {inlay_place_of(planner, node->inputs[PRODUCT_WEIGHTS]),
                          inlay_place_of(planner, node->inputs[PRODUCT_BIAS])};
  inlay_call call = {&inlay_kernel_pack, &p, matrices * p.panels.panels, inputs, .input_count = 2};
  return inlay_plan_derive(planner, &call, matrices * packed_floats(&p.panels) * sizeof(float));
}

void inlay_plan_product(inlay_planner *planner, const inlay_node *node, inlay_place packed,
                        inlay_call call) {
  const inlay_range *range = node->attrs;
  inlay_value *residual = node->inputs[PRODUCT_RESIDUAL];
  inlay_place places[] = {inlay_place_of(planner, node->inputs[PRODUCT_X]), packed,
                          inlay_place_of(planner, residual),
                          inlay_place_of(planner, node->inputs[PRODUCT_LIMIT]),
                          inlay_place_of(planner, node->outputs[0])};
  static const char *const remarks[] = {NULL, "+clamp", "+residual", "+residual+clamp"};
  call.remark = remarks[(range->low > -INFINITY || range->high < INFINITY) + (residual ? 2 : 0)];
  call.places = places;
  call.input_count = 4;
  call.output_count = 1;
  call.in_place = 1u << 2;
  inlay_plan_call(planner, &call);
}

int64_t inlay_product_block(const product_layout *layout, int64_t count, int64_t unit_bytes,
                            int64_t fewest) {
  int64_t weights = (int64_t)layout->panels.depth * layout->panels.columns * (int64_t)sizeof(float);
  int64_t most = (weights <= SMALL_WEIGHTS ? SMALL_BLOCK : LARGE_BLOCK) / unit_bytes;
  int64_t blocks = inlay_divide_up(count, inlay_max(most, 2 * fewest));
  return inlay_min(inlay_round_up(inlay_divide_up(count, blocks), fewest), count);
}
