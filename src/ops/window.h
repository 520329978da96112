/* Ops that slide a window over float images, stored as [image, y, x, channel]. */
#ifndef INLAY_OPS_WINDOW_H
#define INLAY_OPS_WINDOW_H

#include "graph/builder.h"
#include "kernels/window.h"

/* One axis of a window. `before` and `after` are padding. */
typedef struct inlay_window {
  int64_t taps, stride, dilation, before, after;
  /* The padding follows the size, as inlay_pad_same() sets it. Attributes are compared as bytes,
   * so it is as wide as the rest. */
  int64_t is_same;
} inlay_window;

/* Sets the padding to what TensorFlow calls SAME, for an axis of this size. */
void inlay_pad_same(inlay_window *window, int64_t size);

/* Whether a window is valid, and then how many places it has on an axis of this size. */
bool inlay_expect_window(inlay_builder *b, const inlay_window *window);
int64_t inlay_window_positions(const inlay_window *w, int64_t size);

typedef struct inlay_window_attrs {
  inlay_range range;
  inlay_window axes[2];
  bool average;                 /* For a pool. */
  bool trains;                  /* For a conv, whose filter may then change at every step. */
  activation_params activation; /* For a conv or a depthwise, once its range is final. */
} inlay_window_attrs;

/* A product, whose filter is [output, y, x, input]. Fewer inputs than channels make groups. */
extern const inlay_op inlay_op_conv;
inlay_value *inlay_conv(inlay_builder *b, inlay_value *x, inlay_value *filter, inlay_value *bias,
                        const inlay_window *axes);

/* The filter is [1, y, x, output], with a whole number of outputs for each channel. */
extern const inlay_op inlay_op_depthwise;
inlay_value *inlay_depthwise(inlay_builder *b, inlay_value *x, inlay_value *filter,
                             inlay_value *bias, const inlay_window *axes);

/* The largest or the average of the part of each window that lies inside the image. */
extern const inlay_op inlay_op_pool;
inlay_value *inlay_pool_image(inlay_builder *b, inlay_value *x, const inlay_window *axes,
                              bool average);

/* For the ops themselves. Axis 0 is y. */
bool inlay_infer_window(inlay_builder *b, const inlay_node *node, inlay_form *output);
window_axis inlay_window_axis(const inlay_node *node, int axis);

/* Whether a conv is just a matmul of each pixel. */
bool inlay_is_pointwise(const inlay_node *conv);

/* Fills in all but the bands, and returns the packed filter, or no place on failure. */
struct inlay_place inlay_prepare_conv(inlay_planner *planner, const inlay_node *node,
                                      conv_params *p);
depthwise_params inlay_depthwise_params(const inlay_node *node);

#endif
