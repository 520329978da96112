/* A trainer's methods. Its tensors never move, so a view has only to keep it alive. */
#include "native.h"

static bool create(trainer_object *self, PyObject *settings, PyObject *shapes, PyObject *train,
                   PyObject *scratch) {
  const inlay_model *model = ((model_object *)self->model)->model;
  inlay_session_options session;
  inlay_execution_options execution;
  inlay_train_options options;
  if (!read_session_options(settings, &session, &execution) ||
      !(session.shapes = read_input_shapes(shapes, scratch)) ||
      !read_train_options(train, model, &options, scratch))
    return false;
  session.shape_count = (int)PyTuple_Size(shapes);
  inlay_error error;
  PyThreadState *thread = PyEval_SaveThread();
  self->trainer = inlay_trainer_create(model, &session, &options, &error);
  PyEval_RestoreThread(thread);
  if (!self->trainer) return raise_error(&error);
  watch_runs(&self->task, inlay_trainer_execution(self->trainer));
  return true;
}

static PyObject *trainer_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  PyObject *model, *settings, *shapes, *train;
  if (!PyArg_ParseTuple(arguments, "O!OOO!", model_type, &model, &settings, &shapes, &PyDict_Type,
                        &train))
    return NULL;
  trainer_object *self = new_task(type, NULL);
  if (!self) return NULL;
  self->model = Py_NewRef(model);
  PyObject *scratch = PyList_New(0), *result = &self->task.base;
  if (!scratch || !create(self, settings, shapes, train, scratch)) Py_CLEAR(result);
  Py_XDECREF(scratch);
  return result;
}

static void trainer_free(trainer_object *self) {
  inlay_trainer_free(self->trainer);
  Py_XDECREF(self->model);
  free_task(&self->task);
}

static const inlay_tensor *tensor_of(const inlay_trainer *trainer, const char *kind, int index) {
  if (strcmp(kind, "input") == 0) return inlay_trainer_input(trainer, index);
  if (strcmp(kind, "output") == 0) return inlay_trainer_output(trainer, index);
  if (strcmp(kind, "label") == 0) return inlay_trainer_label(trainer, index);
  if (strcmp(kind, "example_weights") == 0) return inlay_trainer_example_weights(trainer);
  const inlay_weight *weight = inlay_trainer_weight(trainer, index);
  return !weight ? NULL : strcmp(kind, "weight") == 0 ? weight->value : weight->gradient;
}

static PyObject *trainer_tensor(trainer_object *self, PyObject *arguments) {
  const char *kind;
  int index;
  if (!PyArg_ParseTuple(arguments, "si", &kind, &index)) return NULL;
  const inlay_tensor *tensor = tensor_of(self->trainer, kind, index);
  if (!tensor) return Py_NewRef(Py_None);
  if (!take_turn(&self->task)) return NULL;
  PyObject *array = inlay_tensor_type(tensor) == INLAY_STRING
                        ? copy_tensor(tensor)
                        : view_tensor(tensor, &self->task.base);
  return end_turn(&self->task, array ? Py_BuildValue("NN", describe_tensor(tensor), array) : NULL);
}

static PyObject *trainer_is_batched(trainer_object *self, PyObject *arguments) {
  int index;
  if (!PyArg_ParseTuple(arguments, "i", &index)) return NULL;
  return PyBool_FromLong(inlay_trainer_input_is_batched(self->trainer, index));
}

static PyObject *trainer_set_string(trainer_object *self, PyObject *arguments) {
  int input;
  Py_ssize_t index, bytes;
  const char *text;
  if (!PyArg_ParseTuple(arguments, "iny#", &input, &index, &text, &bytes) ||
      !take_turn(&self->task))
    return NULL;
  inlay_error error;
  inlay_status status = inlay_trainer_set_string(self->trainer, input, index, text, bytes, &error);
  return end_turn(&self->task, none_if(status == INLAY_OK || raise_error(&error)));
}

static inlay_status perform(inlay_trainer *trainer, const char *verb, int count, const char *path,
                            inlay_error *error) {
  if (strcmp(verb, "step") == 0) return inlay_trainer_step(trainer, count, error);
  if (strcmp(verb, "validate") == 0) return inlay_trainer_validate(trainer, count, error);
  if (strcmp(verb, "forward") == 0) return inlay_trainer_forward(trainer, count, true, error);
  if (strcmp(verb, "backward") == 0) return inlay_trainer_backward(trainer, error);
  if (strcmp(verb, "apply") == 0) return inlay_trainer_apply(trainer, error);
  if (strcmp(verb, "save") == 0) return inlay_trainer_save(trainer, path, NULL, error);
  if (strcmp(verb, "load") == 0) return inlay_trainer_load(trainer, path, NULL, error);
  return inlay_trainer_export(trainer, path, error);
}

/* Returns the loss of the last forward pass. */
static PyObject *trainer_perform(trainer_object *self, PyObject *arguments) {
  const char *verb, *path = "";
  int count = 0;
  if (!PyArg_ParseTuple(arguments, "s|iy", &verb, &count, &path) || !take_turn(&self->task))
    return NULL;
  inlay_error error;
  begin_run(&self->task);
  inlay_status status = perform(self->trainer, verb, count, path, &error);
  bool done = end_run(&self->task, status, &error);
  return end_turn(&self->task, done ? PyFloat_FromDouble(inlay_trainer_loss(self->trainer)) : NULL);
}

static PyObject *trainer_figures(trainer_object *self, PyObject *Py_UNUSED(none)) {
  if (!take_turn(&self->task)) return NULL;
  const inlay_trainer *trainer = self->trainer;
  return end_turn(&self->task, Py_BuildValue("iLdd", inlay_trainer_describe(trainer)->batch_size,
                                             (long long)inlay_trainer_steps(trainer),
                                             inlay_trainer_learning_rate(trainer),
                                             (double)inlay_trainer_gradient_norm(trainer)));
}

static PyObject *trainer_set_learning_rate(trainer_object *self, PyObject *arguments) {
  double rate;
  if (!PyArg_ParseTuple(arguments, "d", &rate) || !take_turn(&self->task)) return NULL;
  inlay_error error;
  inlay_status status = inlay_trainer_set_learning_rate(self->trainer, rate, &error);
  return end_turn(&self->task, none_if(status == INLAY_OK || raise_error(&error)));
}

static PyMethodDef methods[] = {
    {"tensor", (PyCFunction)trainer_tensor, METH_VARARGS, NULL},
    {"is_batched", (PyCFunction)trainer_is_batched, METH_VARARGS, NULL},
    {"set_string", (PyCFunction)trainer_set_string, METH_VARARGS, NULL},
    {"perform", (PyCFunction)trainer_perform, METH_VARARGS, NULL},
    {"figures", (PyCFunction)trainer_figures, METH_NOARGS, NULL},
    {"set_learning_rate", (PyCFunction)trainer_set_learning_rate, METH_VARARGS, NULL},
    {0}};

PyType_Spec trainer_spec = {
    "inlay._native.Trainer", sizeof(trainer_object), 0, Py_TPFLAGS_DEFAULT,
    (PyType_Slot[]){
        {Py_tp_new, trainer_new}, {Py_tp_dealloc, trainer_free}, {Py_tp_methods, methods}, {0}}};
