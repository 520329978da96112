/* Layer norm and RMS norm, recognised from their means and elementwise steps, become one node. */
#include <string.h>

#include "ops/layer_norm.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/reduce.h"
#include "passes/passes.h"

/* The size of the rows, if `value` is the mean of each row of `*x`, which it sets. Otherwise 0. */
static int64_t rows_of_mean(const inlay_value *value, inlay_value **x) {
  const inlay_node *node = value ? value->producer : NULL;
  if (!node || strcmp(node->op->name, "reduce") != 0 || value->form.type != INLAY_FLOAT32) return 0;
  const reduce_attrs *attrs = node->attrs;
  const inlay_shape *shape = &(*x = node->inputs[0])->form.shape;
  bool along_rows =
      attrs->function == REDUCE_MEAN && inlay_shape_span(shape, attrs->end, shape->rank) == 1;
  return along_rows ? inlay_shape_span(shape, attrs->first, attrs->end) : 0;
}

typedef struct {
  inlay_value *x;
  inlay_layer_norm_attrs attrs;
} norm;

static bool is_mean(const inlay_value *value, const norm *n) {
  inlay_value *x = NULL;
  return rows_of_mean(value, &x) == n->attrs.size && x == n->x;
}

static bool is_centred(const inlay_value *value, map_function function, const norm *n) {
  return inlay_operand_of(value->producer, function, 0) == n->x &&
         is_mean(value->producer->inputs[1], n);
}

/* What `value` is the square of, or NULL. */
static inlay_value *root_of(const inlay_value *value) {
  const inlay_node *node = value ? value->producer : NULL;
  return node && inlay_is_function(node, FN_MUL) && node->input_count == 1 ? node->inputs[0] : NULL;
}

/* Keras may take the square of the mean from the mean of the squares, and clamp that at zero. */
static bool is_variance(const inlay_value *value, norm *n) {
  if (inlay_is_function(value->producer, FN_CLAMP)) {
    const map_step *clamp = ((const inlay_map *)value->producer->attrs)->steps;
    if (clamp->alpha == 0 && clamp->beta == INFINITY) value = value->producer->inputs[0];
  }
  const inlay_value *correction = inlay_operand_of(value->producer, FN_SUB, 1);
  inlay_value *squares = NULL;
  n->attrs.size = rows_of_mean(correction ? value->producer->inputs[0] : value, &squares);
  if (!n->attrs.size) return false;
  inlay_value *terms = root_of(squares);
  if (n->attrs.keeps_mean) return !correction && terms == n->x;
  inlay_value *averaged = NULL;
  if (correction && rows_of_mean(root_of(correction), &averaged) != n->attrs.size) return false;
  if (correction && terms == n->x) return averaged == n->x;
  return (terms ? is_centred(terms, FN_SUB, n) : is_centred(squares, FN_SQUARED_DIFFERENCE, n)) &&
         (!correction || is_centred(averaged, FN_SUB, n));
}

/* Whether `value` is this function of the variance of the rows of n->x, plus a number. */
static bool is_deviation(const inlay_value *value, map_function function, norm *n) {
  if (!inlay_is_function(value->producer, function)) return false;
  const inlay_value *variance =
      inlay_beside_number(value->producer->inputs[0]->producer, FN_ADD, &n->attrs.epsilon);
  return variance && is_variance(variance, n);
}

/* Whether `factor` is scale / deviation. The scale may be NULL. */
static bool is_factor(const inlay_value *factor, norm *n, inlay_value **scale) {
  for (int side = 0; side < 2; side++)
    if ((*scale = inlay_operand_of(factor->producer, FN_MUL, side)) &&
        is_deviation(factor->producer->inputs[!side], FN_RSQRT, n))
      return true;
  *scale = NULL;
  return is_deviation(factor, FN_RSQRT, n);
}

static inlay_value *standardize(inlay_builder *b, const norm *n, inlay_value *scale) {
  inlay_value *y = inlay_layer_norm(b, n->x, NULL, NULL, n->attrs);
  return scale ? inlay_binary(b, FN_MUL, y, scale) : y;
}

/* (x - mean) / deviation, or x / its root mean square. Where a gradient reads the divisor too,
 * nothing would be saved. */
static inlay_value *match_quotient(inlay_builder *b, const inlay_node *node) {
  bool divides = inlay_is_function(node, FN_DIV);
  for (int form = 0; form < (divides ? 2 : 4); form++) {
    const bool side = form / 2, keeps_mean = form % 2;
    inlay_value *top = inlay_operand_of(node, divides ? FN_DIV : FN_MUL, side);
    norm n = {top && !keeps_mean ? inlay_operand_of(top->producer, FN_SUB, 0) : top,
              {.keeps_mean = keeps_mean}};
    inlay_value *other = n.x ? node->inputs[!side] : NULL, *scale = NULL;
    if (other && other->uses == 1 &&
        (divides ? is_deviation(other, FN_SQRT, &n) : is_factor(other, &n, &scale)) &&
        (keeps_mean || is_centred(top, FN_SUB, &n)))
      return standardize(b, &n, scale);
  }
  return NULL;
}

/* The other operand, if `value` is `function` of `known` and that. */
static inlay_value *beside(const inlay_value *value, map_function function,
                           const inlay_value *known) {
  for (int side = 0; side < 2; side++)
    if (inlay_operand_of(value->producer, function, side) == known)
      return value->producer->inputs[!side];
  return NULL;
}

static bool is_negated_mean(const inlay_value *value, const norm *n) {
  return value && inlay_is_function(value->producer, FN_NEGATE) &&
         is_mean(value->producer->inputs[0], n);
}

/* Whether `shift` is offset - mean * factor, in any of its spellings. The offset may be NULL. */
static bool is_shift(const inlay_value *shift, const inlay_value *factor, const norm *n,
                     inlay_value **offset) {
  const inlay_node *node = shift->producer;
  if ((*offset = inlay_operand_of(node, FN_SUB, 0)))
    return is_mean(beside(node->inputs[1], FN_MUL, factor), n);
  for (int side = 0; side < 2; side++)
    if ((*offset = inlay_operand_of(node, FN_ADD, side)) &&
        is_negated_mean(beside(node->inputs[!side], FN_MUL, factor), n))
      return true;
  *offset = NULL;
  return is_negated_mean(beside(shift, FN_MUL, factor), n);
}

/* x * factor + shift, as tf.nn.batch_normalization has it. */
static inlay_value *match_sum(inlay_builder *b, const inlay_node *node) {
  for (int sides = 0; sides < 4; sides++) {
    const inlay_value *scaled = inlay_operand_of(node, FN_ADD, sides / 2);
    norm n = {.x = scaled ? inlay_operand_of(scaled->producer, FN_MUL, sides % 2) : NULL};
    inlay_value *factor = n.x ? scaled->producer->inputs[!(sides % 2)] : NULL, *scale, *offset;
    if (!factor || factor->uses != 2 || !is_factor(factor, &n, &scale) ||
        !is_shift(node->inputs[!(sides / 2)], factor, &n, &offset))
      continue;
    inlay_value *y = standardize(b, &n, scale);
    return offset ? inlay_binary(b, FN_ADD, y, offset) : y;
  }
  return NULL;
}

static inlay_value *take_in_row(inlay_builder *b, const inlay_node *node) {
  bool adds = inlay_is_function(node, FN_ADD);
  for (int side = 0; side < 2; side++) {
    inlay_value *y = inlay_operand_of(node, adds ? FN_ADD : FN_MUL, side);
    const inlay_node *earlier =
        y && y->uses == 1 ? inlay_sole_producer_if(inlay_before_reshapes(y), &inlay_op_layer_norm)
                          : NULL;
    if (!earlier || earlier->inputs[LAYER_NORM_OFFSET] ||
        (!adds && earlier->inputs[LAYER_NORM_SCALE]))
      continue;
    const inlay_layer_norm_attrs *attrs = earlier->attrs;
    inlay_value *row = node->inputs[!side];
    if (!inlay_spans_rows(row, y, attrs->size)) continue;
    return inlay_layer_norm(b, inlay_reshape(b, earlier->inputs[LAYER_NORM_X], y->form.shape),
                            adds ? earlier->inputs[LAYER_NORM_SCALE] : row, adds ? row : NULL,
                            *attrs);
  }
  return NULL;
}

const inlay_rule inlay_norm_rules[] = {
    {&inlay_op_map, match_quotient}, {&inlay_op_map, match_sum}, {&inlay_op_map, take_in_row}, {0}};
