/* Builds a .tflite file. ops.h has a function for each common op; add_op() makes any other.
 *
 *   model_builder *builder = builder_create(1);
 *   subgraph *g = add_subgraph(builder, "main");
 *   tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 4));
 *   tensor *y = add_tensor(g, INLAY_FLOAT32, SHAPE(1, 4));
 *   option_float(add_op(OP_SOFTMAX, TENSORS(x), TENSORS(y)), 0, 1.0F);
 *   add_output(y, "y");
 *   add_signature(g, "serving_default");
 *   builder_save(builder, "softmax.tflite");
 *   builder_free(builder);
 *
 * The builder owns everything, copies what it is given, and aborts if memory runs out. It checks
 * nothing and its structs are open, so a test can write a faulty file by changing a field. */
#ifndef SUPPORT_BUILDER_H
#define SUPPORT_BUILDER_H

#include "support/builtins.h"
#include "support/elements.h"

typedef struct model_builder model_builder;
typedef struct subgraph subgraph;

/* A level of a sparse tensor's tree. The lists are written with `index_bytes` for each number. */
typedef struct sparse_level {
  bool sparse;
  int size, index_bytes, segment_count, index_count;
  double *segments, *indices;
} sparse_level;

typedef struct sparsity {
  ints order, blocked_axes;
  sparse_level levels[INLAY_MAX_RANK];
} sparsity;

typedef struct tensor {
  subgraph *graph;
  int index;
  const char *name;
  inlay_type type;
  ints shape;
  ints shape_signature; /* Written if not empty. -1 marks a free axis. */
  bool is_variable;
  inlay_quantization quantization;
  struct tensor *block_scales; /* If set, it is quantized in blocks of `block_size`. */
  int block_size;
  /* A constant's elements, a sample for an input, or what ops.h expects from those samples. */
  double *values;
  bool is_constant;
  const void *raw; /* If set, the constant's bytes, in place of `values`. */
  size_t raw_bytes;
  sparsity *sparsity; /* If set, how `raw` is laid out. */
  uint32_t buffer;    /* If set, the index of the buffer that is written for it. */
} tensor;

typedef struct tensors {
  int count;
  tensor **at;
} tensors;

#define TENSORS(...) ((tensors){COUNT(((tensor *[]){__VA_ARGS__})), (tensor *[]){__VA_ARGS__}})
#define NO_TENSORS ((tensors){0})

/* A scalar in `bits`, or `count` elements at `elements`; a string's width is 0. */
typedef struct op_option {
  int slot, width;
  uint64_t bits;
  const void *elements;
  size_t count;
} op_option;

typedef struct operation {
  model_builder *builder;
  int code;
  const char *custom_name; /* For OP_CUSTOM, as are the next two. */
  const void *custom_options;
  size_t custom_option_bytes;
  int input_count, output_count;
  int32_t *inputs, *outputs;
  ints intermediates;
  int options_type;     /* Set already for the ops in builtins.h. */
  bool in_second_union; /* Where StableHLO's ops keep their options. */
  int option_count;
  op_option options[8];
} operation;

/* An input or output. A signature omits one that has no name. */
typedef struct port {
  tensor *tensor;
  const char *name;
} port;

struct subgraph {
  model_builder *builder;
  int index;
  const char *name, *signature;
  int tensor_count, op_count, input_count, output_count;
  tensor **tensors;
  operation **ops;
  port *inputs, *outputs;
};

struct model_builder {
  uint64_t random_state;
  bool circle; /* Write a .circle file. */
  int subgraph_count;
  subgraph **subgraphs;
  struct allocation *allocations;
};

/* ---- The file -------------------------------------------------------------------------------- */

model_builder *builder_create(uint64_t seed);
void builder_free(model_builder *builder);

/* Zeroed memory, and a string, that live as long as the builder. */
void *builder_allocate(model_builder *builder, size_t count, size_t size);
__attribute__((format(printf, 2, 3))) const char *builder_format(model_builder *builder,
                                                                 const char *format, ...);

/* The file as it now stands. The bytes live as long as the builder. */
uint8_t *builder_bytes(model_builder *builder, size_t *bytes);
bool builder_save(model_builder *builder, const char *path);

subgraph *add_subgraph(model_builder *builder, const char *name);

/* Call it after the last input and output. The signature takes their names, and their tensors are
 * renamed as TensorFlow's converter would: "x" becomes "serving_default_x:0". */
void add_signature(subgraph *g, const char *name);

/* ---- Seeded numbers, the same on every host -------------------------------------------------- */

double random_real(model_builder *builder, double low, double high);
int random_int(model_builder *builder, int low, int high); /* Both ends included. */

/* ---- Tensors --------------------------------------------------------------------------------- */

/* For an op to write. Its values start as zeros. */
tensor *add_tensor(subgraph *g, inlay_type type, ints shape);

/* The sample is random: floats in [-1, 1], integers in [0, 9]. Change it before adding readers. */
tensor *add_input(subgraph *g, const char *name, inlay_type type, ints shape);
tensor *add_output(tensor *t, const char *name);

/* NULL `values` gives zeros. */
tensor *add_constant(subgraph *g, inlay_type type, ints shape, const double *values);
tensor *add_raw_constant(subgraph *g, inlay_type type, ints shape, const void *data, size_t bytes);
tensor *add_scalar(subgraph *g, inlay_type type, double value);
tensor *add_ints(subgraph *g, ints list);                   /* An int32 vector. */
tensor *add_weights(subgraph *g, ints shape, double limit); /* Random, within `limit` of zero. */

/* These change `t` and return it. Values are rounded to its type. */
tensor *set_values(tensor *t, const double *values);
tensor *randomize(tensor *t, double low, double high);
tensor *set_quantization(tensor *t, inlay_quantization quantization);
tensor *set_axis_free(tensor *t, int axis);

/* ---- Ops ------------------------------------------------------------------------------------- */

/* A NULL input is an optional one left out. Use add_op_to() for an op with no tensors at all. */
operation *add_op(int code, tensors inputs, tensors outputs);
operation *add_op_to(subgraph *g, int code, tensors inputs, tensors outputs);

/* `slot` is the field's position in the op's options table. Enums and bools are bytes. */
void option_byte(operation *op, int slot, int value);
void option_int(operation *op, int slot, int32_t value);
void option_long(operation *op, int slot, int64_t value);
void option_float(operation *op, int slot, float value);
void option_vector(operation *op, int slot, const void *elements, size_t count, int width);
void option_string(operation *op, int slot, const char *text);

const char *builtin_name(int code);

/* The format's number for a type, which some options hold. */
int file_type(inlay_type type);

#endif
