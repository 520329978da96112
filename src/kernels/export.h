/* How the library reaches a kernel. Generated C leaves out this file and the lines that use it. */
#ifndef INLAY_KERNELS_EXPORT_H
#define INLAY_KERNELS_EXPORT_H

#include <stddef.h>

enum { KERNEL_ISA_COUNT = 7 }; /* Of the values of inlay_isa. */

typedef int inlay_kernel_function(const void *params, void *const *buffers, void *scratch,
                                  ptrdiff_t begin, ptrdiff_t end);

typedef struct inlay_kernel {
  const char *name;
  const char *source; /* Under src/. */
  const char *params_type;
  size_t params_bytes;
  /* NULL where the build lacks the ISA. An extension shares the code of what it extends. */
  inlay_kernel_function *run[KERNEL_ISA_COUNT];
} inlay_kernel;

#define DECLARE_KERNEL(name) extern const inlay_kernel inlay_kernel_##name

#define KERNEL_ENTRY_(isa, name) inlay_##isa##_##name
#define KERNEL_ENTRY(isa, name) KERNEL_ENTRY_(isa, name)
#define KERNEL_DEFINE_ENTRY(entry, name, params)                                                  \
  int entry(const void *p, void *const *buffers, void *scratch, ptrdiff_t begin, ptrdiff_t end) { \
    return name##_kernel((const params *)p, buffers, scratch, begin, end);                        \
  }

#if defined(INLAY_HAS_AVX2)
#define KERNEL_ENTRIES(name) inlay_portable_##name, inlay_avx2_##name, inlay_avx512_##name
#define KERNEL_TABLE(name) {NULL, KERNEL_ENTRIES(name), NULL, inlay_avx512_##name}
#elif defined(INLAY_HAS_NEON)
#define KERNEL_ENTRIES(name) inlay_portable_##name, inlay_neon_##name
#define KERNEL_TABLE(name) \
  {NULL, inlay_portable_##name, NULL, NULL, inlay_neon_##name, NULL, inlay_neon_##name}
#else
#define KERNEL_ENTRIES(name) inlay_portable_##name
#define KERNEL_TABLE(name) {NULL, KERNEL_ENTRIES(name), NULL, NULL, NULL}
#endif

/* EXPORT_KERNEL(name, params) ends the file `name`.c. A file in scalar/ is compiled once. One in
 * vector/ is compiled for each instruction set, and its portable build holds the table. */
#if !defined(KERNEL_ISA)
#define EXPORT_KERNEL(name, params)                                           \
  static KERNEL_DEFINE_ENTRY(entry, name, params)                             \
      const inlay_kernel inlay_kernel_##name = {#name,                        \
                                                "kernels/scalar/" #name ".c", \
                                                #params,                      \
                                                sizeof(params),               \
                                                {NULL, entry, entry, entry, entry, entry, entry}}
#elif defined(KERNEL_FOR_PORTABLE)
#define EXPORT_KERNEL(name, params)                                                       \
  inlay_kernel_function KERNEL_ENTRIES(name);                                             \
  KERNEL_DEFINE_ENTRY(inlay_portable_##name, name, params)                                \
  const inlay_kernel inlay_kernel_##name = {#name, "kernels/vector/" #name ".c", #params, \
                                            sizeof(params), KERNEL_TABLE(name)}
#else
#define EXPORT_KERNEL(name, params)                                 \
  KERNEL_DEFINE_ENTRY(KERNEL_ENTRY(KERNEL_ISA, name), name, params) \
  DECLARE_KERNEL(name)
#endif

#endif
