#include "ops/pointwise.h"

#include <string.h>

#include "kernels/pointwise.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/window.h"

enum {
  FEWEST_ROWS = POINTWISE_GROUP,
  FEWEST_COLUMNS = 16,
  BLOCK_ROWS = 4 * POINTWISE_GROUP,
  /* To repay looking for zeros. */
  LEAST_SKIPPING_DEPTH = 64,
  FEWEST_SKIPPING_COLUMNS = 48
};

/* clamp(x * scale + shift), where the two have a number for each channel, or are NULL. */
typedef struct {
  inlay_value *x, *scale, *shift;
  inlay_range range;
} affine;

/* If step `index` is `function` of `*slot` and a number for each channel: the latter. */
static inlay_value *take_step(const inlay_node *node, int *index, int *slot, int function) {
  const inlay_map *map = node->attrs;
  const map_step *step = &map->steps[*index];
  if (*index == map->count || step->function != function) return NULL;
  const int side = step->operand[1] == *slot, other = step->operand[!side];
  if (step->operand[side] != *slot || other >= node->input_count) return NULL;
  inlay_value *row = node->inputs[other];
  const int64_t channels = inlay_dim(node->outputs[0], -1);
  if (inlay_count(row) != channels || !inlay_rank(row) || inlay_dim(row, -1) != channels)
    return NULL;
  *slot = node->input_count + (*index)++;
  return row;
}

static bool is_affine(const inlay_node *node, affine *a) {
  const inlay_map *map = node->attrs;
  int slot = -1, index = 0;
  for (int i = 0; i < node->input_count; i++) {
    if (node->inputs[i]->form.type != INLAY_FLOAT32) return false;
    if (inlay_count(node->inputs[i]) == inlay_count(node->outputs[0])) slot = i;
  }
  if (slot < 0) return false;
  *a = (affine){node->inputs[slot], .range = INLAY_UNBOUNDED};
  a->scale = take_step(node, &index, &slot, FN_MUL);
  a->shift = take_step(node, &index, &slot, FN_ADD);
  const map_step *last = &map->steps[index];
  if (index < map->count && last->function == FN_CLAMP && last->operand[0] == slot) {
    a->range = (inlay_range){last->alpha, last->beta};
    index++;
  }
  return index == map->count;
}

static int64_t rows_of(const inlay_node *node) {
  return inlay_shape_span(&node->outputs[0]->form.shape, 0, 3);
}

static bool applies(const inlay_node *node) {
  return inlay_is_pointwise(node) && rows_of(node) >= FEWEST_ROWS &&
         inlay_dim(node->outputs[0], 3) >= FEWEST_COLUMNS;
}

void inlay_absorb_pointwise(const inlay_node *node) {
  if (!applies(node)) return;
  const inlay_value *x = node->inputs[PRODUCT_X];
  affine a;
  if (inlay_sole_producer_if(x, &inlay_op_map) && is_affine(x->producer, &a)) {
    x->producer->absorbed = true;
    x = a.x;
  }
  const inlay_node *concat = inlay_sole_producer_if(x, &inlay_op_concat);
  if (concat && *(const int *)concat->attrs == inlay_rank(x) - 1 &&
      concat->input_count <= POINTWISE_PIECES)
    x->producer->absorbed = true;
}

static bool is_rectified(const affine *a) {
  return a->range.low == 0 || (!a->shift && inlay_is_rectified(a->x));
}

bool inlay_lower_pointwise(inlay_planner *planner, const inlay_node *node) {
  if (!applies(node)) return false;
  affine a = {node->inputs[PRODUCT_X], .range = INLAY_UNBOUNDED};
  const inlay_node *before = inlay_absorbed(a.x);
  if (before && before->op == &inlay_op_map) is_affine(before, &a);
  const inlay_value *filter = node->inputs[PRODUCT_WEIGHTS];
  const int64_t depth = inlay_dim(filter, 3), columns = inlay_dim(filter, 0);
  pointwise_params p = {.rows = rows_of(node),
                        .gathers = before != NULL,
                        .skips_zeros = depth >= LEAST_SKIPPING_DEPTH &&
                                       columns >= FEWEST_SKIPPING_COLUMNS && is_rectified(&a) &&
                                       inlay_is_finite_constant(filter),
                        .low = a.range.low,
                        .high = a.range.high};
  if (!p.gathers && !p.skips_zeros) return false;

  conv_params conv = {0};
  inlay_place places[POINTWISE_PIECE + POINTWISE_PIECES + 1] = {
      inlay_prepare_conv(planner, node, &conv),
      inlay_place_of(planner, node->inputs[PRODUCT_RESIDUAL]), inlay_place_of(planner, a.scale),
      inlay_place_of(planner, a.shift)};
  const inlay_node *concat = inlay_absorbed(a.x);
  p.pieces = concat ? concat->input_count : 1;
  for (int i = 0; i < p.pieces; i++) {
    inlay_value *piece = concat ? concat->inputs[i] : a.x;
    p.widths[i] = inlay_dim(piece, -1);
    places[POINTWISE_PIECE + i] = inlay_place_of(planner, piece);
  }
  places[POINTWISE_PIECE + p.pieces] = inlay_place_of(planner, node->outputs[0]);

  p.product = conv.product;
  if (p.gathers) p.product.row_stride = inlay_round_up(depth, 16) + 16;
  /* Skipping may change the sign of a zero, so the blocks do not depend on the threads. */
  p.block_rows = inlay_product_block(&p.product, p.rows,
                                     (1 + p.gathers) * depth * (int64_t)sizeof(float), BLOCK_ROWS);
  double scratch = p.gathers ? (p.block_rows + 2.0) * p.product.row_stride : 0;
  p.lists_offset = (int32_t)fmin(scratch, INT32_MAX);
  if (p.skips_zeros)
    scratch +=
        (double)inlay_divide_up(p.block_rows, POINTWISE_GROUP) * (double)pointwise_list_room(&p);
  if (inlay_plan_fits(planner, scratch * sizeof(float)))
    inlay_plan_call(
        planner, &(inlay_call){&inlay_kernel_pointwise, &p,
                               inlay_divide_up(p.rows, p.block_rows) * p.product.panels.panels,
                               places, .input_count = POINTWISE_PIECE + p.pieces, .output_count = 1,
                               .in_place = 1u << POINTWISE_RESIDUAL,
                               .scratch_bytes = (size_t)scratch * sizeof(float),
                               .multiply_adds = (uint64_t)p.rows * depth * columns,
                               .remark = inlay_epilogue_remark(planner, node)});
  return true;
}
