/* How the library reaches a kernel. Generated C leaves out this file and the lines that use it. */
#ifndef INLAY_KERNELS_EXPORT_H
#define INLAY_KERNELS_EXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KERNEL_ISA_COUNT = 7 }; /* Of the values of inlay_isa. */

/* A kernel's entries, in the order of inlay_isa, as far as the build can ask for them. An extension
 * shares the code of what it extends. */
#if defined(INLAY_MINIMAL) && !defined(INLAY_HAS_AVX512) && !defined(INLAY_HAS_NEON)
enum { KERNEL_RUN_COUNT = 3 };
#define KERNEL_RUNS(portable, avx2, avx512, neon) {NULL, portable, avx2}
#else
enum { KERNEL_RUN_COUNT = KERNEL_ISA_COUNT };
#define KERNEL_RUNS(portable, avx2, avx512, neon) {NULL, portable, avx2, avx512, neon, avx512, neon}
#endif

typedef int inlay_kernel_function(const void *params, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end);

typedef struct inlay_kernel {
  const char *name;
  uint32_t params_bytes;
  bool is_scalar;
  inlay_kernel_function *run[KERNEL_RUN_COUNT]; /* NULL where the build lacks the ISA. */
#ifndef INLAY_MINIMAL
  const char *source, *params_type; /* For generated C. The source is under src/. */
#endif
} inlay_kernel;

#define DECLARE_KERNEL(name) extern const inlay_kernel inlay_kernel_##name

#define KERNEL_ENTRY_(isa, name) inlay_##isa##_##name
#define KERNEL_ENTRY(isa, name) KERNEL_ENTRY_(isa, name)
#define KERNEL_DEFINE_ENTRY(entry, name, params)                                                  \
  int entry(const void *p, void *const *buffers, void *scratch, ptrdiff_t begin, ptrdiff_t end) { \
    return name##_kernel((const params *)p, buffers, scratch, begin, end);                        \
  }

#ifdef INLAY_HAS_AVX2
#define KERNEL_AVX2(name) inlay_avx2_##name
#else
#define KERNEL_AVX2(name) NULL
#endif
#ifdef INLAY_HAS_AVX512
#define KERNEL_AVX512(name) inlay_avx512_##name
#else
#define KERNEL_AVX512(name) NULL
#endif
#ifdef INLAY_HAS_NEON
#define KERNEL_NEON(name) inlay_neon_##name
#else
#define KERNEL_NEON(name) NULL
#endif

#ifdef INLAY_MINIMAL
#define KERNEL_TEXT(source, params_type)
#else
#define KERNEL_TEXT(source, params_type) , source, params_type
#endif

#define KERNEL_DEFINE_TABLE(name, params, folder, is_scalar, ...) \
  const inlay_kernel inlay_kernel_##name = {                      \
      #name, sizeof(params), is_scalar,                           \
      KERNEL_RUNS(__VA_ARGS__) KERNEL_TEXT("kernels/" folder "/" #name ".c", #params)}

/* EXPORT_KERNEL(name, params) ends the file `name`.c. A file in scalar/ is compiled once. One in
 * vector/ is compiled for each instruction set, and its portable build holds the table. */
#if !defined(KERNEL_ISA)
#define EXPORT_KERNEL(name, params)               \
  static KERNEL_DEFINE_ENTRY(entry, name, params) \
      KERNEL_DEFINE_TABLE(name, params, "scalar", true, entry, entry, entry, entry)
#elif defined(KERNEL_FOR_PORTABLE)
#define EXPORT_KERNEL(name, params)                                                            \
  inlay_kernel_function inlay_avx2_##name, inlay_avx512_##name, inlay_neon_##name;             \
  KERNEL_DEFINE_ENTRY(inlay_portable_##name, name, params)                                     \
  KERNEL_DEFINE_TABLE(name, params, "vector", false, inlay_portable_##name, KERNEL_AVX2(name), \
                      KERNEL_AVX512(name), KERNEL_NEON(name))
#else
#define EXPORT_KERNEL(name, params)                                 \
  KERNEL_DEFINE_ENTRY(KERNEL_ENTRY(KERNEL_ISA, name), name, params) \
  DECLARE_KERNEL(name)
#endif

#endif
