/* The tracer's own state, for this folder and for those that trace nested graphs or batches. */
#ifndef INLAY_GRAPH_TRACER_H
#define INLAY_GRAPH_TRACER_H

#include "base/index.h"
#include "graph/segment.h"

/* A state, as one graph sees it. */
typedef struct inlay_cell {
  inlay_state state;
  inlay_value *before, *now;
  inlay_value *saved; /* `now`, as it was ahead of the segment's instruction `saved_at`. */
  int saved_at;
} inlay_cell;

/* A list, which INLAY_PUSH() can grow. */
typedef struct inlay_cells {
  inlay_cell **items;
  int count, capacity;
  inlay_index by_key;
} inlay_cells;

/* What all the calls in one trace share. */
typedef struct inlay_tracing {
  inlay_builder *b;
  const inlay_program *program;
  const inlay_trace_request *request;
  inlay_segment *segment;
  inlay_cells *cells;              /* Of the graph being built. */
  struct inlay_contents *contents; /* For each resource, once one has been used. */
  int64_t called;                  /* Instructions traced inside calls. */
  size_t answered;                 /* Bytes of the request's answers that have been used. */
  bool stopped;                    /* The builder's failure only ends the segment. */
  inlay_value *wanted;             /* Then, the value that was asked for, if one was. */
} inlay_tracing;

/* One call of a function. */
struct inlay_tracer {
  inlay_tracing *all;
  const inlay_function *function;
  int index;
  bool outermost;
  inlay_value **values; /* By tensor. */
};

inlay_tracer inlay_new_tracer(inlay_tracing *all, int function);
inlay_value *inlay_read_tensor(inlay_tracer *t, int index);
void inlay_trace_instruction(inlay_tracer *t, int index);

/* Counts one more call of a function, and fails the builder past the limit. A loop that is
 * unrolled can pass it, although inlay_check_unfolding() has found no fault. */
void inlay_count_call(inlay_tracing *all, int function);

/* Traces a function into the graph being built. `results` may be `arguments`. */
void inlay_trace_function(inlay_tracing *all, int function, inlay_value *const *arguments,
                          inlay_value **results);

/* Finds or adds a state in the graph being built. NULL on failure. */
inlay_cell *inlay_find_cell(inlay_tracing *all, inlay_state state);

/* Sets what that finds for a key, which must last. NULL `cell` is nothing. */
void inlay_set_cell(inlay_tracing *all, const inlay_origin *key, inlay_cell *cell);

/* A constant of any graph, as one of the graph being built. */
inlay_value *inlay_import_constant(inlay_builder *b, const inlay_value *constant);

/* What an earlier segment left in a tensor, or NULL if none did. */
inlay_value *inlay_read_earlier(inlay_tracer *t, int index);

/* Ends the segment ahead of the instruction that it has reached, by failing the builder. */
INLAY_PRINTF(2, 3) void inlay_stop_segment(inlay_tracing *all, const char *format, ...);

#endif
