/* Sources with calls to decide on, and the clang that compiles them. */
#ifndef TESTS_TUNE_SAMPLE_H
#define TESTS_TUNE_SAMPLE_H

#include <stdlib.h>

#include "compile/tools.h"

static inline bool have(const char *program) {
  if (shell(format("command -v %s", program)).status == 0) return true;
  print_message("%s is not installed\n", program);
  return false;
}

/* Sets $CLANG, or skips the test. */
static inline void need_clang(const char *clang) {
  if (!have(clang)) skip();
  setenv("CLANG", clang, 1);
}

/* The heuristic keeps the calls of `pick`, though each would fold to very little. */
static inline void write_module(const char *name, int salt) {
  write_text(name,
             format("int ext(int); extern int table[];\n"
                    "static int twice(int x) { return 2 * x + %d; }\n"
                    "static void pick(const int *k) {\n"
                    "  if (*k == 1) ext(ext(ext(7)) * table[1]);\n"
                    "  if (*k == 2) ext(ext(table[2]) + ext(table[3]));\n"
                    "  if (*k == 3) ext(table[4] ^ ext(ext(%d)));\n"
                    "}\n"
                    "static int mix(int x) { return ext(x) * ext(x + 1) + ext(x * x) / ext(3); }\n"
                    "void a%d(void) { int k = 1; pick(&k); }\n"
                    "void b%d(void) { int k = 2; pick(&k); }\n"
                    "int c%d(int x) { return mix(twice(x)) + mix(x) * mix(x + 2) - mix(9); }\n",
                    salt, salt, salt, salt, salt));
}

#endif
