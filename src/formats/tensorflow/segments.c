/* Ops that combine the rows that share a number: segments, bins, and sparse or ragged rows. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "ops/check.h"
#include "ops/indexing.h"
#include "ops/reduce.h"

/* A variant is a scatter_function, or a sum over the number of rows or its root. */
enum { MEAN = -1, OVER_ROOT = -2 };

/* One that is out of range stays so. */
static inlay_value *as_int32(inlay_builder *b, inlay_value *ids) {
  if (ids->form.type != INLAY_INT32)
    ids = inlay_clamp(b, inlay_cast(b, ids, INLAY_INT64), (inlay_range){-1, 0x1.fffffep30f});
  return inlay_cast(b, ids, INLAY_INT32);
}

/* How many rows each of `count` segments has, as int32. */
static inlay_value *count_rows(inlay_builder *b, inlay_value *ids, int64_t count) {
  inlay_value *ones = inlay_broadcast(b, inlay_tf_like(b, ids, 1), ids->form.shape);
  return inlay_reduce_segments(b, SCATTER_SUM, ones, ids, count);
}

static inlay_value *unsorted(const tf_op *op) {
  return inlay_reduce_segments(op->b, op->variant, op->in[0], as_int32(op->b, op->in[1]),
                               inlay_known_integer(op->site, 2));
}

/* Unless input 3 tells the number of segments, the last does. One with no rows gives 0 or 1. */
static inlay_value *combine_sorted(const tf_op *op, inlay_value *x, inlay_value *ids) {
  inlay_builder *b = op->b;
  ids = as_int32(b, ids);
  int64_t count = 0;
  if (op->site->input_count > 3)
    count = inlay_known_integer(op->site, 3);
  else if (inlay_expect_rank(b, ids, 1, "list of segments") && inlay_count(ids))
    count = inlay_known_count(op->site, inlay_slice(b, ids, 0, inlay_count(ids) - 1, 1)) + 1;
  inlay_value *y =
      inlay_reduce_segments(b, op->variant < 0 ? SCATTER_SUM : op->variant, x, ids, count);
  if (op->variant == SCATTER_SUM || op->variant == SCATTER_PRODUCT) return y;
  inlay_value *sizes = inlay_cast(b, count_rows(b, ids, count), x->form.type);
  while (inlay_rank(sizes) < inlay_rank(y) && inlay_ok(b)) sizes = inlay_expand(b, sizes, -1);
  if (op->variant >= 0)
    return inlay_select(b, inlay_cast(b, sizes, INLAY_BOOL), y, inlay_tf_like(b, y, 0));
  sizes = inlay_clamp(b, sizes, (inlay_range){1, INFINITY});
  return inlay_binary(b, FN_DIV, y, op->variant == MEAN ? sizes : inlay_unary(b, FN_SQRT, sizes));
}

static inlay_value *sorted(const tf_op *op) { return combine_sorted(op, op->in[0], op->in[1]); }

static inlay_value *rows_of(inlay_builder *b, inlay_value *table, inlay_value *indices) {
  return inlay_gather(b, table, indices, inlay_axis(b, 0, inlay_rank(table)), 0);
}

static inlay_value *sparse(const tf_op *op) {
  return combine_sorted(op, rows_of(op->b, op->in[0], op->in[1]), op->in[2]);
}

/* The size and the weights are the last two inputs. `rows`, which may be NULL, has the row of the
 * result for each number, and `shape` has the axes ahead of the bins. */
static inlay_value *count_bins(const tf_op *op, inlay_value *numbers, inlay_value *rows,
                               inlay_shape shape) {
  inlay_builder *b = op->b;
  int last = op->site->input_count - 1;
  int64_t size = inlay_known_integer(op->site, last - 1);
  inlay_add_axis(b, &shape, shape.rank, size);
  if (!inlay_expect_form(b, &(inlay_form){.type = INLAY_INT32, .shape = shape})) return &b->failed;
  inlay_value *bins = as_int32(b, numbers), *weights = op->in[last];
  inlay_check(b, inlay_binary(b, FN_AT_MOST, inlay_tf_like(b, bins, 0), bins), FAULT_BAD_INDEX);
  inlay_value *limit = inlay_tf_like(b, bins, (double)size);
  inlay_value *counts = inlay_binary(b, FN_LESS, bins, limit);
  if (rows) bins = inlay_binary(b, FN_ADD, bins, inlay_binary(b, FN_MUL, as_int32(b, rows), limit));
  bins = inlay_select(b, counts, bins, inlay_tf_like(b, bins, -1));
  bool binary = inlay_tf_bool(op->node, "binary_output", false);
  if (binary || !inlay_count(weights))
    weights = inlay_broadcast(b, inlay_tf_like(b, weights, 1), bins->form.shape);
  inlay_value *y =
      inlay_reduce_segments(b, binary ? SCATTER_REPLACE : SCATTER_SUM, inlay_flatten(b, weights),
                            inlay_flatten(b, bins), inlay_shape_count(&shape));
  return inlay_reshape(b, y, shape);
}

static inlay_value *bincount(const tf_op *op) {
  inlay_value *x = op->in[0];
  if (!op->variant || inlay_rank(x) != 2) return count_bins(op, x, NULL, INLAY_SCALAR);
  return count_bins(op, x, inlay_expand(op->b, inlay_positions(op->b, inlay_dim(x, 0)), 1),
                    INLAY_SHAPE(inlay_dim(x, 0)));
}

static inlay_value *sparse_bincount(const tf_op *op) {
  inlay_shape shape = inlay_known_shape(op->site, 2);
  if (shape.rank < 2) return count_bins(op, op->in[1], NULL, INLAY_SCALAR);
  inlay_expect_rank(op->b, op->in[0], 2, "list of indices");
  inlay_value *rows = inlay_flatten(op->b, inlay_slice(op->b, op->in[0], 1, 0, 1));
  return count_bins(op, op->in[1], rows, INLAY_SHAPE(shape.dim[0]));
}

/* A value's row is the number of later rows that start at or before it. */
static inlay_value *ragged_bincount(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *splits = as_int32(b, inlay_flatten(b, op->in[0])),
              *values = inlay_flatten(b, op->in[1]);
  int64_t count = inlay_count(splits) - 1;
  inlay_value *starts = count_rows(b, inlay_slice(b, splits, 0, 1, count), inlay_count(values) + 1);
  inlay_value *rows =
      inlay_running_sum(b, inlay_slice(b, starts, 0, 0, inlay_count(values)), 0, false, false);
  return count_bins(op, values, rows, INLAY_SHAPE(count));
}

static inlay_value *sparse_matmul(const tf_op *op) {
  enum { INDICES, VALUES, SHAPE, DENSE };
  inlay_builder *b = op->b;
  inlay_shape shape = inlay_known_shape(op->site, SHAPE);
  inlay_value *dense = op->in[DENSE], *places[2];
  inlay_unstack(b, op->in[INDICES], 1, places, 2);
  if (!inlay_expect_rank(b, dense, 2, "dense matrix")) return &b->failed;
  if (inlay_tf_bool(op->node, "adjoint_b", false))
    dense = inlay_transpose(b, dense, (int64_t[]){1, 0});
  bool flipped = inlay_tf_bool(op->node, "adjoint_a", false);
  inlay_value *terms = inlay_binary(b, FN_MUL, rows_of(b, dense, places[!flipped]),
                                    inlay_expand(b, op->in[VALUES], -1));
  return inlay_reduce_segments(b, SCATTER_SUM, terms, as_int32(b, places[flipped]),
                               shape.dim[flipped]);
}

static const char *lacks_partition(const tf_node *node) {
  int count;
  const tf_bytes *kinds = inlay_tf_list(node, "row_partition_types", TF_STRING, &count);
  return count == 1 || (count == 2 && strcmp(kinds[0].data, "FIRST_DIM_SIZE") == 0)
             ? NULL
             : "only for one ragged axis";
}

/* The rows are told by where each starts, or by their number and the row of each value. */
static inlay_value *pad_ragged(const tf_op *op) {
  enum { SHAPE, VALUES, FILLER, PARTITION };
  inlay_builder *b = op->b;
  inlay_value *last = as_int32(b, op->in[op->site->input_count - 1]), *lengths;
  int64_t count = inlay_count(last);
  if (op->site->input_count == PARTITION + 1)
    lengths = inlay_binary(b, FN_SUB, inlay_slice(b, last, 0, 1, count - 1),
                           inlay_slice(b, last, 0, 0, count - 1));
  else
    lengths = count_rows(b, last, inlay_known_integer(op->site, PARTITION));
  inlay_shape shape =
      inlay_rank(op->in[SHAPE]) ? inlay_known_shape(op->site, SHAPE) : INLAY_SHAPE(-1, -1);
  int64_t given = inlay_dim(lengths, 0), rows = shape.dim[0] < 0 ? given : shape.dim[0];
  int64_t columns =
      shape.dim[1] >= 0
          ? shape.dim[1]
          : inlay_max(inlay_known_count(op->site, inlay_reduce(b, REDUCE_MAX, lengths, 1)), 0);
  lengths = inlay_pad(b, lengths, inlay_tf_like(b, last, 0),
                      (inlay_padding){.after = {inlay_max(rows - given, 0)}});
  lengths = inlay_expand(b, inlay_slice(b, lengths, 0, 0, rows), 1);
  inlay_value *across = inlay_positions(b, columns), *values = op->in[VALUES];
  inlay_shape one = values->form.shape;
  one.dim[inlay_axis(b, 0, one.rank)] = 1;
  inlay_value *places =
      inlay_select(b, inlay_binary(b, FN_LESS, across, lengths),
                   inlay_binary(b, FN_ADD, inlay_running_sum(b, lengths, 0, true, false), across),
                   inlay_tf_like(b, last, (double)inlay_dim(values, 0)));
  inlay_value *pieces[] = {values, inlay_broadcast(b, op->in[FILLER], one)};
  return inlay_gather(b, inlay_join(b, pieces, 2, 0), places, 0, 0);
}

const tf_row inlay_tf_segment_rows[] = {
    {"Bincount", 3, "2", bincount, .flags = TF_IN_FLOAT32},
    {"DenseBincount", 3, "2", bincount, .variant = true, .flags = TF_IN_FLOAT32},
    {"RaggedBincount", 4, "3", ragged_bincount, .flags = TF_IN_FLOAT32},
    {"RaggedTensorToTensor", 4, "1", pad_ragged, .flags = TF_MOVES | TF_MORE_INPUTS,
     .lacks = lacks_partition},
    {"SegmentMax", 2, "0", sorted, .variant = SCATTER_MAX, .flags = TF_IN_FLOAT32},
    {"SegmentMean", 2, "0", sorted, .variant = MEAN, .flags = TF_IN_FLOAT32},
    {"SegmentMin", 2, "0", sorted, .variant = SCATTER_MIN, .flags = TF_IN_FLOAT32},
    {"SegmentProd", 2, "0", sorted, .variant = SCATTER_PRODUCT, .flags = TF_IN_FLOAT32},
    {"SegmentSum", 2, "0", sorted, .variant = SCATTER_SUM, .flags = TF_IN_FLOAT32},
    {"SparseBincount", 5, "4", sparse_bincount, .flags = TF_IN_FLOAT32},
    {"SparseSegmentMean", 3, "0", sparse, .variant = MEAN, .flags = TF_IN_FLOAT32},
    {"SparseSegmentMeanWithNumSegments", 4, "0", sparse, .variant = MEAN, .flags = TF_IN_FLOAT32},
    {"SparseSegmentSqrtN", 3, "0", sparse, .variant = OVER_ROOT, .flags = TF_IN_FLOAT32},
    {"SparseSegmentSqrtNWithNumSegments", 4, "0", sparse, .variant = OVER_ROOT,
     .flags = TF_IN_FLOAT32},
    {"SparseSegmentSum", 3, "0", sparse, .variant = SCATTER_SUM, .flags = TF_IN_FLOAT32},
    {"SparseSegmentSumWithNumSegments", 4, "0", sparse, .variant = SCATTER_SUM,
     .flags = TF_IN_FLOAT32},
    {"SparseTensorDenseMatMul", 4, "1", sparse_matmul, .flags = TF_IN_FLOAT32},
    {"UnsortedSegmentMax", 3, "0", unsorted, .variant = SCATTER_MAX, .flags = TF_IN_FLOAT32},
    {"UnsortedSegmentMin", 3, "0", unsorted, .variant = SCATTER_MIN, .flags = TF_IN_FLOAT32},
    {"UnsortedSegmentProd", 3, "0", unsorted, .variant = SCATTER_PRODUCT, .flags = TF_IN_FLOAT32},
    {"UnsortedSegmentSum", 3, "0", unsorted, .variant = SCATTER_SUM, .flags = TF_IN_FLOAT32},
    {0},
};
