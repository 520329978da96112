/* Reading the FlexBuffer in which a custom op keeps its options. It cannot be trusted either,
 * and a fault in it marks its file as damaged. */
#ifndef INLAY_FORMATS_TFLITE_FLEXBUFFER_H
#define INLAY_FORMATS_TFLITE_FLEXBUFFER_H

#include "formats/tflite/flatbuffer.h"

/* The integer, float or bool under `key`, or `absent` if there is none. */
double inlay_flex_number(fb_vector bytes, const char *key, double absent);

/* The bytes of a string in a vector. They are absent if there is no such item. */
fb_vector inlay_flex_string_at(fb_vector bytes, uint64_t index);

#endif
