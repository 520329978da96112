/* Ops that read or write at positions that are data, or that find such positions. */
#include <float.h>
#include <math.h>

#include "harness/harness.h"
#include "support/examples.h"

TEST(gathering_by_coordinates) {
  static const inlay_type index_types[] = {INLAY_INT16, INLAY_INT32, INLAY_INT64};
  for (int i = 0; i < COUNT(index_types); i++) {
    subgraph *g = new_graph();
    tensor *x = counting(g, INLAY_FLOAT32, SHAPE(2, 3, 2));
    tensor *at = input_of(g, index_types[i], SHAPE(2, 1, 2), VALUES(1, 2, 0, 1));
    add_op(OP_GATHER_ND, TENSORS(x, at),
           TENSORS(expected(g, x->type, SHAPE(2, 1, 2), VALUES(11, 12, 3, 4))));
    add_op(OP_GATHER_ND, TENSORS(x, add_ints(g, INTS(1, 0, 1))),
           TENSORS(expected(g, x->type, SCALAR, VALUES(8))));
    check_graph(g, EXACT, "%s", inlay_type_name(at->type));
    expect_data_fault(at, 3, "out of range");
    expect_data_fault(at, -1, "out of range");
    add_op(OP_GATHER_ND, TENSORS(x, add_ints(g, INTS(0, 0, 0, 0))),
           TENSORS(expected(g, x->type, SCALAR, NULL)));
    expect_refusal(g, INLAY_BAD_SHAPE, "do not fit");
  }
}

TEST(scattering_adds_repeats) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT8, INLAY_INT64, INLAY_BOOL};
  for (int i = 0; i < COUNT(types); i++) {
    subgraph *g = new_graph();
    tensor *at = input_of(g, INLAY_INT32, SHAPE(3, 2), VALUES(1, 0, 0, 1, 1, 0));
    tensor *updates = input_of(g, types[i], SHAPE(3, 2), VALUES(1, 0, 3, 4, 5, 0));
    add_op(OP_SCATTER_ND, TENSORS(at, updates, add_ints(g, INTS(2, 2, 2))),
           TENSORS(expected(g, types[i], SHAPE(2, 2, 2), VALUES(0, 0, 3, 4, 6, 0, 0, 0))));
    check_graph(g, EXACT, "%s", inlay_type_name(types[i]));
    expect_data_fault(at, 2, "out of range");
    add_op(OP_SCATTER_ND, TENSORS(at, updates, add_ints(g, INTS(2, 2, 3))),
           TENSORS(expected(g, types[i], SCALAR, NULL)));
    expect_refusal(g, INLAY_BAD_SHAPE, "their indices need");
  }
}

TEST(sparse_to_dense_keeps_the_last_of_repeats) {
  subgraph *g = new_graph();
  tensor *at = input_of(g, INLAY_INT64, SHAPE(3), VALUES(2, 0, 2));
  tensor *size = add_ints(g, INTS(4)), *filler = add_scalar(g, INLAY_INT32, -1);
  add_op(OP_SPARSE_TO_DENSE, TENSORS(at, size, counting(g, INLAY_INT32, SHAPE(3)), filler),
         TENSORS(expected(g, INLAY_INT32, SHAPE(4), VALUES(2, -1, 3, -1))));
  add_op(OP_SPARSE_TO_DENSE, TENSORS(at, size, counting(g, INLAY_INT32, SCALAR), filler),
         TENSORS(expected(g, INLAY_INT32, SHAPE(4), VALUES(1, -1, 1, -1))));
  check_graph(g, EXACT, "a list of values, and one for all");
  expect_data_fault(at, -1, "out of range");
}

TEST(segments_drop_negative_ids_and_start_from_the_identity) {
  for (int real = 0; real < 2; real++) {
    inlay_type type = real ? INLAY_FLOAT32 : INLAY_INT32;
    double low = real ? -(double)FLT_MAX : INT32_MIN, high = real ? (double)FLT_MAX : INT32_MAX;
    const struct {
      builtin code;
      const double *values;
    } cases[] = {{OP_UNSORTED_SEGMENT_SUM, VALUES(7, 8, 0, 0, 6, 8)},
                 {OP_UNSORTED_SEGMENT_PROD, VALUES(7, 8, 1, 1, 5, 12)},
                 {OP_UNSORTED_SEGMENT_MAX, VALUES(7, 8, low, low, 5, 6)},
                 {OP_UNSORTED_SEGMENT_MIN, VALUES(7, 8, high, high, 1, 2)}};
    subgraph *g = new_graph();
    tensor *x = counting(g, type, SHAPE(2, 2, 2));
    tensor *ids = input_of(g, INLAY_INT32, SHAPE(2, 2), VALUES(2, -1, 2, 0));
    for (int i = 0; i < COUNT(cases); i++)
      add_op(cases[i].code, TENSORS(x, ids, add_scalar(g, INLAY_INT32, 3)),
             TENSORS(expected(g, type, SHAPE(3, 2), cases[i].values)));
    add_op(OP_SEGMENT_SUM, TENSORS(counting(g, type, SHAPE(4)), add_ints(g, INTS(0, 0, 0, 1))),
           TENSORS(expected(g, type, SHAPE(2), VALUES(6, 4))));
    check_graph(g, EXACT, "%s", inlay_type_name(type));
    expect_data_fault(ids, 3, "out of range");
  }
}

TEST(embeddings_alone_and_in_bags) {
  static const double divisors[][2] = {{1, 1}, {7, 2}, {5, 2}};
  for (int combiner = 0; combiner < COUNT(divisors); combiner++) {
    subgraph *g = new_graph();
    tensor *table = counting(g, INLAY_FLOAT32, SHAPE(3, 2));
    tensor *ids = input_of(g, INLAY_INT32, SHAPE(3), VALUES(2, 0, 1));
    add_op(OP_EMBEDDING_LOOKUP, TENSORS(ids, table),
           TENSORS(expected(g, INLAY_FLOAT32, SHAPE(3, 2), VALUES(5, 6, 1, 2, 3, 4))));
    tensor *bags = add_int_array(g, SHAPE(3, 2), VALUES(0, 0, 0, 1, 2, 0));
    tensor *weights = input_of(g, INLAY_FLOAT32, SHAPE(3), VALUES(3, 4, 2));
    const double *by = divisors[combiner];
    tensor *y = expected(g, INLAY_FLOAT32, SHAPE(3, 2),
                         VALUES(19 / by[0], 26 / by[0], 0, 0, 6 / by[1], 8 / by[1]));
    option_byte(add_op(OP_EMBEDDING_LOOKUP_SPARSE,
                       TENSORS(ids, bags, add_ints(g, INTS(3, 2)), weights, table), TENSORS(y)),
                0, combiner);
    check_graph(g, FEW_ROUNDINGS, "combiner %d", combiner);
    expect_data_fault(ids, 3, "out of range");
  }
}

/* How many elements of its row come before element i. */
static int rank_in_row(const tensor *x, int size, int i) {
  int before = 0;
  for (int k = i / size * size; k < (i / size + 1) * size; k++)
    before += x->values[k] > x->values[i] || (x->values[k] == x->values[i] && k < i);
  return before;
}

static subgraph *largest(tensor *x, int count, inlay_type position_type) {
  subgraph *g = x->graph;
  int size = x->shape.at[1];
  tensor *values = expected(g, x->type, SHAPE(x->shape.at[0], count), NULL);
  tensor *positions = expected(g, position_type, values->shape, NULL);
  add_op(OP_TOPK_V2, TENSORS(x, add_scalar(g, position_type, count)), TENSORS(values, positions));
  FOR_EACH_ELEMENT (i, x) {
    int rank = rank_in_row(x, size, i);
    if (rank >= count) continue;
    values->values[i / size * count + rank] = x->values[i];
    positions->values[i / size * count + rank] = i % size;
  }
  return g;
}

TEST(top_k_puts_the_earliest_of_equals_first) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_INT8, INLAY_INT64};
  static const int counts[] = {0, 1, 6, 37};
  for (int t = 0; t < COUNT(types); t++) {
    for (int i = 0; i < COUNT(counts); i++) {
      tensor *x = randomize(input_of(new_graph(), types[t], SHAPE(3, 37), NULL), -9, 9);
      check_graph(largest(x, counts[i], i % 2 ? INLAY_INT16 : INLAY_INT32), EXACT, "%d of %s",
                  counts[i], inlay_type_name(types[t]));
    }
  }
  const double *edges = VALUES(-INFINITY, -0.0, 0, INFINITY, -FLT_MIN);
  check_graph(largest(input_of(new_graph(), INLAY_FLOAT32, SHAPE(1, 5), edges), 5, INLAY_INT32),
              EXACT, "zeros and infinities");
  expect_refusal(largest(floats(new_graph(), SHAPE(1, 5)), 6, INLAY_INT32), INLAY_BAD_SHAPE,
                 "6 largest");
}

/* With constant operands the sizes are known when the model is planned. */
TEST(where_and_unique_size_their_results) {
  subgraph *g = new_graph();
  add_op(OP_WHERE,
         TENSORS(add_constant(g, INLAY_FLOAT32, SHAPE(2, 3), VALUES(0, 0.5, 0, -1, 0, NAN))),
         TENSORS(expected(g, INLAY_INT64, SHAPE(3, 2), VALUES(0, 1, 1, 0, 1, 2))));
  add_op(OP_WHERE, TENSORS(add_constant(g, INLAY_BOOL, SHAPE(4), NULL)),
         TENSORS(expected(g, INLAY_INT64, SHAPE(0, 1), NULL)));
  tensor *distinct = expected(g, INLAY_INT32, SHAPE(4), VALUES(5, -1, 7, 0));
  add_op(OP_UNIQUE, TENSORS(add_ints(g, INTS(5, -1, 5, 7, -1, 0, 7))),
         TENSORS(distinct, expected(g, INLAY_INT64, SHAPE(7), VALUES(0, 1, 0, 2, 1, 3, 2))));
  check_graph(g, EXACT, "constants");
}

TEST_MAIN(CASE(gathering_by_coordinates), CASE(scattering_adds_repeats),
          CASE(sparse_to_dense_keeps_the_last_of_repeats),
          CASE(segments_drop_negative_ids_and_start_from_the_identity),
          CASE(embeddings_alone_and_in_bags), CASE(top_k_puts_the_earliest_of_equals_first),
          CASE(where_and_unique_size_their_results))
