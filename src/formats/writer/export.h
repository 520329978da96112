/* Writing a model again, with new weights. */
#ifndef INLAY_FORMATS_WRITER_EXPORT_H
#define INLAY_FORMATS_WRITER_EXPORT_H

#include "formats/tflite/patch.h"

/* Replaces `path`, atomically, with a .circle file if it ends in that and otherwise a .tflite. A
 * source of those kinds keeps all else that it has. Of another, only `signature` is converted. */
inlay_status inlay_export(const inlay_model *model, const char *signature,
                          const inlay_new_weight *weights, int count, const char *path,
                          inlay_error *error);

/* Fails as inlay_export() would, but writes nothing, so that it can be asked before training. */
inlay_status inlay_check_export(const inlay_model *model, const char *signature, const char *path,
                                inlay_error *error);

#endif
