/* Ops on the diagonals of the matrices in the last two axes. */
#include "formats/tensorflow/family.h"
#include "ops/indexing.h"
#include "ops/rearrange.h"
#include "ops/update.h"

static bool expect_matrices(inlay_builder *b, const inlay_value *x) {
  return inlay_expect_shape(b, inlay_rank(x) >= 2, "a matrix needs at least 2 axes");
}

static inlay_value *band(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *x = op->in[0];
  int64_t below = inlay_known_integer(op->site, 1), above = inlay_known_integer(op->site, 2);
  if (!expect_matrices(b, x)) return &b->failed;
  inlay_value *offsets = inlay_binary(b, FN_SUB, inlay_positions(b, inlay_dim(x, -1)),
                                      inlay_expand(b, inlay_positions(b, inlay_dim(x, -2)), 1));
  inlay_value *low = inlay_tf_like(b, offsets, below < 0 ? INT32_MIN : (double)-below);
  inlay_value *high = inlay_tf_like(b, offsets, above < 0 ? INT32_MAX : (double)above);
  inlay_value *inside = inlay_binary(b, FN_AND, inlay_binary(b, FN_AT_MOST, low, offsets),
                                     inlay_binary(b, FN_AT_MOST, offsets, high));
  return inlay_select(b, inside, x, inlay_tf_like(b, x, 0));
}

/* The row and the column at which a diagonal starts. The later forms of an op take its number. */
static void find_corner(const tf_op *op, int index, int64_t *corner) {
  int64_t k[2] = {0};
  int count = index < op->site->input_count ? inlay_known_integers(op->site, index, k, 2) : 0;
  if (count == 2 && k[0] != k[1])
    inlay_refuse(op->b, INLAY_UNSUPPORTED, "it takes a band of diagonals; take one at a time");
  corner[0] = inlay_max(-k[0], 0);
  corner[1] = inlay_max(k[0], 0);
}

/* The parts of the matrices from that corner on. */
static inlay_view from_corner(inlay_builder *b, const inlay_value *x, const int64_t *corner) {
  inlay_view view = inlay_whole_view(x);
  for (int i = 0, axis = inlay_rank(x) - 2; i < 2; i++, axis++)
    inlay_narrow_view(b, &view, axis, corner[i], view.shape.dim[axis] - corner[i], 1);
  return view;
}

static inlay_value *get_diagonal(const tf_op *op) {
  int64_t corner[2];
  find_corner(op, 1, corner);
  if (!expect_matrices(op->b, op->in[0])) return &op->b->failed;
  inlay_view view = from_corner(op->b, op->in[0], corner);
  int last = --view.shape.rank - 1;
  view.shape.dim[last] = inlay_min(view.shape.dim[last], view.shape.dim[last + 1]);
  view.stride[last]++;
  return inlay_add_view(op->b, op->in[0], view);
}

static inlay_value *with_diagonal(inlay_builder *b, inlay_value *x, inlay_value *diagonal,
                                  const int64_t *corner) {
  if (!expect_matrices(b, x)) return &b->failed;
  inlay_value *part =
      inlay_set_diagonal(b, inlay_add_view(b, x, from_corner(b, x, corner)), diagonal);
  if (!corner[0] && !corner[1]) return part;
  int64_t starts[INLAY_MAX_RANK] = {0};
  for (int i = 0; i < 2; i++) starts[inlay_rank(x) - 2 + i] = corner[i];
  return inlay_update_block(b, x, part,
                            inlay_constant(b, INLAY_INT64, INLAY_SHAPE(inlay_rank(x)), starts));
}

static inlay_value *set_diagonal(const tf_op *op) {
  int64_t corner[2];
  find_corner(op, 2, corner);
  return with_diagonal(op->b, op->in[0], op->in[1], corner);
}

static inlay_value *make_matrices(const tf_op *op) {
  enum { DIAGONAL, OFFSET, ROWS, COLUMNS, FILLER };
  inlay_builder *b = op->b;
  bool plain = op->site->input_count == 1;
  int64_t corner[2], sizes[2];
  find_corner(op, OFFSET, corner);
  for (int i = 0; i < 2; i++) sizes[i] = plain ? -1 : inlay_known_integer(op->site, ROWS + i);
  inlay_shape shape = op->in[DIAGONAL]->form.shape;
  int last = inlay_axis(b, -1, shape.rank);
  int64_t length = shape.dim[last], square = sizes[0] < 0 && sizes[1] < 0;
  for (int i = 0; i < 2; i++)
    if (sizes[i] < 0) sizes[i] = length + corner[i] + square * corner[!i];
  shape.dim[last] = sizes[0];
  inlay_add_axis(b, &shape, shape.rank, sizes[1]);
  inlay_value *filler = plain ? inlay_tf_like(b, op->in[DIAGONAL], 0) : op->in[FILLER];
  return with_diagonal(b, inlay_broadcast(b, filler, shape), op->in[DIAGONAL], corner);
}

/* Diag and DiagPart take the two halves of all the axes as a matrix. */
static inlay_value *make_tensor(const tf_op *op) {
  inlay_shape shape = op->in[0]->form.shape;
  for (int axis = 0; axis < inlay_rank(op->in[0]); axis++)
    inlay_add_axis(op->b, &shape, shape.rank, shape.dim[axis]);
  op->in[0] = inlay_flatten(op->b, op->in[0]);
  return inlay_reshape(op->b, make_matrices(op), shape);
}

static inlay_value *get_tensor_diagonal(const tf_op *op) {
  inlay_shape half = op->in[0]->form.shape;
  half.rank /= 2;
  int64_t side = inlay_shape_count(&half);
  op->in[0] = inlay_reshape(op->b, op->in[0], INLAY_SHAPE(side, side));
  return inlay_reshape(op->b, get_diagonal(op), half);
}

const tf_row inlay_tf_matrix_rows[] = {
    {"Diag", 1, "0", .build = make_tensor},
    {"DiagPart", 1, "0", .build = get_tensor_diagonal},
    {"MatrixBandPart", 3, "0", .build = band},
    {"MatrixDiag", 1, "0", .build = make_matrices},
    {"MatrixDiagPart", 1, "0", .build = get_diagonal},
    {"MatrixDiagPartV2", 3, "0", .build = get_diagonal},
    {"MatrixDiagPartV3", 3, "0", .build = get_diagonal},
    {"MatrixDiagV2", 5, "0", .build = make_matrices},
    {"MatrixDiagV3", 5, "0", .build = make_matrices},
    {"MatrixSetDiag", 2, "0", .build = set_diagonal},
    {"MatrixSetDiagV2", 3, "0", .build = set_diagonal},
    {"MatrixSetDiagV3", 3, "0", .build = set_diagonal},
    {0},
};
