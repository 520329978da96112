/* What inlay refuses, and small arithmetic that every stage needs. */
#ifndef INLAY_BASE_LIMITS_H
#define INLAY_BASE_LIMITS_H

#include <stdint.h>

/* docs/limits.md states each of these. The public headers have those that hosts need. */

#define INLAY_MIB(count) ((int64_t)(count) << 20)
#define INLAY_GIB(count) ((int64_t)(count) << 30)

/* So any size, stride or index within a tensor fits the 32-bit fields of kernel parameters. */
#define INLAY_MAX_TENSOR_BYTES INT32_MAX

/* Branches, loops and a .tflite's calls, inside one another. A message spells it out. */
#define INLAY_MAX_NESTING 16

enum {
  INLAY_MAX_FILE_GIB = 64,
  INLAY_MAX_OPS = 1000000, /* In a plan. Calls are inlined, so each counts its callee's ops. */
  INLAY_MAX_OP_OUTPUTS = 1 << 16,
  INLAY_MAX_CALL_DEPTH = 64,  /* Of a SavedModel's functions. */
  INLAY_MAX_TEXT_DEPTH = 100, /* Of messages in text. Binary ones are read a level at a time. */
  INLAY_MAX_SNAPPY_RATIO = 22,

  /* A few bytes of a file can stand for a great many. So each stage may take a fixed amount, and
   * this many times the model's size. */
  INLAY_MAX_GROWTH = 64,
  INLAY_MAX_TFLITE_READING_MIB = 64,
  INLAY_MAX_GRAPH_READING_MIB = 128,
  INLAY_MAX_PLANNING_GIB = 1,
  INLAY_MAX_UNROLLING_GIB = 8, /* In its place, to train or to convert. */
  INLAY_MAX_FOLDING_GIB = 8,   /* Bytes that kernels go through; 8 multiply-adds count as one. */

  INLAY_MAX_PLANNED_GIB = 32, /* A plan's arena and states. */
  INLAY_MAX_SEGMENTS = 256,   /* That a session keeps. Others are planned again. */
  INLAY_MAX_SEGMENTS_MIB = 256,
  INLAY_MAX_TRAINED_STEPS = 1 << 14, /* Of a recurrent op. Each takes some 80 KB to plan. */
  INLAY_MAX_COMPILED_MIB = 480,      /* A byte takes four characters, and clang reads 2 GiB. */
  INLAY_MAX_SAMPLE_SECONDS = 30,     /* To run a loop on the inputs made up for a main program. */
  INLAY_MAX_SPECS = 10000,           /* In one list. Finding names is quadratic. */
  INLAY_MAX_LOG_LINE_MIB = 16,
};

#define INLAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t inlay_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t inlay_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t inlay_clip(int64_t a, int64_t low, int64_t high) {
  return inlay_min(inlay_max(a, low), high);
}
static inline int64_t inlay_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t inlay_round_up(int64_t a, int64_t b) { return inlay_divide_up(a, b) * b; }

#endif
