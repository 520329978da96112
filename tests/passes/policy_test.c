/* Policies: many small features, each with its own preprocessing, joined into one MLP.
 * Like steps on different features run as one, so more features must not mean more steps. */
#include <math.h>

#include "harness/harness.h"

/* A recipe makes one feature of `shape`, and returns it with one more axis, its columns. */
typedef tensor *recipe(subgraph *g, ints shape);

static double pick(subgraph *g, double low, double high) {
  return random_real(g->builder, low, high);
}

static tensor *counter(subgraph *g, ints shape) {
  return randomize(input_of(g, INLAY_INT64, shape, NULL), 0, 40);
}

static tensor *measure(subgraph *g, ints shape) { return randomize(floats(g, shape), 0, 40); }

enum { QUANTILES = 99 };

/* Quantiles of small counts repeat, and each feature has its own number of distinct ones. */
static tensor *quantile_of(tensor *x) {
  float boundaries[QUANTILES];
  double top = pick(x->graph, 1, 60);
  for (int i = 0; i < QUANTILES; i++)
    boundaries[i] = (float)floor(top * i * i / QUANTILES / QUANTILES);
  return bucketize(x, boundaries, QUANTILES);
}

/* As in LLVM's policies: the quantile, its root and its square. */
static tensor *buckets(subgraph *g, ints shape) {
  tensor *index = quantile_of(expand_dims(counter(g, shape), -1));
  tensor *x = with_scalar(OP_DIV, cast(index, INLAY_FLOAT32), QUANTILES);
  tensor *root = unary(OP_SQRT, x);
  return concat(TENSORS(x, root, binary(OP_MUL, x, x)), -1);
}

static tensor *roots(subgraph *g, ints shape) {
  tensor *x = unary(OP_SQRT, cast(counter(g, shape), INLAY_FLOAT32));
  return expand_dims(with_scalar(OP_MUL, x, pick(g, 0.1, 0.2)), -1);
}

static tensor *logs(subgraph *g, ints shape) {
  return unary(OP_LOG, with_scalar(OP_ADD, expand_dims(measure(g, shape), -1), pick(g, 1, 2)));
}

static tensor *clipped(subgraph *g, ints shape) {
  tensor *x = with_scalar(OP_MAXIMUM, floats(g, shape), pick(g, -0.8, 0));
  return reshape(with_scalar(OP_MINIMUM, x, pick(g, 0, 0.8)), with_inserted(shape, shape.count, 1));
}

static tensor *z_scores(subgraph *g, ints shape) {
  tensor *x = cast(expand_dims(counter(g, shape), -1), INLAY_FLOAT32);
  x = with_scalar(OP_SUB, x, pick(g, 10, 30));
  return with_scalar(OP_DIV, x, pick(g, 5, 15));
}

static tensor *embeddings(subgraph *g, ints shape) {
  tensor *table = add_weights(g, SHAPE(random_int(g->builder, 41, 50), 4), 1);
  return gather(table, counter(g, shape), 0, 0);
}

static tensor *embedded_buckets(subgraph *g, ints shape) {
  tensor *table = add_weights(g, SHAPE(QUANTILES + 1, 3), 1);
  return gather(table, quantile_of(measure(g, shape)), 0, 0);
}

static tensor *untouched(subgraph *g, ints shape) { return expand_dims(floats(g, shape), -1); }

enum { EMBEDDINGS = 5 };

static const struct {
  const char *name;
  recipe *make;
} recipes[] = {
    {"buckets", buckets},
    {"roots", roots},
    {"logs", logs},
    {"clipping", clipped},
    {"z-scores", z_scores},
    [EMBEDDINGS] = {"embeddings", embeddings},
    {"embedded buckets", embedded_buckets},
    {"untouched", untouched},
};

/* The features take turns with `kinds` recipes, from `first` on. */
static subgraph *policy(int first, int kinds, int features, ints shape) {
  subgraph *g = new_graph();
  tensors columns = {features, builder_allocate(g->builder, features, sizeof(tensor *))};
  for (int i = 0; i < features; i++) columns.at[i] = recipes[first + i % kinds].make(g, shape);
  tensor *y = activate(dense_layer(concat(columns, -1), 40), ACT_RELU);
  return add_output(dense_layer(activate(dense_layer(y, 20), ACT_RELU), 2), NULL)->graph;
}

static void check_steps_stay_level(const char *why, int first, int kinds) {
  const ints shapes[] = {SCALAR, SHAPE(1), SHAPE(1, 33)};
  for (int i = 0; i < COUNT(shapes); i++) {
    int few =
        check_graph(policy(first, kinds, 5 * kinds, shapes[i]), LONG_SUMS, "%s", why).step_count;
    int features = kinds == 1 ? 37 : 11 * kinds;
    int many =
        check_graph(policy(first, kinds, features, shapes[i]), LONG_SUMS, "%s", why).step_count;
    EXPECT(many <= few, "%s, rank %d: %d steps for %d features, but %d for %d", why,
           shapes[i].count, few, 5 * kinds, many, features);
  }
}

TEST(features_of_one_kind) {
  for (int i = 0; i < COUNT(recipes); i++) check_steps_stay_level(recipes[i].name, i, 1);
}

TEST(features_of_mixed_kinds) { check_steps_stay_level("mixed", 0, COUNT(recipes)); }

TEST(one_feature_of_each_kind) {
  for (int features = 1; features <= COUNT(recipes); features++)
    check_graph(policy(0, features, features, SHAPE(2, 3)), LONG_SUMS, "%d features", features);
}

static int steps_of_clipped_choice(inlay_type type, int low, int high) {
  tensor *y = arg_extreme(OP_ARG_MAX, floats(new_graph(), SHAPE(60, 3)), 1, type);
  y = with_scalar(OP_MAXIMUM, with_scalar(OP_MINIMUM, y, high), low);
  return check_graph(add_output(y, NULL)->graph, EXACT, "%d to %d", low, high).step_count;
}

TEST(only_a_clip_that_can_change_a_decision_takes_a_step) {
  const inlay_type types[] = {INLAY_INT32, INLAY_INT64};
  for (int i = 0; i < COUNT(types); i++) {
    assert_int_equal(steps_of_clipped_choice(types[i], 0, 2), 1);
    assert_int_equal(steps_of_clipped_choice(types[i], -1, 9), 1);
    assert_int_equal(steps_of_clipped_choice(types[i], 1, 2), 2);
    assert_int_equal(steps_of_clipped_choice(types[i], 0, 1), 2);
  }
}

TEST(every_step_of_the_preprocessing_can_be_an_output) {
  for (int every = 1; every <= 7; every += 3) {
    subgraph *g = policy(0, COUNT(recipes), 3 * COUNT(recipes), SHAPE(1));
    for (int i = 0; i < g->op_count; i += every)
      add_output(g->tensors[g->ops[i]->outputs[0]], NULL);
    check_graph(g, LONG_SUMS, "one op in %d", every);
  }
}

/* Once the tables are joined, an index past the end of one must not land in the next. */
TEST(each_embedding_keeps_its_own_range) {
  subgraph *g = policy(EMBEDDINGS, 1, 6, SHAPE(1));
  for (int i = 0; i < g->input_count; i++) {
    const tensor *table = g->tensors[g->ops[i]->inputs[0]];
    expect_data_fault(g->inputs[i].tensor, i % 2 ? -1 : table->shape.at[0], "GATHER");
  }
}

TEST_MAIN(CASE(features_of_one_kind), CASE(features_of_mixed_kinds), CASE(one_feature_of_each_kind),
          CASE(only_a_clip_that_can_change_a_decision_takes_a_step),
          CASE(every_step_of_the_preprocessing_can_be_an_output),
          CASE(each_embedding_keeps_its_own_range))
