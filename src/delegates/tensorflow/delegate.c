/* The TensorFlow delegate's life. */
#include "delegates/tensorflow/delegate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/limits.h"

const char *inlay_tf_library_in_environment(void) {
  const char *path = getauxval(AT_SECURE) ? NULL : getenv("INLAY_TENSORFLOW");
  return path && *path ? path : NULL;
}

static inlay_status start(inlay_tensorflow *tf, int threads, inlay_error *error) {
  const tf_library *api = &tf->api;
  /* A ConfigProto: no GPU, so many threads within an op, and one between ops. */
  const uint8_t config[] = {0x0a, 7, 0x0a, 3, 'G', 'P', 'U', 0x10, 0, 0x10, threads, 0x28, 1};
  tf_status *status = api->TF_NewStatus();
  tf_context_options *options = api->TFE_NewContextOptions();
  api->TFE_ContextOptionsSetConfig(options, config, sizeof config, status);
  if (!api->TF_GetCode(status)) tf->context = api->TFE_NewContext(options, status);
  if (!tf->context)
    inlay_fail(error, INLAY_UNSUPPORTED, "TensorFlow cannot start: %s", api->TF_Message(status));
  api->TFE_DeleteContextOptions(options);
  api->TF_DeleteStatus(status);
  if (!tf->context) return INLAY_UNSUPPORTED;
  tf->graph = api->TF_NewGraph();
  return INLAY_OK;
}

static inlay_status read_options(const inlay_tensorflow_options *given,
                                 inlay_tensorflow_options *options, inlay_error *error) {
  INLAY_TRY(inlay_read_options(options, sizeof *options, given, error));
  if (!options->library) options->library = inlay_tf_library_in_environment();
  if (!options->allowed_ops) options->allowed_ops = "";
  if (!options->library)
    return inlay_fail(error, INLAY_BAD_ARGUMENT,
                      "no TensorFlow library is named; give its path, or set INLAY_TENSORFLOW");
  if (options->threads < 1)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "threads is %d, but must be at least 1",
                      options->threads);
  return INLAY_OK;
}

inlay_tensorflow *inlay_tensorflow_create(const inlay_tensorflow_options *given,
                                          inlay_error *error) {
  inlay_tensorflow_options options = INLAY_TENSORFLOW_OPTIONS_INIT;
  if (read_options(given, &options, error) != INLAY_OK) return NULL;
  inlay_pool pool;
  if (inlay_start_pool(&pool, options.allocator, error) != INLAY_OK) return NULL;
  inlay_tensorflow *tf = INLAY_NEW(&pool, inlay_tensorflow, 1);
  const char *allowed = inlay_pool_string(&pool, options.allowed_ops, strlen(options.allowed_ops));
  if (!tf || !allowed) {
    inlay_fail_memory(error);
  } else if (inlay_tf_load(options.library, &tf->api, error) == INLAY_OK &&
             start(tf, inlay_min(options.threads, INLAY_MAX_THREADS), error) == INLAY_OK) {
    tf->pool = pool;
    tf->allowed_ops = allowed;
    tf->delegate = (inlay_delegate){.size = sizeof tf->delegate,
                                    .name = "tensorflow",
                                    .shapes = inlay_tf_shapes,
                                    .run = inlay_tf_run,
                                    .supports = inlay_tf_supports,
                                    .prepare = inlay_tf_prepare,
                                    .release = inlay_tf_release,
                                    .copy_out = inlay_tf_copy_out,
                                    .release_handle = inlay_tf_release_handle,
                                    .context = tf};
    return tf;
  }
  inlay_pool_free(&pool);
  return NULL;
}

void inlay_tensorflow_free(inlay_tensorflow *tensorflow) {
  if (!tensorflow) return;
  tensorflow->api.TF_DeleteGraph(tensorflow->graph);
  tensorflow->api.TFE_DeleteContext(tensorflow->context);
  inlay_pool_free(&tensorflow->pool);
}

const inlay_delegate *inlay_tensorflow_delegate(const inlay_tensorflow *tensorflow) {
  return tensorflow ? &tensorflow->delegate : NULL;
}
