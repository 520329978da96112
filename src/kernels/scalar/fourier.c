/* It computes in doubles, since the faint bands of a spectrum would drown in a float's rounding. */
#include "kernels/complex.h"

/* a + turn * b and a - turn * b, in their places. */
KERNEL_INLINE void fourier_butterfly(wide_complex *a, wide_complex *b, wide_complex turn) {
  const wide_complex first = *a;
  const double real = turn.real * b->real - turn.imaginary * b->imaginary;
  const double imaginary = turn.real * b->imaginary + turn.imaginary * b->real;
  a->real = first.real + real;
  a->imaginary = first.imaginary + imaginary;
  b->real = first.real - real;
  b->imaginary = first.imaginary - imaginary;
}

/* The number after `at`, when the bits of numbers below `count` are read backwards. */
KERNEL_INLINE ptrdiff_t fourier_next_reversed(ptrdiff_t at, ptrdiff_t count) {
  ptrdiff_t bit = count >> 1;
  for (; at & bit; bit >>= 1) at ^= bit;
  return at | bit;
}

/* Transforms each column of a matrix whose rows are in bit-reversed order. */
KERNEL_INLINE void fourier_columns(wide_complex *x, ptrdiff_t rows, ptrdiff_t columns,
                                   const wide_complex *turns, ptrdiff_t circle) {
  for (ptrdiff_t half = 1, step = circle / 2; half < rows; half *= 2, step /= 2) {
    for (ptrdiff_t k = 0; k < half; k++) {
      const wide_complex turn = turns[k * step];
      for (ptrdiff_t row = k; row < rows; row += 2 * half)
        for (ptrdiff_t at = row * columns; at < (row + 1) * columns; at++)
          fourier_butterfly(x + at, x + at + half * columns, turn);
    }
  }
}

/* Transforms the even and the odd numbers as one complex row, and then parts them again. */
KERNEL_INLINE void fourier_real_row(const fourier_params *p, const float *row,
                                    const wide_complex *turns, wide_complex *out) {
  const ptrdiff_t half = p->columns / 2;
  if (!half) {
    out->real = row[0];
    out->imaginary = 0;
    return;
  }
  for (ptrdiff_t i = 0, to = 0; i < half; i++, to = fourier_next_reversed(to, half)) {
    out[to].real = row[2 * i];
    out[to].imaginary = row[2 * i + 1];
  }
  fourier_columns(out, half, 1, turns, p->circle);
  out[half] = out[0];
  for (ptrdiff_t k = 0, step = p->circle / p->columns; k <= half / 2; k++) {
    const wide_complex a = out[k], b = out[half - k];
    wide_complex even = {(a.real + b.real) / 2, (a.imaginary - b.imaginary) / 2};
    wide_complex odd = {(a.imaginary + b.imaginary) / 2, (b.real - a.real) / 2};
    fourier_butterfly(&even, &odd, turns[k * step]);
    odd.imaginary = -odd.imaginary;
    out[half - k] = odd;
    out[k] = even;
  }
}

KERNEL_INLINE int fourier_kernel(const fourier_params *p, void *const *buffers, void *scratch,
                                 ptrdiff_t begin, ptrdiff_t end) {
  const wide_complex *turns = (const wide_complex *)buffers[1];
  const ptrdiff_t kept = p->columns / 2 + 1, count = p->rows * kept;
  wide_complex *x = (wide_complex *)scratch;
  for (ptrdiff_t item = begin; item < end; item++) {
    const float *matrix = (const float *)buffers[0] + item * p->rows * p->columns;
    for (ptrdiff_t row = 0, to = 0; row < p->rows; row++, to = fourier_next_reversed(to, p->rows))
      fourier_real_row(p, matrix + row * p->columns, turns, x + to * kept);
    fourier_columns(x, p->rows, kept, turns, p->circle);
    float *out = (float *)buffers[2] + item * count * 2;
    for (ptrdiff_t i = 0; i < count; i++) {
      out[2 * i] = (float)x[i].real;
      out[2 * i + 1] = (float)x[i].imaginary;
    }
  }
  return FAULT_NONE;
}

EXPORT_KERNEL(fourier, fourier_params);
