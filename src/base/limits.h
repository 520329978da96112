/* What inlay refuses, and small arithmetic that every stage needs. */
#ifndef INLAY_BASE_LIMITS_H
#define INLAY_BASE_LIMITS_H

#include <stdint.h>

/* So any size, stride or index within a tensor fits the 32-bit fields of kernel parameters. */
#define INLAY_MAX_TENSOR_BYTES INT32_MAX

#define INLAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t inlay_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t inlay_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t inlay_clip(int64_t a, int64_t low, int64_t high) {
  return inlay_min(inlay_max(a, low), high);
}
static inline int64_t inlay_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t inlay_round_up(int64_t a, int64_t b) { return inlay_divide_up(a, b) * b; }

#endif
