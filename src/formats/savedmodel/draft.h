/* A program in the making. Calls are inlined in it. A branch or a loop has functions of its own,
 * whose ops may read any value of the functions around them. Some ops may turn out to be needless,
 * so no constant is read from the files until the draft has been pruned. */
#ifndef INLAY_FORMATS_SAVEDMODEL_DRAFT_H
#define INLAY_FORMATS_SAVEDMODEL_DRAFT_H

#include "formats/savedmodel/body.h"
#include "formats/tensorflow/rows.h"

typedef struct sm_value sm_value;
typedef struct sm_function sm_function;
typedef INLAY_LIST(sm_value *) sm_values;

/* Where a constant's elements are. If none of the three is set, `tensor` has them already. */
typedef struct sm_constant {
  const InlayTf__Node *node;
  const char *key, *slice; /* In the checkpoint. */
  const char *asset;
  inlay_tensor tensor;
  bool is_counted; /* Among the weights. */
} sm_constant;

/* A variable or a table. One that no op needs a handle to is a constant. */
typedef struct sm_resource {
  const tf_node *node;
  const char *name;
  sm_kind kind;
  sm_value *handle;
  bool is_state;
  /* The rest starts again with each translation. */
  sm_value *constant;
  bool is_assigned; /* By any op, needed or not. */
  bool is_needed, is_set_up, is_written;
  int number; /* In the program, from 1. */
} sm_resource;

struct sm_value {
  inlay_type type;
  sm_function *function; /* NULL for a constant or a handle, which any function can read. */
  sm_constant *constant;
  sm_resource *resource; /* That it is the handle of, or as a constant the contents of. */
  const char *asset;     /* That it is the name of. */
  /* It is an output of a node, or else `declared` describes it. */
  const InlayTf__Node *node;
  int output;
  const char *prefix;
  const inlay_tensor *declared;

  bool is_needed;
  const void *mark; /* The op that last captured it, or the function that `index` belongs to. */
  int index;
};

typedef struct sm_op {
  const tf_node *node; /* NULL for one that calls, or copies its input, or is unsupported. */
  const char *name, *unsupported;
  inlay_control control;
  sm_function *callees[2];
  sm_values inputs, outputs;
  bool writes; /* To its first input. */
  bool has_effects;

  bool is_needed;
  sm_values captures; /* What its callees read from outside. */
} sm_op;

struct sm_function {
  const char *name;
  sm_values inputs, outputs;
  INLAY_LIST(sm_op *) ops;
  bool sets_up;
};

/* Where ops are being added, and the node that they come from. */
typedef struct sm_site {
  sm_reader *r;
  sm_function *function;
  sm_node *node;
  const char *prefix; /* For names: the scope of the call that the node was inlined into. */
  int depth;          /* Of calls. */
} sm_site;

inlay_status inlay_sm_new_function(sm_reader *r, const char *name, sm_function **function);

/* A value of the site's function that is named as the node's output. */
inlay_status inlay_sm_new_value(const sm_site *s, inlay_type type, int output, sm_value **value);

inlay_status inlay_sm_new_constant(const sm_site *s, sm_constant constant, sm_value **value);

/* A constant int32 or bool. */
inlay_status inlay_sm_new_scalar(const sm_site *s, inlay_type type, int32_t number,
                                 sm_value **value);

/* The op takes over the lists in `op`. */
inlay_status inlay_sm_add_op(const sm_site *s, sm_op op, sm_op **added);

/* Adds an op without attributes. `result` is NULL if it has no output. */
inlay_status inlay_sm_apply(const sm_site *s, const tf_node *node, sm_value *const *inputs,
                            int input_count, inlay_type type, sm_value **result);

/* Reads a constant's elements into its `tensor`. */
inlay_status inlay_sm_load(sm_reader *r, sm_constant *constant);

/* Fails if the tensors filled in so far, and `more` bytes, are too large for the files. */
inlay_status inlay_sm_check_unfolding(sm_reader *r, size_t more);

/* Gives a tensor a shape in which an unknown size is 1 and free. `shape` may be NULL. */
inlay_status inlay_sm_declare_shape(const InlayTf__Shape *shape, inlay_tensor *tensor,
                                    inlay_error *error);

/* prune.c: keeps what the outputs and the effects of an outermost function need. Do those that set
 * up last, since only the resources that are needed count among their effects. */
inlay_status inlay_sm_prune(sm_reader *r, sm_function *function);

/* assemble.c: makes the program's functions. These outermost ones come first, in order. */
inlay_status inlay_sm_assemble(sm_reader *r, sm_function *const *functions, int count);

/* trainable.c: whether a variable that has become a constant is one that training may change. */
inlay_status inlay_sm_is_trainable(sm_reader *r, const sm_resource *variable, bool *trainable);

#endif
