/* What one core can do at most, for measure.py. Build with -march=native -ffp-contract=fast. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../clock.h"

/* CHAINS independent sums cover the latency of every FMA unit, and still fit in registers. */
#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, CHAINS = 16 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32, CHAINS = 12 };
#elif defined(__aarch64__)
enum { VECTOR_BYTES = 16, CHAINS = 24 };
#else
enum { VECTOR_BYTES = 16, CHAINS = 12 };
#endif
enum { LANES = VECTOR_BYTES / sizeof(float), ROUNDS = 50, TURNS = 100000, ROUND_BYTES = 1 << 25 };

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

#define UNROLL _Pragma("GCC unroll 24")

/* Keeps the compiler from knowing a sum's inputs, or dropping its result. */
static volatile vector opaque;

double peak_flops(void) {
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    vector factor = opaque, term = opaque, sums[CHAINS];
    UNROLL for (int i = 0; i < CHAINS; i++) sums[i] = opaque;
    double start = now();
    for (int turn = 0; turn < TURNS; turn++)
      UNROLL for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * factor + term;
    UNROLL for (int i = 0; i < CHAINS; i++) opaque = sums[i];
    best = fmin(best, now() - start);
  }
  return 2.0 * LANES * CHAINS * TURNS / best;
}

/* Bytes a second, in reading that many again and again, from whichever cache holds them. */
double read_bandwidth(size_t bytes) {
  size_t count = (bytes / VECTOR_BYTES / CHAINS + 1) * CHAINS, size = count * VECTOR_BYTES;
  size_t passes = ROUND_BYTES / size + 1;
  vector *data = aligned_alloc(VECTOR_BYTES, size);
  if (!data) return NAN;
  /* Not zeros, which could all stay one shared page. */
  memset(data, 1, size);
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    vector sums[CHAINS];
    UNROLL for (int i = 0; i < CHAINS; i++) sums[i] = (vector){1};
    double start = now();
    for (size_t pass = 0; pass < passes; pass++)
      for (size_t at = 0; at < count; at += CHAINS)
        UNROLL for (int i = 0; i < CHAINS; i++) sums[i] += data[at + i];
    UNROLL for (int i = 0; i < CHAINS; i++) opaque = sums[i];
    best = fmin(best, now() - start);
  }
  free(data);
  return (double)(size * passes) / best;
}
