/* Opening a model, and what its file holds. */
#include "native.h"

static PyObject *model_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  PyObject *source;
  int is_path;
  if (!PyArg_ParseTuple(arguments, "Spzzzz", &source, &is_path, &options.signature, &options.tags,
                        &options.feeds, &options.fetches))
    return NULL;
  const char *data;
  Py_ssize_t bytes = PyBytes_Size(source);
  /* This refuses a path with a NUL in it. */
  if (PyBytes_AsStringAndSize(source, (char **)&data, is_path ? NULL : &bytes) < 0) return NULL;
  model_object *self = (model_object *)PyType_GenericAlloc(type, 0);
  if (!self) return NULL;
  self->source = Py_NewRef(source);
  inlay_error error;
  PyThreadState *thread = PyEval_SaveThread();
  self->model = is_path ? inlay_model_open_with(data, &options, &error)
                        : inlay_model_from_memory(data, (size_t)bytes, &options, &error);
  PyEval_RestoreThread(thread);
  if (self->model) return &self->base;
  Py_DECREF(&self->base);
  return raise_error(&error);
}

static void model_free(model_object *self) {
  inlay_model_free(self->model);
  Py_XDECREF(self->source);
  free_object(self);
}

static PyObject *indices_of(const int32_t *indices, int count) {
  PyObject *all = PyTuple_New(count);
  for (int i = 0; all && i < count; i++) fill_tuple(&all, i, PyLong_FromLong(indices[i]));
  return all;
}

static PyObject *names_of(const char *const *names, int count) {
  PyObject *all = PyTuple_New(count);
  for (int i = 0; all && i < count; i++) fill_tuple(&all, i, text_of(names[i]));
  return all;
}

static PyObject *model_signatures(model_object *self, PyObject *Py_UNUSED(none)) {
  PyObject *all = PyTuple_New(inlay_model_signature_count(self->model));
  const inlay_signature_info *info;
  for (int i = 0; all && (info = inlay_model_signature(self->model, i)); i++) {
    const inlay_subgraph_info *graph = inlay_model_subgraph(self->model, info->subgraph);
    fill_tuple(&all, i,
               Py_BuildValue("NiNN", text_of(info->name), info->subgraph,
                             names_of(info->input_names, graph->input_count),
                             names_of(info->output_names, graph->output_count)));
  }
  return all;
}

static PyObject *model_subgraphs(model_object *self, PyObject *Py_UNUSED(none)) {
  PyObject *all = PyTuple_New(inlay_model_describe(self->model)->subgraph_count);
  const inlay_subgraph_info *info;
  for (int i = 0; all && (info = inlay_model_subgraph(self->model, i)); i++)
    fill_tuple(&all, i,
               Py_BuildValue("iNN", info->tensor_count, indices_of(info->inputs, info->input_count),
                             indices_of(info->outputs, info->output_count)));
  return all;
}

static PyObject *model_ops(model_object *self, PyObject *arguments) {
  int subgraph;
  if (!PyArg_ParseTuple(arguments, "i", &subgraph)) return NULL;
  const inlay_subgraph_info *graph = inlay_model_subgraph(self->model, subgraph);
  PyObject *all = PyTuple_New(graph ? graph->op_count : 0);
  const inlay_op_info *op;
  for (int i = 0; all && (op = inlay_model_op(self->model, subgraph, i)); i++)
    fill_tuple(&all, i,
               Py_BuildValue("NNN", text_of(op->name), indices_of(op->inputs, op->input_count),
                             indices_of(op->outputs, op->output_count)));
  return all;
}

static PyObject *model_tensor(model_object *self, PyObject *arguments) {
  int subgraph, index;
  if (!PyArg_ParseTuple(arguments, "ii", &subgraph, &index)) return NULL;
  return describe_tensor(inlay_model_tensor(self->model, subgraph, index));
}

static PyObject *model_constant(model_object *self, PyObject *arguments) {
  int subgraph, index;
  if (!PyArg_ParseTuple(arguments, "ii", &subgraph, &index)) return NULL;
  return copy_tensor(inlay_model_tensor(self->model, subgraph, index));
}

static PyMethodDef methods[] = {{"signatures", (PyCFunction)model_signatures, METH_NOARGS, NULL},
                                {"subgraphs", (PyCFunction)model_subgraphs, METH_NOARGS, NULL},
                                {"ops", (PyCFunction)model_ops, METH_VARARGS, NULL},
                                {"tensor", (PyCFunction)model_tensor, METH_VARARGS, NULL},
                                {"constant", (PyCFunction)model_constant, METH_VARARGS, NULL},
                                {"compile", (PyCFunction)model_compile, METH_VARARGS, NULL},
                                {"convert", (PyCFunction)model_convert, METH_VARARGS, NULL},
                                {0}};

PyType_Spec model_spec = {
    "inlay._native.Model", sizeof(model_object), 0, Py_TPFLAGS_DEFAULT,
    (PyType_Slot[]){
        {Py_tp_new, model_new}, {Py_tp_dealloc, model_free}, {Py_tp_methods, methods}, {0}}};
