/* A session's own state, shared by the files that implement its calls. */
#ifndef INLAY_SESSION_SESSION_H
#define INLAY_SESSION_SESSION_H

#include "session/driver.h"

struct inlay_session {
  inlay_instance instance;
  inlay_execution *execution;
  const inlay_model *model;
  inlay_pool pool; /* Holds the session itself. */
  inlay_session_options options;
  inlay_entry entry;
  int input_count, output_count;
  inlay_tensor *ports; /* The inputs, then the outputs. */
  inlay_port_names input_names, output_names;
  inlay_shape *wanted; /* Room for the shapes of the next plan's inputs. */
  int32_t *string_rooms;
  inlay_states *states;
  inlay_driver driver;
};

/* Fails with INLAY_BAD_ARGUMENT, naming the model if `session` is not NULL. */
INLAY_PRINTF(3, 4) inlay_status inlay_session_refuse(const inlay_session *session,
                                                     inlay_error *error, const char *format, ...);

/* The same, for a session that is NULL or has no plan. */
inlay_status inlay_session_refuse_unready(const inlay_session *session, inlay_error *error);

/* Gives port `index`, an output of a whole plan, its planned form and storage again. */
void inlay_session_restore_output(inlay_session *session, int index);

#endif
