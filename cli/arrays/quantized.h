/* Between the integers that a quantized tensor stores and the real numbers that they stand for. */
#ifndef CLI_ARRAYS_QUANTIZED_H
#define CLI_ARRAYS_QUANTIZED_H

#include "arrays/array.h"

/* In each, the array holds any number of samples of the tensor. */

/* What the element `index` of the stored values stands for. Floats stand for themselves. */
double real_value(const inlay_tensor *tensor, const array *stored, size_t index);

array array_dequantize(const inlay_tensor *tensor, const array *stored);

/* Rounds float32 values as QUANTIZE does, and warns of those that the tensor cannot reach. A NaN is
 * reported after `where`. */
bool array_quantize(const inlay_tensor *tensor, array *values, const char *where);

#endif
