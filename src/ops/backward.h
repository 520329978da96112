/* Ops that only gradients are made of, and the rules that are too long for their op's own file. */
#ifndef INLAY_OPS_BACKWARD_H
#define INLAY_OPS_BACKWARD_H

#include "ops/gradient.h"
#include "ops/window.h"

/* The gradient of what a clamp to `range` took, from that of the `result` that it gave. */
inlay_value *inlay_unclamp(inlay_builder *b, inlay_value *dy, inlay_value *result,
                           inlay_range range);

/* A product as that of its factors which are not zero, and the number which are. In this form one
 * factor can be divided out again. */
typedef struct inlay_factors {
  inlay_value *nonzero, *zeros;
} inlay_factors;
inlay_factors inlay_split_factors(inlay_builder *b, inlay_value *x);
inlay_value *inlay_other_factors(inlay_builder *b, inlay_factors all, inlay_factors own);

/* The gradient of a gather's table, which has `shape`, plus the addend unless that is NULL. */
inlay_value *inlay_ungather(inlay_builder *b, inlay_value *dy, inlay_value *indices,
                            inlay_value *addend, inlay_shape shape, int axis, int batch_rank);

/* The gradient of a convolution's image. Its attributes start with the range of its gate, and
 * conv_back_params has the meaning of its inputs. */
enum { BACK_DY, BACK_FILTER, BACK_ADDEND, BACK_GATE, BACK_INPUTS };
extern const inlay_op inlay_op_conv_back;

/* A convolution, or a dense layer as one of 1x1 pixels. */
typedef struct inlay_layer {
  inlay_window axes[2];
  inlay_shape image, result;
  int64_t groups;
  bool depthwise;
} inlay_layer;

inlay_layer inlay_layer_of(const inlay_node *node); /* A conv or a depthwise. */

/* These add to the gradients of a layer's operands, which may have any shapes of the right size. */
void inlay_add_image_gradient(inlay_builder *b, inlay_gradients *g, inlay_layer layer,
                              inlay_value *x, inlay_value *filter, inlay_value *dy);
void inlay_add_filter_gradient(inlay_builder *b, inlay_gradients *g, inlay_layer layer,
                               inlay_value *x, inlay_value *filter, inlay_value *bias,
                               inlay_value *dy);
void inlay_add_bias_gradient(inlay_builder *b, inlay_gradients *g, inlay_value *bias,
                             inlay_value *dy);

void inlay_map_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
void inlay_view_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
void inlay_scatter_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
void inlay_matmul_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
void inlay_conv_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
void inlay_recurrence_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);
void inlay_branch_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g);

#endif
