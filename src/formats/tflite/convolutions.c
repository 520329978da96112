/* Transposed convolutions, and those over volumes. */
#include "ops/convolutions.h"

#include "formats/tflite/rows.h"
#include "ops/movement.h"

/* A transposed convolution's inputs. */
enum { TRANSPOSED_SHAPE, TRANSPOSED_FILTER, TRANSPOSED_X, TRANSPOSED_BIAS };

/* The windows of a TRANSPOSE_CONV, and the shape of its result. */
static bool transposed_window(const tflite_op *op, inlay_window *axes, inlay_shape *shape) {
  enum { TRANSPOSED_STRIDE_Y = 2 };
  *shape = inlay_known_shape(op->site, TRANSPOSED_SHAPE);
  if (!inlay_expect_rank(op->b, op->in[TRANSPOSED_FILTER], 4, "filter") ||
      !inlay_expect_shape(op->b, shape->rank == 4, "the result's shape must have 4 axes"))
    return false;
  for (int axis = 0; axis < 2; axis++) {
    axes[axis] = (inlay_window){.taps = inlay_dim(op->in[TRANSPOSED_FILTER], axis + 1),
                                .stride = fb_int(op->options, TRANSPOSED_STRIDE_Y - axis),
                                .dilation = 1};
    inlay_tflite_pad_window(op, &axes[axis], shape->dim[axis + 1]);
  }
  return inlay_ok(op->b);
}

static inlay_value *transpose_conv(const tflite_op *op) {
  enum { TRANSPOSED_ACTIVATION = 3 };
  inlay_window axes[2];
  inlay_shape shape;
  if (!transposed_window(op, axes, &shape)) return &op->b->failed;
  if (inlay_tflite_has_integer_weights(op)) {
    inlay_quantized_product q =
        inlay_tflite_quantized_product(op, TRANSPOSED_X, TRANSPOSED_BIAS,
                                       inlay_tflite_activation_range(op, TRANSPOSED_ACTIVATION));
    q.asymmetric = true;
    return inlay_quantized_transposed_conv(op->b, q, axes, shape);
  }
  inlay_value *filter = inlay_transpose(op->b, op->in[TRANSPOSED_FILTER], (int64_t[]){1, 2, 0, 3});
  return inlay_tflite_activate(
      op, TRANSPOSED_ACTIVATION,
      inlay_transposed_conv(op->b, op->in[TRANSPOSED_X], filter,
                            inlay_optional_input(op->site, TRANSPOSED_BIAS), axes, shape));
}

static inlay_value *conv_3d(const tflite_op *op) {
  /* Strides and dilations are each stored in the order z, x, y. */
  enum { VOLUME_STRIDES = 1, VOLUME_ACTIVATION = 4, VOLUME_DILATIONS };
  static const int slots[] = {0, 2, 1};
  bool transposed = op->variant;
  inlay_value *filter = op->in[1], *bias = inlay_optional_input(op->site, 2 + transposed);
  inlay_shape shape =
      transposed ? inlay_known_shape(op->site, TRANSPOSED_SHAPE) : op->in[0]->form.shape;
  if (!inlay_expect_rank(op->b, filter, 5, "filter") ||
      !inlay_expect_shape(op->b, shape.rank == 5, "a volume must have 5 axes"))
    return &op->b->failed;
  inlay_window axes[3];
  for (int axis = 0; axis < 3; axis++) {
    axes[axis] = (inlay_window){
        .taps = inlay_dim(filter, axis),
        .stride = fb_int(op->options, VOLUME_STRIDES + slots[axis]),
        .dilation = inlay_fb_integer(op->options, VOLUME_DILATIONS + slots[axis], 4, 1)};
    inlay_tflite_pad_window(op, &axes[axis], shape.dim[axis + 1]);
  }
  return inlay_tflite_activate(
      op, VOLUME_ACTIVATION,
      transposed ? inlay_transposed_conv(op->b, op->in[TRANSPOSED_X], filter, bias, axes, shape)
                 : inlay_conv_3d(op->b, op->in[0], filter, bias, axes));
}

const tflite_row inlay_tflite_convolution_rows[] = {
    {"CONV_3D", conv_3d, false, 106, 2, 1, 1, 0},
    {"CONV_3D_TRANSPOSE", conv_3d, true, 106, 3, 1, 1, 0},
    {"TRANSPOSE_CONV", transpose_conv, 0, 49, 3, 1, 1, TFLITE_MOVES},
    {0},
};
