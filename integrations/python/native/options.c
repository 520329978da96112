/* The library's options structs, from Python's values. */
#include "native.h"

void *scratch_array(PyObject *scratch, Py_ssize_t count, size_t size) {
  PyObject *room =
      count < 0 ? NULL : PyByteArray_FromStringAndSize(NULL, (count + 1) * (Py_ssize_t)size);
  void *items = room && PyList_Append(scratch, room) == 0 ? PyByteArray_AsString(room) : NULL;
  Py_XDECREF(room);
  return items;
}

bool read_shape(PyObject *tuple, int *rank, int64_t *shape) {
  Py_ssize_t count = PyTuple_Size(tuple);
  if (count > INLAY_MAX_RANK) {
    inlay_error error = {.status = INLAY_LIMIT};
    snprintf(error.message, sizeof error.message,
             "a shape has %zd axes, past the limit of %d; merge some of them", count,
             INLAY_MAX_RANK);
    return raise_error(&error);
  }
  *rank = (int)count;
  for (int axis = 0; !PyErr_Occurred() && axis < count; axis++)
    shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(tuple, axis));
  return !PyErr_Occurred();
}

inlay_input_shape *read_input_shapes(PyObject *tuple, PyObject *scratch) {
  inlay_input_shape *shapes = scratch_array(scratch, PyTuple_Size(tuple), sizeof *shapes);
  for (Py_ssize_t i = 0; shapes && i < PyTuple_Size(tuple); i++) {
    PyObject *sizes;
    if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "iO", &shapes[i].index, &sizes) ||
        !read_shape(sizes, &shapes[i].rank, shapes[i].shape))
      return NULL;
  }
  return shapes;
}

bool read_session_options(PyObject *tuple, inlay_session_options *options,
                          inlay_execution_options *execution) {
  *options = (inlay_session_options)INLAY_SESSION_OPTIONS_INIT;
  *execution = (inlay_execution_options)INLAY_EXECUTION_OPTIONS_INIT;
  unsigned long long seed;
  int all_tensors;
  if (!PyArg_ParseTuple(tuple, "ziiiKp", &options->signature, &options->threads, &options->isa,
                        &execution->executor, &seed, &all_tensors))
    return false;
  options->seed = seed;
  options->all_tensors = all_tensors;
  options->execution = execution;
  return true;
}

/* ---- Training -------------------------------------------------------------------------------- */

typedef struct train_field {
  const char *name;
  char code; /* As for PyArg_Parse(), but that 'p' is a bool. */
  size_t offset;
} train_field;

#define FIELD(name, code) {#name, code, offsetof(inlay_train_options, name)}

static const train_field train_fields[] = {FIELD(batch_size, 'i'),
                                           FIELD(loss, 'i'),
                                           FIELD(from_logits, 'p'),
                                           FIELD(reduction, 'i'),
                                           FIELD(optimizer, 'i'),
                                           FIELD(learning_rate, 'd'),
                                           FIELD(momentum, 'd'),
                                           FIELD(beta1, 'd'),
                                           FIELD(beta2, 'd'),
                                           FIELD(epsilon, 'd'),
                                           FIELD(weight_decay, 'd'),
                                           FIELD(clip_norm, 'd'),
                                           FIELD(clip_value, 'd'),
                                           FIELD(schedule, 'i'),
                                           FIELD(decay_steps, 'L'),
                                           FIELD(decay_factor, 'd'),
                                           FIELD(final_factor, 'd'),
                                           FIELD(warmup_steps, 'L'),
                                           FIELD(last_layers, 'i'),
                                           FIELD(restore_weights, 'p'),
                                           FIELD(frozen_as_in_file, 'p'),
                                           {0}};

static bool read_field(PyObject *value, const train_field *field, inlay_train_options *options) {
  void *place = (char *)options + field->offset;
  int flag;
  if (field->code != 'p') return PyArg_Parse(value, (char[]){field->code, 0}, place);
  return PyArg_Parse(value, "p", &flag) && (*(bool *)place = flag, true);
}

/* Reads the tuple under `key`, each of whose items has the one `code`. */
static void *read_list(PyObject *dict, const char *key, const char *code, size_t size, int *count,
                       PyObject *scratch) {
  PyObject *tuple = PyDict_GetItemString(dict, key);
  *count = tuple ? (int)PyTuple_Size(tuple) : 0;
  char *items = scratch_array(scratch, *count, size);
  for (int i = 0; items && i < *count; i++)
    if (!PyArg_Parse(PyTuple_GetItem(tuple, i), code, items + i * size)) return NULL;
  return items;
}

static bool read_objectives(PyObject *dict, inlay_train_options *options, PyObject *scratch) {
  int *count = &options->objective_count;
  PyObject **given = read_list(dict, "objectives", "O", sizeof *given, count, scratch);
  inlay_objective *all = given ? scratch_array(scratch, *count, sizeof *all) : NULL;
  for (int i = 0, logits; all && i < *count; i++) {
    if (!PyArg_ParseTuple(given[i], "sipd", &all[i].output, &all[i].loss, &logits, &all[i].weight))
      return false;
    all[i].from_logits = logits;
  }
  return (options->objectives = all) != NULL;
}

bool read_train_options(PyObject *dict, const inlay_model *model, inlay_train_options *options,
                        PyObject *scratch) {
  *options = (inlay_train_options)INLAY_TRAIN_OPTIONS_INIT;
  options->batch_size = 32; /* As for the command. */
  inlay_error error;
  if (inlay_model_train_options(model, options, &error) != INLAY_OK) return raise_error(&error);
  for (const train_field *field = train_fields; field->name; field++) {
    PyObject *value = PyDict_GetItemString(dict, field->name);
    if (value && !read_field(value, field, options)) return false;
  }
  return (options->frozen_names = read_list(dict, "freeze", "s", sizeof(char *),
                                            &options->frozen_name_count, scratch)) &&
         (options->frozen_ops = read_list(dict, "frozen_ops", "i", sizeof(int32_t),
                                          &options->frozen_op_count, scratch)) &&
         (options->trainable_tensors = read_list(dict, "trainable_tensors", "i", sizeof(int32_t),
                                                 &options->trainable_tensor_count, scratch)) &&
         read_objectives(dict, options, scratch);
}
