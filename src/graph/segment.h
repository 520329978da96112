/* A segment is as much of a function as can be traced without running any of it. Usually that is
 * the whole function. Otherwise the next segment is traced once this one has run. */
#ifndef INLAY_GRAPH_SEGMENT_H
#define INLAY_GRAPH_SEGMENT_H

#include "graph/program.h"

/* A tensor's value between segments. */
typedef struct inlay_datum {
  inlay_form form;
  const void *data;
  bool constant; /* Tracing may rely on `data`. */
  bool borrowed; /* `data` is the model's. */
} inlay_datum;

/* A tensor that a segment reads or writes. A constant has its data here. The others are the graph's
 * inputs, or outputs, in order. */
typedef struct inlay_crossing {
  int tensor;
  inlay_datum datum;
} inlay_crossing;
typedef INLAY_LIST(inlay_crossing) inlay_crossings;

/* What the first instruction of a segment has asked for so far, end to end. Each answer is padded
 * with zeros to a multiple of INLAY_ANSWER_ALIGNMENT. */
enum { INLAY_ANSWER_ALIGNMENT = 8 };
typedef struct inlay_answers {
  const char *data;
  size_t bytes;
} inlay_answers;

typedef enum {
  INLAY_RETURNS, /* The function is done. */
  INLAY_ASKS,    /* Instruction `end` needs the values of the graph's last output. */
  INLAY_HANDS_ON /* Instruction `end` is a call, a partition or reshapes a variable: the session
                    does it. */
} inlay_ending;

typedef struct inlay_segment {
  int function, first, end;
  inlay_answers answers;
  inlay_crossings reads, writes;
  inlay_ending ending;
  inlay_origin cause; /* Unless it returns: the op that stopped it, and why. */
  const char *reason;
} inlay_segment;

struct inlay_states;

typedef struct inlay_trace_request {
  int function;
  const int32_t *results; /* The tensors that are wanted of it. */
  int result_count;
  /* Where a run starts. The graph's inputs are then the function's, and if the segment returns,
   * its outputs are the results. NULL elsewhere, where the other fields apply. */
  const inlay_shape *input_shapes;
  const int32_t *string_rooms; /* Of the inputs, or NULL for those that are declared. */
  int first;
  const inlay_datum *tensors; /* One for each of the function's; without data until computed. */
  inlay_answers answers;
  /* The present form of a variable in `states`, or NULL if it has none yet. */
  const inlay_form *(*variable_form)(const struct inlay_states *states, int resource);
  const struct inlay_states *states;
} inlay_trace_request;

/* Builds a segment into the builder's graph, which must have an error to write to. On failure
 * `b->origin` is the instruction. */
void inlay_trace(inlay_builder *b, const inlay_program *program, const inlay_trace_request *request,
                 inlay_segment *segment);

/* A copy that depends only on `pool` and the model. NULL if memory runs out. */
inlay_segment *inlay_copy_segment(inlay_pool *pool, const inlay_segment *segment);

/* Whether tracing `request` would give this segment again. */
bool inlay_segment_serves(const inlay_segment *segment, const inlay_trace_request *request);

#endif
