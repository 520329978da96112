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
  bool is_int4; /* It is held as int8. */
  /* If set, this is a constant matrix whose rows are cut into blocks, each with a float16 scale. */
  const void *block_scales;
  int32_t block_size;
  bool is_fixed;  /* A constant that the file says is no trainable weight. */
  bool free_rank; /* The file gives it no shape. It is declared as a scalar with every axis free. */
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

/* How an instruction calls functions. */
typedef enum inlay_control {
  INLAY_NO_CONTROL,
  INLAY_CALL,
  INLAY_BRANCH, /* If its first input is true, the first callee; otherwise the second. */
  INLAY_LOOP,   /* While the first callee gives true, the second. */
  INLAY_SET_UP  /* Its callee gives variables and tables their first contents. */
} inlay_control;

struct inlay_instruction {
  inlay_op_info info;
  void (*build)(inlay_site *site); /* Never called if info.unsupported is set. */
  const void *options;             /* The reader's own. */
  inlay_control control;
  int callees[2];                   /* A lone callee is both. */
  int resource;                     /* For inlay_handle(). */
  const inlay_instruction *instead; /* If set, it is traced in this one's place. */
  const struct tf_node *tf_node;    /* If it is a TensorFlow op, even an unsupported one. */
};

typedef struct inlay_function {
  inlay_subgraph_info info;
  inlay_tensor *tensors;
  inlay_instruction *instructions;
  bool sets_up;
  int unfolded_ops; /* With those of its callees, for each call. Past the limit it is inexact. */
  const int32_t *order; /* Of the instructions, if partitions have changed it. */
} inlay_function;

/* The instruction that is traced at a position. Segments count positions. */
static inline int inlay_op_at(const inlay_function *function, int position) {
  return function->order ? function->order[position] : position;
}

static inline const inlay_instruction *inlay_traced_instruction(const inlay_function *function,
                                                                int index) {
  const inlay_instruction *instruction = &function->instructions[index];
  return instruction->instead ? instruction->instead : instruction;
}

/* An op's inputs, and then its outputs. */
static inline int inlay_operand_at(const inlay_op_info *op, int index) {
  return index < op->input_count ? op->inputs[index] : op->outputs[index - op->input_count];
}

/* A variable or a table, which all the functions share. */
typedef struct inlay_resource {
  const char *container, *name;
  bool is_table;
} inlay_resource;

/* The key of a variable's state has this for a function, and then the resource's number. */
enum { INLAY_VARIABLE_KEY = -2 };

/* A reader has checked that every index in it is in range. */
typedef struct inlay_program {
  inlay_model_info info;
  inlay_function *functions;
  inlay_signature_info *signatures;
  int signature_count;
  INLAY_LIST(inlay_resource) resources;
  const char *tensorflow_remedy; /* If set, how to run its unsupported TensorFlow ops. */
} inlay_program;

/* For readers: whether a call's operands have the number and the types that its callees take. */
bool inlay_call_fits(const inlay_program *program, const inlay_function *caller,
                     const inlay_instruction *call);

/* For readers: marks calls that recur or nest too deeply as unsupported, and sets `unfolded_ops`.
 * `scratch` has a zero for each function. */
void inlay_limit_nesting(inlay_program *program, int *scratch);

/* What one call of a function counts as, apart from its callees. Tensors take time too. */
static inline int64_t inlay_own_ops(const inlay_function *function) {
  return 1 + (int64_t)function->info.op_count + function->info.tensor_count / 64;
}

inlay_status inlay_check_unfolding(int64_t ops, inlay_error *error);

/* Fails the builder if `function` has too many ops, or can reach unsupported ones, of which it then
 * names every kind. */
void inlay_expect_support(inlay_builder *b, const inlay_program *program, int function);

inlay_status inlay_check_condition(const inlay_form *form, inlay_error *error);

/* Whether a loop's body may give its operand `index` new elements. */
bool inlay_loop_changes(const inlay_program *program, const inlay_instruction *loop, int index);

/* For builders. */

/* For an instruction whose work another has taken over. */
void inlay_build_nothing(inlay_site *site);

static inline inlay_value *inlay_optional_input(const inlay_site *site, int index) {
  return index < site->input_count ? site->inputs[index] : NULL;
}

/* An operand as the file declares it, or NULL if it is left out. Its shape may be out of date. */
const inlay_tensor *inlay_declared_input(const inlay_site *site, int index);
const inlay_tensor *inlay_declared_output(const inlay_site *site, int index);

/* Gives a variable tensor, which is input `index`, its next value. */
void inlay_update_input(inlay_site *site, int index, inlay_value *value);

/* The elements of a value that decides a shape, or NULL, which fails the builder. For a value that
 * is not a constant, that failure ends the segment: the value is computed, and the instruction is
 * then traced again, with the answer. */
const void *inlay_known_data(inlay_site *site, inlay_value *value);

/* Reads an input of that kind, of int32 or int64, and returns how many numbers it has: at most
 * `most`. */
int inlay_known_integers(inlay_site *site, int index, int64_t *numbers, int most);
int64_t inlay_known_integer(inlay_site *site, int index);
inlay_shape inlay_known_shape(inlay_site *site, int index);

/* Where the present value of a state is kept, for the caller to replace. NULL on failure. */
inlay_value **inlay_trace_state(inlay_site *site, inlay_state state, inlay_form form);

/* The handle of the instruction's resource. */
inlay_value *inlay_handle(inlay_site *site);

inlay_value *inlay_read_variable(inlay_site *site, const inlay_value *handle);

/* A value of a new form ends the segment, and the session assigns it. So the handle and the value
 * must be the instruction's inputs, in that order. */
void inlay_assign_variable(inlay_site *site, const inlay_value *handle, inlay_value *value);

bool inlay_is_table(const inlay_site *site, const inlay_value *handle);

/* Only the first filling of a table counts. Its contents are constants. */
void inlay_fill_table(inlay_site *site, const inlay_value *handle, inlay_value *keys,
                      inlay_value *values);

/* False if the table has not been filled, or on failure. */
bool inlay_read_table(inlay_site *site, const inlay_value *handle, inlay_value **keys,
                      inlay_value **values);

#endif
