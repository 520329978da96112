/* Building generated files with the compilers that are installed. */
#ifndef CLI_LLVM_TOOLCHAIN_H
#define CLI_LLVM_TOOLCHAIN_H

#include "base/text.h"
#include "llvm/generated.h"

typedef struct compiler {
  text_list words; /* What starts a command line. */
  const char *triple;
} compiler;

/* The first compiler that can build for `triple`, or for anything if that is NULL. `named` is the
 * only one tried, unless it is NULL; like $CC, it may have flags after spaces. */
bool find_compiler(compiler *found, const char *named, const char *triple);

/* A copy of the compiler's words, to add to. */
text_list command_line(const compiler *self);

/* Builds the C among `sources` into one position-independent object for any CPU of the triple. */
bool build_object(const compiler *self, generated_files sources, generated_file *object);

/* Writes `sources` to a temporary folder, and runs `words` on those whose names do not end in .h.
 * What that makes is added to `product`. */
bool build_aside(text_list words, generated_files sources, generated_file *product);

/* Writes `files` in the folder of `path`. */
bool save_beside(generated_files files, const char *path);

#endif
