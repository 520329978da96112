/* Trains each classifier of floats on one made-up batch, and prints the exact losses, so that two
 * builds of the library can be compared:
 *
 *   print_losses ISA MODEL... */
#include <inlay/train.h>
#include <stdio.h>
#include <string.h>

enum { BATCH = 3, STEPS = 4 };

static bool print_losses(inlay_trainer *trainer, inlay_error *error) {
  const inlay_tensor *input = inlay_trainer_input(trainer, 0);
  const inlay_tensor *label = inlay_trainer_label(trainer, 0);
  float *values = inlay_tensor_data(input);
  for (size_t i = 0; i < inlay_tensor_count(input); i++) values[i] = (float)(i * i % 251) / 251;
  memset(inlay_tensor_data(label), 0, inlay_tensor_bytes(label));
  for (int step = 0; step < STEPS; step++) {
    if (inlay_trainer_step(trainer, BATCH, error) != INLAY_OK) return false;
    printf("%.9g%c", (double)inlay_trainer_loss(trainer), step + 1 < STEPS ? ' ' : '\n');
  }
  return true;
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
  while (inlay_isa_name(session.isa) && strcmp(inlay_isa_name(session.isa), argv[1]) != 0)
    session.isa++;
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.loss = INLAY_LOSS_SPARSE_CROSSENTROPY;
  options.from_logits = true;
  options.batch_size = BATCH;

  for (int i = 2; i < argc; i++) {
    inlay_error error;
    inlay_model *model = inlay_model_open(argv[i], &error);
    inlay_trainer *trainer = model ? inlay_trainer_create(model, &session, &options, &error) : NULL;
    const bool trained = trainer && print_losses(trainer, &error);
    inlay_trainer_free(trainer);
    inlay_model_free(model);
    if (trained) continue;
    (void)fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  return 0;
}
