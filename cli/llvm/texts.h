/* The files of integrations/llvm that the command carries, so that a copy of it works anywhere. */
#ifndef CLI_LLVM_TEXTS_H
#define CLI_LLVM_TEXTS_H

#include <stddef.h>

typedef struct llvm_text {
  const char *path, *text;
} llvm_text;

/* In the order that integrations/llvm/CMakeLists.txt lists them. */
enum { CLASS_TEMPLATE, PLUGIN_SOURCE };
extern const llvm_text llvm_texts[];

#endif
