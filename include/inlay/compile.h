/* Compiling a model to plain C, which needs no inlay, no file and no heap. `inlay compile` is a
 * thin wrapper over this, and docs/compile.md describes what is written. An INLAY_MINIMAL build of
 * the library leaves it out. */
#ifndef INLAY_COMPILE_H
#define INLAY_COMPILE_H

#include <inlay/inlay.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct inlay_named_shape {
  const char *input; /* Found as inlay_session_input_index() finds it. */
  int rank;
  int64_t shape[INLAY_MAX_RANK];
} inlay_named_shape;

typedef struct inlay_compile_options {
  size_t size;
  /* Required. It names the files and starts every name in them, so it is a C identifier. */
  const char *name;
  const char *signature; /* As in inlay_session_options. */
  /* None selects this CPU's best. They need not be able to run here. With several, the generated
   * code picks the fastest that its CPU has. */
  const inlay_isa *isas;
  int isa_count;
  /* Inputs that are not listed keep the file's shapes. */
  const inlay_named_shape *shapes;
  int shape_count;
  /* Also write NAME_main.c, which checks a build against answers that are recorded now. */
  bool with_main;
  const char *tags, *feeds, *fetches; /* As in inlay_session_options. */
  /* If not NULL, the code trains too, as a trainer with these options would; see train.h. */
  const struct inlay_train_options *train;
} inlay_compile_options;

#define INLAY_COMPILE_OPTIONS_INIT \
  {sizeof(inlay_compile_options), NULL, NULL, NULL, 0, NULL, 0, false, NULL, NULL, NULL, NULL}

/* Receives files one after another, each in pieces. `file` is a name with no folder, such as "m.h".
 * Both it and `data` last only for the call. `write` returns false to give up. */
typedef struct inlay_writer {
  bool (*write)(void *context, const char *file, const void *data, size_t bytes);
  void *context;
} inlay_writer;

/* Writes NAME.h and NAME.c. Nothing is written for a model that cannot be compiled: once `write`
 * has been called, the only failure is INLAY_IO_ERROR, when it gives up. */
INLAY_API inlay_status inlay_model_compile(const inlay_model *model,
                                           const inlay_compile_options *options,
                                           const inlay_writer *writer, inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
