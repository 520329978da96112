/* Sessions: their tensors, names, signatures and threads. */
#include <pthread.h>

#include "harness/samples.h"

TEST(tensors_describe_themselves) {
  const inlay_session *session = start_session(open_graph(mixed_model(), NULL), NULL);
  assert_int_equal(inlay_session_input_count(session), 2);
  const inlay_tensor *image = inlay_session_input(session, 0);
  assert_string_equal(inlay_tensor_name(image), "image");
  assert_string_equal(inlay_tensor_source_name(image), "serving_default_image:0");
  assert_int_equal(inlay_tensor_type(image), INLAY_FLOAT32);
  assert_int_equal(inlay_tensor_rank(image), 4);
  assert_memory_equal(inlay_tensor_shape(image), ((int64_t[]){1, 4, 4, 2}), 4 * sizeof(int64_t));
  assert_true(inlay_tensor_axis_is_free(image, 0));
  assert_false(inlay_tensor_axis_is_free(image, 1));
  assert_int_equal(inlay_tensor_count(image), 32);
  assert_int_equal(inlay_tensor_bytes(image), 32 * sizeof(float));
  assert_string_equal(inlay_tensor_name(inlay_session_output(session, 1)), "class");
}

TEST(inputs_start_as_zeros_and_pointers_stay) {
  const subgraph *g = mixed_model();
  inlay_session *session = start_session(open_graph(g, NULL), NULL);
  expect_zero_inputs(session);
  const void *input = input_data(session, 1), *output = output_data(session, 1);
  expect_run(session, g);
  inlay_session_reset(session);
  expect_run(session, g);
  assert_ptr_equal(input_data(session, 1), input);
  assert_ptr_equal(output_data(session, 1), output);
}

TEST(success_leaves_the_error_alone) {
  inlay_error error = {INLAY_LIMIT, "untouched"};
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  inlay_session *session = inlay_session_create(model, NULL, &error);
  size_t bytes;
  inlay_model_arena_bytes(model, NULL, &bytes, &error);
  inlay_session_resize(session, &(inlay_input_shape){0, 2, {3, 8}}, 1, &error);
  inlay_session_bind_input(session, 0, NULL, 0, &error);
  inlay_session_run(session, &error);
  inlay_session_free(session);
  expect_error(&error, INLAY_LIMIT, "untouched");
}

TEST(names_are_tried_in_order) {
  subgraph *g = new_graph();
  static const char *const in_signature[] = {"a", "b", "0", NULL, NULL};
  static const char *const in_file[] = {"b", "2", "c", "1", NULL};
  for (int i = 0; i < COUNT(in_file); i++)
    add_output(add_input(g, in_signature[i], INLAY_FLOAT32, SCALAR), in_signature[i]);
  add_signature(g, "names");
  for (int i = 0; i < COUNT(in_file); i++) g->tensors[i]->name = in_file[i];
  const inlay_session *session = start_session(open_graph(g, NULL), NULL);
  static const struct {
    const char *name;
    int index;
  } cases[] = {{"a", 0},   {"b", 1},   {"0", 2},           {"c", 2},   {"2", 1},
               {"1", 3},   {"4", 4},   {"5", -1},          {"-1", -1}, {"4x", -1},
               {" 4", -1}, {NULL, -1}, {"4294967296", -1}, {"A", -1}};
  for (int i = 0; i < COUNT(cases); i++) {
    assert_int_equal(inlay_session_input_index(session, cases[i].name), cases[i].index);
    assert_int_equal(inlay_session_output_index(session, cases[i].name), cases[i].index);
  }
  assert_string_equal(inlay_tensor_name(inlay_session_input(session, 3)), "1");
  assert_string_equal(inlay_tensor_name(inlay_session_input(session, 4)), "");
}

TEST(each_signature_runs_its_own_subgraph) {
  subgraph *first = small_mlp(2), *empty = add_subgraph(first->builder, NULL);
  subgraph *negate = add_subgraph(first->builder, "negate");
  add_output(unary(OP_NEG, add_input(negate, "x", INLAY_INT32, SHAPE(3))), "y");
  add_signature(negate, "negate");
  add_signature(empty, "nothing");
  /* An op that inlay lacks matters only to those who run it. */
  subgraph *unusable = add_subgraph(first->builder, "unusable");
  add_op_to(unusable, OP_CUSTOM, NO_TENSORS, NO_TENSORS)->custom_name = "Mystery";
  const inlay_model *model = open_graph(first, NULL);
  assert_int_equal(inlay_model_describe(model)->subgraph_count, 4);
  assert_int_equal(inlay_model_signature_count(model), 2);
  assert_string_equal(inlay_model_signature_name(model, 1), "negate");
  assert_int_equal(inlay_model_signature(model, 1)->subgraph, negate->index);

  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  const subgraph *graphs[] = {first, empty, negate};
  for (int i = 0; i < COUNT(graphs); i++) {
    options.signature = graphs[i]->signature;
    expect_run(start_session(model, &options), graphs[i]);
  }
  options.signature = "absent";
  inlay_error error;
  assert_null(inlay_session_create(model, &options, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "absent");
  expect_error(&error, INLAY_BAD_ARGUMENT, "negate");
}

TEST(an_older_file_has_no_signatures) {
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  assert_int_equal(inlay_model_signature_count(model), 0);
  assert_int_equal(inlay_session_output_index(start_session(model, NULL), "scores"), 0);
}

TEST(an_instruction_set_that_is_missing_is_refused) {
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.isa = inlay_isa_available(INLAY_ISA_NEON) ? INLAY_ISA_AVX2 : INLAY_ISA_NEON;
  inlay_error error;
  assert_null(inlay_session_create(model, &options, &error));
  expect_error(&error, error.status, inlay_isa_name(options.isa));
  options.isa = (inlay_isa)99;
  assert_null(inlay_session_create(model, &options, NULL));
}

enum { THREADS = 4, ROUNDS = 50, BATCHES = 12 };

typedef struct worker {
  pthread_t thread;
  const inlay_model *model;
  const subgraph **by_batch;
  int first_batch, right_answers;
} worker;

/* cmocka's assertions belong to the main thread, so a worker only counts. */
static bool answers_rightly(const inlay_model *model, const subgraph *g) {
  const tensor *x = g->inputs[0].tensor, *y = g->outputs[0].tensor;
  inlay_session *session = inlay_session_create(model, NULL, NULL);
  inlay_input_shape shape = {0, 2, {x->shape.at[0], x->shape.at[1]}};
  bool right = inlay_session_resize(session, &shape, 1, NULL) == INLAY_OK;
  if (right) store_elements(x->type, input_data(session, 0), x->values, element_count(x->shape));
  right = right && inlay_session_run(session, NULL) == INLAY_OK;
  FOR_EACH_ELEMENT (i, y)
    right = right &&
            is_close(load_element(y->type, output_data(session, 0), i), y->values[i], LONG_SUMS);
  inlay_session_free(session);
  return right;
}

static void *work(void *argument) {
  worker *w = argument;
  for (int i = 0; i < ROUNDS; i++)
    w->right_answers += answers_rightly(w->model, w->by_batch[(w->first_batch + i) % BATCHES]);
  return NULL;
}

TEST(threads_share_one_model) {
  const subgraph *by_batch[BATCHES];
  for (int i = 0; i < BATCHES; i++) by_batch[i] = small_mlp(i + 1);
  const inlay_model *model = open_graph(by_batch[0], NULL);
  worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){.model = model, .by_batch = by_batch, .first_batch = 3 * i};
    assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
  for (int i = 0; i < THREADS; i++) assert_int_equal(workers[i].right_answers, ROUNDS);
}

TEST_MAIN(CASE(tensors_describe_themselves), CASE(inputs_start_as_zeros_and_pointers_stay),
          CASE(success_leaves_the_error_alone), CASE(names_are_tried_in_order),
          CASE(each_signature_runs_its_own_subgraph), CASE(an_older_file_has_no_signatures),
          CASE(an_instruction_set_that_is_missing_is_refused), CASE(threads_share_one_model))
