/* Trains m.c beside a trainer, and fails unless all their bits agree. Prints each instruction set.
 */
#include <inlay/train.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "m.h"
#include "training_options.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

static m_state state;

static void fill_both(inlay_tensor *tensor, void *other, size_t bytes) {
  static uint32_t seed = 1;
  REQUIRE(bytes == inlay_tensor_bytes(tensor));
  for (size_t i = 0; i < inlay_tensor_count(tensor); i++) {
    seed = seed * 1664525 + 1013904223;
    if (inlay_tensor_type(tensor) == INLAY_INT32)
      ((int32_t *)other)[i] = (int32_t)(seed >> 8) % 3;
    else
      ((float *)other)[i] = (float)(seed >> 8) / (1 << 24);
  }
  memcpy(inlay_tensor_data(tensor), other, bytes);
}

static void fill_batches(inlay_trainer *trainer) {
  int next = 0;
  for (; next < inlay_trainer_input_count(trainer); next++)
    fill_both(inlay_trainer_input(trainer, next), m_input(&state, next), m_input_bytes(next));
  for (int i = 0; i < inlay_trainer_output_count(trainer); i++) {
    inlay_tensor *label = inlay_trainer_label(trainer, i);
    if (label) fill_both(label, m_input(&state, next), m_input_bytes(next)), next++;
  }
  REQUIRE(next == m_INPUT_COUNT);
}

static bool same(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes) == 0; }

static void compare(const inlay_trainer *trainer) {
  const float *losses = m_out_losses(&state);
  REQUIRE(losses[0] > 0 && losses[0] == inlay_trainer_loss(trainer));
  for (int i = 0; i < inlay_trainer_output_count(trainer); i++) {
    const void *output = inlay_tensor_data(inlay_trainer_output(trainer, i));
    REQUIRE(losses[1 + i] == inlay_trainer_output_loss(trainer, i));
    REQUIRE(same(m_output(&state, i), output, m_output_bytes(i)));
  }
  REQUIRE(m_steps(&state) == inlay_trainer_steps(trainer));
  REQUIRE(same(m_parameters(&state), inlay_trainer_parameters(trainer),
               m_PARAMETER_COUNT * sizeof(float)));
}

static void train_both(inlay_trainer *trainer) {
  for (int step = 0; step < 12; step++) {
    int count = m_BATCH_SIZE - step % 3;
    fill_batches(trainer);
    if (step == 4)
      fill_both(inlay_trainer_example_weights(trainer), m_example_weights(&state),
                m_BATCH_SIZE * sizeof(float));
    if (step == 8)
      m_set_learning_rate(&state, 0.002), inlay_trainer_set_learning_rate(trainer, 0.002, NULL);
    REQUIRE(m_train(&state, count) == 0 && inlay_trainer_step(trainer, count, NULL) == INLAY_OK);
    compare(trainer);
    REQUIRE(same(m_gradients(&state), inlay_trainer_gradients(trainer),
                 m_PARAMETER_COUNT * sizeof(float)));
    REQUIRE(m_run(&state) == 0 && inlay_trainer_validate(trainer, m_BATCH_SIZE, NULL) == INLAY_OK);
    compare(trainer);
  }
}

static void refuse_what_is_wrong(const inlay_trainer *trainer) {
  REQUIRE(m_train(&state, 0) == -2 && m_train(&state, m_BATCH_SIZE + 1) == -2);
  REQUIRE(m_backward(&state) == -2 && m_apply(&state) == -2);
  REQUIRE(m_forward(&state, m_BATCH_SIZE) == 0 && m_backward(&state) == 0);
  m_gradients(&state)[m_PARAMETER_COUNT - 1] = NAN;
  REQUIRE(strstr(m_status_message(m_apply(&state)), "not finite"));
  REQUIRE(same(m_parameters(&state), inlay_trainer_parameters(trainer),
               m_PARAMETER_COUNT * sizeof(float)));
}

int main(void) {
  inlay_model *model = inlay_model_open("m.tflite", NULL);
  inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
  const inlay_train_options options = training_options();
  REQUIRE(m_train(&state, 1) == -1);
  for (session.isa = INLAY_ISA_PORTABLE; inlay_isa_name(session.isa); session.isa++) {
    if (m_init_isa(&state, inlay_isa_name(session.isa)) != 0) continue;
    inlay_trainer *trainer = inlay_trainer_create(model, &session, &options, NULL);
    REQUIRE(trainer);
    train_both(trainer);
    refuse_what_is_wrong(trainer);
    inlay_trainer_free(trainer);
    puts(inlay_isa_name(session.isa));
  }
  inlay_model_free(model);
  return 0;
}
