/* Ops on complex64 and complex128. Most work on the pairs of floats that these are made of. */
#ifndef INLAY_OPS_COMPLEX_H
#define INLAY_OPS_COMPLEX_H

#include "graph/builder.h"

static inline bool inlay_type_is_complex(inlay_type type) {
  return type == INLAY_COMPLEX64 || type == INLAY_COMPLEX128;
}

inlay_value *inlay_complex_part(inlay_builder *b, inlay_value *x, bool imaginary);
inlay_value *inlay_magnitude(inlay_builder *b, inlay_value *x);
inlay_value *inlay_complex_multiply(inlay_builder *b, inlay_value *x, inlay_value *y);

/* inlay_cast(), where either type may be complex. A real result comes from the real part. */
inlay_value *inlay_cast_any(inlay_builder *b, inlay_value *x, inlay_type type);

/* The Fourier transform of the last two axes of float32, once they are cut or padded to these
 * powers of two. Only the first columns / 2 + 1 of each row are kept; the others mirror them. */
inlay_value *inlay_fourier(inlay_builder *b, inlay_value *x, int64_t rows, int64_t columns);

#endif
