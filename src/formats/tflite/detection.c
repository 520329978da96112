/* Ops that choose among a detector's boxes. */
#include "formats/tflite/flexbuffer.h"
#include "formats/tflite/rows.h"
#include "ops/boxes.h"
#include "ops/quantize.h"

static inlay_value *suppress(const tflite_op *op) {
  enum { SUPPRESS_BOXES, SUPPRESS_SCORES, SUPPRESS_MOST, SUPPRESS_LIMITS };
  inlay_builder *b = op->b;
  bool soft = op->variant;
  inlay_value *limits[3];
  for (int i = 0; i < 3; i++)
    limits[i] = inlay_reshape(b, i < 2 + soft ? op->in[SUPPRESS_LIMITS + i] : inlay_float(b, 0),
                              INLAY_SHAPE(1));
  inlay_expect_rank(b, op->in[SUPPRESS_SCORES], 1, "list of scores");
  inlay_chosen chosen =
      inlay_suppress(b, op->in[SUPPRESS_BOXES], op->in[SUPPRESS_SCORES],
                     inlay_concat(b, limits, 3, 0), inlay_known_integer(op->site, SUPPRESS_MOST));
  op->site->outputs[1] = chosen.scores;
  op->site->outputs[1 + soft] = chosen.count;
  return chosen.positions;
}

static float real_option(const tflite_op *op, const char *key) {
  return (float)inlay_flex_number(op->custom_options, key, 0);
}

/* -1 if it is no count. */
static int64_t count_option(const tflite_op *op, const char *key, int absent) {
  double number = inlay_flex_number(op->custom_options, key, absent);
  return number >= 0 && number <= INT32_MAX ? (int64_t)number : -1;
}

static inlay_value *real_input(const tflite_op *op, int index) {
  const inlay_tensor *tensor = inlay_declared_input(op->site, index);
  return tensor->quantization ? inlay_dequantize_as(op->b, op->in[index], tensor) : op->in[index];
}

/* The matrix in an input that is a batch of one. */
static inlay_value *sole_matrix(const tflite_op *op, int index) {
  inlay_expect_shape(op->b, inlay_rank(op->in[index]) == 3 && inlay_dim(op->in[index], 0) == 1,
                     "input %d is %s, but must be a batch of one matrix", index,
                     inlay_shape_text(&op->in[index]->form.shape).text);
  return inlay_merge(op->b, real_input(op, index), 0, 2);
}

static inlay_value *detect(const tflite_op *op) {
  inlay_builder *b = op->b;
  const float scales[] = {real_option(op, "y_scale"), real_option(op, "x_scale"),
                          real_option(op, "h_scale"), real_option(op, "w_scale")};
  /* Key points may follow the offsets, and the background may come before the classes. */
  inlay_value *offsets = inlay_slice(b, sole_matrix(op, 0), 1, 0, 4), *scores = sole_matrix(op, 1);
  int64_t classes = count_option(op, "num_classes", 0), unused = inlay_dim(scores, 1) - classes;
  inlay_expect_shape(b, unused == 0 || unused == 1,
                     "it has %" PRId64 " classes, but %" PRId64 " scores for each box", classes,
                     inlay_dim(scores, 1));
  bool by_class = count_option(op, "use_regular_nms", 0);
  int64_t per_box = count_option(op, "max_classes_per_detection", 0);
  inlay_detector detector = {
      .most = count_option(op, "max_detections", 0),
      .most_each = by_class ? count_option(op, "detections_per_class", 100) : per_box,
      .by_class = by_class,
      .least_score = real_option(op, "nms_score_threshold"),
      .most_overlap = real_option(op, "nms_iou_threshold")};
  inlay_value *boxes = inlay_decode_boxes(b, offsets, real_input(op, 2), scales);
  inlay_detections found =
      inlay_detect(b, boxes, inlay_slice(b, scores, 1, unused, classes), detector);

  /* The outputs have room for every class of every box, even where a box has only one. */
  inlay_value *results[] = {found.boxes, found.classes, found.scores, found.count};
  inlay_padding room = {.after = {by_class ? detector.most * (per_box - 1) : 0}};
  for (int i = 0; i < 4; i++) {
    if (i < 3 && room.after[0]) results[i] = inlay_pad(b, results[i], inlay_float(b, 0), room);
    op->site->outputs[i] = inlay_merge(b, results[i], 0, 0);
  }
  return op->site->outputs[0];
}

const tflite_row inlay_tflite_detection_rows[] = {
    {"NON_MAX_SUPPRESSION_V4", suppress, false, 0, 5, 0, 2, 0},
    {"NON_MAX_SUPPRESSION_V5", suppress, true, 0, 6, 0, 3, 0},
    {"TFLite_Detection_PostProcess", detect, 0, 0, 3, 0, 4, TFLITE_CUSTOM},
    {"TFLite_Detection_PostProcess", detect, 0, 0, 3, 0, 4, TFLITE_CUSTOM | TFLITE_QUANTIZED},
    {0},
};
