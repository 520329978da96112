/* GATHER, ONE_HOT and BUCKETIZE. */
#include <math.h>

#include "harness/harness.h"

static tensor *indices_below(subgraph *g, inlay_type type, ints shape, int limit) {
  return randomize(input_of(g, type, shape, NULL), 0, limit - 1);
}

TEST(gather_shapes) {
  const struct {
    const char *why;
    ints table, indices;
    int axis, batch_axes;
  } cases[] = {
      {"elements", SHAPE(50), SHAPE(37), 0, 0},
      {"embeddings", SHAPE(20, 19), SHAPE(2, 3), 0, 0},
      {"one index", SHAPE(4, 5), SCALAR, 0, 0},
      {"a middle axis", SHAPE(2, 6, 3), SHAPE(4), 1, 0},
      {"the last axis", SHAPE(3, 7), SHAPE(2, 2), -1, 0},
      {"per batch", SHAPE(3, 7, 2), SHAPE(3, 4), 1, 1},
      {"per batch, a later axis", SHAPE(2, 3, 5), SHAPE(2, 4), 2, 1},
      {"no indices", SHAPE(4, 5), SHAPE(0), 0, 0},
  };
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT64, INLAY_INT8};
  for (int i = 0; i < COUNT(cases); i++)
    for (int variant = 0; variant < 3 * COUNT(types); variant++) {
      subgraph *g = new_graph();
      tensor *table = input_of(g, types[variant / 3], cases[i].table, NULL);
      int limit = table->shape.at[from_end(cases[i].axis, table->shape.count)];
      tensor *at =
          indices_below(g, variant % 2 ? INLAY_INT64 : INLAY_INT32, cases[i].indices, limit);
      if (variant % 3 == 1) table = add_constant(g, table->type, table->shape, table->values);
      if (variant % 3 == 2) at = add_constant(g, at->type, at->shape, at->values);
      CHECK(gather(table, at, cases[i].axis, cases[i].batch_axes), EXACT, "%s, variant %d",
            cases[i].why, variant);
    }
}

TEST(gather_out_of_range_is_an_error) {
  static const struct {
    inlay_type type;
    double index;
  } cases[] = {{INLAY_INT32, 10}, {INLAY_INT32, -1},     {INLAY_INT32, INT32_MIN},
               {INLAY_INT64, 10}, {INLAY_INT64, 0x1p32}, {INLAY_INT64, -0x1p63}};
  for (int i = 0; i < COUNT(cases); i++)
    for (int width = 1; width <= 8; width += 7) {
      subgraph *g = new_graph();
      tensor *indices = indices_below(g, cases[i].type, SHAPE(19), 10);
      add_output(gather(add_weights(g, SHAPE(10, width), 1), indices, 0, 0), NULL);
      expect_data_fault(indices, cases[i].index, "GATHER");
    }
}

TEST(one_hot_axes_and_types) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT32, INLAY_INT64, INLAY_BOOL};
  for (int t = 0; t < COUNT(types); t++)
    for (int axis = -1; axis <= 2; axis++) {
      subgraph *g = new_graph();
      /* An index out of range is no error here: its whole row is off. */
      tensor *indices = input_of(g, t % 2 ? INLAY_INT32 : INLAY_INT64, SHAPE(3, 5), NULL);
      randomize(indices, -2, 7);
      tensor *on = input_of(g, types[t], SCALAR, VALUES(5));
      tensor *y = one_hot(indices, 6, on, add_scalar(g, types[t], -(types[t] != INLAY_BOOL)), axis);
      CHECK(y, EXACT, "%s, axis %d", inlay_type_name(types[t]), axis);
    }
}

/* Whole numbers from -20 on, each of which repeats the one before with chance `repeats`. */
static const float *rising(model_builder *builder, int count, double repeats) {
  float *boundaries = builder_allocate(builder, count + 1, sizeof *boundaries);
  boundaries[0] = -20;
  for (int i = 1; i < count; i++)
    boundaries[i] = boundaries[i - 1] + (random_real(builder, 0, 1) < repeats ? 0.0F : 2.0F);
  return boundaries;
}

TEST(bucketize_sizes_and_repeats) {
  static const int counts[] = {0,  1,  2,  3,  7,  8,  9,   15,  16,
                               17, 31, 32, 33, 64, 65, 257, 999, 10000};
  static const double repeats[] = {0, 0.5, 0.98, 1};
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT32, INLAY_INT64};
  for (int i = 0; i < COUNT(counts); i++)
    for (int r = 0; r < COUNT(repeats); r++) {
      subgraph *g = new_graph();
      const float *boundaries = rising(g->builder, counts[i], repeats[r]);
      double top = boundaries[counts[i] ? counts[i] - 1 : 0];
      for (int t = 0; t < COUNT(types); t++) {
        /* Whole numbers, so that half of them lie on a boundary. */
        tensor *x = input_of(g, INLAY_INT32, SHAPE(2 + (i * 7 + r) % 50), NULL);
        randomize(x, -22, top + 2)->type = types[t];
        x->values[0] = -21;
        x->values[1] = top;
        add_output(bucketize(x, boundaries, counts[i]), NULL);
      }
      check_graph(g, EXACT, "%d boundaries, repeats %g", counts[i], repeats[r]);
    }
}

TEST(bucketize_edges) {
  static const float boundaries[] = {-INFINITY, -3e9F, -0.5F, 0, 0, 0.5F, 0x1p24F, 5e9F, INFINITY};
  for (int count = 1; count <= COUNT(boundaries); count++) {
    subgraph *g = new_graph();
    tensors inputs =
        TENSORS(input_of(g, INLAY_FLOAT32, SHAPE(7),
                         VALUES(NAN, INFINITY, -INFINITY, -0.0, -1e-40, 0.5, 3e38)),
                input_of(g, INLAY_FLOAT32, SCALAR, VALUES(NAN)),
                input_of(g, INLAY_INT32, SHAPE(5), VALUES(INT32_MIN, -1, 0, 0x1p24 - 1, INT32_MAX)),
                input_of(g, INLAY_INT64, SHAPE(5), VALUES(-0x1p63, -2e9, 0x1p32, 6e9, 0x1p62)));
    for (int i = 0; i < inputs.count; i++)
      add_output(bucketize(inputs.at[i], boundaries, count), NULL);
    check_graph(g, EXACT, "%d boundaries", count);
  }
}

TEST_MAIN(CASE(gather_shapes), CASE(gather_out_of_range_is_an_error), CASE(one_hot_axes_and_types),
          CASE(bucketize_sizes_and_repeats), CASE(bucketize_edges))
