/* What every kernel starts from. A kernel NAME is one function,
 *
 *   int NAME_kernel(const PARAMS *p, void *const *buffers, void *scratch,
 *                   ptrdiff_t begin, ptrdiff_t end)
 *
 * that does items [begin, end) of a step's work and returns a fault. How the work is split never
 * changes a result. `buffers` lists the inputs, then the outputs; none need be aligned beyond its
 * element, and none is touched past its end. `scratch` is aligned for vectors.
 *
 * Generated C embeds these sources. So they include only this folder and the C library, define
 * only static names that are unique across the folder, and are valid C++ too; and parameters are
 * made of int32_t and float alone. An #include of this folder may depend only on conditions of the
 * form `defined(KERNEL_FOR_A) || defined(KERNEL_FOR_B)`, and no macro defines a file-scope name. */
#ifndef INLAY_KERNELS_KERNEL_H
#define INLAY_KERNELS_KERNEL_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "kernels/export.h"

/* KERNEL_COMPACT gives up speed for less code, and a quicker build. The answers are the same. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(KERNEL_COMPACT)
#define KERNEL_INLINE static inline __attribute__((always_inline))
#define KERNEL_OUTLINE static __attribute__((noinline))
#else
#define KERNEL_INLINE static inline
#define KERNEL_OUTLINE static
#endif

/* For a function that runs once for a row or less, and that many loops would each have a copy of.
 */
#if defined(__GNUC__) && defined(KERNEL_FEW_COPIES)
#define KERNEL_SELDOM static __attribute__((noinline, unused))
#else
#define KERNEL_SELDOM KERNEL_INLINE
#endif

/* For loops over arrays of vectors, which stay in registers only if the loop is unrolled. */
#if defined(KERNEL_COMPACT) || !defined(__GNUC__) || !defined(__OPTIMIZE__)
#define UNROLL
#elif defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* For a short inner loop of any length. */
#if defined(KERNEL_COMPACT) || defined(KERNEL_FEW_COPIES) || !defined(__GNUC__) || \
    !defined(__OPTIMIZE__)
#define UNROLL_TWICE
#else
#define UNROLL_TWICE _Pragma("GCC unroll 2")
#endif

/* As UNROLL, for the first `count` of at most `most`, a constant. If `count` is not one too, each
 * turn costs a branch that is easy to predict, and one copy of the code serves every count. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define UNROLL_FIRST(i, count, most) UNROLL for (int i = 0; i < (most); i++) if (i < (count))

/* For loops over parameters, which generated C can unroll since it knows them. It has that effect
 * in a kernel's own .c file only. */
#ifndef UNROLL_IF_KNOWN
#define UNROLL_IF_KNOWN
#endif

/* A hint to fetch the cache line `bytes` past `pointer`, which need not be in any buffer.
 * PREFETCH_FAR leaves the first level of the cache alone. */
#ifdef __GNUC__
#define PREFETCH(pointer, bytes) __builtin_prefetch((const void *)((uintptr_t)(pointer) + (bytes)))
#define PREFETCH_FAR(pointer, bytes) \
  __builtin_prefetch((const void *)((uintptr_t)(pointer) + (bytes)), 0, 2)
#else
#define PREFETCH(pointer, bytes) ((void)0)
#define PREFETCH_FAR(pointer, bytes) ((void)0)
#endif

enum {
  FAULT_NONE,
  FAULT_BAD_INDEX,
  FAULT_DIVISION_BY_ZERO,
  FAULT_NEGATIVE_POWER,
  FAULT_NOT_FINITE,
  FAULT_FAILED_CHECK,
  FAULT_COUNT
};

enum { KERNEL_MAX_RANK = 8 };

/* The values of inlay_type. */
enum {
  ELEMENT_F32 = 1,
  ELEMENT_F16,
  ELEMENT_BF16,
  ELEMENT_F64,
  ELEMENT_I8,
  ELEMENT_I16,
  ELEMENT_I32,
  ELEMENT_I64,
  ELEMENT_U8,
  ELEMENT_U16,
  ELEMENT_U32,
  ELEMENT_U64,
  ELEMENT_BOOL
};

KERNEL_INLINE ptrdiff_t smaller(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }
KERNEL_INLINE ptrdiff_t larger(ptrdiff_t a, ptrdiff_t b) { return a > b ? a : b; }

/* The offset of element `index` of an array with these sizes and strides. */
KERNEL_INLINE ptrdiff_t strided_offset(int rank, const int32_t *size, const int32_t *stride,
                                       ptrdiff_t index) {
  uint32_t rest = (uint32_t)index;
  ptrdiff_t offset = 0;
  for (int axis = rank - 1; axis > 0; axis--) {
    offset += (ptrdiff_t)(rest % (uint32_t)size[axis]) * stride[axis];
    rest /= (uint32_t)size[axis];
  }
  return rank > 0 ? offset + (ptrdiff_t)rest * stride[0] : 0;
}

#endif
