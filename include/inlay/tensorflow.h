/* The TensorFlow delegate, which runs the Flex ops and the SavedModel ops that inlay lacks.
 *
 *   inlay_tensorflow_options where = INLAY_TENSORFLOW_OPTIONS_INIT;
 *   where.library = "/opt/tensorflow/lib/libtensorflow.so.2";
 *   inlay_tensorflow *tensorflow = inlay_tensorflow_create(&where, &error);
 *   inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
 *   options.delegates = (const inlay_delegate *[]){inlay_tensorflow_delegate(tensorflow)};
 *   options.delegate_count = 1;
 *
 * Without that, a model that has such ops makes one for itself, with the default options, if the
 * environment variable INLAY_TENSORFLOW is set; see `ignore_environment` in inlay_model_options.
 *
 * TensorFlow does not keep inlay's rules. It allocates from the C library, starts threads, logs to
 * standard error unless TF_CPP_MIN_LOG_LEVEL is 3, stays loaded until the process ends, and may
 * crash on a model that was made to harm it. A run can be stopped between its ops, and in one that
 * waits, but TensorFlow cannot interrupt its own compute kernels. */
#ifndef INLAY_TENSORFLOW_H
#define INLAY_TENSORFLOW_H

#include <inlay/delegate.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any number of models, sessions and threads may use one at the same time. */
typedef struct inlay_tensorflow inlay_tensorflow;

typedef struct inlay_tensorflow_options {
  size_t size;
  /* The path of libtensorflow.so.2, or of the libtensorflow_cc.so.2 in TensorFlow's Python package,
   * or of the folder that has it. NULL selects INLAY_TENSORFLOW, which a program that has gained
   * privileges, as by setuid, ignores. */
  const char *library;
  /* An op is refused if it could reach files or the network, run code, or keep state: that is, if
   * TensorFlow marks it as stateful, or it takes a string or a variant that is not just an element
   * type, unless inlay knows it to be harmless. This lists the exceptions, by TensorFlow's names
   * with commas between, or is "all". It is copied. */
  const char *allowed_ops;
  int threads;                      /* For TensorFlow to split an op across. */
  const inlay_allocator *allocator; /* Copied. NULL selects the C library's. */
} inlay_tensorflow_options;

#define INLAY_TENSORFLOW_OPTIONS_INIT {sizeof(inlay_tensorflow_options), NULL, NULL, 1, NULL}

/* Loads the library. NULL `options` selects the defaults. On failure returns NULL. */
INLAY_API inlay_tensorflow *inlay_tensorflow_create(const inlay_tensorflow_options *options,
                                                    inlay_error *error);

/* Free the models that use it first. */
INLAY_API void inlay_tensorflow_free(inlay_tensorflow *tensorflow);

/* Its name is "tensorflow", and its handles are of type TFE_TensorHandle. */
INLAY_API const inlay_delegate *inlay_tensorflow_delegate(const inlay_tensorflow *tensorflow);

#ifdef __cplusplus
}
#endif
#endif
