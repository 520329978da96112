/* A function that a layer applies to its results, after their clamp, while they are cached. */
#ifndef INLAY_KERNELS_ACTIVATION_H
#define INLAY_KERNELS_ACTIVATION_H

#include "kernels/kernel.h"

/* `function` is 0 for none, or FN_SWISH, FN_HARD_SWISH, FN_GELU, FN_GELU_TANH or FN_PRELU. */
typedef struct {
  int32_t function;
  float slope; /* For FN_PRELU. */
} activation_params;

#endif
