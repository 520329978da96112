/* Writing a model as C or as a .tflite file, and a new network. */
#include "native.h"

static inlay_named_shape *read_named_shapes(PyObject *tuple, int *count, PyObject *scratch) {
  *count = (int)PyTuple_Size(tuple);
  inlay_named_shape *shapes = scratch_array(scratch, *count, sizeof *shapes);
  for (int i = 0; shapes && i < *count; i++) {
    PyObject *sizes;
    if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "sO", &shapes[i].input, &sizes) ||
        !read_shape(sizes, &shapes[i].rank, shapes[i].shape))
      return NULL;
  }
  return shapes;
}

/* Generated code, as it arrives: for each piece, its file's name, its size and its bytes. */
static bool keep_piece(void *stream, const char *file, const void *data, size_t bytes) {
  return fprintf(stream, "%s\n%zu\n", file, bytes) > 0 && fwrite(data, 1, bytes, stream) == bytes;
}

static PyObject *compile(const inlay_model *model, const inlay_compile_options *options) {
  char *pieces;
  size_t bytes;
  FILE *stream = open_memstream(&pieces, &bytes);
  if (!stream) return PyErr_NoMemory();
  inlay_error error;
  PyThreadState *thread = PyEval_SaveThread();
  inlay_status status =
      inlay_model_compile(model, options, &(inlay_writer){keep_piece, stream}, &error);
  bool whole = fclose(stream) == 0 && status != INLAY_IO_ERROR;
  PyEval_RestoreThread(thread);
  PyObject *result = !whole               ? PyErr_NoMemory()
                     : status != INLAY_OK ? raise_error(&error)
                                          : PyBytes_FromStringAndSize(pieces, (Py_ssize_t)bytes);
  free(pieces);
  return result;
}

PyObject *model_compile(model_object *self, PyObject *arguments) {
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  inlay_train_options training;
  PyObject *shapes, *train, *scratch;
  Py_ssize_t isa_bytes;
  int with_main;
  if (!PyArg_ParseTuple(arguments, "szOy#pO", &options.name, &options.signature, &shapes,
                        &options.isas, &isa_bytes, &with_main, &train) ||
      !(scratch = PyList_New(0)))
    return NULL;
  options.isa_count = (int)(isa_bytes / sizeof *options.isas);
  options.with_main = with_main;
  options.train = train == Py_None ? NULL : &training;
  options.shapes = read_named_shapes(shapes, &options.shape_count, scratch);
  bool ready = options.shapes &&
               (!options.train || read_train_options(train, self->model, &training, scratch));
  PyObject *result = ready ? compile(self->model, &options) : NULL;
  Py_DECREF(scratch);
  return result;
}

PyObject *model_convert(model_object *self, PyObject *arguments) {
  inlay_convert_options options = INLAY_CONVERT_OPTIONS_INIT;
  const char *path;
  PyObject *shapes, *scratch, *result = NULL;
  if (!PyArg_ParseTuple(arguments, "yzO", &path, &options.signature, &shapes) ||
      !(scratch = PyList_New(0)))
    return NULL;
  inlay_error error, warning;
  options.warning = &warning;
  options.shapes = read_named_shapes(shapes, &options.shape_count, scratch);
  if (options.shapes) {
    PyThreadState *thread = PyEval_SaveThread();
    inlay_status status = inlay_model_convert(self->model, &options, path, &error);
    PyEval_RestoreThread(thread);
    result = status == INLAY_OK ? text_of(warning.message) : raise_error(&error);
  }
  Py_DECREF(scratch);
  return result;
}

PyObject *write_network(PyObject *Py_UNUSED(module), PyObject *arguments) {
  inlay_network_options options = INLAY_NETWORK_OPTIONS_INIT;
  const char *path;
  Py_ssize_t width_bytes;
  unsigned long long seed;
  if (!PyArg_ParseTuple(arguments, "yy#iiK", &path, &options.widths, &width_bytes,
                        &options.activation, &options.last_activation, &seed))
    return NULL;
  options.width_count = (int)(width_bytes / sizeof *options.widths);
  options.seed = seed;
  inlay_error error;
  PyThreadState *thread = PyEval_SaveThread();
  inlay_status status = inlay_network_write(&options, path, &error);
  PyEval_RestoreThread(thread);
  return status == INLAY_OK ? Py_NewRef(Py_None) : raise_error(&error);
}
