/* A partition's shapes, by TensorFlow's own rules. Where those cannot tell, or refuse, the outputs
 * are left for the run, which then gives the kernel's own message. */
#include "delegates/tensorflow/delegate.h"

/* Only small constants decide shapes. */
enum { LARGEST_SHOWN_CONSTANT = 1024 };

typedef struct inference {
  const inlay_tensorflow *tf;
  inlay_pool pool;
  tf_status *status;
  tf_typed_shape *shapes; /* These two are by the partition's numbers. */
  tf_tensor **constants;
} inference;

static bool keep_shapes(inference *all, const inlay_node_info *node, const tf_shape_list *found) {
  if (found->count != node->output_count) return false;
  for (int i = 0; i < found->count; i++) {
    tf_typed_shape shape = found->items[i];
    shape.dim = inlay_pool_copy(&all->pool, shape.dim, inlay_max(shape.rank, 0) * sizeof(int64_t));
    if (!shape.dim) return false;
    all->shapes[node->output_numbers[i]] = shape;
  }
  return true;
}

static bool infer(inference *all, const inlay_node_info *node) {
  const tf_library *api = &all->tf->api;
  tf_shape_list inputs = {node->input_count,
                          INLAY_NEW(&all->pool, tf_typed_shape, node->input_count)};
  tf_tensor **constants = INLAY_NEW(&all->pool, tf_tensor *, node->input_count);
  tf_definition definition;
  if (!inputs.items || !constants ||
      inlay_tf_define(all->tf, &all->pool, tf_node_of(node), &definition, NULL) != INLAY_OK)
    return false;
  for (int i = 0; i < node->input_count; i++) {
    inputs.items[i] = all->shapes[node->input_numbers[i]];
    constants[i] = all->constants[node->input_numbers[i]];
  }
  tf_operation *operation = inlay_tf_new_operation(all->tf, &definition.node, all->status);
  if (!operation) return false;
  tf_shape_list *found = NULL;
  api->TFE_InferShapes(operation, &inputs, constants, NULL, NULL, &found, NULL, all->status);
  bool known = !api->TF_GetCode(all->status) && found && keep_shapes(all, node, found);
  api->TF_DeleteShapeAndTypeList(found);
  api->TFE_DeleteOp(operation);
  return known;
}

static bool is_whole(tf_typed_shape shape) {
  bool whole = shape.rank >= 0;
  for (int axis = 0; axis < shape.rank; axis++) whole &= shape.dim[axis] >= 0;
  return whole;
}

static void infer_all(inference *all, inlay_job *job) {
  const inlay_partition *partition = inlay_job_partition(job);
  for (int i = 0; i < partition->input_count; i++) {
    const inlay_tensor *input = inlay_job_input(job, i);
    if (inlay_is_opaque(input->form.type)) return;
    all->shapes[i] = (tf_typed_shape){input->form.shape.rank, (int64_t *)input->form.shape.dim,
                                      inlay_tf_code_of_type(input->form.type)};
    if (input->data && inlay_tensor_count(input) <= LARGEST_SHOWN_CONSTANT)
      all->constants[i] = inlay_tf_new_tensor(all->tf, input);
  }
  for (int i = 0; i < partition->node_count; i++)
    if (!infer(all, partition->nodes[i])) return;
  for (int i = 0; i < partition->output_count; i++) {
    tf_typed_shape shape = all->shapes[partition->input_count + i];
    if (is_whole(shape) && inlay_tensor_type(inlay_job_output(job, i)) != INLAY_STRING)
      inlay_job_shape_output(job, i, shape.rank, shape.dim, 0);
  }
}

inlay_status inlay_tf_shapes(void *context, inlay_job *job) {
  const inlay_tensorflow *tf = context;
  int count = inlay_job_partition(job)->tensor_count;
  inference all = {tf, .pool = {.allocator = tf->pool.allocator}, .status = tf->api.TF_NewStatus()};
  all.shapes = INLAY_NEW(&all.pool, tf_typed_shape, count);
  all.constants = INLAY_NEW(&all.pool, tf_tensor *, count);
  if (all.shapes && all.constants) infer_all(&all, job);
  for (int i = 0; all.constants && i < count; i++)
    if (all.constants[i]) tf->api.TF_DeleteTensor(all.constants[i]);
  tf->api.TF_DeleteStatus(all.status);
  inlay_pool_free(&all.pool);
  return INLAY_OK;
}
