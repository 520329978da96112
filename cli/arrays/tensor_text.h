/* A tensor's properties in words. */
#ifndef CLI_ARRAYS_TENSOR_TEXT_H
#define CLI_ARRAYS_TENSOR_TEXT_H

#include <inlay/inlay.h>

/* "float32 [1?, 4]", where ? marks an axis that the model leaves free. */
const char *type_and_shape_text(const inlay_tensor *tensor);

/* ", scale 0.5, zero point -128", or "" unless the tensor is quantized. */
const char *quantization_text(const inlay_tensor *tensor);

#endif
