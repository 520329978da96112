#include "ops/separable.h"

#include <stdio.h>

#include "kernels/separable.h"
#include "ops/product.h"
#include "ops/window.h"

/* A smaller image stays in the cache anyway. Each row goes through all the weights, so those must
 * stay there too, and the row must be long enough for full tiles. */
enum {
  LEAST_IMAGE_BYTES = 256 << 10,
  MOST_FILTER_BYTES = 96 << 10,
  MOST_RING_BYTES = 320 << 10,
  FEWEST_COLUMNS = 20,
  FEW_CHANNELS = 8 /* A wider window over more than these may do better by Winograd's method. */
};

static bool suits_rows(const inlay_node *conv) {
  const inlay_value *filter = conv->inputs[PRODUCT_WEIGHTS];
  return inlay_bytes(filter) <= MOST_FILTER_BYTES &&
         inlay_dim(conv->outputs[0], 2) >= FEWEST_COLUMNS && inlay_count(conv->outputs[0]) &&
         inlay_count(conv->inputs[PRODUCT_X]) &&
         inlay_dim(filter, 3) == inlay_dim(conv->inputs[PRODUCT_X], 3);
}

static int64_t ring_floats(const inlay_node *depthwise) {
  const window_axis y = inlay_window_axis(depthwise, 0);
  return window_span(&y, 1) * inlay_shape_span(&depthwise->inputs[PRODUCT_X]->form.shape, 2, 4);
}

static bool may_come_first(const inlay_node *conv, const inlay_node *depthwise) {
  return suits_rows(conv) && !conv->inputs[PRODUCT_RESIDUAL] &&
         !inlay_absorbed(conv->inputs[PRODUCT_X]) &&
         (inlay_is_pointwise(conv) || inlay_dim(conv->inputs[PRODUCT_X], 3) < FEW_CHANNELS) &&
         inlay_count(depthwise->outputs[0]) &&
         ring_floats(depthwise) <= MOST_RING_BYTES / (int64_t)sizeof(float);
}

static bool may_come_last(const inlay_node *conv, const inlay_node *depthwise) {
  return suits_rows(conv) && inlay_is_pointwise(conv) && inlay_count(depthwise->inputs[PRODUCT_X]);
}

void inlay_absorb_separable(const inlay_node *node) {
  const inlay_value *image = node->inputs[PRODUCT_X];
  const bool is_last = node->op == &inlay_op_conv;
  const inlay_node *before =
      inlay_sole_producer_if(image, is_last ? &inlay_op_depthwise : &inlay_op_conv);
  /* Once two go by rows, a third joins them at no cost. */
  if (before &&
      (inlay_bytes(image) >= LEAST_IMAGE_BYTES || inlay_absorbed(before->inputs[PRODUCT_X])))
    image->producer->absorbed =
        is_last ? may_come_last(node, before) : may_come_first(before, node);
}

static uint64_t products_of(const inlay_node *node) {
  const inlay_value *filter = node->inputs[PRODUCT_WEIGHTS], *y = node->outputs[0];
  return (uint64_t)(inlay_count(y) / inlay_dim(y, 3)) * (uint64_t)inlay_count(filter);
}

/* Puts `floats` at the end of the scratch, and returns their offset. */
static int32_t reserve(double *scratch, double floats) {
  const double offset = *scratch;
  *scratch += ceil(floats / 16) * 16;
  return (int32_t)fmin(offset, INT32_MAX);
}

void inlay_lower_separable(inlay_planner *planner, const inlay_node *node) {
  const inlay_node *last = node->op == &inlay_op_conv ? node : NULL;
  const inlay_node *depthwise = last ? last->inputs[PRODUCT_X]->producer : node;
  const inlay_node *first = inlay_absorbed(depthwise->inputs[PRODUCT_X]);
  separable_params p = {.depthwise = inlay_depthwise_params(depthwise), .chain = 1};
  p.rows = inlay_dim(node->outputs[0], 0) * p.depthwise.y.out;
  inlay_place places[] = {inlay_place_of(planner, (first ? first : depthwise)->inputs[PRODUCT_X]),
                          INLAY_NO_PLACE,
                          inlay_place_of(planner, depthwise->inputs[PRODUCT_WEIGHTS]),
                          inlay_place_of(planner, depthwise->inputs[PRODUCT_BIAS]),
                          INLAY_NO_PLACE,
                          inlay_place_of(planner, last ? last->inputs[PRODUCT_RESIDUAL] : NULL),
                          inlay_place_of(planner, node->outputs[0])};
  uint64_t products = products_of(depthwise);
  double scratch = 0;
  if (first) {
    places[1] = inlay_prepare_conv(planner, first, &p.first);
    products += products_of(first);
    /* A chain makes its first rows again, so there are as few as there can be. */
    p.chain = inlay_divide_up(p.rows, inlay_plan_target(planner).threads);
    reserve(&scratch, (double)ring_floats(depthwise));
    p.padded_offset = reserve(
        &scratch, (double)window_span(&p.first.y, 1) * p.first.padded_width * p.first.channels);
  }
  p.zeros_offset = reserve(&scratch, (double)depthwise_zeros(&p.depthwise));
  if (last) {
    conv_params pointwise = {0};
    places[4] = inlay_prepare_conv(planner, last, &pointwise);
    products += products_of(last);
    p.last = pointwise.product;
    p.line_offset = reserve(&scratch, (double)p.depthwise.x.out * p.depthwise.channels);
  }
  enum { ROOM = 80 };
  char *remark = inlay_plan_scratch(planner, ROOM, 1);
  const char *epilogue = inlay_epilogue_remark(planner, node);
  if (!inlay_plan_fits(planner, scratch * sizeof(float))) return;
  (void)snprintf(remark, ROOM, "%s%safter %s%s%s", epilogue, *epilogue ? " " : "",
                 first ? "conv" : "", first && last ? "," : "", last ? "depthwise" : "");
  inlay_plan_call(
      planner, &(inlay_call){&inlay_kernel_separable, &p, inlay_round_up(p.rows, p.chain), places,
                             .input_count = 6, .output_count = 1, .in_place = 1u << 5,
                             .chain = p.chain, .scratch_bytes = (size_t)scratch * sizeof(float),
                             .multiply_adds = products, .remark = remark});
}
