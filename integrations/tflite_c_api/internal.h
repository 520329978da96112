/* What the library's files share. It uses only inlay's public headers. Memory comes from malloc(),
 * because programs free and replace parts of a TfLiteTensor themselves. */
#ifndef INLAY_TFLITE_INTERNAL_H
#define INLAY_TFLITE_INTERNAL_H

#include <inlay/delegate.h>
#include <inlay/execution.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "types.h"

/* It needs the types. */
#include "functions.h"

#define UNUSED __attribute__((unused))

#define TRY(call)                             \
  do {                                        \
    TfLiteStatus status_ = (call);            \
    if (status_ != kTfLiteOk) return status_; \
  } while (0)

/* ---- report.c -------------------------------------------------------------------------------- */

typedef struct reporter {
  tflite_report *report; /* NULL prints to standard error. */
  void *context;
} reporter;

void report_list(const reporter *to, const char *format, va_list list);

/* Each reports a failure, and returns its status. */
__attribute__((format(printf, 2, 3))) TfLiteStatus report(const reporter *to, const char *format,
                                                          ...);
TfLiteStatus report_error(const reporter *to, const inlay_error *error);
TfLiteStatus report_no_memory(const reporter *to);

/* ---- model.c --------------------------------------------------------------------------------- */

struct TfLiteModel {
  atomic_int users; /* The program, and each interpreter. */
  inlay_model *opened;
  char *path; /* NULL if it came from `data`. */
  const void *data;
  size_t bytes;
};

/* Opens the model's file or bytes. Reports a failure and returns NULL. */
inlay_model *open_source(const TfLiteModel *model, const inlay_model_options *options,
                         const reporter *to);

/* ---- options.c and operators.c --------------------------------------------------------------- */

struct TfLiteOperator {
  TfLiteBuiltinOperator code;
  const char *name;
  int version;
  tflite_init *init;
  tflite_free *free;
  tflite_step *prepare, *invoke;
  void *data;
  tflite_init_with_data *init_with_data;
  tflite_free_with_data *free_with_data;
  tflite_step_with_data *prepare_with_data, *invoke_with_data;
  const TfLiteOperator
      *original; /* The program's, which may get its functions after it is added. */
};

struct TfLiteInterpreterOptions {
  reporter reporter;
  int threads, xnnpack_threads;
  bool can_cancel;
  bool incomplete;              /* Memory ran out in a function that cannot say so. */
  const char *refused_delegate; /* What to call it. */
  TfLiteOperator *ops;          /* Each owns its name. */
  int op_count;
  tflite_find_custom *find_custom;
  tflite_find_custom_operator *find_operator;
  void *find_context;
};

/* The program's code for a custom op, if it has given any. */
bool find_custom_op(const TfLiteInterpreterOptions *options, const char *name, TfLiteOperator *op);

/* ---- delegates.c ----------------------------------------------------------------------------- */

/* Reports a delegate in `options` that inlay cannot stand in for. */
TfLiteStatus check_delegates(const TfLiteInterpreterOptions *options);

/* ---- custom_ops.c ---------------------------------------------------------------------------- */

/* Runs the ops that inlay lacks and the program has code for. It borrows `options`. */
inlay_delegate custom_op_delegate(TfLiteInterpreterOptions *options);

/* ---- mirror.c and strings.c: inlay's tensors as TensorFlow Lite's -----------------------------
 */

/* Those that return bool are false if memory runs out. */

/* Fills in a new tensor, with data only if it is a constant. Release with TfLiteTensorFree(). */
bool mirror_tensor(TfLiteTensor *tensor, const inlay_tensor *source);

bool mirror_shape(TfLiteTensor *tensor, const inlay_tensor *source);

/* Makes the tensor dynamic, with data of its own for its present size. */
bool make_dynamic(TfLiteTensor *tensor);

/* Gives a dynamic tensor the shape and a copy of the elements. */
bool mirror_elements(TfLiteTensor *tensor, const inlay_tensor *source);
bool mirror_strings(TfLiteTensor *tensor, const inlay_tensor *source);

/* Takes `dims`. If the tensor is dynamic its data follows, and if it is in the arena it has none.
 */
TfLiteStatus resize_tensor(TfLiteTensor *tensor, TfLiteIntArray *dims, const reporter *to);

TfLiteStatus read_shape(const TfLiteTensor *tensor, inlay_input_shape *shape, const reporter *to);

/* Checks that the tensor holds a well-formed string for each element, and finds the longest. */
TfLiteStatus measure_strings(const TfLiteTensor *tensor, size_t *longest, const reporter *to);

/* ---- subgraph.c ------------------------------------------------------------------------------ */

typedef struct subgraph {
  TfLiteInterpreter *interpreter;
  const inlay_subgraph_info *info;
  const char *signature;
  TfLiteTensor *tensors;
  struct slot *slots;        /* For each tensor. */
  inlay_input_shape *shapes; /* Room for the inputs'. */
  int *variables, variable_count;
  bool takes_strings;
  inlay_session *session; /* NULL until tensors are first allocated. */
  bool is_ready;          /* Tensors have been allocated since the last change. */
} subgraph;

struct TfLiteInterpreter {
  TfLiteModel *model;
  inlay_model *opened; /* The model's, or the interpreter's own if it has custom ops. */
  TfLiteInterpreterOptions *options;
  subgraph **subgraphs;         /* Each is made when it is first asked for. */
  inlay_session *first_session; /* The others share its variables. */
  atomic_bool cancelled;
};

/* Reports a failure and returns NULL. NULL `signature` is for the first subgraph. */
subgraph *find_subgraph(TfLiteInterpreter *interpreter, const inlay_signature_info *signature);
void free_subgraph(subgraph *g);

TfLiteStatus resize_input(subgraph *g, TfLiteTensor *input, const int *dims, int rank);
TfLiteStatus lend_memory(subgraph *g, int index, TfLiteCustomAllocation allocation);
TfLiteStatus allocate_tensors(subgraph *g);
TfLiteStatus invoke(subgraph *g);

#endif
