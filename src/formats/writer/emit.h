/* From a graph to a draft: each kind of node is a row with a function that adds builtins. */
#ifndef INLAY_FORMATS_WRITER_EMIT_H
#define INLAY_FORMATS_WRITER_EMIT_H

#include "base/index.h"
#include "formats/writer/draft.h"
#include "ops/movement.h"

typedef struct emitter {
  draft *d;
  const inlay_program *program;
  inlay_index first_states; /* By name. */
} emitter;

typedef struct emit_site {
  emitter *e;
  draft *d;
  const inlay_node *node;
  draft_tensor **in, **out; /* An optional input may be NULL. */
  inlay_form result;        /* Of the first output. */
} emit_site;

typedef struct emit_row {
  const char *op;
  /* Returns the first output, and stores any others in site->out. */
  draft_tensor *(*emit)(const emit_site *site);
} emit_row;

/* Each list ends in a zeroed row. */
extern const emit_row inlay_emit_axis_rows[], inlay_emit_control_rows[], inlay_emit_index_rows[],
    inlay_emit_layer_rows[], inlay_emit_map_rows[], inlay_emit_movement_rows[];

/* Adds a graph's nodes to the draft's present graph. The results live in the builder's pool. */
draft_tensor **inlay_emit_graph(emitter *e, inlay_graph *graph, draft_tensor *const *arguments);

/* Makes the builder's graph the draft's first. `ports` are its inputs, and then its outputs. */
void inlay_emit_model(emitter *e, const inlay_tensor *ports);

/* For rows. */

/* A builtin that works on each element, with NumPy's broadcasting. */
draft_tensor *inlay_emit_unary(draft *d, const char *name, draft_tensor *x);
draft_tensor *inlay_emit_binary(draft *d, const char *name, draft_tensor *x, draft_tensor *y);
draft_tensor *inlay_emit_test(draft *d, const char *name, draft_tensor *x, draft_tensor *y);
draft_tensor *inlay_emit_select(draft *d, draft_tensor *test, draft_tensor *x, draft_tensor *y);
draft_tensor *inlay_emit_clamp(draft *d, draft_tensor *x, inlay_range range);

/* Reduces axes [first, end) to size 1. */
draft_tensor *inlay_emit_reduce(draft *d, const char *name, draft_tensor *x, int first, int end);

draft_tensor *inlay_emit_gather(draft *d, draft_tensor *table, draft_tensor *indices, int axis,
                                inlay_shape shape);
draft_tensor *inlay_emit_transpose(draft *d, draft_tensor *x, const int64_t *order);
draft_tensor *inlay_emit_broadcast(draft *d, draft_tensor *x, inlay_shape shape);

/* A NULL filler is zero. */
draft_tensor *inlay_emit_pad(draft *d, draft_tensor *x, draft_tensor *filler,
                             const inlay_padding *padding);

draft_tensor *inlay_emit_view(const emit_site *site);

/* The seeds of an op that draws from this generator. */
void inlay_emit_seeds(draft_tensor *generator, draft_op *op);

#endif
