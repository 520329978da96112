/* The step that branches and loops are made of. */
#ifndef INLAY_KERNELS_JUMP_H
#define INLAY_KERNELS_JUMP_H

#include "kernels/kernel.h"

/* Returned in place of a fault. The run goes on from the step's target. */
enum { JUMP_TAKEN = -1 };

/* Buffers: a bool. Jumps if it is `when`, or always if there is none. */
typedef struct {
  int32_t when;
} jump_params;
DECLARE_KERNEL(jump);

#endif
