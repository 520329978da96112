/* The kernels' own source text, cut down to what one instruction set needs. */
#ifndef INLAY_CODEGEN_SOURCES_H
#define INLAY_CODEGEN_SOURCES_H

#include "base/error.h"
#include "base/memory.h"

/* A set, in the order first seen. */
typedef INLAY_LIST(const char *) inlay_words;

/* False when memory runs out. */
bool inlay_words_add(inlay_pool *pool, inlay_words *words, const char *word, size_t length);

typedef struct inlay_source {
  const char *path;
  /* Without its includes, its guard, its lines for the library, and other instruction sets' code.
   */
  const char *text;
  inlay_words names, macros; /* What it defines at file scope. */
} inlay_source;

/* Start one as `{.pool = ..., .isa_macro = ...}`. */
typedef struct inlay_sources {
  inlay_pool *pool;
  const char *isa_macro;            /* Such as "KERNEL_FOR_AVX2". */
  INLAY_LIST(inlay_source) headers; /* Each comes after those that it includes. */
  inlay_words system_headers;
  inlay_words seen;
} inlay_sources;

/* Reads a kernel's .c file into `source`, and adds the headers that it needs to `sources`. */
inlay_status inlay_read_kernel(inlay_sources *sources, const char *path, inlay_source *source,
                               inlay_error *error);

/* Fills in `names` and `macros` from `text`. False when memory runs out. */
bool inlay_find_definitions(inlay_pool *pool, inlay_source *source);

#endif
