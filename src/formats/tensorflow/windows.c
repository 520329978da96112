/* Ops that slide a window over images or volumes. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "ops/convolutions.h"

/* A window for each axis after the first, in the order that has the channels last. */
typedef struct {
  inlay_window axes[INLAY_MAX_RANK];
} windows;

/* Where a list in the node's own layout has its numbers for windows.axes[i]. */
static int listed_at(const tf_op *op, int i, int rank) {
  return inlay_tf_channels_first(op->node) ? 1 + (i + 1) % (rank - 1) : i + 1;
}

/* An absent list leaves the numbers as they are. */
static void read_list(const tf_op *op, const char *name, int count, int64_t *numbers) {
  int given;
  const int64_t *items = inlay_tf_list(op->node, name, TF_INT, &given);
  if (given && inlay_expect_shape(op->b, given == count, "its %s has %d numbers, but needs %d",
                                  name, given, count))
    for (int i = 0; i < count; i++) numbers[i] = inlay_clip(items[i], -1, (int64_t)INT32_MAX + 1);
}

typedef struct {
  int64_t taps[INLAY_MAX_RANK], strides[INLAY_MAX_RANK], dilations[INLAY_MAX_RANK];
} window_lists;

static window_lists read_lists(const tf_op *op, int rank) {
  window_lists lists;
  for (int i = 0; i < INLAY_MAX_RANK; i++)
    lists.taps[i] = lists.strides[i] = lists.dilations[i] = 1;
  read_list(op, "ksize", rank, lists.taps);
  read_list(op, "strides", rank, lists.strides);
  read_list(op, "dilations", rank, lists.dilations);
  return lists;
}

/* `shape` has its channels last. A filter, if there is one, gives the taps. */
static bool make_windows(const tf_op *op, const inlay_shape *shape, const window_lists *lists,
                         const inlay_value *filter, windows *w) {
  int rank = op->variant;
  if (!inlay_expect_shape(op->b, shape->rank == rank, "the input is %s, but must have %d axes",
                          inlay_shape_text(shape).text, rank) ||
      (filter && !inlay_expect_rank(op->b, filter, rank, "filter")))
    return false;
  const char *padding = inlay_tf_string(op->node, "padding", "");
  int64_t margins[2 * INLAY_MAX_RANK] = {0};
  if (strcmp(padding, "EXPLICIT") == 0) read_list(op, "explicit_paddings", 2 * rank, margins);
  for (int i = 0; i < rank - 1; i++) {
    int64_t at = listed_at(op, i, rank);
    w->axes[i] = (inlay_window){filter && i < rank - 2 ? inlay_dim(filter, i) : lists->taps[at],
                                lists->strides[at],
                                lists->dilations[at],
                                margins[2 * at],
                                margins[2 * at + 1],
                                false};
    if (strcmp(padding, "SAME") == 0) inlay_pad_same(&w->axes[i], shape->dim[i + 1]);
    inlay_expect_window(op->b, &w->axes[i]);
  }
  return inlay_expect_shape(op->b, lists->taps[0] == 1 && lists->strides[0] == 1,
                            "its window cannot span the batch");
}

/* Puts the channels of input 0 last, and reads the windows for input 1. */
static bool begin_convolution(const tf_op *op, windows *w) {
  op->in[0] = inlay_tf_to_channels_last(op, op->in[0]);
  window_lists lists = read_lists(op, op->variant);
  return make_windows(op, &op->in[0]->form.shape, &lists, op->in[1], w);
}

static inlay_value *by_channel(const tf_op *op, const windows *w) {
  inlay_value *filter = inlay_expand(op->b, inlay_merge(op->b, op->in[1], 2, 4), 0);
  return inlay_tf_from_channels_last(op, inlay_depthwise(op->b, op->in[0], filter, NULL, w->axes));
}

static inlay_value *convolve(const tf_op *op) {
  inlay_builder *b = op->b;
  windows w;
  if (!begin_convolution(op, &w)) return &b->failed;
  if (op->variant == 5)
    return inlay_tf_from_channels_last(op, inlay_conv_3d(b, op->in[0], op->in[1], NULL, w.axes));
  /* A group for each channel. */
  int64_t channels = inlay_dim(op->in[0], 3);
  if (inlay_dim(op->in[1], 2) == 1 && channels > 1 && inlay_dim(op->in[1], 3) % channels == 0)
    return by_channel(op, &w);
  inlay_value *filter = inlay_transpose(b, op->in[1], (int64_t[]){3, 0, 1, 2});
  return inlay_tf_from_channels_last(op, inlay_conv(b, op->in[0], filter, NULL, w.axes));
}

static inlay_value *depthwise(const tf_op *op) {
  inlay_builder *b = op->b;
  windows w;
  if (!begin_convolution(op, &w) ||
      !inlay_expect_shape(b, inlay_dim(op->in[1], 2) == inlay_dim(op->in[0], 3),
                          "the filter %s does not fit the image's %" PRId64 " channels",
                          inlay_shape_text(&op->in[1]->form.shape).text, inlay_dim(op->in[0], 3)))
    return &b->failed;
  return by_channel(op, &w);
}

static inlay_value *transposed(const tf_op *op) {
  enum { SIZES, FILTER, X };
  int rank = op->variant;
  inlay_value *x = inlay_tf_to_channels_last(op, op->in[X]), *filter = op->in[FILTER];
  inlay_shape given = inlay_known_shape(op->site, SIZES), shape = given;
  if (!inlay_expect_rank(op->b, filter, rank, "filter")) return &op->b->failed;
  for (int i = 0; given.rank == rank && i < rank - 1; i++)
    shape.dim[i + 1] = given.dim[listed_at(op, i, rank)];
  if (given.rank == 2)
    shape = INLAY_SHAPE(inlay_dim(x, 0), given.dim[0], given.dim[1], inlay_dim(filter, 2));
  window_lists lists = read_lists(op, rank);
  windows w;
  if (!make_windows(op, &shape, &lists, filter, &w)) return &op->b->failed;
  return inlay_tf_from_channels_last(op,
                                     inlay_transposed_conv(op->b, x, filter, NULL, w.axes, shape));
}

static inlay_value *pool_along(inlay_builder *b, inlay_value *x, int axis, inlay_window window,
                               bool average) {
  if (!inlay_ok(b) || (window.taps == 1 && window.stride == 1)) return x;
  inlay_shape shape = x->form.shape;
  x = inlay_reshape(b, x,
                    INLAY_SHAPE(inlay_shape_span(&shape, 0, axis), shape.dim[axis], 1,
                                inlay_shape_span(&shape, axis + 1, shape.rank)));
  x = inlay_pool_image(b, x, (inlay_window[]){window, {1, 1, 1, 0, 0, false}}, average);
  shape.dim[axis] = inlay_dim(x, 1);
  return inlay_reshape(b, x, shape);
}

/* Pooling is separable: each plane is an image, and the other axes follow. */
static inlay_value *pool(const tf_op *op, bool average) {
  inlay_builder *b = op->b;
  int rank = op->variant, y = rank - 3;
  inlay_value *x = inlay_tf_to_channels_last(op, op->in[0]);
  window_lists lists = read_lists(op, rank);
  for (int i = 1; i < op->site->input_count; i++)
    inlay_known_integers(op->site, i, i == 1 ? lists.taps : lists.strides, rank);
  windows w;
  inlay_shape shape = x->form.shape;
  if (!make_windows(op, &shape, &lists, NULL, &w)) return &b->failed;
  x = inlay_pool_image(b, inlay_merge(b, x, 0, y), &w.axes[y - 1], average);
  for (int i = 0; i < 2; i++) shape.dim[y + i] = inlay_dim(x, 1 + i);
  x = inlay_reshape(b, x, shape);
  if (rank == 5) x = pool_along(b, x, 1, w.axes[0], average);
  return inlay_tf_from_channels_last(op, pool_along(b, x, rank - 1, w.axes[rank - 2], average));
}

static inlay_value *max_pool(const tf_op *op) { return pool(op, false); }
static inlay_value *average_pool(const tf_op *op) { return pool(op, true); }

static inlay_value *patches(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  window_lists lists = read_lists(op, 4);
  read_list(op, "ksizes", 4, lists.taps);
  read_list(op, "rates", 4, lists.dilations);
  windows w;
  if (!make_windows(op, &x->form.shape, &lists, NULL, &w)) return &b->failed;
  inlay_view view = {.shape = {6, {inlay_dim(x, 0), [5] = inlay_dim(x, 3)}}, .stride[5] = 1};
  inlay_padding padding = {0};
  for (int i = 0; i < 2; i++) {
    view.shape.dim[1 + i] = inlay_window_positions(&w.axes[i], inlay_dim(x, 1 + i));
    view.shape.dim[3 + i] = w.axes[i].taps;
    padding.before[1 + i] = w.axes[i].before;
    padding.after[1 + i] = w.axes[i].after;
  }
  x = inlay_pad(b, x, inlay_tf_like(b, x, 0), padding);
  inlay_view whole = inlay_whole_view(x);
  view.stride[0] = whole.stride[0];
  for (int i = 0; i < 2; i++) {
    view.stride[1 + i] = whole.stride[1 + i] * (view.shape.dim[1 + i] > 1 ? w.axes[i].stride : 0);
    view.stride[3 + i] = whole.stride[1 + i] * (w.axes[i].taps > 1 ? w.axes[i].dilation : 0);
  }
  return inlay_merge(b, inlay_add_view(b, x, view), 3, 6);
}

/* The variant is the rank. */
const tf_row inlay_tf_window_rows[] = {
    {"AvgPool", 1, "0", average_pool, .variant = 4, .flags = TF_IN_FLOAT32},
    {"AvgPool3D", 1, "0", average_pool, .variant = 5, .flags = TF_IN_FLOAT32},
    {"Conv2D", 2, "0", convolve, .variant = 4, .flags = TF_IN_FLOAT32},
    {"Conv2DBackpropInput", 3, "2", transposed, .variant = 4, .flags = TF_IN_FLOAT32},
    {"Conv3D", 2, "0", convolve, .variant = 5, .flags = TF_IN_FLOAT32},
    {"Conv3DBackpropInputV2", 3, "2", transposed, .variant = 5, .flags = TF_IN_FLOAT32},
    {"DepthwiseConv2dNative", 2, "0", depthwise, .variant = 4, .flags = TF_IN_FLOAT32},
    {"ExtractImagePatches", 1, "0", patches, .variant = 4},
    {"MaxPool", 1, "0", max_pool, .variant = 4, .flags = TF_IN_FLOAT32},
    {"MaxPool3D", 1, "0", max_pool, .variant = 5, .flags = TF_IN_FLOAT32},
    {"MaxPoolV2", 3, "0", max_pool, .variant = 4, .flags = TF_IN_FLOAT32},
    {0},
};
