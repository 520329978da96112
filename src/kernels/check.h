/* Failing a run on purpose. */
#ifndef INLAY_KERNELS_CHECK_H
#define INLAY_KERNELS_CHECK_H

#include "kernels/kernel.h"

/* Buffers: `count` bools; a true one. Any that is false is the fault. There is one item. */
typedef struct {
  int32_t count, fault;
} check_params;
DECLARE_KERNEL(check);

#endif
