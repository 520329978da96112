/* Choosing among the boxes that a detector proposes. Boxes are float32 [count, 4], each the y and x
 * of two opposite corners. */
#ifndef INLAY_OPS_BOXES_H
#define INLAY_OPS_BOXES_H

#include "graph/builder.h"

/* Int32 positions and their scores, both followed by zeros, and the int32 number of them. */
typedef struct inlay_chosen {
  inlay_value *positions, *scores, *count;
} inlay_chosen;

/* Non-maximum suppression: up to `most` boxes for each row of `scores`, from the best down.
 * `limits` is three float32, as in suppress_limits. */
inlay_chosen inlay_suppress(inlay_builder *b, inlay_value *boxes, inlay_value *scores,
                            inlay_value *limits, int64_t most);

/* Boxes from offsets to anchors. Both are [count, 4], as a centre's y and x, a height and a width.
 * An offset is divided by its one of the four `scales`. */
inlay_value *inlay_decode_boxes(inlay_builder *b, inlay_value *offsets, inlay_value *anchors,
                                const float *scales);

typedef struct inlay_detector {
  int64_t most;      /* Boxes in all. */
  int64_t most_each; /* Boxes for each class, or else classes for each box. */
  bool by_class;     /* Only a box of the same class suppresses another. */
  float least_score, most_overlap;
} inlay_detector;

/* Float32 [rows, 4], [rows], [rows] and the number of boxes. Rows that are not used are zeros. */
typedef struct inlay_detections {
  inlay_value *boxes, *classes, *scores, *count;
} inlay_detections;

/* `scores` is [count, classes]. There are `most` rows by class, or else `most_each` for each. */
inlay_detections inlay_detect(inlay_builder *b, inlay_value *boxes, inlay_value *scores,
                              inlay_detector detector);

#endif
