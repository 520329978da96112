/* Which instruction sets this build has and this CPU can run. */
#include <inlay/inlay.h>

#include "base/limits.h"

#if defined(INLAY_HAS_NEON) && defined(__linux__)
#include <sys/auxv.h>
#endif

/* Asking glibc, where AVX2 is the only question, leaves out 5 kB of the compiler's runtime. */
#if defined(INLAY_HAS_AVX2) && !defined(INLAY_HAS_AVX512) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>

static bool has_avx2(void) { return CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA); }
#elif defined(INLAY_HAS_AVX2)
static bool has_avx2(void) {
  __builtin_cpu_init(); /* The host may call from a constructor, before the runtime's own. */
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

const char *inlay_isa_name(inlay_isa isa) {
  static const char *const names[] = {"best", "portable",   "avx2",   "avx512",
                                      "neon", "avx512vnni", "neondot"};
  return (size_t)isa < INLAY_COUNT(names) ? names[isa] : NULL;
}

bool inlay_isa_available(inlay_isa isa) {
  switch (isa) {
    case INLAY_ISA_BEST:
    case INLAY_ISA_PORTABLE:
#ifdef INLAY_HAS_NEON
    case INLAY_ISA_NEON:
#endif
#ifdef KERNEL_FOR_WIDE
    case INLAY_ISA_AVX512:
#endif
      return true;
#ifdef INLAY_HAS_AVX2
    case INLAY_ISA_AVX2: return has_avx2();
#endif
#if defined(INLAY_HAS_AVX512) && !defined(KERNEL_FOR_WIDE)
    case INLAY_ISA_AVX512:
      return inlay_isa_available(INLAY_ISA_AVX2) && __builtin_cpu_supports("avx512f") &&
             __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512vl");
    case INLAY_ISA_AVX512_VNNI:
      return inlay_isa_available(INLAY_ISA_AVX512) && __builtin_cpu_supports("avx512vnni");
#endif
#if defined(INLAY_HAS_NEON) && defined(__linux__)
    case INLAY_ISA_NEON_DOT: return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#elif defined(INLAY_HAS_NEON) && defined(__ARM_FEATURE_DOTPROD)
    case INLAY_ISA_NEON_DOT: return true;
#endif
    default: return false;
  }
}

inlay_isa inlay_isa_best(void) {
  static const inlay_isa fastest_first[] = {INLAY_ISA_AVX512_VNNI, INLAY_ISA_AVX512, INLAY_ISA_AVX2,
                                            INLAY_ISA_NEON_DOT, INLAY_ISA_NEON};
  for (size_t i = 0; i < INLAY_COUNT(fastest_first); i++)
    if (inlay_isa_available(fastest_first[i])) return fastest_first[i];
  return INLAY_ISA_PORTABLE;
}
