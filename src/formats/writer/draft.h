/* A draft is a .tflite file before it is bytes: builtins over tensors that have no numbers yet.
 * Like a builder, whose memory and error it uses, it gives harmless empty tensors after a failure.
 */
#ifndef INLAY_FORMATS_WRITER_DRAFT_H
#define INLAY_FORMATS_WRITER_DRAFT_H

#include "formats/tflite/flatbuffer_writer.h"
#include "formats/tflite/schema.h"
#include "graph/program.h"

typedef struct draft_tensor {
  inlay_form form;
  const char *name;
  const void *data; /* Not NULL exactly for a constant. */
  uint8_t free_axes;
  struct draft_op *producer;
  bool is_weight; /* A constant that has a name in the source. */
  struct draft_tensor *transposed;
  /* If set, this stands for a random generator, which the file keeps inside its ops. */
  struct draft_generator *generator;
  bool is_output;
  int uses, index;
  struct draft_contents *contents; /* Of a constant, once it is being saved. */
} draft_tensor;
typedef INLAY_LIST(draft_tensor *) draft_tensors;

typedef struct draft_builtin {
  const char *name;
  /* By type, the version that first took it, or '-'. NULL if the operands need no check. */
  const char *versions;
  int options;      /* The number of its table in the schema's union. */
  int most_axes;    /* 0 for no limit. */
  int wide_version; /* The one that first took more than 4 axes. */
  int activation;   /* One more than the slot of its fused activation, or 0. */
  int subject;      /* The input whose type and axes count. */
} draft_builtin;

enum { DRAFT_OPTIONS = 8 };

typedef struct draft_op {
  const char *name;
  draft_tensor **inputs; /* An optional one may be NULL. */
  int input_count;
  fb_field options[DRAFT_OPTIONS];
  int version;            /* The least that its options need. */
  draft_tensor *floats;   /* A constant vector for slot 0 of the options. */
  const char *strings[2]; /* For slots 0 and 1. */
  draft_tensor **outputs;
  int output_count;
  const draft_builtin *builtin;
} draft_op;

#define DRAFT_INPUTS(...)                    \
  .inputs = (draft_tensor *[]){__VA_ARGS__}, \
  .input_count = sizeof((draft_tensor *[]){__VA_ARGS__}) / sizeof(draft_tensor *)

typedef struct draft_graph {
  const char *name;
  int index;
  draft_tensors inputs, outputs;
  INLAY_LIST(draft_op *) ops;
} draft_graph;

typedef struct draft {
  inlay_builder *b;
  INLAY_LIST(draft_graph *) graphs;
  draft_graph *graph;                    /* The one that ops are added to. */
  const char *label;                     /* The name of new tensors. */
  const inlay_signature_info *signature; /* Of the first graph, or NULL. */
  bool is_one_of_several;                /* It is to be merged with drafts at other sizes. */
  draft_tensor failed;
} draft;

/* Adds a subgraph, and makes it the present one. */
draft_graph *inlay_draft_graph(draft *d, const char *name);

draft_tensor *inlay_draft_tensor(draft *d, inlay_form form);
draft_tensor *inlay_draft_constant(draft *d, inlay_form form, const void *data); /* Not copied. */
draft_tensor *inlay_draft_ints(draft *d, const int64_t *numbers, int count);     /* As int32. */
draft_tensor *inlay_draft_number(draft *d, inlay_type type, float number);       /* A scalar. */
draft_tensor *inlay_draft_int(draft *d, int64_t number);                         /* An int32 one. */

/* Adds an op whose outputs have been made. */
void inlay_draft_add(draft *d, draft_op op);

/* Adds an op with one output. A type that the builtin lacks is computed in a wider one. */
draft_tensor *inlay_draft_op(draft *d, draft_op op, inlay_form result);

/* These two add nothing where nothing would change. */
draft_tensor *inlay_draft_reshape(draft *d, draft_tensor *x, inlay_shape shape);
draft_tensor *inlay_draft_cast(draft *d, draft_tensor *x, inlay_type type);

/* Lists `x` as the present graph's next output, or a copy if it is not an op's own result. */
draft_tensor *inlay_draft_output(draft *d, draft_tensor *x);

INLAY_PRINTF(2, 3) const char *inlay_draft_text(draft *d, const char *format, ...);

/* Fails the builder, saying that TensorFlow Lite has no builtin for something. */
INLAY_PRINTF(2, 3) draft_tensor *inlay_draft_refuse(draft *d, const char *format, ...);

/* builtins.c */

const draft_builtin *inlay_draft_builtin(const char *name);

/* The version that first took this type, or 0 if none does. */
int inlay_draft_version(const draft_builtin *builtin, inlay_type type);

/* Removes the ops that nothing needs, and fuses activations. */
void inlay_draft_tidy(draft *d);

/* Writes a .tflite or a .circle file, as the path's suffix says, atomically. */
inlay_status inlay_draft_save(draft *d, const char *path, inlay_error *error);

static inline inlay_form draft_form(inlay_type type, inlay_shape shape) {
  return (inlay_form){.type = type, .shape = shape};
}

#endif
