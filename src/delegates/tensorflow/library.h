/* The part of TensorFlow's C API that the delegate uses, found with dlopen. */
#ifndef INLAY_DELEGATES_TENSORFLOW_LIBRARY_H
#define INLAY_DELEGATES_TENSORFLOW_LIBRARY_H

#include <inlay/inlay.h>

typedef struct tf_status tf_status;
typedef struct tf_graph tf_graph;
typedef struct tf_context tf_context;
typedef struct tf_context_options tf_context_options;
typedef struct tf_operation tf_operation;
typedef struct tf_tensor tf_tensor;
typedef struct tf_handle tf_handle;
typedef struct tf_canceller tf_canceller;

typedef struct tf_buffer {
  const void *data;
  size_t bytes;
} tf_buffer;

/* -1 stands for an unknown rank or size. */
typedef struct tf_typed_shape {
  int rank;
  int64_t *dim;
  int type;
} tf_typed_shape;

typedef struct tf_shape_list {
  int count;
  tf_typed_shape *items;
} tf_shape_list;

typedef void tf_deallocator(void *data, size_t bytes, void *argument);

enum { TF_STRING_BYTES = 24 };

/* clang-format off */
#define TF_FUNCTIONS(F) \
  F(tf_status *, TF_NewStatus, void) \
  F(void, TF_DeleteStatus, tf_status *) \
  F(int, TF_GetCode, const tf_status *) \
  F(const char *, TF_Message, const tf_status *) \
  F(tf_buffer *, TF_NewBuffer, void) \
  F(void, TF_DeleteBuffer, tf_buffer *) \
  F(tf_graph *, TF_NewGraph, void) \
  F(void, TF_DeleteGraph, tf_graph *) \
  F(void, TF_GraphGetOpDef, tf_graph *, const char *, tf_buffer *, tf_status *) \
  F(int, TF_OpIsStateful, const char *, tf_status *) \
  F(tf_tensor *, TF_NewTensor, int, const int64_t *, int, void *, size_t, tf_deallocator *, void *) \
  F(void, TF_DeleteTensor, tf_tensor *) \
  F(void *, TF_TensorData, const tf_tensor *) \
  F(int64_t, TF_TensorElementCount, const tf_tensor *) \
  F(void, TF_StringInit, void *) \
  F(void, TF_StringCopy, void *, const char *, size_t) \
  F(void, TF_StringDealloc, void *) \
  F(const char *, TF_StringGetDataPointer, const void *) \
  F(size_t, TF_StringGetSize, const void *) \
  F(void, TF_DeleteShapeAndTypeList, tf_shape_list *) \
  F(tf_context_options *, TFE_NewContextOptions, void) \
  F(void, TFE_ContextOptionsSetConfig, tf_context_options *, const void *, size_t, tf_status *) \
  F(void, TFE_DeleteContextOptions, tf_context_options *) \
  F(tf_context *, TFE_NewContext, const tf_context_options *, tf_status *) \
  F(void, TFE_DeleteContext, tf_context *) \
  F(tf_operation *, TFE_NewOp, tf_context *, const char *, tf_status *) \
  F(void, TFE_DeleteOp, tf_operation *) \
  F(void, TFE_OpSetAttrValueProto, tf_operation *, const char *, const void *, size_t, tf_status *) \
  F(void, TFE_OpAddInput, tf_operation *, tf_handle *, tf_status *) \
  F(void, TFE_Execute, tf_operation *, tf_handle **, int *, tf_status *) \
  F(void, TFE_InferShapes, tf_operation *, tf_shape_list *, tf_tensor **, void *, void *, \
    tf_shape_list **, void *, tf_status *) \
  F(tf_handle *, TFE_NewTensorHandle, const tf_tensor *, tf_status *) \
  F(void, TFE_DeleteTensorHandle, tf_handle *) \
  F(int, TFE_TensorHandleDataType, tf_handle *) \
  F(int, TFE_TensorHandleNumDims, tf_handle *, tf_status *) \
  F(int64_t, TFE_TensorHandleDim, tf_handle *, int, tf_status *) \
  F(tf_tensor *, TFE_TensorHandleResolve, tf_handle *, tf_status *) \
  F(tf_canceller *, TFE_NewCancellationManager, void) \
  F(void, TFE_DeleteCancellationManager, tf_canceller *) \
  F(void, TFE_CancellationManagerStartCancel, tf_canceller *) \
  F(void, TFE_OpSetCancellationManager, tf_operation *, tf_canceller *, tf_status *)
/* clang-format on */

typedef struct tf_library {
#define TF_POINTER(result, name, ...) result (*name)(__VA_ARGS__); /* NOLINT: these are types. */
  TF_FUNCTIONS(TF_POINTER)
#undef TF_POINTER
} tf_library;

/* `path` is the library or its folder. It is never unloaded, as TensorFlow cannot be. */
inlay_status inlay_tf_load(const char *path, tf_library *library, inlay_error *error);

#endif
