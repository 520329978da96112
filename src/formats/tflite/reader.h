/* The .tflite reader. */
#ifndef INLAY_FORMATS_TFLITE_READER_H
#define INLAY_FORMATS_TFLITE_READER_H

#include "graph/program.h"

/* The program lives in `pool`, and borrows names and weights from `data`. */
inlay_status inlay_read_tflite(inlay_pool *pool, const void *data, size_t bytes,
                               inlay_program *program, inlay_error *error);

#endif
