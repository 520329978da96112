/* Buffered text for a host's writer. After the writer gives up, printing does nothing. */
#ifndef INLAY_CODEGEN_PRINTER_H
#define INLAY_CODEGEN_PRINTER_H

#include <inlay/compile.h>

#include "base/error.h"

enum { INLAY_MAX_CODE_NAME = 64 };

/* Start one as `{.writer = ..., .name = ...}`. */
typedef struct inlay_printer {
  const inlay_writer *writer;
  const char *name;
  bool failed; /* Then `file` is the one that could not be written. */
  char file[INLAY_MAX_CODE_NAME + 16];
  size_t used;
  char buffer[8192];
} inlay_printer;

/* Starts the file NAME + `suffix`, with a line that says where it came from. */
void inlay_print_begin(inlay_printer *out, const char *suffix);
void inlay_print_end(inlay_printer *out);

void inlay_print_raw(inlay_printer *out, const char *text, size_t length);

/* For a few lines of our own text. Each @ in the result becomes NAME. */
INLAY_PRINTF(2, 3) void inlay_print(inlay_printer *out, const char *format, ...);

/* Text from a model goes only through the next two. */

/* String literals on lines of their own, which together hold these bytes. */
void inlay_print_literal(inlay_printer *out, const void *data, size_t bytes);

/* `text`, shortened and escaped so that it can stand inside one line of a comment. */
typedef struct inlay_comment {
  char text[128];
} inlay_comment;
inlay_comment inlay_comment_text(const char *text);

/* A list of blanks ends in {NULL}. */
typedef struct inlay_blank {
  const char *key;
  void (*fill)(inlay_printer *out, const void *context);
} inlay_blank;

/* Prints a file of codegen/templates, with NAME for each @ and each ${key} filled in. A blank that
 * starts a line stands for whole lines. `blanks` may be NULL. */
void inlay_print_template(inlay_printer *out, const char *file, const inlay_blank *blanks,
                          const void *context);

#endif
