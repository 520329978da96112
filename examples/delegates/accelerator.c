/* A delegate for a device with memory of its own, which malloc stands in for. It takes three
 * elementwise ops, and its results stay on the device until inlay needs them:
 * accelerator chain.tflite */
#include <inlay/delegate.h>
#include <inlay/inspect.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct device {
  atomic_int uploads, downloads; /* Sessions may run at once. */
} device;

typedef float function(float x);

static float negate(float x) { return -x; }

static function *function_of(const inlay_node_info *node) {
  if (strcmp(node->name, "NEG") == 0) return negate;
  if (strcmp(node->name, "ABS") == 0) return fabsf;
  return strcmp(node->name, "SQRT") == 0 ? sqrtf : NULL;
}

static inlay_support supports(void *context, const inlay_node_info *node, inlay_error *why_not) {
  (void)context, (void)why_not;
  bool fits = function_of(node) && node->input_count == 1 && node->output_count == 1 &&
              inlay_tensor_type(node->inputs[0]) == INLAY_FLOAT32 &&
              inlay_tensor_type(node->outputs[0]) == INLAY_FLOAT32;
  return fits ? INLAY_SUPPORTED : INLAY_NOT_SUPPORTED;
}

/* The input of the partition that one of its tensors comes from, and has the shape of. */
static const inlay_tensor *source_of(const inlay_job *job, int tensor) {
  const inlay_partition *partition = inlay_job_partition(job);
  for (int i = partition->node_count - 1; i >= 0; i--)
    if (partition->nodes[i]->output_numbers[0] == tensor)
      tensor = partition->nodes[i]->input_numbers[0];
  return inlay_job_input(job, tensor);
}

static inlay_status shapes(void *context, inlay_job *job) {
  (void)context;
  const inlay_partition *partition = inlay_job_partition(job);
  for (int i = 0; i < partition->output_count; i++) {
    const inlay_tensor *like = source_of(job, partition->input_count + i);
    inlay_job_shape_output(job, i, inlay_tensor_rank(like), inlay_tensor_shape(like), 0);
  }
  return INLAY_OK;
}

/* The job's state is a buffer's address for each tensor. */
static inlay_status prepare(void *context, inlay_job *job) {
  (void)context;
  inlay_job_set_state(job, calloc(inlay_job_partition(job)->tensor_count, sizeof(float *)));
  return inlay_job_state(job) ? INLAY_OK : inlay_job_fail(job, NULL, INLAY_NO_MEMORY, "no memory");
}

static void release(void *context, void *memory) {
  (void)context;
  free(memory);
}

static inlay_status run(void *context, inlay_job *job) {
  const inlay_partition *partition = inlay_job_partition(job);
  float **buffers = (float **)inlay_job_state(job);
  bool fits = true;
  for (int i = 0; i < partition->tensor_count; i++) {
    const inlay_tensor *source = source_of(job, i);
    buffers[i] = inlay_job_input_handle(job, i);
    if (buffers[i]) continue;
    buffers[i] = calloc(inlay_tensor_count(source) + 1, sizeof(float));
    fits &= buffers[i] != NULL;
    if (!buffers[i] || i >= partition->input_count) continue;
    memcpy(buffers[i], inlay_tensor_data(source), inlay_tensor_bytes(source));
    ((device *)context)->uploads++;
  }
  for (int i = 0; fits && i < partition->node_count; i++) {
    const inlay_node_info *node = partition->nodes[i];
    function *apply = function_of(node);
    size_t count = inlay_tensor_count(source_of(job, node->input_numbers[0]));
    for (size_t j = 0; j < count; j++)
      buffers[node->output_numbers[0]][j] = apply(buffers[node->input_numbers[0]][j]);
  }
  for (int i = 0; i < partition->tensor_count; i++) {
    if (fits && inlay_job_output(job, i - partition->input_count))
      inlay_job_keep_output(job, i - partition->input_count, buffers[i]);
    else if (!inlay_job_input_handle(job, i))
      free(buffers[i]);
  }
  return fits ? INLAY_OK : inlay_job_fail(job, NULL, INLAY_NO_MEMORY, "the device is full");
}

static inlay_status copy_out(void *context, void *handle, const inlay_tensor *to,
                             inlay_error *error) {
  (void)error;
  memcpy(inlay_tensor_data(to), handle, inlay_tensor_bytes(to));
  ((device *)context)->downloads++;
  return INLAY_OK;
}

int main(int argc, char **argv) {
  if (argc != 2) return fputs("usage: accelerator MODEL\n", stderr), 2;
  device toy = {0};
  inlay_delegate delegate = INLAY_DELEGATE_INIT;
  delegate.name = "toy";
  delegate.context = &toy;
  delegate.supports = supports;
  delegate.shapes = shapes;
  delegate.prepare = prepare;
  delegate.run = run;
  delegate.copy_out = copy_out;
  delegate.release = delegate.release_handle = release;
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.delegates = (const inlay_delegate *[]){&delegate};
  options.delegate_count = 1;

  inlay_error error;
  inlay_model *model = inlay_model_open_with(argv[1], &options, &error);
  for (int i = 0; inlay_model_op(model, 0, i); i++) {
    const inlay_op_info *op = inlay_model_op(model, 0, i);
    printf("%s: %s\n", op->name, op->delegate ? op->delegate : "inlay");
  }
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  const inlay_tensor *x = inlay_session_input(session, 0), *y = inlay_session_output(session, 0);
  for (size_t i = 0; inlay_tensor_type(x) == INLAY_FLOAT32 && i < inlay_tensor_count(x); i++)
    ((float *)inlay_tensor_data(x))[i] = (float)i;
  bool ran = session && inlay_session_run(session, &error) == INLAY_OK;
  if (!ran) fprintf(stderr, "%s\n", error.message);
  for (size_t i = 0; ran && inlay_tensor_type(y) == INLAY_FLOAT32 && i < inlay_tensor_count(y); i++)
    printf("%g\n", ((const float *)inlay_tensor_data(y))[i]);
  if (ran) printf("%d uploads, %d downloads\n", toy.uploads, toy.downloads);
  inlay_session_free(session);
  inlay_model_free(model);
  return !ran;
}
