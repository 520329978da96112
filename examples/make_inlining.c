/* Trains and writes inlining.tflite, a toy policy that decides whether to inline a call.
 *
 * It has the form of LLVM's policies: named counts, each put into buckets, then a small MLP. It
 * learns from the cost model below, not from a real compiler. `make example-model` runs this. */
#include <math.h>
#include <stdio.h>

#include "support/ops.h"

enum { SIZE, USERS, CALLS, CONSTANTS, FEATURES };
enum { HIDDEN = 16, BOUNDARIES = 48, TRAINING_STEPS = 400000, TEST_CALLS = 10000 };

static const struct feature {
  const char *name;
  double least, most;
} features[FEATURES] = {
    [SIZE] = {"callee_size", 1, 2000},
    [USERS] = {"callee_users", 1, 100},
    [CALLS] = {"call_count", 0, 100000},
    [CONSTANTS] = {"constant_arguments", 0, 6},
};

/* Inlining pays if the time saved outweighs the code added. The body of a callee with one user is
 * moved, not copied, and each constant argument lets a part of it fold away. */
static bool inlining_pays(const double counts[FEATURES]) {
  enum { CALL_SIZE = 6, CYCLES_PER_INSTRUCTION_ADDED = 40 };
  double body = counts[SIZE] / (1 + counts[CONSTANTS] / 2);
  double added = body - CALL_SIZE - counts[SIZE] / (counts[USERS] * counts[USERS]);
  double saved = counts[CALLS] * (CALL_SIZE + 2 * counts[CONSTANTS]);
  return saved > CYCLES_PER_INSTRUCTION_ADDED * added;
}

/* Counts span several orders of magnitude, so boundaries and samples are spread by ratio. */
static double count_at(const struct feature *f, double fraction) {
  return floor((f->least + 1) * pow((f->most + 1) / (f->least + 1), fraction)) - 1;
}

typedef struct network {
  float boundaries[FEATURES][BOUNDARIES];
  double hidden_weights[HIDDEN][FEATURES], hidden_bias[HIDDEN];
  double output_weights[HIDDEN], output_bias;
} network;

typedef struct example {
  double inputs[FEATURES], hidden[HIDDEN], probability;
  bool pays;
} example;

static example try_random_call(const network *net, model_builder *builder) {
  example e = {0};
  double counts[FEATURES], logit = net->output_bias;
  for (int i = 0; i < FEATURES; i++) {
    counts[i] = count_at(&features[i], random_real(builder, 0, 1));
    int bucket = 0;
    while (bucket < BOUNDARIES && net->boundaries[i][bucket] <= counts[i]) bucket++;
    e.inputs[i] = (double)bucket / BOUNDARIES;
  }
  for (int h = 0; h < HIDDEN; h++) {
    double sum = net->hidden_bias[h];
    for (int i = 0; i < FEATURES; i++) sum += net->hidden_weights[h][i] * e.inputs[i];
    e.hidden[h] = fmax(sum, 0);
    logit += net->output_weights[h] * e.hidden[h];
  }
  e.probability = 1 / (1 + exp(-logit));
  e.pays = inlining_pays(counts);
  return e;
}

/* One step of gradient descent on the cross-entropy. */
static void learn(network *net, const example *e, double rate) {
  double step = rate * (e->pays - e->probability);
  net->output_bias += step;
  for (int h = 0; h < HIDDEN; h++) {
    double hidden_step = e->hidden[h] > 0 ? step * net->output_weights[h] : 0;
    net->output_weights[h] += step * e->hidden[h];
    net->hidden_bias[h] += hidden_step;
    for (int i = 0; i < FEATURES; i++) net->hidden_weights[h][i] += hidden_step * e->inputs[i];
  }
}

static network train(model_builder *builder) {
  network net = {0};
  for (int i = 0; i < FEATURES; i++)
    for (int k = 0; k < BOUNDARIES; k++)
      net.boundaries[i][k] = (float)count_at(&features[i], (k + 1.0) / BOUNDARIES);
  for (int h = 0; h < HIDDEN; h++) {
    for (int i = 0; i < FEATURES; i++) net.hidden_weights[h][i] = random_real(builder, -1, 1);
    net.output_weights[h] = random_real(builder, -1, 1);
  }
  for (int step = 0; step < TRAINING_STEPS; step++) {
    example e = try_random_call(&net, builder);
    learn(&net, &e, 0.03 * (TRAINING_STEPS - step) / TRAINING_STEPS);
  }
  return net;
}

static double accuracy_of(const network *net, model_builder *builder) {
  int right = 0;
  for (int i = 0; i < TEST_CALLS; i++) {
    example e = try_random_call(net, builder);
    right += (e.probability > 0.5) == e.pays;
  }
  return (double)right / TEST_CALLS;
}

static tensor *layer(tensor *x, int width, const double *weights, const double *bias) {
  tensor *matrix = add_constant(x->graph, INLAY_FLOAT32, SHAPE(width, x->shape.at[1]), weights);
  return fully_connected(x, matrix, add_constant(x->graph, INLAY_FLOAT32, SHAPE(width), bias),
                         false);
}

static void write_graph(subgraph *g, const network *net) {
  tensor *columns[FEATURES];
  for (int i = 0; i < FEATURES; i++) {
    tensor *count = set_axis_free(add_input(g, features[i].name, INLAY_INT64, SHAPE(1)), 0);
    tensor *bucket = bucketize(count, net->boundaries[i], BOUNDARIES);
    columns[i] = with_scalar(OP_DIV, cast(bucket, INLAY_FLOAT32), BOUNDARIES);
  }
  tensor *x = pack((tensors){FEATURES, columns}, 1);
  x = activate(layer(x, HIDDEN, (const double *)net->hidden_weights, net->hidden_bias), ACT_RELU);
  tensor *logit = reshape(layer(x, 1, net->output_weights, &net->output_bias), SHAPE(-1));
  add_output(cast(with_scalar(OP_GREATER, logit, 0), INLAY_INT64), "inline");
  add_output(unary(OP_LOGISTIC, logit), "probability");
  add_signature(g, "serving_default");
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: make_inlining OUTPUT.tflite\n", stderr);
    return 2;
  }
  model_builder *builder = builder_create(1);
  network net = train(builder);
  double accuracy = accuracy_of(&net, builder);
  printf("The policy agrees with the cost model on %.1f%% of new calls.\n", 100 * accuracy);
  write_graph(add_subgraph(builder, "main"), &net);
  bool saved = accuracy > 0.95 && builder_save(builder, argv[1]);
  if (!saved) fprintf(stderr, "%s was not written\n", argv[1]);
  builder_free(builder);
  return saved ? 0 : 1;
}
