/* inlay's own kernels stand in for XNNPACK, so its delegate only carries a count of threads. Any
 * other delegate is refused when it is applied, where programs look for a failure. */
#include "internal.h"

typedef struct own_delegate {
  TfLiteDelegate base;
  const char *refused_as; /* NULL for XNNPACK's. */
  int threads;
} own_delegate;

/* Its address marks the delegates that were made here. */
static TfLiteStatus prepare(UNUSED TfLiteContext *context, UNUSED TfLiteDelegate *delegate) {
  return kTfLiteDelegateError;
}

static TfLiteDelegate *create(const char *refused_as, int threads) {
  own_delegate *own = malloc(sizeof *own);
  if (!own) return NULL;
  *own = (own_delegate){{.data_ = own, .Prepare = prepare}, refused_as, threads};
  return &own->base;
}

void TfLiteInterpreterOptionsAddDelegate(TfLiteInterpreterOptions *options,
                                         TfLiteDelegate *delegate) {
  const own_delegate *own = delegate && delegate->Prepare == prepare ? delegate->data_ : NULL;
  if (own && !own->refused_as)
    options->xnnpack_threads = own->threads;
  else
    options->refused_delegate = own        ? own->refused_as
                                : delegate ? "another library's delegate"
                                           : "a NULL delegate";
}

TfLiteStatus check_delegates(const TfLiteInterpreterOptions *options) {
  if (!options->refused_delegate) return kTfLiteOk;
  report(&options->reporter,
         "cannot apply %s: this library is inlay, which runs on the CPU and accepts only "
         "XNNPACK's; leave it out",
         options->refused_delegate);
  return kTfLiteDelegateError;
}

TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter *interpreter,
                                                      TfLiteDelegate *delegate) {
  TfLiteInterpreterOptionsAddDelegate(interpreter->options, delegate);
  TfLiteStatus status = check_delegates(interpreter->options);
  interpreter->options->refused_delegate = NULL;
  return status;
}

TfLiteDelegate TfLiteDelegateCreate(void) { return (TfLiteDelegate){0}; }

/* ---- XNNPACK --------------------------------------------------------------------------------- */

tflite_delegate_options TfLiteXNNPackDelegateOptionsDefault(void) {
  return (tflite_delegate_options){0};
}

TfLiteDelegate *TfLiteXNNPackDelegateCreate(const tflite_delegate_options *options) {
  return create(NULL, options ? options->num_threads : 0);
}

void TfLiteXNNPackDelegateDelete(TfLiteDelegate *delegate) { free(delegate); }
void *TfLiteXNNPackDelegateGetThreadPool(UNUSED TfLiteDelegate *delegate) { return NULL; }

/* The interpreters of one model share packed weights without a cache, so it is only a token. */
void *TfLiteXNNPackDelegateWeightsCacheCreate(void) { return malloc(1); }
void *TfLiteXNNPackDelegateWeightsCacheCreateWithSize(UNUSED size_t bytes) { return malloc(1); }
bool TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(void *cache) { return cache != NULL; }
bool TfLiteXNNPackDelegateWeightsCacheFinalizeHard(void *cache) { return cache != NULL; }
void TfLiteXNNPackDelegateWeightsCacheDelete(void *cache) { free(cache); }

/* ---- Those that are refused ------------------------------------------------------------------ */

tflite_delegate_options TfLiteGpuDelegateOptionsV2Default(void) {
  return (tflite_delegate_options){0};
}

TfLiteDelegate *TfLiteGpuDelegateV2Create(UNUSED const tflite_delegate_options *options) {
  return create("the GPU delegate", 0);
}

void TfLiteGpuDelegateV2Delete(TfLiteDelegate *delegate) { free(delegate); }

TfLiteStatus TfLiteExternalDelegateOptionsInsert(TfLiteExternalDelegateOptions *options,
                                                 const char *key, const char *value) {
  if ((size_t)options->count >= sizeof options->keys / sizeof *options->keys) return kTfLiteError;
  options->keys[options->count] = key;
  options->values[options->count++] = value;
  return kTfLiteOk;
}

TfLiteExternalDelegateOptions TfLiteExternalDelegateOptionsDefault(const char *path) {
  return (TfLiteExternalDelegateOptions){.lib_path = path,
                                         .insert = TfLiteExternalDelegateOptionsInsert};
}

TfLiteDelegate *TfLiteExternalDelegateCreate(UNUSED const TfLiteExternalDelegateOptions *options) {
  return create("an external delegate", 0);
}

void TfLiteExternalDelegateDelete(TfLiteDelegate *delegate) { free(delegate); }

/* ---- Buffers of a delegate's, of which there are none ---------------------------------------- */

void TfLiteSetAllowBufferHandleOutput(UNUSED const TfLiteInterpreter *interpreter,
                                      UNUSED bool allow) {}

TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter *interpreter, TfLiteTensor *tensor,
                                              UNUSED int handle, UNUSED TfLiteDelegate *delegate) {
  return report(&interpreter->options->reporter,
                "tensor '%s' cannot have a buffer handle: this library is inlay, which runs on the "
                "CPU; use a custom allocation",
                tensor ? tensor->name : "");
}

TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter *interpreter,
                                                         int index) {
  if (TfLiteInterpreterGetTensor(interpreter, index)) return kTfLiteOk;
  return report(&interpreter->options->reporter, "there is no tensor %d", index);
}

TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter *interpreter, int index,
                                              int *handle, TfLiteDelegate **delegate) {
  *handle = kTfLiteNullBufferHandle;
  *delegate = NULL;
  return TfLiteInterpreterEnsureTensorDataIsReadable(interpreter, index);
}
