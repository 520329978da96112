/* Tensors as NumPy arrays, and the reverse. */
#include "native.h"

/* The base of every view: some bytes, and whatever must live for them to stay valid. */
typedef struct memory {
  PyObject base;
  PyObject *owner;
  void *data;
  size_t bytes;
} memory;

static int memory_get(memory *self, Py_buffer *buffer, int flags) {
  return PyBuffer_FillInfo(buffer, &self->base, self->data, (Py_ssize_t)self->bytes, 0, flags);
}

static void memory_free(memory *self) {
  Py_XDECREF(self->owner);
  free_object(self);
}

PyType_Spec memory_spec = {
    "inlay._native.Memory", sizeof(memory), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    (PyType_Slot[]){{Py_bf_getbuffer, memory_get}, {Py_tp_dealloc, memory_free}, {0}}};

static PyObject *shape_of(const inlay_tensor *tensor, bool marks_free_axes) {
  PyObject *shape = PyTuple_New(inlay_tensor_rank(tensor));
  for (int axis = 0; shape && axis < inlay_tensor_rank(tensor); axis++) {
    bool marked = marks_free_axes && inlay_tensor_axis_is_free(tensor, axis);
    fill_tuple(&shape, axis, PyLong_FromLongLong(marked ? -1 : inlay_tensor_shape(tensor)[axis]));
  }
  return shape;
}

static PyObject *quantization_of(const inlay_quantization *q) {
  if (!q) return Py_NewRef(Py_None);
  return Py_BuildValue("y#y#i", q->scales, (Py_ssize_t)(q->count * sizeof *q->scales),
                       q->zero_points, (Py_ssize_t)(q->count * sizeof *q->zero_points), q->axis);
}

PyObject *describe_tensor(const inlay_tensor *tensor) {
  if (!tensor) return Py_NewRef(Py_None);
  return Py_BuildValue(
      "NNsNNN", text_of(inlay_tensor_name(tensor)), text_of(inlay_tensor_source_name(tensor)),
      inlay_type_name(inlay_tensor_type(tensor)), shape_of(tensor, false),
      inlay_tensor_rank_is_free(tensor) ? Py_NewRef(Py_None) : shape_of(tensor, true),
      quantization_of(inlay_tensor_quantization(tensor)));
}

PyObject *as_array(const inlay_tensor *tensor, PyObject *elements) {
  static PyObject *tensors;
  if (elements && !tensors) tensors = PyImport_ImportModule("inlay._tensors");
  PyObject *array =
      elements && tensors
          ? PyObject_CallMethod(tensors, "wrap", "OsN", elements,
                                inlay_type_name(inlay_tensor_type(tensor)), shape_of(tensor, false))
          : NULL;
  Py_XDECREF(elements);
  return array;
}

PyObject *view_tensor(const inlay_tensor *tensor, PyObject *owner) {
  memory *bytes = PyObject_New(memory, memory_type);
  if (!bytes) return NULL;
  bytes->owner = Py_NewRef(owner);
  bytes->data = inlay_tensor_data(tensor);
  bytes->bytes = inlay_tensor_bytes(tensor);
  return as_array(tensor, &bytes->base);
}

PyObject *copy_tensor(const inlay_tensor *tensor) {
  if (!inlay_tensor_data(tensor)) return Py_NewRef(Py_None);
  if (inlay_tensor_type(tensor) != INLAY_STRING)
    return as_array(tensor, PyByteArray_FromStringAndSize(inlay_tensor_data(tensor),
                                                          (Py_ssize_t)inlay_tensor_bytes(tensor)));
  PyObject *strings = PyTuple_New((Py_ssize_t)inlay_tensor_count(tensor));
  for (size_t i = 0, bytes; strings && i < inlay_tensor_count(tensor); i++) {
    const char *text = inlay_tensor_string(tensor, i, &bytes);
    fill_tuple(&strings, (Py_ssize_t)i, PyBytes_FromStringAndSize(text, (Py_ssize_t)bytes));
  }
  return as_array(tensor, strings);
}

static bool copy_number(const inlay_tensor *tensor, PyObject *value) {
  void *data = inlay_tensor_data(tensor);
  inlay_type type = inlay_tensor_type(tensor);
  if (PyFloat_CheckExact(value))
    return type == INLAY_FLOAT32 && (*(float *)data = (float)PyFloat_AsDouble(value), true);
  int overflows;
  long long number = PyLong_AsLongLongAndOverflow(value, &overflows);
  if (overflows) return false;
  if (type == INLAY_INT64) return *(int64_t *)data = number, true;
  if (type == INLAY_FLOAT32) return *(float *)data = (float)number, true;
  if (type != INLAY_INT32 || number < INT32_MIN || number > INT32_MAX) return false;
  return *(int32_t *)data = (int32_t)number, true;
}

/* As NumPy spells them in a buffer. Any other spelling only takes the slower way. */
static const char *const formats[] = {
    [INLAY_FLOAT32] = "f",    [INLAY_FLOAT16] = "e",    [INLAY_FLOAT64] = "d", [INLAY_INT8] = "b",
    [INLAY_INT16] = "h",      [INLAY_INT32] = "i",      [INLAY_INT64] = "l",   [INLAY_UINT8] = "B",
    [INLAY_UINT16] = "H",     [INLAY_UINT32] = "I",     [INLAY_UINT64] = "L",  [INLAY_BOOL] = "?",
    [INLAY_COMPLEX64] = "Zf", [INLAY_COMPLEX128] = "Zd"};

bool copy_if_it_fits(const inlay_tensor *tensor, PyObject *value, bool numbers) {
  size_t type = inlay_tensor_type(tensor);
  if (type >= sizeof formats / sizeof *formats || !formats[type]) return false;
  if (PyLong_CheckExact(value) || PyFloat_CheckExact(value))
    return numbers && inlay_tensor_count(tensor) == 1 && copy_number(tensor, value);
  Py_buffer given;
  if (!PyObject_CheckBuffer(value)) return false;
  if (PyObject_GetBuffer(value, &given, PyBUF_ND | PyBUF_FORMAT) < 0) return PyErr_Clear(), false;
  bool fits = given.format && strcmp(given.format, formats[type]) == 0 &&
              (size_t)given.len == inlay_tensor_bytes(tensor) &&
              (given.ndim == inlay_tensor_rank(tensor) || (numbers && !given.ndim));
  for (int axis = 0; fits && axis < given.ndim; axis++)
    fits = given.shape[axis] == inlay_tensor_shape(tensor)[axis];
  if (fits && given.len) memmove(inlay_tensor_data(tensor), given.buf, (size_t)given.len);
  PyBuffer_Release(&given);
  return fits;
}
