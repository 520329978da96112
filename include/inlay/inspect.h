/* Looking inside: what a model's file holds, and what a session will do with it.
 *
 * The _info structs belong to the library, and later releases may add fields at their ends. Those
 * of a model live as long as it does; those of a session, until it is resized or freed. */
#ifndef INLAY_INSPECT_H
#define INLAY_INSPECT_H

#include <inlay/inlay.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The file -------------------------------------------------------------------------------- */

typedef struct inlay_model_info {
  const char *format; /* "tflite", "circle", "savedmodel" or "graphdef" */
  size_t file_bytes;
  size_t weight_bytes; /* Constants as the file stores them; a shared one counts once. */
  int subgraph_count;
  int partition_count; /* That delegates run. */
} inlay_model_info;

/* Inputs, outputs and operands are indices for inlay_model_tensor(). */
typedef struct inlay_subgraph_info {
  const char *name;
  int tensor_count, op_count;
  int input_count, output_count;
  const int32_t *inputs, *outputs;
} inlay_subgraph_info;

typedef struct inlay_signature_info {
  const char *name;
  int subgraph;
  /* In the order of the subgraph's inputs and outputs. NULL for one that the signature omits. */
  const char *const *input_names, *const *output_names;
} inlay_signature_info;

typedef struct inlay_op_info {
  const char *name;        /* As the format calls it, such as "CONV_2D", or a custom op's name. */
  const char *unsupported; /* NULL if inlay or a delegate can run it; otherwise the reason. */
  int input_count, output_count;
  const int32_t *inputs, *outputs; /* -1 stands for an optional input that is left out. */
  const char *delegate;            /* The name of the one that runs it, or NULL if inlay does. */
  int partition;                   /* If so, which of the model's partitions it is in. */
} inlay_op_info;

INLAY_API const inlay_model_info *inlay_model_describe(const inlay_model *model);
INLAY_API const inlay_signature_info *inlay_model_signature(const inlay_model *model, int index);
INLAY_API const inlay_subgraph_info *inlay_model_subgraph(const inlay_model *model, int index);
INLAY_API const inlay_op_info *inlay_model_op(const inlay_model *model, int subgraph, int index);

/* A tensor as the file declares it. Its data is NULL unless it is a constant, and is read-only. */
INLAY_API const inlay_tensor *inlay_model_tensor(const inlay_model *model, int subgraph, int index);

/* ---- The plan -------------------------------------------------------------------------------- */

typedef struct inlay_plan_info {
  inlay_isa isa;
  int step_count;
  uint64_t multiply_adds; /* In matmuls and convolutions. A loop's steps count once. */
  size_t weight_bytes;    /* Constants that the steps read, after folding and packing. */
  size_t tensor_bytes;    /* The part of the arena that holds tensors. */
  size_t scratch_bytes;   /* The part that kernels work in. The arena is these two. */
  size_t live_bytes;      /* The most tensor bytes alive at once: the floor for tensor_bytes. */
  size_t state_bytes;     /* What runs carry forward, outside the arena. */
  /* Some shape depends on data. These figures, and the steps, go only as far as that point. */
  bool is_partial;
} inlay_plan_info;

/* One kernel call. Several ops of the file may have become one step. */
typedef struct inlay_step_info {
  const char *kernel; /* Such as "conv". */
  const char *detail; /* Shapes and what was fused, for a person. The wording may change. */
  int subgraph, op;   /* The op that the step came from, for inlay_model_op(); -1 if none. */
  uint64_t multiply_adds;
  size_t bytes; /* Read and written. */
} inlay_step_info;

INLAY_API const inlay_plan_info *inlay_session_describe(const inlay_session *session);
INLAY_API const inlay_step_info *inlay_session_step(const inlay_session *session, int index);

/* What runs carry forward: variables, recurrent state and random generators, with their present
 * values. Where the plan is partial, a run may add to the list. */
INLAY_API int inlay_session_state_count(const inlay_session *session);
INLAY_API const inlay_tensor *inlay_session_state(const inlay_session *session, int index);

/* A *variable tensor* is one that ops update in place, such as the state of an LSTM. It is not a
 * resource variable, which ops read and assign through a handle. */
INLAY_API bool inlay_tensor_is_variable(const inlay_tensor *tensor);

/* The present value of tensor `index` of the session's subgraph, which the host may change between
 * runs. NULL unless it is a variable tensor that a plan or a run has met. */
INLAY_API const inlay_tensor *inlay_session_variable_tensor(const inlay_session *session,
                                                            int index);

/* Like inlay_session_reset(), for those tensors alone. */
INLAY_API void inlay_session_reset_variable_tensors(inlay_session *session);

/* Runs once, as inlay_session_run() does, and adds each step's time to `seconds[step]`. Reading
 * the clock costs some tens of nanoseconds a step, which is included. */
INLAY_API inlay_status inlay_session_profile(inlay_session *session, double *seconds,
                                             inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
