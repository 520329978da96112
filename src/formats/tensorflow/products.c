/* Matrix products, and the bias that follows one. */
#include "formats/tensorflow/family.h"
#include "ops/einsum.h"
#include "ops/totals.h"

static inlay_value *matmul(const tf_op *op) {
  inlay_expect_rank(op->b, op->in[0], 2, "first matrix");
  inlay_expect_rank(op->b, op->in[1], 2, "second matrix");
  return inlay_matmul_any(op->b, op->in[0], op->in[1],
                          inlay_tf_bool(op->node, "transpose_a", false),
                          inlay_tf_bool(op->node, "transpose_b", false));
}

static inlay_value *batch_matmul(const tf_op *op) {
  inlay_type type = tf_result_type(op, 0);
  for (int i = 0; i < 2 && inlay_type_is_integer(type); i++)
    op->in[i] = inlay_cast(op->b, op->in[i], type);
  return inlay_matmul_any(op->b, op->in[0], op->in[1], inlay_tf_bool(op->node, "adj_x", false),
                          inlay_tf_bool(op->node, "adj_y", false));
}

static inlay_value *einsum(const tf_op *op) {
  inlay_expect_shape(op->b, op->site->input_count <= 2, "it takes one or two operands");
  return inlay_einsum(op->b, inlay_tf_string(op->node, "equation", ""), op->in[0],
                      inlay_optional_input(op->site, 1));
}

static inlay_value *add_bias(const tf_op *op) {
  inlay_value *x = op->in[0], *bias = op->in[1];
  int axis = inlay_axis(op->b, inlay_tf_channels_first(op->node) ? 1 : -1, inlay_rank(x));
  inlay_expect_shape(op->b, inlay_rank(bias) == 1 && inlay_count(bias) == inlay_dim(x, axis),
                     "the bias %s does not fit the input %s",
                     inlay_shape_text(&bias->form.shape).text,
                     inlay_shape_text(&x->form.shape).text);
  while (++axis < inlay_rank(x)) bias = inlay_expand(op->b, bias, -1);
  return inlay_binary(op->b, FN_ADD, x, bias);
}

const tf_row inlay_tf_product_rows[] = {
    {"BatchMatMul", 2, "0", batch_matmul, .flags = TF_NO_HALVES},
    {"BatchMatMulV2", 2, "0", batch_matmul, .flags = TF_NO_HALVES},
    {"BatchMatMulV3", 2, "Tout=", batch_matmul, .flags = TF_NO_HALVES},
    {"BiasAdd", 2, "0", .build = add_bias},
    {"BiasAddV1", 2, "0", .build = add_bias},
    {"Einsum", 1, "0", einsum, .flags = TF_NO_HALVES | TF_MORE_INPUTS},
    {"MatMul", 2, "0", matmul, .flags = TF_NO_HALVES},
    {0},
};
