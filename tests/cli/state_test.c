/* State, placeholder shapes, and the dump of every tensor. */
#include "shell.h"
#include "support/control.h"

TEST(inspect_lists_the_state) {
  subgraph *g = new_graph();
  add_output(read_variable(add_variable(g, "total", SHAPE(2), VALUES(1, 2))), "y");
  save_model(g);
  expect_contains(shell("inlay inspect m.tflite").out, "State\n    0  total  float32 [2]\n");
  json_t *list = json_object_get(expect_json("inlay inspect m.tflite --json"), "state");
  assert_string_equal(json_string_value(json_object_get(json_array_get(list, 0), "name")), "total");
}

TEST(inputs_replace_a_shape_that_cannot_be_planned) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, "x", INLAY_INT32, SHAPE(3));
  add_output(slice(x, INTS(2), INTS(1)), "y");
  x->shape = SHAPE(1);
  save_model(g);
  expect_prints("inlay run m.tflite --input 4,5,6 --csv", "y\n6\n");
  expect_failure("inlay run m.tflite --zeros", 1, "SLICE");
}

TEST(a_dump_has_what_fusing_would_hide) {
  subgraph *g = new_graph();
  tensor *sum = with_scalar(OP_ADD, add_input(g, "x", INLAY_FLOAT32, SHAPE(1)), 1);
  sum->name = "layer/sum";
  add_output(with_scalar(OP_MUL, sum, 3), "y");
  add_signature(g, "f");
  save_model(g);
  expect_prints("inlay run m.tflite --input 4 --csv --dump d.npz", "y\n15.0\n");
  expect_failure("inlay run m.tflite --input 4 --dump d.csv", 2, ".npz");

  /* A model with an input under each name reads the file back. */
  const char *last = g->outputs[0].tensor->name;
  g = new_graph();
  add_output(add_input(g, "layer/sum", INLAY_FLOAT32, SHAPE(1)), "a");
  add_output(add_input(g, last, INLAY_FLOAT32, SHAPE(1)), "b");
  save_model(g);
  expect_contains(shell("inlay run m.tflite --inputs d.npz --csv").out, "\n5.0,15.0\n");
}

TEST_MAIN(CASE(inspect_lists_the_state), CASE(inputs_replace_a_shape_that_cannot_be_planned),
          CASE(a_dump_has_what_fusing_would_hide))
