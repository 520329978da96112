#include "harness/samples.h"

subgraph *small_mlp(int batch) {
  subgraph *g = new_graph();
  tensor *x = set_axis_free(add_input(g, "x", INLAY_FLOAT32, SHAPE(batch, 8)), 0);
  g->builder->random_state = 0;
  add_output(softmax(dense_layer(activate(dense_layer(x, 20), ACT_RELU), 3), 1), "scores");
  return g;
}

subgraph *mixed_model(void) {
  subgraph *g = new_graph();
  tensor *image = set_axis_free(add_input(g, "image", INLAY_FLOAT32, SHAPE(1, 4, 4, 2)), 0);
  tensor *count = add_input(g, "count", INLAY_INT64, SHAPE(1));
  tensor *y = pad(image, INTS(0, 1, 1, 0), INTS(0, 0, 0, 0), NULL);
  y = depthwise_layer(conv_layer(y, 2, 2, (window){.padding = PAD_VALID}), 2, (window){0});
  y = pool(OP_MAX_POOL_2D, binary(OP_ADD, y, image), 2, 2, (window){.stride = {2, 2}});
  y = reshape(reduce(OP_MEAN, transpose(y, INTS(0, 3, 1, 2)), INTS(2), false), SHAPE(-1, 4));
  y = strided_slice(y, (slicing){INTS(0, 3), INTS(0, 0), INTS(1, -1), .end_mask = 1});
  tensor *bucket = bucketize(count, (const float[]){1, 4, 4}, 3);
  tensor *embedded = gather(add_weights(g, SHAPE(4, 2), 1), bucket, 0, 0);
  y = add_output(softmax(dense_layer(concat(TENSORS(y, embedded), 1), 3), 1), "scores");
  add_output(arg_extreme(OP_ARG_MAX, y, 1, INLAY_INT64), "class");
  add_signature(g, "serving_default");
  return g;
}
