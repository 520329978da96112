/* Two matmuls with a softmax between them become one node, along with the scale, the mask, and the
 * views that split, repeat and join the heads. */
#include "ops/attention.h"

#include <string.h>

#include "ops/map.h"
#include "ops/product.h"
#include "ops/reduce.h"
#include "passes/passes.h"

enum { MOST_VIEWS = 8 };

static inlay_view merged(inlay_view view) {
  inlay_merge_axes(&view.shape, (int64_t *[]){view.stride}, 1);
  return view;
}

static inlay_view transposed(inlay_view view) {
  const inlay_view plain = view;
  for (int i = 1, rank = view.shape.rank; i <= 2; i++) {
    view.shape.dim[rank - i] = plain.shape.dim[rank - 3 + i];
    view.stride[rank - i] = plain.stride[rank - 3 + i];
  }
  return view;
}

/* Whether the node is a view that takes its input's elements in the order that `view` does. */
static bool views_like(const inlay_node *node, inlay_view view) {
  const inlay_view own = merged(*(const inlay_view *)node->attrs);
  view = merged(view);
  return own.start == view.start && inlay_shape_equal(&own.shape, &view.shape) &&
         memcmp(own.stride, view.stride, view.shape.rank * sizeof *view.stride) == 0;
}

/* Makes `view`, which looks at the result of `inner`, look at its input instead. False if no
 * strides can do that. An axis of heads may be split, as where several heads share their keys. */
static bool look_through(inlay_view *view, inlay_view inner) {
  inner = merged(inner);
  inlay_view v = *view;
  int64_t spans[INLAY_MAX_RANK], reach[INLAY_MAX_RANK] = {0};
  inlay_shape_strides(&inner.shape, spans);
  v.start = inner.start;
  for (int i = 0; i < inner.shape.rank; i++) {
    reach[i] = view->start / spans[i] % inner.shape.dim[i];
    v.start += reach[i] * inner.stride[i];
  }
  for (int axis = v.shape.rank - 1; axis >= 0; axis--) {
    const int64_t stride = v.stride[axis], size = v.shape.dim[axis];
    if (size == 1 || !stride) continue;
    int i = 0;
    while (i < inner.shape.rank && spans[i] > stride) i++;
    if (i == inner.shape.rank || stride % spans[i]) return false;
    const int64_t step = stride / spans[i], fit = inner.shape.dim[i] / step;
    if (axis < v.shape.rank - 2 && v.shape.rank < INLAY_MAX_RANK && fit > 1 && fit < size &&
        size % fit == 0) {
      memmove(v.stride + axis + 1, v.stride + axis, (v.shape.rank - axis) * sizeof *v.stride);
      inlay_shape_insert(&v.shape, axis, size / fit);
      v.stride[axis++] *= fit;
      v.shape.dim[axis] = fit;
    }
    reach[i] += (v.shape.dim[axis] - 1) * step;
    if (reach[i] >= inner.shape.dim[i]) return false;
    v.stride[axis] = step * inner.stride[i];
  }
  *view = v;
  return true;
}

/* Returns what to read `x` from, as matrices for all the heads, and sets how. */
static inlay_value *operand(inlay_builder *b, inlay_value *x, bool transposes,
                            const inlay_shape *scores, inlay_view *best) {
  inlay_view own = inlay_whole_view(x);
  if (transposes) own = transposed(own);
  const int rank = scores->rank, added = rank - own.shape.rank;
  inlay_view view = {.shape = *scores};
  for (int axis = added; axis < rank; axis++) {
    if (axis >= rank - 2) view.shape.dim[axis] = own.shape.dim[axis - added];
    if (own.shape.dim[axis - added] > 1) view.stride[axis] = own.stride[axis - added];
  }
  inlay_value *found = NULL, *from = inlay_before_reshapes(x);
  for (int i = 0; i < MOST_VIEWS; i++) {
    const int last = view.shape.rank - 1;
    if (view.stride[last] == 1 || view.shape.dim[last] == 1) found = from, *best = view;
    const inlay_node *node = inlay_producer_if(from, &inlay_op_view);
    if (!node || !look_through(&view, *(const inlay_view *)node->attrs)) break;
    from = inlay_before_reshapes(node->inputs[0]);
  }
  if (found) return found;
  /* Only a transposing leaves the rows strided. */
  x = inlay_add_view(b, x, own);
  view = (inlay_view){.shape = *scores};
  view.shape.dim[rank - 2] = own.shape.dim[own.shape.rank - 2];
  view.shape.dim[rank - 1] = own.shape.dim[own.shape.rank - 1];
  inlay_broadcast_strides(&own.shape, rank, view.stride);
  *best = view;
  return x;
}

/* The node behind any reshapes, if nothing else reads what comes of it. */
static const inlay_node *sole_source(const inlay_value *value) {
  while (inlay_sole_producer_if(value, &inlay_op_reshape)) value = value->producer->inputs[0];
  return value->uses == 1 ? value->producer : NULL;
}

static bool is_plain_matmul(const inlay_node *node) {
  if (!node || node->op != &inlay_op_matmul) return false;
  const inlay_range *range = node->attrs;
  return !node->inputs[PRODUCT_BIAS] && !node->inputs[PRODUCT_RESIDUAL] &&
         range->low == -INFINITY && range->high == INFINITY;
}

/* Whether the node's result has as many matrices as `scores`, and of the same shape. */
static bool gives(const inlay_node *node, const inlay_shape *scores) {
  const inlay_value *y = node ? node->outputs[0] : NULL;
  return y && inlay_rank(y) >= 2 && inlay_count(y) == inlay_shape_count(scores) &&
         inlay_dim(y, -1) == scores->dim[scores->rank - 1] &&
         inlay_dim(y, -2) == scores->dim[scores->rank - 2];
}

/* Passes a node that scales by a number above 0, which `*factor` takes in. */
static const inlay_node *before_scale(const inlay_node *node, float *factor) {
  float number = 0;
  const inlay_value *x = inlay_beside_number(node, FN_MUL, &number);
  if (!x && (x = inlay_beside_number(node, FN_DIV, &number)))
    number = x == node->inputs[0] ? 1 / number : 0;
  if (!x || number < 0 || !isnormal(number * *factor)) return node;
  *factor *= number;
  return sole_source(x);
}

typedef struct {
  const inlay_node *product, *masking;
  int side;        /* Of the scores, among the inputs of the masking. */
  bool keys_first; /* The product is keys times queries, and is then transposed. */
  float scale;
} scoring;

/* Whether `node` is a product of queries and keys, perhaps transposed and scaled. */
static bool find_product(const inlay_node *node, const inlay_shape *scores, scoring *s) {
  s->scale = 1;
  node = before_scale(node, &s->scale);
  inlay_view other = transposed((inlay_view){.shape = *scores});
  inlay_shape_strides(&other.shape, other.stride);
  const bool is_view = node && node->op == &inlay_op_view;
  if (is_view && !views_like(node, transposed(other))) return false;
  s->product = is_view ? sole_source(node->inputs[0]) : node;
  /* With one query, a reshape does the transposing. */
  s->keys_first = is_view || (scores->dim[scores->rank - 2] == 1 && !gives(node, scores));
  return is_plain_matmul(s->product) && gives(s->product, s->keys_first ? &other.shape : scores);
}

/* The same, with a mask that is added, or that selects between the scores and a number. */
static bool find_masked(const inlay_node *node, const inlay_shape *scores, scoring *s) {
  const bool selects = inlay_is_function(node, FN_SELECT) && node->input_count == 3;
  if ((!selects && !inlay_operand_of(node, FN_ADD, 0)) || !gives(node, scores)) return false;
  s->masking = node;
  for (int side = 0; side < 2; side++) {
    const inlay_value *other = node->inputs[selects + !side];
    s->side = selects + side;
    if ((!selects ||
         (other->data && inlay_count(other) == 1 && *(const float *)other->data != 0)) &&
        find_product(sole_source(node->inputs[s->side]), scores, s))
      return true;
  }
  return false;
}

static const inlay_node *earlier_attention(const inlay_builder *b) {
  const inlay_node *node = b->before;
  while (node && node->op != &inlay_op_attention) node = node->previous;
  return node;
}

/* The mask as floats, with a row for each key. */
static inlay_value *mask_of(inlay_builder *b, const scoring *s, inlay_attention_attrs *attrs) {
  inlay_masking *m = &attrs->masking;
  m->shape = s->masking->outputs[0]->form.shape;
  for (int i = 0; i < s->masking->input_count; i++)
    if (i != s->side) m->inputs[i] = s->masking->inputs[i];
  attrs->mask_replaces = s->masking->input_count == 3;

  const inlay_node *earlier = earlier_attention(b);
  const inlay_attention_attrs *its = earlier ? earlier->attrs : NULL;
  if (its && inlay_shape_equal(&its->masking.shape, &m->shape) &&
      memcmp((const void *)its->masking.inputs, (const void *)m->inputs, sizeof m->inputs) == 0) {
    attrs->views[ATTENTION_MASK] = its->views[ATTENTION_MASK];
    return earlier->inputs[ATTENTION_MASK];
  }
  inlay_value *mask = m->inputs[!s->side];
  if (attrs->mask_replaces)
    mask = inlay_select(b, mask, s->side == 1 ? inlay_float(b, 0) : m->inputs[1],
                        s->side == 2 ? inlay_float(b, 0) : m->inputs[2]);
  inlay_shape shape = mask->form.shape;
  while (shape.rank < 2) inlay_shape_insert(&shape, 0, 1);
  mask = inlay_reshape(b, mask, shape);
  return inlay_ok(b) ? operand(b, mask, true, &m->shape, &attrs->views[ATTENTION_MASK]) : NULL;
}

static inlay_value *fuse_attention(inlay_builder *b, const inlay_node *node) {
  const inlay_matmul_attrs *weighing = node->attrs;
  inlay_value *weights = node->inputs[PRODUCT_X], *result = node->outputs[0];
  const inlay_shape *scores = &weights->form.shape;
  const inlay_node *softmax = sole_source(weights);
  if (!softmax || softmax->op != &inlay_op_softmax || !is_plain_matmul(node) ||
      weighing->x_transposed || inlay_dim(softmax->outputs[0], -1) != inlay_dim(weights, -1) ||
      inlay_count(result) / inlay_dim(result, -1) != inlay_count(weights) / inlay_dim(weights, -1))
    return NULL;
  const inlay_softmax_attrs *normalizing = softmax->attrs;
  inlay_attention_attrs attrs = {.heads = 1, .scale = 1, .beta = normalizing->scale};
  const inlay_node *last = before_scale(sole_source(softmax->inputs[0]), &attrs.beta);
  scoring s = {0};
  if (!find_product(last, scores, &s) && !find_masked(last, scores, &s)) return NULL;
  *(s.masking ? &attrs.scale : &attrs.beta) *= s.scale;
  if (normalizing->logarithm || !isnormal(attrs.beta)) return NULL;

  const inlay_matmul_attrs *product = s.product->attrs;
  const inlay_shape *heads = &s.product->outputs[0]->form.shape;
  const int left = s.keys_first ? ATTENTION_KEYS : ATTENTION_QUERIES;
  const int right = s.keys_first ? ATTENTION_QUERIES : ATTENTION_KEYS;
  inlay_value *inputs[ATTENTION_INPUTS] = {NULL};
  inputs[left] =
      operand(b, s.product->inputs[PRODUCT_X], product->x_transposed, heads, &attrs.views[left]);
  inputs[right] = operand(b, s.product->inputs[PRODUCT_WEIGHTS], !product->weights_transposed,
                          heads, &attrs.views[right]);
  inputs[ATTENTION_VALUES] = operand(b, node->inputs[PRODUCT_WEIGHTS], weighing->weights_transposed,
                                     &result->form.shape, &attrs.views[ATTENTION_VALUES]);
  if (s.masking) inputs[ATTENTION_MASK] = mask_of(b, &s, &attrs);
  b->origin = softmax->origin;
  inlay_value *y =
      inlay_apply(b, &inlay_op_attention, inputs, ATTENTION_INPUTS, &attrs, sizeof attrs);
  return inlay_reshape(b, y, result->form.shape);
}

/* A view that puts each query's heads side by side. */
static inlay_value *join_heads(inlay_builder *b, const inlay_node *node) {
  const inlay_node *attention = sole_source(node->inputs[0]);
  if (!attention || attention->op != &inlay_op_attention) return NULL;
  const inlay_view view = merged(*(const inlay_view *)node->attrs);
  const int64_t *size = attention->outputs[0]->form.shape.dim, queries = size[1], width = size[3];
  const int64_t heads = view.shape.rank > 2 ? view.shape.dim[view.shape.rank - 2] : 0;
  if (size[2] != 1 || !heads || size[0] % heads) return NULL;
  const inlay_view joined = {INLAY_SHAPE(size[0] / heads, queries, heads, width),
                             0,
                             {heads * queries * width, width, queries * width, 1}};
  inlay_node_copy copy;
  if (!views_like(node, joined) || !inlay_copy_node(b, attention, &copy)) return NULL;
  ((inlay_attention_attrs *)copy.attrs)->heads = heads;
  return inlay_reshape(b, inlay_add_copy(b, &copy), node->outputs[0]->form.shape);
}

const inlay_rule inlay_attention_rules[] = {
    {&inlay_op_matmul, fuse_attention}, {&inlay_op_view, join_heads}, {0}};
