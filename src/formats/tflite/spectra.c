/* Builtins that give or take complex numbers. */
#include "formats/tflite/rows.h"
#include "ops/complex.h"

static inlay_value *part(const tflite_op *op) {
  return inlay_complex_part(op->b, op->in[0], op->variant);
}

static inlay_value *magnitude(const tflite_op *op) { return inlay_magnitude(op->b, op->in[0]); }

static inlay_value *fourier(const tflite_op *op) {
  inlay_shape lengths = inlay_known_shape(op->site, 1);
  inlay_expect_shape(op->b, lengths.rank == 2, "it needs a length for each of two axes");
  return inlay_fourier(op->b, op->in[0], lengths.dim[0], lengths.dim[1]);
}

const tflite_row inlay_tflite_spectrum_rows[] = {
    {"COMPLEX_ABS", magnitude, 0, 0, 1, 0, 1, TFLITE_COMPLEX},
    {"IMAG", part, true, 0, 1, 0, 1, TFLITE_COMPLEX},
    {"REAL", part, false, 0, 1, 0, 1, TFLITE_COMPLEX},
    {"RFFT2D", fourier, 0, 0, 2, 0, 1, TFLITE_COMPLEX},
    {0},
};
