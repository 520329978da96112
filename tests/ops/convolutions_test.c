/* Transposed convolutions, and those over volumes. */
#include <math.h>

#include "harness/harness.h"

/* Lists run over z, y and x. `size` is that of the larger side: the plain convolution's input. */
typedef struct geometry {
  const char *why;
  padding padding;
  int size[3], taps[3], stride[3], dilation[3];
  int inputs, outputs;
} geometry;

static int span(const geometry *c, int axis) { return (c->taps[axis] - 1) * c->dilation[axis] + 1; }

static int places(const geometry *c, int axis) {
  int room = c->size[axis] - (c->padding == PAD_SAME ? 1 : span(c, axis));
  return room / c->stride[axis] + 1;
}

static ints larger_shape(const geometry *c, int channels) {
  return SHAPE(2, c->size[0], c->size[1], c->size[2], channels);
}

static ints smaller_shape(const geometry *c, int channels) {
  return SHAPE(2, places(c, 0), places(c, 1), places(c, 2), channels);
}

/* The element of the larger side that the filter's element at `tap` joins to `at`, or -1. */
static int joined_to(const geometry *c, ints at, ints tap, int channels) {
  for (int axis = 0; axis < 3; axis++) {
    int overhang = (places(c, axis) - 1) * c->stride[axis] + span(c, axis) - c->size[axis];
    int32_t *place = &at.at[axis + 1];
    *place = *place * c->stride[axis] + tap.at[axis] * c->dilation[axis] -
             (overhang > 0 ? overhang / 2 : 0);
    if (*place < 0 || *place >= c->size[axis]) return -1;
  }
  return index_of(larger_shape(c, channels), with_replaced(at, 4, tap.at[3]));
}

/* The filter is [z, y, x, channel of the larger side, channel of the smaller side]. */
static void work_out(const geometry *c, bool transposed, const tensor *x, const tensor *filter,
                     const tensor *bias, tensor *y) {
  ints smaller = smaller_shape(c, filter->shape.at[4]);
  FOR_EACH_ELEMENT (i, y) y->values[i] = bias ? bias->values[i % c->outputs] : 0;
  for (int i = 0; i < element_count(smaller); i++) {
    ints at = position_of(smaller, i);
    for (int k = at.at[4]; k < element_count(filter->shape); k += smaller.at[4]) {
      int other = joined_to(c, at, position_of(filter->shape, k), filter->shape.at[3]);
      if (other >= 0)
        y->values[transposed ? other : i] += x->values[transposed ? i : other] * filter->values[k];
    }
  }
}

static tensor *volume_conv(const geometry *c, bool transposed, bool has_bias) {
  subgraph *g = new_graph();
  tensor *x = floats(g, (transposed ? smaller_shape : larger_shape)(c, c->inputs));
  tensor *y =
      add_tensor(g, INLAY_FLOAT32, (transposed ? larger_shape : smaller_shape)(c, c->outputs));
  tensor *filter =
      add_weights(g,
                  SHAPE(c->taps[0], c->taps[1], c->taps[2], transposed ? c->outputs : c->inputs,
                        transposed ? c->inputs : c->outputs),
                  0.5);
  tensor *bias = has_bias ? add_weights(g, SHAPE(c->outputs), 1) : NULL;
  operation *op = transposed ? add_op(OP_CONV_3D_TRANSPOSE,
                                      TENSORS(add_ints(g, y->shape), filter, x, bias), TENSORS(y))
                             : add_op(OP_CONV_3D, TENSORS(x, filter, bias), TENSORS(y));
  option_byte(op, 0, c->padding);
  for (int axis = 0; axis < 3; axis++) {
    option_int(op, 1 + (3 - axis) % 3, c->stride[axis]);
    option_int(op, 5 + (3 - axis) % 3, c->dilation[axis]);
  }
  work_out(c, transposed, x, filter, bias, y);
  return y;
}

/* With a RELU. It is worked out as a volume that is one deep. */
static tensor *image_transposed(const geometry *c, bool has_bias) {
  subgraph *g = new_graph();
  tensor *x = floats(g, with_removed(smaller_shape(c, c->inputs), 1));
  tensor *y = add_tensor(g, INLAY_FLOAT32, with_removed(larger_shape(c, c->outputs), 1));
  tensor *filter = add_weights(g, SHAPE(c->outputs, c->taps[1], c->taps[2], c->inputs), 0.5);
  tensor *bias = has_bias ? add_weights(g, SHAPE(c->outputs), 1) : NULL;
  operation *op =
      add_op(OP_TRANSPOSE_CONV, TENSORS(add_ints(g, y->shape), filter, x, bias), TENSORS(y));
  option_byte(op, 0, c->padding);
  option_int(op, 1, c->stride[2]);
  option_int(op, 2, c->stride[1]);
  option_byte(op, 3, ACT_RELU);
  tensor *turned =
      add_tensor(g, INLAY_FLOAT32, SHAPE(1, c->taps[1], c->taps[2], c->outputs, c->inputs));
  FOR_EACH_ELEMENT (i, turned) {
    ints at = position_of(turned->shape, i);
    turned->values[i] = value_at(filter, INTS(at.at[3], at.at[1], at.at[2], at.at[4]));
  }
  work_out(c, true, x, turned, bias, y);
  FOR_EACH_ELEMENT (i, y) y->values[i] = fmax(y->values[i], 0);
  return y;
}

static const geometry images[] = {
    {"doubling", PAD_SAME, {1, 8, 10}, {1, 3, 3}, {1, 2, 2}, {1, 1, 1}, 5, 19},
    {"an odd size", PAD_SAME, {1, 7, 5}, {1, 4, 4}, {1, 2, 2}, {1, 1, 1}, 3, 1},
    {"no overlap", PAD_VALID, {1, 6, 6}, {1, 2, 2}, {1, 2, 2}, {1, 1, 1}, 9, 8},
    {"no overlap, long rows", PAD_SAME, {1, 6, 34}, {1, 3, 2}, {1, 3, 2}, {1, 1, 1}, 9, 11},
    {"gaps between patches", PAD_VALID, {1, 9, 8}, {1, 2, 1}, {1, 3, 4}, {1, 1, 1}, 2, 3},
    {"no strides, padded", PAD_SAME, {1, 5, 6}, {1, 2, 3}, {1, 1, 1}, {1, 1, 1}, 4, 5},
    {"no strides", PAD_VALID, {1, 5, 6}, {1, 3, 2}, {1, 1, 1}, {1, 1, 1}, 4, 5},
    {"one pixel", PAD_VALID, {1, 4, 4}, {1, 4, 4}, {1, 9, 9}, {1, 1, 1}, 17, 3},
};

static const geometry volumes[] = {
    {"padded", PAD_SAME, {4, 5, 6}, {3, 2, 3}, {1, 1, 1}, {1, 1, 1}, 3, 5},
    {"each stride its own", PAD_SAME, {5, 7, 4}, {2, 3, 2}, {2, 3, 1}, {1, 1, 1}, 2, 9},
    {"each dilation its own", PAD_VALID, {6, 4, 8}, {2, 2, 2}, {2, 1, 2}, {2, 1, 3}, 4, 3},
    {"pointwise", PAD_VALID, {2, 3, 2}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, 7, 17},
};

TEST(transposed_images) {
  for (int i = 0; i < COUNT(images); i++)
    for (int has_bias = 0; has_bias < 2; has_bias++)
      CHECK(image_transposed(&images[i], has_bias), LONG_SUMS, "%s", images[i].why);
}

TEST(volumes_both_ways) {
  for (int i = 0; i < COUNT(volumes); i++)
    for (int transposed = 0; transposed < 2; transposed++)
      CHECK(volume_conv(&volumes[i], transposed, i % 2), LONG_SUMS, "%s%s", volumes[i].why,
            transposed ? ", transposed" : "");
}

TEST(a_result_that_cannot_be_is_refused) {
  static const struct {
    int axis, size;
    const char *mention;
  } cases[] = {{0, 3, "cannot give"}, {3, 18, "cannot give"}, {1, -8, "negative"}};
  for (int i = 0; i < COUNT(cases); i++) {
    subgraph *g = add_output(image_transposed(&images[0], true), NULL)->graph;
    g->tensors[g->ops[0]->inputs[0]]->values[cases[i].axis] = cases[i].size;
    expect_refusal(g, INLAY_BAD_SHAPE, cases[i].mention);
  }
}

TEST(a_stride_of_zero_is_refused) {
  for (int transposed = 0; transposed < 2; transposed++) {
    subgraph *g = add_output(volume_conv(&volumes[0], transposed, false), NULL)->graph;
    g->ops[0]->options[1].bits = 0;
    expect_refusal(g, INLAY_BAD_SHAPE, "stride");
  }
}

TEST_MAIN(CASE(transposed_images), CASE(volumes_both_ways),
          CASE(a_result_that_cannot_be_is_refused), CASE(a_stride_of_zero_is_refused))
