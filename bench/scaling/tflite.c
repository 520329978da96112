/* Families of .tflite files. Each has weights, so that it can be trained. */
#include "scaling.h"
#include "support/control.h"

enum { WIDTH = 4, OP_ADD_N = 106 };

static const char *numbered(const subgraph *g, const char *prefix, int number) {
  return builder_format(g->builder, "%s%d", prefix, number);
}

static tensor *input(subgraph *g, int number) {
  return set_axis_free(add_input(g, numbered(g, "x", number), INLAY_FLOAT32, SHAPE(1, WIDTH)), 0);
}

static tensor *start(subgraph *g) { return dense_layer(input(g, 0), WIDTH); }

static tensor *scaled(tensor *x) {
  return binary(OP_MUL, x, add_weights(x->graph, SHAPE(WIDTH), 1));
}

static tensors new_list(const subgraph *g, int count) {
  return (tensors){count, builder_allocate(g->builder, count, sizeof(tensor *))};
}

static tensor *like(const tensor *x) { return add_tensor(x->graph, x->type, x->shape); }

static tensors fan_out(subgraph *g, int count) {
  tensor *x = start(g);
  tensors parts = new_list(g, count);
  for (int i = 0; i < count; i++) parts.at[i] = scaled(x);
  return parts;
}

/* Unlike concat(), it leaves out the values, which would take too long. */
static tensor *side_by_side(tensors parts) {
  tensor *y = add_tensor(parts.at[0]->graph, INLAY_FLOAT32, SCALAR);
  y->shape = SHAPE(1, 0);
  for (int i = 0; i < parts.count; i++) y->shape.at[1] += parts.at[i]->shape.at[1];
  option_int(add_op(OP_CONCATENATION, parts, TENSORS(y)), 0, 1);
  return y;
}

static void elementwise(subgraph *g, int count) {
  tensor *x = start(g);
  for (int i = 0; i < count; i++) x = i % 2 ? unary(OP_TANH, x) : scaled(x);
  add_output(x, "y");
}

static void dense(subgraph *g, int count) {
  tensor *x = input(g, 0);
  for (int i = 0; i < count; i++) x = activate(dense_layer(x, WIDTH), ACT_RELU);
  add_output(x, "y");
}

static void shared_weights(subgraph *g, int count) {
  tensor *x = input(g, 0), *weights = add_weights(g, SHAPE(WIDTH, WIDTH), 0.5);
  for (int i = 0; i < count; i++) x = fully_connected(x, weights, NULL, false);
  add_output(x, "y");
}

static void convolutions(subgraph *g, int count) {
  tensor *x = set_axis_free(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 2, 2, WIDTH)), 0);
  for (int i = 0; i < count / 3; i++)
    x = binary(OP_ADD, x, conv_layer(depthwise_layer(x, 3, (window){0}), 1, WIDTH, (window){0}));
  add_output(x, "y");
}

static void reshapes(subgraph *g, int count) {
  tensor *x = start(g);
  for (int i = 0; i < count / 3; i++)
    x = reshape(transpose(reshape(x, SHAPE(-1, 2, 2)), INTS(0, 2, 1)), SHAPE(-1, WIDTH));
  add_output(x, "y");
}

static void wide_concatenation(subgraph *g, int count) {
  add_output(side_by_side(fan_out(g, count)), "y");
}

/* Each takes in the one before, of which it drops the first columns. */
static void chained_concatenations(subgraph *g, int count) {
  tensor *x = start(g);
  for (int i = 0; i < count / 3; i++)
    x = slice(concat(TENSORS(x, scaled(x)), 1), INTS(0, 1), INTS(-1, WIDTH));
  add_output(x, "y");
}

static void growing_concatenation(subgraph *g, int count) {
  tensor *x = start(g), *y = x;
  for (int i = 0; i < count / 2; i++) y = side_by_side(TENSORS(y, x = scaled(x)));
  add_output(y, "y");
}

static void wide_sum(subgraph *g, int count) {
  tensors parts = fan_out(g, count);
  add_op(OP_ADD_N, parts, TENSORS(add_output(like(parts.at[0]), "y")));
}

static void wide_split(subgraph *g, int count) {
  tensor *x = dense_layer(input(g, 0), count);
  tensors parts = new_list(g, count);
  for (int i = 0; i < count; i++) parts.at[i] = add_tensor(g, INLAY_FLOAT32, SHAPE(1, 1));
  option_int(add_op(OP_SPLIT, TENSORS(add_scalar(g, INLAY_INT32, 1), x), parts), 0, count);
  x = parts.at[0];
  for (int i = 1; i < count; i++) x = binary(OP_ADD, x, parts.at[i]);
  add_output(x, "y");
}

static void inputs(subgraph *g, int count) {
  tensor *x = start(g);
  for (int i = 1; i < count; i++) x = binary(OP_ADD, x, input(g, i));
  add_output(x, "y");
}

static void outputs(subgraph *g, int count) {
  tensors parts = fan_out(g, count);
  for (int i = 0; i < count; i++) add_output(parts.at[i], numbered(g, "y", i));
}

static void folding(subgraph *g, int count) {
  tensor *c = add_weights(g, SHAPE(WIDTH), 1);
  for (int i = 0; i < count; i++) c = scaled(c);
  add_output(binary(OP_ADD, start(g), c), "y");
}

/* As in a U-Net, each result of the first half lives until its twin in the second. */
static void long_lives(subgraph *g, int count) {
  tensor *x = input(g, 0);
  tensors skips = new_list(g, count / 2);
  for (int i = 0; i < skips.count; i++) x = skips.at[i] = dense_layer(x, WIDTH);
  for (int i = skips.count; i--;) x = binary(OP_ADD, x, skips.at[i]);
  add_output(x, "y");
}

static void variables(subgraph *g, int count) {
  subgraph *setup = add_subgraph(g->builder, "setup");
  option_int(add_op_to(g, OP_CALL_ONCE, NO_TENSORS, NO_TENSORS), 0, setup->index);
  tensor *x = start(g);
  for (int i = 0; i < count / 6; i++) {
    const char *name = numbered(g, "v", i);
    assign_variable(variable_handle(setup, name, SHAPE(WIDTH)),
                    add_weights(setup, SHAPE(WIDTH), 1));
    tensor *handle = variable_handle(g, name, SHAPE(WIDTH)), *value = read_variable(handle);
    x = binary(OP_ADD, x, value);
    assign_variable(handle, unary(OP_NEG, value));
  }
  add_output(x, "y");
}

static tensors negated(tensors x, const void *unused) {
  (void)unused;
  return kept(TENSORS(unary(OP_NEG, x.at[0])));
}

static void branches(subgraph *g, int count) {
  tensor *x = start(g), *flag = add_input(g, "flag", INLAY_BOOL, SCALAR);
  for (int i = 0; i < count / 3; i++) x = branch(flag, negated, negated, TENSORS(x), NULL).at[0];
  add_output(x, "y");
}

static tensors is_first_turn(tensors x, const void *unused) {
  (void)unused;
  return kept(TENSORS(with_scalar(OP_LESS, x.at[0], 1)));
}

static tensors turn(tensors x, const void *unused) {
  (void)unused;
  tensors next = kept(x);
  next.at[0] = with_scalar(OP_ADD, x.at[0], 1);
  for (int i = 1; i < x.count; i++) next.at[i] = unary(OP_NEG, x.at[i]);
  return next;
}

static void loops(subgraph *g, int count) {
  tensor *x = start(g), *zero = add_scalar(g, INLAY_INT32, 0);
  for (int i = 0; i < count / 4; i++) x = loop(is_first_turn, turn, TENSORS(zero, x), NULL).at[1];
  add_output(x, "y");
}

static void wide_loop(subgraph *g, int count) {
  tensors carried = fan_out(g, count / 2);
  carried.at[0] = add_scalar(g, INLAY_INT32, 0);
  carried = loop(is_first_turn, turn, carried, NULL);
  add_output(side_by_side((tensors){carried.count - 1, carried.at + 1}), "y");
}

/* Ten layers, with 1,000 bytes of weights for each of the count. */
static void weights(subgraph *g, int count) {
  enum { LAYERS = 10, NARROW = 25 };
  tensor *x = set_axis_free(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, NARROW)), 0);
  for (int i = 0; i < LAYERS; i++) {
    ints shape = i % 2 ? SHAPE(NARROW, count) : SHAPE(count, NARROW);
    x = unary(OP_TANH, fully_connected(x, add_weights(g, shape, 1), NULL, false));
  }
  add_output(x, "y");
}

const family tflite_families[] = {
    {"elementwise", elementwise, NULL},
    {"dense", dense, NULL},
    {"shared-weights", shared_weights, NULL},
    {"convolutions", convolutions, NULL},
    {"reshapes", reshapes, NULL},
    {"wide-concat", wide_concatenation, NULL},
    {"chained-concats", chained_concatenations, NULL},
    {"growing-concat", growing_concatenation, NULL},
    {"wide-sum", wide_sum, NULL},
    {"wide-split", wide_split, NULL},
    {"inputs", inputs, NULL},
    {"outputs", outputs, NULL},
    {"folding", folding, NULL},
    {"long-lives", long_lives, NULL},
    {"variables", variables, NULL},
    {"branches", branches, NULL},
    {"loops", loops, NULL},
    {"wide-loop", wide_loop, NULL},
    {"weights", weights, NULL},
    {0},
};
