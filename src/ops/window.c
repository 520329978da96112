/* What the window ops share, and pooling, which is little more. */
#include "ops/window.h"

#include "kernels/backward.h"
#include "ops/gradient.h"
#include "ops/quantize.h"
#include "plan/planner.h"

static bool is_valid(const inlay_window *w) {
  return w->taps > 0 && w->taps <= INT32_MAX && w->stride > 0 && w->stride <= INT32_MAX &&
         w->dilation > 0 && w->dilation <= INT32_MAX / w->taps && w->before >= 0 && w->after >= 0 &&
         w->before + w->after <= INT32_MAX;
}

static int64_t span_of(const inlay_window *w) { return (w->taps - 1) * w->dilation + 1; }

void inlay_pad_same(inlay_window *window, int64_t size) {
  if (!is_valid(window)) return;
  int64_t reach = (inlay_divide_up(size, window->stride) - 1) * window->stride + span_of(window);
  int64_t total = inlay_max(reach - size, 0);
  window->before = total / 2;
  window->after = total - total / 2;
  window->is_same = true;
}

bool inlay_expect_window(inlay_builder *b, const inlay_window *window) {
  return inlay_expect_shape(
      b, is_valid(window),
      "the window's size, stride and dilation must be positive, and within 32 bits");
}

int64_t inlay_window_positions(const inlay_window *w, int64_t size) {
  return inlay_max(size + w->before + w->after - span_of(w) + w->stride, 0) / w->stride;
}

bool inlay_infer_window(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  const inlay_window_attrs *attrs = node->attrs;
  if (!inlay_expect_rank(b, node->inputs[0], 4, "image")) return false;
  *output = (inlay_form){.type = node->inputs[0]->form.type, .shape = node->inputs[0]->form.shape};
  for (int axis = 0; axis < 2; axis++) {
    const inlay_window *w = &attrs->axes[axis];
    if (!inlay_expect_window(b, w)) return false;
    output->shape.dim[axis + 1] = inlay_window_positions(w, output->shape.dim[axis + 1]);
  }
  return true;
}

window_axis inlay_window_axis(const inlay_node *node, int axis) {
  const inlay_window *w = &((const inlay_window_attrs *)node->attrs)->axes[axis];
  int64_t out = inlay_dim(node->outputs[0], axis + 1);
  /* A stride or dilation that is never used may be huge, and would overflow once scaled. */
  return (window_axis){
      inlay_dim(node->inputs[0], axis + 1), out,      w->taps, out > 1 ? w->stride : 1,
      w->taps > 1 ? w->dilation : 1,        w->before};
}

static void pool_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  if (!inlay_type_is_narrow(node->inputs[0]->form.type))
    inlay_expect_type(b, node->inputs[0], INLAY_FLOAT32, "image");
  inlay_infer_window(b, node, output);
}

static pool_params pool_params_of(const inlay_node *node) {
  const inlay_window_attrs *attrs = node->attrs;
  return (pool_params){inlay_window_axis(node, 0), inlay_window_axis(node, 1),
                       inlay_dim(node->inputs[0], 3), attrs->average, node->inputs[0]->form.type};
}

static void pool_lower(inlay_planner *planner, const inlay_node *node) {
  pool_params p = pool_params_of(node);
  const inlay_kernel *kernel =
      p.type == INLAY_FLOAT32 ? &inlay_kernel_pool : &inlay_kernel_pool_narrow;
  inlay_plan_node(planner, node,
                  (inlay_call){kernel, &p, inlay_dim(node->inputs[0], 0) * p.y.out,
                               .remark = p.average ? "average" : "max",
                               .effort = (double)inlay_bytes(node->outputs[0]) *
                                         (double)inlay_min(p.y.taps, p.y.size) *
                                         (double)inlay_min(p.x.taps, p.x.size)});
}

typedef struct {
  pool_params p;
  int64_t images;
} unpool_attrs;

static void unpool_infer(inlay_builder *b, const inlay_node *node, inlay_form *output) {
  (void)b;
  const unpool_attrs *attrs = node->attrs;
  *output = (inlay_form){
      .type = INLAY_FLOAT32,
      .shape = INLAY_SHAPE(attrs->images, attrs->p.y.size, attrs->p.x.size, attrs->p.channels)};
}

static void unpool_lower(inlay_planner *planner, const inlay_node *node) {
  const unpool_attrs *attrs = node->attrs;
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_pool_back, &attrs->p, .items = attrs->images});
}

static const inlay_op unpool_op = {
    .name = "pool_back", .infer = unpool_infer, .lower = unpool_lower};

static void pool_gradient(inlay_builder *b, const inlay_node *node, inlay_gradients *g) {
  inlay_value *x = node->inputs[0], *y = node->outputs[0];
  unpool_attrs attrs = {pool_params_of(node), inlay_dim(x, 0)};
  inlay_add_gradient(g, x,
                     INLAY_APPLY(b, unpool_op, attrs, inlay_gradient_of(g, y),
                                 attrs.p.average ? NULL : x, attrs.p.average ? NULL : y));
}

const inlay_op inlay_op_pool = {
    .name = "pool", .infer = pool_infer, .lower = pool_lower, .gradient = pool_gradient};

inlay_value *inlay_pool_image(inlay_builder *b, inlay_value *x, const inlay_window *axes,
                              bool average) {
  inlay_window_attrs attrs = {INLAY_UNBOUNDED, {axes[0], axes[1]}, .average = average};
  return INLAY_APPLY(b, inlay_op_pool, attrs, x);
}
