/* inlay._native: what the Python package cannot do, or cannot do quickly, in Python. It keeps to
 * the stable ABI and reaches arrays through the buffer protocol, so one build serves every later
 * Python and NumPy. inlay/_native.pyi lists what it exports. */
#ifndef INLAY_PYTHON_NATIVE_H
#define INLAY_PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <inlay/convert.h>
#include <inlay/train.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

extern PyType_Spec memory_spec, task_spec, model_spec, session_spec, trainer_spec;
extern PyTypeObject *memory_type, *model_type, *session_type, *trainer_type;

/* ---- module.c -------------------------------------------------------------------------------- */

/* Raises the exception for `error`, and returns NULL. */
PyObject *raise_error(const inlay_error *error);

static inline PyObject *none_if(bool succeeded) { return succeeded ? Py_NewRef(Py_None) : NULL; }

/* The end of every tp_dealloc. */
void free_object(void *object);

/* A name from a model, which may be any bytes. NULL is None. */
PyObject *text_of(const char *name);

/* Puts a new reference, or the NULL of a failure, in a new tuple. On failure clears the tuple. */
void fill_tuple(PyObject **tuple, Py_ssize_t index, PyObject *item);

/* ---- arrays.c -------------------------------------------------------------------------------- */

/* The fields of inlay.TensorInfo. */
PyObject *describe_tensor(const inlay_tensor *tensor);

/* An array like the tensor, from a buffer or a tuple of strings. It uses up the reference to
 * `elements`, which may be the NULL of a failure. */
PyObject *as_array(const inlay_tensor *tensor, PyObject *elements);

/* An array over a tensor's own bytes, which keeps `owner` alive. Not for strings. */
PyObject *view_tensor(const inlay_tensor *tensor, PyObject *owner);

/* An array that needs no owner. Strings become bytes objects. */
PyObject *copy_tensor(const inlay_tensor *tensor);

/* Copies an array that has exactly the tensor's type and shape, or with `numbers` one number for a
 * tensor of one. Otherwise returns false, with no exception. */
bool copy_if_it_fits(const inlay_tensor *tensor, PyObject *value, bool numbers);

/* ---- task.c ---------------------------------------------------------------------------------- */

/* What sessions and trainers have in common: threads take turns at them, and their runs stop. */
typedef struct task {
  PyObject base;
  pthread_mutex_t *mutex;
  PyObject *mutex_owner; /* Sessions that share state share this. */
  inlay_execution *execution;
  double timeout;
  atomic_bool cancelled;
  /* These are for the run in progress. */
  PyThreadState *thread;
  double next_look;
} task;

/* Returns a new object of a subtype of Task. `partner` may be NULL. */
void *new_task(PyTypeObject *type, const task *partner);
void free_task(task *self);

/* Makes `execution` the one that the task's runs use. */
void watch_runs(task *self, inlay_execution *execution);

/* Waits until no other thread has the task. Until end_turn(), this thread cannot start another
 * turn, so a finalizer or a signal handler cannot free what the caller is reading. */
bool take_turn(task *self);
PyObject *end_turn(task *self, PyObject *result);

/* Calls a method within a turn, and lets it take turns of its own. */
PyObject *call_within_turn(task *self, const char *method, PyObject *argument);

/* These go around a run, within a turn. Between them the GIL is released. */
void begin_run(task *self);
bool end_run(task *self, inlay_status status, const inlay_error *error);

/* ---- options.c ------------------------------------------------------------------------------- */

/* Each reads what inlay/_options.py makes. The result points into the given object, and into the
 * list `scratch`. */
void *scratch_array(PyObject *scratch, Py_ssize_t count, size_t size);
bool read_shape(PyObject *tuple, int *rank, int64_t *shape);
inlay_input_shape *read_input_shapes(PyObject *tuple, PyObject *scratch);
bool read_session_options(PyObject *tuple, inlay_session_options *options,
                          inlay_execution_options *execution);
bool read_train_options(PyObject *dict, const inlay_model *model, inlay_train_options *options,
                        PyObject *scratch);

/* ---- model.c, writing.c and trainer.c -------------------------------------------------------- */

typedef struct model_object {
  PyObject base;
  inlay_model *model;
  PyObject *source; /* The bytes that it borrows, or its path. */
} model_object;

typedef struct trainer_object {
  task task;
  inlay_trainer *trainer;
  PyObject *model;
} trainer_object;

PyObject *model_compile(model_object *self, PyObject *arguments);
PyObject *model_convert(model_object *self, PyObject *arguments);
PyObject *write_network(PyObject *module, PyObject *arguments);

#endif
