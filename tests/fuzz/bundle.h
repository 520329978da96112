/* A SavedModel's folder as one input, in the form that `tail -v -n +1 FILE...` prints:
 *
 *   ==> saved_model.pbtxt <==
 *   ...
 *   ==> variables/variables.index <==
 *   ...
 */
#ifndef FUZZ_BUNDLE_H
#define FUZZ_BUNDLE_H

#include "fuzz/fuzz.h"

/* Moves the file whose name starts with `name` to `part`, has `change` change it, and puts it back.
 * False if there is none. */
bool change_in_bundle(specimen *s, const char *name,
                      void (*change)(specimen *part, blind_change *blind), blind_change *blind);

/* Unpacks it, with the checksums of the index's blocks mended, and calls exercise_model(). */
bool exercise_bundle(const uint8_t *data, size_t bytes);

#endif
