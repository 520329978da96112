/* The two 16-bit floats, which C11 lacks. They differ only in where the fraction begins. */
#ifndef CLI_ARRAYS_HALF_H
#define CLI_ARRAYS_HALF_H

#include <stdint.h>

enum { FLOAT16_FRACTION_BITS = 10, BFLOAT16_FRACTION_BITS = 7 };

double half_decode(int fraction_bits, uint16_t bits);

/* Rounds to nearest, ties to even. */
uint16_t half_encode(int fraction_bits, double value);

#endif
