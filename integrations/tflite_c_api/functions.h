/* The functions of TensorFlow Lite's C API that the library exports. TensorFlow's headers are their
 * manual, and docs/tflite-c-api.md has the differences. Include types.h first, or else those
 * headers, against which the compiler then checks each line. */
#ifndef INLAY_TFLITE_FUNCTIONS_H
#define INLAY_TFLITE_FUNCTIONS_H

typedef struct TfLiteModel TfLiteModel;
typedef struct TfLiteInterpreterOptions TfLiteInterpreterOptions;
typedef struct TfLiteInterpreter TfLiteInterpreter;
typedef struct TfLiteSignatureRunner TfLiteSignatureRunner;
typedef struct TfLiteOperator TfLiteOperator;
struct TfLiteTelemetryProfilerStruct;

/* ---- model.c --------------------------------------------------------------------------------- */

typedef void tflite_report(void *context, const char *format, va_list list);

const char *TfLiteVersion(void);
const char *TfLiteExtensionApisVersion(void);
int TfLiteSchemaVersion(void);
TfLiteModel *TfLiteModelCreate(const void *data, size_t bytes);
TfLiteModel *TfLiteModelCreateFromFile(const char *path);
TfLiteModel *TfLiteModelCreateWithErrorReporter(const void *data, size_t bytes,
                                                tflite_report *callback, void *context);
TfLiteModel *TfLiteModelCreateFromFileWithErrorReporter(const char *path, tflite_report *callback,
                                                        void *context);
void TfLiteModelDelete(TfLiteModel *model);

/* ---- options.c ------------------------------------------------------------------------------- */

typedef const TfLiteRegistration *tflite_find_builtin(void *context, TfLiteBuiltinOperator op,
                                                      int version);
typedef const TfLiteRegistration *tflite_find_custom(void *context, const char *name, int version);
typedef const TfLiteRegistrationExternal *tflite_find_builtin_operator(void *context, int op,
                                                                       int version);
typedef const TfLiteRegistrationExternal *tflite_find_custom_operator(void *context,
                                                                      const char *name,
                                                                      int version);

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCreate(void);
TfLiteInterpreterOptions *TfLiteInterpreterOptionsCopy(const TfLiteInterpreterOptions *options);
void TfLiteInterpreterOptionsDelete(TfLiteInterpreterOptions *options);
void TfLiteInterpreterOptionsSetNumThreads(TfLiteInterpreterOptions *options, int32_t threads);
void TfLiteInterpreterOptionsSetErrorReporter(TfLiteInterpreterOptions *options,
                                              tflite_report *callback, void *context);
TfLiteStatus TfLiteInterpreterOptionsEnableCancellation(TfLiteInterpreterOptions *options,
                                                        bool enable);
void TfLiteInterpreterOptionsAddDelegate(TfLiteInterpreterOptions *options,
                                         TfLiteDelegate *delegate);
void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions *options, const char *name,
                                         const TfLiteRegistration *registration,
                                         int32_t first_version, int32_t last_version);
void TfLiteInterpreterOptionsAddOperator(TfLiteInterpreterOptions *options, TfLiteOperator *op);
void TfLiteInterpreterOptionsAddRegistrationExternal(TfLiteInterpreterOptions *options,
                                                     TfLiteRegistrationExternal *op);
void TfLiteInterpreterOptionsSetOpResolver(TfLiteInterpreterOptions *options,
                                           tflite_find_builtin *builtin, tflite_find_custom *custom,
                                           void *context);
void TfLiteInterpreterOptionsSetOpResolverExternal(TfLiteInterpreterOptions *options,
                                                   tflite_find_builtin_operator *builtin,
                                                   tflite_find_custom_operator *custom,
                                                   void *context);
void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions *options, tflite_find_builtin_operator *builtin_operator,
    tflite_find_custom_operator *custom_operator, tflite_find_builtin *builtin,
    tflite_find_custom *custom, void *context);
#define TFLITE_SET_OLD_RESOLVER(V)                                                  \
  void TfLiteInterpreterOptionsSetOpResolver##V(                                    \
      TfLiteInterpreterOptions *options,                                            \
      const TfLiteRegistration_##V *(*builtin)(void *, TfLiteBuiltinOperator, int), \
      const TfLiteRegistration_##V *(*custom)(void *, const char *, int), void *context)
TFLITE_SET_OLD_RESOLVER(V1);
TFLITE_SET_OLD_RESOLVER(V2);
TFLITE_SET_OLD_RESOLVER(V3);
void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions *options,
                                          TfLiteBuiltinOperator op,
                                          const TfLiteRegistration *registration,
                                          int32_t first_version, int32_t last_version);
void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions *options, bool enable);
void TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions *options,
                                                       bool enable);
void TfLiteInterpreterOptionsSetTelemetryProfiler(TfLiteInterpreterOptions *options,
                                                  struct TfLiteTelemetryProfilerStruct *profiler);

/* ---- interpreter.c --------------------------------------------------------------------------- */

TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model,
                                           const TfLiteInterpreterOptions *options);
TfLiteInterpreter *TfLiteInterpreterCreateWithSelectedOps(const TfLiteModel *model,
                                                          const TfLiteInterpreterOptions *options);
void TfLiteInterpreterDelete(TfLiteInterpreter *interpreter);
int32_t TfLiteInterpreterGetInputTensorCount(const TfLiteInterpreter *interpreter);
int32_t TfLiteInterpreterGetOutputTensorCount(const TfLiteInterpreter *interpreter);
const int *TfLiteInterpreterInputTensorIndices(const TfLiteInterpreter *interpreter);
const int *TfLiteInterpreterOutputTensorIndices(const TfLiteInterpreter *interpreter);
int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter *interpreter, int32_t input);
int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter *interpreter, int32_t output);
TfLiteTensor *TfLiteInterpreterGetTensor(const TfLiteInterpreter *interpreter, int index);
TfLiteTensor *TfLiteInterpreterGetInputTensor(const TfLiteInterpreter *interpreter, int32_t input);
const TfLiteTensor *TfLiteInterpreterGetOutputTensor(const TfLiteInterpreter *interpreter,
                                                     int32_t output);
int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter *interpreter);
TfLiteTensor *TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter *interpreter,
                                                 int32_t variable);
TfLiteStatus TfLiteInterpreterResizeInputTensor(TfLiteInterpreter *interpreter, int32_t input,
                                                const int *dims, int32_t rank);
TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter *interpreter,
                                                           int index,
                                                           const TfLiteCustomAllocation *allocation,
                                                           int64_t flags);
TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter);
TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter);
TfLiteStatus TfLiteInterpreterCancel(const TfLiteInterpreter *interpreter);
TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter *interpreter);

/* ---- signatures.c ---------------------------------------------------------------------------- */

int32_t TfLiteInterpreterGetSignatureCount(const TfLiteInterpreter *interpreter);
const char *TfLiteInterpreterGetSignatureKey(const TfLiteInterpreter *interpreter, int32_t index);
TfLiteSignatureRunner *TfLiteInterpreterGetSignatureRunner(const TfLiteInterpreter *interpreter,
                                                           const char *key);
void TfLiteSignatureRunnerDelete(TfLiteSignatureRunner *runner);
size_t TfLiteSignatureRunnerGetInputCount(const TfLiteSignatureRunner *runner);
size_t TfLiteSignatureRunnerGetOutputCount(const TfLiteSignatureRunner *runner);
const char *TfLiteSignatureRunnerGetInputName(const TfLiteSignatureRunner *runner, int32_t index);
const char *TfLiteSignatureRunnerGetOutputName(const TfLiteSignatureRunner *runner, int32_t index);
TfLiteTensor *TfLiteSignatureRunnerGetInputTensor(TfLiteSignatureRunner *runner, const char *name);
const TfLiteTensor *TfLiteSignatureRunnerGetOutputTensor(const TfLiteSignatureRunner *runner,
                                                         const char *name);
TfLiteStatus TfLiteSignatureRunnerResizeInputTensor(TfLiteSignatureRunner *runner, const char *name,
                                                    const int *dims, int32_t rank);
TfLiteStatus TfLiteSignatureRunnerAllocateTensors(TfLiteSignatureRunner *runner);
TfLiteStatus TfLiteSignatureRunnerInvoke(TfLiteSignatureRunner *runner);
TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner *runner);

/* ---- arrays.c -------------------------------------------------------------------------------- */

size_t TfLiteIntArrayGetSizeInBytes(int size);
TfLiteIntArray *TfLiteIntArrayCreate(int size);
TfLiteIntArray *TfLiteIntArrayCopy(const TfLiteIntArray *array);
void TfLiteIntArrayFree(TfLiteIntArray *array);
int TfLiteIntArrayEqual(const TfLiteIntArray *a, const TfLiteIntArray *b);
int TfLiteIntArrayEqualsArray(const TfLiteIntArray *array, int size, const int *data);
int TfLiteFloatArrayGetSizeInBytes(int size);
TfLiteFloatArray *TfLiteFloatArrayCreate(int size);
TfLiteFloatArray *TfLiteFloatArrayCopy(const TfLiteFloatArray *array);
void TfLiteFloatArrayFree(TfLiteFloatArray *array);

/* ---- tensors.c ------------------------------------------------------------------------------- */

const char *TfLiteTypeGetName(TfLiteType type);
TfLiteType TfLiteTensorType(const TfLiteTensor *tensor);
int32_t TfLiteTensorNumDims(const TfLiteTensor *tensor);
int32_t TfLiteTensorDim(const TfLiteTensor *tensor, int32_t axis);
const TfLiteIntArray *TfLiteTensorGetDimsSignature(const TfLiteTensor *tensor);
size_t TfLiteTensorByteSize(const TfLiteTensor *tensor);
void *TfLiteTensorData(const TfLiteTensor *tensor);
const char *TfLiteTensorName(const TfLiteTensor *tensor);
TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor *tensor);
TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *data, size_t bytes);
TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *data, size_t bytes);
TfLiteStatus TfLiteTensorCopy(const TfLiteTensor *from, TfLiteTensor *to);
TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor *tensor);
TfLiteStatus TfLiteTensorResizeMaybeCopy(size_t bytes, TfLiteTensor *tensor, bool preserve);
void TfLiteTensorReset(TfLiteType type, const char *name, TfLiteIntArray *dims,
                       TfLiteQuantizationParams params, char *data, size_t bytes,
                       TfLiteAllocationType allocation_type, const void *allocation,
                       bool is_variable, TfLiteTensor *tensor);
void TfLiteTensorDataFree(TfLiteTensor *tensor);
void TfLiteQuantizationFree(TfLiteQuantization *quantization);
void TfLiteTensorFree(TfLiteTensor *tensor);

/* ---- strings.c ------------------------------------------------------------------------------- */

int TfLiteOpaqueTensorGetStringCount(const TfLiteOpaqueTensor *tensor);
TfLiteStatus TfLiteOpaqueTensorGetString(const TfLiteOpaqueTensor *tensor, int index,
                                         const char **text, int *length);
TfLiteStatus TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueTensor *tensor, const char *const *texts,
                                            int count, const int *lengths);
TfLiteStatus TfLiteOpaqueTensorWriteString(TfLiteOpaqueTensor *tensor, const char *text,
                                           int length);

/* ---- operators.c ----------------------------------------------------------------------------- */

typedef void *tflite_init(TfLiteOpaqueContext *context, const char *options, size_t bytes);
typedef void tflite_free(TfLiteOpaqueContext *context, void *state);
typedef TfLiteStatus tflite_step(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node);
typedef void *tflite_init_with_data(void *data, TfLiteOpaqueContext *context, const char *options,
                                    size_t bytes);
typedef void tflite_free_with_data(void *data, TfLiteOpaqueContext *context, void *state);
typedef TfLiteStatus tflite_step_with_data(void *data, TfLiteOpaqueContext *context,
                                           TfLiteOpaqueNode *node);

TfLiteOperator *TfLiteOperatorCreate(TfLiteBuiltinOperator code, const char *name, int version,
                                     void *data);
TfLiteRegistrationExternal *TfLiteRegistrationExternalCreate(TfLiteBuiltinOperator code,
                                                             const char *name, int version);
void *TfLiteOperatorGetUserData(const TfLiteOperator *op);
TfLiteStatus TfLiteOperatorSetInitWithData(TfLiteOperator *op, tflite_init_with_data *call);
TfLiteStatus TfLiteOperatorSetFreeWithData(TfLiteOperator *op, tflite_free_with_data *call);
TfLiteStatus TfLiteOperatorSetPrepareWithData(TfLiteOperator *op, tflite_step_with_data *call);
TfLiteStatus TfLiteOperatorSetInvokeWithData(TfLiteOperator *op, tflite_step_with_data *call);

/* These exist under both names of the type. */
#define TFLITE_OPERATOR_FUNCTIONS(X, Type)                         \
  X(void, Type, Delete, (Type * op))                               \
  X(TfLiteBuiltinOperator, Type, GetBuiltInCode, (const Type *op)) \
  X(const char *, Type, GetCustomName, (const Type *op))           \
  X(int, Type, GetVersion, (const Type *op))                       \
  X(void, Type, SetInit, (Type * op, tflite_init * call))          \
  X(void, Type, SetFree, (Type * op, tflite_free * call))          \
  X(void, Type, SetPrepare, (Type * op, tflite_step * call))       \
  X(void, Type, SetInvoke, (Type * op, tflite_step * call))        \
  X(void, Type, SetInplaceOperator, (Type * op, uint64_t inputs))
#define TFLITE_DECLARE(result, Type, name, parameters) result Type##name parameters;
TFLITE_OPERATOR_FUNCTIONS(TFLITE_DECLARE, TfLiteOperator)
TFLITE_OPERATOR_FUNCTIONS(TFLITE_DECLARE, TfLiteRegistrationExternal)

/* ---- opaque.c -------------------------------------------------------------------------------- */

TfLiteType TfLiteOpaqueTensorType(const TfLiteOpaqueTensor *tensor);
int32_t TfLiteOpaqueTensorNumDims(const TfLiteOpaqueTensor *tensor);
int32_t TfLiteOpaqueTensorDim(const TfLiteOpaqueTensor *tensor, int32_t axis);
TfLiteStatus TfLiteOpaqueTensorGetNumDimsSignature(const TfLiteOpaqueTensor *tensor, int32_t *rank);
TfLiteStatus TfLiteOpaqueTensorGetDimSignature(const TfLiteOpaqueTensor *tensor, int32_t axis,
                                               int32_t *size);
int TfLiteOpaqueTensorIsVariable(const TfLiteOpaqueTensor *tensor);
size_t TfLiteOpaqueTensorByteSize(const TfLiteOpaqueTensor *tensor);
void *TfLiteOpaqueTensorData(const TfLiteOpaqueTensor *tensor);
const char *TfLiteOpaqueTensorName(const TfLiteOpaqueTensor *tensor);
TfLiteAllocationType TfLiteOpaqueTensorGetAllocationType(const TfLiteOpaqueTensor *tensor);
void TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueTensor *tensor);
TfLiteQuantization TfLiteOpaqueTensorGetQuantization(const TfLiteOpaqueTensor *tensor);
TfLiteQuantizationParams TfLiteOpaqueTensorGetQuantizationParams(const TfLiteOpaqueTensor *tensor);
TfLiteStatus TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueTensor *tensor, const void *data,
                                              size_t bytes);
TfLiteStatus TfLiteOpaqueTensorCopyToBuffer(const TfLiteOpaqueTensor *tensor, void *data,
                                            size_t bytes);
int TfLiteOpaqueNodeNumberOfInputs(const TfLiteOpaqueNode *node);
int TfLiteOpaqueNodeNumberOfOutputs(const TfLiteOpaqueNode *node);
const TfLiteOpaqueTensor *TfLiteOpaqueNodeGetInput(const TfLiteOpaqueContext *context,
                                                   const TfLiteOpaqueNode *node, int index);
TfLiteOpaqueTensor *TfLiteOpaqueNodeGetOutput(TfLiteOpaqueContext *context,
                                              const TfLiteOpaqueNode *node, int index);
TfLiteStatus TfLiteOpaqueNodeInputs(const TfLiteOpaqueNode *node, const int **indices, int *count);
TfLiteStatus TfLiteOpaqueNodeOutputs(const TfLiteOpaqueNode *node, const int **indices, int *count);
void *TfLiteOpaqueNodeGetUserData(const TfLiteOpaqueNode *node);
TfLiteStatus TfLiteOpaqueNodeGetCustomInitialData(const TfLiteOpaqueNode *node,
                                                  const void **options, int *bytes);
TfLiteOpaqueTensor *TfLiteOpaqueContextGetOpaqueTensor(const TfLiteOpaqueContext *context,
                                                       int index);
TfLiteStatus TfLiteOpaqueContextResizeTensor(TfLiteOpaqueContext *context,
                                             TfLiteOpaqueTensor *tensor, TfLiteIntArray *dims);
void TfLiteOpaqueContextReportError(TfLiteOpaqueContext *context, const char *format, ...);
void TfLiteOpaqueContextReportErrorVa(TfLiteOpaqueContext *context, const char *format,
                                      va_list list);

/* ---- delegates.c ----------------------------------------------------------------------------- */

/* A delegate's options are returned by value, and have grown from release to release. This is the
 * start that they share, which fits in the room that any program gives. */
typedef struct tflite_delegate_options {
  int32_t num_threads; /* Of XNNPACK's. */
  int32_t unread[5];
} tflite_delegate_options;

TfLiteDelegate TfLiteDelegateCreate(void);
tflite_delegate_options TfLiteXNNPackDelegateOptionsDefault(void);
TfLiteDelegate *TfLiteXNNPackDelegateCreate(const tflite_delegate_options *options);
void TfLiteXNNPackDelegateDelete(TfLiteDelegate *delegate);
void *TfLiteXNNPackDelegateGetThreadPool(TfLiteDelegate *delegate);
void *TfLiteXNNPackDelegateWeightsCacheCreate(void);
void *TfLiteXNNPackDelegateWeightsCacheCreateWithSize(size_t bytes);
bool TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(void *cache);
bool TfLiteXNNPackDelegateWeightsCacheFinalizeHard(void *cache);
void TfLiteXNNPackDelegateWeightsCacheDelete(void *cache);
tflite_delegate_options TfLiteGpuDelegateOptionsV2Default(void);
TfLiteDelegate *TfLiteGpuDelegateV2Create(const tflite_delegate_options *options);
void TfLiteGpuDelegateV2Delete(TfLiteDelegate *delegate);
TfLiteExternalDelegateOptions TfLiteExternalDelegateOptionsDefault(const char *path);
TfLiteStatus TfLiteExternalDelegateOptionsInsert(TfLiteExternalDelegateOptions *options,
                                                 const char *key, const char *value);
TfLiteDelegate *TfLiteExternalDelegateCreate(const TfLiteExternalDelegateOptions *options);
void TfLiteExternalDelegateDelete(TfLiteDelegate *delegate);
TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter *interpreter,
                                                      TfLiteDelegate *delegate);
void TfLiteSetAllowBufferHandleOutput(const TfLiteInterpreter *interpreter, bool allow);
TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter *interpreter, TfLiteTensor *tensor,
                                              int handle, TfLiteDelegate *delegate);
TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter *interpreter, int index,
                                              int *handle, TfLiteDelegate **delegate);
TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter *interpreter, int index);

#endif
