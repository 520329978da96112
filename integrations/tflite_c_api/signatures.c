/* A signature runner is names for the tensors of a subgraph, which belongs to the interpreter. */
#include "internal.h"

typedef struct named_tensor {
  const char *name;
  TfLiteTensor *tensor;
} named_tensor;

/* In the order of the names. */
typedef struct name_list {
  named_tensor *items;
  size_t count;
} name_list;

struct TfLiteSignatureRunner {
  subgraph *graph;
  name_list inputs, outputs;
  named_tensor room[];
};

int32_t TfLiteInterpreterGetSignatureCount(const TfLiteInterpreter *interpreter) {
  return inlay_model_signature_count(interpreter->opened);
}

const char *TfLiteInterpreterGetSignatureKey(const TfLiteInterpreter *interpreter, int32_t index) {
  return inlay_model_signature_name(interpreter->opened, index);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const named_tensor *)a)->name, ((const named_tensor *)b)->name);
}

static name_list list_names(named_tensor *room, const subgraph *g, const char *const *names,
                            const int32_t *indices, int count) {
  name_list list = {room, 0};
  for (int i = 0; i < count; i++) {
    TfLiteTensor *tensor = &g->tensors[indices[i]];
    const char *name = names ? names[i] : tensor->name;
    if (name) room[list.count++] = (named_tensor){name, tensor};
  }
  qsort(room, list.count, sizeof *room, by_name);
  return list;
}

static TfLiteSignatureRunner *new_runner(TfLiteInterpreter *interpreter,
                                         const inlay_signature_info *signature) {
  subgraph *g = find_subgraph(interpreter, signature);
  if (!g) return NULL;
  const inlay_subgraph_info *info = g->info;
  TfLiteSignatureRunner *runner = malloc(
      sizeof *runner + ((size_t)info->input_count + info->output_count) * sizeof *runner->room);
  if (!runner) return report_no_memory(&interpreter->options->reporter), NULL;
  runner->graph = g;
  runner->inputs = list_names(runner->room, g, signature ? signature->input_names : NULL,
                              info->inputs, info->input_count);
  runner->outputs =
      list_names(runner->room + info->input_count, g, signature ? signature->output_names : NULL,
                 info->outputs, info->output_count);
  return runner;
}

/* No key stands for the first signature, or in a file without any for the first subgraph, whose
 * tensors then go by their own names. */
TfLiteSignatureRunner *TfLiteInterpreterGetSignatureRunner(const TfLiteInterpreter *interpreter,
                                                           const char *key) {
  const inlay_signature_info *signature;
  for (int i = 0; (signature = inlay_model_signature(interpreter->opened, i)); i++)
    if (!key || strcmp(signature->name, key) == 0) break;
  if (!signature && key) return NULL;
  return new_runner((TfLiteInterpreter *)interpreter, signature);
}

void TfLiteSignatureRunnerDelete(TfLiteSignatureRunner *runner) { free(runner); }

size_t TfLiteSignatureRunnerGetInputCount(const TfLiteSignatureRunner *runner) {
  return runner->inputs.count;
}

size_t TfLiteSignatureRunnerGetOutputCount(const TfLiteSignatureRunner *runner) {
  return runner->outputs.count;
}

static const char *name_at(name_list list, int32_t index) {
  return index >= 0 && (size_t)index < list.count ? list.items[index].name : NULL;
}

const char *TfLiteSignatureRunnerGetInputName(const TfLiteSignatureRunner *runner, int32_t index) {
  return name_at(runner->inputs, index);
}

const char *TfLiteSignatureRunnerGetOutputName(const TfLiteSignatureRunner *runner, int32_t index) {
  return name_at(runner->outputs, index);
}

static const reporter *reporter_of(const TfLiteSignatureRunner *runner) {
  return &runner->graph->interpreter->options->reporter;
}

static TfLiteTensor *find(const TfLiteSignatureRunner *runner, name_list list, const char *side,
                          const char *name) {
  const named_tensor key = {name ? name : "", NULL};
  const named_tensor *found = bsearch(&key, list.items, list.count, sizeof key, by_name);
  if (!found) report(reporter_of(runner), "the signature has no %s named '%s'", side, key.name);
  return found ? found->tensor : NULL;
}

TfLiteTensor *TfLiteSignatureRunnerGetInputTensor(TfLiteSignatureRunner *runner, const char *name) {
  return find(runner, runner->inputs, "input", name);
}

const TfLiteTensor *TfLiteSignatureRunnerGetOutputTensor(const TfLiteSignatureRunner *runner,
                                                         const char *name) {
  return find(runner, runner->outputs, "output", name);
}

/* Unlike the interpreter's, it changes only the axes that the model leaves free. */
TfLiteStatus TfLiteSignatureRunnerResizeInputTensor(TfLiteSignatureRunner *runner, const char *name,
                                                    const int *dims, int32_t rank) {
  TfLiteTensor *input = TfLiteSignatureRunnerGetInputTensor(runner, name);
  if (!input) return kTfLiteError;
  const TfLiteIntArray *declared = TfLiteTensorGetDimsSignature(input);
  if (declared->size != rank)
    return report(reporter_of(runner), "input '%s' has %d axes, not %d", name, declared->size,
                  rank);
  for (int axis = 0; dims && axis < rank; axis++)
    if (declared->data[axis] != -1 && declared->data[axis] != dims[axis])
      return report(reporter_of(runner),
                    "axis %d of input '%s' is fixed at %d, and cannot be %d; export the model with "
                    "that dimension unset",
                    axis, name, declared->data[axis], dims[axis]);
  return resize_input(runner->graph, input, dims, rank);
}

TfLiteStatus TfLiteSignatureRunnerAllocateTensors(TfLiteSignatureRunner *runner) {
  return allocate_tensors(runner->graph);
}

TfLiteStatus TfLiteSignatureRunnerInvoke(TfLiteSignatureRunner *runner) {
  return invoke(runner->graph);
}

TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner *runner) {
  return TfLiteInterpreterCancel(runner->graph->interpreter);
}
