/* Training what is not one plain .tflite subgraph: several signatures, SavedModels and circle+. */
#include <stdlib.h>
#include <string.h>

#include "harness/training.h"
#include "savedmodel/models.h"
#include "support/flatbuffer.h"

static inlay_train_options plain_descent(void) {
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  options.optimizer = INLAY_OPTIMIZER_SGD;
  options.learning_rate = 0.5;
  return options;
}

static void expect_answer(inlay_session *session, float first, float second) {
  for (size_t i = 0; i < inlay_tensor_count(inlay_session_input(session, 0)); i++)
    ((float *)input_data(session, 0))[i] = 1;
  run(session);
  assert_memory_equal(output_data(session, 0), ((float[]){first, second}), 2 * sizeof(float));
}

static void free_session(void *session) { inlay_session_free(session); }

static inlay_session *serve(inlay_trainer *trainer, const inlay_session_options *options) {
  return defer(free_session, inlay_trainer_create_session(trainer, options, NULL));
}

static void step_on_ones(inlay_trainer *trainer) {
  inlay_tensor *x = inlay_trainer_input(trainer, 0);
  for (size_t i = 0; i < inlay_tensor_count(x); i++) ((float *)inlay_tensor_data(x))[i] = 1;
  inlay_error error;
  SUCCEEDS(inlay_trainer_step(trainer, inlay_trainer_describe(trainer)->batch_size, &error));
}

static inlay_model *exported(inlay_trainer *trainer) {
  inlay_error error;
  SUCCEEDS(inlay_trainer_export(trainer, path_in_folder("t.tflite"), &error));
  return own_model(inlay_model_open(path_in_folder("t.tflite"), NULL));
}

TEST(another_signature_follows_the_weights_that_it_shares) {
  subgraph *first = new_graph(), *second = add_subgraph(first->builder, "second");
  tensor *own = add_constant(first, INLAY_FLOAT32, SHAPE(2), VALUES(10, 20));
  tensor *shared = add_constant(second, INLAY_FLOAT32, SHAPE(2), VALUES(10, 20));
  shared->buffer = 1;
  add_output(binary(OP_MUL, add_input(first, "x", INLAY_FLOAT32, SHAPE(1, 2)), own), "y");
  add_output(binary(OP_ADD, add_input(second, "x", INLAY_FLOAT32, SHAPE(1, 2)), shared), "y");
  add_signature(first, "scale");
  add_signature(second, "shift");
  const inlay_train_options options = plain_descent();
  inlay_trainer *trainer = start_trainer(open_graph(first, NULL), NULL, &options);
  step_on_ones(trainer);
  inlay_session_options shift = INLAY_SESSION_OPTIONS_INIT;
  shift.signature = "shift";
  expect_answer(serve(trainer, &shift), 6, 11);
  expect_answer(start_session(exported(trainer), &shift), 6, 11);
}

static inlay_model *saved_model(float first_weight) {
  CHECKPOINT(1, {"v", SAVED_FLOAT, SHAPE(2), (float[]){first_weight, 20}, 0, NULL});
  write_model(
      format("%s; restore restore_v; x = float ?,2; c = float 2 : 1 1;"
             "r = ReadVariableOp v dtype=float; p = Mul x r; y = Mul p c; z = AddV2 x r;"
             "sign serving_default x=x > y=y; sign shift x=x > y=z",
             restored("v", "VarHandleOp", "float", "v", "")));
  return open_model_folder();
}

TEST(a_saved_model_trains_its_variables) {
  inlay_train_options options = plain_descent();
  options.batch_size = 4;
  inlay_trainer *trainer = start_trainer(saved_model(10), NULL, &options);
  assert_int_equal(inlay_trainer_weight_count(trainer), 1);
  assert_string_equal(inlay_tensor_name(inlay_trainer_weight(trainer, 0)->value), "v");
  step_on_ones(trainer);
  expect_answer(start_session(exported(trainer), NULL), 5, 10);
  inlay_session_options shift = INLAY_SESSION_OPTIONS_INIT;
  shift.signature = "shift";
  expect_answer(serve(trainer, &shift), 6, 11);

  inlay_error error;
  SUCCEEDS(inlay_trainer_save(trainer, path_in_folder("c"), NULL, &error));
  SUCCEEDS(inlay_trainer_load(start_trainer(open_model_folder(), NULL, &options),
                              path_in_folder("c"), NULL, &error));
  inlay_trainer_load(start_trainer(saved_model(11), NULL, &options), path_in_folder("c"), NULL,
                     &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "from another model");
}

/* The checkpoint is after one step of SGD at 0.5 on ones, for y = x * v + w. */
TEST(a_saved_models_checkpoint_in_format_1_is_read) {
  inlay_model *model = own_model(inlay_model_open(FIXTURES "/version1/saved_model", NULL));
  const inlay_train_options options = plain_descent();
  inlay_trainer *trainer = start_trainer(model, NULL, &options);
  inlay_error error;
  SUCCEEDS(inlay_trainer_load(trainer, FIXTURES "/version1/saved_model_checkpoint", NULL, &error));
  assert_true(has_parameters(trainer, (float[]){10 - 5.5F, 20 - 11, 1 - 5.5F, 2 - 11}));
}

TEST(an_input_with_no_shape_takes_a_batch) {
  CHECKPOINT(1, {"v", SAVED_FLOAT, SHAPE(2), (float[]){10, 20}, 0, NULL});
  write_model(
      format("%s; restore restore_v; x = float; r = ReadVariableOp v dtype=float;"
             "y = Mul x r; sign serving_default x=x > y=y",
             restored("v", "VarHandleOp", "float", "v", "")));
  inlay_session_options session = INLAY_SESSION_OPTIONS_INIT;
  session.shapes = &(inlay_input_shape){0, 2, {4, 2}};
  session.shape_count = 1;
  const inlay_train_options options = plain_descent();
  inlay_trainer *trainer = start_trainer(open_model_folder(), &session, &options);
  assert_true(inlay_trainer_input_is_batched(trainer, 0));
  assert_int_equal(inlay_trainer_describe(trainer)->batch_size, 4);
  step_on_ones(trainer);
  assert_true(has_parameters(trainer, (float[]){5, 10}));
}

#define TABLE(w, ...) \
  flat_table(w, (flat_field[]){__VA_ARGS__}, COUNT(((flat_field[]){__VA_ARGS__})))
#define LIST(w, ...) \
  flat_ref_vector(w, (flat_ref[]){__VA_ARGS__}, COUNT(((flat_ref[]){__VA_ARGS__})))
#define INDICES(w, ...) \
  flat_vector(w, (int32_t[]){__VA_ARGS__}, COUNT(((int32_t[]){__VA_ARGS__})), 4)

/* (x + a) + b, for 7 epochs of SGD at 0.5 on the summed squared error of 3 examples. Only the
 * second op is trainable. */
static inlay_model *circle_plus(void) {
  flat_writer inner = {0}, outer = {0}, *w = &outer;
  flat_ref sgd = TABLE(&inner, {0, 4, 0x3f000000}), ops = INDICES(&inner, 1);
  const uint8_t *settings = flat_finish(&inner,
                                        TABLE(&inner, {2, 1, 1}, {3, 0, sgd}, {4, 1, 2}, {7, 4, 7},
                                              {8, 4, 3}, {9, 1, 1}, {10, 0, ops}),
                                        "CTR0");
  flat_ref buffers =
      LIST(w, flat_table(w, NULL, 0), TABLE(w, {0, 0, flat_vector(w, (float[]){1, 2}, 8, 1)}),
           TABLE(w, {0, 0, flat_vector(w, settings, inner.used, 1)}));
  flat_ref shape = INDICES(w, 1, 2);
  flat_ref computed = TABLE(w, {0, 0, shape}), constant = TABLE(w, {0, 0, shape}, {2, 4, 1});
  flat_ref adds = LIST(w, TABLE(w, {1, 0, INDICES(w, 0, 1)}, {2, 0, INDICES(w, 2)}),
                       TABLE(w, {1, 0, INDICES(w, 2, 3)}, {2, 0, INDICES(w, 4)}));
  flat_ref graph = TABLE(w, {0, 0, LIST(w, computed, constant, computed, constant, computed)},
                         {1, 0, INDICES(w, 0)}, {2, 0, INDICES(w, 4)}, {3, 0, adds});
  flat_ref entry = TABLE(w, {0, 0, flat_string(w, "CIRCLE_TRAINING")}, {1, 4, 2});
  const uint8_t *file =
      flat_finish(w,
                  TABLE(w, {1, 0, LIST(w, flat_table(w, NULL, 0))}, {2, 0, LIST(w, graph)},
                        {4, 0, buffers}, {6, 0, LIST(w, entry)}),
                  "CIR0");
  write_bytes("plus.circle", file, outer.used);
  free(inner.memory);
  free(outer.memory);
  return own_model(inlay_model_open(path_in_folder("plus.circle"), NULL));
}

TEST(a_circle_file_brings_its_settings) {
  inlay_model *model = circle_plus();
  inlay_train_options options = INLAY_TRAIN_OPTIONS_INIT;
  inlay_error error;
  SUCCEEDS(inlay_model_train_options(model, &options, &error));
  assert_true(options.epochs == 7 && options.batch_size == 3);
  inlay_trainer *trainer = start_trainer(model, NULL, &options);
  assert_int_equal(inlay_trainer_weight_count(trainer), 1);
  assert_int_equal(inlay_trainer_weight(trainer, 0)->tensor, 3);
  step_on_ones(trainer);
  assert_true(has_parameters(trainer, (float[]){1 - 0.5F * 3 * 3, 2 - 0.5F * 3 * 5}));
}

TEST_MAIN(CASE(another_signature_follows_the_weights_that_it_shares),
          CASE(a_saved_model_trains_its_variables),
          CASE(a_saved_models_checkpoint_in_format_1_is_read),
          CASE(an_input_with_no_shape_takes_a_batch), CASE(a_circle_file_brings_its_settings))
