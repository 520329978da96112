/* What the TensorFlow delegate's files share. */
#ifndef INLAY_DELEGATES_TENSORFLOW_DELEGATE_H
#define INLAY_DELEGATES_TENSORFLOW_DELEGATE_H

#include <inlay/tensorflow.h>

#include "delegates/tensorflow/library.h"
#include "formats/tensorflow/messages.h"
#include "partition/partition.h"

struct inlay_tensorflow {
  inlay_pool pool; /* Holds the delegate itself. */
  inlay_delegate delegate;
  tf_library api;
  tf_context *context;
  tf_graph *graph; /* It is empty, and only gives the definitions of ops. */
  const char *allowed_ops;
};

static inline const tf_node *tf_node_of(const inlay_node_info *node) {
  return ((const inlay_offer *)node)->tf_node;
}

/* delegate.c. INLAY_TENSORFLOW, or NULL if it is unset or not to be trusted. */
const char *inlay_tf_library_in_environment(void);

/* definitions.c. An op as TensorFlow defines it, and a node of it with every default filled in. */
typedef struct tf_definition {
  InlayTf__Op *op;
  tf_node node;
  bool is_stateful;
} tf_definition;
inlay_status inlay_tf_define(const inlay_tensorflow *tf, inlay_pool *pool, const tf_node *node,
                             tf_definition *definition, inlay_error *error);

/* The same without the node. */
inlay_status inlay_tf_fetch_definition(const inlay_tensorflow *tf, inlay_pool *pool,
                                       const char *name, tf_definition *definition,
                                       inlay_error *error);

/* An operation with a node's attributes, or NULL, and then `status` says why. */
tf_operation *inlay_tf_new_operation(const inlay_tensorflow *tf, const tf_node *node,
                                     tf_status *status);

/* safety.c. Whether the op can only compute, or else the host allows it. */
bool inlay_tf_permits(const inlay_tensorflow *tf, const tf_definition *definition);

/* tensors.c. The first two copy the elements, and return NULL if memory runs out. */
tf_tensor *inlay_tf_new_tensor(const inlay_tensorflow *tf, const inlay_tensor *from);
tf_handle *inlay_tf_new_handle(const inlay_tensorflow *tf, const inlay_tensor *from,
                               tf_status *status);
/* Shapes an output of the job as `handle` is, and gives it the handle. */
void inlay_tf_keep(const inlay_tensorflow *tf, inlay_job *job, int output, tf_handle *handle,
                   tf_status *status);

/* The delegate's callbacks. */
inlay_support inlay_tf_supports(void *context, const inlay_node_info *node, inlay_error *why_not);
inlay_status inlay_tf_shapes(void *context, inlay_job *job);
inlay_status inlay_tf_prepare(void *context, inlay_job *job);
inlay_status inlay_tf_run(void *context, inlay_job *job);
void inlay_tf_release(void *context, void *state);
inlay_status inlay_tf_copy_out(void *context, void *handle, const inlay_tensor *to,
                               inlay_error *error);
void inlay_tf_release_handle(void *context, void *handle);

#endif
