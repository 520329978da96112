/* A model as a reader hands it over, in no format's terms: functions made of instructions over
 * numbered tensors. It fixes no shapes. Tracing a function with given input shapes calls each
 * instruction's builder in turn, and so makes a graph in which every shape is known. */
#ifndef INLAY_GRAPH_PROGRAM_H
#define INLAY_GRAPH_PROGRAM_H

#include <inlay/inspect.h>

#include "graph/builder.h"

/* Both what a file declares and what a session hands to the host. */
struct inlay_tensor {
  const char *name, *source_name;
  inlay_form form;
  const inlay_quantization *quantization;
  bool is_variable;  /* Ops update it in place, and it lasts from run to run. */
  uint8_t free_axes; /* A bit for each. */
  void *data;
};

typedef struct inlay_instruction inlay_instruction;
typedef struct inlay_tracer inlay_tracer;

/* One instruction being traced. The builder sets each of `outputs`. */
typedef struct inlay_site {
  inlay_builder *b;
  inlay_tracer *tracer;
  const inlay_instruction *instruction;
  inlay_value **inputs; /* An optional one may be NULL. */
  inlay_value **outputs;
  int input_count, output_count;
} inlay_site;

struct inlay_instruction {
  inlay_op_info info;
  void (*build)(inlay_site *site); /* Never called if info.unsupported is set. */
  const void *options;             /* The reader's own. */
};

typedef struct inlay_function {
  inlay_subgraph_info info;
  inlay_tensor *tensors;
  inlay_instruction *instructions;
} inlay_function;

/* A reader has checked that every index in it is in range. */
typedef struct inlay_program {
  inlay_model_info info;
  inlay_function *functions;
  inlay_signature_info *signatures;
  int signature_count;
} inlay_program;

/* Builds a function into the builder's graph. On failure `b->origin` is the instruction. */
void inlay_trace(inlay_builder *b, const inlay_program *program, int function,
                 const inlay_shape *input_shapes);

/* For builders. */

static inline inlay_value *inlay_optional_input(const inlay_site *site, int index) {
  return index < site->input_count ? site->inputs[index] : NULL;
}

/* An operand as the file declares it, or NULL if it is left out. Its shape may be out of date. */
const inlay_tensor *inlay_declared_input(const inlay_site *site, int index);
const inlay_tensor *inlay_declared_output(const inlay_site *site, int index);

/* Gives a variable tensor, which is input `index`, its next value. */
void inlay_update_input(inlay_site *site, int index, inlay_value *value);

/* The elements of a value that decides a shape, or NULL, which fails the builder. */
const void *inlay_known_data(inlay_site *site, inlay_value *value);

/* Reads an input of that kind, of int32 or int64, and returns how many numbers it has: at most
 * `most`. */
int inlay_known_integers(inlay_site *site, int index, int64_t *numbers, int most);
int64_t inlay_known_integer(inlay_site *site, int index);
inlay_shape inlay_known_shape(inlay_site *site, int index);

/* Where the present value of a state is kept, for the caller to replace. NULL on failure. */
inlay_value **inlay_trace_state(inlay_site *site, inlay_state state, inlay_form form);

#endif
