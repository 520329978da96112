/* Every gradient rule, against finite differences. */
#include <stdio.h>
#include <string.h>

#include "differences.h"
#include "ops/backward.h"
#include "ops/complex.h"
#include "ops/control.h"
#include "ops/convolutions.h"
#include "ops/gradient.h"
#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/normalize.h"
#include "ops/order.h"
#include "ops/product.h"
#include "ops/quantize.h"
#include "ops/rearrange.h"
#include "ops/recurrence.h"
#include "ops/reduce.h"
#include "ops/resize.h"
#include "ops/update.h"

#define S INLAY_SHAPE
#define W(...) weight(b, S(__VA_ARGS__))
#define INDICES(shape, ...) given(b, INLAY_INT32, shape, (int32_t[]){__VA_ARGS__})
#define FORMULA(name) \
  static inlay_value *name(inlay_builder *b, __attribute__((unused)) const void *row)
#define CHECK_EACH(build, rows) \
  for (size_t i = 0; i < INLAY_COUNT(rows); i++) check_gradients(build, &(rows)[i], "row %zu", i)

static const inlay_range RELU6 = {0, 6};

static inlay_value *shifted(inlay_builder *b, inlay_value *x, float by) {
  return inlay_binary(b, FN_ADD, x, inlay_float(b, by));
}

/* ---- Elementwise ----------------------------------------------------------------------------- */

/* Any function that this does not know is taken by its place in the list, so none goes unchecked.
 */
FORMULA(function) {
  const map_function f = *(const map_function *)row;
  inlay_value *x = weight_of(b, S(2, 3), (float[]){-3.4f, -1.3f, -0.4f, 0.3f, 1.7f, 3.6f});
  inlay_value *y = weight_of(b, S(3), (float[]){1.5f, -0.8f, 0.7f});
  inlay_value *less = inlay_binary(b, FN_LESS, x, y);
  switch (f) {
    case FN_CAST:
      return inlay_cast(
          b,
          inlay_binary(b, FN_MUL, inlay_cast(b, x, INLAY_FLOAT64), inlay_cast(b, y, INLAY_FLOAT64)),
          INLAY_FLOAT32);
    case FN_CLAMP: return inlay_clamp(b, x, (inlay_range){-1, 2});
    case FN_SQRT:
    case FN_RSQRT:
    case FN_LOG: return inlay_unary(b, f, shifted(b, x, 4));
    case FN_POW: return inlay_binary(b, f, shifted(b, x, 4), y);
    case FN_SELECT: return inlay_select(b, less, x, y);
    case FN_NOT: return inlay_select(b, inlay_unary(b, f, less), x, y);
    case FN_AND:
    case FN_OR: return inlay_select(b, inlay_binary(b, f, less, less), x, y);
    case FN_XOR:
    case FN_SHIFT_RIGHT:
      return inlay_cast(b, inlay_binary(b, f, inlay_cast(b, x, INLAY_INT32), INDICES(S(1), 1)),
                        INLAY_FLOAT32);
    case FN_DEQUANTIZE: {
      const inlay_map map = {false, 1, {{f, INLAY_FLOAT32, INLAY_FLOAT32, {0, 1, 2}, 0, 0}}};
      return inlay_add_map(b, &map, (inlay_value *[]){x, inlay_float(b, 2), inlay_float(b, 3)}, 3);
    }
    default:
      return inlay_cast(b, f < FN_ADD ? inlay_unary(b, f, x) : inlay_binary(b, f, x, y),
                        INLAY_FLOAT32);
  }
}

TEST(every_function) {
  for (map_function f = 0; f < FN_COUNT;
       f++) /* The one is refused, and only gradients have the other. */
    if (f != FN_QUANTIZE && f != FN_WITHIN) check_gradients(function, &f, "function %d", f);
}

FORMULA(broadcast_product) {
  const inlay_shape *shapes = row;
  inlay_value *x = weight(b, shapes[0]);
  return inlay_binary(b, FN_MUL, inlay_binary(b, FN_MUL, x, weight(b, shapes[1])), x);
}

TEST(broadcasting_and_sharing) {
  const inlay_shape rows[][2] = {{S(3, 1, 4), S(2, 1)},   {INLAY_SCALAR, S(2, 3)}, {S(1, 1), S(5)},
                                 {S(3, 20, 18, 5), S(5)}, {S(17, 2, 19), S(2, 1)}, {S(0, 3), S(3)}};
  CHECK_EACH(broadcast_product, rows);
}

FORMULA(through_half) { return inlay_cast(b, inlay_cast(b, W(2), INLAY_FLOAT16), INLAY_FLOAT32); }
FORMULA(stopped) {
  inlay_value *x = weight_of(b, S(2), (float[]){2, 3});
  return inlay_binary(b, FN_MUL, x, inlay_stop_gradient(b, x));
}
FORMULA(rectified_zero) { return inlay_clamp(b, weight_of(b, S(3), (float[]){0, 1, 6}), RELU6); }
FORMULA(normalized_zero) {
  return inlay_l2_normalize(b, weight_of(b, S(2), (float[]){0, 0}), 0.5f);
}
FORMULA(tied_maximum) {
  return inlay_reduce(b, REDUCE_MAX, weight_of(b, S(3), (float[]){2, 1, 2}), 1);
}
FORMULA(tied_pool) {
  const inlay_window axes[] = {{1, 1, 1, 0, 0, 0}, {3, 1, 1, 0, 0, 0}};
  return inlay_pool_image(b, weight_of(b, S(1, 1, 3, 1), (float[]){1, 2, 2}), axes, false);
}

FORMULA(straight_through) {
  inlay_value *x = weight_of(b, S(2), (float[]){0.25f, 2.75f});
  return inlay_binary(b, FN_MUL, inlay_straight_through(b, inlay_unary(b, FN_ROUND, x), x), x);
}

TEST(corners_go_as_in_tensorflow) {
  expect_gradient(through_half, NULL, (float[]){1, 1});
  expect_gradient(stopped, NULL, (float[]){2, 3});
  expect_gradient(straight_through, NULL, (float[]){0.25f, 5.75f});
  expect_gradient(rectified_zero, NULL, (float[]){0, 1, 0});
  expect_gradient(normalized_zero, NULL, (float[]){2, 2});
  expect_gradient(tied_maximum, NULL, (float[]){0.5f, 0, 0.5f});
  expect_gradient(tied_pool, NULL, (float[]){0, 1, 0});
}

/* ---- Movement and indexing ------------------------------------------------------------------- */

FORMULA(view) { return inlay_add_view(b, W(2, 3, 4), *(const inlay_view *)row); }

TEST(views) {
  const inlay_view rows[] = {{S(4, 2, 3), 0, {1, 12, 4}}, {S(2, 3, 4), 11, {12, -4, -1}},
                             {S(2, 2), 5, {12, 2}},       {S(3, 24), 0, {0, 1}},
                             {S(2, 5, 3), 1, {12, 0, 4}}, {S(3, 20), 0, {2, 1}},
                             {S(4, 4), 3, {1, 1}},        {INLAY_SCALAR, 7, {0}},
                             {S(6, 4), 0, {1, 1}},        {S(1, 4, 1, 6), 0, {9, 1, 7, 4}}};
  CHECK_EACH(view, rows);
}

static inlay_value *overlapping_slices(inlay_builder *b, inlay_value *x) {
  inlay_value *pieces[] = {inlay_slice(b, x, 1, 0, 3), x, inlay_zeros(b, S(2, 1, 3)),
                           inlay_slice(b, x, 1, 2, 0), inlay_slice(b, x, 1, 1, 2)};
  return inlay_concat(b, pieces, INLAY_COUNT(pieces), 1);
}

FORMULA(movement) {
  inlay_value *x = W(2, 4, 3), *positions;
  const inlay_padding margins = {{0, 2, 1}, {1, 0, 2}};
  switch (*(const int *)row) {
    case 0: return inlay_reshape(b, x, S(6, 4));
    case 1: return overlapping_slices(b, x);
    case 2: return inlay_pad(b, x, W(1), margins);
    case 3: return inlay_mirror_pad(b, x, margins, false);
    case 4: return inlay_gather(b, x, INDICES(S(2, 2), 3, 0, 3, 1), 1, 0);
    case 5:
      return inlay_gather(b, x, given(b, INLAY_INT64, S(2, 2), (int64_t[]){2, 2, 0, 1}), 2, 1);
    case 6: return inlay_binary(b, FN_MUL, inlay_gather(b, x, INDICES(S(2), 1, 1), 0, 0), x);
    case 7: return inlay_gather_nd(b, x, INDICES(S(3, 2), 1, 3, 0, 0, 1, 3));
    case 8: return inlay_top_k(b, x, 2, &positions);
    case 9: return inlay_update_block(b, x, W(1, 2, 3), INDICES(S(3), 1, 9, -1));
    case 10: return inlay_update_row(b, x, W(1, 4, 3), INDICES(S(1), 1));
    case 11: return inlay_update_block(b, x, W(2, 4, 3), INDICES(S(3), 0, 0, 0));
    case 12: return inlay_dilate(b, x, 1, 2, inlay_float(b, 0));
    default: return inlay_gather(b, W(9, 37), INDICES(S(4), 8, 0, 8, 2), 0, 0);
  }
}

TEST(moving_elements) {
  for (int i = 0; i < 14; i++) check_gradients(movement, &i, "case %d", i);
}

FORMULA(scatter) {
  inlay_value *table = weight_of(b, S(3, 2), (float[]){0.5f, -1, 2, 0, 1.25f, -0.75f});
  inlay_value *updates = weight_of(b, S(4, 2), (float[]){1, 0, 3, -2, -0.5f, 1.5f, 0.25f, 0.75f});
  return inlay_scatter(b, *(const scatter_function *)row, table, INDICES(S(4), 2, -1, 2, 1),
                       updates);
}

TEST(scatters) {
  const scatter_function rows[] = {SCATTER_REPLACE, SCATTER_SUM, SCATTER_PRODUCT, SCATTER_MAX,
                                   SCATTER_MIN};
  CHECK_EACH(scatter, rows);
}

/* ---- Along axes ------------------------------------------------------------------------------ */

FORMULA(reduction) {
  const int *how = row;
  return inlay_reduce(b, how[0], W(2, 3, 2), how[1]);
}

FORMULA(along_an_axis) {
  const int which = *(const int *)row;
  inlay_value *x = W(2, 5);
  switch (which) {
    case 0: return inlay_softmax(b, x, 1, false);
    case 1: return inlay_softmax(b, x, -0.7f, false);
    case 2: return inlay_softmax(b, x, 1.5f, true);
    case 3: return inlay_l2_normalize(b, x, 1e-6f);
    case 4: return inlay_normalize_locally(b, x, (inlay_local_response){1, 1, 0.3f, 0.75f});
    case 5:
      return inlay_reduce(b, REDUCE_PRODUCT, weight_of(b, S(2, 3), (float[]){2, 0, 3, 0, 0, 1}), 2);
    default: return inlay_running_sum(b, x, which / 10, which & 1, which & 2);
  }
}

TEST(reductions_and_norms) {
  for (int f = REDUCE_SUM; f <= REDUCE_MIN; f++)
    for (int axes = 1; axes < 8; axes++)
      check_gradients(reduction, (int[]){f, axes}, "function %d, axes %d", f, axes);
  for (int i = 0; i < 14; i++) check_gradients(along_an_axis, &i, "case %d", i);
}

/* ---- Products -------------------------------------------------------------------------------- */

typedef struct {
  inlay_shape x, weights; /* Before any transposing. */
  int turned;             /* A bit for each. */
} product;

static inlay_value *matrix(inlay_builder *b, inlay_shape shape, bool turned) {
  inlay_shape stored = shape;
  for (int i = 0; i < 2; i++)
    stored.dim[shape.rank - 1 - i] = shape.dim[shape.rank - 1 - (i ^ turned)];
  return weight(b, stored);
}

FORMULA(matmul) {
  const product *p = row;
  inlay_value *x = matrix(b, p->x, p->turned & 1), *weights = matrix(b, p->weights, p->turned & 2);
  return inlay_matmul(b, x, weights, W(p->weights.dim[p->weights.rank - 1]), p->turned & 1,
                      p->turned & 2);
}

FORMULA(shared_layer) {
  const bool turned = *(const int *)row;
  inlay_value *x = W(3, 5), *weights = W(5, 5), *bias = W(5);
  inlay_value *y = inlay_unary(b, FN_TANH, inlay_matmul(b, x, weights, bias, false, turned));
  return inlay_binary(b, FN_ADD, inlay_matmul(b, y, weights, bias, false, turned), x);
}

FORMULA(attention) {
  inlay_value *x = W(2, 3, 4);
  inlay_value *scores =
      inlay_matmul(b, inlay_matmul(b, x, W(4, 4), NULL, false, true), x, NULL, false, true);
  scores = inlay_softmax(b, inlay_binary(b, FN_MUL, scores, inlay_float(b, 0.25f)), 1, false);
  return inlay_matmul(b, scores, x, NULL, false, false);
}

TEST(matmuls) {
  const product rows[] = {{S(1, 1), S(1, 1), 0},          {S(3, 4), S(4, 5), 0},
                          {S(2, 3, 4), S(4, 2), 0},       {S(3, 2), S(2, 2, 4), 0},
                          {S(2, 1, 2, 3), S(3, 3, 2), 0}, {S(13, 83), S(83, 37), 0},
                          {S(1100, 17), S(17, 16), 0},    {S(5, 1), S(1, 70), 0}};
  for (size_t i = 0; i < INLAY_COUNT(rows); i++)
    for (product p = rows[i]; p.turned < 4; p.turned++)
      check_gradients(matmul, &p, "row %zu, transposed %d", i, p.turned);
  check_gradients(matmul, &(product){S(47, 310), S(310, 300), 2}, "several strips");
  for (int turned = 0; turned < 2; turned++) check_gradients(shared_layer, &turned, "shared");
  check_gradients(matmul, &(product){S(16, 130), S(130, 33), 2},
                  "x is packed, and not the weights");
  check_gradients(attention, NULL, "attention");
}

/* 0 groups make it depthwise. */
typedef struct {
  inlay_shape image;
  int outputs, groups;
  inlay_window axes[2]; /* Taps, stride, dilation, padding before and after, and 0. */
} layer;

static inlay_value *convolve(inlay_builder *b, const layer *l, inlay_value *x) {
  const int64_t inputs = l->groups ? inlay_dim(x, 3) / l->groups : l->outputs;
  inlay_value *filter = W(l->groups ? l->outputs : 1, l->axes[0].taps, l->axes[1].taps, inputs);
  return (l->groups ? inlay_conv : inlay_depthwise)(b, x, filter, W(l->outputs), l->axes);
}

FORMULA(convolution) { return convolve(b, row, weight(b, ((const layer *)row)->image)); }

/* Two layers read one clamped image, so the second's gradient takes an addend and a gate. */
FORMULA(gated_convolutions) {
  inlay_value *x = inlay_clamp(b, weight(b, ((const layer *)row)->image), (inlay_range){-1, 1.5f});
  inlay_value *first = convolve(b, row, x);
  return inlay_binary(b, FN_SUB, first, convolve(b, row, x));
}

FORMULA(residual_block) {
  inlay_value *x = inlay_clamp(b, weight(b, ((const layer *)row)->image), RELU6);
  return inlay_binary(b, FN_ADD, convolve(b, row, x), x);
}

#define SAME3 {{3, 1, 1, 1, 1, 0}, {3, 1, 1, 1, 1, 0}}
#define HALVING3 {{3, 2, 1, 0, 1, 0}, {3, 2, 1, 0, 1, 0}}
#define POINT {{1, 1, 1, 0, 0, 0}, {1, 1, 1, 0, 0, 0}}

TEST(convolutions) {
  const layer rows[] = {{S(2, 4, 4, 2), 3, 1, SAME3},
                        {S(2, 6, 7, 1), 17, 1, SAME3},
                        {S(2, 27, 21, 6), 7, 1, SAME3},
                        {S(2, 9, 6, 35), 21, 1, {{3, 1, 1, 0, 2, 0}, {3, 1, 1, 0, 0, 0}}},
                        {S(1, 8, 8, 70), 33, 1, HALVING3},
                        {S(2, 5, 6, 18), 7, 1, POINT},
                        {S(2, 6, 5, 5), 4, 1, {{1, 2, 1, 0, 0, 0}, {1, 2, 1, 0, 0, 0}}},
                        {S(1, 9, 11, 4), 6, 2, {{2, 3, 2, 3, 1, 0}, {3, 2, 4, 2, 5, 0}}},
                        {S(2, 5, 5, 40), 36, 2, SAME3},
                        {S(2, 1, 300, 30), 20, 1, {{1, 1, 1, 0, 0, 0}, {5, 2, 1, 2, 2, 0}}},
                        {S(1, 2, 3, 3), 2, 1, {{2, 100, 1, 4, 0, 0}, {5, 1, 1, 7, 6, 0}}},
                        {S(2, 4, 4, 2), 2, 0, SAME3},
                        {S(2, 27, 21, 19), 19, 0, SAME3},
                        {S(2, 8, 22, 33), 33, 0, HALVING3},
                        {S(1, 9, 11, 3), 6, 0, {{2, 3, 2, 3, 1, 0}, {3, 2, 4, 2, 5, 0}}},
                        {S(2, 1, 300, 40), 40, 0, {{1, 1, 1, 0, 0, 0}, {5, 3, 1, 2, 2, 0}}}};
  CHECK_EACH(convolution, rows);
  CHECK_EACH(gated_convolutions, rows);
  assert_int_equal(count_steps(gated_convolutions, &rows[0], "conv_back"), 2);
}

TEST(random_windows) {
  model_builder *dice = new_seeded_graph(1)->builder;
  for (int i = 0; i < 40; i++) {
    const int groups = random_int(dice, 0, 2),
              channels = random_int(dice, 1, 9) * inlay_max(groups, 1);
    layer l = {S(random_int(dice, 1, 2), 0, 0, channels),
               groups ? groups * random_int(dice, 1, 18) : channels, groups, POINT};
    for (int axis = 0; axis < 2; axis++) {
      int64_t *fields[] = {&l.axes[axis].taps, &l.axes[axis].stride, &l.axes[axis].dilation,
                           &l.axes[axis].before, &l.axes[axis].after};
      for (int j = 0; j < 5; j++) *fields[j] = random_int(dice, j < 3, 3);
      l.image.dim[axis + 1] = random_int(dice, 1, 12);
    }
    check_gradients(convolution, &l, "case %d", i);
  }
}

TEST(winograd_convolutions) {
  const layer rows[] = {{S(1, 47, 45, 16), 16, 1, SAME3},
                        {S(6, 8, 8, 16), 80, 1, {{3, 1, 1, 1, 1, 0}, {3, 1, 1, 2, 2, 0}}},
                        {S(6, 7, 7, 80), 16, 1, {{3, 1, 1, 0, 3, 0}, {3, 1, 1, 3, 2, 0}}}};
  check_gradients(residual_block, &rows[0], "an addend and a gate");
  check_gradients(convolution, &rows[1], "strips of outputs");
  check_gradients(convolution, &rows[2], "strips of inputs");
  for (size_t i = 0; i < INLAY_COUNT(rows); i++) {
    assert_int_equal(count_steps(convolution, &rows[i], "winograd"), 2);
    assert_int_equal(count_steps(convolution, &rows[i], "winograd_filter_back"), 1);
  }
}

/* Small whole numbers and a bias of a half keep each sum away from the clamp's corners. */
FORMULA(fused_block) {
  const inlay_window axes[] = {{2, 1, 1, 0, 0, 0}, {2, 1, 1, 0, 0, 0}};
  inlay_value *x = weight_of(b, S(1, 2, 2, 1), (float[]){1, -2, 3, 1});
  inlay_value *filter = weight_of(b, S(2, 2, 2, 1), (float[]){1, 2, -1, 1, 0, 1, 2, -1});
  inlay_value *padded = inlay_pad(b, x, inlay_float(b, 0), (inlay_padding){{0, 1, 1}, {0}});
  inlay_value *y = inlay_conv(b, padded, filter, weight_of(b, S(2), (float[]){0.5f, -0.5f}), axes);
  x = inlay_pad(b, x, inlay_float(b, 0), (inlay_padding){{0}, {0, 0, 0, 1}});
  return inlay_clamp(b, inlay_binary(b, FN_ADD, y, x), RELU6);
}

FORMULA(image_op) {
  const inlay_window strided[] = {{3, 2, 1, 1, 1, 0}, {2, 3, 2, 0, 1, 0}, {2, 1, 1, 1, 0, 0}},
                     same[] = SAME3;
  const inlay_window pooled[] = {{3, 2, 1, 1, 1, 0}, {2, 3, 1, 0, 0, 0}};
  inlay_value *x = W(2, 3, 5, 2);
  switch (*(const int *)row) {
    case 0: return inlay_pool_image(b, x, pooled, false);
    case 1: return inlay_pool_image(b, x, pooled, true);
    case 2: return inlay_pool_image(b, W(2, 7, 6, 19), same, true);
    case 3: return inlay_pool_image(b, W(1, 3, 1, 19), same, false);
    case 4: return inlay_resize_bilinear(b, x, (inlay_resizing){{5, 3}, false, true});
    case 5: return inlay_resize_bilinear(b, x, (inlay_resizing){{2, 11}, true, false});
    case 6: return inlay_resize_nearest(b, x, (inlay_resizing){{6, 10}, false, false});
    case 7: return inlay_resize_nearest(b, x, (inlay_resizing){{4, 3}, false, true});
    case 8: return inlay_transposed_conv(b, x, W(3, 2, 3, 2), W(3), strided, S(2, 6, 14, 3));
    case 9: return inlay_transposed_conv(b, x, W(3, 3, 3, 2), W(3), same, S(2, 3, 5, 3));
    case 10:
      return inlay_transposed_conv(b, W(1, 2, 2, 3, 2), W(3, 2, 2, 2, 2), NULL, strided,
                                   S(1, 3, 6, 3, 2));
    default: return inlay_conv_3d(b, W(1, 4, 4, 3, 2), W(3, 2, 2, 2, 3), W(3), strided);
  }
}

TEST(pools_resizes_and_other_convolutions) {
  for (int i = 0; i < 12; i++) check_gradients(image_op, &i, "case %d", i);
  check_gradients(fused_block, NULL, "padding, a narrow residual and a clamp");
}

/* ---- Recurrences and control flow ------------------------------------------------------------ */

typedef struct {
  cell_settings cell;
  bool diagonal, peepholes, normalizes, projects;
} recurrent_layer;

static inlay_value *small(inlay_builder *b, inlay_shape shape) {
  return inlay_binary(b, FN_MUL, weight(b, shape), inlay_float(b, 0.5f));
}

FORMULA(recurrence) {
  const recurrent_layer *l = row;
  const int64_t cells = 3, width = l->cell.gates * cells, outputs = l->projects ? 2 : cells;
  inlay_value *in[RECURRENCE_INPUTS] = {NULL};
  in[RECURRENCE_DRIVE] = W(3, 2, width);
  in[RECURRENCE_WEIGHTS] = small(b, l->diagonal ? S(width) : S(width, outputs));
  in[RECURRENCE_FIRST_OUTPUT] = small(b, S(2 * outputs));
  if (l->cell.kind == CELL_GRU) in[RECURRENCE_BIAS] = W(width);
  if (l->cell.kind == CELL_LSTM) in[RECURRENCE_FIRST_CELLS] = W(2, cells);
  if (l->peepholes) in[RECURRENCE_PEEPHOLES] = small(b, S(width));
  if (l->normalizes) in[RECURRENCE_NORM_SCALE] = small(b, S(width));
  if (l->normalizes) in[RECURRENCE_NORM_OFFSET] = W(width);
  if (l->projects) in[RECURRENCE_PROJECTION] = W(outputs, cells);
  if (l->projects) in[RECURRENCE_PROJECTION_BIAS] = small(b, S(outputs));
  const inlay_recurrence r = inlay_recur(b, l->cell, in);
  inlay_value *pieces[] = {inlay_merge(b, r.sequence, 0, 3), inlay_merge(b, r.last_output, 0, 1),
                           r.last_cells ? inlay_merge(b, r.last_cells, 0, 2) : NULL};
  return inlay_concat(b, pieces, r.last_cells ? 3 : 2, 0);
}

#define CELL(kind, gates, backward) \
  {kind, gates, backward, true, 0, 0, INFINITY, INFINITY, ROUNDING_NONE}

TEST(recurrences) {
  const recurrent_layer rows[] = {
      {.cell = CELL(CELL_SIMPLE, 1, false)},
      {.cell = {CELL_SIMPLE, 1, true, false, 0, 6, INFINITY, INFINITY, ROUNDING_NONE}},
      {.cell = CELL(CELL_GRU, GRU_GATES, false)},
      {.cell = CELL(CELL_LSTM, LSTM_GATES, true)},
      {CELL(CELL_LSTM, LSTM_GATES - 1, false), .diagonal = true, .peepholes = true},
      {CELL(CELL_LSTM, LSTM_GATES, false), .normalizes = true},
      {{CELL_LSTM, LSTM_GATES, false, true, 0, 0, 0.9f, 0.8f, ROUNDING_NONE}, .projects = true}};
  CHECK_EACH(recurrence, rows);
}

/* A graph of a flag and two floats, x and y. At `depth` 0 it gives x y and x, or else exp y and 1.
 * Deeper ones branch again. */
static inlay_value **branch(inlay_builder *b, inlay_value *flag, inlay_value *x, inlay_value *y,
                            int depth);

static inlay_graph *arm(inlay_builder *b, inlay_value *const *outer, bool first, int depth) {
  inlay_graph *graph = inlay_scratch(b, 1, sizeof *graph), *parent = b->graph;
  graph->pool = parent->pool;
  b->graph = graph;
  for (int i = 0; i < 3; i++) (void)INLAY_APPEND(b, graph->inputs, NULL);
  inlay_value **in = graph->inputs.items;
  for (int i = 0; i < 3; i++) in[i] = inlay_new_value(b, outer[i]->form);
  inlay_value *out[] = {
      first ? inlay_binary(b, FN_MUL, in[1], in[2]) : inlay_unary(b, FN_EXP, in[2]),
      first ? in[1] : inlay_broadcast(b, inlay_float(b, 1), S(3))};
  if (depth) out[0] = branch(b, inlay_unary(b, FN_NOT, in[0]), out[0], in[1], depth - 1)[0];
  for (int i = 0; i < 2; i++) {
    (void)INLAY_APPEND(b, graph->outputs, out[i]);
    out[i]->uses++;
  }
  b->graph = parent;
  return graph;
}

static inlay_value **branch(inlay_builder *b, inlay_value *flag, inlay_value *x, inlay_value *y,
                            int depth) {
  inlay_value *inputs[] = {flag, flag, x, y}, **outputs = inlay_scratch(b, 2, sizeof(void *));
  const inlay_nested arms = {{arm(b, inputs + 1, true, depth), arm(b, inputs + 1, false, depth)}};
  inlay_add_node(b, &inlay_op_branch, inputs, 4, &arms, sizeof arms, outputs, 2);
  return outputs;
}

FORMULA(branching) {
  const int which = *(const int *)row;
  inlay_value *flag = given(b, INLAY_BOOL, INLAY_SCALAR, &(bool){which & 1}), *x = W(3);
  inlay_value **results = branch(b, flag, x, W(3), which / 2);
  return inlay_binary(b, FN_MUL, results[0], results[1]);
}

TEST(branches) {
  for (int i = 0; i < 4; i++) check_gradients(branching, &i, "case %d", i);
}

/* ---- What is left out ------------------------------------------------------------------------ */

static inlay_value *rounded(inlay_builder *b, inlay_value *x) {
  return inlay_dequantize(b, inlay_quantize(b, x, inlay_make_encoding(INLAY_INT8, 0.1f, 0)), 0.1f,
                          0);
}

FORMULA(quantized_on_the_way) { return rounded(b, W(3)); }
FORMULA(spectrum) { return inlay_magnitude(b, inlay_fourier(b, W(1, 4), 1, 4)); }

FORMULA(looping) {
  inlay_graph *body = inlay_scratch(b, 1, sizeof *body);
  inlay_value *inputs[] = {given(b, INLAY_BOOL, INLAY_SCALAR, &(bool){false}), W(3)}, *outputs[2];
  inlay_add_node(b, &inlay_op_loop, inputs, 2, &(inlay_nested){{body, NULL}}, sizeof(inlay_nested),
                 outputs, 2);
  return outputs[1];
}

FORMULA(endless_sequence) {
  inlay_value *in[RECURRENCE_INPUTS] = {inlay_zeros(b, S(16385, 1, 1)), W(1, 1),
                                        inlay_zeros(b, S(1))};
  return inlay_recur(b, (cell_settings)CELL(CELL_SIMPLE, 1, false), in).sequence;
}

TEST(ops_without_a_gradient_are_refused) {
  expect_no_gradient(quantized_on_the_way, INLAY_UNSUPPORTED, "quantized");
  expect_no_gradient(spectrum, INLAY_UNSUPPORTED, "no rule");
  expect_no_gradient(looping, INLAY_UNSUPPORTED, "turns depends on data");
  expect_no_gradient(endless_sequence, INLAY_LIMIT, "limit of 16384");
}

FORMULA(frozen_backbone) {
  const inlay_window axes[] = SAME3;
  inlay_value *x = rounded(b, given(b, INLAY_FLOAT32, S(1, 2, 2, 1), (float[]){1, 2, -1, 0.5f}));
  x = inlay_conv(b, x, inlay_broadcast(b, inlay_float(b, 1), S(2, 3, 3, 1)), NULL, axes);
  return inlay_matmul(b, inlay_reshape(b, x, S(1, 8)), W(3, 8), W(3), false, true);
}

TEST(frozen_layers_have_no_backward_steps) {
  check_gradients(frozen_backbone, NULL, "a float head");
  assert_int_equal(count_steps(frozen_backbone, NULL, "filter_back"), 1);
  assert_int_equal(count_steps(frozen_backbone, NULL, "conv_back"), 0);
}

/* The build lists each op in the sources that has a rule. A loop's rule only refuses. */
TEST(every_rule_had_a_case) {
  static const char *const ops[] = {OPS_WITH_RULES};
  for (size_t i = 0; i < INLAY_COUNT(ops); i++) {
    char name[64];
    (void)snprintf(name, sizeof name, " %s ", ops[i]);
    EXPECT(strstr(checked_rules(), name) || !strcmp(ops[i], "loop"), "add a case for %s", ops[i]);
  }
}

TEST_MAIN(CASE(every_function), CASE(broadcasting_and_sharing), CASE(corners_go_as_in_tensorflow),
          CASE(views), CASE(moving_elements), CASE(scatters), CASE(reductions_and_norms),
          CASE(matmuls), CASE(convolutions), CASE(random_windows), CASE(winograd_convolutions),
          CASE(pools_resizes_and_other_convolutions), CASE(recurrences), CASE(branches),
          CASE(ops_without_a_gradient_are_refused), CASE(frozen_layers_have_no_backward_steps),
          CASE(every_rule_had_a_case))
