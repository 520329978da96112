/* A session, as Python holds it.
 *
 * An array may outlive anything, so no memory that a view can reach is ever freed or moved. Each
 * resize makes a new inlay_session, which shares the state of the last, and a view keeps its own
 * one alive. An output that a run has moved is only ever copied. */
#ifndef INLAY_PYTHON_SESSION_H
#define INLAY_PYTHON_SESSION_H

#include "native.h"

/* An input, or after those an output. */
typedef struct port {
  const inlay_tensor *tensor;
  void *home;      /* Its data, unless a run has moved it. NULL if it has no views. */
  PyObject *key;   /* A name that no other of its side has. */
  PyObject *view;  /* The one that is handed out. */
  PyObject *copy;  /* The method of a view whose shape no caller can have changed. */
  PyObject *bound; /* A memoryview of the caller's array. */
  uint64_t call;   /* The last that gave this input. */
} port;

typedef struct session_object {
  task task;
  PyObject *source;   /* The model or the trainer. */
  PyObject *settings; /* What `options` points into. */
  inlay_session_options options;
  inlay_execution_options execution;
  inlay_session *session;
  PyObject *session_owner;
  bool is_planned;
  bool has_result;    /* From the last run of this plan. */
  bool takes_numbers; /* In place of arrays of one element. */
  int input_count, port_count;
  port *ports;
  PyObject *indices[2]; /* Of the inputs and of the outputs, by their keys. */
  uint64_t calls;
} session_object;

/* The trainer that it serves, or NULL. */
inlay_trainer *trainer_of(const session_object *self);

/* Makes the first inlay_session, which has no plan. `partner` may be NULL. */
bool start_session(session_object *self, inlay_session *partner);

/* The rest are called within a turn. */

/* Moves to new shapes, and at least these rooms for strings; both are tuples of pairs. An input
 * that keeps its shape keeps its values, and a port its binding. On failure nothing changes. */
bool replan(session_object *self, PyObject *shape_changes, PyObject *room_changes);

/* Plans with the present shapes, unless there is a plan. */
bool ensure_plan(session_object *self);

/* `memory` is a memoryview, or NULL to unbind. */
bool bind_port(session_object *self, int index, PyObject *memory);

#endif
