/* Dividing floats by a measure of their neighbours along the last axis. */
#ifndef INLAY_OPS_NORMALIZE_H
#define INLAY_OPS_NORMALIZE_H

#include "graph/builder.h"

/* x / max(length of the row, least). */
inlay_value *inlay_l2_normalize(inlay_builder *b, inlay_value *x, float least);

/* x / (bias + alpha * sum of the squares within `radius`) ^ beta. */
typedef struct inlay_local_response {
  int64_t radius;
  float bias, alpha, beta;
} inlay_local_response;
inlay_value *inlay_normalize_locally(inlay_builder *b, inlay_value *x, inlay_local_response r);

#endif
