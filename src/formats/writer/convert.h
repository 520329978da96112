/* Converting, for the rest of the library. */
#ifndef INLAY_FORMATS_WRITER_CONVERT_H
#define INLAY_FORMATS_WRITER_CONVERT_H

#include "formats/tflite/patch.h"

/* inlay_model_convert(), with new values for constants. A NULL `path` writes nothing. */
inlay_status inlay_convert_trained(const inlay_model *model, const char *signature,
                                   const inlay_new_weight *weights, int count, const char *path,
                                   inlay_error *error);

#endif
