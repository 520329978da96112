/* Checking training options, and taking them from a file. */
#include <float.h>
#include <string.h>

#include "base/options.h"
#include "formats/tflite/training_settings.h"
#include "train/recipe.h"

static inlay_status check_range(const char *name, double value, double least, double most,
                                inlay_error *error) {
  if (value >= least && value <= most) return INLAY_OK;
  inlay_fail(error, INLAY_BAD_ARGUMENT, "%s is %g, but must be at least %g", name, value, least);
  if (most < FLT_MAX || value > most) inlay_error_append(error, " and at most %.10g", most);
  return INLAY_BAD_ARGUMENT;
}

inlay_status inlay_check_learning_rate(double rate, inlay_error *error) {
  return check_range("learning_rate", rate, 0, FLT_MAX, error);
}

inlay_status inlay_check_train_options(const inlay_train_options *o, inlay_error *error) {
  const double below_one = 0.9999999;
  const struct {
    const char *name;
    double value, least, most;
  } ranges[] = {
      {"batch_size", o->batch_size, 0, INT32_MAX},
      {"loss", o->loss, 0, INLAY_LOSS_HOST_GRADIENT},
      {"reduction", o->reduction, 0, INLAY_REDUCTION_SUM},
      {"optimizer", o->optimizer, 0, INLAY_OPTIMIZER_ADAMW},
      {"momentum", o->momentum, 0, 1},
      {"beta1", o->beta1, 0, below_one},
      {"beta2", o->beta2, 0, below_one},
      {"epsilon", o->epsilon, 1e-30, FLT_MAX},
      {"weight_decay", o->weight_decay, 0, FLT_MAX},
      {"clip_norm", o->clip_norm, 0, FLT_MAX},
      {"clip_value", o->clip_value, 0, FLT_MAX},
      {"schedule", o->schedule, 0, INLAY_SCHEDULE_COSINE},
      {"decay_steps", (double)o->decay_steps, o->schedule != INLAY_SCHEDULE_CONSTANT, INT32_MAX},
      {"decay_factor", o->decay_factor, 0, 1},
      {"final_factor", o->final_factor, 0, 1},
      {"warmup_steps", (double)o->warmup_steps, 0, INT32_MAX},
      {"last_layers", o->last_layers, 0, INT32_MAX},
      {"objective_count", o->objective_count, 0, o->objectives ? INT32_MAX : 0},
      {"frozen_name_count", o->frozen_name_count, 0, o->frozen_names ? INT32_MAX : 0},
      {"frozen_op_count", o->frozen_op_count, 0, o->frozen_ops ? INT32_MAX : 0},
      {"trainable_tensor_count", o->trainable_tensor_count, 0,
       o->trainable_tensors ? INT32_MAX : 0}};
  for (size_t i = 0; i < INLAY_COUNT(ranges); i++)
    INLAY_TRY(check_range(ranges[i].name, ranges[i].value, ranges[i].least, ranges[i].most, error));
  for (int i = 0; i < o->objective_count; i++) {
    INLAY_TRY(check_range("an objective's loss", o->objectives[i].loss, 0, INLAY_LOSS_HOST_GRADIENT,
                          error));
    INLAY_TRY(
        check_range("an objective's weight", o->objectives[i].weight, -FLT_MAX, FLT_MAX, error));
  }
  return inlay_check_learning_rate(o->learning_rate, error);
}

static void take_settings(const inlay_circle_training *file, inlay_train_options *options) {
  static const inlay_loss losses[] = {[CIRCLE_SPARSE_ENTROPY] = INLAY_LOSS_SPARSE_CROSSENTROPY,
                                      [CIRCLE_ENTROPY] = INLAY_LOSS_CATEGORICAL_CROSSENTROPY,
                                      [CIRCLE_SQUARED_ERROR] = INLAY_LOSS_MEAN_SQUARED_ERROR};
  options->loss = losses[file->loss];
  options->from_logits = file->from_logits;
  options->reduction = file->sums ? INLAY_REDUCTION_SUM : INLAY_REDUCTION_MEAN;
  options->optimizer = file->optimizer == CIRCLE_ADAM ? INLAY_OPTIMIZER_ADAM : INLAY_OPTIMIZER_SGD;
  if (file->learning_rate != 0) options->learning_rate = file->learning_rate;
  if (file->beta1 != 0) options->beta1 = file->beta1;
  if (file->beta2 != 0) options->beta2 = file->beta2;
  if (file->epsilon != 0) options->epsilon = file->epsilon;
  if (file->batch_size) options->batch_size = file->batch_size;
  if (file->epochs) options->epochs = file->epochs;
  if (file->trainable_op_count) options->frozen_as_in_file = true;
}

inlay_status inlay_model_train_options(const inlay_model *model, inlay_train_options *options,
                                       inlay_error *error) {
  if (!model || !options)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "reading settings needs a model and options");
  inlay_train_options known = INLAY_TRAIN_OPTIONS_INIT;
  INLAY_TRY(inlay_read_options(&known, sizeof known, options, error));
  inlay_pool pool = {.allocator = model->pool.allocator};
  inlay_circle_training file;
  inlay_status status = inlay_read_circle_training(model, &pool, &file, error);
  if (status == INLAY_OK && file.present) {
    take_settings(&file, &known);
    memcpy(options, &known, inlay_min((int64_t)known.size, sizeof known));
  }
  inlay_pool_free(&pool);
  return status;
}
