/* Training an ordinary inference model where it runs. docs/training.md has the formulas.
 *
 *   inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
 *   options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
 *   options.batch_size = 32;
 *   inlay_trainer *trainer = inlay_trainer_create(model, NULL, &options, &error);
 *
 *   float *images = inlay_tensor_data(inlay_trainer_input(trainer, 0));
 *   int32_t *classes = inlay_tensor_data(inlay_trainer_label(trainer, 0));
 *   for (int count; (count = next_batch(images, classes));) {
 *     if (inlay_trainer_step(trainer, count, &error) != INLAY_OK) return puts(error.message), 1;
 *     printf("loss %g\n", inlay_trainer_loss(trainer));
 *   }
 *   inlay_trainer_export(trainer, "tuned.tflite", &error);
 *   inlay_trainer_free(trainer);
 *
 * The rules at the top of inlay.h hold here too. A mutex guards each trainer, so any thread may
 * call it; but it has one batch, and a host that fills or reads that from several threads must
 * order those accesses itself. To serve while training, see inlay_trainer_create_session(). */
#ifndef INLAY_TRAIN_H
#define INLAY_TRAIN_H

#include <inlay/execution.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Settings -------------------------------------------------------------------------------- */

/* A loss is computed for each row, which is one position of all an output's axes but the last. An
 * output with only the batch axis has rows of one number. Labels are float32 in the output's shape,
 * unless it says otherwise. */
typedef enum inlay_loss {
  INLAY_LOSS_NONE = 0, /* The output has no label, and is only computed. */
  INLAY_LOSS_MEAN_SQUARED_ERROR = 1,
  INLAY_LOSS_CATEGORICAL_CROSSENTROPY = 2,
  INLAY_LOSS_SPARSE_CROSSENTROPY = 3, /* Labels are int32 classes, and lack the last axis. */
  INLAY_LOSS_BINARY_CROSSENTROPY = 4,
  /* The host has a loss of its own, as for policy gradients. Between forward and backward it writes
   * the gradient of that with respect to the output into the label. Only the objective's weight
   * scales it, and the loss is reported as 0. */
  INLAY_LOSS_HOST_GRADIENT = 5
} inlay_loss;

typedef enum inlay_reduction {
  INLAY_REDUCTION_MEAN = 0, /* Of the rows of the examples that the batch holds. */
  INLAY_REDUCTION_SUM = 1
} inlay_reduction;

/* One output's part in the total loss. */
typedef struct inlay_objective {
  const char *output; /* Found as inlay_session_output_index() finds it. */
  inlay_loss loss;
  bool from_logits;
  double weight; /* Its loss counts this many times in the total; usually 1. */
} inlay_objective;

typedef enum inlay_optimizer {
  INLAY_OPTIMIZER_SGD = 0, /* With momentum, if that is not 0. */
  INLAY_OPTIMIZER_ADAM = 1,
  INLAY_OPTIMIZER_ADAMW = 2
} inlay_optimizer;

/* What multiplies the learning rate after s steps, not counting those of the warm-up. */
typedef enum inlay_rate_schedule {
  INLAY_SCHEDULE_CONSTANT = 0,
  INLAY_SCHEDULE_STEP = 1,  /* decay_factor ^ floor(s / decay_steps) */
  INLAY_SCHEDULE_COSINE = 2 /* Half a cosine, from 1 to final_factor at decay_steps and after. */
} inlay_rate_schedule;

/* The trainer keeps none of these pointers. */
typedef struct inlay_train_options {
  size_t size;
  /* The most examples in a batch; 0 takes it from the inputs' shapes. Any size works, even where
   * the file has its own baked into constants. The batch is the first axis of each input where that
   * axis is free, or has the size that it has in the first input. If the outputs do not share that
   * axis, the model takes one example, and the trainer's tensors have one more axis. */
  int batch_size;

  /* Without objectives, every float32 output has this loss, with a weight of 1. */
  inlay_loss loss;
  /* For a cross-entropy: the output has yet to go through softmax, or for the binary one a sigmoid.
   * Where the model itself ends in that function, leave this false: the loss then takes the logits
   * from inside the model. Other probabilities are clipped to [1e-7, 1 - 1e-7]. */
  bool from_logits;
  inlay_reduction reduction;
  const inlay_objective *objectives; /* An output that they leave out has no loss. */
  int objective_count;

  inlay_optimizer optimizer;
  double learning_rate;
  double momentum;              /* For SGD. */
  double beta1, beta2, epsilon; /* For Adam and AdamW. */
  double weight_decay;          /* For AdamW. */
  double clip_norm;  /* Unless 0, all the gradients together are scaled to at most this length. */
  double clip_value; /* Unless 0, each is then clipped to [-clip_value, clip_value]. */

  inlay_rate_schedule schedule;
  int64_t decay_steps;
  double decay_factor, final_factor;
  int64_t warmup_steps; /* Step s of these, counted from 1, has s / warmup_steps of the rate. */

  /* The weights are the float32 constants with an axis on which the loss depends, or a SavedModel's
   * trainable variables; docs/training.md lists the exceptions. One that several ops read is one
   * weight. Quantized layers are frozen. So are float16 ones, unless the model has no others or
   * trainable_tensors or last_layers chooses them; they are then trained and exported as float32.
   * Each of the following narrows the weights. Gradients pass through a frozen op, but nothing is
   * computed or kept for those ahead of the first weight that is trained. */

  /* Freezes the weights that have such a name, and those of the ops whose kind (such as "CONV_2D")
   * or output has. A name's parts lie between '/', ';' and ':'. A pattern must match a run of whole
   * parts, and '*' matches any text: "dense_1" matches "net/dense_1/MatMul", but not "dense_10".
   * One that matches nothing is an error. */
  const char *const *frozen_names;
  int frozen_name_count;
  const int32_t *frozen_ops; /* Indices in the signature's subgraph. */
  int frozen_op_count;
  const int32_t *trainable_tensors; /* If there are any, only these of that subgraph are trained. */
  int trainable_tensor_count;
  /* Unless 0, only this many of the last layers are trained. A layer starts at each op that reads a
   * weight of several axes, so that biases and norms go with the matrix or filter before them. */
  int last_layers;

  /* TensorFlow Lite's converter drops a FULLY_CONNECTED bias that is all zeros, and merges equal
   * constants, which ties the biases of a model that was never trained. This gives each layer its
   * own again. Exports then have more tensors than the source. */
  bool restore_weights;
  bool frozen_as_in_file; /* Freezes the ops that a circle+ file does not list as trainable. */

  int epochs; /* Not used by the library. inlay_model_train_options() may set it for the host. */
} inlay_train_options;

/* Mean squared error, and Adam as in Keras. */
#define INLAY_TRAIN_OPTIONS_INIT  \
  {sizeof(inlay_train_options),   \
   0,                             \
   INLAY_LOSS_MEAN_SQUARED_ERROR, \
   false,                         \
   INLAY_REDUCTION_MEAN,          \
   NULL,                          \
   0,                             \
   INLAY_OPTIMIZER_ADAM,          \
   1e-3,                          \
   0,                             \
   0.9,                           \
   0.999,                         \
   1e-7,                          \
   0.004,                         \
   0,                             \
   0,                             \
   INLAY_SCHEDULE_CONSTANT,       \
   0,                             \
   0.1,                           \
   0,                             \
   0,                             \
   NULL,                          \
   0,                             \
   NULL,                          \
   0,                             \
   NULL,                          \
   0,                             \
   0,                             \
   false,                         \
   false,                         \
   0}

/* Overwrites those of `options` for which a circle+ file has settings. Other models have none. */
INLAY_API inlay_status inlay_model_train_options(const inlay_model *model,
                                                 inlay_train_options *options, inlay_error *error);

/* ---- Trainers -------------------------------------------------------------------------------- */

/* One signature of a model, with its own copy of the weights and the memory to train them. */
typedef struct inlay_trainer inlay_trainer;

/* Plans a training step. NULL selects the defaults of either options. `session` gives the
 * signature, the instruction set, the threads and executor, the seed and the inputs' shapes, in
 * which a batch_size other than 0 replaces that axis; it may not give an arena, or share state. The
 * trainer borrows `model`, and never changes it. Every shape must be known without running. An op
 * that a gradient cannot pass is refused by name. On failure returns NULL. Release with
 * inlay_trainer_free(). */
INLAY_API inlay_trainer *inlay_trainer_create(const inlay_model *model,
                                              const inlay_session_options *session,
                                              const inlay_train_options *options,
                                              inlay_error *error);

/* Free the trainer's sessions first. */
INLAY_API void inlay_trainer_free(inlay_trainer *trainer);

/* It belongs to the library, and later releases may add fields at its end. */
typedef struct inlay_trainer_info {
  int batch_size;
  int weight_count;       /* Tensors that are trained. */
  size_t parameter_count; /* Numbers in them. */
  int restorable_count;   /* Tensors that restore_weights would add, or has added. */
  uint64_t multiply_adds; /* In one step. */
  size_t arena_bytes;     /* The batch, what backward needs, and the gradients. */
  size_t state_bytes;     /* The weights and the optimizer's state. */
} inlay_trainer_info;

INLAY_API const inlay_trainer_info *inlay_trainer_describe(const inlay_trainer *trainer);

/* For cancelling and observing, as a session's. A step that is stopped leaves the weights as they
 * were, since apply is never stopped. It lives as long as the trainer. */
INLAY_API inlay_execution *inlay_trainer_execution(inlay_trainer *trainer);

/* ---- The batch ------------------------------------------------------------------------------- */

/* As for a session. Handles and their data pointers stay the same for the life of the trainer.
 * Inputs and labels start as zeros. Outputs hold a result after a forward pass that succeeded. */
INLAY_API int inlay_trainer_input_count(const inlay_trainer *trainer);
INLAY_API int inlay_trainer_output_count(const inlay_trainer *trainer);
INLAY_API inlay_tensor *inlay_trainer_input(const inlay_trainer *trainer, int index);
INLAY_API inlay_tensor *inlay_trainer_output(const inlay_trainer *trainer, int index);
INLAY_API int inlay_trainer_input_index(const inlay_trainer *trainer, const char *name);
INLAY_API int inlay_trainer_output_index(const inlay_trainer *trainer, const char *name);

/* Whether the first axis of this input counts examples. Other inputs serve the whole batch. */
INLAY_API bool inlay_trainer_input_is_batched(const inlay_trainer *trainer, int index);

/* As inlay_session_set_string(). Each string has INLAY_STRING_ROOM. */
INLAY_API inlay_status inlay_trainer_set_string(inlay_trainer *trainer, int input, size_t index,
                                                const char *text, size_t bytes, inlay_error *error);

/* What an output should be, under that output's name. NULL if it has no loss. */
INLAY_API inlay_tensor *inlay_trainer_label(const inlay_trainer *trainer, int output);

/* A float32 for each example, which multiplies its losses. They start as 1. A mean still divides by
 * the number of rows, as in Keras. */
INLAY_API inlay_tensor *inlay_trainer_example_weights(const inlay_trainer *trainer);

/* ---- Steps ----------------------------------------------------------------------------------- */

/* None of these allocates. `count` is how many examples the batch holds, from 1 to the batch size;
 * the rest of each input and label is overwritten, and the rest of each output means nothing. Each
 * batch starts from the first value of any recurrent state or other variable. After a failure the
 * weights and the optimizer are as they were, and the trainer can go on with a forward pass. */

/* Forward, backward and apply. The outputs and the loss are those before the update. */
INLAY_API inlay_status inlay_trainer_step(inlay_trainer *trainer, int count, inlay_error *error);

/* Computes the outputs and the loss, and nothing else: a forward pass without `training`. */
INLAY_API inlay_status inlay_trainer_validate(inlay_trainer *trainer, int count,
                                              inlay_error *error);

/* Computes the outputs and the loss with the present weights. Only with `training` does it keep
 * what backward needs; the batch must then stay as it is until backward has run. */
INLAY_API inlay_status inlay_trainer_forward(inlay_trainer *trainer, int count, bool training,
                                             inlay_error *error);

/* Computes the gradients of the total loss. It can run once after each forward with `training`. */
INLAY_API inlay_status inlay_trainer_backward(inlay_trainer *trainer, inlay_error *error);

/* Updates the weights from the gradients, which the host may have changed since backward: to
 * average them over processes, for instance. Nothing else changes weights. If the loss or a
 * gradient is NaN or infinite, it fails with INLAY_BAD_DATA before it changes anything. */
INLAY_API inlay_status inlay_trainer_apply(inlay_trainer *trainer, inlay_error *error);

/* From the last forward pass: the weighted total, and one output's own loss, or 0 for none. */
INLAY_API float inlay_trainer_loss(const inlay_trainer *trainer);
INLAY_API float inlay_trainer_output_loss(const inlay_trainer *trainer, int output);

/* The length of all the gradients together, before clipping, at the last apply. */
INLAY_API float inlay_trainer_gradient_norm(const inlay_trainer *trainer);

/* Updates so far, including those before a checkpoint. The schedule and Adam go by it. */
INLAY_API int64_t inlay_trainer_steps(const inlay_trainer *trainer);

/* The rate of the next update, after the schedule. */
INLAY_API double inlay_trainer_learning_rate(const inlay_trainer *trainer);

/* Replaces the options' learning_rate, for a host with a schedule of its own. A checkpoint does not
 * hold it, so such a host sets it again after loading. */
INLAY_API inlay_status inlay_trainer_set_learning_rate(inlay_trainer *trainer, double rate,
                                                       inlay_error *error);

/* ---- Weights --------------------------------------------------------------------------------- */

/* It belongs to the library, and later releases may add fields at its end. */
typedef struct inlay_weight {
  /* For inlay_model_tensor(). One that restore_weights added is numbered after the file's. */
  int subgraph, tensor;
  /* Both are float32, with the tensor's name and its layout in the file. The host may write the
   * value while no other thread uses the trainer or its sessions; a step under way must then start
   * again. The gradient holds a result from backward until the next forward pass. */
  inlay_tensor *value, *gradient;
} inlay_weight;

/* Those that are trained, in the order that the model first reads them. */
INLAY_API int inlay_trainer_weight_count(const inlay_trainer *trainer);
INLAY_API const inlay_weight *inlay_trainer_weight(const inlay_trainer *trainer, int index);

/* The same memory as two arrays of inlay_trainer_info.parameter_count floats, so that one call can
 * copy or average all of it. Trainers with the same model and options lay them out alike. */
INLAY_API float *inlay_trainer_parameters(const inlay_trainer *trainer);
INLAY_API float *inlay_trainer_gradients(const inlay_trainer *trainer);

/* ---- Serving --------------------------------------------------------------------------------- */

/* A session that always sees the trainer's present weights, with inputs, shapes and a signature of
 * its own. Its tags, feeds and fetches are the trainer's. It is an ordinary one in all else, and is
 * released with inlay_session_free(). */
INLAY_API inlay_session *inlay_trainer_create_session(inlay_trainer *trainer,
                                                      const inlay_session_options *options,
                                                      inlay_error *error);

/* inlay_session_run() for such a session, where another thread may be training. A run sees the
 * weights from before an update or after it, never a mixture. It waits only for an update or for
 * another such run, not for forward or backward. The session's observer may not call the trainer,
 * whose update could be waiting for this run. */
INLAY_API inlay_status inlay_trainer_run_session(inlay_trainer *trainer, inlay_session *session,
                                                 inlay_error *error);

/* ---- Files ----------------------------------------------------------------------------------- */

/* Both kinds are written aside, flushed to the disk and then renamed, so that a crash or a full
 * disk leaves the old file whole. Weights that are not finite are refused with INLAY_BAD_DATA. */

/* Where the host was in its data. The library only stores it. */
typedef struct inlay_train_position {
  size_t size;
  int64_t epoch, example; /* The next example, in the order of that epoch. */
  uint64_t shuffle_seed;
  const void *extra; /* Anything else, such as the state of early stopping. */
  size_t extra_bytes;
} inlay_train_position;

#define INLAY_TRAIN_POSITION_INIT {sizeof(inlay_train_position), 0, 0, 0, NULL, 0}

/* Writes a checkpoint: the weights, the optimizer's state, the step, the model's random generators
 * and `position`, which may be NULL. Later releases will read it. */
INLAY_API inlay_status inlay_trainer_save(inlay_trainer *trainer, const char *path,
                                          const inlay_train_position *position, inlay_error *error);

/* Reads one. With the same settings, instruction set and batches, training then gives the same bits
 * as if it had never stopped. The model, the choice of weights and the kind of optimizer state must
 * be the same; rates, losses and the batch size may differ. `position` may be NULL; its `extra` is
 * aligned for any type, and lasts until the trainer next loads or is freed. On failure nothing
 * changes. */
INLAY_API inlay_status inlay_trainer_load(inlay_trainer *trainer, const char *path,
                                          inlay_train_position *position, inlay_error *error);

/* Writes the model with the present weights: as circle if `path` ends in ".circle", and otherwise
 * as .tflite. All else in the source is kept, such as signatures, metadata and frozen quantized
 * layers. An INLAY_MINIMAL build fails with INLAY_UNSUPPORTED. */
INLAY_API inlay_status inlay_trainer_export(inlay_trainer *trainer, const char *path,
                                            inlay_error *error);

/* Fails if the model could not be exported in the format of `path`, so that a host can ask before
 * it trains. It writes nothing. */
INLAY_API inlay_status inlay_trainer_check_export(inlay_trainer *trainer, const char *path,
                                                  inlay_error *error);

#ifdef __cplusplus
}
#endif
#endif
