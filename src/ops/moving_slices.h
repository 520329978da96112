/* Slices of an instruction's first input, which its other inputs describe. One whose place is known
 * only at run time, but whose size is fixed, becomes gathers, so that its shape stays static. */
#ifndef INLAY_OPS_MOVING_SLICES_H
#define INLAY_OPS_MOVING_SLICES_H

#include "graph/program.h"
#include "ops/slicing.h"

/* By starts and sizes. NULL unless it moves in that way. */
inlay_value *inlay_moving_slice(inlay_site *site);

/* By begins, ends and strides, whether it moves or not. `slicing` has the masks. */
inlay_value *inlay_slice_by_inputs(inlay_site *site, inlay_slicing slicing);

#endif
