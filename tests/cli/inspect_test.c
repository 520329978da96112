/* inlay inspect. */
#include "shell.h"

#define INSPECT "inlay inspect m.tflite "

static void save_two_signatures(void) {
  subgraph *g = new_graph();
  tensor *x = set_axis_free(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 4)), 0);
  add_output(dense_layer(unary(OP_TANH, dense_layer(x, 8)), 2), "y");
  add_signature(g, "main");
  subgraph *other = add_subgraph(g->builder, "other");
  add_output(unary(OP_NEG, add_input(other, "z", INLAY_FLOAT32, SCALAR)), "minus");
  add_signature(other, "negate");
  save_model(g);
}

TEST(text) {
  save_two_signatures();
  const char *out = shell(INSPECT "--plan --tensors").out;
  static const char *const parts[] = {"negate: subgraph 1",       "0  x  float32 [1?, 4]",
                                      "2  FULLY_CONNECTED",       "multiply-adds  48",
                                      "constant  float32 [8, 4]", ", FULLY_CONNECTED)"};
  for (int i = 0; i < COUNT(parts); i++) expect_contains(out, parts[i]);
  expect_contains(shell(INSPECT "--signature negate").out, "0  minus  float32 []");
  expect_failure(INSPECT "--signature other", 1, "its signatures are: main, negate");
}

TEST(json) {
  save_two_signatures();
  const char *signature, *name, *tensor_name, *type, *op, *isa;
  int rows, columns, free_axis, op_count, multiply_adds, step_count;
  json_t *steps, *all_tensors;
  assert_int_equal(
      json_unpack(expect_json(INSPECT "--json --plan --tensors --isa portable"),
                  "{s:s, s:[{s:s, s:s, s:s, s:[ii!], s:[i!], s:n}!], s:[{s:s, s:i}], s:[!], s:o,"
                  " s:{s:s, s:i, s:i, s:o}, s:n}",
                  "signature", &signature, "inputs", "name", &name, "tensor_name", &tensor_name,
                  "type", &type, "shape", &rows, &columns, "free_axes", &free_axis, "quantization",
                  "op_counts", "name", &op, "count", &op_count, "unsupported_ops", "tensors",
                  &all_tensors, "plan", "isa", &isa, "multiply_adds", &multiply_adds, "step_count",
                  &step_count, "steps", &steps, "error"),
      0);
  assert_string_equal(signature, "main");
  assert_string_equal(name, "x");
  assert_string_equal(tensor_name, "main_x:0");
  assert_string_equal(type, "float32");
  assert_true(rows == 1 && columns == 4 && free_axis == 0);
  assert_string_equal(op, "FULLY_CONNECTED");
  assert_int_equal(op_count, 2);
  assert_int_equal(json_array_size(all_tensors), 10);
  assert_string_equal(isa, "portable");
  assert_int_equal(multiply_adds, 4 * 8 + 8 * 2);
  assert_int_equal(json_array_size(steps), step_count);
}

static void save_custom_ops(const char *input_name) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, input_name, INLAY_FLOAT32, SHAPE(2));
  static const char *const names[] = {"Blur", "Sharpen", "Blur"};
  for (int i = 0; i < COUNT(names); i++) {
    tensor *y = add_tensor(g, INLAY_FLOAT32, SHAPE(2));
    add_op(OP_CUSTOM, TENSORS(x), TENSORS(y))->custom_name = names[i];
    x = y;
  }
  add_output(x, "y");
  save_model(g);
}

TEST(every_unsupported_op_is_listed) {
  save_custom_ops("x");
  outcome shown = shell(INSPECT "--plan");
  assert_int_equal(shown.status, 0);
  expect_contains(shown.out, "2  Blur (first is op 0 of subgraph 0): ");
  expect_contains(shown.out, "1  Sharpen (op 1 of subgraph 0): ");
  expect_contains(shown.out, "Cannot run: ");
  json_t *json = expect_json(INSPECT "--json");
  assert_int_equal(json_array_size(json_object_get(json, "unsupported_ops")), 2);
  assert_true(json_is_null(json_object_get(json, "plan")));
  assert_true(json_is_string(json_object_get(json, "error")));
  expect_failure("inlay run m.tflite --zeros", 1, "Blur");
}

TEST(dot_and_names_that_need_escaping) {
  save_custom_ops("a\"]\\\n&\xff");
  const char *dot = shell(INSPECT "--dot").out;
  expect_contains(dot, "input_0_0 [label=\"a\\\"]\\\\\\\\x0a&amp;\\\\xff\", shape=ellipse];");
  expect_contains(dot, "op_0_1 [label=\"1 Sharpen\", color=red");
  expect_contains(dot, "op_0_2 -> output_0_0 [label=\"float32 [2]\"];");
  expect_contains(shell(INSPECT).out, "a\"]\\\\x0a&\\xff");
  json_t *input = json_array_get(json_object_get(expect_json(INSPECT "--json"), "inputs"), 0);
  assert_string_equal(json_string_value(json_object_get(input, "name")), "a\"]\\\n&\\xff");
}

TEST_MAIN(CASE(text), CASE(json), CASE(every_unsupported_op_is_listed),
          CASE(dot_and_names_that_need_escaping))
