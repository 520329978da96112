/* Writing models: any model as a standard .tflite file, and a new network to train. `inlay convert`
 * and `inlay new` are thin wrappers over this, and docs/convert.md describes what is written. An
 * INLAY_MINIMAL build of the library leaves it out.
 *
 * A path that ends in ".circle" gets that format. A file is replaced atomically: after a failure
 * the path holds what it held before. */
#ifndef INLAY_CONVERT_H
#define INLAY_CONVERT_H

#include <inlay/compile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Converting ------------------------------------------------------------------------------ */

typedef struct inlay_convert_options {
  size_t size;
  const char *signature; /* NULL selects the one that a session would. */
  /* A listed input is fixed to its shape, except that a size of -1 leaves a free axis free. */
  const inlay_named_shape *shapes;
  int shape_count;
  /* If given, it is set on success too: to INLAY_OK and "", or to INLAY_BAD_SHAPE and the reason
   * why a free batch axis had to be fixed. */
  inlay_error *warning;
} inlay_convert_options;

#define INLAY_CONVERT_OPTIONS_INIT {sizeof(inlay_convert_options), NULL, NULL, 0, NULL}

/* Writes one signature of `model` with TensorFlow Lite's builtin ops. NULL `options` selects the
 * defaults. What has no builtin is INLAY_UNSUPPORTED, and the message names the op. */
INLAY_API inlay_status inlay_model_convert(const inlay_model *model,
                                           const inlay_convert_options *options, const char *path,
                                           inlay_error *error);

/* ---- A new network --------------------------------------------------------------------------- */

typedef enum inlay_activation {
  INLAY_ACTIVATION_NONE = 0,
  INLAY_ACTIVATION_RELU = 1,
  INLAY_ACTIVATION_TANH = 2,
  INLAY_ACTIVATION_SIGMOID = 3,
  INLAY_ACTIVATION_GELU = 4,
  INLAY_ACTIVATION_ELU = 5,
  INLAY_ACTIVATION_SOFTMAX = 6
} inlay_activation;

/* "none", "relu" and so on; NULL for any other value. */
INLAY_API const char *inlay_activation_name(inlay_activation activation);

/* The shape is that of one example. In the file a free batch axis comes ahead of it. */
typedef struct inlay_network_input {
  const char *name;
  inlay_type type; /* Any real type, or bool. */
  int rank;
  int64_t shape[INLAY_MAX_RANK];
} inlay_network_input;

/* Dense layers over the inputs' elements, which are cast to float32 and joined in order. */
typedef struct inlay_network_options {
  size_t size;
  /* Required: the number of those elements, and then of each layer's units. */
  const int64_t *widths;
  int width_count;
  inlay_activation activation, last_activation;
  uint64_t seed; /* It gives the same file on every host. */
  /* None selects one, "input", of float32. */
  const inlay_network_input *inputs;
  int input_count;
  bool log_scale; /* Each element x first becomes sign(x) * log(1 + |x|), which tames long tails. */
  /* Both or neither, with widths[0] numbers each. The first layer sees (x - mean) * scale. They are
   * named so that training leaves them alone. */
  const float *means, *scales;
  const char *signature; /* NULL selects "serving_default". */
  const char *output;    /* The name of the last layer's result. NULL selects "output". */
  const char *decision;  /* If set, names a second output: the int64 position of the largest. */
  const inlay_allocator *allocator; /* NULL selects the C library's. */
} inlay_network_options;

#define INLAY_NETWORK_OPTIONS_INIT \
  {sizeof(inlay_network_options),  \
   NULL,                           \
   0,                              \
   INLAY_ACTIVATION_RELU,          \
   INLAY_ACTIVATION_NONE,          \
   0,                              \
   NULL,                           \
   0,                              \
   false,                          \
   NULL,                           \
   NULL,                           \
   NULL,                           \
   NULL,                           \
   NULL,                           \
   NULL}

/* Writes an untrained network. Weights are uniform, with He's range ahead of a ReLU, GELU or ELU
 * and otherwise Glorot's. Biases are zeros. Tensors have the names that TensorFlow's converter
 * would give: "SIGNATURE_INPUT:0", and for output N, INLAY_OUTPUT_TENSOR ":N". */
INLAY_API inlay_status inlay_network_write(const inlay_network_options *options, const char *path,
                                           inlay_error *error);
#define INLAY_OUTPUT_TENSOR "StatefulPartitionedCall"

#ifdef __cplusplus
}
#endif
#endif
