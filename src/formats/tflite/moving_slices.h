/* Slices whose place is known only at run time, but whose size is fixed. They become gathers, so
 * their shapes stay static. Each function returns NULL if the slice is not of that kind. */
#ifndef INLAY_FORMATS_TFLITE_MOVING_SLICES_H
#define INLAY_FORMATS_TFLITE_MOVING_SLICES_H

#include "formats/tflite/rows.h"
#include "ops/slicing.h"

inlay_value *inlay_tflite_moving_slice(const tflite_op *op);

/* `slicing` has the masks. */
inlay_value *inlay_tflite_moving_strided_slice(const tflite_op *op, inlay_slicing slicing);

#endif
