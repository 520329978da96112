/* New weights in the awkward places of a file, and circle+ settings. */
#include <stdlib.h>
#include <string.h>

#include "formats/tflite/training_settings.h"
#include "formats/writer/export.h"
#include "support/flatbuffer.h"
#include "written.h"

static const float ones[] = {1, 1, 1, 1}, counted[] = {1, 2, 3, 4};

static inlay_model *exported(const inlay_model *model, const inlay_new_weight *weight,
                             const char *name) {
  inlay_error error;
  EXPECT(inlay_export(model, NULL, weight, weight != NULL, path_in_folder(name), &error) == 0, "%s",
         error.message);
  return open_written(name);
}

static inlay_new_weight new_values(const tensor *t) {
  return (inlay_new_weight){.tensor = t->index, .data = counted};
}

/* Gives the file's tensor the new values, which the references then work from. */
static tensor *will_be_counted(tensor *t) { return set_values(t, (double[]){1, 2, 3, 4}); }

TEST(a_weight_with_its_own_bytes_changes_in_place) {
  subgraph *g = new_graph();
  tensor *w = will_be_counted(add_weights(g, SHAPE(2, 2), 1));
  add_output(fully_connected(floats(g, SHAPE(3, 2)), w, NULL, false), "y");
  const inlay_model *old = open_graph(randomize(w, -1, 1)->graph, NULL);
  inlay_new_weight weight = new_values(w);
  const inlay_model *model = exported(old, &weight, "m.tflite");
  expect_run(start_session(model, NULL), g);
  assert_int_equal(inlay_model_describe(model)->file_bytes, inlay_model_describe(old)->file_bytes);
}

TEST(tensors_that_share_a_buffer_part) {
  subgraph *g = new_graph();
  tensor *first = add_weights(g, SHAPE(4), 1),
         *second = add_constant(g, first->type, SHAPE(4), NULL);
  will_be_counted(second)->buffer = 1;
  add_output(binary(OP_ADD, binary(OP_MUL, floats(g, SHAPE(4)), first), second), NULL);
  inlay_new_weight weight = new_values(second);
  expect_run(start_session(exported(open_graph(g, NULL), &weight, "m.tflite"), NULL), g);
}

TEST(a_dropped_bias_comes_back) {
  for (int inputs = 2; inputs <= 3; inputs++) {
    subgraph *g = new_graph();
    tensor *bias = will_be_counted(add_weights(g, SHAPE(4), 1));
    add_output(fully_connected(floats(g, SHAPE(2, 3)), add_weights(g, SHAPE(4, 3), 1), bias, false),
               NULL);
    g->ops[0]->inputs[2] = -1;
    g->ops[0]->input_count = inputs;
    inlay_new_weight weight = {0, -1, counted, 0, 2, INLAY_SHAPE(4), "restored"};
    const inlay_model *model = exported(open_graph(g, NULL), &weight, "m.tflite");
    expect_run(start_session(model, NULL), g);
    assert_memory_equal(inlay_tensor_data(tensor_named(model, "restored")), counted,
                        sizeof counted);
  }
}

TEST(half_and_sparse_weights_become_plain) {
  for (int sparse = 0; sparse < 2; sparse++) {
    subgraph *g = new_graph();
    tensor *stored = add_constant(g, sparse ? INLAY_FLOAT32 : INLAY_FLOAT16, SHAPE(4), NULL);
    tensor *w = will_be_counted(add_tensor(g, INLAY_FLOAT32, SHAPE(4)));
    sparsity layout = {.order = INTS(0), .levels = {{.size = 4}}};
    if (sparse) stored->sparsity = &layout;
    add_op(sparse ? OP_DENSIFY : OP_DEQUANTIZE, TENSORS(stored), TENSORS(w));
    add_output(binary(OP_MUL, floats(g, SHAPE(4)), w), NULL);
    inlay_new_weight weight = new_values(sparse ? stored : w);
    const inlay_model *model = exported(open_graph(g, NULL), &weight, "m.tflite");
    expect_run(start_session(model, NULL), g);
    expect_ops(model, "MUL");
  }
}

TEST(either_format_from_either) {
  subgraph *g = new_graph();
  add_output(dense_layer(add_input(g, "x", INLAY_FLOAT32, SHAPE(2, 3)), 4), "y");
  add_signature(g, "predict");
  const inlay_model *circle = exported(open_graph(g, NULL), NULL, "m.circle");
  const inlay_model *back = exported(circle, NULL, "m.tflite");
  assert_string_equal(inlay_model_describe(circle)->format, "circle");
  assert_string_equal(inlay_model_describe(back)->format, "tflite");
  assert_string_equal(inlay_model_signature_name(back, 0), "predict");
  expect_run(start_session(back, NULL), g);

  g->builder->circle = true;
  tensor *x = g->inputs[0].tensor;
  add_op(OP_INSTANCE_NORM, TENSORS(x, x, x), TENSORS(add_tensor(g, x->type, x->shape)));
  inlay_error error;
  inlay_check_export(open_graph(g, NULL), NULL, "m.tflite", &error);
  expect_error(&error, INLAY_UNSUPPORTED, "INSTANCE_NORM");
  assert_int_equal(inlay_check_export(open_graph(g, NULL), NULL, "m.circle", NULL), INLAY_OK);
}

#define TABLE(w, ...) \
  flat_table(w, (flat_field[]){__VA_ARGS__}, COUNT(((flat_field[]){__VA_ARGS__})))
#define LIST(w, ...) \
  flat_ref_vector(w, (flat_ref[]){__VA_ARGS__}, COUNT(((flat_ref[]){__VA_ARGS__})))

enum { OUTSIDE = 1024 };

/* A circle+ file with one ADD of two constants. The first, ones, lies after the FlatBuffer. */
static const inlay_model *circle_plus(int optimizer, int32_t trainable_op) {
  flat_writer inner = {0}, outer = {0}, *w = &outer;
  flat_ref adam = TABLE(&inner, {0, 4, 0x3f000000}, {1, 4, 0x3e800000});
  flat_ref loss = TABLE(&inner, {0, 1, true}), ops = flat_vector(&inner, &trainable_op, 1, 4);
  flat_ref root = TABLE(&inner, {1, 1, optimizer}, {2, 1, 2}, {3, 0, adam}, {4, 1, 1}, {5, 1, 2},
                        {6, 0, loss}, {7, 4, 5}, {8, 4, 32}, {9, 1, 1}, {10, 0, ops});
  const uint8_t *settings = flat_finish(&inner, root, "CTR0");
  flat_ref buffers = LIST(w, flat_table(w, NULL, 0), TABLE(w, {1, 8, OUTSIDE}, {2, 8, sizeof ones}),
                          TABLE(w, {0, 0, flat_vector(w, settings, inner.used, 1)}));
  flat_ref shape = flat_vector(w, (int32_t[]){4}, 1, 4), sum = flat_vector(w, (int32_t[]){1}, 1, 4);
  flat_ref add = TABLE(w, {1, 0, flat_vector(w, (int32_t[]){0, 0}, 2, 4)}, {2, 0, sum});
  flat_ref graph =
      TABLE(w, {0, 0, LIST(w, TABLE(w, {0, 0, shape}, {2, 4, 1}), TABLE(w, {0, 0, shape}))},
            {2, 0, sum}, {3, 0, LIST(w, add)});
  flat_ref entry = TABLE(w, {0, 0, flat_string(w, "CIRCLE_TRAINING")}, {1, 4, 2});
  root = TABLE(w, {1, 0, LIST(w, flat_table(w, NULL, 0))}, {2, 0, LIST(w, graph)}, {4, 0, buffers},
               {6, 0, LIST(w, entry)});
  uint8_t file[OUTSIDE + sizeof ones] = {0};
  const uint8_t *start = flat_finish(w, root, "CIR0");
  memcpy(file, start, outer.used);
  memcpy(file + OUTSIDE, ones, sizeof ones);
  free(inner.memory);
  free(outer.memory);
  write_bytes("plus.circle", file, sizeof file);
  return open_written("plus.circle");
}

static void free_pool(void *pool) { inlay_pool_free(pool); }

static inlay_circle_training settings_of(const inlay_model *model, inlay_error *error) {
  static inlay_pool pool;
  pool.allocator = inlay_default_allocator();
  inlay_circle_training settings;
  inlay_read_circle_training(model, defer(free_pool, &pool), &settings, error);
  return settings;
}

TEST(metadata_and_outside_buffers_survive_new_tables) {
  inlay_new_weight weight = {0, -1, counted, 0, 1, INLAY_SHAPE(4), "added"};
  const inlay_model *model = exported(circle_plus(1, 0), &weight, "m.tflite");
  inlay_session *session = start_session(model, NULL);
  run(session);
  assert_memory_equal(output_data(session, 0), ((float[]){2, 3, 4, 5}), sizeof ones);

  inlay_circle_training s = settings_of(model, NULL);
  assert_true(s.present && s.optimizer == CIRCLE_ADAM && s.loss == CIRCLE_ENTROPY);
  assert_true(s.learning_rate == 0.5f && s.beta1 == 0.25f && s.beta2 == 0 && s.from_logits);
  assert_true(s.sums && s.epochs == 5 && s.batch_size == 32);
  assert_true(s.trainable_op_count == 1 && s.trainable_ops[0] == 0);
}

TEST(faulty_settings_are_refused) {
  inlay_error error;
  assert_false(settings_of(circle_plus(7, 0), &error).present);
  expect_error(&error, INLAY_BAD_MODEL, "unknown optimizer");
  assert_false(settings_of(circle_plus(0, 1), &error).present);
  expect_error(&error, INLAY_BAD_MODEL, "an op that the model lacks");
}

TEST_MAIN(CASE(a_weight_with_its_own_bytes_changes_in_place),
          CASE(tensors_that_share_a_buffer_part), CASE(a_dropped_bias_comes_back),
          CASE(half_and_sparse_weights_become_plain), CASE(either_format_from_either),
          CASE(metadata_and_outside_buffers_survive_new_tables), CASE(faulty_settings_are_refused))
