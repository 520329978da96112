/* An interpreter, whose own tensors are those of the first subgraph. */
#include "internal.h"

static bool has_custom_ops(const inlay_model *model, const TfLiteInterpreterOptions *options) {
  TfLiteOperator found;
  for (int i = 0; i < inlay_model_describe(model)->subgraph_count; i++)
    for (int j = 0; j < inlay_model_subgraph(model, i)->op_count; j++) {
      const inlay_op_info *op = inlay_model_op(model, i, j);
      if (op->unsupported && find_custom_op(options, op->name, &found)) return true;
    }
  return false;
}

static TfLiteStatus set_up(TfLiteInterpreter *interpreter) {
  TfLiteInterpreterOptions *options = interpreter->options;
  const reporter *to = &options->reporter;
  if (options->incomplete) return report_no_memory(to);
  if (options->threads < -1)
    report(to, "ignored a count of %d threads; give 1 or more, or -1 for the default",
           options->threads);
  TRY(check_delegates(options));
  if (has_custom_ops(interpreter->opened, options)) {
    const inlay_delegate custom_ops = custom_op_delegate(options);
    inlay_model_options with = INLAY_MODEL_OPTIONS_INIT;
    with.delegates = (const inlay_delegate *[]){&custom_ops};
    with.delegate_count = 1;
    if (!(interpreter->opened = open_source(interpreter->model, &with, to))) return kTfLiteError;
  }
  interpreter->subgraphs = (subgraph **)calloc(
      inlay_model_describe(interpreter->opened)->subgraph_count, sizeof(subgraph *));
  if (!interpreter->subgraphs) return report_no_memory(to);
  return find_subgraph(interpreter, NULL) ? kTfLiteOk : kTfLiteError;
}

TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model,
                                           const TfLiteInterpreterOptions *options) {
  const reporter *to = options ? &options->reporter : &(reporter){0};
  if (!model) return report(to, "cannot create an interpreter: the model is NULL"), NULL;
  TfLiteInterpreter *interpreter = malloc(sizeof *interpreter);
  if (!interpreter) return report_no_memory(to), NULL;
  *interpreter = (TfLiteInterpreter){.model = (TfLiteModel *)model,
                                     .opened = model->opened,
                                     .options = TfLiteInterpreterOptionsCopy(options)};
  atomic_fetch_add(&interpreter->model->users, 1);
  if ((interpreter->options ? set_up(interpreter) : report_no_memory(to)) == kTfLiteOk)
    return interpreter;
  TfLiteInterpreterDelete(interpreter);
  return NULL;
}

TfLiteInterpreter *TfLiteInterpreterCreateWithSelectedOps(const TfLiteModel *model,
                                                          const TfLiteInterpreterOptions *options) {
  return TfLiteInterpreterCreate(model, options);
}

void TfLiteInterpreterDelete(TfLiteInterpreter *interpreter) {
  if (!interpreter) return;
  for (int i = 0; interpreter->subgraphs && inlay_model_subgraph(interpreter->opened, i); i++)
    free_subgraph(interpreter->subgraphs[i]);
  free((void *)interpreter->subgraphs);
  if (interpreter->opened != interpreter->model->opened) inlay_model_free(interpreter->opened);
  TfLiteModelDelete(interpreter->model);
  TfLiteInterpreterOptionsDelete(interpreter->options);
  free(interpreter);
}

/* ---- Finding tensors ------------------------------------------------------------------------- */

static subgraph *first(const TfLiteInterpreter *interpreter) { return interpreter->subgraphs[0]; }

static int item(const int *list, int count, int index) {
  return index >= 0 && index < count ? list[index] : -1;
}

int32_t TfLiteInterpreterGetInputTensorCount(const TfLiteInterpreter *interpreter) {
  return first(interpreter)->info->input_count;
}

int32_t TfLiteInterpreterGetOutputTensorCount(const TfLiteInterpreter *interpreter) {
  return first(interpreter)->info->output_count;
}

int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter *interpreter) {
  return first(interpreter)->variable_count;
}

const int *TfLiteInterpreterInputTensorIndices(const TfLiteInterpreter *interpreter) {
  return first(interpreter)->info->inputs;
}

const int *TfLiteInterpreterOutputTensorIndices(const TfLiteInterpreter *interpreter) {
  return first(interpreter)->info->outputs;
}

int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter *interpreter, int32_t input) {
  const inlay_subgraph_info *info = first(interpreter)->info;
  return item(info->inputs, info->input_count, input);
}

int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter *interpreter,
                                              int32_t output) {
  const inlay_subgraph_info *info = first(interpreter)->info;
  return item(info->outputs, info->output_count, output);
}

TfLiteTensor *TfLiteInterpreterGetTensor(const TfLiteInterpreter *interpreter, int index) {
  const subgraph *g = first(interpreter);
  return index >= 0 && index < g->info->tensor_count ? &g->tensors[index] : NULL;
}

TfLiteTensor *TfLiteInterpreterGetInputTensor(const TfLiteInterpreter *interpreter, int32_t input) {
  return TfLiteInterpreterGetTensor(interpreter,
                                    TfLiteInterpreterGetInputTensorIndex(interpreter, input));
}

const TfLiteTensor *TfLiteInterpreterGetOutputTensor(const TfLiteInterpreter *interpreter,
                                                     int32_t output) {
  return TfLiteInterpreterGetTensor(interpreter,
                                    TfLiteInterpreterGetOutputTensorIndex(interpreter, output));
}

TfLiteTensor *TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter *interpreter,
                                                 int32_t variable) {
  const subgraph *g = first(interpreter);
  return TfLiteInterpreterGetTensor(interpreter, item(g->variables, g->variable_count, variable));
}

/* ---- Running --------------------------------------------------------------------------------- */

TfLiteStatus TfLiteInterpreterResizeInputTensor(TfLiteInterpreter *interpreter, int32_t input,
                                                const int *dims, int32_t rank) {
  TfLiteTensor *tensor = TfLiteInterpreterGetInputTensor(interpreter, input);
  if (tensor) return resize_input(first(interpreter), tensor, dims, rank);
  return report(&interpreter->options->reporter, "cannot resize input %d; there are %d", input,
                first(interpreter)->info->input_count);
}

TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter *interpreter,
                                                           int index,
                                                           const TfLiteCustomAllocation *allocation,
                                                           int64_t flags) {
  const reporter *to = &interpreter->options->reporter;
  if (!TfLiteInterpreterGetTensor(interpreter, index))
    return report(to, "there is no tensor %d", index);
  if (!allocation || !allocation->data)
    return report(to, "the custom allocation for tensor %d is NULL", index);
  if ((uintptr_t)allocation->data % 64 && !(flags & kTfLiteCustomAllocationFlagsSkipAlignCheck))
    return report(to, "the custom allocation for tensor %d must be aligned to 64 bytes", index);
  return lend_memory(first(interpreter), index, *allocation);
}

TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter) {
  return allocate_tensors(first(interpreter));
}

TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter) {
  return invoke(first(interpreter));
}

TfLiteStatus TfLiteInterpreterCancel(const TfLiteInterpreter *interpreter) {
  if (!interpreter->options->can_cancel) return kTfLiteError;
  atomic_store(&((TfLiteInterpreter *)interpreter)->cancelled, true);
  return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter *interpreter) {
  inlay_session_reset_variable_tensors(first(interpreter)->session);
  return kTfLiteOk;
}
