/* The types of TensorFlow Lite's C API. Programs read these structs directly, so every name, number
 * and offset is fixed. A field that inlay never uses may have a plainer type of the same size. */
#ifndef INLAY_TFLITE_TYPES_H
#define INLAY_TFLITE_TYPES_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum TfLiteStatus {
  kTfLiteOk = 0,
  kTfLiteError = 1,
  kTfLiteDelegateError = 2,
  kTfLiteUnresolvedOps = 7,
  kTfLiteCancelled = 8
} TfLiteStatus;

typedef enum TfLiteType {
  kTfLiteNoType,
  kTfLiteFloat32,
  kTfLiteInt32,
  kTfLiteUInt8,
  kTfLiteInt64,
  kTfLiteString,
  kTfLiteBool,
  kTfLiteInt16,
  kTfLiteComplex64,
  kTfLiteInt8,
  kTfLiteFloat16,
  kTfLiteFloat64,
  kTfLiteComplex128,
  kTfLiteUInt64,
  kTfLiteResource,
  kTfLiteVariant,
  kTfLiteUInt32,
  kTfLiteUInt16,
  kTfLiteInt4,
  kTfLiteBFloat16
} TfLiteType;

typedef enum TfLiteBuiltinOperator { kTfLiteBuiltinCustom = 32 } TfLiteBuiltinOperator;

/* ---- Tensors --------------------------------------------------------------------------------- */

typedef struct TfLiteIntArray {
  int size;
  int data[];
} TfLiteIntArray;

typedef struct TfLiteFloatArray {
  int size;
  float data[];
} TfLiteFloatArray;

typedef struct TfLiteQuantizationParams {
  float scale;
  int32_t zero_point;
} TfLiteQuantizationParams;

typedef struct TfLiteAffineQuantization {
  TfLiteFloatArray *scale;
  TfLiteIntArray *zero_point;
  int32_t quantized_dimension;
} TfLiteAffineQuantization;

typedef struct TfLiteQuantization {
  enum { kTfLiteNoQuantization, kTfLiteAffineQuantization } type;
  void *params;
} TfLiteQuantization;

typedef enum TfLiteAllocationType {
  kTfLiteMemNone,
  kTfLiteMmapRo,
  kTfLiteArenaRw,
  kTfLiteArenaRwPersistent,
  kTfLiteDynamic, /* The tensor owns its data, which comes from malloc(); so does the next. */
  kTfLitePersistentRo,
  kTfLiteCustom
} TfLiteAllocationType;

typedef struct TfLiteCustomAllocation {
  void *data;
  size_t bytes;
} TfLiteCustomAllocation;

enum { kTfLiteCustomAllocationFlagsSkipAlignCheck = 1, kTfLiteNullBufferHandle = -1 };

typedef struct TfLiteTensor {
  TfLiteType type;
  union {
    void *data;
    char *raw;
    float *f;
    int32_t *i32;
  } data;
  TfLiteIntArray *dims;
  TfLiteQuantizationParams params;
  TfLiteAllocationType allocation_type;
  size_t bytes;
  const void *allocation;
  const char *name;
  struct TfLiteDelegate *delegate;
  int buffer_handle;
  bool data_is_stale, is_variable;
  TfLiteQuantization quantization;
  void *sparsity;
  const TfLiteIntArray *dims_signature;
} TfLiteTensor;

/* ---- Custom ops ------------------------------------------------------------------------------ */

typedef struct TfLiteNode {
  TfLiteIntArray *inputs, *outputs, *intermediates, *temporaries;
  void *user_data, *builtin_data;
  const void *custom_initial_data;
  int custom_initial_data_size;
  struct TfLiteDelegate *delegate;
  bool might_have_side_effect;
} TfLiteNode;

typedef struct TfLiteContext TfLiteContext;
struct TfLiteContext {
  size_t tensors_size;
  TfLiteStatus (*GetExecutionPlan)(TfLiteContext *context);
  TfLiteTensor *tensors;
  void *impl_;
  TfLiteStatus (*ResizeTensor)(TfLiteContext *context, TfLiteTensor *tensor, TfLiteIntArray *dims);
  void (*ReportError)(TfLiteContext *context, const char *format, ...);
  TfLiteStatus (*AddTensors)(TfLiteContext *context, int count, int *first);
  TfLiteStatus (*GetNodeAndRegistration)(TfLiteContext *context);
  TfLiteStatus (*ReplaceNodeSubsetsWithDelegateKernels)(TfLiteContext *context);
  int recommended_num_threads;
  void *(*GetExternalContext)(TfLiteContext *context, int kind);
  void (*SetExternalContext)(TfLiteContext *context, int kind, void *external);
  bool allow_fp32_relax_to_fp16;
  void *profiler;
  void *for_microcontrollers[5];
  TfLiteStatus (*PreviewDelegatePartitioning)(TfLiteContext *context);
  void *also_for_microcontrollers[2];
  TfLiteStatus (*GetModelMetadata)(TfLiteContext *context);
  TfLiteStatus (*AcquireSubgraphContext)(TfLiteContext *context);
  TfLiteStatus (*ReleaseSubgraphContext)(TfLiteContext *context);
};

/* The older name of TfLiteOperator. */
typedef struct TfLiteOperator TfLiteRegistrationExternal;

/* Only its start. The rest differs between releases, as do the structs of _V1 to _V3. */
typedef struct TfLiteRegistration {
  void *(*init)(TfLiteContext *context, const char *options, size_t bytes);
  void (*free)(TfLiteContext *context, void *state);
  TfLiteStatus (*prepare)(TfLiteContext *context, TfLiteNode *node);
  TfLiteStatus (*invoke)(TfLiteContext *context, TfLiteNode *node);
  void *profiling_string;
  int32_t builtin_code;
  const char *custom_name;
  int version;
  TfLiteRegistrationExternal *registration_external;
} TfLiteRegistration;
typedef TfLiteRegistration TfLiteRegistration_V1, TfLiteRegistration_V2, TfLiteRegistration_V3;

/* Other names for the same structs, which programs reach only through functions. */
typedef TfLiteContext TfLiteOpaqueContext;
typedef TfLiteNode TfLiteOpaqueNode;
typedef TfLiteTensor TfLiteOpaqueTensor;

/* ---- Delegates ------------------------------------------------------------------------------- */

typedef struct TfLiteDelegate TfLiteDelegate;
struct TfLiteDelegate {
  void *data_;
  TfLiteStatus (*Prepare)(TfLiteContext *context, TfLiteDelegate *delegate);
  void *buffer_functions[3];
  int64_t flags;
  void *opaque_delegate_builder;
};

typedef struct TfLiteExternalDelegateOptions TfLiteExternalDelegateOptions;
struct TfLiteExternalDelegateOptions {
  const char *lib_path;
  int count;
  const char *keys[256], *values[256];
  TfLiteStatus (*insert)(TfLiteExternalDelegateOptions *options, const char *key,
                         const char *value);
};

#endif
