#include <math.h>

#include "support/ops.h"

/* A window placed over an NHWC image. */
typedef struct sweep {
  const tensor *image;
  int size[2], stride[2], dilation[2], before[2], steps[2];
} sweep;

static sweep sweep_over(const tensor *image, int height, int width, window w) {
  sweep s = {image, .size = {height, width}};
  for (int i = 0; i < 2; i++) {
    s.stride[i] = w.stride[i] ? w.stride[i] : 1;
    s.dilation[i] = w.dilation[i] ? w.dilation[i] : 1;
    int extent = image->shape.at[1 + i], span = (s.size[i] - 1) * s.dilation[i] + 1;
    s.steps[i] = (extent - (w.padding == PAD_SAME ? 1 : span) + s.stride[i]) / s.stride[i];
    int overhang = (s.steps[i] - 1) * s.stride[i] + span - extent;
    s.before[i] = overhang > 0 ? overhang / 2 : 0;
  }
  return s;
}

/* The channels of the pixel under one tap, for the output at `at`. NULL in the padding. */
static const double *pixel_under(const sweep *s, const ints *at, int tap) {
  const int32_t *shape = s->image->shape.at;
  int row = at->at[1] * s->stride[0] - s->before[0] + tap / s->size[1] * s->dilation[0];
  int column = at->at[2] * s->stride[1] - s->before[1] + tap % s->size[1] * s->dilation[1];
  if (row < 0 || row >= shape[1] || column < 0 || column >= shape[2]) return NULL;
  return &s->image->values[((at->at[0] * shape[1] + row) * shape[2] + column) * shape[3]];
}

static tensor *add_swept(const sweep *s, int channels) {
  ints shape = SHAPE(s->image->shape.at[0], s->steps[0], s->steps[1], channels);
  return add_tensor(s->image->graph, s->image->type, shape);
}

static void set_strides(operation *op, const sweep *s, padding mode) {
  option_byte(op, 0, mode);
  option_int(op, 1, s->stride[1]);
  option_int(op, 2, s->stride[0]);
}

tensor *conv(tensor *x, tensor *filter, tensor *bias, window w) {
  sweep s = sweep_over(x, filter->shape.at[1], filter->shape.at[2], w);
  int channels = filter->shape.at[0], depth = filter->shape.at[3], taps = s.size[0] * s.size[1];
  int per_group = channels / (x->shape.at[3] / depth);
  tensor *y = add_swept(&s, channels);
  operation *op = add_op(OP_CONV_2D, TENSORS(x, filter, bias), TENSORS(y));
  set_strides(op, &s, w.padding);
  option_int(op, 4, s.dilation[1]);
  option_int(op, 5, s.dilation[0]);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(y->shape, i);
    int channel = at.at[3], first = channel / per_group * depth;
    double sum = bias ? bias->values[channel] : 0;
    for (int tap = 0; tap < taps; tap++) {
      const double *pixel = pixel_under(&s, &at, tap);
      const double *weights = &filter->values[(channel * taps + tap) * depth];
      for (int k = 0; pixel && k < depth; k++) sum += pixel[first + k] * weights[k];
    }
    y->values[i] = as_stored(y->type, sum);
  }
  return y;
}

tensor *depthwise_conv(tensor *x, tensor *filter, tensor *bias, window w) {
  sweep s = sweep_over(x, filter->shape.at[1], filter->shape.at[2], w);
  int channels = filter->shape.at[3], multiplier = channels / x->shape.at[3];
  tensor *y = add_swept(&s, channels);
  operation *op = add_op(OP_DEPTHWISE_CONV_2D, TENSORS(x, filter, bias), TENSORS(y));
  set_strides(op, &s, w.padding);
  option_int(op, 3, multiplier);
  option_int(op, 5, s.dilation[1]);
  option_int(op, 6, s.dilation[0]);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(y->shape, i);
    int channel = at.at[3];
    double sum = bias ? bias->values[channel] : 0;
    for (int tap = 0; tap < s.size[0] * s.size[1]; tap++) {
      const double *pixel = pixel_under(&s, &at, tap);
      if (pixel) sum += pixel[channel / multiplier] * filter->values[tap * channels + channel];
    }
    y->values[i] = as_stored(y->type, sum);
  }
  return y;
}

tensor *pool(builtin code, tensor *x, int height, int width, window w) {
  sweep s = sweep_over(x, height, width, w);
  tensor *y = add_swept(&s, x->shape.at[3]);
  operation *op = add_op(code, TENSORS(x), TENSORS(y));
  set_strides(op, &s, w.padding);
  option_int(op, 3, width);
  option_int(op, 4, height);
  FOR_EACH_ELEMENT (i, y) {
    ints at = position_of(y->shape, i);
    double sum = 0, largest = -INFINITY, inside = 0;
    for (int tap = 0; tap < height * width; tap++) {
      const double *pixel = pixel_under(&s, &at, tap);
      if (!pixel) continue;
      sum += pixel[at.at[3]];
      largest = fmax(largest, pixel[at.at[3]]);
      inside++;
    }
    y->values[i] = as_stored(y->type, code == OP_MAX_POOL_2D ? largest : sum / inside);
  }
  return y;
}

tensor *fully_connected(tensor *x, tensor *weights, tensor *bias, bool keep_rank) {
  int width = weights->shape.at[0], depth = weights->shape.at[1];
  ints shape = keep_rank ? with_replaced(x->shape, x->shape.count - 1, width)
                         : SHAPE(element_count(x->shape) / depth, width);
  tensor *y = add_tensor(x->graph, x->type, shape);
  option_byte(add_op(OP_FULLY_CONNECTED, TENSORS(x, weights, bias), TENSORS(y)), 2, keep_rank);
  FOR_EACH_ELEMENT (i, y) {
    int row = i / width, column = i % width;
    double sum = bias ? bias->values[column] : 0;
    for (int k = 0; k < depth; k++)
      sum += x->values[row * depth + k] * weights->values[column * depth + k];
    y->values[i] = as_stored(y->type, sum);
  }
  return y;
}

static double matrix_value(const tensor *t, bool transposed, ints batch, int row, int column) {
  batch.at[batch.count - 2] = transposed ? column : row;
  batch.at[batch.count - 1] = transposed ? row : column;
  return value_at(t, batch);
}

tensor *batch_matmul(tensor *x, tensor *y, bool transpose_x, bool transpose_y) {
  const int32_t *a = &x->shape.at[x->shape.count - 2], *b = &y->shape.at[y->shape.count - 2];
  ints shape = broadcast_shapes(x->shape, y->shape);
  int rows = shape.count - 2, columns = shape.count - 1;
  shape.at[rows] = a[transpose_x];
  shape.at[columns] = b[!transpose_y];
  tensor *z = add_tensor(x->graph, x->type, shape);
  operation *op = add_op(OP_BATCH_MATMUL, TENSORS(x, y), TENSORS(z));
  option_byte(op, 0, transpose_x);
  option_byte(op, 1, transpose_y);
  FOR_EACH_ELEMENT (i, z) {
    ints at = position_of(shape, i);
    for (int k = 0; k < a[!transpose_x]; k++)
      z->values[i] += matrix_value(x, transpose_x, at, at.at[rows], k) *
                      matrix_value(y, transpose_y, at, k, at.at[columns]);
  }
  return set_values(z, z->values);
}

static int last_size(const tensor *t) { return t->shape.at[t->shape.count - 1]; }

tensor *conv_layer(tensor *x, int size, int channels, window w) {
  ints shape = SHAPE(channels, size, size, last_size(x));
  tensor *filter = add_weights(x->graph, shape, sqrt(3.0 / (size * size * last_size(x))));
  return conv(x, filter, add_weights(x->graph, SHAPE(channels), 0.5), w);
}

tensor *depthwise_layer(tensor *x, int size, window w) {
  tensor *filter = add_weights(x->graph, SHAPE(1, size, size, last_size(x)), sqrt(3) / size);
  return depthwise_conv(x, filter, add_weights(x->graph, SHAPE(last_size(x)), 0.5), w);
}

tensor *dense_layer(tensor *x, int width) {
  tensor *weights = add_weights(x->graph, SHAPE(width, last_size(x)), sqrt(3.0 / last_size(x)));
  return fully_connected(x, weights, add_weights(x->graph, SHAPE(width), 0.5), x->shape.count > 2);
}
