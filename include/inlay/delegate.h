/* Delegates: code of the host's that runs some of a model's ops, in place of inlay or where inlay
 * cannot. A custom op is the smallest kind:
 *
 *   static inlay_status cube(void *context, inlay_job *job) {
 *     const float *x = inlay_tensor_data(inlay_job_input(job, 0));
 *     const inlay_tensor *output = inlay_job_output(job, 0);
 *     float *y = inlay_tensor_data(output);
 *     for (size_t i = 0; i < inlay_tensor_count(output); i++) y[i] = x[i] * x[i] * x[i];
 *     return INLAY_OK;
 *   }
 *
 *   const inlay_delegate op = INLAY_CUSTOM_OP("Cube", inlay_shapes_of_float_map, cube);
 *   inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
 *   options.delegates = (const inlay_delegate *[]){&op};
 *   options.delegate_count = 1;
 *   inlay_model *model = inlay_model_open_with("model.tflite", &options, &error);
 *
 * Opening a model asks each delegate which *nodes*, the file's ops, it supports, and groups those
 * into *partitions*. A session has a *job* for each place where it runs a partition.
 *
 * Lifetime. The model copies the struct and its name. `context` is borrowed until the model is
 * freed, and any number of models and sessions may share it. Every prepared job and every handle is
 * released by the time that its session is freed.
 *
 * Threads. Calls for one job come one at a time, on any thread. Calls for different jobs may come
 * at once, from other sessions or from the parallel executor, so guard what they change in
 * `context`. Several may read one handle at once. A callback may ask questions of its job, nodes
 * and tensors, and may use other models, but not its own model or sessions. */
#ifndef INLAY_DELEGATE_H
#define INLAY_DELEGATE_H

#include <inlay/inlay.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Nodes and partitions -------------------------------------------------------------------- */

/* Both structs belong to the library, and later releases may add fields at their ends. */
typedef struct inlay_node_info {
  const char *name; /* As in inlay_op_info: "CONV_2D", a custom op's name, or TensorFlow's. */
  int subgraph, op;
  const char *unsupported; /* NULL if inlay could run it too. */
  int input_count, output_count;
  /* As the file declares them, so with data only for constants, and with shapes that resizing may
   * have changed. An optional input that is left out is NULL. Nothing has checked that the counts,
   * the types or the shapes suit the op. */
  const inlay_tensor *const *inputs, *const *outputs;
  /* The same tensors as the node's partition numbers them, or -1. NULL in `supports`. */
  const int *input_numbers, *output_numbers;
  const void *custom_options; /* Of a custom op in a .tflite or .circle file. Not aligned. */
  size_t custom_option_bytes;
} inlay_node_info;

/* A builtin's scalar option, by its position in the op's table in TensorFlow Lite's schema. `type`
 * is INLAY_INT8 (for enums and bools too), INLAY_INT32, INLAY_INT64 or INLAY_FLOAT32. Files leave
 * out an option that has the schema's default, so give that as `absent`. */
INLAY_API double inlay_node_option(const inlay_node_info *node, int position, inlay_type type,
                                   double absent);

/* A number or a bool from custom options that are a FlexBuffer map, as the converter writes. */
INLAY_API double inlay_node_custom_option(const inlay_node_info *node, const char *key,
                                          double absent);

/* An attribute of a Flex op or a SavedModel's op, as a serialized AttrValue; or NULL. */
INLAY_API const void *inlay_node_attribute(const inlay_node_info *node, const char *name,
                                           size_t *bytes);

/* It lives as long as the model. Its tensors are numbered from 0: its inputs, constants included,
 * then its outputs, then those that only its own nodes read. */
typedef struct inlay_partition {
  int node_count;
  const inlay_node_info *const *nodes; /* In an order that can run. */
  int input_count, output_count, tensor_count;
} inlay_partition;

/* ---- Jobs ------------------------------------------------------------------------------------ */

/* For use inside the callback that it is given to. If one of these functions fails, so does that
 * callback, whatever it returns. */
typedef struct inlay_job inlay_job;

INLAY_API const inlay_partition *inlay_job_partition(const inlay_job *job);

/* An input, with its real shape. Do not write to it. In `shapes` and `prepare` it has data only if
 * it is a constant, and that lasts as long as the job. In `run` it has either data or a handle. */
INLAY_API const inlay_tensor *inlay_job_input(const inlay_job *job, int index);

/* An output. It has a shape once that is given or planned, and then in `run` memory to be filled,
 * unless the delegate has `copy_out`. That memory overlaps no input. */
INLAY_API const inlay_tensor *inlay_job_output(const inlay_job *job, int index);

/* Gives an output its shape and, if it holds strings, room for the longest. Where the shape was
 * planned this only checks that it is the same. Returns the output, or NULL on failure. */
INLAY_API const inlay_tensor *inlay_job_shape_output(inlay_job *job, int index, int rank,
                                                     const int64_t *shape, size_t string_room);

/* Sets a string in an output, or in the destination of `copy_out`. False if it does not fit. */
INLAY_API bool inlay_tensor_set_string(const inlay_tensor *tensor, size_t index, const char *text,
                                       size_t bytes);

/* For a delegate with `copy_out`: an output's elements are behind `handle`, which is not NULL and
 * which inlay now owns. A variant or a resource needs no shape, and can only be passed on. */
INLAY_API void inlay_job_keep_output(inlay_job *job, int index, void *handle);

/* The handle of an input that this delegate kept, borrowed for the run; otherwise NULL. */
INLAY_API void *inlay_job_input_handle(const inlay_job *job, int index);

/* What `prepare` leaves for `run` and `release`. It starts as NULL. */
INLAY_API void inlay_job_set_state(inlay_job *job, void *state);
INLAY_API void *inlay_job_state(const inlay_job *job);

/* Whether the run has been cancelled or has passed its deadline. A long `run` should ask now and
 * then, and if so return INLAY_CANCELLED. Any one thread at a time may ask, until `run` returns. */
INLAY_API bool inlay_job_should_stop(inlay_job *job);

/* Gives the cause of a failure, and returns `status`. inlay adds the file, the delegate and the op:
 * `node`, or if that is NULL the partition's first. */
INLAY_API inlay_status inlay_job_fail(inlay_job *job, const inlay_node_info *node,
                                      inlay_status status, const char *format, ...)
#if defined(__GNUC__)
    __attribute__((format(printf, 4, 5)))
#endif
    ;

/* ---- Delegates ------------------------------------------------------------------------------- */

typedef enum inlay_support {
  INLAY_NOT_SUPPORTED = 0,
  INLAY_SUPPORTED = 1, /* Its outputs follow from its inputs, so it is dropped if none is read. */
  /* It has state or effects. It always runs, and in the file's order among such ops. */
  INLAY_SUPPORTED_IN_ORDER = 2
} inlay_support;

typedef struct inlay_delegate {
  size_t size;
  const char *name;

  /* Gives each output its shape, from those of the inputs, while a model is planned. The partition
   * is then a step of the plan. If this is NULL or leaves an output out, or a variant or a resource
   * crosses the partition's edge, `run` shapes every output, and the plan is partial as for any
   * shape that depends on data. It is always called first, so it is the place to check inputs. */
  inlay_status (*shapes)(void *context, inlay_job *job);

  /* Computes the outputs. It is the only callback that is required. */
  inlay_status (*run)(void *context, inlay_job *job);

  /* Asked of each node while the model is opened, but for control flow and ops on inlay's own
   * variables and tables. A reason left in `why_not->message` is shown if nothing else can run the
   * node. NULL supports every node that has the delegate's name. */
  inlay_support (*supports)(void *context, const inlay_node_info *node, inlay_error *why_not);

  /* Called before a job first runs. Where shapes are planned, that is when the session is created
   * or resized. Each success is followed by one `release`, which comes before the job is prepared
   * for other shapes. */
  inlay_status (*prepare)(void *context, inlay_job *job);
  void (*release)(void *context, void *state);

  /* With these two, `run` keeps every output behind a handle. Between planned partitions of this
   * delegate in one subgraph, the handle is passed on. It is copied out, into the elements of `to`,
   * only for another reader. Outputs that `run` has to shape are copied out at once. */
  inlay_status (*copy_out)(void *context, void *handle, const inlay_tensor *to, inlay_error *error);
  void (*release_handle)(void *context, void *handle);

  void *context;

  /* Partitions of fewer nodes are left to inlay, and so are the smallest beyond the most; but those
   * with an op that inlay lacks are the last to go. 0 is no limit. */
  int fewest_nodes, most_partitions;

  /* Each node is a partition, whose inputs and outputs are just the node's, in its order. */
  bool separate_nodes;
} inlay_delegate;

#define INLAY_DELEGATE_INIT \
  {sizeof(inlay_delegate), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, false}

/* A delegate for the ops of one name. */
#define INLAY_CUSTOM_OP(name, shapes, run) \
  {sizeof(inlay_delegate), name, shapes, run, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, true}

/* The `shapes` of an op with one float32 input and one output like it. It fails for any other. */
INLAY_API inlay_status inlay_shapes_of_float_map(void *context, inlay_job *job);

/* ---- A session's outputs --------------------------------------------------------------------- */

/* With `keep`, a run does not copy out an output that a delegate has kept and that no op of inlay's
 * reads. Then call inlay_session_fetch_output() before reading any output's elements. A run that is
 * observed, or whose plan is partial, copies all the same. */
INLAY_API void inlay_session_keep_outputs(inlay_session *session, bool keep);

/* The delegate's handle to such an output, borrowed until the next run or resize; else NULL. */
INLAY_API void *inlay_session_output_handle(const inlay_session *session, int index);

/* Copies an output out of its delegate, unless it has its elements already. */
INLAY_API inlay_status inlay_session_fetch_output(inlay_session *session, int index,
                                                  inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
