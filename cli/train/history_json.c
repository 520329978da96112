/* A history as JSON. */
#include "base/json.h"
#include "train/history.h"

/* Leaves out what JSON has no number for, such as the accuracy of a regression. */
static void set_real(json_t *object, const char *prefix, const char *key, double value) {
  if (isfinite(value)) json_object_set_new(object, format("%s%s", prefix, key), json_real(value));
}

static void set_scores(json_t *epoch, json_t *outputs, const char *prefix, const double *tally,
                       const dataset *data) {
  set_real(epoch, prefix, "loss", tally_mean(tally, TALLY_LOSS));
  set_real(epoch, prefix, "accuracy", overall_accuracy(tally, data));
  size_t next = 0;
  for (const part *p = data->parts; p < data->parts + data->part_count; p++) {
    if (p->role != PART_LABEL) continue;
    json_t *output = json_array_get(outputs, next++);
    set_real(output, prefix, "loss", tally_mean(tally, tally_loss_of(p->port)));
    if (has_accuracy(p))
      set_real(output, prefix, "accuracy", tally_mean(tally, tally_accuracy_of(p->port)));
  }
}

static json_t *epoch_json(epoch_record record, const dataset *data) {
  json_t *epoch =
      json_pack("{s:I,s:I}", "epoch", (json_int_t)record.number, "steps", (json_int_t)record.steps);
  json_t *outputs = json_array();
  for (const part *p = data->parts; p < data->parts + data->part_count; p++)
    if (p->role == PART_LABEL) json_array_append_new(outputs, json_object());
  set_scores(epoch, outputs, "", record.training, data);
  if (record.validation) set_scores(epoch, outputs, "validation_", record.validation, data);
  if (json_array_size(outputs) > 1) json_object_set(epoch, "outputs", outputs);
  json_decref(outputs);
  return epoch;
}

static json_t *output_json(const part *label, const inlay_trainer *trainer) {
  json_t *classes = label->classes.count ? json_array() : json_null();
  for (size_t i = 0; i < label->classes.count; i++)
    json_array_append_new(classes, json_text(label->classes.items[i]));
  const char *name = inlay_tensor_name(inlay_trainer_output(trainer, label->port));
  return json_pack("{s:o,s:o}", "name", json_text(name), "classes", classes);
}

bool write_history(const char *path, const history *past, const dataset *data,
                   const inlay_trainer *trainer) {
  json_t *losses = json_array(), *epochs = json_array(), *outputs = json_array();
  for (size_t i = 0; i < past->loss_count; i++)
    json_array_append_new(losses, json_real(past->losses[i]));
  for (size_t i = 0; i < past->epoch_count; i++)
    json_array_append_new(epochs, epoch_json(get_epoch(past, i), data));
  for (const part *p = data->parts; p < data->parts + data->part_count; p++)
    if (p->role == PART_LABEL) json_array_append_new(outputs, output_json(p, trainer));
  json_t *best =
      past->best_epoch ? json_integer(get_epoch(past, past->best_epoch - 1).number) : json_null();
  return write_json_file(path, json_pack("{s:o,s:o,s:o,s:o,s:o,s:o}", "training_examples",
                                         json_count(past->training_count), "validation_examples",
                                         json_count(past->validation_count), "outputs", outputs,
                                         "best_epoch", best, "epochs", epochs, "loss", losses));
}
