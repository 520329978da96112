/* Where only a slice of a result is read, only that is computed, and so on back through the graph.
 * A classifier that reads one token, or a decoder its last, thus skips most of its last layer. */
#include <string.h>

#include "ops/layer_norm.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/product.h"
#include "ops/reduce.h"
#include "passes/passes.h"

/* A larger share might not repay slicing every input. */
enum { LEAST_SHRINKING = 4 };

/* Positions [first, first + count) of the middle axis of [any][size][inner], whatever the shape. */
typedef struct {
  int64_t size, inner, first, count;
} part;

/* The note of a value that some of its readers want only a part of. */
typedef struct {
  part wanted;
  int readers;
  bool shrinks;
  inlay_value *smaller;
} demand;

static int64_t common_factor(int64_t a, int64_t b) { return b ? common_factor(b, a % b) : a; }

static int64_t span_after(const inlay_value *value, int axis) {
  return inlay_shape_span(&value->form.shape, axis + 1, inlay_rank(value));
}

/* Whether the node is a view of just one small part of its input. */
static bool is_slice(const inlay_node *node, part *p) {
  if (node->op != &inlay_op_view || !inlay_count(node->outputs[0])) return false;
  inlay_view view = *(const inlay_view *)node->attrs;
  inlay_merge_axes(&view.shape, (int64_t *[]){view.stride}, 1);
  int rank = view.shape.rank;
  const int64_t run = rank && view.stride[rank - 1] == 1 ? view.shape.dim[--rank] : 1;
  const int64_t total = inlay_count(node->inputs[0]), period = rank ? view.stride[0] : total;
  if (rank > 1 || (rank && period * view.shape.dim[0] != total) || run * LEAST_SHRINKING > period)
    return false;
  const int64_t inner = common_factor(common_factor(period, run), view.start);
  *p = (part){period / inner, inner, view.start / inner, run / inner};
  return true;
}

/* The one axis that the part cuts, or -1. */
static int axis_of(const inlay_value *value, part p) {
  for (int axis = 0; axis < inlay_rank(value); axis++)
    if (p.inner % span_after(value, axis) == 0 &&
        span_after(value, axis - 1) % (p.size * p.inner) == 0)
      return axis;
  return -1;
}

/* Makes a view take the part of its result from a part of its input, if it can. */
static bool shrink_view(const inlay_node *node, int axis, part *p, inlay_view *view) {
  const int64_t step = p->inner / span_after(node->outputs[0], axis);
  p->inner = step * view->stride[axis];
  const int64_t period = p->size * p->inner;
  if (period <= 0 || view->shape.dim[axis] != p->size * step ||
      inlay_count(node->inputs[0]) % period)
    return false;
  int64_t reach = view->start + (step - 1) * view->stride[axis];
  for (int i = 0; i < view->shape.rank; i++) {
    if (i == axis || view->shape.dim[i] == 1) continue;
    if (view->stride[i] < 0) return false;
    if (view->stride[i] % period == 0)
      view->stride[i] = view->stride[i] / p->size * p->count;
    else
      reach += (view->shape.dim[i] - 1) * view->stride[i];
  }
  view->shape.dim[axis] = p->count * step;
  return reach < p->inner;
}

/* Whether each position along an axis of the result comes from that position of the inputs. */
static bool keeps_apart(const inlay_node *node, int axis) {
  const inlay_value *y = node->outputs[0];
  const bool is_last = axis == inlay_rank(y) - 1;
  if (node->op == &inlay_op_map) return !((const inlay_map *)node->attrs)->exact;
  if (node->op == &inlay_op_softmax) return !is_last;
  if (node->op == &inlay_op_concat) return axis != *(const int *)node->attrs;
  if (node->op == &inlay_op_layer_norm)
    return span_after(y, axis) >= ((const inlay_layer_norm_attrs *)node->attrs)->size;
  if (node->op == &inlay_op_matmul)
    return !node->inputs[PRODUCT_RESIDUAL] && !(is_last && node->inputs[PRODUCT_BIAS]) &&
           !(is_last && node->inputs[PRODUCT_WEIGHTS]->data);
  return strcmp(node->op->name, "reduce") == 0;
}

static bool can_shrink(const inlay_node *node, part p) {
  if (node->op == &inlay_op_reshape) return true;
  const int axis = axis_of(node->outputs[0], p);
  if (axis < 0 || node->input_count > MAP_INPUTS) return false;
  for (int i = 0; i < node->input_count; i++)
    if (node->inputs[i] && !inlay_count(node->inputs[i])) return false;
  if (node->op != &inlay_op_view) return keeps_apart(node, axis);
  inlay_view view = *(const inlay_view *)node->attrs;
  return shrink_view(node, axis, &p, &view);
}

/* For a node that can shrink: turns the part of its result into that of an input, and gives that
 * input's new shape. False if the whole input is needed. */
static bool part_of_input(const inlay_node *node, int index, part *p, inlay_shape *shape) {
  const inlay_value *x = node->inputs[index], *y = node->outputs[0];
  if (!x || (index && node->op == &inlay_op_layer_norm)) return false;
  *shape = INLAY_SHAPE(inlay_count(x) / p->size * p->count);
  if (node->op == &inlay_op_reshape) return true;
  const int axis = axis_of(y, *p);
  if (node->op == &inlay_op_view) {
    inlay_view view = *(const inlay_view *)node->attrs;
    return shrink_view(node, axis, p, &view);
  }
  int from_end = inlay_rank(y) - axis;
  if (node->op == &inlay_op_matmul) {
    const inlay_matmul_attrs *attrs = node->attrs;
    if (index > PRODUCT_WEIGHTS || from_end == (index == PRODUCT_X ? 1 : 2)) return false;
    if (from_end <= 2 && (index == PRODUCT_X ? attrs->x_transposed : attrs->weights_transposed))
      from_end = 3 - from_end;
  }
  const int own = inlay_rank(x) - from_end;
  if (own < 0 || inlay_dim(x, own) == 1) return false;
  p->inner = p->inner / span_after(y, axis) * span_after(x, own);
  *shape = x->form.shape;
  shape->dim[own] = shape->dim[own] / p->size * p->count;
  return true;
}

static void want(inlay_builder *b, inlay_value *value, part p) {
  if (!value->producer || value->producer->output_count != 1) return;
  demand *d = value->note;
  if (!d && (d = value->note = inlay_scratch(b, 1, sizeof *d))) d->wanted = p;
  if (d) d->readers += memcmp(&d->wanted, &p, sizeof p) == 0;
}

static void note_demands(inlay_builder *b, const inlay_node *node) {
  demand *d = node->output_count == 1 ? node->outputs[0]->note : NULL;
  part p;
  if (d && d->readers == node->outputs[0]->uses && can_shrink(node, d->wanted)) {
    d->shrinks = true;
    for (int i = 0; i < node->input_count; i++) {
      inlay_shape shape;
      p = d->wanted;
      if (part_of_input(node, i, &p, &shape)) want(b, node->inputs[i], p);
    }
  } else if (is_slice(node, &p)) {
    want(b, node->inputs[0], p);
  }
}

static inlay_value *smaller_of(const inlay_value *value) {
  return value->note ? ((const demand *)value->note)->smaller : NULL;
}

static inlay_value *take(inlay_builder *b, inlay_value *x, part p) {
  if (smaller_of(x)) return smaller_of(x);
  const int64_t period = p.size * p.inner;
  const inlay_shape shape = INLAY_SHAPE(inlay_count(x) / period, p.count * p.inner);
  return inlay_add_view(b, x, (inlay_view){shape, p.first * p.inner, {period, 1}});
}

static inlay_value *shrink(inlay_builder *b, const inlay_node *node, part wanted) {
  if (node->op == &inlay_op_reshape) return take(b, node->inputs[0], wanted);
  if (node->op == &inlay_op_view) {
    inlay_view view = *(const inlay_view *)node->attrs;
    shrink_view(node, axis_of(node->outputs[0], wanted), &wanted, &view);
    return inlay_add_view(b, take(b, node->inputs[0], wanted), view);
  }
  inlay_node_copy copy;
  if (!inlay_copy_node(b, node, &copy)) return NULL;
  for (int i = 0; i < node->input_count; i++) {
    part p = wanted;
    inlay_shape shape;
    if (part_of_input(node, i, &p, &shape))
      copy.inputs[i] = inlay_reshape(b, take(b, node->inputs[i], p), shape);
  }
  return inlay_add_copy(b, &copy);
}

void inlay_hoist_slices(inlay_builder *b) {
  inlay_values noted = {0};
  for (const inlay_node *node = b->graph->last; node && inlay_ok(b); node = node->previous) {
    note_demands(b, node);
    if (node->output_count == 1 && node->outputs[0]->note)
      (void)INLAY_APPEND(b, noted, node->outputs[0]);
  }
  for (inlay_node *node = b->graph->first; node && noted.count && inlay_ok(b); node = node->next) {
    inlay_node_resolve(node);
    if (node->output_count != 1) continue;
    inlay_value *y = node->outputs[0];
    demand *d = y->note;
    b->before = node;
    b->origin = node->origin;
    if (d && d->shrinks)
      d->smaller = shrink(b, node, d->wanted);
    else if (node->op == &inlay_op_view && smaller_of(node->inputs[0]))
      inlay_graph_replace(b->graph, y,
                          inlay_reshape(b, smaller_of(node->inputs[0]), y->form.shape));
  }
  b->before = NULL;
  for (int i = 0; i < noted.count; i++) noted.items[i]->note = NULL;
}
