/* What matmul and convolution share. */
#include "ops/product.h"

#include <stdio.h>

#include "ops/map.h"
#include "ops/movement.h"
#include "ops/window.h"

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

activation_params *inlay_activation_in(const inlay_op *op, const void *attrs) {
  return op == &inlay_op_matmul ? &((inlay_matmul_attrs *)attrs)->activation
                                : &((inlay_window_attrs *)attrs)->activation;
}

const char *inlay_epilogue_remark(inlay_planner *planner, const inlay_node *node) {
  enum { ROOM = 40 };
  const inlay_range *range = node->attrs;
  int function = inlay_activation_in(node->op, node->attrs)->function;
  char *text = inlay_plan_scratch(planner, ROOM, 1);
  if (text)
    (void)snprintf(
        text, ROOM, "%s%s%s%s",
        node->input_count > PRODUCT_RESIDUAL && node->inputs[PRODUCT_RESIDUAL] ? "+residual" : "",
        range->low > -INFINITY || range->high < INFINITY ? "+clamp" : "", function ? "+" : "",
        function ? inlay_function_name(function) : "");
  return text;
}

bool inlay_is_finite_constant(const inlay_value *value) {
  enum { LANES = 16 };
  const float *numbers = value->data;
  if (!numbers) return false;
  const int64_t count = inlay_count(value);
  float zeros[LANES] = {0};
  for (int64_t i = 0; i + LANES <= count; i += LANES)
    for (int j = 0; j < LANES; j++) zeros[j] += numbers[i + j] * 0;
  for (int64_t i = count / LANES * LANES; i < count; i++) zeros[0] += numbers[i] * 0;
  for (int j = 1; j < LANES; j++) zeros[0] += zeros[j];
  return zeros[0] == 0;
}

bool inlay_is_rectified(inlay_value *x) {
  const inlay_node *node = inlay_before_reshapes(x)->producer;
  if (inlay_is_function(node, FN_CLAMP))
    return ((const inlay_map *)node->attrs)->steps[0].alpha == 0;
  return node && node->op->flags & INLAY_OP_CLAMPS && ((const inlay_range *)node->attrs)->low == 0;
}

product_layout inlay_plain_product(int64_t depth, int64_t columns, int lanes, int most_vectors) {
  int64_t vectors = inlay_divide_up(columns, lanes),
          panels = inlay_divide_up(vectors, most_vectors);
  return (product_layout){
      .panels = {depth, columns, panels, vectors / panels, vectors % panels, lanes},
      .row_stride = depth,
      .depth_stride = 1,
      .run = depth,
      .runs = {1, 1},
      .c_stride = columns,
      .low = -INFINITY,
      .high = INFINITY};
}

product_layout inlay_product_layout(const inlay_node *node, int64_t depth, int64_t columns,
                                    int lanes, int most_vectors) {
  const inlay_range *range = node->attrs;
  const inlay_value *residual = node->inputs[PRODUCT_RESIDUAL];
  product_layout layout = inlay_plain_product(depth, columns, lanes, most_vectors);
  layout.c_stride = inlay_dim(node->outputs[0], -1);
  layout.residual_columns = residual ? inlay_dim(residual, -1) : 0;
  layout.low = range->low;
  layout.high = range->high;
  return layout;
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
  inlay_value *residual = node->inputs[PRODUCT_RESIDUAL];
  inlay_place places[] = {inlay_place_of(planner, node->inputs[PRODUCT_X]), packed,
                          inlay_place_of(planner, residual),
                          inlay_place_of(planner, node->inputs[PRODUCT_LIMIT]),
                          inlay_place_of(planner, node->outputs[0])};
  call.remark = inlay_epilogue_remark(planner, node);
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
