/* The features match those that src/CMakeLists.txt builds the library's kernels with. */
#include "codegen/unit.h"

/* An extension needs no flags, since kernels reach it through assembly. */
#define AVX512_TARGET                                                                  \
  .macro = "KERNEL_FOR_AVX512", .architecture = "defined(__x86_64__)",                 \
  .architecture_name = "x86-64",                                                       \
  .enabled =                                                                           \
      "defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && \\\n" \
      "    defined(__AVX512VL__) && defined(__FMA__)",                                 \
  .flags = "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma",                         \
  .features = "avx2,fma,popcnt,avx512f,avx512bw,avx512dq,avx512vl"
#define NEON_TARGET                                                                          \
  .macro = "KERNEL_FOR_NEON", .architecture = "defined(__aarch64__) && defined(__ARM_NEON)", \
  .architecture_name = "AArch64"

const inlay_code_target inlay_code_targets[INLAY_CODE_TARGETS] = {
    {.isa = INLAY_ISA_AVX512_VNNI, AVX512_TARGET, .is_optional = true},
    {.isa = INLAY_ISA_AVX512, AVX512_TARGET, .is_optional = true},
    {.isa = INLAY_ISA_AVX2,
     .macro = "KERNEL_FOR_AVX2",
     .architecture = "defined(__x86_64__)",
     .architecture_name = "x86-64",
     .enabled = "defined(__AVX2__) && defined(__FMA__)",
     .flags = "-mavx2 -mfma",
     .features = "avx2,fma,popcnt",
     .is_optional = true},
    {.isa = INLAY_ISA_NEON_DOT, NEON_TARGET, .is_optional = true},
    {.isa = INLAY_ISA_NEON, NEON_TARGET},
    {.isa = INLAY_ISA_PORTABLE, .macro = "KERNEL_FOR_PORTABLE"},
};
