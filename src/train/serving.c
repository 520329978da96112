/* Sessions whose weights are states, and are the trainer's own memory. */
#include "session/session.h"
#include "train/trainer.h"

static bool lend(const inlay_trainer *t, int weight, inlay_origin key, inlay_states *states) {
  inlay_state_cell *cell = INLAY_NEW(&states->pool, inlay_state_cell, 1);
  if (!cell) return false;
  *cell = (inlay_state_cell){.state = inlay_weight_state(&t->recipe, weight),
                             .tensor = *t->weights[weight].value,
                             .is_borrowed = true};
  cell->state.key = key;
  return inlay_add_state(states, cell);
}

static bool lend_weights(const inlay_trainer *t, inlay_states *states) {
  const inlay_recipe *r = &t->recipe;
  bool ok = true;
  for (int i = 0; ok && i < r->weights.count; i++) ok = lend(t, i, r->weights.items[i].key, states);
  for (int i = 0; ok && i < r->copies.count; i++)
    ok = lend(t, r->copies.items[i].weight, inlay_key_of_tensor(r->copies.items[i].tensor), states);
  return ok;
}

inlay_session *inlay_trainer_create_session(inlay_trainer *t, const inlay_session_options *given,
                                            inlay_error *error) {
  if (!t) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the trainer is NULL"), NULL;
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  if (inlay_read_options(&options, sizeof options, given, error) != INLAY_OK) return NULL;
  bool plans_now = !options.plan_later;
  options.size = sizeof options;
  options.plan_later = true;
  options.tags = options.feeds = options.fetches = NULL;
  inlay_session *session = inlay_session_create(&t->served, &options, error);
  if (!session) return NULL;
  if (!options.share_state && !lend_weights(t, session->states))
    inlay_model_fail_memory(&t->served, error);
  else if (!plans_now || inlay_session_resize(session, NULL, 0, error) == INLAY_OK)
    return session;
  inlay_session_free(session);
  return NULL;
}

inlay_status inlay_trainer_run_session(inlay_trainer *t, inlay_session *session,
                                       inlay_error *error) {
  if (!t || !session || session->model != &t->served)
    return inlay_trainer_refuse(t, error, INLAY_BAD_ARGUMENT,
                                "the session must come from inlay_trainer_create_session() on this "
                                "trainer");
  inlay_lock_weights(t);
  inlay_status status = inlay_session_run(session, error);
  inlay_unlock_weights(t);
  return status;
}
