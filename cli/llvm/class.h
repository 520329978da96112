/* Compiles policies to C, with the C++ class over them that LLVM's ReleaseModeModelRunner takes. */
#ifndef CLI_LLVM_CLASS_H
#define CLI_LLVM_CLASS_H

#include <inlay/compile.h>

#include "llvm/generated.h"
#include "options/options.h"

typedef struct class_request {
  const char *name;    /* Such as "llvm::InlinerSizeModel". */
  const char *path;    /* A model, or a folder that holds model.tflite. */
  text_list selectors; /* NAME for that model, and NAME=PATH for each other. */
  inlay_model_options opening;
  /* With no signature, "action" is taken if the model has it. With several models, each one's
   * number is added to the name. */
  inlay_compile_options options;
} class_request;

#define CLASS_REQUEST_INIT \
  {.opening = INLAY_MODEL_OPTIONS_INIT, .options = INLAY_COMPILE_OPTIONS_INIT}

option_parser parse_class_name; /* const char * */
option_parser parse_selector;   /* text_list */

/* A row for a table of options, whose settings hold a class_request at `offset`. */
#define SELECTOR_OPTION(offset)                                                               \
  {"selector", "NAME[=MODEL]", parse_selector, (offset) + offsetof(class_request, selectors), \
   "LLVM's model selector for the model, or for a further one; may be repeated"}

/* "InlinerSizeModel", for "llvm::InlinerSizeModel". */
const char *unqualified_name(const char *name);

/* "llvm_InlinerSizeModel", likewise. */
const char *flattened_name(const char *name);

/* Returns 0, or reports wrong usage of `self` and returns that status. */
int check_selectors(const command *self, text_list selectors);

/* Adds each model's C to `files`, and returns the header for the class, or NULL. It has the C
 * headers within it, so it stands alone, and C may include it in their place. */
const char *compile_class(const class_request *request, generated_files *files);

#endif
