/* Ops that read and write variables. TF1's forms of an op also give the new value. */
#include "formats/tensorflow/family.h"
#include "ops/indexing.h"

inlay_value *inlay_tf_read_value(const tf_op *op) {
  return op->in[0]->form.type == INLAY_RESOURCE ? inlay_read_variable(op->site, op->in[0])
                                                : op->in[0];
}

static inlay_value *shape(const tf_op *op) {
  op->in[0] = inlay_tf_read_value(op);
  return inlay_tf_as_builtin(op, "SHAPE");
}

static inlay_value *gather(const tf_op *op) {
  inlay_value *table = inlay_tf_read_value(op);
  int axis = inlay_axis(op->b, inlay_tf_int(op->node, "batch_dims", 0), inlay_rank(table));
  return inlay_gather(op->b, table, op->in[1], axis, axis);
}

static inlay_value *gather_nd(const tf_op *op) {
  return inlay_gather_nd(op->b, inlay_tf_read_value(op), op->in[1]);
}

static inlay_value *assign(const tf_op *op) {
  inlay_assign_variable(op->site, op->in[0], op->in[1]);
  return op->in[1];
}

/* Replaces the variable by what `change` makes of the inputs, with its value as the first. */
static inlay_value *update(const tf_op *op, inlay_value *(*change)(const tf_op *)) {
  inlay_value *handle = op->in[0], *before = op->in[0] = inlay_tf_read_value(op),
              *after = change(op);
  if (inlay_expect_shape(op->b, inlay_form_equal(&before->form, &after->form),
                         "it would change the variable from %s to %s",
                         inlay_form_text(&before->form).text, inlay_form_text(&after->form).text))
    inlay_assign_variable(op->site, handle, after);
  return after;
}

static inlay_value *combined(const tf_op *op) {
  return inlay_binary(op->b, op->variant, op->in[0], op->in[1]);
}

/* One number may serve for all the updates. */
static inlay_value *scattered_rows(const tf_op *op) {
  inlay_shape updates = op->in[1]->form.shape;
  for (int axis = 1; axis < inlay_rank(op->in[0]); axis++)
    inlay_add_axis(op->b, &updates, updates.rank, inlay_dim(op->in[0], axis));
  op->in[1] = inlay_expand(op->b, op->in[1], -1);
  op->in[2] = inlay_broadcast(op->b, op->in[2], updates);
  return inlay_tf_scatter_nd(op);
}

static inlay_value *combine(const tf_op *op) { return update(op, combined); }
static inlay_value *scatter(const tf_op *op) { return update(op, scattered_rows); }
static inlay_value *scatter_nd(const tf_op *op) { return update(op, inlay_tf_scatter_nd); }
static inlay_value *assign_slice(const tf_op *op) { return update(op, inlay_tf_replace_slice); }

enum { READS = TF_TAKES_HANDLE | TF_MOVES, WRITES = TF_TAKES_HANDLE | TF_WRITES };

const tf_row inlay_tf_variable_rows[] = {
    {"Assign", 2, "1", assign, .flags = WRITES},
    {"AssignAdd", 2, "1", combine, .variant = FN_ADD, .flags = WRITES},
    {"AssignAddVariableOp", 2, "", combine, .variant = FN_ADD, .flags = WRITES},
    {"AssignSub", 2, "1", combine, .variant = FN_SUB, .flags = WRITES},
    {"AssignSubVariableOp", 2, "", combine, .variant = FN_SUB, .flags = WRITES},
    {"AssignVariableOp", 2, "", assign, .flags = WRITES | TF_COMPLEX},
    {"ReadVariableOp", 1, "dtype=", inlay_tf_read_value, .flags = READS},
    {"ResourceGather", 2, "dtype=", gather, .flags = READS},
    {"ResourceGatherNd", 2, "dtype=", gather_nd, .flags = READS},
    {"ResourceScatterAdd", 3, "", scatter, .variant = SCATTER_SUM, .flags = WRITES},
    {"ResourceScatterDiv", 3, "", scatter, .variant = TF_SCATTER_DIVIDE, .flags = WRITES},
    {"ResourceScatterMax", 3, "", scatter, .variant = SCATTER_MAX, .flags = WRITES},
    {"ResourceScatterMin", 3, "", scatter, .variant = SCATTER_MIN, .flags = WRITES},
    {"ResourceScatterMul", 3, "", scatter, .variant = SCATTER_PRODUCT, .flags = WRITES},
    {"ResourceScatterNdAdd", 3, "", scatter_nd, .variant = SCATTER_SUM, .flags = WRITES},
    {"ResourceScatterNdMax", 3, "", scatter_nd, .variant = SCATTER_MAX, .flags = WRITES},
    {"ResourceScatterNdMin", 3, "", scatter_nd, .variant = SCATTER_MIN, .flags = WRITES},
    {"ResourceScatterNdSub", 3, "", scatter_nd, .variant = TF_SCATTER_SUBTRACT, .flags = WRITES},
    {"ResourceScatterNdUpdate", 3, "", scatter_nd, .variant = SCATTER_REPLACE, .flags = WRITES},
    {"ResourceScatterSub", 3, "", scatter, .variant = TF_SCATTER_SUBTRACT, .flags = WRITES},
    {"ResourceScatterUpdate", 3, "", scatter, .variant = SCATTER_REPLACE, .flags = WRITES},
    {"ResourceStridedSliceAssign", 5, "", assign_slice, .flags = WRITES},
    {"ScatterAdd", 3, "2", scatter, .variant = SCATTER_SUM, .flags = WRITES},
    {"ScatterDiv", 3, "2", scatter, .variant = TF_SCATTER_DIVIDE, .flags = WRITES},
    {"ScatterMax", 3, "2", scatter, .variant = SCATTER_MAX, .flags = WRITES},
    {"ScatterMin", 3, "2", scatter, .variant = SCATTER_MIN, .flags = WRITES},
    {"ScatterMul", 3, "2", scatter, .variant = SCATTER_PRODUCT, .flags = WRITES},
    {"ScatterNdAdd", 3, "2", scatter_nd, .variant = SCATTER_SUM, .flags = WRITES},
    {"ScatterNdMax", 3, "2", scatter_nd, .variant = SCATTER_MAX, .flags = WRITES},
    {"ScatterNdMin", 3, "2", scatter_nd, .variant = SCATTER_MIN, .flags = WRITES},
    {"ScatterNdSub", 3, "2", scatter_nd, .variant = TF_SCATTER_SUBTRACT, .flags = WRITES},
    {"ScatterNdUpdate", 3, "2", scatter_nd, .variant = SCATTER_REPLACE, .flags = WRITES},
    {"ScatterSub", 3, "2", scatter, .variant = TF_SCATTER_SUBTRACT, .flags = WRITES},
    {"ScatterUpdate", 3, "2", scatter, .variant = SCATTER_REPLACE, .flags = WRITES},
    {"StridedSliceAssign", 5, "4", assign_slice, .flags = WRITES},
    {"VariableShape", 1, "out_type=int32", shape, .flags = READS},
    {0},
};
