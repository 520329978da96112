/* Fills in integrations/llvm/class.h.in. */
#ifndef CLI_LLVM_CLASS_HEADER_H
#define CLI_LLVM_CLASS_HEADER_H

#include "llvm/port.h"

typedef struct policy {
  const char *path;
  const char *selector; /* NULL if the class has this policy alone, and no selector. */
  const char *module;   /* What starts the names in its C. */
  const char *header;   /* The text of its C header. */
  port_list inputs, outputs;
} policy;

typedef struct policy_class {
  const char *name;
  policy *policies;
  int policy_count;
  port_list arguments, results; /* Every policy's ports, and perhaps more. */
} policy_class;

const char *class_header(const policy_class *class);

#endif
