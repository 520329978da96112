#include "ops/boxes.h"

#include "kernels/boxes.h"
#include "ops/indexing.h"
#include "ops/map.h"
#include "ops/movement.h"
#include "ops/order.h"
#include "ops/reduce.h"
#include "plan/planner.h"

static void suppress_infer(inlay_builder *b, const inlay_node *node, inlay_form *outputs) {
  const inlay_value *boxes = node->inputs[0], *scores = node->inputs[1];
  for (int i = 0; i < node->input_count; i++)
    inlay_expect_type(b, node->inputs[i], INLAY_FLOAT32, "box, score or threshold");
  inlay_expect_shape(b, inlay_bytes(node->inputs[2]) == sizeof(suppress_limits),
                     "each threshold must be one number");
  if (!inlay_expect_shape(
          b,
          inlay_rank(scores) &&
              inlay_shape_equal(&boxes->form.shape, &INLAY_SHAPE(inlay_dim(scores, -1), 4)),
          "the boxes are %s, but must be 4 numbers for each score",
          inlay_shape_text(&boxes->form.shape).text))
    return;
  inlay_shape shape = scores->form.shape;
  shape.dim[shape.rank - 1] = *(const int64_t *)node->attrs;
  outputs[0] = (inlay_form){.type = INLAY_INT32, .shape = shape};
  outputs[1] = (inlay_form){.type = INLAY_FLOAT32, .shape = shape};
  shape.rank--;
  outputs[2] = (inlay_form){.type = INLAY_INT32, .shape = shape};
}

static void suppress_lower(inlay_planner *planner, const inlay_node *node) {
  suppress_params p = {inlay_dim(node->inputs[0], 0), inlay_dim(node->outputs[0], -1)};
  inlay_plan_node(planner, node,
                  (inlay_call){&inlay_kernel_suppress, &p, inlay_count(node->outputs[2]),
                               .scratch_bytes = inlay_max(p.count, 1) *
                                                (sizeof(order_entry) + sizeof(suppress_candidate)),
                               .effort = (double)inlay_bytes(node->inputs[1]) * p.most});
}

static const inlay_op suppress_op = {
    .name = "suppress", .infer = suppress_infer, .lower = suppress_lower};

inlay_chosen inlay_suppress(inlay_builder *b, inlay_value *boxes, inlay_value *scores,
                            inlay_value *limits, int64_t most) {
  inlay_value *outputs[3];
  inlay_add_node(b, &suppress_op, (inlay_value *[]){boxes, scores, limits}, 3, &most, sizeof most,
                 outputs, 3);
  return (inlay_chosen){outputs[0], outputs[1], outputs[2]};
}

/* With a row for each of the four numbers, the arithmetic runs along whole vectors. */
inlay_value *inlay_decode_boxes(inlay_builder *b, inlay_value *offsets, inlay_value *anchors,
                                const float *scales) {
  const int64_t swapped[] = {1, 0};
  if (!inlay_expect_rank(b, anchors, 2, "list of anchors") ||
      !inlay_expect_shape(b,
                          inlay_dim(anchors, 1) == 4 &&
                              inlay_shape_equal(&offsets->form.shape, &anchors->form.shape),
                          "the anchors are %s, but must be 4 numbers for each box",
                          inlay_shape_text(&anchors->form.shape).text))
    return &b->failed;
  offsets = inlay_binary(b, FN_DIV, inlay_transpose(b, offsets, swapped),
                         inlay_constant(b, INLAY_FLOAT32, INLAY_SHAPE(4, 1), scales));
  anchors = inlay_transpose(b, anchors, swapped);
  inlay_value *sizes = inlay_slice(b, anchors, 0, 2, 2);
  inlay_value *centres =
      inlay_binary(b, FN_ADD, inlay_binary(b, FN_MUL, inlay_slice(b, offsets, 0, 0, 2), sizes),
                   inlay_slice(b, anchors, 0, 0, 2));
  inlay_value *halves =
      inlay_binary(b, FN_MUL, inlay_unary(b, FN_EXP, inlay_slice(b, offsets, 0, 2, 2)),
                   inlay_binary(b, FN_MUL, sizes, inlay_float(b, 0.5f)));
  inlay_value *corners[] = {inlay_binary(b, FN_SUB, centres, halves),
                            inlay_binary(b, FN_ADD, centres, halves)};
  return inlay_transpose(b, inlay_concat(b, corners, 2, 0), swapped);
}

/* Replaces the rows of a matrix from `count` on, or the columns of each row from its `count` on. */
static inlay_value *keep_first(inlay_builder *b, inlay_value *x, int axis, inlay_value *count,
                               float filler) {
  inlay_value *at = inlay_positions(b, inlay_dim(x, axis));
  inlay_value *used = axis ? inlay_binary(b, FN_LESS, at, inlay_merge(b, count, 1, 1))
                           : inlay_binary(b, FN_LESS, inlay_merge(b, at, 1, 1), count);
  return inlay_select(b, used, inlay_cast(b, x, INLAY_FLOAT32), inlay_float(b, filler));
}

/* The two ways of detecting give a row for each box, with a column for each of its classes. */

static inlay_detections detect_by_class(inlay_builder *b, inlay_value *boxes, inlay_value *scores,
                                        inlay_value *limits, const inlay_detector *detector) {
  int64_t each = inlay_min(inlay_min(detector->most_each, detector->most), inlay_dim(boxes, 0));
  inlay_chosen chosen =
      inlay_suppress(b, boxes, inlay_transpose(b, scores, (int64_t[]){1, 0}), limits, each);
  inlay_value *all = inlay_merge(b, keep_first(b, chosen.scores, 1, chosen.count, -INFINITY), 0, 2);
  int64_t most = inlay_min(detector->most, inlay_count(all));
  inlay_value *at, *best = inlay_top_k(b, all, most, &at);
  inlay_value *classes = inlay_repeat(b, inlay_positions(b, inlay_dim(scores, 1)), 0, each);
  inlay_value *positions = inlay_gather(b, inlay_merge(b, chosen.positions, 0, 2), at, 0, 0);
  return (inlay_detections){inlay_gather(b, boxes, positions, 0, 0),
                            inlay_merge(b, inlay_gather(b, classes, at, 0, 0), 1, 1),
                            inlay_merge(b, best, 1, 1),
                            inlay_binary(b, FN_MIN, inlay_reduce(b, REDUCE_SUM, chosen.count, 1),
                                         inlay_cast(b, inlay_int64(b, most), INLAY_INT32))};
}

static inlay_detections detect_by_box(inlay_builder *b, inlay_value *boxes, inlay_value *scores,
                                      inlay_value *limits, const inlay_detector *detector) {
  inlay_chosen chosen =
      inlay_suppress(b, boxes, inlay_merge(b, inlay_reduce(b, REDUCE_MAX, scores, 1u << 1), 0, 2),
                     limits, inlay_min(detector->most, inlay_dim(boxes, 0)));
  inlay_value *classes,
      *best = inlay_top_k(b, inlay_gather(b, scores, chosen.positions, 0, 0),
                          inlay_min(detector->most_each, inlay_dim(scores, 1)), &classes);
  return (inlay_detections){inlay_gather(b, boxes, chosen.positions, 0, 0), classes, best,
                            chosen.count};
}

/* Clears the rows that are not used, and pads with zeros to `rows` rows of `columns`. */
static inlay_value *fill_out(inlay_builder *b, inlay_value *x, inlay_value *count, int64_t rows,
                             int64_t columns) {
  return inlay_pad(b, keep_first(b, x, 0, count, 0), inlay_float(b, 0),
                   (inlay_padding){.after = {rows - inlay_dim(x, 0), columns - inlay_dim(x, 1)}});
}

inlay_detections inlay_detect(inlay_builder *b, inlay_value *boxes, inlay_value *scores,
                              inlay_detector detector) {
  inlay_expect_shape(b, detector.most >= 0 && detector.most_each > 0 && inlay_dim(scores, 1) > 0,
                     "its numbers of classes and detections must be positive");
  /* Here a box that is exactly at a limit stays. */
  suppress_limits numbers = {nextafterf(detector.most_overlap, INFINITY),
                             nextafterf(detector.least_score, -INFINITY), 0};
  inlay_value *limits = inlay_constant(b, INLAY_FLOAT32, INLAY_SHAPE(3), &numbers);
  inlay_detections found =
      (detector.by_class ? detect_by_class : detect_by_box)(b, boxes, scores, limits, &detector);
  int64_t most = detector.most, each = detector.by_class ? 1 : detector.most_each;
  inlay_value *repeated = inlay_tile(b, found.boxes, 1, inlay_dim(found.classes, 1));
  return (inlay_detections){
      inlay_reshape(b, fill_out(b, repeated, found.count, most, 4 * each),
                    INLAY_SHAPE(most * each, 4)),
      inlay_merge(b, fill_out(b, found.classes, found.count, most, each), 0, 2),
      inlay_merge(b, fill_out(b, found.scores, found.count, most, each), 0, 2),
      inlay_reshape(b, inlay_cast(b, found.count, INLAY_FLOAT32), INLAY_SCALAR)};
}
