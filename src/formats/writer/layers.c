/* Products, and nodes that slide a window. */
#include "formats/writer/emit.h"
#include "ops/convolutions.h"
#include "ops/product.h"
#include "ops/resize.h"

static draft_tensor *as_vector(draft *d, draft_tensor *x) {
  return x ? inlay_draft_reshape(d, x, INLAY_SHAPE(inlay_shape_count(&x->form.shape))) : NULL;
}

/* Adds the residual, and clamps. */
static draft_tensor *finish_product(const emit_site *site, draft_tensor *y) {
  draft_tensor *residual =
      site->node->input_count > PRODUCT_RESIDUAL ? site->in[PRODUCT_RESIDUAL] : NULL;
  if (residual) {
    int last = site->result.shape.rank - 1;
    inlay_padding zeros = {0};
    zeros.after[last] = site->result.shape.dim[last] - residual->form.shape.dim[last];
    y = inlay_emit_binary(site->d, "ADD", y, inlay_emit_pad(site->d, residual, NULL, &zeros));
  }
  return inlay_emit_clamp(site->d, y, *(const inlay_range *)site->node->attrs);
}

static draft_tensor *fully_connected(const emit_site *site, bool weights_transposed) {
  draft *d = site->d;
  draft_tensor *weights = site->in[PRODUCT_WEIGHTS];
  if (!weights_transposed && !weights->transposed)
    weights->transposed = inlay_emit_transpose(d, weights, (int64_t[]){1, 0});
  bool keeps_axes = site->result.shape.rank > 2;
  return inlay_draft_op(
      d,
      (draft_op){
          "FULLY_CONNECTED",
          DRAFT_INPUTS(site->in[PRODUCT_X], weights_transposed ? weights : weights->transposed,
                       as_vector(d, site->in[PRODUCT_BIAS])),
          .options = {[DENSE_KEEPS_AXES] = FB_BYTE(keeps_axes)}, .version = keeps_axes ? 5 : 1},
      site->result);
}

static draft_tensor *matmul(const emit_site *site) {
  draft *d = site->d;
  const inlay_matmul_attrs *attrs = site->node->attrs;
  draft_tensor *weights = site->in[PRODUCT_WEIGHTS], *bias = site->in[PRODUCT_BIAS];
  if (!inlay_shape_count(&weights->form.shape))
    return inlay_draft_refuse(d, "it multiplies by an empty matrix");
  if (weights->data && weights->form.shape.rank == 2 && !attrs->x_transposed)
    return finish_product(site, fully_connected(site, attrs->weights_transposed));
  draft_tensor *y = inlay_draft_op(
      d,
      (draft_op){"BATCH_MATMUL", DRAFT_INPUTS(site->in[PRODUCT_X], weights),
                 .options = {FB_BYTE(attrs->x_transposed), FB_BYTE(attrs->weights_transposed)}},
      site->result);
  return finish_product(site, bias ? inlay_emit_binary(d, "ADD", y, as_vector(d, bias)) : y);
}

/* With a stride, paddings that agree at one size may not at the next. */
static bool suits_all_sizes(const inlay_window *w, int padding) {
  return w->stride == 1 || (padding == PADDING_SAME ? w->is_same : !w->is_same && !w->after);
}

/* The padding that gives windows over `image` the places that they have in `places`, or -1. */
static int padding_of(const inlay_window *axes, const inlay_shape *image, const inlay_shape *places,
                      bool for_all_sizes) {
  for (int padding = PADDING_VALID; padding >= PADDING_SAME; padding--) {
    bool fits = true;
    for (int axis = 1; axis < image->rank - 1; axis++) {
      inlay_window w = axes[axis - 1];
      fits &= !for_all_sizes || suits_all_sizes(&w, padding);
      w.before = w.after = 0;
      if (padding == PADDING_SAME) inlay_pad_same(&w, image->dim[axis]);
      fits &= w.before == axes[axis - 1].before &&
              inlay_window_positions(&w, image->dim[axis]) == places->dim[axis];
    }
    if (fits) return padding;
  }
  return -1;
}

/* Fills in the options that all windows start with. Other padding becomes an op of its own. */
static void place_window(const emit_site *site, draft_op *op, draft_tensor *filler) {
  const inlay_window *axes = ((const inlay_window_attrs *)site->node->attrs)->axes;
  int padding =
      padding_of(axes, &op->inputs[0]->form.shape, &site->result.shape, site->d->is_one_of_several);
  if (padding < 0 && !filler) inlay_draft_refuse(site->d, "its padding is neither SAME nor VALID");
  if (padding < 0)
    op->inputs[0] = inlay_emit_pad(
        site->d, op->inputs[0], filler,
        &(inlay_padding){{0, axes[0].before, axes[1].before}, {0, axes[0].after, axes[1].after}});
  op->options[0] = FB_BYTE(padding < 0 ? PADDING_VALID : padding);
  op->options[1] = FB_INT(axes[1].stride);
  op->options[2] = FB_INT(axes[0].stride);
}

static draft_tensor *convolve(const emit_site *site) {
  enum { DEPTHWISE_MULTIPLIER = 3 };
  draft *d = site->d;
  const inlay_window *axes = ((const inlay_window_attrs *)site->node->attrs)->axes;
  bool depthwise = site->node->op == &inlay_op_depthwise;
  draft_tensor *x = site->in[PRODUCT_X], *filter = site->in[PRODUCT_WEIGHTS];
  draft_tensor *bias = as_vector(d, site->in[PRODUCT_BIAS]);
  int64_t channels = x->form.shape.dim[3], outputs = site->result.shape.dim[3];
  if (!inlay_shape_count(&filter->form.shape) || !channels)
    return inlay_draft_refuse(d, "its filter is empty");
  if (!bias) {
    bias = inlay_draft_constant(d, draft_form(INLAY_FLOAT32, INLAY_SHAPE(outputs)),
                                inlay_scratch(d->b, outputs, sizeof(float)));
    bias->name = inlay_draft_text(d, "%s/bias", d->label);
  }
  draft_op op = {depthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D", DRAFT_INPUTS(x, filter, bias)};
  place_window(site, &op, inlay_draft_number(d, INLAY_FLOAT32, 0));
  int after_activation = inlay_draft_builtin(op.name)->activation;
  op.options[after_activation] = FB_INT(axes[1].dilation);
  op.options[after_activation + 1] = FB_INT(axes[0].dilation);
  if (depthwise) op.options[DEPTHWISE_MULTIPLIER] = FB_INT(outputs / channels);
  if (depthwise && (axes[0].dilation > 1 || axes[1].dilation > 1)) op.version = 2;
  if (!depthwise && filter->form.shape.dim[3] != channels) op.version = 6;
  return finish_product(site, inlay_draft_op(d, op, site->result));
}

static draft_tensor *pool(const emit_site *site) {
  enum { POOL_WIDTH = 3, POOL_HEIGHT };
  draft *d = site->d;
  const inlay_window_attrs *attrs = site->node->attrs;
  if (attrs->axes[0].dilation > 1 || attrs->axes[1].dilation > 1)
    return inlay_draft_refuse(d, "it is a pool with dilation");
  draft_op op = {
      attrs->average ? "AVERAGE_POOL_2D" : "MAX_POOL_2D", DRAFT_INPUTS(site->in[0]),
      .options = {
          [POOL_WIDTH] = FB_INT(attrs->axes[1].taps), [POOL_HEIGHT] = FB_INT(attrs->axes[0].taps)}};
  place_window(site, &op,
               attrs->average ? NULL : inlay_draft_number(d, site->result.type, -INFINITY));
  return inlay_draft_op(d, op, site->result);
}

/* `op` has its inputs, with the filter as [taps..., output, input]. */
static draft_tensor *transposed_conv(const emit_site *site, draft_op op, const inlay_window *axes) {
  enum { VOLUME_DILATIONS = 5 };
  static const int volume_slots[] = {0, 2, 1}; /* They are stored as z, x, y. */
  if (site->result.shape.rank == 5) {
    op.name = "CONV_3D_TRANSPOSE";
    for (int axis = 0; axis < 3; axis++) {
      op.options[1 + volume_slots[axis]] = FB_INT(axes[axis].stride);
      op.options[VOLUME_DILATIONS + volume_slots[axis]] = FB_INT(axes[axis].dilation);
    }
    return inlay_draft_op(site->d, op, site->result);
  }
  if (axes[0].dilation > 1 || axes[1].dilation > 1)
    return inlay_draft_refuse(site->d, "it is a transposed convolution with dilation");
  op.inputs[1] = inlay_emit_transpose(site->d, op.inputs[1], (int64_t[]){2, 0, 1, 3});
  op.options[1] = FB_INT(axes[1].stride);
  op.options[2] = FB_INT(axes[0].stride);
  op.version = op.input_count > 3 ? 3 : 1;
  return inlay_draft_op(site->d, op, site->result);
}

/* With the matmul that made its patches, it is a transposed convolution. */
static draft_tensor *overlap(const emit_site *site) {
  draft *d = site->d;
  const overlap_attrs *attrs = site->node->attrs;
  const inlay_node *product = inlay_producer_if(site->node->inputs[0], &inlay_op_matmul);
  int rank = attrs->shape.rank;
  if (!product) return inlay_draft_refuse(d, "it is a transposed convolution of constants");
  draft_tensor *x = product->inputs[PRODUCT_X]->note, *bias = as_vector(d, site->in[1]);
  inlay_window axes[3] = {{0}};
  inlay_shape filter = INLAY_SHAPE(attrs->shape.dim[rank - 1], x->form.shape.dim[rank - 1]);
  for (int axis = 0; axis < rank - 2; axis++) {
    const window_axis *w = &attrs->axes[axis + 5 - rank];
    axes[axis] = (inlay_window){w->taps, w->stride, w->dilation, w->pad, 0, false};
    inlay_shape_insert(&filter, axis, w->taps);
  }
  int padding = padding_of(axes, &attrs->shape, &x->form.shape, false);
  if (padding < 0) return inlay_draft_refuse(d, "its padding is neither SAME nor VALID");
  draft_op op = {
      "TRANSPOSE_CONV",
      DRAFT_INPUTS(inlay_draft_ints(d, attrs->shape.dim, rank),
                   inlay_draft_reshape(d, product->inputs[PRODUCT_WEIGHTS]->note, filter), x, bias),
      .options = {FB_BYTE(padding)}};
  op.input_count -= !bias;
  return inlay_emit_clamp(d, transposed_conv(site, op, axes), attrs->range);
}

static draft_tensor *bilinear(const emit_site *site) {
  enum { ALIGNS_CORNERS = 2, HALF_PIXEL_CENTERS };
  if (site->result.type != INLAY_FLOAT32) return inlay_draft_refuse(site->d, "it is quantized");
  const inlay_resizing *resizing = site->node->attrs;
  return inlay_draft_op(
      site->d,
      (draft_op){"RESIZE_BILINEAR",
                 DRAFT_INPUTS(site->in[0], inlay_draft_ints(site->d, resizing->size, 2)),
                 .options = {[ALIGNS_CORNERS] = FB_BYTE(resizing->align_corners),
                             [HALF_PIXEL_CENTERS] = FB_BYTE(resizing->half_pixel_centers)},
                 .version = resizing->half_pixel_centers ? 3 : 1},
      site->result);
}

const emit_row inlay_emit_layer_rows[] = {
    {"bilinear", bilinear},
    {"conv", convolve},
    {"depthwise", convolve},
    {"matmul", matmul},
    {"overlap", overlap},
    {"pool", pool},
    {0},
};
