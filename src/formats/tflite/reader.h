/* The .tflite reader. */
#ifndef INLAY_FORMATS_TFLITE_READER_H
#define INLAY_FORMATS_TFLITE_READER_H

#include "graph/program.h"

struct tflite_extension;

/* The program lives in `pool`, and borrows names and weights from `data`. `extension` may be NULL.
 */
inlay_status inlay_read_tflite(inlay_pool *pool, const void *data, size_t bytes,
                               const struct tflite_extension *extension, inlay_program *program,
                               inlay_error *error);

#endif
