#include "ops/backward.h"
#include "ops/pointwise.h"
#include "ops/product.h"
#include "ops/separable.h"
#include "ops/window.h"
#include "ops/winograd.h"

static void conv_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_value *x = node->inputs[PRODUCT_X], *filter = node->inputs[PRODUCT_WEIGHTS];
  if (!inlay_expect_rank(b, filter, 4, "filter") || !inlay_infer_window(b, node, output)) return;
  int64_t channels = inlay_dim(x, 3), inputs = inlay_dim(filter, 3);
  if (!channels || !inputs || channels % inputs || inlay_dim(filter, 0) % (channels / inputs))
    inlay_refuse(b, INLAY_BAD_SHAPE, "the filter %s does not fit the image's %" PRId64 " channels",
                 inlay_shape_text(&filter->form.shape).text, channels);
  output->shape.dim[3] = inlay_dim(filter, 0);
  inlay_check_product(b, node, output);
}

static bool is_point(const window_axis *axis) {
  return axis->taps == 1 && axis->stride == 1 && axis->out == axis->size && !axis->pad;
}

bool inlay_is_pointwise(const inlay_node *conv) {
  const window_axis y = inlay_window_axis(conv, 0), x = inlay_window_axis(conv, 1);
  return is_point(&y) && is_point(&x) &&
         inlay_dim(conv->inputs[PRODUCT_X], 3) == inlay_dim(conv->inputs[PRODUCT_WEIGHTS], 3);
}

static bool needs_padding(const window_axis *axis) {
  return axis->pad || window_span(axis, axis->out) > axis->size;
}

static int64_t line_floats(const conv_params *p) {
  return (int64_t)(p->padded_width ? p->padded_width : p->x.size) * p->channels;
}

inlay_place inlay_prepare_conv(inlay_planner *planner, const inlay_node *node, conv_params *p) {
  const inlay_value *x = node->inputs[PRODUCT_X], *filter = node->inputs[PRODUCT_WEIGHTS];
  const int64_t inputs = inlay_dim(filter, 3);
  *p = (conv_params){.y = inlay_window_axis(node, 0),
                     .x = inlay_window_axis(node, 1),
                     .channels = inlay_dim(x, 3),
                     .groups = inlay_dim(x, 3) / inputs};
  bool padded = needs_padding(&p->y) || needs_padding(&p->x);
  int64_t width = padded ? window_span(&p->x, p->x.out) : p->x.size;
  if (!inlay_plan_fits(planner,
                       (double)width * p->channels * sizeof(float) * (double)window_span(&p->y, 1)))
    return INLAY_NO_PLACE;
  p->padded_width = padded ? width : 0;

  inlay_target target = inlay_plan_target(planner);
  int64_t depth = inlay_shape_span(&filter->form.shape, 1, 4),
          columns = inlay_dim(filter, 0) / p->groups;
  product_layout *g = &p->product;
  *g = inlay_product_layout(node, depth, columns, target.lanes, target.tile_vectors);
  g->activation = *inlay_activation_in(node->op, node->attrs);
  /* Where they can, the taps along x make one run. */
  bool joined = p->groups == 1 && p->x.dilation == 1;
  g->row_stride = p->x.stride * p->channels;
  g->run = joined ? p->x.taps * inputs : inputs;
  g->runs[0] = p->y.taps;
  g->runs[1] = joined ? 1 : p->x.taps;
  g->run_stride[0] = p->y.dilation * line_floats(p);
  g->run_stride[1] = p->x.dilation * p->channels;
  pack_params pack = {.panels = g->panels, .transposed = true, .bias_stride = columns};
  return inlay_pack_weights(planner, node, pack, p->groups);
}

static void lower_bands(inlay_planner *planner, const inlay_node *node) {
  conv_params p;
  const inlay_place packed = inlay_prepare_conv(planner, node, &p);
  if (!packed.bytes) return;
  const int64_t line_bytes = line_floats(&p) * (int64_t)sizeof(float);
  /* A band copies the rows that it shares with the next, so it should not be too thin. */
  int64_t fewest = p.padded_width && p.y.taps > p.y.stride ? 4 : 1;
  p.band_rows = inlay_product_block(&p.product, p.y.out, line_bytes * p.y.stride, fewest);
  p.bands = inlay_divide_up(p.y.out, p.band_rows);
  inlay_plan_product(
      planner, node, packed,
      (inlay_call){
          &inlay_kernel_conv, &p,
          inlay_dim(node->inputs[PRODUCT_X], 0) * p.bands * conv_band_items(&p),
          .scratch_bytes = p.padded_width ? window_span(&p.y, p.band_rows) * line_bytes : 0,
          .multiply_adds = (uint64_t)inlay_count(node->outputs[0]) * p.product.panels.depth});
}

static bool suits_winograd(inlay_planner *planner, const inlay_node *node,
                           const inlay_layer *layer) {
  const inlay_value *residual = node->inputs[PRODUCT_RESIDUAL];
  if (residual && inlay_count(residual) != inlay_count(node->outputs[0])) return false;
  /* Transforming a filter at every run pays only over a batch. */
  return node->inputs[PRODUCT_WEIGHTS]->data
             ? inlay_winograd_pays(inlay_plan_target(planner), layer)
             : ((const inlay_window_attrs *)node->attrs)->trains && inlay_winograd_trains(layer);
}

static void conv_lower(inlay_planner *planner, const inlay_node *node) {
  if (!inlay_count(node->outputs[0])) return;
  const inlay_value *x = node->inputs[PRODUCT_X];
  const inlay_layer layer = inlay_layer_of(node);
  if (inlay_absorbed(x) && x->producer->op == &inlay_op_depthwise) {
    inlay_lower_separable(planner, node);
  } else if (inlay_is_pointwise(node)) {
    if (!inlay_lower_pointwise(planner, node))
      inlay_lower_matmul(planner, node, (matmul_params){.rows = inlay_count(x) / inlay_dim(x, 3)},
                         inlay_dim(x, 3), false, true);
  } else if (suits_winograd(planner, node, &layer)) {
    inlay_lower_winograd(planner, node, &layer);
  } else {
    lower_bands(planner, node);
  }
}

const inlay_op inlay_op_conv = {.name = "conv",
                                .flags = INLAY_OP_CLAMPS | INLAY_OP_IS_PRODUCT,
                                .infer = conv_infer,
                                .lower = conv_lower,
                                .gradient = inlay_conv_gradient};

inlay_value *inlay_conv(inlay_builder *b, inlay_value *x, inlay_value *filter, inlay_value *bias,
                        const inlay_window *axes) {
  inlay_window_attrs attrs = {INLAY_UNBOUNDED, {axes[0], axes[1]}, .trains = b->trains};
  return INLAY_APPLY(b, inlay_op_conv, attrs, x, filter, bias, NULL, NULL);
}
