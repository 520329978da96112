/* Ops that resize or transform images, or choose among a detector's boxes. */
#include <string.h>

#include "formats/tensorflow/family.h"
#include "ops/boxes.h"
#include "ops/projection.h"
#include "ops/resample.h"

static void read_size(const tf_op *op, int index, int64_t *size) {
  inlay_expect_shape(op->b, inlay_known_integers(op->site, index, size, 2) == 2,
                     "its size must be a height and a width");
}

enum { NEAREST, BILINEAR, BICUBIC, AREA };

static inlay_value *resize(const tf_op *op) {
  static inlay_value *(*const methods[])(inlay_builder *, inlay_value *, inlay_resizing) = {
      [NEAREST] = inlay_resize_nearest,
      [BILINEAR] = inlay_resize_bilinear,
      [BICUBIC] = inlay_resize_bicubic,
      [AREA] = inlay_resize_area};
  inlay_resizing resizing = {
      .align_corners = inlay_tf_bool(op->node, "align_corners", false),
      .half_pixel_centers = inlay_tf_bool(op->node, "half_pixel_centers", false)};
  read_size(op, 1, resizing.size);
  return methods[op->variant](op->b, inlay_cast(op->b, op->in[0], tf_result_type(op, 0)), resizing);
}

static void read_pair(const tf_op *op, int index, float *pair) {
  inlay_expect_type(op->b, op->in[index], INLAY_FLOAT32, "scale or translation");
  inlay_expect_shape(op->b, inlay_count(op->in[index]) == 2, "input %d must be two numbers", index);
  const void *data = inlay_known_data(op->site, op->in[index]);
  if (data) memcpy(pair, data, 2 * sizeof *pair);
}

static inlay_value *scale_and_translate(const tf_op *op) {
  inlay_warp warp = {.filter = inlay_tf_string(op->node, "kernel_type", "lanczos3"),
                     .antialias = inlay_tf_bool(op->node, "antialias", true)};
  read_size(op, 1, warp.size);
  read_pair(op, 2, warp.scale);
  read_pair(op, 3, warp.shift);
  return inlay_scale_image(op->b, inlay_cast(op->b, op->in[0], INLAY_FLOAT32), &warp);
}

static inlay_value *project(const tf_op *op) {
  static const char *const modes[] = {[BEYOND_FILLER] = "CONSTANT",
                                      [BEYOND_EDGE] = "NEAREST",
                                      [BEYOND_REFLECTION] = "REFLECT",
                                      [BEYOND_REPEAT] = "WRAP"};
  inlay_projection p = {
      .bilinear = strcmp(inlay_tf_string(op->node, "interpolation", ""), "BILINEAR") == 0};
  for (size_t i = 0; i < INLAY_COUNT(modes); i++)
    if (strcmp(inlay_tf_string(op->node, "fill_mode", ""), modes[i]) == 0) p.beyond = i;
  read_size(op, 2, p.size);
  inlay_value *filler = op->variant ? op->in[3] : inlay_float(op->b, 0);
  inlay_value *y =
      inlay_project(op->b, inlay_cast(op->b, op->in[0], INLAY_FLOAT32), op->in[1], filler, p);
  return inlay_cast(op->b, y, tf_result_type(op, 0));
}

/* Each form of the op has more of the limits, and more of the outputs. */
static inlay_value *suppress(const tf_op *op) {
  enum { BOXES, SCORES, MOST, LIMITS };
  inlay_builder *b = op->b;
  inlay_value *limits[] = {NULL, inlay_float(b, -INFINITY), inlay_float(b, 0)};
  for (int i = LIMITS; i < op->site->input_count; i++) limits[i - LIMITS] = op->in[i];
  inlay_expect_rank(b, op->in[SCORES], 1, "list of scores");
  bool padded = inlay_tf_bool(op->node, "pad_to_max_output_size", false);
  int64_t most = inlay_known_integer(op->site, MOST);
  if (!padded) most = inlay_min(most, inlay_count(op->in[SCORES]));
  inlay_chosen chosen =
      inlay_suppress(b, op->in[BOXES], op->in[SCORES], inlay_stack(b, limits, 3, 0), most);
  int64_t count = padded ? most : inlay_known_count(op->site, chosen.count);
  if (op->site->output_count == 3) op->out[1] = inlay_slice(b, chosen.scores, 0, 0, count);
  op->out[op->site->output_count - 1] = chosen.count;
  return inlay_slice(b, chosen.positions, 0, 0, count);
}

const tf_row inlay_tf_image_rows[] = {
    {"ImageProjectiveTransformV2", 3, "0", .build = project},
    {"ImageProjectiveTransformV3", 4, "0", project, .variant = true},
    {"NonMaxSuppressionV2", 4, "int32", suppress, .flags = TF_NO_HALVES},
    {"NonMaxSuppressionV3", 5, "int32", suppress, .flags = TF_NO_HALVES},
    {"NonMaxSuppressionV4", 5, "selected_indices:int32 valid_outputs:int32", suppress,
     .flags = TF_NO_HALVES},
    {"NonMaxSuppressionV5", 6, "selected_indices:int32 selected_scores:1 valid_outputs:int32",
     suppress, .flags = TF_NO_HALVES},
    {"ResizeArea", 2, "float32", resize, .variant = AREA},
    {"ResizeBicubic", 2, "float32", resize, .variant = BICUBIC},
    {"ResizeBilinear", 2, "float32", resize, .variant = BILINEAR},
    {"ResizeNearestNeighbor", 2, "0", resize, .variant = NEAREST},
    {"ScaleAndTranslate", 4, "float32", .build = scale_and_translate},
    {0},
};
