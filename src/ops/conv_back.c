/* The two backward products of a layer, and how their work is cut up. The cuts decide the order of
 * the sums, so they depend on shapes alone. */
#include "kernels/backward.h"
#include "ops/backward.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "ops/winograd.h"
#include "plan/planner.h"

enum {
  PATCH_BYTES = 24 << 10, /* Stays in the first cache. */
  FEWEST_PIXELS = 96,     /* Repays a pass over the filter. */
  CHUNK_PIXELS = 512,     /* Repays a sum over a copy of it. */
  CHUNKS_BYTES = 2 << 20,
  ITEM_PRODUCTS = 4 << 20,
  STRIP = 48 /* Whole vectors, and whole tiles. */
};

static window_axis axis_of(const inlay_layer *layer, int axis) {
  const inlay_window *w = &layer->axes[axis];
  int64_t size = layer->image.dim[axis + 1];
  /* No step past the padded image is ever taken, and a huge one would overflow once scaled. */
  return (window_axis){size,
                       layer->result.dim[axis + 1],
                       w->taps,
                       inlay_min(w->stride, size + w->before + w->after),
                       w->taps > 1 ? w->dilation : 1,
                       w->before};
}

static int64_t evenly(int64_t count, int64_t most) {
  return inlay_divide_up(count, inlay_divide_up(count, most));
}

/* Patches of whole rows, unless there is just one. */
static patch_grid cut_patches(const inlay_layer *layer, const inlay_shape *shape) {
  int64_t height = shape->dim[1], width = shape->dim[2];
  double floats =
      (double)inlay_shape_count(&layer->image) + (double)inlay_shape_count(&layer->result);
  double pixel_bytes = floats * sizeof(float) / (double)inlay_shape_span(shape, 0, 3);
  int64_t pixels = inlay_max((int64_t)(PATCH_BYTES / pixel_bytes), FEWEST_PIXELS);
  int64_t columns =
      height == 1 ? inlay_min(inlay_round_up(evenly(width, pixels), 24), width) : width;
  /* A patch copies the rows that it shares with the next, so it should not be too thin. */
  int64_t rows = evenly(height, inlay_max(pixels / columns, layer->axes[0].taps > 1 ? 4 : 1));
  return (patch_grid){rows, columns, inlay_divide_up(height, rows),
                      inlay_divide_up(width, columns)};
}

static int64_t filter_floats(const inlay_layer *layer) {
  return layer->axes[0].taps * layer->axes[1].taps * layer->result.dim[3] *
         (layer->depthwise ? 1 : layer->image.dim[3] / layer->groups);
}

static uint64_t products_of(const inlay_layer *layer) {
  return (uint64_t)filter_floats(layer) * (uint64_t)inlay_shape_span(&layer->result, 0, 3);
}

/* How many of `channels` an item takes, where the work is already in so many parts. */
static int64_t cut_strip(const inlay_layer *layer, int64_t channels, int64_t parts) {
  int64_t strips = (int64_t)(products_of(layer) / (uint64_t)parts / ITEM_PRODUCTS) + 1;
  if (layer->depthwise) return channels;
  return inlay_min(inlay_round_up(inlay_divide_up(channels, strips), STRIP), channels);
}

typedef struct {
  inlay_range range;
  inlay_layer layer;
  inlay_shape shape;
} image_attrs;

static void image_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  *output = (inlay_form){.type = INLAY_FLOAT32, .shape = ((const image_attrs *)node->attrs)->shape};
}

/* The most outputs whose windows touch `count` neighbouring inputs. */
static int64_t outputs_touching(const window_axis *axis, int64_t count) {
  return inlay_divide_up(count - 1 + window_span(axis, 1), axis->stride);
}

static void image_lower(inlay_planner *planner, const inlay_node *node) {
  const image_attrs *attrs = node->attrs;
  const inlay_layer *layer = &attrs->layer;
  if (inlay_winograd_trains(layer)) {
    inlay_lower_winograd_back(planner, node, layer);
    return;
  }
  conv_back_params p = {
      axis_of(layer, 0),       axis_of(layer, 1),        cut_patches(layer, &layer->image),
      layer->image.dim[3],     layer->result.dim[3],     layer->groups,
      .low = attrs->range.low, .high = attrs->range.high};
  int64_t patches = layer->image.dim[0] * p.grid.down * p.grid.across;
  p.strip = cut_strip(layer, p.channels / p.groups, patches);
  p.strips = inlay_divide_up(p.channels / p.groups, p.strip);
  double scratch = (double)inlay_min(outputs_touching(&p.y, p.grid.rows), p.y.out) *
                   (double)outputs_touching(&p.x, p.grid.columns) * p.outputs * sizeof(float);
  if (!inlay_plan_fits(planner, scratch)) return;
  inlay_plan_node(
      planner, node,
      (inlay_call){layer->depthwise ? &inlay_kernel_depthwise_back : &inlay_kernel_conv_back, &p,
                   patches * p.strips, .in_place = 1u << BACK_ADDEND,
                   .scratch_bytes = (size_t)scratch, .multiply_adds = products_of(layer),
                   .remark = node->inputs[BACK_GATE] ? "+gate" : NULL});
}

const inlay_op inlay_op_conv_back = {
    .name = "conv_back", .infer = image_infer, .lower = image_lower};

void inlay_add_image_gradient(inlay_builder *b, inlay_gradients *g, inlay_layer layer,
                              inlay_value *x, inlay_value *filter, inlay_value *dy) {
  if (!inlay_wants_gradient(g, x)) return;
  image_attrs attrs = {INLAY_UNBOUNDED, layer, x->form.shape};
  inlay_value *addend = inlay_take_gradient(g, x);
  inlay_add_gradient(g, x, INLAY_APPLY(b, inlay_op_conv_back, attrs, dy, filter, addend, NULL));
}

typedef struct {
  inlay_layer layer;
  filter_back_params p;
} filter_attrs;

static void filter_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  (void)b;
  const filter_attrs *attrs = node->attrs;
  int64_t chunks = inlay_winograd_trains(&attrs->layer)
                       ? inlay_winograd_chunks(&attrs->layer)
                       : inlay_divide_up(attrs->p.patches, attrs->p.chunk);
  outputs[0] = (inlay_form){.type = INLAY_FLOAT32,
                            .shape = INLAY_SHAPE(chunks, filter_floats(&attrs->layer))};
  outputs[1] = (inlay_form){.type = INLAY_FLOAT32, .shape = INLAY_SHAPE(chunks, attrs->p.outputs)};
}

static void filter_lower(inlay_planner *planner, const inlay_node *node) {
  const filter_attrs *attrs = node->attrs;
  if (inlay_winograd_trains(&attrs->layer)) {
    inlay_lower_winograd_filter_back(planner, node, &attrs->layer);
    return;
  }
  const filter_back_params *p = &attrs->p;
  double scratch = (double)inlay_min(window_span(&p->y, p->grid.rows), p->y.size) *
                   (double)window_span(&p->x, p->grid.columns) * p->channels * sizeof(float);
  if (!inlay_plan_fits(planner, scratch)) return;
  inlay_plan_node(
      planner, node,
      (inlay_call){
          attrs->layer.depthwise ? &inlay_kernel_depthwise_filter_back : &inlay_kernel_filter_back,
          p, inlay_dim(node->outputs[0], 0) * p->strips, .in_place = 1u << 2,
          .scratch_bytes = (size_t)scratch, .multiply_adds = products_of(&attrs->layer)});
}

static const inlay_op filter_op = {
    .name = "filter_back", .infer = filter_infer, .lower = filter_lower};

/* The share of the widest vectors that `count` floats fill. */
static double fill_of(int64_t count) { return (double)count / (double)inlay_round_up(count, 16); }

static filter_back_params cut_filter_work(const inlay_layer *layer) {
  filter_back_params p = {
      axis_of(layer, 0),   axis_of(layer, 1),    cut_patches(layer, &layer->result),
      layer->image.dim[3], layer->result.dim[3], .groups = layer->groups};
  p.patches = layer->result.dim[0] * p.grid.down * p.grid.across;
  int64_t chunks = inlay_min(inlay_shape_span(&layer->result, 0, 3) / CHUNK_PIXELS,
                             CHUNKS_BYTES / (filter_floats(layer) * (int64_t)sizeof(float)));
  p.chunk = inlay_divide_up(p.patches, inlay_max(chunks, 1));
  p.strip = cut_strip(layer, p.outputs / p.groups, inlay_divide_up(p.patches, p.chunk));
  p.strips = inlay_divide_up(p.outputs / p.groups, p.strip);
  int64_t run = (int64_t)p.channels * (p.x.dilation == 1 ? p.x.taps : 1);
  p.transposed = !layer->depthwise && p.groups == 1 && fill_of(p.outputs) > 1.2 * fill_of(run);
  return p;
}

void inlay_add_filter_gradient(inlay_builder *b, inlay_gradients *g, inlay_layer layer,
                               inlay_value *x, inlay_value *filter, inlay_value *bias,
                               inlay_value *dy) {
  if (!inlay_wants_gradient(g, filter) || !inlay_count(x) || !inlay_ok(b)) {
    inlay_add_bias_gradient(b, g, bias, dy);
    return;
  }
  filter_attrs attrs = {layer, cut_filter_work(&layer)};
  inlay_value *inputs[] = {x, dy, attrs.p.transposed ? NULL : inlay_take_gradient(g, filter)};
  inlay_value *chunks[2];
  inlay_add_node(b, &filter_op, inputs, INLAY_COUNT(inputs), &attrs, sizeof attrs, chunks, 2);
  inlay_value *sum = inlay_reduce(b, REDUCE_SUM, chunks[0], 1);
  if (attrs.p.transposed) {
    inlay_shape shape = INLAY_SHAPE(inlay_count(filter) / attrs.p.outputs, attrs.p.outputs);
    sum = inlay_transpose(b, inlay_reshape(b, sum, shape), (int64_t[]){1, 0});
  }
  inlay_add_gradient(g, filter, sum);
  inlay_add_bias_gradient(b, g, bias, chunks[1]);
}
