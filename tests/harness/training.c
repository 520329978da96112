#include "harness/training.h"

#include <stdlib.h>
#include <string.h>

void expect_success(inlay_status status, const inlay_error *error, const char *call) {
  EXPECT(status == INLAY_OK, "%s: %s", call, error->message);
}

static void free_trainer(void *trainer) { inlay_trainer_free(trainer); }

inlay_trainer *start_trainer(const inlay_model *model, const inlay_session_options *session,
                             const inlay_train_options *options) {
  inlay_error error;
  inlay_trainer *trainer = inlay_trainer_create(model, session, options, &error);
  EXPECT(trainer, "%s", error.message);
  return defer(free_trainer, trainer);
}

void expect_no_trainer(const inlay_model *model, const inlay_train_options *options,
                       inlay_status status, const char *mention) {
  inlay_error error;
  EXPECT(!defer(free_trainer, inlay_trainer_create(model, NULL, options, &error)),
         "no refusal that mentions %s", mention);
  expect_error(&error, status, mention);
}

tensor *small_net(subgraph *g, int batch) {
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(batch, NET_INPUTS));
  return dense_layer(unary(OP_TANH, dense_layer(x, NET_HIDDEN)), NET_OUTPUTS);
}

void fill_tensor(inlay_tensor *t, uint64_t seed) {
  for (size_t i = 0; i < inlay_tensor_count(t); i++) {
    seed = (seed ^ seed >> 29) * 6364136223846793005u + 1442695040888963407u;
    if (inlay_tensor_type(t) == INLAY_FLOAT32)
      ((float *)inlay_tensor_data(t))[i] = (float)(seed >> 40) / (1 << 24);
    else if (inlay_tensor_type(t) == INLAY_INT32)
      ((int32_t *)inlay_tensor_data(t))[i] = (int32_t)(seed >> 63);
  }
}

void fill_batch(const inlay_trainer *trainer, uint64_t seed) {
  for (int i = 0; i < inlay_trainer_input_count(trainer); i++)
    fill_tensor(inlay_trainer_input(trainer, i), 100 * seed + i);
  for (int i = 0; i < inlay_trainer_output_count(trainer); i++)
    fill_tensor(inlay_trainer_label(trainer, i), 100 * seed + 50 + i);
}

void train_on(inlay_trainer *trainer, int first, int end) {
  inlay_error error;
  for (int seed = first; seed < end; seed++) {
    fill_batch(trainer, seed);
    SUCCEEDS(inlay_trainer_step(trainer, inlay_trainer_describe(trainer)->batch_size, &error));
  }
}

static size_t parameter_bytes(const inlay_trainer *trainer) {
  return inlay_trainer_describe(trainer)->parameter_count * sizeof(float);
}

float *copy_parameters(const inlay_trainer *trainer) {
  float *copy = defer(free, malloc(parameter_bytes(trainer)));
  return memcpy(copy, inlay_trainer_parameters(trainer), parameter_bytes(trainer));
}

bool has_parameters(const inlay_trainer *trainer, const float *parameters) {
  const void *own = inlay_trainer_parameters(trainer);
  return memcmp(own, parameters, parameter_bytes(trainer)) == 0;
}
