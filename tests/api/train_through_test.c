/* Gradients through what a model spells out with subgraphs or with rounding. */
#include "harness/training.h"
#include "support/control.h"
#include "support/recur.h"

enum { STEPS = 6, WIDTH = 3 };

static tensors has_input(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, x.at[TIME], STEPS)));
}

static double loss_with(inlay_trainer *trainer, float *parameter, float value) {
  inlay_error error;
  *parameter = value;
  SUCCEEDS(inlay_trainer_validate(trainer, inlay_trainer_describe(trainer)->batch_size, &error));
  return inlay_trainer_loss(trainer);
}

static const float *gradients_of(inlay_trainer *trainer) {
  inlay_error error;
  SUCCEEDS(
      inlay_trainer_forward(trainer, inlay_trainer_describe(trainer)->batch_size, true, &error));
  SUCCEEDS(inlay_trainer_backward(trainer, &error));
  return inlay_trainer_gradients(trainer);
}

TEST(a_counted_loop_agrees_with_finite_differences) {
  subgraph *g = new_graph();
  tensor *x = dense_layer(floats(g, SHAPE(STEPS, 2)), WIDTH);
  tensor *zeros = add_constant(g, INLAY_FLOAT32, SHAPE(1, WIDTH), NULL);
  tensor *history = add_constant(g, INLAY_FLOAT32, x->shape, NULL);
  tensor *weights = add_weights(g, SHAPE(WIDTH, WIDTH), 0.8);
  add_output(loop(has_input, recur,
                  TENSORS(add_scalar(g, INLAY_INT32, 0), x, zeros, history, weights), NULL)
                 .at[HISTORY],
             NULL);
  const inlay_model *model = open_graph(g, NULL);
  FOR_EACH_ISA (isa) {
    inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
    session.isa = isa;
    inlay_trainer *trainer = start_trainer(model, &session, NULL);
    fill_batch(trainer, 1);
    assert_int_equal(inlay_trainer_describe(trainer)->parameter_count, (2 + 1 + WIDTH) * WIDTH);
    for (int i = 0; i < (2 + 1 + WIDTH) * WIDTH; i++) {
      const double got = gradients_of(trainer)[i];
      float *w = inlay_trainer_parameters(trainer) + i, was = *w;
      const double rise = loss_with(trainer, w, was + 0.01F) - loss_with(trainer, w, was - 0.01F);
      *w = was;
      EXPECT(is_close(got, rise / 0.02, (tolerance){5e-5, 2e-3}), "%d: %g, not %g", i, got,
             rise / 0.02);
    }
  }
}

static tensors is_small(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, x.at[0], 4)));
}

static tensors add_second(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(binary(OP_ADD, x.at[0], x.at[1]), x.at[1], with_scalar(OP_ADD, x.at[2], 1)));
}

/* The first turn is unrolled, since its test is a constant. The rest go on from there. */
TEST(a_loop_may_come_to_depend_on_data) {
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(1, 1), VALUES(1.5));
  tensor *zero = add_scalar(g, INLAY_FLOAT32, 0);
  tensor *turns =
      loop(is_small, add_second, TENSORS(zero, reshape(x, (ints){0}), zero), NULL).at[2];
  tensor *y = add_output(dense_layer(reshape(turns, SHAPE(1, 1)), 1), NULL);
  inlay_trainer *trainer = start_trainer(open_graph(g, NULL), NULL, NULL);
  *(float *)inlay_tensor_data(inlay_trainer_input(trainer, 0)) = 1.5F;
  gradients_of(trainer);
  const float *got = inlay_tensor_data(inlay_trainer_output(trainer, 0));
  assert_true(turns->values[0] == 3 && is_close(*got, y->values[0], FEW_ROUNDINGS));
}

TEST(fake_quantization_passes_the_gradient_within_its_range) {
  subgraph *g = new_graph();
  tensor *w = add_constant(g, INLAY_FLOAT32, SHAPE(4), VALUES(-9, -0.3, 0.8, 9));
  tensor *x = binary(OP_ADD, input_of(g, INLAY_FLOAT32, SHAPE(1, 4), VALUES(0, 0, 0, 0)), w);
  add_op(OP_FAKE_QUANT, TENSORS(x), TENSORS(add_output(add_tensor(g, x->type, x->shape), NULL)));
  option_float(g->ops[1], 0, -0.5F);
  option_float(g->ops[1], 1, 1);
  option_int(g->ops[1], 2, 2);
  const float want[] = {0, -0.25F, 0.5F, 0};
  const float *got = gradients_of(start_trainer(open_graph(g, NULL), NULL, NULL));
  for (int i = 0; i < 4; i++) assert_true(got[i] == want[i]);
}

TEST_MAIN(CASE(a_counted_loop_agrees_with_finite_differences),
          CASE(a_loop_may_come_to_depend_on_data),
          CASE(fake_quantization_passes_the_gradient_within_its_range))
