#include "tune/fit.h"

#include <inlay/convert.h>
#include <inlay/train.h>
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/report.h"
#include "new/output_spec.h"

enum { FIRST_WIDTH = 64, SECOND_WIDTH = 32, BATCH = 128, LEAST_STEPS = 500, EPOCHS = 10 };

#define POLICY_DECISION "inlining_decision"
#define POLICY_LOGITS "logits"

static void find_spread(const example_set *examples, size_t feature, float *mean, float *scale) {
  double sum = 0, squares = 0, count = (double)examples->count;
  for (const example *e = examples->items; e < examples->items + examples->count; e++) {
    double x = copysignf(log1pf(fabsf(e->features[feature])), e->features[feature]);
    sum += x;
    squares += x * x;
  }
  *mean = (float)(sum / count);
  /* The floor keeps a feature that hardly varies here from ruling in another project. */
  *scale = (float)(1 / sqrt(fmax(squares / count - sum * sum / count / count, 0.1)));
}

bool write_new_policy(const example_set *examples, uint64_t seed, const char *path,
                      const char *spec_path) {
  inlay_network_input inputs[MOST_FEATURES];
  float means[MOST_FEATURES], scales[MOST_FEATURES];
  for (size_t i = 0; i < examples->names.count; i++) {
    inputs[i] = (inlay_network_input){.name = examples->names.items[i], .type = INLAY_INT64};
    find_spread(examples, i, &means[i], &scales[i]);
  }
  const int64_t widths[] = {(int64_t)examples->names.count, FIRST_WIDTH, SECOND_WIDTH, 2};
  inlay_network_options options = INLAY_NETWORK_OPTIONS_INIT;
  options.widths = widths;
  options.width_count = sizeof widths / sizeof *widths;
  options.seed = seed;
  options.inputs = inputs;
  options.input_count = (int)examples->names.count;
  options.log_scale = true;
  options.means = means;
  options.scales = scales;
  options.signature = "action";
  options.output = POLICY_LOGITS;
  options.decision = POLICY_DECISION;
  inlay_error error;
  if (inlay_network_write(&options, path, &error) != INLAY_OK) return FAIL("%s", error.message);
  return write_output_spec(spec_path, &options);
}

/* Each example is drawn as often as its weight says, which spares the gradient their spread. */
static const example *draw(const example_set *examples, const double *running_sums,
                           uint64_t *random) {
  double point = random_fraction(random) * running_sums[examples->count - 1];
  size_t low = 0, high = examples->count - 1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (running_sums[middle] > point)
      high = middle;
    else
      low = middle + 1;
  }
  return &examples->items[low];
}

static inlay_status run_steps(inlay_trainer *trainer, const example_set *examples, int64_t steps,
                              uint64_t seed, inlay_error *error) {
  int64_t *columns[MOST_FEATURES];
  for (size_t i = 0; i < examples->names.count; i++)
    columns[i] = inlay_tensor_data(
        inlay_trainer_input(trainer, inlay_trainer_input_index(trainer, examples->names.items[i])));
  int32_t *labels = inlay_tensor_data(
      inlay_trainer_label(trainer, inlay_trainer_output_index(trainer, POLICY_LOGITS)));
  double *sums = allocate(examples->count, sizeof *sums);
  for (size_t i = 0; i < examples->count; i++)
    sums[i] = (i ? sums[i - 1] : 0) + examples->items[i].weight;
  inlay_status status = INLAY_OK;
  for (int64_t step = 0; status == INLAY_OK && step < steps; step++) {
    for (int row = 0; row < BATCH; row++) {
      const example *e = draw(examples, sums, &seed);
      labels[row] = e->inlined;
      for (size_t i = 0; i < examples->names.count; i++)
        if (columns[i]) columns[i][row] = (int64_t)e->features[i];
    }
    status = inlay_trainer_step(trainer, BATCH, error);
  }
  release(sums);
  return status;
}

bool fit_policy(const char *path, const example_set *examples, double rate, uint64_t seed) {
  const inlay_objective objective = {POLICY_LOGITS, INLAY_LOSS_SPARSE_CROSSENTROPY, true, 1};
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.batch_size = BATCH;
  options.objectives = &objective;
  options.objective_count = 1;
  options.optimizer = INLAY_OPTIMIZER_ADAMW;
  options.weight_decay = 1;
  options.learning_rate = rate;
  options.schedule = INLAY_SCHEDULE_COSINE;
  options.decay_steps = LEAST_STEPS + (int64_t)examples->count * EPOCHS / BATCH;
  inlay_error error;
  inlay_model *model = inlay_model_open(path, &error);
  inlay_trainer *trainer = model ? inlay_trainer_create(model, NULL, &options, &error) : NULL;
  bool ok = trainer &&
            run_steps(trainer, examples, options.decay_steps, seed, &error) == INLAY_OK &&
            inlay_trainer_export(trainer, path, &error) == INLAY_OK;
  inlay_trainer_free(trainer);
  inlay_model_free(model);
  return ok || FAIL("%s", error.message);
}
