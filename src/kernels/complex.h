/* Kernels of complex numbers, each stored as its real and then its imaginary part. */
#ifndef INLAY_KERNELS_COMPLEX_H
#define INLAY_KERNELS_COMPLEX_H

#include "kernels/kernel.h"

typedef struct {
  double real, imaginary;
} wide_complex;

/* The Fourier transform of float matrices, an item each, whose sizes are powers of two.
 * Buffers: matrices, and exp(-2 pi i k / circle) for k in [0, circle / 2] as wide_complex, where
 * `circle` is the larger size; the first columns / 2 + 1 of each row of results, as floats.
 * Scratch holds those of one matrix as wide_complex. */
typedef struct {
  int32_t rows, columns, circle;
} fourier_params;
DECLARE_KERNEL(fourier);

/* Buffers: complex numbers; their absolute values. An item is a number. */
typedef struct {
  int32_t doubles;
} magnitude_params;
DECLARE_KERNEL(magnitude);

#endif
