/* Ops that read or write at positions that are data. */
#include "formats/tensorflow/family.h"
#include "ops/indexing.h"
#include "ops/moving_slices.h"
#include "ops/reduce.h"

static inlay_value *gather(const tf_op *op) {
  int64_t axis = op->variant ? inlay_known_integer(op->site, 2) : 0;
  int64_t batch_rank = inlay_tf_int(op->node, "batch_dims", 0);
  if (batch_rank < 0) batch_rank += inlay_rank(op->in[1]);
  return inlay_gather(op->b, op->in[0], op->in[1], inlay_axis(op->b, axis, inlay_rank(op->in[0])),
                      inlay_clip(batch_rank, -1, INLAY_MAX_RANK));
}

inlay_value *inlay_tf_scatter_nd(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *table = op->in[0], *coordinates = op->in[1], *updates = op->in[2];
  if (op->variant == TF_SCATTER_SUBTRACT)
    return inlay_scatter_nd(b, SCATTER_SUM, table, coordinates, inlay_unary(b, FN_NEGATE, updates));
  if (op->variant != TF_SCATTER_DIVIDE)
    return inlay_scatter_nd(b, op->variant, table, coordinates, updates);
  inlay_value *ones = inlay_broadcast(b, inlay_tf_like(b, table, 1), table->form.shape);
  return inlay_binary(b, FN_DIV, table,
                      inlay_scatter_nd(b, SCATTER_PRODUCT, ones, coordinates, updates));
}

/* The same slice of the elements' positions tells where each new one goes. */
inlay_value *inlay_tf_replace_slice(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  op->in[0] = inlay_reshape(b, inlay_positions(b, inlay_count(x)), x->form.shape);
  inlay_value *places = inlay_slice_by_inputs(op->site, inlay_tf_slicing(op->node));
  inlay_value *y = inlay_scatter(b, SCATTER_REPLACE, inlay_flatten(b, x), places,
                                 inlay_broadcast(b, op->in[4], places->form.shape));
  return inlay_reshape(b, y, x->form.shape);
}

static inlay_value *invert_permutation(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  return inlay_scatter_nd(b, SCATTER_REPLACE, x, inlay_expand(b, x, -1),
                          inlay_cast(b, inlay_positions(b, inlay_count(x)), x->form.type));
}

static inlay_value *partition(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *parts = op->in[1];
  for (int i = 0; i < op->site->output_count && inlay_ok(b); i++) {
    inlay_value *found;
    inlay_value *padded =
        inlay_where(b, inlay_binary(b, FN_EQUAL, parts, inlay_tf_like(b, parts, i)), &found);
    op->out[i] = inlay_gather_nd(b, op->in[0],
                                 inlay_slice(b, padded, 0, 0, inlay_known_count(op->site, found)));
  }
  return op->site->output_count ? op->out[0] : NULL;
}

static inlay_value *stitch(const tf_op *op) {
  inlay_builder *b = op->b;
  int count = op->site->input_count / 2;
  inlay_value **indices = op->in, **parts = op->in + count;
  for (int i = 0; i < count; i++) {
    int rank = inlay_rank(indices[i]);
    inlay_expect_shape(b, rank <= inlay_rank(parts[i]), "part %d has fewer axes than its indices",
                       i);
    parts[i] = inlay_merge(b, parts[i], 0, rank);
    indices[i] = inlay_flatten(b, indices[i]);
  }
  inlay_value *places = inlay_join(b, indices, count, 0), *rows = inlay_join(b, parts, count, 0);
  inlay_form form = rows->form;
  form.shape.dim[0] =
      inlay_max(inlay_known_count(op->site, inlay_reduce(b, REDUCE_MAX, places, 1)) + 1, 0);
  return inlay_scatter_nd(b, SCATTER_REPLACE, inlay_zeros_of(b, form), inlay_expand(b, places, 1),
                          rows);
}

enum { MANY = TF_MOVES | TF_MORE_INPUTS };

const tf_row inlay_tf_index_rows[] = {
    {"DynamicPartition", 2, "num_partitions*0", partition, .flags = TF_MOVES},
    {"DynamicStitch", 2, "T=", stitch, .flags = MANY},
    {"Gather", 2, "0", gather, .flags = TF_MOVES},
    {"GatherNd", 2, "0", .builtin = "GATHER_ND", .flags = TF_MOVES},
    {"GatherV2", 3, "0", gather, .variant = true, .flags = TF_MOVES},
    {"InvertPermutation", 1, "0", .build = invert_permutation},
    {"ParallelDynamicStitch", 2, "T=", stitch, .flags = MANY},
    {"ScatterNd", 3, "1", .builtin = "SCATTER_ND", .flags = TF_IN_FLOAT32},
    {"SparseToDense", 4, "2", .builtin = "SPARSE_TO_DENSE"},
    {"TensorScatterAdd", 3, "0", inlay_tf_scatter_nd, .variant = SCATTER_SUM,
     .flags = TF_IN_FLOAT32},
    {"TensorScatterMax", 3, "0", inlay_tf_scatter_nd, .variant = SCATTER_MAX,
     .flags = TF_IN_FLOAT32},
    {"TensorScatterMin", 3, "0", inlay_tf_scatter_nd, .variant = SCATTER_MIN,
     .flags = TF_IN_FLOAT32},
    {"TensorScatterSub", 3, "0", inlay_tf_scatter_nd, .variant = TF_SCATTER_SUBTRACT,
     .flags = TF_IN_FLOAT32},
    {"TensorScatterUpdate", 3, "0", inlay_tf_scatter_nd, .variant = SCATTER_REPLACE},
    {"TensorStridedSliceUpdate", 5, "0", .build = inlay_tf_replace_slice},
    {0},
};
