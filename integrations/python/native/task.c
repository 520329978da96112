/* Turns between threads, and runs without the GIL that a signal, a timeout or cancel() can stop. */
#include "native.h"

#define SECONDS_BETWEEN_LOOKS 0.05

static _Thread_local bool has_turn;

static void free_mutex(PyObject *owner) {
  pthread_mutex_t *mutex = PyCapsule_GetPointer(owner, NULL);
  pthread_mutex_destroy(mutex);
  PyMem_Free(mutex);
}

static PyObject *new_mutex(void) {
  pthread_mutex_t *mutex = PyMem_Malloc(sizeof(pthread_mutex_t));
  if (!mutex) return PyErr_NoMemory();
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(mutex, &kind);
  pthread_mutexattr_destroy(&kind);
  PyObject *owner = PyCapsule_New(mutex, NULL, free_mutex);
  if (!owner) PyMem_Free(mutex);
  return owner;
}

void *new_task(PyTypeObject *type, const task *partner) {
  task *self = (task *)PyType_GenericAlloc(type, 0);
  if (!self) return NULL;
  self->timeout = INFINITY;
  self->mutex_owner = partner ? Py_NewRef(partner->mutex_owner) : new_mutex();
  if (!self->mutex_owner) return Py_DECREF(&self->base), NULL;
  self->mutex = PyCapsule_GetPointer(self->mutex_owner, NULL);
  return self;
}

void free_task(task *self) {
  Py_XDECREF(self->mutex_owner);
  free_object(self);
}

bool take_turn(task *self) {
  if (has_turn) {
    PyErr_SetString(PyExc_RuntimeError,
                    "a signal handler or a finalizer that interrupts inlay can only cancel(); use "
                    "the session or trainer after the interrupted call has returned");
    return false;
  }
  for (int busy = pthread_mutex_trylock(self->mutex); busy;) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(SECONDS_BETWEEN_LOOKS * 1e9);
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    PyThreadState *thread = PyEval_SaveThread();
    busy = pthread_mutex_timedlock(self->mutex, &until);
    PyEval_RestoreThread(thread);
    if (busy && PyErr_CheckSignals() < 0) return false;
  }
  return has_turn = true;
}

PyObject *end_turn(task *self, PyObject *result) {
  has_turn = false;
  pthread_mutex_unlock(self->mutex);
  return result;
}

PyObject *call_within_turn(task *self, const char *method, PyObject *argument) {
  has_turn = false;
  PyObject *result = PyObject_CallMethod(&self->base, method, "(O)", argument);
  has_turn = true;
  return result;
}

/* A long run on the main thread takes the GIL now and then, for Python's signal handlers. */
static bool should_stop(void *context) {
  task *self = context;
  if (atomic_load_explicit(&self->cancelled, memory_order_relaxed)) return true;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
  if (now < self->next_look) return false;
  bool is_first = self->next_look == 0;
  self->next_look = now + SECONDS_BETWEEN_LOOKS;
  if (is_first || !has_turn || syscall(SYS_gettid) != getpid()) return false;
  PyEval_RestoreThread(self->thread);
  bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
  self->thread = PyEval_SaveThread();
  return raised || self->cancelled;
}

void begin_run(task *self) {
  if (self->timeout < INFINITY) inlay_execution_set_deadline(self->execution, self->timeout);
  self->next_look = 0;
  self->thread = PyEval_SaveThread();
}

bool end_run(task *self, inlay_status status, const inlay_error *error) {
  PyEval_RestoreThread(self->thread);
  if (PyErr_Occurred()) return false;
  if (status == INLAY_CANCELLED) self->cancelled = false;
  return status == INLAY_OK || raise_error(error);
}

void watch_runs(task *self, inlay_execution *execution) {
  self->execution = execution;
  inlay_execution_set_poll(execution, should_stop, self);
}

static PyObject *task_cancel(task *self, PyObject *Py_UNUSED(none)) {
  self->cancelled = true;
  return Py_NewRef(Py_None);
}

static PyObject *task_withdraw_cancel(task *self, PyObject *Py_UNUSED(none)) {
  self->cancelled = false;
  return Py_NewRef(Py_None);
}

static PyObject *get_timeout(task *self, void *Py_UNUSED(closure)) {
  return self->timeout < INFINITY ? PyFloat_FromDouble(self->timeout) : Py_NewRef(Py_None);
}

static int set_timeout(task *self, PyObject *value, void *Py_UNUSED(closure)) {
  double seconds = !value || value == Py_None ? INFINITY : PyFloat_AsDouble(value);
  if (PyErr_Occurred()) return -1;
  if (!(seconds >= 0))
    return PyErr_Format(PyExc_ValueError, "a timeout is seconds or None, not %R", value), -1;
  if (!take_turn(self)) return -1;
  self->timeout = seconds;
  inlay_execution_set_deadline(self->execution, INFINITY);
  end_turn(self, NULL);
  return 0;
}

static PyMethodDef methods[] = {
    {"cancel", (PyCFunction)task_cancel, METH_NOARGS,
     "Makes the run in progress, or else the next one, raise Cancelled. Safe on any thread."},
    {"withdraw_cancel", (PyCFunction)task_withdraw_cancel, METH_NOARGS,
     "Withdraws a request to cancel that no run has used."},
    {0}};

static PyGetSetDef properties[] = {{"timeout", (getter)get_timeout, (setter)set_timeout,
                                    "Seconds after which each run raises TimedOut, or None.", NULL},
                                   {0}};

PyType_Spec task_spec = {
    "inlay._native.Task", sizeof(task), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    (PyType_Slot[]){{Py_tp_methods, methods}, {Py_tp_getset, properties}, {0}}};
