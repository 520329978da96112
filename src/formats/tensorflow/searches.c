/* Ops that rank elements, or find where they belong among others. */
#include "formats/tensorflow/family.h"
#include "ops/indexing.h"
#include "ops/order.h"
#include "ops/reduce.h"
#include "ops/search.h"

static inlay_value *bucketize(const tf_op *op) {
  int count;
  const float *boundaries = inlay_tf_list(op->node, "boundaries", TF_FLOAT, &count);
  return inlay_bucketize(op->b, op->in[0], boundaries, count);
}

static bool is_one_sorted_row(const inlay_value *x) {
  const float *numbers = x->data;
  bool sorted = numbers && x->form.type == INLAY_FLOAT32 && inlay_dim(x, 0) == 1;
  for (int64_t i = 0; sorted && i < inlay_count(x); i++)
    sorted = numbers[i - (i > 0)] <= numbers[i];
  return sorted;
}

/* The boundaries that are less than x are those that, negated, are not at most -x. */
static inlay_value *count_less(inlay_builder *b, const inlay_value *row, inlay_value *x) {
  int count = inlay_count(row);
  float *mirrored = inlay_scratch(b, count, sizeof *mirrored);
  if (!mirrored) return &b->failed;
  for (int i = 0; i < count; i++) mirrored[i] = -((const float *)row->data)[count - 1 - i];
  inlay_value *others = inlay_bucketize(b, inlay_unary(b, FN_NEGATE, x), mirrored, count);
  return inlay_binary(b, FN_SUB, inlay_tf_like(b, others, count), others);
}

/* A binary search, with a step for each bit of the answer. */
static inlay_value *bisect(inlay_builder *b, inlay_value *rows, inlay_value *x, bool upper) {
  int64_t size = inlay_dim(rows, 1), step = 1;
  inlay_value *passed =
      inlay_zeros_of(b, (inlay_form){.type = INLAY_INT32, .shape = x->form.shape});
  while (2 * step <= size) step *= 2;
  for (; step && size && inlay_ok(b); step /= 2) {
    inlay_value *probe =
        inlay_binary(b, FN_ADD, passed, inlay_tf_like(b, passed, (double)step - 1));
    probe = inlay_binary(b, FN_MIN, probe, inlay_tf_like(b, probe, (double)size - 1));
    inlay_value *boundary = inlay_gather(b, rows, probe, 1, 1);
    inlay_value *next = inlay_binary(b, FN_ADD, probe, inlay_tf_like(b, probe, 1));
    passed = upper ? inlay_select(b, inlay_binary(b, FN_LESS, x, boundary), passed, next)
                   : inlay_select(b, inlay_binary(b, FN_LESS, boundary, x), next, passed);
  }
  return passed;
}

static inlay_value *bound(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *rows = op->in[0], *x = op->in[1];
  if (!inlay_expect_rank(b, rows, 2, "sorted input") || !inlay_expect_rank(b, x, 2, "values") ||
      !inlay_expect_shape(b, inlay_dim(rows, 0) == inlay_dim(x, 0),
                          "each row of values needs a sorted row"))
    return &b->failed;
  inlay_value *places = !is_one_sorted_row(rows) ? bisect(b, rows, x, op->variant)
                        : op->variant ? inlay_bucketize(b, x, rows->data, inlay_count(rows))
                                      : count_less(b, rows, x);
  return inlay_cast(b, places, tf_result_type(op, 0));
}

/* Ties count in favour of the target. */
static inlay_value *in_top_k(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *scores = op->in[0], *targets = op->in[1];
  if (!inlay_expect_rank(b, scores, 2, "predictions")) return &b->failed;
  inlay_value *last = inlay_tf_like(b, targets, (double)inlay_dim(scores, 1) - 1);
  inlay_value *valid =
      inlay_binary(b, FN_MIN, inlay_clamp(b, targets, (inlay_range){0, INFINITY}), last);
  inlay_value *own = inlay_expand(b, inlay_gather(b, scores, valid, 1, 1), -1);
  inlay_value *beats = inlay_cast(b, inlay_binary(b, FN_LESS, own, scores), op->in[2]->form.type);
  inlay_value *finite =
      inlay_binary(b, FN_LESS, inlay_unary(b, FN_ABS, scores), inlay_float(b, INFINITY));
  inlay_value *good = inlay_binary(
      b, FN_AND, inlay_reduce(b, REDUCE_MIN, finite, 1u << 1),
      inlay_binary(b, FN_LESS, inlay_reduce(b, REDUCE_SUM, beats, 1u << 1), op->in[2]));
  return inlay_binary(b, FN_AND, inlay_flatten(b, good), inlay_binary(b, FN_EQUAL, valid, targets));
}

static inlay_value *unique(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *which, *found, *padded = inlay_unique(b, op->in[0], &which, &found);
  int64_t count = inlay_known_count(op->site, found);
  op->out[1] = inlay_cast(b, which, tf_result_type(op, 1));
  if (op->variant)
    op->out[2] = inlay_reduce_segments(
        b, SCATTER_SUM, inlay_broadcast(b, inlay_tf_like(b, op->out[1], 1), which->form.shape),
        which, count);
  return inlay_slice(b, padded, 0, 0, count);
}

const tf_row inlay_tf_search_rows[] = {
    {"Bucketize", 1, "int32", .build = bucketize},
    {"InTopKV2", 3, "bool", .build = in_top_k},
    {"LowerBound", 2, "out_type=int32", bound, .flags = TF_NO_HALVES},
    {"TopKV2", 2, "values:0 indices:index_type=int32", .builtin = "TOPK_V2", .flags = TF_NO_HALVES},
    {"Unique", 1, "y:0 idx:out_idx=int32", unique, .flags = TF_NO_HALVES},
    {"UniqueWithCounts", 1, "y:0 idx:out_idx=int32 count:out_idx=int32", unique, .variant = true,
     .flags = TF_NO_HALVES},
    {"UpperBound", 2, "out_type=int32", bound, .variant = true, .flags = TF_NO_HALVES},
    {"Where", 1, "int64", .builtin = "WHERE"},
    {0},
};
