/* Running a partition, op by op. Its tensors stay in TensorFlow, each until its last reader. */
#include <string.h>

#include "delegates/tensorflow/delegate.h"
#include "delegates/tensorflow/watch.h"

typedef struct slot {
  tf_handle *handle;
  bool is_constant, is_borrowed;
  int last_node;
} slot;

typedef struct prepared {
  inlay_pool pool; /* Holds this too. */
  const inlay_tensorflow *tf;
  tf_status *status;
  slot *slots; /* By the partition's numbers. */
  int slot_count;
  tf_handle **results;
} prepared;

static void let_go(const prepared *p, slot *s) {
  if (s->is_constant) return;
  if (s->handle && !s->is_borrowed) p->tf->api.TFE_DeleteTensorHandle(s->handle);
  s->handle = NULL;
}

void inlay_tf_release(void *context, void *state) {
  prepared *p = state;
  for (int i = 0; i < p->slot_count; i++) {
    p->slots[i].is_constant = false;
    let_go(p, &p->slots[i]);
  }
  ((const inlay_tensorflow *)context)->api.TF_DeleteStatus(p->status);
  inlay_pool_free(&p->pool);
}

static inlay_status out_of_memory(inlay_job *job) {
  return inlay_job_fail(job, NULL, INLAY_NO_MEMORY, "out of memory");
}

inlay_status inlay_tf_prepare(void *context, inlay_job *job) {
  const inlay_tensorflow *tf = context;
  const inlay_partition *partition = inlay_job_partition(job);
  inlay_pool pool = {.allocator = tf->pool.allocator};
  prepared *p = INLAY_NEW(&pool, prepared, 1);
  slot *slots = INLAY_NEW(&pool, slot, partition->tensor_count);
  tf_handle **results = INLAY_NEW(&pool, tf_handle *, partition->tensor_count);
  if (!p || !slots || !results) return inlay_pool_free(&pool), out_of_memory(job);
  *p = (prepared){pool, tf, tf->api.TF_NewStatus(), slots, partition->tensor_count, results};
  inlay_job_set_state(job, p);
  for (int i = 0; i < partition->input_count; i++)
    slots[i].is_constant = inlay_job_input(job, i)->data != NULL;
  for (int i = 0; i < partition->node_count; i++) {
    const inlay_node_info *node = partition->nodes[i];
    for (int j = 0; j < node->input_count; j++) slots[node->input_numbers[j]].last_node = i;
  }
  for (int i = 0; i < partition->output_count; i++)
    slots[partition->input_count + i].last_node = -1;
  return INLAY_OK;
}

/* A constant is copied in by the first run only. */
static inlay_status take_inputs(const prepared *p, inlay_job *job) {
  for (int i = 0; i < inlay_job_partition(job)->input_count; i++) {
    slot *s = &p->slots[i];
    tf_handle *kept = inlay_job_input_handle(job, i);
    s->is_borrowed = kept != NULL;
    if (!s->handle)
      s->handle = kept ? kept : inlay_tf_new_handle(p->tf, inlay_job_input(job, i), p->status);
    if (!s->handle) return out_of_memory(job);
  }
  return INLAY_OK;
}

/* None of the ops that are known to be harmless waits for anything. */
static bool may_wait(const prepared *p, const inlay_node_info *node) {
  return *p->tf->allowed_ops && p->tf->api.TF_OpIsStateful(tf_node_of(node)->op, p->status);
}

static void execute(const prepared *p, inlay_job *job, const inlay_node_info *node,
                    tf_operation *operation) {
  const tf_library *api = &p->tf->api;
  for (int i = 0; i < node->input_count; i++) {
    api->TFE_OpAddInput(operation, p->slots[node->input_numbers[i]].handle, p->status);
    if (api->TF_GetCode(p->status)) return;
  }
  int count = node->output_count;
  memset((void *)p->results, 0, count * sizeof(void *));
  if (may_wait(p, node))
    inlay_tf_execute_watched(api, job, operation, p->results, &count, p->status);
  else
    api->TFE_Execute(operation, p->results, &count, p->status);
  for (int i = 0; i < node->output_count && !api->TF_GetCode(p->status); i++)
    p->slots[node->output_numbers[i]].handle = p->results[i];
}

static inlay_status run_node(const prepared *p, inlay_job *job, int index) {
  enum { TF_EXHAUSTED = 8 };
  const tf_library *api = &p->tf->api;
  const inlay_node_info *node = inlay_job_partition(job)->nodes[index];
  if (inlay_job_should_stop(job)) return INLAY_CANCELLED;
  tf_operation *operation = inlay_tf_new_operation(p->tf, tf_node_of(node), p->status);
  if (operation) {
    execute(p, job, node, operation);
    api->TFE_DeleteOp(operation);
  }
  int code = api->TF_GetCode(p->status);
  if (code)
    return inlay_job_fail(job, node, code == TF_EXHAUSTED ? INLAY_NO_MEMORY : INLAY_BAD_DATA,
                          "%.600s", api->TF_Message(p->status));
  for (int i = 0; i < node->output_count; i++)
    if (!p->slots[node->output_numbers[i]].handle)
      return inlay_job_fail(job, node, INLAY_BAD_DATA, "it gave no output %d", i);
  for (int i = 0; i < node->input_count; i++)
    if (p->slots[node->input_numbers[i]].last_node == index)
      let_go(p, &p->slots[node->input_numbers[i]]);
  return INLAY_OK;
}

/* A stop that came during the last op is not left for the next run. */
static inlay_status run_nodes(const prepared *p, inlay_job *job) {
  const inlay_partition *partition = inlay_job_partition(job);
  INLAY_TRY(take_inputs(p, job));
  for (int i = 0; i < partition->node_count; i++) INLAY_TRY(run_node(p, job, i));
  if (inlay_job_should_stop(job)) return INLAY_CANCELLED;
  for (int i = 0; i < partition->output_count; i++) {
    slot *s = &p->slots[partition->input_count + i];
    inlay_tf_keep(p->tf, job, i, s->handle, p->status);
    s->handle = NULL;
  }
  return INLAY_OK;
}

inlay_status inlay_tf_run(void *context, inlay_job *job) {
  (void)context;
  const prepared *p = inlay_job_state(job);
  inlay_status status = run_nodes(p, job);
  for (int i = 0; i < p->slot_count; i++) let_go(p, &p->slots[i]);
  return status;
}
