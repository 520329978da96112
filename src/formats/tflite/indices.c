/* Builtins that read or write at positions that are data, or that find such positions. */
#include "formats/tflite/rows.h"
#include "ops/blockwise.h"
#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/order.h"

static inlay_value *gather_nd(const tflite_op *op) {
  return inlay_gather_nd(op->b, op->in[0], op->in[1]);
}

static inlay_value *look_up(inlay_builder *b, inlay_value *table, inlay_value *ids) {
  return inlay_gather(b, table, ids, inlay_axis(b, 0, inlay_rank(table)), 0);
}

static inlay_value *embedding_lookup(const tflite_op *op) {
  const inlay_tensor *table = inlay_declared_input(op->site, 1);
  if (!table->block_scales) return look_up(op->b, op->in[1], op->in[0]);
  bool halves = inlay_declared_output(op->site, 0)->form.type == INLAY_FLOAT16;
  return inlay_cast(op->b, inlay_blockwise_rows(op->b, op->in[1], table, op->in[0]),
                    halves ? INLAY_FLOAT16 : INLAY_FLOAT32);
}

static inlay_value *zeros(inlay_builder *b, inlay_type type, inlay_shape shape) {
  return inlay_zeros_of(b, (inlay_form){.type = type, .shape = shape});
}

static inlay_value *scatter_nd(const tflite_op *op) {
  return inlay_scatter_nd(op->b, SCATTER_SUM,
                          zeros(op->b, op->in[1]->form.type, inlay_known_shape(op->site, 2)),
                          op->in[0], op->in[1]);
}

static inlay_value *sparse_to_dense(const tflite_op *op) {
  inlay_builder *b = op->b;
  inlay_value *coordinates = op->in[0];
  if (inlay_rank(coordinates) < 2)
    coordinates = inlay_reshape(b, coordinates, INLAY_SHAPE(inlay_count(coordinates), 1));
  inlay_value *table =
      inlay_broadcast(b, inlay_reshape(b, op->in[3], INLAY_SCALAR), inlay_known_shape(op->site, 1));
  return inlay_scatter_nd(b, SCATTER_REPLACE, table, coordinates,
                          inlay_broadcast(b, op->in[2], INLAY_SHAPE(inlay_dim(coordinates, 0))));
}

/* Sums rows of `parts` into bags, which are laid out in `shape`. */
static inlay_value *sum_bags(inlay_builder *b, inlay_shape shape, inlay_value *bags,
                             inlay_value *parts) {
  for (int axis = 1; axis < inlay_rank(parts); axis++)
    inlay_add_axis(b, &shape, shape.rank, inlay_dim(parts, axis));
  return inlay_scatter_nd(b, SCATTER_SUM, zeros(b, INLAY_FLOAT32, shape), bags, parts);
}

static inlay_value *embedding_lookup_sparse(const tflite_op *op) {
  enum { SPARSE_IDS, SPARSE_COORDINATES, SPARSE_SHAPE, SPARSE_WEIGHTS, SPARSE_TABLE };
  enum { COMBINE_MEAN = 1, COMBINE_ROOT };
  inlay_builder *b = op->b;
  inlay_shape shape = inlay_known_shape(op->site, SPARSE_SHAPE);
  if (!inlay_expect_rank(b, op->in[SPARSE_COORDINATES], 2, "list of indices") ||
      !inlay_expect_shape(b, shape.rank && inlay_dim(op->in[SPARSE_COORDINATES], 1) == shape.rank,
                          "its indices do not fit the shape %s", inlay_shape_text(&shape).text))
    return &b->failed;
  /* The last coordinate is only a place within a bag. */
  inlay_value *bags = inlay_slice(b, op->in[SPARSE_COORDINATES], 1, 0, --shape.rank);
  inlay_value *rows = look_up(b, op->in[SPARSE_TABLE], op->in[SPARSE_IDS]);
  inlay_shape column = rows->form.shape;
  for (int axis = 1; axis < column.rank; axis++) column.dim[axis] = 1;
  inlay_value *weights = inlay_reshape(b, op->in[SPARSE_WEIGHTS], column);
  inlay_value *sums = sum_bags(b, shape, bags, inlay_binary(b, FN_MUL, rows, weights));

  int combiner = fb_byte(op->options, 0);
  if (combiner != COMBINE_MEAN && combiner != COMBINE_ROOT) return sums;
  inlay_value *totals =
      combiner == COMBINE_MEAN
          ? sum_bags(b, shape, bags, weights)
          : inlay_unary(b, FN_SQRT,
                        sum_bags(b, shape, bags, inlay_binary(b, FN_MUL, weights, weights)));
  inlay_value *sizes = sum_bags(b, shape, bags, inlay_broadcast(b, inlay_float(b, 1), column));
  return inlay_select(b, inlay_cast(b, sizes, INLAY_BOOL), inlay_binary(b, FN_DIV, sums, totals),
                      sums);
}

static inlay_value *unsorted_segments(const tflite_op *op) {
  return inlay_reduce_segments(op->b, op->variant, op->in[0], op->in[1],
                               inlay_known_integer(op->site, 2));
}

/* The segments are sorted, so the last tells how many there are. */
static inlay_value *segment_sum(const tflite_op *op) {
  inlay_value *segments = op->in[1];
  int64_t parts = inlay_count(segments), count = 0;
  if (inlay_expect_rank(op->b, segments, 1, "list of segments") && parts)
    count = inlay_known_count(op->site, inlay_slice(op->b, segments, 0, parts - 1, 1)) + 1;
  return inlay_reduce_segments(op->b, SCATTER_SUM, op->in[0], segments, count);
}

static inlay_value *where(const tflite_op *op) {
  inlay_value *found, *padded = inlay_where(op->b, op->in[0], &found);
  return inlay_slice(op->b, padded, 0, 0, inlay_known_count(op->site, found));
}

/* Gives the second output the integer type that the file declares. */
static void set_positions(const tflite_op *op, inlay_value *positions) {
  op->site->outputs[1] =
      inlay_cast(op->b, positions, inlay_declared_output(op->site, 1)->form.type);
}

static inlay_value *unique(const tflite_op *op) {
  inlay_value *which, *found, *padded = inlay_unique(op->b, op->in[0], &which, &found);
  set_positions(op, which);
  return inlay_slice(op->b, padded, 0, 0, inlay_known_count(op->site, found));
}

static inlay_value *top_k(const tflite_op *op) {
  if (op->in[1]->form.type == INLAY_INT16) op->in[1] = inlay_cast(op->b, op->in[1], INLAY_INT32);
  inlay_value *positions,
      *largest = inlay_top_k(op->b, op->in[0], inlay_known_integer(op->site, 1), &positions);
  set_positions(op, positions);
  return largest;
}

const tflite_row inlay_tflite_index_rows[] = {
    {"EMBEDDING_LOOKUP", embedding_lookup, 0, 0, 2, 0, 1, TFLITE_BLOCKS},
    {"EMBEDDING_LOOKUP_SPARSE", embedding_lookup_sparse, 0, 20, 5, 0, 1, 0},
    {"GATHER_ND", gather_nd, 0, 0, 2, 0, 1, TFLITE_MOVES | TFLITE_STRINGS},
    {"SCATTER_ND", scatter_nd, 0, 0, 3, 0, 1, TFLITE_MOVES},
    {"SEGMENT_SUM", segment_sum, 0, 0, 2, 0, 1, 0},
    {"SPARSE_TO_DENSE", sparse_to_dense, 0, 0, 4, 0, 1, TFLITE_MOVES},
    {"TOPK_V2", top_k, 0, 0, 2, 0, 2, TFLITE_MOVES},
    {"UNIQUE", unique, 0, 0, 1, 0, 2, TFLITE_MOVES},
    {"UNSORTED_SEGMENT_MAX", unsorted_segments, SCATTER_MAX, 0, 3, 0, 1, 0},
    {"UNSORTED_SEGMENT_MIN", unsorted_segments, SCATTER_MIN, 0, 3, 0, 1, 0},
    {"UNSORTED_SEGMENT_PROD", unsorted_segments, SCATTER_PRODUCT, 0, 3, 0, 1, 0},
    {"UNSORTED_SEGMENT_SUM", unsorted_segments, SCATTER_SUM, 0, 3, 0, 1, 0},
    {"WHERE", where, 0, 0, 1, 0, 1, TFLITE_MOVES},
    {0},
};
