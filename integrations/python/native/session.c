/* A session's methods. Inputs that fit as they are never reach Python code. */
#include "session.h"

/* ---- Life ------------------------------------------------------------------------------------ */

/* A port whose name is empty or taken goes by its position. */
static bool name_port(session_object *self, int index) {
  bool is_output = index >= self->input_count;
  int position = is_output ? index - self->input_count : index;
  PyObject *indices = self->indices[is_output];
  PyObject *key = text_of(inlay_tensor_name(self->ports[index].tensor));
  for (int tries = 0; key && (!PyUnicode_GetLength(key) || PyDict_GetItem(indices, key)); tries++) {
    Py_DECREF(key);
    key = PyUnicode_FromFormat(tries ? "%d_%d" : "%d", position, tries);
  }
  if (!key) return false;
  PyUnicode_InternInPlace(&key);
  self->ports[index].key = key;
  PyObject *number = PyLong_FromLong(index);
  bool named = number && PyDict_SetItem(indices, key, number) == 0;
  Py_XDECREF(number);
  return named;
}

static PyObject *session_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  PyObject *source, *settings, *sharing;
  int takes_numbers;
  if (!PyArg_ParseTuple(arguments, "OOOp", &source, &settings, &sharing, &takes_numbers))
    return NULL;
  session_object *partner = sharing == Py_None ? NULL : (session_object *)sharing;
  if (!Py_IS_TYPE(source, model_type) && !Py_IS_TYPE(source, trainer_type))
    return PyErr_Format(PyExc_TypeError, "expected a model or a trainer, not %R", source);
  if (partner && !PyObject_TypeCheck(sharing, session_type))
    return PyErr_Format(PyExc_TypeError, "share_state must be a Session, not %R", sharing);
  session_object *self = new_task(type, partner ? &partner->task : NULL);
  if (!self) return NULL;
  self->source = Py_NewRef(source);
  self->settings = Py_NewRef(settings);
  self->takes_numbers = takes_numbers;
  bool made = (self->indices[0] = PyDict_New()) && (self->indices[1] = PyDict_New()) &&
              read_session_options(settings, &self->options, &self->execution) &&
              start_session(self, partner ? partner->session : NULL);
  for (int i = 0; made && i < self->port_count; i++) made = name_port(self, i);
  if (made) return &self->task.base;
  Py_DECREF(&self->task.base);
  return NULL;
}

static void session_free(session_object *self) {
  for (port *p = self->ports; p && p < self->ports + self->port_count; p++) {
    Py_XDECREF(p->key);
    Py_XDECREF(p->view);
    Py_XDECREF(p->copy);
    Py_XDECREF(p->bound);
  }
  PyMem_Free(self->ports);
  Py_XDECREF(self->indices[0]);
  Py_XDECREF(self->indices[1]);
  Py_XDECREF(self->session_owner);
  Py_XDECREF(self->settings);
  Py_XDECREF(self->source);
  free_task(&self->task);
}

/* ---- Ports ----------------------------------------------------------------------------------- */

/* Returns -1, with no exception, if no port has this name. */
static int find_port(const session_object *self, PyObject *name, bool is_output) {
  PyObject *known = PyDict_GetItem(self->indices[is_output], name);
  if (known) return (int)PyLong_AsLong(known);
  const char *text;
  if (!PyArg_Parse(name, "s", &text)) return PyErr_Clear(), -1;
  if (!is_output) return inlay_session_input_index(self->session, text);
  int position = inlay_session_output_index(self->session, text);
  return position < 0 ? -1 : self->input_count + position;
}

/* Returns -1 on failure. */
static int port_index(const session_object *self, PyObject *number) {
  long index = PyLong_AsLong(number);
  if (index >= 0 && index < self->port_count) return (int)index;
  if (!PyErr_Occurred()) PyErr_Format(PyExc_IndexError, "there is no port %ld", index);
  return -1;
}

static bool is_at_home(const port *p) { return p->home && inlay_tensor_data(p->tensor) == p->home; }

static PyObject *new_view(const session_object *self, const port *p) {
  /* Through a bound array's own buffer, so that one which is read-only stays so. */
  return p->bound ? as_array(p->tensor, Py_NewRef(p->bound))
                  : view_tensor(p->tensor, self->session_owner);
}

static PyObject *copy_port(const session_object *self, port *p) {
  if (!is_at_home(p)) return copy_tensor(p->tensor);
  if (!p->copy) {
    PyObject *view = new_view(self, p);
    p->copy = view ? PyObject_GetAttrString(view, "copy") : NULL;
    Py_XDECREF(view);
  }
  return p->copy ? PyObject_CallNoArgs(p->copy) : NULL;
}

static PyObject *view_port(const session_object *self, port *p) {
  if (!is_at_home(p)) return copy_tensor(p->tensor);
  if (!p->view) p->view = new_view(self, p);
  return Py_XNewRef(p->view);
}

static PyObject *read_port(session_object *self, PyObject *number,
                           PyObject *(*read)(const session_object *self, port *p)) {
  int index = port_index(self, number);
  if (index < 0 || !take_turn(&self->task)) return NULL;
  return end_turn(&self->task, ensure_plan(self) ? read(self, &self->ports[index]) : NULL);
}

static PyObject *session_view(session_object *self, PyObject *number) {
  return read_port(self, number, view_port);
}

static PyObject *session_copy(session_object *self, PyObject *number) {
  return read_port(self, number, copy_port);
}

static PyObject *session_describe(session_object *self, PyObject *number) {
  int index = port_index(self, number);
  if (index < 0 || !take_turn(&self->task)) return NULL;
  return end_turn(&self->task, describe_tensor(self->ports[index].tensor));
}

static PyObject *session_knows_outputs(session_object *self, PyObject *Py_UNUSED(none)) {
  if (!take_turn(&self->task)) return NULL;
  const inlay_plan_info *plan = inlay_session_describe(self->session);
  return end_turn(&self->task, PyBool_FromLong(self->has_result || (plan && !plan->is_partial)));
}

static PyObject *session_keys(session_object *self, PyObject *is_output) {
  return PyDict_Keys(self->indices[is_output == Py_True]);
}

static PyObject *session_find(session_object *self, PyObject *arguments) {
  PyObject *key;
  int is_output;
  if (!PyArg_ParseTuple(arguments, "Op", &key, &is_output)) return NULL;
  if (!PyIndex_Check(key)) return PyLong_FromLong(find_port(self, key, is_output));
  Py_ssize_t position = PyNumber_AsSsize_t(key, NULL);
  if (PyErr_Occurred()) return NULL;
  int first = is_output ? self->input_count : 0;
  int end = is_output ? self->port_count : self->input_count;
  return PyLong_FromSsize_t(position >= 0 && position < end - first ? first + position : -1);
}

/* A bound input is the caller's memory, which is never written. */
static bool store(session_object *self, int index, PyObject *value) {
  const port *p = &self->ports[index];
  return is_at_home(p) && !p->bound && copy_if_it_fits(p->tensor, value, self->takes_numbers);
}

static PyObject *session_store(session_object *self, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 2) return PyErr_Format(PyExc_TypeError, "expected a port and a value");
  int index = port_index(self, arguments[0]);
  if (index < 0 || !take_turn(&self->task)) return NULL;
  return end_turn(&self->task, PyBool_FromLong(store(self, index, arguments[1])));
}

static PyObject *session_set_strings(session_object *self, PyObject *arguments) {
  int index;
  PyObject *strings;
  if (!PyArg_ParseTuple(arguments, "iO!", &index, &PyTuple_Type, &strings) ||
      !take_turn(&self->task))
    return NULL;
  bool done = true;
  for (Py_ssize_t i = 0, bytes; done && i < PyTuple_Size(strings); i++) {
    char *text;
    inlay_error error;
    done = PyBytes_AsStringAndSize(PyTuple_GetItem(strings, i), &text, &bytes) == 0 &&
           (inlay_session_set_string(self->session, index, i, text, bytes, &error) == INLAY_OK ||
            raise_error(&error));
  }
  return end_turn(&self->task, none_if(done));
}

static PyObject *session_bind(session_object *self, PyObject *arguments) {
  PyObject *number, *array;
  if (!PyArg_ParseTuple(arguments, "OO", &number, &array)) return NULL;
  int index = port_index(self, number);
  if (index < 0) return NULL;
  PyObject *memory = array == Py_None ? NULL : PyMemoryView_FromObject(array);
  bool done = (memory || array == Py_None) && take_turn(&self->task);
  PyObject *result = done ? end_turn(&self->task, none_if(bind_port(self, index, memory))) : NULL;
  Py_XDECREF(memory);
  return result;
}

static PyObject *session_replan(session_object *self, PyObject *arguments) {
  PyObject *shapes, *rooms;
  if (!PyArg_ParseTuple(arguments, "O!O!", &PyTuple_Type, &shapes, &PyTuple_Type, &rooms) ||
      !take_turn(&self->task))
    return NULL;
  return end_turn(&self->task, none_if(replan(self, shapes, rooms)));
}

/* ---- Runs ------------------------------------------------------------------------------------ */

/* A value that needs converting or a resize goes in `*misfits`, a dict that is made on demand. */
static bool give(session_object *self, int index, PyObject *value, PyObject **misfits) {
  port *p = &self->ports[index];
  if (p->call == self->calls)
    return PyErr_Format(PyExc_TypeError, "input %R is given twice", p->key);
  p->call = self->calls;
  if (store(self, index, value)) return true;
  PyObject *number = PyLong_FromLong(index);
  bool kept = number && (*misfits || (*misfits = PyDict_New())) &&
              PyDict_SetItem(*misfits, number, value) == 0;
  Py_XDECREF(number);
  return kept;
}

static bool refuse_inputs(const session_object *self, const char *format, PyObject *name) {
  PyObject *names = PyDict_Keys(self->indices[0]);
  if (names) PyErr_Format(PyExc_TypeError, format, name, names);
  Py_XDECREF(names);
  return false;
}

static bool give_all(session_object *self, PyObject *ordered, PyObject *named, bool needs_all) {
  if (PyTuple_Size(ordered) > self->input_count)
    return PyErr_Format(PyExc_TypeError, "%zd inputs are given, but the model has %d",
                        PyTuple_Size(ordered), self->input_count);
  self->calls++;
  PyObject *misfits = NULL, *name, *value;
  bool given = true;
  for (int i = 0; given && i < PyTuple_Size(ordered); i++)
    given = give(self, i, PyTuple_GetItem(ordered, i), &misfits);
  for (Py_ssize_t at = 0; given && named && PyDict_Next(named, &at, &name, &value);) {
    int index = find_port(self, name, false);
    given = index < 0 ? refuse_inputs(self, "there is no input %R; choose from %R", name)
                      : give(self, index, value, &misfits);
  }
  for (const port *p = self->ports; given && needs_all && p < self->ports + self->input_count; p++)
    if (p->call != self->calls && !p->bound)
      given = refuse_inputs(self, "input %R is missing; a call needs all of %R", p->key);
  if (given && misfits) {
    PyObject *result = call_within_turn(&self->task, "_fit", misfits);
    given = result != NULL;
    Py_XDECREF(result);
  }
  Py_XDECREF(misfits);
  return given;
}

static bool run(session_object *self) {
  if (!ensure_plan(self)) return false;
  inlay_trainer *trainer = trainer_of(self);
  inlay_error error;
  begin_run(&self->task);
  inlay_status status = trainer ? inlay_trainer_run_session(trainer, self->session, &error)
                                : inlay_session_run(self->session, &error);
  self->has_result = status == INLAY_OK;
  return end_run(&self->task, status, &error);
}

static PyObject *copy_outputs(session_object *self) {
  PyObject *outputs = PyDict_New();
  for (int i = self->input_count; outputs && i < self->port_count; i++) {
    PyObject *array = copy_port(self, &self->ports[i]);
    if (!array || PyDict_SetItem(outputs, self->ports[i].key, array) < 0) Py_CLEAR(outputs);
    Py_XDECREF(array);
  }
  return outputs;
}

static PyObject *session_run(session_object *self, PyObject *ordered, PyObject *named) {
  if (!take_turn(&self->task)) return NULL;
  return end_turn(&self->task, none_if(give_all(self, ordered, named, false) && run(self)));
}

static PyObject *session_call(session_object *self, PyObject *ordered, PyObject *named) {
  if (!take_turn(&self->task)) return NULL;
  bool ran = give_all(self, ordered, named, true) && run(self);
  return end_turn(&self->task, ran ? copy_outputs(self) : NULL);
}

static PyObject *session_reset(session_object *self, PyObject *Py_UNUSED(none)) {
  if (!take_turn(&self->task)) return NULL;
  inlay_session_reset(self->session);
  return end_turn(&self->task, Py_NewRef(Py_None));
}

static PyObject *session_state(session_object *self, PyObject *Py_UNUSED(none)) {
  if (!take_turn(&self->task)) return NULL;
  PyObject *all = PyTuple_New(inlay_session_state_count(self->session));
  const inlay_tensor *state;
  for (int i = 0; all && (state = inlay_session_state(self->session, i)); i++)
    fill_tuple(&all, i, Py_BuildValue("NN", text_of(inlay_tensor_name(state)), copy_tensor(state)));
  return end_turn(&self->task, all);
}

/* Returns a copy of one of TensorFlow Lite's variable tensors, after storing a value that fits. */
static PyObject *session_variable_tensor(session_object *self, PyObject *arguments) {
  int index;
  PyObject *value;
  if (!PyArg_ParseTuple(arguments, "iO", &index, &value) || !take_turn(&self->task)) return NULL;
  const inlay_tensor *tensor = inlay_session_variable_tensor(self->session, index);
  bool fits = value == Py_None || copy_if_it_fits(tensor, value, false);
  return end_turn(&self->task, copy_tensor(fits ? tensor : NULL));
}

static PyObject *session_reset_variable_tensors(session_object *self, PyObject *Py_UNUSED(none)) {
  if (!take_turn(&self->task)) return NULL;
  inlay_session_reset_variable_tensors(self->session);
  return end_turn(&self->task, Py_NewRef(Py_None));
}

#define METHOD(name, function, flags, text) \
  {name, (PyCFunction)(void (*)(void))(function), flags, text}

static PyMethodDef methods[] = {
    METHOD("run", session_run, METH_VARARGS | METH_KEYWORDS,
           "Sets any inputs that are given, and computes `outputs` in place."),
    METHOD("reset", session_reset, METH_NOARGS,
           "Returns variables, recurrent state and random generators to their first values."),
    METHOD("_view", session_view, METH_O, NULL),
    METHOD("_copy", session_copy, METH_O, NULL),
    METHOD("_describe", session_describe, METH_O, NULL),
    METHOD("_knows_outputs", session_knows_outputs, METH_NOARGS, NULL),
    METHOD("_keys", session_keys, METH_O, NULL),
    METHOD("_find", session_find, METH_VARARGS, NULL),
    METHOD("_store", session_store, METH_FASTCALL, NULL),
    METHOD("_set_strings", session_set_strings, METH_VARARGS, NULL),
    METHOD("_bind", session_bind, METH_VARARGS, NULL),
    METHOD("_replan", session_replan, METH_VARARGS, NULL),
    METHOD("_variable_tensor", session_variable_tensor, METH_VARARGS, NULL),
    METHOD("_reset_variable_tensors", session_reset_variable_tensors, METH_NOARGS, NULL),
    METHOD("_state", session_state, METH_NOARGS, NULL),
    {0}};

PyType_Spec session_spec = {"inlay._native.Session", sizeof(session_object), 0,
                            Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                            (PyType_Slot[]){{Py_tp_new, session_new},
                                            {Py_tp_dealloc, session_free},
                                            {Py_tp_call, session_call},
                                            {Py_tp_methods, methods},
                                            {0}}};
