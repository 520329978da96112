/* Running a program's custom ops, as a delegate of inlay's. Each job has a context of its own,
 * whose tensors are the node's inputs, then its outputs, then those that the op adds. */
#include "internal.h"

enum { MOST_TEMPORARIES = 64, EXTERNAL_CONTEXT_KINDS = 8 };

typedef struct kernel {
  TfLiteContext context; /* First, so that callbacks can find the rest. */
  TfLiteNode node;
  TfLiteOperator op;
  bool is_initialized;
  int input_count, operand_count;
  void *external[EXTERNAL_CONTEXT_KINDS];
  TfLiteTensor tensors[];
} kernel;

/* ---- The context's functions ----------------------------------------------------------------- */

static TfLiteStatus resize(TfLiteContext *context, TfLiteTensor *tensor, TfLiteIntArray *dims) {
  return resize_tensor(tensor, dims, context->impl_);
}

static TfLiteStatus add_tensors(TfLiteContext *context, int count, int *first) {
  int present = (int)context->tensors_size;
  if (count < 0 || count > ((kernel *)context)->operand_count + MOST_TEMPORARIES - present)
    return report(context->impl_, "a custom op can add at most %d tensors", MOST_TEMPORARIES);
  if (first) *first = present;
  context->tensors_size += count;
  return kTfLiteOk;
}

static void *get_external(TfLiteContext *context, int kind) {
  return (unsigned)kind < EXTERNAL_CONTEXT_KINDS ? ((kernel *)context)->external[kind] : NULL;
}

static void set_external(TfLiteContext *context, int kind, void *external) {
  if ((unsigned)kind < EXTERNAL_CONTEXT_KINDS) ((kernel *)context)->external[kind] = external;
}

static TfLiteStatus refuse(TfLiteContext *context) {
  return report(context->impl_,
                "a custom op asked about the rest of the model, but this library is inlay, which "
                "shows it only its own node");
}

/* ---- A kernel's life ------------------------------------------------------------------------- */

static void release(UNUSED void *options, void *state) {
  kernel *k = state;
  if (!k) return;
  if (k->is_initialized && k->op.free_with_data)
    k->op.free_with_data(k->op.data, &k->context, k->node.user_data);
  else if (k->is_initialized && k->op.free)
    k->op.free(&k->context, k->node.user_data);
  for (size_t i = 0; i < k->context.tensors_size; i++) TfLiteTensorFree(&k->tensors[i]);
  TfLiteIntArrayFree(k->node.inputs);
  TfLiteIntArrayFree(k->node.outputs);
  TfLiteIntArrayFree(k->node.intermediates);
  TfLiteIntArrayFree(k->node.temporaries);
  free(k);
}

static const inlay_node_info *node_of(const inlay_job *job) {
  return inlay_job_partition(job)->nodes[0];
}

static inlay_status fail_memory(inlay_job *job) {
  return inlay_job_fail(job, NULL, INLAY_NO_MEMORY, "out of memory");
}

static bool mirror_operands(kernel *k, const inlay_job *job) {
  const inlay_node_info *node = node_of(job);
  k->node = (TfLiteNode){.inputs = TfLiteIntArrayCreate(node->input_count),
                         .outputs = TfLiteIntArrayCreate(node->output_count),
                         .intermediates = TfLiteIntArrayCreate(0),
                         .temporaries = TfLiteIntArrayCreate(0),
                         .custom_initial_data = node->custom_options,
                         .custom_initial_data_size = (int)node->custom_option_bytes};
  if (!k->node.inputs || !k->node.outputs || !k->node.intermediates || !k->node.temporaries)
    return false;
  for (int i = 0; i < node->input_count; i++) {
    k->node.inputs->data[i] = node->inputs[i] ? i : -1;
    if (!node->inputs[i]) continue;
    /* The file gives its names and scales, and the job its real shape. */
    TfLiteTensor *input = &k->tensors[i];
    const inlay_tensor *real = inlay_job_input(job, node->input_numbers[i]);
    if (!mirror_tensor(input, node->inputs[i]) || !mirror_shape(input, real)) return false;
    if (input->type != kTfLiteString) input->bytes = inlay_tensor_bytes(real);
    if (input->allocation_type == kTfLiteArenaRw && inlay_tensor_data(real)) {
      input->allocation_type = kTfLiteMmapRo;
      input->data.data = inlay_tensor_data(real);
    }
  }
  for (int i = 0; i < node->output_count; i++) {
    k->node.outputs->data[i] = node->input_count + i;
    if (!mirror_tensor(&k->tensors[node->input_count + i], node->outputs[i])) return false;
  }
  return true;
}

static inlay_status step(kernel *k, inlay_job *job, const char *name,
                         tflite_step_with_data *with_data, tflite_step *plain) {
  TfLiteStatus status = with_data ? with_data(k->op.data, &k->context, &k->node)
                        : plain   ? plain(&k->context, &k->node)
                                  : kTfLiteOk;
  if (status == kTfLiteOk) return INLAY_OK;
  return inlay_job_fail(job, NULL, INLAY_BAD_DATA, "the op's %s function failed", name);
}

/* Initializes and prepares a new kernel. Release `*made` even after a failure. */
static inlay_status start(TfLiteInterpreterOptions *options, inlay_job *job, kernel **made) {
  const inlay_node_info *node = node_of(job);
  int count = node->input_count + node->output_count;
  kernel *k = *made = calloc(1, sizeof *k + (count + MOST_TEMPORARIES) * sizeof *k->tensors);
  if (!k) return fail_memory(job);
  k->input_count = node->input_count;
  k->operand_count = count;
  k->context = (TfLiteContext){.tensors_size = count,
                               .tensors = k->tensors,
                               .impl_ = &options->reporter,
                               .ResizeTensor = resize,
                               .ReportError = TfLiteOpaqueContextReportError,
                               .AddTensors = add_tensors,
                               .recommended_num_threads = options->threads ? options->threads : -1,
                               .GetExternalContext = get_external,
                               .SetExternalContext = set_external,
                               .GetExecutionPlan = refuse,
                               .GetNodeAndRegistration = refuse,
                               .ReplaceNodeSubsetsWithDelegateKernels = refuse,
                               .PreviewDelegatePartitioning = refuse,
                               .GetModelMetadata = refuse,
                               .AcquireSubgraphContext = refuse,
                               .ReleaseSubgraphContext = refuse};
  if (!mirror_operands(k, job)) return fail_memory(job);
  if (!find_custom_op(options, node->name, &k->op) || !(k->op.invoke || k->op.invoke_with_data))
    return inlay_job_fail(job, NULL, INLAY_UNSUPPORTED, "the op has no invoke function");
  if (k->op.init_with_data)
    k->node.user_data = k->op.init_with_data(k->op.data, &k->context, node->custom_options,
                                             node->custom_option_bytes);
  else if (k->op.init)
    k->node.user_data = k->op.init(&k->context, node->custom_options, node->custom_option_bytes);
  k->is_initialized = true;
  return step(k, job, "prepare", k->op.prepare_with_data, k->op.prepare);
}

/* Tells the job an output's shape. On failure returns NULL, and the job fails. */
static const inlay_tensor *shape_output(const kernel *k, inlay_job *job, int index) {
  const TfLiteTensor *output = &k->tensors[k->input_count + index];
  inlay_input_shape shape;
  size_t longest = 0;
  if (read_shape(output, &shape, k->context.impl_) == kTfLiteOk &&
      (output->type != kTfLiteString ||
       measure_strings(output, &longest, k->context.impl_) == kTfLiteOk))
    return inlay_job_shape_output(job, index, shape.rank, shape.shape, longest);
  return inlay_job_fail(job, NULL, INLAY_BAD_SHAPE, "the op left output %d malformed", index), NULL;
}

static bool is_dynamic(const kernel *k, int output) {
  return k->tensors[k->input_count + output].allocation_type != kTfLiteArenaRw;
}

/* ---- The delegate's functions ---------------------------------------------------------------- */

static inlay_support supports(void *options, const inlay_node_info *node, inlay_error *why_not) {
  TfLiteOperator op;
  if (!node->unsupported || !find_custom_op(options, node->name, &op)) return INLAY_NOT_SUPPORTED;
  for (int i = 0; i < node->input_count; i++)
    if (inlay_tensor_is_variable(node->inputs[i])) {
      strcpy(why_not->message, "a custom op cannot take a variable tensor");
      return INLAY_NOT_SUPPORTED;
    }
  return INLAY_SUPPORTED_IN_ORDER;
}

static inlay_status shapes(void *options, inlay_job *job) {
  kernel *k;
  inlay_status status = start(options, job, &k);
  for (int i = 0; status == INLAY_OK && i < node_of(job)->output_count; i++)
    if (!is_dynamic(k, i) && !shape_output(k, job, i)) status = INLAY_BAD_SHAPE;
  release(options, k);
  return status;
}

static bool allocate_temporaries(kernel *k) {
  for (size_t i = k->operand_count; i < k->context.tensors_size; i++)
    if (k->tensors[i].allocation_type != kTfLitePersistentRo && !make_dynamic(&k->tensors[i]))
      return false;
  return true;
}

static inlay_status prepare(void *options, inlay_job *job) {
  kernel *k;
  inlay_status status = start(options, job, &k);
  if (k && status == INLAY_OK && !allocate_temporaries(k)) status = fail_memory(job);
  if (status == INLAY_OK)
    inlay_job_set_state(job, k);
  else
    release(options, k);
  return status;
}

static inlay_status copy_output(const kernel *k, inlay_job *job, int index) {
  const TfLiteTensor *output = &k->tensors[k->input_count + index];
  const inlay_tensor *to = shape_output(k, job, index);
  if (!to) return INLAY_BAD_SHAPE;
  if (output->type == kTfLiteString) {
    const char *text;
    for (int i = 0, length; TfLiteOpaqueTensorGetString(output, i, &text, &length) == kTfLiteOk;
         i++)
      inlay_tensor_set_string(to, i, text, length);
    return INLAY_OK;
  }
  if (TfLiteTensorCopyToBuffer(output, inlay_tensor_data(to), inlay_tensor_bytes(to)) == kTfLiteOk)
    return INLAY_OK;
  return inlay_job_fail(job, NULL, INLAY_BAD_SHAPE, "the op did not resize its output %d", index);
}

static inlay_status run(UNUSED void *options, inlay_job *job) {
  kernel *k = inlay_job_state(job);
  const inlay_node_info *node = node_of(job);
  for (int i = 0; i < node->input_count; i++) {
    if (!node->inputs[i]) continue;
    const inlay_tensor *input = inlay_job_input(job, node->input_numbers[i]);
    if (k->tensors[i].allocation_type != kTfLiteDynamic)
      k->tensors[i].data.data = inlay_tensor_data(input);
    else if (!mirror_elements(&k->tensors[i], input))
      return fail_memory(job);
  }
  for (int i = 0; i < node->output_count; i++) {
    if (is_dynamic(k, i)) continue;
    const inlay_tensor *output = shape_output(k, job, i);
    if (!output) return INLAY_BAD_SHAPE;
    k->tensors[k->input_count + i].data.data = inlay_tensor_data(output);
  }
  inlay_status status = step(k, job, "invoke", k->op.invoke_with_data, k->op.invoke);
  for (int i = 0; status == INLAY_OK && i < node->output_count; i++)
    if (is_dynamic(k, i)) status = copy_output(k, job, i);
  return status;
}

inlay_delegate custom_op_delegate(TfLiteInterpreterOptions *options) {
  return (inlay_delegate){.size = sizeof(inlay_delegate),
                          .name = "the program's custom ops",
                          .shapes = shapes,
                          .run = run,
                          .supports = supports,
                          .prepare = prepare,
                          .release = release,
                          .context = options,
                          .separate_nodes = true};
}
