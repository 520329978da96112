/* Float products: matmul and convolution. Each computes clamp(product + bias + residual). */
#ifndef INLAY_OPS_PRODUCT_H
#define INLAY_OPS_PRODUCT_H

#include "graph/builder.h"
#include "kernels/matmul.h"
#include "plan/planner.h"

/* The inputs of a product, of which all but two may be NULL. The bias has one number for each
 * column of the result. The residual has the result's shape, but may have fewer columns, and then
 * ends in zeros. The limit, for a matmul of one matrix, is an int32: later rows are not wanted, and
 * their results may be any that x could give, or zeros. */
enum { PRODUCT_X, PRODUCT_WEIGHTS, PRODUCT_BIAS, PRODUCT_RESIDUAL, PRODUCT_LIMIT, PRODUCT_INPUTS };

/* x is [..., rows, depth] and the weights are [..., depth, columns], unless they are transposed.
 * The leading axes broadcast. */
typedef struct inlay_matmul_attrs {
  inlay_range range;
  bool x_transposed, weights_transposed;
  activation_params activation; /* Once the range is final. */
} inlay_matmul_attrs;
extern const inlay_op inlay_op_matmul;
inlay_value *inlay_matmul(inlay_builder *b, inlay_value *x, inlay_value *weights, inlay_value *bias,
                          bool x_transposed, bool weights_transposed);

/* The activation among the attributes of a matmul, a conv or a depthwise. */
activation_params *inlay_activation_in(const inlay_op *op, const void *attrs);

/* For the ops themselves. */

/* What a step's description says of the work that it does as it stores. */
const char *inlay_epilogue_remark(inlay_planner *planner, const inlay_node *node);

/* The shape of a matmul's result. False, failing the builder, if there is none. */
bool inlay_matmul_shape(inlay_builder *b, const inlay_value *x, const inlay_value *weights,
                        bool x_transposed, bool weights_transposed, inlay_shape *shape);

/* Checks the types, and the bias and the residual against the result. */
void inlay_check_product(inlay_builder *b, const inlay_node *node, const inlay_form *result);

/* A product may skip the zeros of x if its weights are finite. After a ReLU there are many. */
bool inlay_is_finite_constant(const inlay_value *value);
bool inlay_is_rectified(inlay_value *x);

/* Splits `columns` into panels, for contiguous rows and nothing after the sums. */
product_layout inlay_plain_product(int64_t depth, int64_t columns, int lanes, int most_vectors);

/* The same, with the node's residual and range. */
product_layout inlay_product_layout(const inlay_node *node, int64_t depth, int64_t columns,
                                    int lanes, int most_vectors);

/* Packs `matrices` of the node's weights, with its bias. */
inlay_place inlay_pack_weights(inlay_planner *planner, const inlay_node *node, pack_params p,
                               int64_t matrices);

/* Adds the call of a kernel whose buffers are x, packed weights, the residual, the limit and the
 * result. */
void inlay_plan_product(inlay_planner *planner, const inlay_node *node, inlay_place packed,
                        inlay_call call);

/* How many of `count` units of x to take at a time against all the weights. Small weights stay in
 * the cache anyway, so x is taken in small blocks that are then used up while they are there. */
int64_t inlay_product_block(const product_layout *layout, int64_t count, int64_t unit_bytes,
                            int64_t fewest);

/* Lowers a node whose x is `rows` rows in each matrix. `p` has only the batch filled in. */
void inlay_lower_matmul(inlay_planner *planner, const inlay_node *node, matmul_params p,
                        int64_t depth, bool x_transposed, bool weights_transposed);

#endif
