/* Flex ops: TensorFlow's own, as custom ops of a .tflite file. */
#ifndef INLAY_FORMATS_TENSORFLOW_FLEX_H
#define INLAY_FORMATS_TENSORFLOW_FLEX_H

#include "formats/tflite/reading.h"

/* Reads the node in the options of a custom op whose name starts with "Flex". The instruction keeps
 * it, and runs by its row or else is unsupported. Any other custom op is left alone. */
extern const tflite_extension inlay_tf_flex_ops;

/* Inlay and TensorFlow hold lists differently. So if an unsupported op has a variant, every Flex op
 * that has one becomes unsupported. */
void inlay_tf_settle_flex_lists(inlay_program *program);

#endif
