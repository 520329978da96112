/* The module itself, and its errors. */
#include "native.h"

PyTypeObject *memory_type, *model_type, *session_type, *trainer_type;

PyObject *text_of(const char *name) {
  return name ? PyUnicode_DecodeUTF8(name, (Py_ssize_t)strlen(name), "replace")
              : Py_NewRef(Py_None);
}

PyObject *raise_error(const inlay_error *error) {
  PyObject *errors = PyImport_ImportModule("inlay._errors");
  PyObject *raised = errors ? PyObject_CallMethod(errors, "from_status", "iN", error->status,
                                                  text_of(error->message))
                            : NULL;
  if (raised) PyErr_SetObject((PyObject *)Py_TYPE(raised), raised);
  Py_XDECREF(raised);
  Py_XDECREF(errors);
  return NULL;
}

void free_object(void *object) {
  PyTypeObject *type = Py_TYPE((PyObject *)object);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
  Py_DECREF((PyObject *)type);
}

void fill_tuple(PyObject **tuple, Py_ssize_t index, PyObject *item) {
  if (!item || PyTuple_SetItem(*tuple, index, item) < 0) Py_CLEAR(*tuple);
}

static PyObject *instruction_sets(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  int count = 0;
  while (inlay_isa_name(count)) count++;
  PyObject *all = PyTuple_New(count);
  for (int isa = 0; all && isa < count; isa++) fill_tuple(&all, isa, text_of(inlay_isa_name(isa)));
  return all;
}

static PyMethodDef functions[] = {{"instruction_sets", instruction_sets, METH_NOARGS, NULL},
                                  {"write_network", write_network, METH_VARARGS, NULL},
                                  {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "inlay._native", .m_size = -1,
                                 .m_methods = functions};

static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base) {
  PyTypeObject *type = (PyTypeObject *)PyType_FromSpecWithBases(spec, (PyObject *)base);
  return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

PyMODINIT_FUNC PyInit__native(void) {
  PyObject *module = PyModule_Create(&definition);
  PyTypeObject *task_type = module ? add_type(module, &task_spec, NULL) : NULL;
  if (task_type && (memory_type = add_type(module, &memory_spec, NULL)) &&
      (model_type = add_type(module, &model_spec, NULL)) &&
      (session_type = add_type(module, &session_spec, task_type)) &&
      (trainer_type = add_type(module, &trainer_spec, task_type)) &&
      PyModule_AddIntConstant(module, "string_room", INLAY_STRING_ROOM) == 0 &&
      PyModule_AddStringConstant(module, "version", inlay_version()) == 0)
    return module;
  Py_XDECREF(module);
  return NULL;
}
