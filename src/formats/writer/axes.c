/* Nodes that work along an axis, and those that draw random numbers. */
#include "formats/writer/emit.h"
#include "ops/random.h"
#include "ops/reduce.h"

draft_tensor *inlay_emit_reduce(draft *d, const char *name, draft_tensor *x, int first, int end) {
  inlay_form form = x->form;
  int64_t axes[INLAY_MAX_RANK] = {0};
  for (int axis = first; axis < end; axis++) axes[axis - first] = axis, form.shape.dim[axis] = 1;
  return inlay_draft_op(d,
                        (draft_op){name, DRAFT_INPUTS(x, inlay_draft_ints(d, axes, end - first)),
                                   .options = {FB_BYTE(true)}},
                        form);
}

static const char *reducer_of(const emit_site *site) {
  static const char *const names[] = {[REDUCE_SUM] = "SUM",
                                      [REDUCE_MEAN] = "MEAN",
                                      [REDUCE_PRODUCT] = "REDUCE_PROD",
                                      [REDUCE_MAX] = "REDUCE_MAX",
                                      [REDUCE_MIN] = "REDUCE_MIN"};
  reduce_function function = ((const reduce_attrs *)site->node->attrs)->function;
  if (site->in[0]->form.type != INLAY_BOOL) return names[function];
  return function == REDUCE_MAX ? "REDUCE_ANY" : "REDUCE_ALL";
}

static draft_tensor *reduce(const emit_site *site) {
  const reduce_attrs *attrs = site->node->attrs;
  return inlay_emit_reduce(site->d, reducer_of(site), site->in[0], attrs->first, attrs->end);
}

/* The builtins lack int64, so that becomes a search for the first that equals the best. */
static draft_tensor *arg_reduce(const emit_site *site) {
  draft *d = site->d;
  const reduce_attrs *attrs = site->node->attrs;
  draft_tensor *x = site->in[0];
  bool is_long = x->form.type == INLAY_INT64;
  if (is_long) x = inlay_emit_test(d, "EQUAL", x, reduce(site));
  return inlay_draft_op(d,
                        (draft_op){is_long || attrs->function == REDUCE_MAX ? "ARG_MAX" : "ARG_MIN",
                                   DRAFT_INPUTS(x, inlay_draft_int(d, attrs->first)),
                                   .options = {FB_BYTE(tflite_code_of(site->result.type))}},
                        site->result);
}

static draft_tensor *running_sum(const emit_site *site) {
  const running_sum_params *p = site->node->attrs;
  const inlay_shape *shape = &site->result.shape;
  int axis = shape->rank - 1;
  while (axis > 0 && (shape->dim[axis] != p->size ||
                      inlay_shape_span(shape, axis + 1, shape->rank) != p->inner))
    axis--;
  return inlay_draft_op(
      site->d,
      (draft_op){"CUMSUM", DRAFT_INPUTS(site->in[0], inlay_draft_int(site->d, axis)),
                 .options = {FB_BYTE(p->exclusive), FB_BYTE(p->backwards)}},
      site->result);
}

/* The scale is an op of its own, since XNNPACK takes a softmax only without one. */
static draft_tensor *softmax(const emit_site *site) {
  draft *d = site->d;
  const inlay_softmax_attrs *attrs = site->node->attrs;
  draft_tensor *x = site->in[0];
  if (attrs->scale != 1)
    x = inlay_emit_binary(d, "MUL", x, inlay_draft_number(d, INLAY_FLOAT32, attrs->scale));
  if (attrs->logarithm) return inlay_emit_unary(d, "LOG_SOFTMAX", x);
  return inlay_draft_op(
      d, (draft_op){"SOFTMAX", DRAFT_INPUTS(x), .options = {inlay_fb_float_field(1)}}, x->form);
}

/* The node gives only the positions. A gather of them finds the values in the same op. */
static draft_tensor *top_k(const emit_site *site) {
  draft *d = site->d;
  const inlay_shape *shape = &site->result.shape;
  draft_tensor *x = site->in[0];
  if (inlay_type_size(x->form.type) < 4) x = inlay_draft_cast(d, x, INLAY_INT32);
  draft_tensor *outputs[] = {inlay_draft_tensor(d, draft_form(x->form.type, *shape)),
                             inlay_draft_tensor(d, site->result)};
  inlay_draft_add(
      d, (draft_op){"TOPK_V2", DRAFT_INPUTS(x, inlay_draft_int(d, shape->dim[shape->rank - 1])),
                    .outputs = outputs, .output_count = 2});
  return outputs[1];
}

static draft_tensor *draw(const emit_site *site, draft_op op) {
  site->out[1] = site->in[site->node->input_count - 1];
  inlay_emit_seeds(site->out[1], &op);
  return inlay_draft_op(site->d, op, site->result);
}

static draft_tensor *sample(const emit_site *site) {
  draft_tensor *draws = inlay_draft_int(site->d, site->result.shape.dim[1]);
  return draw(site, (draft_op){"MULTINOMIAL", DRAFT_INPUTS(site->in[0], draws)});
}

static draft_tensor *noise(const emit_site *site) {
  const noise_attrs *attrs = site->node->attrs;
  draft_tensor *shape = inlay_draft_ints(site->d, attrs->shape.dim, attrs->shape.rank);
  return draw(site, (draft_op){attrs->normal ? "RANDOM_STANDARD_NORMAL" : "RANDOM_UNIFORM",
                               DRAFT_INPUTS(shape)});
}

const emit_row inlay_emit_axis_rows[] = {
    {"arg_reduce", arg_reduce}, {"noise", noise},
    {"reduce", reduce},         {"running_sum", running_sum},
    {"sample", sample},         {"softmax", softmax},
    {"top_k", top_k},           {0},
};
