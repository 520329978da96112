#include "clang/policy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/report.h"
#include "clang/heuristic.h"

static const char *draft_of_log(const policy *self) {
  return format("%s.%d", self->log_path, (int)getpid());
}

static bool start_log(policy *self) {
  inlay_logger_options options = INLAY_LOGGER_OPTIONS_INIT;
  const inlay_spec note = {HEURISTIC_FEATURE, INLAY_INT64, 1, {1}, 0};
  options.notes = &note;
  options.note_count = self->heuristic != NULL;
  inlay_error error;
  self->logger = inlay_logger_create(draft_of_log(self), self->runner, &options, &error);
  return self->logger || FAIL("%s", error.message);
}

static bool find_mask(policy *self, const inlay_log_header *header) {
  for (int i = 0; i < header->feature_count; i++) {
    const inlay_spec *spec = &header->features[i];
    if (strcmp(spec->name, "mask") != 0 || spec->type != INLAY_INT64) continue;
    self->mask_index = i;
    self->slots = (int64_t)(inlay_spec_bytes(spec) / sizeof(int64_t));
  }
  return self->slots || FAIL("this compiler does not say what may be evicted; use clang 19 or 22");
}

static bool begin(advisor *base, const inlay_log_header *header) {
  policy *self = (policy *)base;
  if (self->about == ABOUT_EVICTION && !find_mask(self, header)) return false;
  if (self->heuristic) {
    self->heuristic_index = find_feature(header, self->heuristic, INLAY_INT64, 1);
    if (self->heuristic_index < 0) return FAIL("this compiler sends no %s", self->heuristic);
  }
  inlay_runner_options options = INLAY_RUNNER_OPTIONS_INIT;
  inlay_spec *features = allocate(header->feature_count, sizeof *features);
  self->sources = allocate(header->feature_count, sizeof *self->sources);
  for (int i = 0; i < header->feature_count; i++) {
    const char *name = header->features[i].name;
    if (self->heuristic && (i == self->heuristic_index || strcmp(name, HEURISTIC_FEATURE) == 0))
      continue;
    self->sources[options.feature_count] =
        (feature_source){i, inlay_spec_bytes(&header->features[i])};
    features[options.feature_count++] = header->features[i];
  }
  options.features = features;
  options.decision = *header->advice;
  inlay_error error;
  self->runner = self->model ? inlay_runner_create_loaded(self->model, &options, &error)
                             : inlay_runner_create_no_model(&options, &error);
  return self->runner ? !self->log_path || start_log(self) : FAIL("%s", error.message);
}

/* Clang crashes on a masked slot. The last slot, which evicts nothing, may be masked too. */
static int64_t legal_eviction(const int64_t *mask, int64_t slots, int64_t choice) {
  if (choice >= 0 && choice < slots && mask[choice]) return choice;
  for (int64_t slot = 0; !mask[slots - 1] && slot < slots; slot++)
    if (mask[slot]) return slot;
  return slots - 1;
}

/* Clang casts it to 32 unsigned bits. */
static float legal_priority(float priority) { return fminf(fmaxf(priority, 0), 0xFFFFFF00p0f); }

static bool decide(policy *self, const inlay_log_record *question, advice *reply) {
  inlay_error error;
  const void *decision = self->model ? inlay_runner_evaluate(self->runner, &error)
                                     : question->values[self->heuristic_index];
  if (!decision) return FAIL("%s", error.message);
  memcpy(reply, decision, inlay_spec_bytes(inlay_runner_decision_spec(self->runner)));
  if (self->about == ABOUT_EVICTION)
    reply->choice = legal_eviction(question->values[self->mask_index], self->slots, reply->choice);
  if (self->about == ABOUT_PRIORITY) reply->priority = legal_priority(reply->priority);
  return true;
}

static bool answer(advisor *base, const inlay_log_record *question, advice *reply) {
  policy *self = (policy *)base;
  for (int i = 0; i < inlay_runner_feature_count(self->runner); i++)
    memcpy(inlay_runner_feature(self->runner, i), question->values[self->sources[i].index],
           self->sources[i].bytes);
  if (!decide(self, question, reply)) return false;
  if (!self->logger) return true;
  if (self->heuristic)
    memcpy(inlay_logger_note(self->logger, 0), question->values[self->heuristic_index],
           sizeof(int64_t));
  inlay_error error;
  return (inlay_logger_set_context(self->logger, question->context, &error) == INLAY_OK &&
          inlay_logger_observe(self->logger, reply, &error) == INLAY_OK) ||
         FAIL("%s", error.message);
}

advisor *policy_advisor(policy *self) {
  self->advisor = (advisor){begin, answer, .hears_heuristic = self->heuristic != NULL,
                            .only_echoes = !self->model};
  return &self->advisor;
}

bool policy_finish(policy *self, bool keep_log) {
  bool ok = true;
  if (self->logger) {
    inlay_error error;
    const char *draft = draft_of_log(self);
    bool closed = inlay_logger_close(self->logger, &error) == INLAY_OK;
    if (keep_log && !closed) ok = FAIL("%s", error.message);
    if (keep_log && closed && rename(draft, self->log_path) != 0)
      ok = FAIL("cannot write %s: %s", self->log_path, strerror(errno));
    unlink(draft);
  }
  inlay_runner_free(self->runner);
  return ok;
}
