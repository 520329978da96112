/* Nodes that move elements in fixed patterns. */
#include <string.h>

#include "formats/writer/emit.h"

draft_tensor *inlay_emit_transpose(draft *d, draft_tensor *x, const int64_t *order) {
  inlay_form form = x->form;
  int rank = form.shape.rank;
  for (int axis = 0; axis < rank; axis++) form.shape.dim[axis] = x->form.shape.dim[order[axis]];
  if (!x->data)
    return inlay_draft_op(d,
                          (draft_op){"TRANSPOSE", DRAFT_INPUTS(x, inlay_draft_ints(d, order, rank)),
                                     .version = rank > 5 ? 6 : 1},
                          form);
  const inlay_value *moved =
      inlay_transpose(d->b, inlay_constant_at(d->b, x->form, x->data), order);
  draft_tensor *y = inlay_draft_constant(d, form, moved->data);
  y->name = x->name;
  y->is_weight = x->is_weight;
  return y;
}

/* Unlike BROADCAST_TO, TILE need not know the sizes of the axes that stay. */
draft_tensor *inlay_emit_broadcast(draft *d, draft_tensor *x, inlay_shape shape) {
  inlay_shape own = x->form.shape;
  while (own.rank < shape.rank) inlay_shape_insert(&own, 0, 1);
  x = inlay_draft_reshape(d, x, own);
  if (inlay_shape_equal(&own, &shape)) return x;
  bool tiles = !x->data && inlay_draft_version(inlay_draft_builtin("TILE"), x->form.type);
  inlay_shape operand = shape;
  for (int axis = 0; tiles && axis < shape.rank; axis++)
    if (own.dim[axis] != 1) operand.dim[axis] = 1;
  return inlay_draft_op(d,
                        (draft_op){tiles ? "TILE" : "BROADCAST_TO",
                                   DRAFT_INPUTS(x, inlay_draft_ints(d, operand.dim, shape.rank))},
                        draft_form(x->form.type, shape));
}

static bool is_zero(const draft_tensor *number) {
  static const char zeros[16];
  return number->data && memcmp(number->data, zeros, inlay_form_bytes(&number->form)) == 0;
}

draft_tensor *inlay_emit_pad(draft *d, draft_tensor *x, draft_tensor *filler,
                             const inlay_padding *padding) {
  inlay_form form = x->form;
  int64_t pairs[INLAY_MAX_RANK][2];
  int rank = form.shape.rank;
  for (int axis = 0; axis < rank; axis++) {
    pairs[axis][0] = padding->before[axis];
    pairs[axis][1] = padding->after[axis];
    form.shape.dim[axis] += padding->before[axis] + padding->after[axis];
  }
  if (inlay_form_equal(&form, &x->form)) return x;
  draft_tensor *margins =
      inlay_draft_reshape(d, inlay_draft_ints(d, (int64_t *)pairs, 2 * rank), INLAY_SHAPE(rank, 2));
  if (!filler || is_zero(filler))
    return inlay_draft_op(d, (draft_op){"PAD", DRAFT_INPUTS(x, margins)}, form);
  filler = inlay_draft_reshape(d, filler, INLAY_SCALAR);
  return inlay_draft_op(d, (draft_op){"PADV2", DRAFT_INPUTS(x, margins, filler)}, form);
}

static draft_tensor *pad(const emit_site *site) {
  return inlay_emit_pad(site->d, site->in[0], site->in[1], site->node->attrs);
}

static draft_tensor *reshape(const emit_site *site) {
  return inlay_draft_reshape(site->d, site->in[0], site->result.shape);
}

static draft_tensor *concat(const emit_site *site) {
  int count = 0;
  for (int i = 0; i < site->node->input_count; i++)
    if (inlay_count(site->node->inputs[i])) site->in[count++] = site->in[i];
  if (count <= 1) return count ? site->in[0] : inlay_draft_constant(site->d, site->result, "");
  return inlay_draft_op(site->d,
                        (draft_op){"CONCATENATION", site->in, count,
                                   .options = {FB_INT(*(const int *)site->node->attrs)}},
                        site->result);
}

/* The builtin adds or uses up a last axis. */
static draft_tensor *bitcast(const emit_site *site) {
  draft_tensor *x = site->in[0];
  int64_t sizes[] = {(int64_t)inlay_type_size(x->form.type),
                     (int64_t)inlay_type_size(site->result.type)};
  int64_t larger = inlay_max(sizes[0], sizes[1]);
  if (!sizes[0] || !sizes[1]) return inlay_draft_refuse(site->d, "it uses strings or handles");
  inlay_shape shapes[2];
  for (int i = 0; i < 2; i++) {
    shapes[i] = INLAY_SHAPE((int64_t)inlay_form_bytes(&x->form) / larger);
    if (sizes[i] < larger) inlay_shape_insert(&shapes[i], 1, larger / sizes[i]);
  }
  x = inlay_draft_op(
      site->d, (draft_op){"BITCAST", DRAFT_INPUTS(inlay_draft_reshape(site->d, x, shapes[0]))},
      draft_form(site->result.type, shapes[1]));
  return inlay_draft_reshape(site->d, x, site->result.shape);
}

const emit_row inlay_emit_movement_rows[] = {
    {"bitcast", bitcast}, {"concat", concat},        {"pad", pad},
    {"reshape", reshape}, {"view", inlay_emit_view}, {0},
};
