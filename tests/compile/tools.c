#include "tools.h"

#include <stdlib.h>

#define STRICT "-Wall -Wextra -pedantic -Wshadow -Werror"

static const char *compiler(void) {
  const char *chosen = getenv("INLAY_TEST_CC");
  return chosen ? chosen : BUILD_CC;
}

/* In its GNU modes gcc fuses multiplies and adds unless it is stopped. */
const char *c_compiler(void) { return format("%s -std=gnu11 " STRICT, compiler()); }

const char *cxx_compiler(void) { return format("%s -x c++ -std=c++11 " STRICT, compiler()); }

const char *flags_for(inlay_isa isa) {
  if (isa == INLAY_ISA_AVX512 || isa == INLAY_ISA_AVX512_VNNI)
    return "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma";
  return isa == INLAY_ISA_AVX2 ? "-mavx2 -mfma" : "";
}

const char *succeed(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *line = format_list(pattern, arguments);
  va_end(arguments);
  outcome got = shell(line);
  EXPECT(got.status == 0, "%s: status %d, printed\n%s%.4000s", line, got.status, got.out, got.err);
  return got.out;
}
