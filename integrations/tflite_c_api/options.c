/* An interpreter's options. */
#include "internal.h"

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCreate(void) {
  return calloc(1, sizeof(TfLiteInterpreterOptions));
}

static void add_op(TfLiteInterpreterOptions *options, TfLiteOperator op) {
  if (!op.name) return; /* It is for a builtin. */
  TfLiteOperator *ops = realloc(options->ops, (options->op_count + 1) * sizeof op);
  if (ops) options->ops = ops;
  if (ops && (op.name = strdup(op.name)))
    ops[options->op_count++] = op;
  else
    options->incomplete = true;
}

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCopy(const TfLiteInterpreterOptions *options) {
  TfLiteInterpreterOptions *copy = TfLiteInterpreterOptionsCreate();
  if (!copy || !options) return copy;
  *copy = *options;
  copy->ops = NULL;
  copy->op_count = 0;
  for (int i = 0; i < options->op_count; i++) add_op(copy, options->ops[i]);
  return copy;
}

void TfLiteInterpreterOptionsDelete(TfLiteInterpreterOptions *options) {
  if (!options) return;
  for (int i = 0; i < options->op_count; i++) free((void *)options->ops[i].name);
  free(options->ops);
  free(options);
}

void TfLiteInterpreterOptionsSetNumThreads(TfLiteInterpreterOptions *options, int32_t threads) {
  options->threads = threads;
}

void TfLiteInterpreterOptionsSetErrorReporter(TfLiteInterpreterOptions *options,
                                              tflite_report *callback, void *context) {
  options->reporter = (reporter){callback, context};
}

TfLiteStatus TfLiteInterpreterOptionsEnableCancellation(TfLiteInterpreterOptions *options,
                                                        bool enable) {
  options->can_cancel = enable;
  return kTfLiteOk;
}

/* ---- Custom ops ------------------------------------------------------------------------------ */

static TfLiteOperator operator_of(const char *name, const TfLiteRegistration *registration) {
  TfLiteOperator op = {.init = registration->init,
                       .free = registration->free,
                       .prepare = registration->prepare,
                       .invoke = registration->invoke};
  if (!op.invoke && registration->registration_external) op = *registration->registration_external;
  op.name = name;
  return op;
}

void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions *options, const char *name,
                                         const TfLiteRegistration *registration,
                                         UNUSED int32_t first_version,
                                         UNUSED int32_t last_version) {
  add_op(options, operator_of(name, registration));
}

void TfLiteInterpreterOptionsAddOperator(TfLiteInterpreterOptions *options, TfLiteOperator *op) {
  add_op(options, *op);
}

void TfLiteInterpreterOptionsAddRegistrationExternal(TfLiteInterpreterOptions *options,
                                                     TfLiteRegistrationExternal *op) {
  add_op(options, *op);
}

void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions *options, UNUSED tflite_find_builtin_operator *builtin_operator,
    tflite_find_custom_operator *custom_operator, UNUSED tflite_find_builtin *builtin,
    tflite_find_custom *custom, void *context) {
  options->find_operator = custom_operator;
  options->find_custom = custom;
  options->find_context = context;
}

void TfLiteInterpreterOptionsSetOpResolverExternal(TfLiteInterpreterOptions *options,
                                                   tflite_find_builtin_operator *builtin,
                                                   tflite_find_custom_operator *custom,
                                                   void *context) {
  TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(options, builtin, custom, NULL, NULL,
                                                            context);
}

void TfLiteInterpreterOptionsSetOpResolver(TfLiteInterpreterOptions *options,
                                           tflite_find_builtin *builtin, tflite_find_custom *custom,
                                           void *context) {
  TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(options, NULL, NULL, builtin, custom,
                                                            context);
}

TFLITE_SET_OLD_RESOLVER(V1) __attribute__((alias("TfLiteInterpreterOptionsSetOpResolver")));
TFLITE_SET_OLD_RESOLVER(V2) __attribute__((alias("TfLiteInterpreterOptionsSetOpResolver")));
TFLITE_SET_OLD_RESOLVER(V3) __attribute__((alias("TfLiteInterpreterOptionsSetOpResolver")));

bool find_custom_op(const TfLiteInterpreterOptions *options, const char *name, TfLiteOperator *op) {
  void *context = options->find_context;
  const TfLiteOperator *found =
      options->find_operator ? options->find_operator(context, name, 1) : NULL;
  const TfLiteRegistration *registration =
      !found && options->find_custom ? options->find_custom(context, name, 1) : NULL;
  if (registration) return *op = operator_of(name, registration), true;
  for (int i = options->op_count - 1; !found && i >= 0; i--)
    if (strcmp(options->ops[i].name, name) == 0) found = &options->ops[i];
  if (found) *op = found->original ? *found->original : *found;
  return found != NULL;
}

/* ---- Options that change nothing here -------------------------------------------------------- */

void TfLiteInterpreterOptionsAddBuiltinOp(UNUSED TfLiteInterpreterOptions *options,
                                          UNUSED TfLiteBuiltinOperator op,
                                          UNUSED const TfLiteRegistration *registration,
                                          UNUSED int32_t first_version,
                                          UNUSED int32_t last_version) {}

void TfLiteInterpreterOptionsSetUseNNAPI(UNUSED TfLiteInterpreterOptions *options,
                                         UNUSED bool enable) {}

void TfLiteInterpreterOptionsSetEnableDelegateFallback(UNUSED TfLiteInterpreterOptions *options,
                                                       UNUSED bool enable) {}

void TfLiteInterpreterOptionsSetTelemetryProfiler(
    UNUSED TfLiteInterpreterOptions *options,
    UNUSED struct TfLiteTelemetryProfilerStruct *profiler) {}
