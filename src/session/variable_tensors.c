/* The tensors of a session's subgraph that ops update in place. */
#include "session/session.h"

/* Which of them a state is, by the key that graph/trace.c gives it; otherwise negative. */
static int tensor_of(const inlay_session *session, const inlay_state_cell *cell) {
  inlay_origin key = cell->state.key;
  return key.function == session->entry.function ? -1 - key.index : -1;
}

bool inlay_tensor_is_variable(const inlay_tensor *tensor) { return tensor && tensor->is_variable; }

const inlay_tensor *inlay_session_variable_tensor(const inlay_session *session, int index) {
  for (int i = 0; index >= 0 && i < inlay_session_state_count(session); i++) {
    const inlay_state_cell *cell = session->states->cells.items[i];
    if (tensor_of(session, cell) == index) return &cell->tensor;
  }
  return NULL;
}

void inlay_session_reset_variable_tensors(inlay_session *session) {
  for (int i = 0; i < inlay_session_state_count(session); i++) {
    inlay_state_cell *cell = session->states->cells.items[i];
    if (tensor_of(session, cell) >= 0) inlay_reset_state(cell, session->states->seed);
  }
}
