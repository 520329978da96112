/* Running a trainer's phases, and what they leave to be read. */
#include <string.h>

#include "train/trainer.h"

static const void *step_output(const inlay_trainer *t, int which) {
  return t->outputs[t->recipe.output_count + which].data;
}

const inlay_weight *inlay_find_unsound_weight(const inlay_trainer *t, bool by_gradient) {
  for (const inlay_weight *w = t->weights; w < t->weights + t->info.weight_count; w++) {
    const float *numbers = (by_gradient ? w->gradient : w->value)->data;
    for (size_t i = inlay_tensor_count(w->value); i--;)
      if (!isfinite(numbers[i])) return w;
  }
  return NULL;
}

static inlay_status check_classes(const inlay_trainer *t, int output, int count,
                                  inlay_error *error) {
  const inlay_tensor *label = t->labels[output];
  const inlay_shape *shape = &t->outputs[output].form.shape;
  const int32_t *classes = label->data;
  int64_t class_count = shape->dim[shape->rank - 1];
  size_t rows = inlay_tensor_count(label) / t->info.batch_size;
  for (size_t i = 0; i < rows * count; i++)
    if (classes[i] < 0 || classes[i] >= class_count)
      return inlay_trainer_refuse(t, error, INLAY_BAD_DATA,
                                  "example %zu of the batch has the label %" PRId32
                                  ", but output '%s' has classes 0 to %" PRId64
                                  "; check the labels",
                                  i / rows, classes[i], label->name, class_count - 1);
  return INLAY_OK;
}

static inlay_status forward(inlay_trainer *t, int count, bool training, inlay_error *error) {
  t->stage = HOLDS_NOTHING;
  if (count < 1 || count > t->info.batch_size)
    return inlay_trainer_refuse(t, error, INLAY_BAD_ARGUMENT,
                                "a batch holds 1 to %d examples, not %d", t->info.batch_size,
                                count);
  for (int i = 0; i < t->recipe.output_count; i++)
    if (t->recipe.objectives[i].loss == INLAY_LOSS_SPARSE_CROSSENTROPY)
      INLAY_TRY(check_classes(t, i, count, error));
  *(int32_t *)t->memory[STEP_COUNT] = count;
  inlay_instance *instance = training ? &t->phases[PHASE_FORWARD] : &t->evaluator;
  INLAY_TRY(inlay_execute(t->execution, instance, INLAY_SPAN_FORWARD, error));
  memcpy(t->losses, step_output(t, STEP_LOSSES), (1 + t->recipe.output_count) * sizeof *t->losses);
  if (training) t->stage = HOLDS_FORWARD;
  return INLAY_OK;
}

static inlay_status backward(inlay_trainer *t, inlay_error *error) {
  if (t->stage != HOLDS_FORWARD)
    return inlay_trainer_refuse(t, error, INLAY_BAD_ARGUMENT,
                                "backward can run only once after a forward pass with `training`");
  t->stage = HOLDS_NOTHING;
  INLAY_TRY(inlay_execute(t->execution, &t->phases[PHASE_BACKWARD], INLAY_SPAN_BACKWARD, error));
  t->stage = HOLDS_GRADIENTS;
  return INLAY_OK;
}

static inlay_status explain_divergence(const inlay_trainer *t, inlay_error *error) {
  const inlay_weight *weight = inlay_find_unsound_weight(t, true);
  int64_t step = inlay_trainer_steps(t) + 1;
  if (!isfinite(t->losses[0]))
    inlay_trainer_refuse(t, error, INLAY_BAD_DATA, "the loss is %s",
                         isnan(t->losses[0]) ? "NaN" : "infinite");
  else if (weight)
    inlay_trainer_refuse(t, error, INLAY_BAD_DATA,
                         "the gradient of tensor %d '%.200s' is not finite", weight->tensor,
                         weight->value->name);
  else
    inlay_trainer_refuse(t, error, INLAY_BAD_DATA, "the gradients are too large to square");
  inlay_error_append(error, " at step %" PRId64 ", so the weights were not changed; %s", step,
                     step > 1
                         ? "lower the learning rate, clip the gradients, or check the data for NaN"
                         : "check the data for NaN and for its scale");
  return INLAY_BAD_DATA;
}

static inlay_status apply(inlay_trainer *t, inlay_error *error) {
  if (t->stage != HOLDS_GRADIENTS)
    return inlay_trainer_refuse(t, error, INLAY_BAD_ARGUMENT,
                                "apply can run only once after backward");
  t->stage = HOLDS_NOTHING;
  inlay_lock_weights(t);
  inlay_status status =
      inlay_execute(t->execution, &t->phases[PHASE_APPLY], INLAY_SPAN_APPLY, error);
  inlay_unlock_weights(t);
  t->gradient_norm = *(const float *)step_output(t, STEP_GRADIENT_NORM);
  return status == INLAY_BAD_DATA ? explain_divergence(t, error) : status;
}

/* Runs the phases from `first` to `last`, as one call of the host's. */
static inlay_status run(inlay_trainer *t, int first, int last, int count, bool training,
                        inlay_error *error) {
  if (!t) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the trainer is NULL");
  inlay_lock_trainer(t);
  inlay_span_begin(t->execution, INLAY_SPAN_RUN, INLAY_NO_ORIGIN);
  inlay_status status = INLAY_OK;
  for (int phase = first; phase <= last && status == INLAY_OK; phase++)
    status = phase == PHASE_FORWARD    ? forward(t, count, training, error)
             : phase == PHASE_BACKWARD ? backward(t, error)
                                       : apply(t, error);
  inlay_span_end(t->execution, INLAY_SPAN_RUN, INLAY_NO_ORIGIN, status);
  inlay_unlock_trainer(t);
  return status;
}

inlay_status inlay_trainer_step(inlay_trainer *t, int count, inlay_error *error) {
  return run(t, PHASE_FORWARD, PHASE_APPLY, count, true, error);
}

inlay_status inlay_trainer_forward(inlay_trainer *t, int count, bool training, inlay_error *error) {
  return run(t, PHASE_FORWARD, PHASE_FORWARD, count, training, error);
}

inlay_status inlay_trainer_validate(inlay_trainer *t, int count, inlay_error *error) {
  return inlay_trainer_forward(t, count, false, error);
}

inlay_status inlay_trainer_backward(inlay_trainer *t, inlay_error *error) {
  return run(t, PHASE_BACKWARD, PHASE_BACKWARD, 0, true, error);
}

inlay_status inlay_trainer_apply(inlay_trainer *t, inlay_error *error) {
  return run(t, PHASE_APPLY, PHASE_APPLY, 0, true, error);
}

static float read_locked(const inlay_trainer *t, const float *number) {
  inlay_lock_trainer(t);
  float value = *number;
  inlay_unlock_trainer(t);
  return value;
}

float inlay_trainer_loss(const inlay_trainer *t) { return t ? read_locked(t, t->losses) : 0; }

float inlay_trainer_output_loss(const inlay_trainer *t, int output) {
  return inlay_trainer_output(t, output) ? read_locked(t, &t->losses[1 + output]) : 0;
}

float inlay_trainer_gradient_norm(const inlay_trainer *t) {
  return t ? read_locked(t, &t->gradient_norm) : 0;
}

int64_t inlay_trainer_steps(const inlay_trainer *t) {
  if (!t) return 0;
  inlay_lock_trainer(t);
  int64_t steps = *(const int64_t *)t->memory[STEP_STEPS];
  inlay_unlock_trainer(t);
  return steps;
}

double inlay_trainer_learning_rate(const inlay_trainer *t) {
  if (!t) return 0;
  const pace_params pace = inlay_pace_of(&t->recipe.options);
  inlay_lock_trainer(t);
  double rate = paced_rate(&pace, *(const double *)t->memory[STEP_RATE], inlay_trainer_steps(t));
  inlay_unlock_trainer(t);
  return rate;
}

inlay_status inlay_trainer_set_learning_rate(inlay_trainer *t, double rate, inlay_error *error) {
  if (!t) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the trainer is NULL");
  INLAY_TRY(inlay_check_learning_rate(rate, error));
  inlay_lock_trainer(t);
  *(double *)t->memory[STEP_RATE] = rate;
  inlay_unlock_trainer(t);
  return INLAY_OK;
}
