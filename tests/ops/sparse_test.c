/* Sparse constants. */
#include "harness/harness.h"

typedef struct {
  const char *why;
  ints shape, order, blocked_axes, blocks;
  unsigned sparse_levels;
} layout;

typedef struct {
  const layout *layout;
  tensor *dense;
  sparsity *sparsity;
  double *stored;
  int stored_count;
} encoder;

static int axis_of(const layout *l, int level) {
  int rank = l->shape.count, axis = l->order.at[level];
  return axis < rank ? axis : l->blocked_axes.at[axis - rank];
}

/* Stores a random choice of the positions, and gives each a value. */
static void encode(encoder *e, int depth, ints position) {
  model_builder *builder = e->dense->graph->builder;
  if (depth == e->layout->order.count) {
    e->stored[e->stored_count++] = e->dense->values[index_of(e->dense->shape, position)] =
        random_int(builder, 1, 100);
    return;
  }
  sparse_level *level = &e->sparsity->levels[depth];
  int axis = axis_of(e->layout, depth);
  for (int i = 0; i < level->size; i++) {
    if (level->sparse && random_int(builder, 0, 2)) continue;
    if (level->sparse) level->indices[level->index_count++] = i;
    ints inner = position;
    inner.at[axis] = position.at[axis] * level->size + i;
    encode(e, depth + 1, inner);
  }
  if (level->sparse) level->segments[level->segment_count++] = level->index_count;
}

/* Its values are the dense ones. */
static tensor *add_sparse(subgraph *g, const layout *l, inlay_type type, int index_bytes) {
  model_builder *builder = g->builder;
  int count = element_count(l->shape), rank = l->shape.count;
  encoder e = {l, add_constant(g, type, l->shape, NULL),
               builder_allocate(builder, 1, sizeof(sparsity)),
               builder_allocate(builder, count, sizeof(double)), 0};
  *e.sparsity = (sparsity){.order = l->order, .blocked_axes = l->blocked_axes};
  for (int i = 0; i < l->order.count; i++) {
    int size = i < rank ? l->shape.at[l->order.at[i]] : l->blocks.at[l->order.at[i] - rank];
    for (int k = 0; i < rank && k < l->blocks.count; k++)
      if (l->blocked_axes.at[k] == l->order.at[i]) size /= l->blocks.at[k];
    e.sparsity->levels[i] =
        (sparse_level){.sparse = l->sparse_levels >> i & 1,
                       .size = size,
                       .index_bytes = index_bytes,
                       .segments = builder_allocate(builder, count + 1, sizeof(double)),
                       .indices = builder_allocate(builder, count, sizeof(double)),
                       .segment_count = 1};
  }
  encode(&e, 0, (ints){.count = rank});
  e.dense->raw_bytes = e.stored_count * element_size(type);
  void *raw = builder_allocate(builder, e.dense->raw_bytes, 1);
  store_elements(type, raw, e.stored, e.stored_count);
  e.dense->raw = raw;
  e.dense->sparsity = e.sparsity;
  return e.dense;
}

static tensor *densify(tensor *x) {
  tensor *y = set_values(add_tensor(x->graph, x->type, x->shape), x->values);
  add_op(OP_DENSIFY, TENSORS(x), TENSORS(y));
  return y;
}

TEST(layouts_types_and_index_widths) {
  const layout layouts[] = {
      {"rows", SHAPE(7, 9), SHAPE(0, 1), .sparse_levels = 2},
      {"columns", SHAPE(7, 9), SHAPE(1, 0), .sparse_levels = 2},
      {"indices past 127", SHAPE(2, 250), SHAPE(0, 1), .sparse_levels = 2},
      {"sparse rows of sparse", SHAPE(12, 9), SHAPE(0, 1), .sparse_levels = 3},
      {"1x4 blocks", SHAPE(5, 16), SHAPE(0, 1, 2), SHAPE(1), SHAPE(4), 2},
      {"transposed 2x3 blocks", SHAPE(8, 9), SHAPE(0, 1, 3, 2), SHAPE(0, 1), SHAPE(2, 3), 2},
      {"a filter", SHAPE(8, 1, 2, 6), SHAPE(0, 1, 2, 3, 4), SHAPE(0), SHAPE(4), 8},
  };
  const inlay_type types[] = {INLAY_FLOAT32, INLAY_FLOAT16, INLAY_INT8};
  for (int i = 0; i < COUNT(layouts); i++)
    for (int k = 0; k < 9; k++) {
      tensor *x = add_sparse(new_seeded_graph(k), &layouts[i], types[k / 3], 1 << k % 3);
      CHECK(densify(x), EXACT, "%s, variant %d", layouts[i].why, k);
    }
}

static tensor *block_weights(void) {
  const layout blocks = {"", SHAPE(6, 16), SHAPE(0, 1, 2), SHAPE(1), SHAPE(4), 2};
  return add_sparse(new_graph(), &blocks, INLAY_FLOAT32, 4);
}

TEST(a_layer_takes_sparse_weights_directly) {
  tensor *weights = block_weights();
  tensor *x = randomize(floats(weights->graph, SHAPE(3, 16)), -0.01, 0.01);
  CHECK(fully_connected(x, weights, NULL, false), LONG_SUMS, "1x4 blocks");
}

TEST(faulty_layouts_are_refused) {
  for (int fault = 0; fault < 10; fault++) {
    tensor *x = block_weights();
    add_output(densify(x), NULL);
    sparsity *s = x->sparsity;
    switch (fault) {
      case 0: s->levels[1].indices[0] = 4; break;
      case 1: s->levels[1].indices[0] = -1; break;
      case 2: s->levels[1].segments[1] = 1000; break;
      case 3: s->levels[1].segment_count--; break;
      case 4: s->levels[1].index_count--; break;
      case 5: x->raw_bytes--; break;
      case 6: s->order.at[1] = 0; break;
      case 7: s->blocked_axes.at[0] = 2; break;
      case 8: s->levels[2].size = 0; break;
      default: s->levels[0].size++;
    }
    expect_refusal(x->graph, INLAY_BAD_MODEL, fault < 6 ? "sparse indices" : "sparse layout");
  }
}

TEST_MAIN(CASE(layouts_types_and_index_widths), CASE(a_layer_takes_sparse_weights_directly),
          CASE(faulty_layouts_are_refused))
