#include "ops/winograd.h"

#include "kernels/winograd.h"
#include "ops/product.h"

enum {
  FEWEST_PRODUCTS = 1 << 19,    /* A small layer gains too little to be worth the extra rounding. */
  MOST_FILTER_BYTES = 40 << 20, /* Once it is transformed. */
  BLOCK_TILES = 32,
  CACHED_FLOATS = 64 << 10,
  /* For training. */
  MOST_CHANNEL_PAIRS = 256 * 256,
  FEWEST_TRAINED_PRODUCTS = 4 << 20,
  FILTER_ITEMS = 16,
  MOST_BLOCKS = 32 /* In a chunk, so that a step can be cancelled promptly. */
};

static window_axis axis_of(const inlay_layer *layer, int axis, bool backward) {
  const inlay_window *w = &layer->axes[axis];
  const int64_t size = layer->image.dim[axis + 1], out = layer->result.dim[axis + 1];
  const int64_t dilation = w->taps > 1 ? w->dilation : 1;
  return backward
             ? (window_axis){out, size, w->taps, 1, dilation, (w->taps - 1) * dilation - w->before}
             : (window_axis){size, out, w->taps, 1, dilation, w->before};
}

static int64_t tiles_along(const window_axis *axis) {
  return inlay_divide_up(inlay_divide_up(axis->out, axis->dilation), winograd_results(axis->taps));
}

static int64_t points_of(const winograd_params *p) {
  return winograd_points(p->y.taps) * WINOGRAD_POINTS;
}

/* All but the block and what follows the sums. */
static winograd_params params_of(inlay_target target, const inlay_layer *layer, bool backward) {
  const int64_t inputs = (backward ? &layer->result : &layer->image)->dim[3];
  const int64_t outputs = (backward ? &layer->image : &layer->result)->dim[3];
  winograd_params p = {
      .product = inlay_plain_product(inputs, outputs, target.lanes, target.tile_vectors),
      .y = axis_of(layer, 0, backward),
      .x = axis_of(layer, 1, backward)};
  /* An image that is one column may as well be one row. */
  if (p.x.taps == 1 && p.x.size == 1 && p.x.out == 1 && !p.x.pad) {
    const window_axis column = p.y;
    p.y = p.x;
    p.x = column;
  }
  p.down = tiles_along(&p.y);
  p.across = tiles_along(&p.x);
  p.tiles = (int32_t)fmin(
      (double)layer->image.dim[0] * p.down * p.y.dilation * p.across * p.x.dilation, INT32_MAX);
  return p;
}

static uint64_t products_of(const inlay_layer *layer) {
  return (uint64_t)inlay_shape_count(&layer->result) * layer->axes[0].taps * layer->axes[1].taps *
         (uint64_t)layer->image.dim[3];
}

static double filter_bytes(const winograd_params *p) {
  return (double)points_of(p) * (double)packed_floats(&p->product.panels) * sizeof(float);
}

static bool applies(const inlay_layer *layer) {
  for (int axis = 0; axis < 2; axis++)
    if (layer->axes[axis].taps > WINOGRAD_MOST_TAPS || layer->axes[axis].stride != 1) return false;
  return layer->groups == 1 && !layer->depthwise && inlay_shape_count(&layer->image) &&
         products_of(layer) >= FEWEST_PRODUCTS;
}

/* Times are in multiply-adds of vectors. A large model's filters come from beyond the cache. */
static double time_of(inlay_target target, const winograd_params *p) {
  const double transform = 5, start_of_run = 4000.0 / target.lanes, bytes = 0.6 * target.lanes;
  const panel_layout *panels = &p->product.panels;
  const double inputs = (double)inlay_divide_up(panels->depth, target.lanes);
  const double outputs = (double)inlay_divide_up(panels->columns, target.lanes);
  const double ragged = panels->columns % target.lanes ? 2 : 1;
  const double point = panels->depth * outputs + transform * (inputs + ragged * outputs);
  return p->tiles * ((double)points_of(p) * point +
                     start_of_run / (double)inlay_min(p->across, BLOCK_TILES)) +
         filter_bytes(p) / bytes;
}

bool inlay_winograd_pays(inlay_target target, const inlay_layer *layer) {
  if (!applies(layer) || layer->image.dim[3] < target.lanes) return false;
  const winograd_params p = params_of(target, layer, false);
  const int64_t outputs = layer->result.dim[3];
  const int64_t padded =
      inlay_round_up(outputs, target.half_lanes ? target.half_lanes : target.lanes);
  const double direct =
      (double)products_of(layer) / (double)outputs * (double)padded / target.lanes;
  return p.x.taps > 1 && p.tiles < INT32_MAX && filter_bytes(&p) <= MOST_FILTER_BYTES &&
         time_of(target, &p) < 0.8 * direct;
}

static bool is_plain_3x3(const inlay_layer *layer) {
  for (int axis = 0; axis < 2; axis++)
    if (layer->axes[axis].taps != 3 || layer->axes[axis].dilation != 1) return false;
  return true;
}

bool inlay_winograd_trains(const inlay_layer *layer) {
  if (!is_plain_3x3(layer)) return false;
  const int64_t inputs = layer->image.dim[3], outputs = layer->result.dim[3];
  const int64_t height = layer->result.dim[1], width = layer->result.dim[2];
  const int64_t tiles = inlay_divide_up(height, 4) * inlay_divide_up(width, 4);
  return applies(layer) && inputs % WINOGRAD_CHANNELS == 0 && outputs % WINOGRAD_CHANNELS == 0 &&
         inputs * outputs <= MOST_CHANNEL_PAIRS && 2 * height * width > 16 * tiles &&
         layer->image.dim[0] * tiles >= BLOCK_TILES &&
         products_of(layer) >= FEWEST_TRAINED_PRODUCTS;
}

static size_t planes_bytes(const winograd_params *p, int64_t rows, int64_t columns) {
  return points_of(p) * winograd_plane(rows, columns) * sizeof(float);
}

static size_t lines_bytes(const winograd_params *p, int64_t channels) {
  return winograd_points(p->y.taps) * winograd_line(p, channels) * sizeof(float);
}

/* Even blocks, as many for each thread. Threads share the panels of a lone block if they can, since
 * each block goes through the whole filter. */
static int64_t block_of(const winograd_params *p, int threads) {
  int64_t blocks = inlay_divide_up(p->tiles, BLOCK_TILES);
  if (p->product.panels.panels < threads || blocks > 1)
    blocks = inlay_min(inlay_round_up(blocks, threads), inlay_divide_up(p->tiles, 4));
  return inlay_divide_up(p->tiles, blocks);
}

/* `operands` are the kernel's inputs, but with the filter as it is. */
static void lower(inlay_planner *planner, const inlay_node *node, const inlay_layer *layer,
                  bool backward, inlay_value *const *operands) {
  const inlay_target target = inlay_plan_target(planner);
  const inlay_range *range = node->attrs;
  winograd_params p = params_of(target, layer, backward);
  p.block = block_of(&p, target.threads);
  p.prefetches = is_plain_3x3(layer) && layer->image.dim[0] > 1 &&
                 inlay_shape_count(&layer->image) > CACHED_FLOATS;
  p.low = range->low;
  p.high = range->high;
  if (!backward) p.activation = *inlay_activation_in(node->op, node->attrs);

  inlay_place places[7];
  for (int i = 0; i < 6; i++) places[i] = inlay_place_of(planner, operands[i]);
  places[6] = inlay_place_of(planner, node->outputs[0]);
  const panel_layout *panels = &p.product.panels;
  const winograd_filter_params filter = {*panels, p.y.taps, p.x.taps, backward};
  places[1] = inlay_plan_derive(planner,
                                &(inlay_call){&inlay_kernel_winograd_filter, &filter,
                                              panels->panels, &places[1], .input_count = 1},
                                (size_t)filter_bytes(&p));
  const int64_t width = panel_start(panels, 1);
  inlay_plan_call(
      planner,
      &(inlay_call){&inlay_kernel_winograd, &p, inlay_divide_up(p.tiles, p.block) * panels->panels,
                    places, .input_count = 6, .output_count = 1, .in_place = 1u << 3,
                    .scratch_bytes = planes_bytes(&p, p.block, panels->depth) +
                                     planes_bytes(&p, p.block, width) +
                                     lines_bytes(&p, inlay_max(panels->depth, width)),
                    .multiply_adds = products_of(layer),
                    .remark = backward ? NULL : inlay_epilogue_remark(planner, node)});
}

void inlay_lower_winograd(inlay_planner *planner, const inlay_node *node,
                          const inlay_layer *layer) {
  inlay_value *const *in = node->inputs;
  lower(planner, node, layer, false,
        (inlay_value *[]){in[PRODUCT_X], in[PRODUCT_WEIGHTS], in[PRODUCT_BIAS],
                          in[PRODUCT_RESIDUAL], NULL, in[PRODUCT_WEIGHTS]});
}

void inlay_lower_winograd_back(inlay_planner *planner, const inlay_node *node,
                               const inlay_layer *layer) {
  inlay_value *const *in = node->inputs;
  lower(
      planner, node, layer, true,
      (inlay_value *[]){in[BACK_DY], in[BACK_FILTER], NULL, in[BACK_ADDEND], in[BACK_GATE], NULL});
}

static int64_t strips_of(const winograd_params *p) {
  return inlay_divide_up(p->product.panels.depth, WINOGRAD_STRIP) *
         inlay_divide_up(p->product.panels.columns, WINOGRAD_STRIP);
}

/* This kernel packs nothing, so any target will do. */
static winograd_params filter_params_of(const inlay_layer *layer) {
  winograd_params p = params_of(inlay_target_of(INLAY_ISA_PORTABLE), layer, false);
  p.block = BLOCK_TILES;
  const int64_t blocks = inlay_divide_up(p.tiles, p.block);
  p.chunk =
      inlay_min(inlay_divide_up(blocks, inlay_divide_up(FILTER_ITEMS, strips_of(&p))), MOST_BLOCKS);
  return p;
}

int64_t inlay_winograd_chunks(const inlay_layer *layer) {
  const winograd_params p = filter_params_of(layer);
  return inlay_divide_up(p.tiles, (int64_t)p.chunk * p.block);
}

void inlay_lower_winograd_filter_back(inlay_planner *planner, const inlay_node *node,
                                      const inlay_layer *layer) {
  const winograd_params p = filter_params_of(layer);
  const int64_t inputs = inlay_min(p.product.panels.depth, WINOGRAD_STRIP),
                outputs = inlay_min(p.product.panels.columns, WINOGRAD_STRIP);
  inlay_plan_node(
      planner, node,
      (inlay_call){&inlay_kernel_winograd_filter_back, &p,
                   inlay_winograd_chunks(layer) * strips_of(&p), .in_place = 1u << 2,
                   .scratch_bytes = planes_bytes(&p, p.block, inputs) +
                                    planes_bytes(&p, p.block, outputs) +
                                    planes_bytes(&p, outputs, inputs) + lines_bytes(&p, inputs),
                   .multiply_adds = products_of(layer)});
}
