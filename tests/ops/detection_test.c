/* Non-maximum suppression, and the custom op that ends a detector. */
#include <math.h>
#include <string.h>

#include "harness/harness.h"
#include "support/examples.h"

/* Boxes 0 and 1 overlap by 1/3, and the second has its corners swapped. Box 2 overlaps box 0 by
 * 9/11 and box 1 by 3/7. Boxes 3 and 4 are apart from the others. */
static const double corners[] = {0, 0,   1, 1, 1, 1.5, 0, 0.5, 0, 0.1,
                                 1, 1.1, 5, 5, 6, 6,   8, 8,   9, 9};
static const double ratings[] = {0.9, 0.7, 0.8, 0.6, 0.25};

/* V5 if there are `scores`. */
static subgraph *suppression(double overlap, double sigma, int most, int count,
                             const double *positions, const double *scores) {
  subgraph *g = new_graph();
  tensors inputs =
      TENSORS(input_of(g, INLAY_FLOAT32, SHAPE(5, 4), corners),
              input_of(g, INLAY_FLOAT32, SHAPE(5), ratings), add_scalar(g, INLAY_INT32, most),
              input_of(g, INLAY_FLOAT32, SCALAR, VALUES(overlap)),
              add_scalar(g, INLAY_FLOAT32, 0.25), add_scalar(g, INLAY_FLOAT32, sigma));
  tensor *chosen = expected(g, INLAY_INT32, SHAPE(most), positions);
  tensor *number = expected(g, INLAY_INT32, SCALAR, VALUES(count));
  if (scores)
    add_op(OP_NON_MAX_SUPPRESSION_V5, inputs,
           TENSORS(chosen, expected(g, INLAY_FLOAT32, SHAPE(most), scores), number));
  else
    add_op(OP_NON_MAX_SUPPRESSION_V4, (tensors){5, inputs.at}, TENSORS(chosen, number));
  return g;
}

TEST(hard_suppression) {
  check_graph(suppression(0.5, 0, 6, 3, VALUES(0, 1, 3, 0, 0, 0), NULL), EXACT, "room to spare");
  check_graph(suppression(0.3, 0, 2, 2, VALUES(0, 3), NULL), EXACT, "a lower threshold");
  check_graph(suppression(0.9, 0, 2, 2, VALUES(0, 2), VALUES(0.9, 0.8)), EXACT, "with scores");
  check_graph(suppression(0.5, 0, 0, 0, NULL, NULL), EXACT, "no room");
}

TEST(soft_suppression_lowers_scores_and_so_reorders) {
  check_graph(
      suppression(0.5, 0.25, 4, 3, VALUES(0, 3, 1, 0), VALUES(0.9, 0.6, 0.7 * exp(-2.0 / 9), 0)),
      FEW_ROUNDINGS, "sigma 0.25");
}

TEST(each_box_needs_a_score) {
  subgraph *g = suppression(0.5, 0, 2, 0, NULL, NULL);
  g->ops[0]->inputs[1] = floats(g, SHAPE(4))->index;
  expect_refusal(g, INLAY_BAD_SHAPE, "for each score");
}

typedef struct setting {
  const char *key;
  double value;
  bool is_float;
} setting;

static void put(uint8_t *bytes, size_t *used, const void *data, size_t size) {
  memcpy(bytes + *used, data, size);
  *used += size;
}

/* Writes the op's options as a FlexBuffer map whose widths are all 4, save the root's. */
static void set_flex_options(operation *op, const setting *settings, int count) {
  enum { INT = 1 << 2 | 2, FLOAT = 3 << 2 | 2, MAP = 9 << 2 | 2 };
  uint8_t *bytes = builder_allocate(op->builder, count + 1, 64);
  size_t used = 0, name = 0;
  for (int i = 0; i < count; i++) put(bytes, &used, settings[i].key, strlen(settings[i].key) + 1);
  put(bytes, &used, &count, 4);
  for (int i = 0; i < count; name += strlen(settings[i++].key) + 1)
    put(bytes, &used, &(uint32_t){used - name}, 4);
  put(bytes, &used, (int32_t[]){4 * count, 4, count}, 12);
  for (int i = 0; i < count; i++) {
    float real = (float)settings[i].value;
    int32_t whole = (int32_t)settings[i].value;
    put(bytes, &used, settings[i].is_float ? (void *)&real : &whole, 4);
  }
  for (int i = 0; i < count; i++) bytes[used++] = settings[i].is_float ? FLOAT : INT;
  put(bytes, &used, (uint8_t[]){5 * count, MAP, 1}, 3);
  op->custom_options = bytes;
  op->custom_option_bytes = used;
}

/* The input is `values`, or else holds them as uint8. */
static tensor *real_numbers(subgraph *g, bool quantized, ints shape, const double *values) {
  tensor *x = input_of(g, quantized ? INLAY_UINT8 : INLAY_FLOAT32, shape, NULL);
  FOR_EACH_ELEMENT (i, x) x->values[i] = quantized ? values[i] * 16 + 32 : values[i];
  if (!quantized) return x;
  return set_quantization(
      x, (inlay_quantization){
             .count = 1, .scales = (float[]){1.0F / 16}, .zero_points = (int32_t[]){32}});
}

/* Three boxes, of which the first two overlap, and two classes after the background. */
#define FIRST 0, 0, 2, 2
#define SECOND 0, 0.25, 2, 2.25
#define THIRD 5 - M_E, 4.5, 5 + M_E, 5.5
#define NO_BOX 0, 0, 0, 0

static subgraph *detector(bool quantized, bool by_class, int most, int per_box, int count,
                          const double *boxes, const double *classes, const double *scores) {
  subgraph *g = new_graph();
  tensor *offsets = real_numbers(g, quantized, SHAPE(1, 3, 5),
                                 VALUES(0, 0, 0, 0, 9, 0, 1, 0, 0, 9, -2, 0, 5, 0, 9));
  tensor *ratings_by_class = real_numbers(g, quantized, SHAPE(1, 3, 3),
                                          VALUES(1, 0.875, 0.125, 1, 0.625, 0.75, 1, 0.0625, 0.25));
  tensor *anchors =
      real_numbers(g, quantized, SHAPE(3, 4), VALUES(1, 1, 2, 2, 1, 1, 2, 2, 6, 5, 2, 1));
  int rows = most * per_box;
  operation *op = add_op(OP_CUSTOM, TENSORS(offsets, ratings_by_class, anchors),
                         TENSORS(expected(g, INLAY_FLOAT32, SHAPE(1, rows, 4), boxes),
                                 expected(g, INLAY_FLOAT32, SHAPE(1, rows), classes),
                                 expected(g, INLAY_FLOAT32, SHAPE(1, rows), scores),
                                 expected(g, INLAY_FLOAT32, SHAPE(1), VALUES(count))));
  op->custom_name = "TFLite_Detection_PostProcess";
  const setting settings[] = {{"h_scale", 5, true},
                              {"max_classes_per_detection", per_box, false},
                              {"max_detections", most, false},
                              {"nms_iou_threshold", 0.5, true},
                              {"nms_score_threshold", 0.25, true},
                              {"num_classes", 2, false},
                              {"use_regular_nms", by_class, false},
                              {"w_scale", 3, true},
                              {"x_scale", 8, false},
                              {"y_scale", 4, true}};
  set_flex_options(op, settings, COUNT(settings));
  return g;
}

TEST(detecting_by_box) {
  for (int quantized = 0; quantized < 2; quantized++)
    check_graph(detector(quantized, false, 4, 1, 2, VALUES(FIRST, THIRD, NO_BOX, NO_BOX),
                         VALUES(0, 1, 0, 0), VALUES(0.875, 0.25, 0, 0)),
                FEW_ROUNDINGS, "a score at the threshold stays");
  check_graph(detector(false, false, 2, 3, 2, VALUES(FIRST, FIRST, NO_BOX, THIRD, THIRD, NO_BOX),
                       VALUES(0, 1, 0, 1, 0, 0), VALUES(0.875, 0.125, 0, 0.25, 0.0625, 0)),
              FEW_ROUNDINGS, "room for more classes than there are");
}

TEST(detecting_by_class) {
  check_graph(detector(false, true, 4, 1, 3, VALUES(FIRST, SECOND, THIRD, NO_BOX),
                       VALUES(0, 1, 1, 0), VALUES(0.875, 0.75, 0.25, 0)),
              FEW_ROUNDINGS, "classes do not suppress one another");
  check_graph(detector(true, true, 1, 2, 1, VALUES(FIRST, NO_BOX), VALUES(0, 0), VALUES(0.875, 0)),
              FEW_ROUNDINGS, "only the best");
}

/* Whether the model runs. If not, it has to say why. */
static bool runs(const subgraph *g) {
  int mark = cleanup_mark();
  inlay_error error;
  inlay_session *session = inlay_session_create(open_graph(g, NULL), NULL, &error);
  bool created = session;
  if (created) run(session);
  inlay_session_free(session);
  if (!created) expect_error(&error, error.status, "TFLite_Detection_PostProcess");
  clean_up_to(mark);
  return created;
}

TEST(damaged_options_are_refused_or_harmless) {
  subgraph *g = detector(false, false, 2, 1, 0, NULL, NULL, NULL);
  operation *op = g->ops[0];
  uint8_t *bytes = (uint8_t *)op->custom_options;
  int refused = 0;
  for (size_t i = 0; i < op->custom_option_bytes; i++) {
    /* Not the high bytes of the values, which would only ask for huge results. */
    size_t left = op->custom_option_bytes - i;
    if (left > 13 && left <= 53 && left % 4 != 1) continue;
    bytes[i] ^= 0x87;
    refused += !runs(g);
    bytes[i] ^= 0x87;
  }
  assert_true(refused > 0);
  assert_true(runs(g));
  for (op->custom_option_bytes = 0; op->custom_option_bytes < 8; op->custom_option_bytes++)
    assert_false(runs(g));
}

TEST(a_custom_op_is_not_the_builtin_of_its_name) {
  subgraph *g = new_graph();
  add_op(OP_CUSTOM, TENSORS(floats(g, SHAPE(2))),
         TENSORS(expected(g, INLAY_FLOAT32, SHAPE(2), NULL)))
      ->custom_name = "ABS";
  expect_refusal(g, INLAY_UNSUPPORTED, "a custom op");
}

TEST_MAIN(CASE(hard_suppression), CASE(soft_suppression_lowers_scores_and_so_reorders),
          CASE(each_box_needs_a_score), CASE(detecting_by_box), CASE(detecting_by_class),
          CASE(damaged_options_are_refused_or_harmless),
          CASE(a_custom_op_is_not_the_builtin_of_its_name))
