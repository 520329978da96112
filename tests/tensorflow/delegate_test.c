/* The TensorFlow delegate. All but the first two tests need the library, in INLAY_TEST_TENSORFLOW.
 */
#include <inlay/tensorflow.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "flex.h"
#include "support/control.h"

static const char *library(void) {
  const char *path = getenv("INLAY_TEST_TENSORFLOW");
  if (path) return path;
  print_message("skipped: set INLAY_TEST_TENSORFLOW to TensorFlow's library\n");
  skip();
  return "";
}

static void free_tensorflow(void *tensorflow) { inlay_tensorflow_free(tensorflow); }

static inlay_model *open_with_tensorflow(const subgraph *g, const char *allowed_ops) {
  inlay_tensorflow_options where = INLAY_TENSORFLOW_OPTIONS_INIT;
  where.library = library();
  where.allowed_ops = allowed_ops;
  where.allocator = &new_counting_allocator()->allocator;
  inlay_error error;
  inlay_tensorflow *tensorflow = defer(free_tensorflow, inlay_tensorflow_create(&where, &error));
  EXPECT(tensorflow, "%s", error.message);
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.delegates = (const inlay_delegate *[]){inlay_tensorflow_delegate(tensorflow)};
  options.delegate_count = 1;
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  inlay_model *model = own_model(inlay_model_from_memory(file, bytes, &options, &error));
  EXPECT(model, "%s", error.message);
  return model;
}

static wire typed(const char *name, inlay_type type) {
  wire node = {0};
  set_type(&node, name, type);
  return node;
}

static tensor *result_of(const char *op, wire node, tensors inputs, inlay_type type) {
  tensor *y = add_tensor(inputs.at[0]->graph, type, SCALAR);
  add_flex_op(y->graph, op, node, inputs, TENSORS(y));
  return y;
}

/* Of matrices that are 1 by 1. */
static tensor *inverse(tensor *x) {
  tensor *y = flex("MatrixInverse", typed("T", INLAY_FLOAT32), TENSORS(x), x);
  for (int i = 0; i < x->shape.at[0]; i++) y->values[i] = 1 / x->values[i];
  return y;
}

static tensor *matrices(subgraph *g) {
  return input_of(g, INLAY_FLOAT32, SHAPE(2, 1, 1), VALUES(2, 4));
}

static inlay_support look_at_options(void *seen, const inlay_node_info *node,
                                     inlay_error *why_not) {
  (void)why_not;
  size_t bytes;
  const void *count = inlay_node_attribute(node, "count", &bytes);
  *(int *)seen += count && bytes == 2 && memcmp(count, "\x18\x07", 2) == 0;
  *(int *)seen += inlay_node_custom_option(node, "k", 9) == 5 ? 10 : 0;
  assert_null(inlay_node_attribute(node, "other", NULL));
  assert_true(inlay_node_custom_option(node, "other", 9) == 9);
  return INLAY_NOT_SUPPORTED;
}

TEST(any_delegate_can_read_attributes_and_custom_options) {
  static const uint8_t k_is_5[] = {'k', 0, 1, 3, 1, 1, 1, 5, 4, 2, 0x24, 1};
  subgraph *g = new_graph();
  wire node = {0};
  set_int(&node, "count", 7);
  tensor *x = matrices(g);
  add_output(flex("Second", NO_ATTRIBUTES, TENSORS(flex("First", node, TENSORS(x), x)), x), "y");
  g->ops[1]->custom_name = "Mine";
  g->ops[1]->custom_options = k_is_5;
  g->ops[1]->custom_option_bytes = sizeof k_is_5;
  int seen = 0;
  inlay_delegate looker = INLAY_CUSTOM_OP("looker", NULL, inlay_shapes_of_float_map);
  looker.supports = look_at_options;
  looker.context = &seen;
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.delegates = (const inlay_delegate *[]){&looker};
  options.delegate_count = 1;
  options.ignore_environment = true;
  size_t bytes;
  const uint8_t *file = builder_bytes(g->builder, &bytes);
  assert_non_null(own_model(inlay_model_from_memory(file, bytes, &options, NULL)));
  assert_int_equal(seen, 11);
}

TEST(without_the_library_the_ops_and_the_remedy_are_named) {
  subgraph *g = new_graph();
  add_output(inverse(matrices(g)), "y");
  save_model(g);
  expect_failure("INLAY_TENSORFLOW= inlay run m.tflite --zeros", 1,
                 "FlexMatrixInverse (op 0: a TensorFlow op that inlay lacks); TensorFlow can run");
  expect_failure("INLAY_TENSORFLOW=absent inlay run m.tflite --zeros", 1,
                 "INLAY_TENSORFLOW: cannot load TensorFlow from absent");
  expect_failure("inlay run m.tflite --zeros --tensorflow .", 1, "it holds no such library");
  expect_failure("inlay run m.tflite --zeros --tensorflow m.tflite", 1, "cannot load TensorFlow");
}

static tensors counts_down(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_GREATER, x.at[0], 0)));
}

static tensors invert(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_SUB, x.at[0], 1), with_scalar(OP_ADD, inverse(x.at[1]), 1)));
}

static void *cancel_soon(void *execution) {
  nanosleep(&(struct timespec){0, 20000000}, NULL);
  inlay_execution_cancel(execution);
  return NULL;
}

static void expect_cancelled(inlay_session *session) {
  pthread_t thread;
  pthread_create(&thread, NULL, cancel_soon, inlay_session_execution(session));
  inlay_status status = inlay_session_run(session, NULL);
  pthread_join(thread, NULL);
  assert_int_equal(status, INLAY_CANCELLED);
}

TEST(a_long_loop_is_one_plan_that_can_be_cancelled) {
  subgraph *g = new_graph();
  tensor *turns = input_of(g, INLAY_INT32, SCALAR, VALUES(3));
  add_output(loop(counts_down, invert, TENSORS(turns, matrices(g)), NULL).at[1], NULL);
  inlay_session *session = start_session(open_with_tensorflow(g, NULL), NULL);
  assert_false(inlay_session_describe(session)->is_partial);
  expect_run(session, g);
  *(int32_t *)input_data(session, 0) = INT32_MAX;
  expect_cancelled(session);
  expect_run(session, g);

  *(float *)input_data(session, 1) = 0;
  inlay_error error;
  inlay_session_run(session, &error);
  expect_error(&error, INLAY_BAD_DATA, "not invertible");
  expect_run(session, g);
}

TEST(a_cancel_reaches_an_op_that_waits) {
  enum { VALUE_LIST = 1, LIST_TYPE = 6, NODE_ATTRIBUTE = 5, TF_INT32 = 3 };
  wire list = {0}, value = {0}, entry = {0}, nodes[2] = {{0}};
  put_number_field(&list, LIST_TYPE, TF_INT32);
  put_bytes_field(&value, VALUE_LIST, list.data, list.bytes);
  put_bytes_field(&entry, 1, "component_types", strlen("component_types"));
  put_bytes_field(&entry, 2, value.data, value.bytes);
  for (int i = 0; i < 2; i++) put_bytes_field(&nodes[i], NODE_ATTRIBUTE, entry.data, entry.bytes);
  subgraph *g = new_graph();
  tensor *queue = add_tensor(g, INLAY_RESOURCE, SCALAR);
  add_flex_op(g, "FIFOQueueV2", nodes[0], NO_TENSORS, TENSORS(queue));
  add_output(result_of("QueueDequeueV2", nodes[1], TENSORS(queue), INLAY_INT32), NULL);
  inlay_session *session =
      start_session(open_with_tensorflow(g, "FIFOQueueV2, QueueDequeueV2"), NULL);
  expect_cancelled(session);
  inlay_execution_set_deadline(inlay_session_execution(session), 0.01);
  assert_int_equal(inlay_session_run(session, NULL), INLAY_TIMED_OUT);
}

/* Two lists are joined by an op that inlay lacks, so all of them are TensorFlow's. */
TEST(lists_pass_through_a_loop) {
  enum { TURNS = 40 };
  subgraph *g = new_graph(), *test = add_subgraph(g->builder, "test"),
           *turn = add_subgraph(g->builder, "turn");
  for (int i = 0; i < 2; i++) {
    subgraph *inner = i ? turn : test;
    tensor *n = add_input(inner, NULL, INLAY_INT32, SCALAR),
           *list = add_input(inner, NULL, INLAY_VARIANT, SCALAR);
    add_output(with_scalar(i ? OP_SUB : OP_GREATER, n, i), NULL);
    if (i)
      add_output(result_of("TensorListPushBack", typed("element_dtype", INLAY_INT32),
                           TENSORS(list, n), INLAY_VARIANT),
                 NULL);
  }
  wire empty = typed("element_dtype", INLAY_INT32);
  set_type(&empty, "shape_type", INLAY_INT32);
  tensor *n = input_of(g, INLAY_INT32, SCALAR, VALUES(TURNS)),
         *any = add_scalar(g, INLAY_INT32, -1),
         *list = result_of("EmptyTensorList", empty, TENSORS(any, any), INLAY_VARIANT),
         *full = add_tensor(g, INLAY_VARIANT, SCALAR);
  operation *repeat =
      add_op(OP_WHILE, TENSORS(n, list), TENSORS(add_tensor(g, INLAY_INT32, SCALAR), full));
  option_int(repeat, 0, test->index);
  option_int(repeat, 1, turn->index);
  list = result_of("TensorListConcatLists", typed("element_dtype", INLAY_INT32),
                   TENSORS(full, full), INLAY_VARIANT);
  add_output(result_of("TensorListStack", typed("element_dtype", INLAY_INT32), TENSORS(list, any),
                       INLAY_INT32),
             NULL);
  inlay_session *session = start_session(open_with_tensorflow(g, NULL), NULL);
  for (int turns = TURNS; turns > 0; turns -= 13) {
    *(int32_t *)input_data(session, 0) = turns;
    run(session);
    assert_int_equal(inlay_tensor_count(inlay_session_output(session, 0)), 2 * turns);
    for (int i = 0; i < 2 * turns; i++)
      assert_int_equal(((int32_t *)output_data(session, 0))[i], turns - i % turns);
  }
}

TEST(a_saved_model_takes_strings_through_tensorflow) {
  write_model(
      "x = string ?; coded = EncodeBase64 x pad=true; y = DecodeBase64 coded;"
      "sign serving_default x=x > coded=coded:0 y=y:0");
  const char *text = "longer-than-the-cells-of-tensorflow";
  expect_rows(format("--tensorflow '%s' --input x=%s", library(), text),
              format("\"bG9uZ2VyLXRoYW4tdGhlLWNlbGxzLW9mLXRlbnNvcmZsb3c=\",\"%s\"", text));
  json_t *report = expect_json(format("INLAY_TENSORFLOW='%s' inlay inspect m --json", library())),
         *partitions = json_object_get(report, "partitions");
  assert_int_equal(json_array_size(partitions), 1);
  assert_int_equal(json_array_size(json_object_get(json_array_get(partitions, 0), "ops")), 2);
}

/* The file does not say which of the op's outputs has which name. */
TEST(tensorflow_describes_the_ops_of_a_function) {
  write_model(
      "x = float 1,1; def f a > d:log_abs_determinant:0 d:sign:0; d = LogMatrixDeterminant a "
      "T=float; end;"
      "y = PartitionedCall x f=@f; sign serving_default x=x > log=y:0 sign=y:1");
  expect_rows(format("--tensorflow '%s' --input x=-1", library()), "0.0,-1.0");
}

TEST(ops_that_can_reach_outside_need_leave) {
  static const char *const suspects[] = {
      "ReadFile",      "MatchingFiles",  "WriteFile", "PrintV2",         "Abort",
      "DebugIdentity", "ImmutableConst", "RestoreV2", "PyFuncStateless", "DecodeProtoV2"};
  subgraph *g = new_graph();
  tensor *name = add_input(g, NULL, INLAY_STRING, SCALAR);
  for (int i = 0; i < (int)COUNT(suspects); i++)
    result_of(suspects[i], NO_ATTRIBUTES, TENSORS(name), INLAY_STRING);
  result_of("NoSuchOp", NO_ATTRIBUTES, TENSORS(name), INLAY_STRING);
  result_of("EncodeBase64", NO_ATTRIBUTES, TENSORS(name, name), INLAY_STRING);
  inlay_model *model = open_with_tensorflow(g, "Read,ReadFiles");
  for (int i = 0; i < (int)COUNT(suspects); i++)
    expect_contains(inlay_model_op(model, 0, i)->unsupported, format("--allow-op %s", suspects[i]));
  expect_contains(inlay_model_op(model, 0, g->op_count - 2)->unsupported, "nor this TensorFlow");
  expect_contains(inlay_model_op(model, 0, g->op_count - 1)->unsupported, "its operands");

  write_model("x = string (); y = ReadFile x; sign serving_default x=x > y=y:0");
  write_text("note", "hello");
  expect_rows(format("--tensorflow '%s' --allow-op ReadFile --input x=note", library()),
              "\"hello\"");
}

TEST_MAIN(CASE(any_delegate_can_read_attributes_and_custom_options),
          CASE(without_the_library_the_ops_and_the_remedy_are_named),
          CASE(a_long_loop_is_one_plan_that_can_be_cancelled),
          CASE(a_cancel_reaches_an_op_that_waits), CASE(lists_pass_through_a_loop),
          CASE(a_saved_model_takes_strings_through_tensorflow),
          CASE(tensorflow_describes_the_ops_of_a_function),
          CASE(ops_that_can_reach_outside_need_leave))
