/* Target triples, such as x86_64-unknown-linux-gnu, which tools spell in several ways. */
#ifndef CLI_LLVM_TRIPLE_H
#define CLI_LLVM_TRIPLE_H

#include <inlay/compile.h>

/* As Debian names its cross compilers: "x86_64-linux-gnu". Two spellings of a target give one. */
const char *plain_triple(const char *triple);

/* The compiler flag for the architecture's oldest CPU, or NULL. */
const char *baseline_flag(const char *triple);

/* Unless `options` has instruction sets, gives it those that serve every CPU of the architecture
 * well. NULL `triple` is this machine's. */
void default_isas(inlay_compile_options *options, const char *triple);

#endif
