/* Makes up inputs, and records what a session answers, for NAME_main.c to check against. */
#include <string.h>

#include "base/limits.h"
#include "codegen/unit.h"
#include "kernels/half.h"

enum { SAMPLES = 8, SAMPLES_IF_LARGE = 2, LARGE_BYTES = 1 << 16 };

typedef struct {
  int64_t low, high;
} whole_range;

/* An integer may be an index or a divisor, so these are tried in turn until no run faults. */
static const whole_range ranges[] = {{0, 99}, {1, 3}, {0, 1}, {1, 1}, {0, 0}};

/* Floats are from 0 to 1, which suits a logarithm or a root. */
static void store_float(inlay_type type, float x, char *to) {
  const double wide = x;
  const uint16_t half = type == INLAY_FLOAT16 ? half_from_float(x) : bfloat_from_float(x);
  if (type == INLAY_FLOAT16 || type == INLAY_BFLOAT16)
    memcpy(to, &half, sizeof half);
  else if (type == INLAY_FLOAT64 || type == INLAY_COMPLEX128)
    memcpy(to, &wide, sizeof wide);
  else
    memcpy(to, &x, sizeof x);
}

/* Returns the end of what it wrote. */
static char *make_up_input(const inlay_tensor *input, whole_range range, uint64_t *seed, char *to) {
  const inlay_form *form = &input->form;
  const bool is_complex = form->type == INLAY_COMPLEX64 || form->type == INLAY_COMPLEX128;
  const size_t part = inlay_type_size(form->type) / (is_complex ? 2 : 1);
  if (inlay_tensor_quantization(input)) range = (whole_range){0, 127};
  if (form->type == INLAY_BOOL) range = (whole_range){0, 1};
  for (const char *end = to + inlay_form_bytes(form); to < end; to += part) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u; /* Knuth's generator. */
    const int64_t bits = (int64_t)(*seed >> 40);
    const int64_t whole = range.low + bits % (range.high - range.low + 1);
    if (is_complex || inlay_type_is_float(form->type))
      store_float(form->type, (float)(bits + 1) * 0x1p-24f, to);
    else
      memcpy(to, &whole, part); /* Little-endian, as the weights are. */
  }
  return to;
}

static void feed(const inlay_tensor *input, const char **sample) {
  memcpy(inlay_tensor_data(input), *sample, inlay_tensor_bytes(input));
  *sample += inlay_tensor_bytes(input);
}

static void record(const void *data, size_t bytes, char **answer) {
  memcpy(*answer, data, bytes);
  *answer += bytes;
}

static inlay_status run_samples(const inlay_unit *unit, inlay_session *session, char *answer,
                                inlay_error *error) {
  const char *sample = unit->samples;
  for (int s = 0; s < unit->sample_count; s++) {
    for (int i = 0; i < unit->inputs.count; i++) feed(inlay_session_input(session, i), &sample);
    INLAY_TRY(inlay_session_run(session, error));
    for (int i = 0; i < unit->outputs.count; i++) {
      const inlay_tensor *output = inlay_session_output(session, i);
      record(output->data, inlay_tensor_bytes(output), &answer);
    }
  }
  return INLAY_OK;
}

static inlay_status train_on_samples(const inlay_unit *unit, inlay_trainer *trainer, char *answer,
                                     inlay_error *error) {
  const inlay_recipe *r = unit->recipe;
  const char *sample = unit->samples;
  for (int s = 0; s < unit->sample_count; s++) {
    for (int i = 0; i < r->input_count; i++) feed(inlay_trainer_input(trainer, i), &sample);
    for (int i = 0; i < r->output_count; i++)
      if (r->objectives[i].loss) feed(inlay_trainer_label(trainer, i), &sample);
    INLAY_TRY(inlay_trainer_step(trainer, r->options.batch_size, error));
    for (int i = 0; i < r->output_count; i++) {
      const inlay_tensor *output = inlay_trainer_output(trainer, i);
      record(output->data, inlay_tensor_bytes(output), &answer);
    }
    record(&(float){inlay_trainer_loss(trainer)}, sizeof(float), &answer);
    for (int i = 0; i < r->output_count; i++)
      record(&(float){inlay_trainer_output_loss(trainer, i)}, sizeof(float), &answer);
  }
  return INLAY_OK;
}

static bool has_loop(const inlay_plan *plan) {
  for (int i = 0; i < plan->info.step_count; i++)
    if (plan->steps[i].span == INLAY_SPAN_LOOP) return true;
  return false;
}

static inlay_status record_variant(inlay_unit *unit, inlay_variant *variant, inlay_error *error) {
  char *answers = inlay_pool_array(&unit->pool, unit->sample_count, unit->outputs.bytes);
  if (!answers) return inlay_fail_memory(error);
  variant->answers = answers;
  inlay_session_options options = unit->session;
  options.isa = inlay_host_isa(variant);
  inlay_trainer *trainer =
      unit->recipe ? inlay_trainer_create(unit->model, &options, unit->options.train, error) : NULL;
  inlay_session *session = unit->recipe ? NULL : inlay_session_create(unit->model, &options, error);
  if (has_loop(variant->plan))
    inlay_execution_set_deadline(
        trainer ? inlay_trainer_execution(trainer) : inlay_session_execution(session),
        INLAY_MAX_SAMPLE_SECONDS);
  inlay_status status = trainer   ? train_on_samples(unit, trainer, answers, error)
                        : session ? run_samples(unit, session, answers, error)
                                  : error->status;
  inlay_trainer_free(trainer);
  inlay_session_free(session);
  if (status != INLAY_TIMED_OUT) return status;
  return inlay_fail(error, INLAY_LIMIT,
                    "%.400s: a loop runs past the limit of %d seconds on the inputs made up for "
                    "the main program; compile without --main",
                    unit->model->name, INLAY_MAX_SAMPLE_SECONDS);
}

inlay_status inlay_record_answers(inlay_unit *unit, inlay_error *error) {
  const bool is_large = unit->inputs.bytes + unit->outputs.bytes > LARGE_BYTES;
  unit->sample_count = is_large ? SAMPLES_IF_LARGE : SAMPLES;
  char *samples = inlay_pool_array(&unit->pool, unit->sample_count, unit->inputs.bytes);
  if (!samples) return inlay_fail_memory(error);
  unit->samples = samples;

  for (size_t attempt = 0; attempt < INLAY_COUNT(ranges); attempt++) {
    uint64_t seed = 1;
    char *to = samples;
    for (int s = 0; s < unit->sample_count; s++)
      for (int i = 0; i < unit->inputs.count; i++)
        to = make_up_input(&unit->inputs.tensors[i], ranges[attempt], &seed, to);
    inlay_status status = INLAY_OK;
    for (int i = 0; i < unit->variant_count && status == INLAY_OK; i++)
      status = record_variant(unit, &unit->variants[i], error);
    if (status != INLAY_BAD_DATA) return status;
  }
  inlay_error_append(error,
                     " (on all the inputs made up for the main program; compile without --main)");
  return INLAY_BAD_DATA;
}
