#include "ops/winograd.h"

#include "kernels/winograd.h"
#include "ops/product.h"

enum {
  MOST_CHANNEL_PAIRS = 256 * 256, /* Beyond it, each block would stream the filter from memory. */
  FEWEST_PRODUCTS = 4 << 20, /* A small layer gains too little to be worth the extra rounding. */
  FILTER_ITEMS = 16,
  MOST_BLOCKS = 32 /* In a chunk, so that a step can be cancelled promptly. */
};

static winograd_params params_of(const inlay_layer *layer, bool backward, inlay_range range) {
  const int64_t *in = (backward ? &layer->result : &layer->image)->dim;
  const int64_t *out = (backward ? &layer->image : &layer->result)->dim;
  const int64_t top = layer->axes[0].before, left = layer->axes[1].before;
  winograd_params p = {in[1],
                       in[2],
                       in[3],
                       backward ? 2 - top : top,
                       backward ? 2 - left : left,
                       out[1],
                       out[2],
                       out[3],
                       inlay_divide_up(out[1], 4),
                       inlay_divide_up(out[2], 4),
                       .low = range.low,
                       .high = range.high};
  p.tiles = out[0] * p.down * p.across;
  return p;
}

static uint64_t products_of(const inlay_layer *layer) {
  return (uint64_t)inlay_shape_count(&layer->result) * 9 * (uint64_t)layer->image.dim[3];
}

bool inlay_winograd_suits(const inlay_layer *layer) {
  for (int axis = 0; axis < 2; axis++) {
    const inlay_window *w = &layer->axes[axis];
    if (w->taps != 3 || w->stride != 1 || w->dilation != 1) return false;
  }
  const winograd_params p = params_of(layer, false, INLAY_UNBOUNDED);
  const bool fills_tiles =
      2 * (int64_t)p.out_height * p.out_width > 16 * (int64_t)p.down * p.across;
  return layer->groups == 1 && !layer->depthwise && p.inputs % WINOGRAD_CHANNELS == 0 &&
         p.outputs % WINOGRAD_CHANNELS == 0 &&
         (int64_t)p.inputs * p.outputs <= MOST_CHANNEL_PAIRS && fills_tiles &&
         p.tiles >= WINOGRAD_BLOCK && products_of(layer) >= FEWEST_PRODUCTS;
}

static size_t planes_bytes(int64_t rows, int64_t columns) {
  return WINOGRAD_POINTS * winograd_plane(rows, columns) * sizeof(float);
}

/* `operands` are the kernel's inputs, but with the filter as it is. */
static void lower(inlay_planner *planner, const inlay_node *node, const inlay_layer *layer,
                  bool backward, inlay_value *const *operands) {
  const winograd_params p = params_of(layer, backward, *(const inlay_range *)node->attrs);
  inlay_place places[6];
  for (int i = 0; i < 5; i++) places[i] = inlay_place_of(planner, operands[i]);
  places[5] = inlay_place_of(planner, node->outputs[0]);
  const winograd_filter_params filter = {p.inputs, p.outputs, backward};
  places[1] =
      inlay_plan_derive(planner,
                        &(inlay_call){&inlay_kernel_winograd_filter, &filter,
                                      p.inputs / WINOGRAD_CHANNELS, &places[1], .input_count = 1},
                        planes_bytes(p.inputs, p.outputs));
  inlay_plan_call(
      planner, &(inlay_call){&inlay_kernel_winograd, &p, inlay_divide_up(p.tiles, WINOGRAD_BLOCK),
                             places, .input_count = 5, .output_count = 1, .in_place = 1u << 3,
                             .scratch_bytes =
                                 planes_bytes(WINOGRAD_BLOCK, p.inputs) +
                                 planes_bytes(WINOGRAD_BLOCK, inlay_min(p.outputs, WINOGRAD_STRIP)),
                             .multiply_adds = products_of(layer)});
}

void inlay_lower_winograd(inlay_planner *planner, const inlay_node *node,
                          const inlay_layer *layer) {
  inlay_value *const *in = node->inputs;
  lower(planner, node, layer, false,
        (inlay_value *[]){in[PRODUCT_X], in[PRODUCT_WEIGHTS], in[PRODUCT_BIAS],
                          in[PRODUCT_RESIDUAL], NULL});
}

void inlay_lower_winograd_back(inlay_planner *planner, const inlay_node *node,
                               const inlay_layer *layer) {
  inlay_value *const *in = node->inputs;
  lower(planner, node, layer, true,
        (inlay_value *[]){in[BACK_DY], in[BACK_FILTER], NULL, in[BACK_ADDEND], in[BACK_GATE]});
}

static int64_t strips_of(const winograd_params *p) {
  return inlay_divide_up(p->inputs, WINOGRAD_STRIP) * inlay_divide_up(p->outputs, WINOGRAD_STRIP);
}

static winograd_params filter_params_of(const inlay_layer *layer) {
  winograd_params p = params_of(layer, false, INLAY_UNBOUNDED);
  const int64_t blocks = inlay_divide_up(p.tiles, WINOGRAD_BLOCK);
  p.chunk =
      inlay_min(inlay_divide_up(blocks, inlay_divide_up(FILTER_ITEMS, strips_of(&p))), MOST_BLOCKS);
  return p;
}

int64_t inlay_winograd_chunks(const inlay_layer *layer) {
  const winograd_params p = filter_params_of(layer);
  return inlay_divide_up(p.tiles, (int64_t)p.chunk * WINOGRAD_BLOCK);
}

void inlay_lower_winograd_filter_back(inlay_planner *planner, const inlay_node *node,
                                      const inlay_layer *layer) {
  const winograd_params p = filter_params_of(layer);
  const int64_t inputs = inlay_min(p.inputs, WINOGRAD_STRIP),
                outputs = inlay_min(p.outputs, WINOGRAD_STRIP);
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_winograd_filter_back, &p,
                               inlay_winograd_chunks(layer) * strips_of(&p), .in_place = 1u << 2,
                               .scratch_bytes = planes_bytes(WINOGRAD_BLOCK, inputs) +
                                                planes_bytes(WINOGRAD_BLOCK, outputs) +
                                                planes_bytes(outputs, inputs),
                               .multiply_adds = products_of(layer)});
}
