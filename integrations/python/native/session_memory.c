/* Where a session's tensors are: planning and binding, without pulling memory from under a view. */
#include "session.h"

inlay_trainer *trainer_of(const session_object *self) {
  return Py_IS_TYPE(self->source, model_type) ? NULL : ((trainer_object *)self->source)->trainer;
}

static void free_session(PyObject *owner) {
  inlay_session_free(PyCapsule_GetPointer(owner, NULL));
  Py_DECREF(PyCapsule_GetContext(owner));
}

/* Returns the owner of a new session with no plan. The GIL guards the count of those that share
 * state, so it is held here and when one is freed. */
static PyObject *create(const session_object *self, inlay_session *partner,
                        const inlay_input_shape *shapes, int shape_count) {
  inlay_session_options options = self->options;
  options.plan_later = true;
  options.share_state = partner;
  options.shapes = shapes;
  options.shape_count = shape_count;
  inlay_error error;
  inlay_session *session =
      trainer_of(self)
          ? inlay_trainer_create_session(trainer_of(self), &options, &error)
          : inlay_session_create(((model_object *)self->source)->model, &options, &error);
  if (!session) return raise_error(&error);
  PyObject *owner = PyCapsule_New(session, NULL, free_session);
  if (!owner) return inlay_session_free(session), NULL;
  PyCapsule_SetContext(owner, Py_NewRef(self->source));
  return owner;
}

static const inlay_tensor *tensor_of(const inlay_session *session, int index) {
  int inputs = inlay_session_input_count(session);
  return index < inputs ? inlay_session_input(session, index)
                        : inlay_session_output(session, index - inputs);
}

static inlay_status bind_in(inlay_session *session, int index, PyObject *memory,
                            inlay_error *error) {
  /* A memoryview has its array's buffer for as long as it lives. */
  Py_buffer buffer = {0};
  int output = index - inlay_session_input_count(session);
  if (memory && PyObject_GetBuffer(memory, &buffer, output < 0 ? PyBUF_SIMPLE : PyBUF_WRITABLE) < 0)
    return INLAY_BAD_ARGUMENT;
  size_t bytes = (size_t)buffer.len;
  inlay_status status = output < 0
                            ? inlay_session_bind_input(session, index, buffer.buf, bytes, error)
                            : inlay_session_bind_output(session, output, buffer.buf, bytes, error);
  PyBuffer_Release(&buffer);
  return status;
}

/* Notes where a port now is. Writing to its old view would do nothing, so that becomes an error. */
static void settle(session_object *self, int index, PyObject *bound) {
  port *p = &self->ports[index], old = *p;
  p->tensor = tensor_of(self->session, index);
  p->home = inlay_tensor_type(p->tensor) == INLAY_STRING ? NULL : inlay_tensor_data(p->tensor);
  p->view = p->copy = NULL;
  p->bound = Py_XNewRef(bound);
  if (old.view) Py_XDECREF(PyObject_CallMethod(old.view, "setflags", "O", Py_False));
  PyErr_Clear();
  Py_XDECREF(old.view);
  Py_XDECREF(old.copy);
  Py_XDECREF(old.bound);
}

static void adopt(session_object *self, PyObject *owner) {
  self->session_owner = owner;
  self->session = PyCapsule_GetPointer(owner, NULL);
  watch_runs(&self->task, inlay_session_execution(self->session));
}

bool start_session(session_object *self, inlay_session *partner) {
  PyObject *owner = create(self, partner, NULL, 0);
  if (!owner) return false;
  adopt(self, owner);
  self->input_count = inlay_session_input_count(self->session);
  int count = self->input_count + inlay_session_output_count(self->session);
  if (!(self->ports = PyMem_Calloc((size_t)count + 1, sizeof(port)))) return PyErr_NoMemory();
  self->port_count = count;
  for (int i = 0; i < count; i++) settle(self, i, NULL);
  return true;
}

bool bind_port(session_object *self, int index, PyObject *memory) {
  if (!memory && !self->ports[index].bound) return true;
  inlay_error error;
  if (bind_in(self->session, index, memory, &error) != INLAY_OK)
    return PyErr_Occurred() ? false : raise_error(&error);
  settle(self, index, memory);
  return true;
}

static bool same_shape(const inlay_tensor *a, const inlay_tensor *b) {
  return inlay_tensor_rank(a) == inlay_tensor_rank(b) &&
         memcmp(inlay_tensor_shape(a), inlay_tensor_shape(b),
                inlay_tensor_rank(a) * sizeof(int64_t)) == 0;
}

/* Gives a port of the new session what the old one had, and returns its binding. */
static PyObject *carry_over(const session_object *self, int index) {
  const port *old = &self->ports[index];
  const inlay_tensor *tensor = tensor_of(self->session, index);
  if (!self->is_planned || !same_shape(old->tensor, tensor)) return NULL;
  if (old->bound)
    return bind_in(self->session, index, old->bound, NULL) == INLAY_OK ? old->bound : NULL;
  if (index >= self->input_count) return NULL;
  if (old->home)
    return memcpy(inlay_tensor_data(tensor), old->home, inlay_tensor_bytes(tensor)), NULL;
  for (size_t i = 0, bytes; i < inlay_tensor_count(tensor); i++) {
    const char *text = inlay_tensor_string(old->tensor, i, &bytes);
    inlay_session_set_string(self->session, index, i, text, bytes, NULL);
  }
  return NULL;
}

/* Returns the shape of every input, after these changes. */
static inlay_input_shape *wanted_shapes(const session_object *self, PyObject *changes,
                                        PyObject *scratch) {
  inlay_input_shape *all = scratch_array(scratch, self->input_count, sizeof *all);
  const inlay_input_shape *given = all ? read_input_shapes(changes, scratch) : NULL;
  if (!given) return NULL;
  for (int i = 0; i < self->input_count; i++) {
    const inlay_tensor *tensor = self->ports[i].tensor;
    all[i] = (inlay_input_shape){.index = i, .rank = inlay_tensor_rank(tensor)};
    memcpy(all[i].shape, inlay_tensor_shape(tensor), all[i].rank * sizeof(int64_t));
  }
  for (Py_ssize_t i = 0; i < PyTuple_Size(changes); i++)
    if (given[i].index >= 0 && given[i].index < self->input_count) all[given[i].index] = given[i];
  return all;
}

static size_t *wanted_rooms(const session_object *self, PyObject *changes, PyObject *scratch) {
  size_t *all = scratch_array(scratch, self->input_count, sizeof *all);
  for (int i = 0; all && i < self->input_count; i++)
    all[i] = inlay_tensor_string_room(self->ports[i].tensor);
  for (Py_ssize_t i = 0, index, room; all && i < PyTuple_Size(changes); i++) {
    if (!PyArg_ParseTuple(PyTuple_GetItem(changes, i), "nn", &index, &room)) return NULL;
    if (index >= 0 && index < self->input_count && (size_t)room > all[index])
      all[index] = (size_t)room;
  }
  return all;
}

static bool has_already(const session_object *self, const inlay_input_shape *shapes,
                        const size_t *rooms) {
  for (int i = 0; i < self->input_count; i++) {
    const inlay_tensor *tensor = self->ports[i].tensor;
    if (rooms[i] > inlay_tensor_string_room(tensor) ||
        shapes[i].rank != inlay_tensor_rank(tensor) ||
        memcmp(shapes[i].shape, inlay_tensor_shape(tensor), shapes[i].rank * sizeof(int64_t)) != 0)
      return false;
  }
  return self->is_planned;
}

static bool move_to(session_object *self, const inlay_input_shape *shapes, const size_t *rooms) {
  PyObject *owner = create(self, self->session, shapes, self->input_count);
  if (!owner) return false;
  inlay_session *session = PyCapsule_GetPointer(owner, NULL);
  inlay_error error;
  inlay_status status = INLAY_OK;
  PyThreadState *thread = PyEval_SaveThread();
  for (int i = 0; status == INLAY_OK && i < self->input_count; i++)
    if (rooms[i]) status = inlay_session_reserve_strings(session, i, rooms[i], &error);
  if (status == INLAY_OK) status = inlay_session_resize(session, NULL, 0, &error);
  PyEval_RestoreThread(thread);
  if (status != INLAY_OK) return Py_DECREF(owner), raise_error(&error);
  PyObject *old_owner = self->session_owner;
  adopt(self, owner);
  for (int i = 0; i < self->port_count; i++) settle(self, i, carry_over(self, i));
  self->is_planned = true;
  self->has_result = false;
  Py_DECREF(old_owner);
  return true;
}

bool replan(session_object *self, PyObject *shape_changes, PyObject *room_changes) {
  PyObject *scratch = PyList_New(0);
  const inlay_input_shape *shapes = scratch ? wanted_shapes(self, shape_changes, scratch) : NULL;
  const size_t *rooms = shapes ? wanted_rooms(self, room_changes, scratch) : NULL;
  bool done = rooms && (has_already(self, shapes, rooms) || move_to(self, shapes, rooms));
  Py_XDECREF(scratch);
  return done;
}

bool ensure_plan(session_object *self) {
  if (self->is_planned) return true;
  PyObject *no_changes = PyTuple_New(0);
  bool done = no_changes && replan(self, no_changes, no_changes);
  Py_XDECREF(no_changes);
  return done;
}
