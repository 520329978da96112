/* Files that people give in place of a model. */
#ifndef INLAY_FORMATS_FOREIGN_H
#define INLAY_FORMATS_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>

/* What such a file is and what to do about it, to follow "the file is"; otherwise NULL. */
const char *inlay_describe_foreign(const void *data, size_t bytes);

bool inlay_is_lfs_pointer(const void *data, size_t bytes);

/* The line of Python that makes a SavedModel. */
#define INLAY_KERAS_EXPORT(file) \
  "import keras; keras.models.load_model('" file "').export('saved_model')"

#endif
