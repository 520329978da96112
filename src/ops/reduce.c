#include "ops/reduce.h"

#include "ops/backward.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "plan/planner.h"

static void reduce_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const reduce_attrs *attrs = node->attrs;
  const inlay_value *x = node->inputs[0];
  *output = x->form;
  bool orders = attrs->function == REDUCE_MAX || attrs->function == REDUCE_MIN;
  if (!inlay_type_is_integer(output->type) && !(orders && output->type == INLAY_BOOL))
    inlay_expect_type(b, x, INLAY_FLOAT32, "input");
  for (int axis = attrs->first; axis < attrs->end; axis++) output->shape.dim[axis] = 1;
}

static void arg_reduce_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const reduce_attrs *attrs = node->attrs;
  const inlay_value *x = node->inputs[0];
  inlay_type type = x->form.type;
  if (type != INLAY_BOOL && (type < INLAY_INT8 || type > INLAY_UINT8))
    inlay_expect_type(b, x, INLAY_FLOAT32, "input");
  inlay_expect_shape(b, inlay_dim(x, attrs->first) > 0, "axis %d is empty", attrs->first);
  *output = (inlay_form){.type = attrs->positions, .shape = x->form.shape};
  inlay_shape_remove(&output->shape, attrs->first);
}

/* A long axis of floats is reduced in parts of about this many elements, and then the parts are. */
enum { PART_ELEMENTS = 32 << 10 };

static void reduce_floats(inlay_planner *planner, reduce_params p, int64_t outer, inlay_place from,
                          inlay_place to) {
  int64_t most = PART_ELEMENTS / inlay_min(p.inner, REDUCE_COLUMNS);
  p.parts = p.size > 2 * most ? inlay_divide_up(p.size, most) : 1;
  p.part_size = p.parts > 1 ? most : p.size;
  reduce_params first = p;
  if (p.parts > 1) first.divisor = 1;
  inlay_place parts = p.parts > 1 ? inlay_plan_temporary(planner, to.bytes * p.parts) : to;
  inlay_plan_call(planner, &(inlay_call){&inlay_kernel_reduce, &first,
                                         outer * p.parts * inlay_divide_up(p.inner, REDUCE_COLUMNS),
                                         INLAY_PLACES(from, parts)});
  p.size = p.parts;
  if (p.parts > 1) reduce_floats(planner, p, outer, parts, to);
}

static void reduce_lower(inlay_planner *planner, const inlay_node *node) {
  const reduce_attrs *attrs = node->attrs;
  const inlay_form *form = &node->inputs[0]->form;
  int64_t results = inlay_count(node->outputs[0]);
  if (!results) return;
  reduce_params p = {attrs->function, form->type,
                     inlay_shape_span(&form->shape, attrs->first, attrs->end),
                     inlay_shape_span(&form->shape, attrs->end, form->shape.rank),
                     .wide_indices = attrs->positions == INLAY_INT64};
  if (!attrs->positions && form->type == INLAY_FLOAT32) {
    p.divisor = attrs->function == REDUCE_MEAN ? (float)p.size : 1;
    reduce_floats(planner, p, results / p.inner, inlay_place_of(planner, node->inputs[0]),
                  inlay_place_of(planner, node->outputs[0]));
    return;
  }
  const inlay_kernel *kernel =
      attrs->positions ? &inlay_kernel_arg_reduce : &inlay_kernel_reduce_whole;
  inlay_plan_node(planner, node, (inlay_call){kernel, &p, .items = results});
}

static void reduce_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  const reduce_attrs *attrs = node->attrs;
  const unsigned axes = (1u << attrs->end) - (1u << attrs->first);
  inlay_value *x = node->inputs[0], *y = node->outputs[0], *dx = inlay_gradient_of(g, y);
  if (attrs->function == REDUCE_MEAN) {
    int64_t size = inlay_shape_span(&x->form.shape, attrs->first, attrs->end);
    dx = inlay_binary(b, FN_DIV, dx, inlay_float(b, (float)size));
  } else if (attrs->function == REDUCE_PRODUCT) {
    inlay_factors own = inlay_split_factors(b, x);
    inlay_factors all = {inlay_reduce(b, REDUCE_PRODUCT, own.nonzero, axes),
                         inlay_reduce(b, REDUCE_SUM, own.zeros, axes)};
    dx = inlay_binary(b, FN_MUL, dx, inlay_other_factors(b, all, own));
  } else if (attrs->function != REDUCE_SUM) { /* Equal extremes share it. */
    inlay_value *chosen = inlay_cast(b, inlay_binary(b, FN_EQUAL, x, y), INLAY_FLOAT32);
    dx = inlay_binary(b, FN_MUL, chosen,
                      inlay_binary(b, FN_DIV, dx, inlay_reduce(b, REDUCE_SUM, chosen, axes)));
  }
  inlay_add_gradient(g, x, inlay_broadcast(b, dx, x->form.shape));
}

static const inlay_op reduce_op = {
    .name = "reduce", .infer = reduce_infer, .lower = reduce_lower, .gradient = reduce_gradient};
static const inlay_op arg_reduce_op = {
    .name = "arg_reduce", .infer = arg_reduce_infer, .lower = reduce_lower};

/* One node for each run of neighbouring axes. */
static inlay_value *reduce_runs(inlay_builder *b, reduce_function function, inlay_value *x,
                                unsigned axes) {
  for (int first = 0, end = 0; first < inlay_rank(x); first = end + 1) {
    for (end = first; end < inlay_rank(x) && axes >> end & 1;) end++;
    reduce_attrs attrs = {function, first, end, INLAY_TYPE_UNKNOWN};
    if (inlay_shape_span(&x->form.shape, first, end) != 1) x = INLAY_APPLY(b, reduce_op, attrs, x);
  }
  return x;
}

inlay_value *inlay_reduce(inlay_builder *b, reduce_function function, inlay_value *x,
                          unsigned axes) {
  inlay_type type = x->form.type;
  if (function != REDUCE_MEAN || !inlay_type_is_integer(type))
    return reduce_runs(b, function, x, axes);
  /* A mean of truncated means would not be the mean. */
  inlay_value *sum = reduce_runs(b, REDUCE_SUM, inlay_cast(b, x, INLAY_INT64), axes);
  int64_t count = inlay_max(inlay_count(x) / inlay_max(inlay_count(sum), 1), 1);
  return inlay_cast(b, inlay_binary(b, FN_DIV, sum, inlay_int64(b, count)), type);
}

inlay_value *inlay_arg_reduce(inlay_builder *b, reduce_function function, inlay_value *x, int axis,
                              inlay_type type) {
  reduce_attrs attrs = {function, axis, axis + 1, type == INLAY_INT64 ? INLAY_INT64 : INLAY_INT32};
  return INLAY_APPLY(b, arg_reduce_op, attrs, x);
}
