/* Only the slice of a result that is read is computed. */
#include "harness/harness.h"

enum { TOKENS = 16, WIDTH = 8 };

static tensor *rms_norm(tensor *x) {
  tensor *mean = reduce(OP_MEAN, binary(OP_MUL, x, x), INTS(2), true);
  return binary(OP_MUL, x, unary(OP_RSQRT, with_scalar(OP_ADD, mean, 1e-3)));
}

static tensor *project(tensor *x) {
  return fully_connected(x, add_weights(x->graph, SHAPE(WIDTH, WIDTH), 0.4),
                         add_weights(x->graph, SHAPE(WIDTH), 1), true);
}

static tensor *into_heads(tensor *x) { return reshape(x, SHAPE(-1, TOKENS, 2, WIDTH / 2)); }

static tensor *rotate(tensor *x) {
  tensors halves = split(x, 3, 2);
  tensor *turned = concat(TENSORS(unary(OP_NEG, halves.at[1]), halves.at[0]), 3);
  return binary(OP_ADD, x, binary(OP_MUL, turned, add_weights(x->graph, SHAPE(TOKENS, 1, 4), 1)));
}

static tensor *block(tensor *x, bool keys_first) {
  const ints order = INTS(0, 2, 1, 3);
  tensor *normal = rms_norm(x);
  tensor *queries = transpose(rotate(into_heads(project(normal))), order);
  tensor *keys = transpose(into_heads(project(normal)), order);
  tensor *scores = keys_first
                       ? transpose(batch_matmul(keys, queries, false, true), INTS(0, 1, 3, 2))
                       : batch_matmul(queries, keys, false, true);
  scores = binary(OP_ADD, scores, add_weights(x->graph, SHAPE(TOKENS, TOKENS), 1));
  tensor *y =
      batch_matmul(softmax(scores, 1), transpose(into_heads(project(normal)), order), false, false);
  y = reshape(project(reshape(transpose(y, order), SHAPE(-1, WIDTH))), x->shape);
  x = binary(OP_ADD, x, y);
  return binary(OP_SUB, x, reduce(OP_REDUCE_MAX, project(unary(OP_GELU, x)), INTS(2), true));
}

static uint64_t work_of(tensor *y, const char *why) {
  return CHECK(y, LONG_SUMS, "%s", why).multiply_adds;
}

static tensor *tokens(int batch) { return floats(new_graph(), SHAPE(batch, TOKENS, WIDTH)); }

TEST(one_token_needs_only_its_own_query) {
  static const int parts[][2] = {{0, 1}, {TOKENS - 1, 1}, {5, 3}, {12, 4}};
  for (int batch = 1; batch <= 3; batch += 2) {
    for (int i = 0; i < COUNT(parts); i++) {
      tensor *y = slice(block(tokens(batch), i % 2), INTS(0, parts[i][0], 0),
                        INTS(batch, parts[i][1], WIDTH));
      const int projections = 2 * TOKENS + 3 * parts[i][1], products = 2 * TOKENS * parts[i][1];
      assert_int_equal(work_of(y, "tokens"), batch * WIDTH * (projections * WIDTH + products));
    }
  }
}

TEST(one_of_a_batch_needs_no_other) {
  tensor *y = slice(block(tokens(4), false), INTS(2, 0, 0), INTS(1, TOKENS, WIDTH));
  assert_int_equal(work_of(y, "one of four"), work_of(block(tokens(1), false), "one"));
}

TEST(other_readers_get_the_whole) {
  tensor *y = project(tokens(2));
  add_output(slice(y, INTS(0, 1, 0), INTS(2, 1, WIDTH)), NULL);
  assert_int_equal(work_of(slice(y, INTS(0, 2, 0), INTS(2, 1, WIDTH)), "two slices"),
                   2 * TOKENS * WIDTH * WIDTH);
  y = add_output(project(project(tokens(2))), NULL);
  work_of(slice(unary(OP_TANH, y), INTS(0, 2, 0), INTS(2, 1, WIDTH)), "an output");
}

static tensor *random_step(tensor *x) {
  model_builder *builder = x->graph->builder;
  const int axis = random_int(builder, 0, 2);
  ints other = x->shape;
  other.at[axis] = 1;
  switch (random_int(builder, 0, 9)) {
    case 0: return transpose(x, INTS(axis, (axis + 2) % 3, (axis + 1) % 3));
    case 1: return reshape(x, SHAPE(2 << axis, -1, 4));
    case 2: return softmax(x, 1);
    case 3: return binary(OP_ADD, x, reduce(OP_MEAN, x, INTS(axis), true));
    case 4: return binary(OP_MUL, x, floats(x->graph, other));
    case 5: return concat(TENSORS(x, unary(OP_TANH, x)), axis);
    case 6: return reverse(x, INTS(axis));
    case 7: return rms_norm(x);
    case 8: return tile(x, INTS(1, 2, 1));
    default:
      return batch_matmul(x, floats(x->graph, SHAPE(4, x->shape.at[axis ? 2 : 1])), !axis, true);
  }
}

TEST(any_slice_of_any_chain_keeps_its_values) {
  for (int seed = 1; seed <= 150; seed++) {
    int mark = cleanup_mark();
    subgraph *g = new_seeded_graph(seed);
    tensor *y = floats(g, SHAPE(4, 8, 4));
    for (int i = 0; i < 4; i++) y = random_step(y);
    ints first = INTS(0, 0, 0), size = y->shape;
    const int axis = seed % 3;
    size.at[axis] = size.at[axis] > 4 ? 1 + seed % 2 : 1;
    first.at[axis] = random_int(g->builder, 0, y->shape.at[axis] - size.at[axis]);
    CHECK(slice(y, first, size), LONG_SUMS, "seed %d", seed);
    clean_up_to(mark);
  }
}

TEST_MAIN(CASE(one_token_needs_only_its_own_query), CASE(one_of_a_batch_needs_no_other),
          CASE(other_readers_get_the_whole), CASE(any_slice_of_any_chain_keeps_its_values))
