/* Changes to a .tflite or .circle file that go for its tables, and leave its weights alone. */
#ifndef FUZZ_TFLITE_CHANGES_H
#define FUZZ_TFLITE_CHANGES_H

#include "fuzz/fuzz.h"

/* Changes one field, or all of a kind that hold one value, so that sizes and types may still agree.
 * False if no field can be found. */
bool change_tflite_field(specimen *s);

#endif
