/* Tensors on their way into TensorFlow and out of it. */
#include <string.h>

#include "delegates/tensorflow/delegate.h"

static void release_numbers(void *data, size_t bytes, void *context) {
  inlay_release(&((const inlay_tensorflow *)context)->pool.allocator, data, bytes);
}

static void release_strings(void *data, size_t bytes, void *context) {
  for (size_t at = 0; at < bytes; at += TF_STRING_BYTES)
    ((const inlay_tensorflow *)context)->api.TF_StringDealloc((char *)data + at);
  release_numbers(data, bytes, context);
}

/* TensorFlow cannot borrow from the arena, as a result may be its input under another name. */
tf_tensor *inlay_tf_new_tensor(const inlay_tensorflow *tf, const inlay_tensor *from) {
  const inlay_form *form = &from->form;
  bool is_text = form->type == INLAY_STRING;
  size_t bytes = is_text ? inlay_tensor_count(from) * TF_STRING_BYTES : inlay_form_bytes(form);
  char *data = inlay_allocate(&tf->pool.allocator, bytes);
  if (!data) return NULL;
  if (!is_text && bytes) memcpy(data, from->data, bytes);
  for (size_t i = 0; is_text && i < bytes / TF_STRING_BYTES; i++) {
    size_t length;
    const char *text = inlay_tensor_string(from, i, &length);
    tf->api.TF_StringInit(data + i * TF_STRING_BYTES);
    tf->api.TF_StringCopy(data + i * TF_STRING_BYTES, text, length);
  }
  return tf->api.TF_NewTensor(inlay_tf_code_of_type(form->type), form->shape.dim, form->shape.rank,
                              data, bytes, is_text ? release_strings : release_numbers, (void *)tf);
}

tf_handle *inlay_tf_new_handle(const inlay_tensorflow *tf, const inlay_tensor *from,
                               tf_status *status) {
  tf_tensor *tensor = inlay_tf_new_tensor(tf, from);
  if (!tensor) return NULL;
  tf_handle *handle = tf->api.TFE_NewTensorHandle(tensor, status);
  tf->api.TF_DeleteTensor(tensor);
  return handle;
}

/* A power of two, so that the ops that follow are seldom planned again. */
static size_t room_for_strings(const tf_library *api, tf_handle *handle, tf_status *status) {
  size_t room = 16;
  tf_tensor *tensor = api->TFE_TensorHandleResolve(handle, status);
  if (!tensor) return room;
  const char *cells = api->TF_TensorData(tensor);
  for (int64_t i = api->TF_TensorElementCount(tensor) - 1; i >= 0; i--)
    while (room < api->TF_StringGetSize(cells + i * TF_STRING_BYTES)) room *= 2;
  api->TF_DeleteTensor(tensor);
  return room;
}

void inlay_tf_keep(const inlay_tensorflow *tf, inlay_job *job, int output, tf_handle *handle,
                   tf_status *status) {
  const tf_library *api = &tf->api;
  inlay_job_keep_output(job, output, handle);
  inlay_type type = inlay_tensor_type(inlay_job_output(job, output));
  if (inlay_tf_type_of_code(api->TFE_TensorHandleDataType(handle)) != type)
    inlay_job_fail(job, NULL, INLAY_BAD_MODEL, "a result is not %s, as the file declares",
                   inlay_type_name(type));
  else if (!inlay_is_opaque(type)) {
    int rank = api->TFE_TensorHandleNumDims(handle, status);
    int64_t shape[INLAY_MAX_RANK];
    for (int axis = 0; axis < inlay_min(rank, INLAY_MAX_RANK); axis++)
      shape[axis] = api->TFE_TensorHandleDim(handle, axis, status);
    inlay_job_shape_output(job, output, rank, shape,
                           type == INLAY_STRING ? room_for_strings(api, handle, status) : 0);
  }
}

inlay_status inlay_tf_copy_out(void *context, void *handle, const inlay_tensor *to,
                               inlay_error *error) {
  const tf_library *api = &((const inlay_tensorflow *)context)->api;
  if (!inlay_tensor_count(to)) return INLAY_OK;
  tf_status *status = api->TF_NewStatus();
  tf_tensor *tensor = api->TFE_TensorHandleResolve(handle, status);
  if (!tensor) inlay_fail(error, INLAY_BAD_DATA, "%s", api->TF_Message(status));
  api->TF_DeleteStatus(status);
  if (!tensor) return INLAY_BAD_DATA;
  const char *data = api->TF_TensorData(tensor);
  if (to->form.type != INLAY_STRING) memcpy(to->data, data, inlay_tensor_bytes(to));
  for (size_t i = 0; to->form.type == INLAY_STRING && i < inlay_tensor_count(to); i++) {
    const char *cell = data + i * TF_STRING_BYTES;
    inlay_tensor_set_string(to, i, api->TF_StringGetDataPointer(cell), api->TF_StringGetSize(cell));
  }
  api->TF_DeleteTensor(tensor);
  return INLAY_OK;
}

void inlay_tf_release_handle(void *context, void *handle) {
  ((const inlay_tensorflow *)context)->api.TFE_DeleteTensorHandle(handle);
}
