/* Values on the command line and in JSON: names, shapes and samples. */
#include "base/text.h"
#include "shell.h"

#define RUN "inlay run m.tflite --csv "

/* sum = a + b */
static void save_adder(void) {
  subgraph *g = new_graph();
  tensor *a = add_input(g, "a", INLAY_FLOAT32, SHAPE(1, 2));
  add_output(binary(OP_ADD, a, add_input(g, "b", INLAY_FLOAT32, SHAPE(1))), "sum");
  add_signature(g, "add");
  save_model(g);
}

TEST(inputs_go_by_any_of_their_names) {
  save_adder();
  static const char *const names[] = {"b", "add_b:0", "1", "B"};
  for (int i = 0; i < COUNT(names); i++)
    expect_prints(format(RUN "--signature add --input a=1,2 --input %s=0.5", names[i]),
                  "sum[0],sum[1]\n1.5,2.5\n");
}

TEST(missing_unknown_and_repeated_inputs) {
  save_adder();
  expect_failure(RUN, 1, "a (float32 [1, 2]), b (float32 [1])");
  expect_failure(RUN "--input a=1,2", 1, "input b (float32 [1])");
  expect_failure(RUN "--input c=1 --zeros", 1, "no input \"c\"; its inputs are: a, b");
  expect_failure(RUN "--input b=1 --input 1=2 --zeros", 1, "already given");
  expect_failure(RUN "--input 1,2", 1, "NAME=VALUE");
  expect_failure(RUN "--input a=1,two --zeros", 1, "\"two\" is not a number");
  expect_failure(RUN "--inputs data.xlsx", 1, "cannot tell the format");
  expect_failure(RUN "--inputs absent.json", 1, "cannot open absent.json");
  expect_failure(RUN "--zeros --signature other", 1, "other");
  expect_prints(RUN "--input b=3 --zeros", "sum[0],sum[1]\n3.0,3.0\n");
}

TEST(shapes_fill_or_resize) {
  save_adder();
  expect_prints("inlay run m.tflite --json --input 'a=[[1,2],[3,4]]' --input b=1",
                "{\n  \"sum\": [[2.0, 3.0], [4.0, 5.0]]\n}\n");
  expect_failure(RUN "--input a=1,2,3 --zeros", 1, "takes 2 values, not 3");
  expect_failure(RUN "--input a=1,2 --input b=1,2,3", 1, "resize input \"b\" from [1] to [3]");
  expect_failure(RUN "--input 'a=[[1,2],[3]]' --zeros", 1, "uneven");

  save_echo_model(INLAY_INT32, SHAPE(1, 2, 2));
  const char *filled = "{\n  \"x\": [[[1, 2], [3, 4]]]\n}\n";
  expect_prints("inlay run m.tflite --json --input 1,2,3,4", filled);
  expect_prints("inlay run m.tflite --json --input '[[1,2],[3,4]]'", filled);
  save_echo_model(INLAY_INT32, SHAPE(2));
  expect_prints("inlay run m.tflite --json --input '[]'", "{\n  \"x\": []\n}\n");
}

TEST(integers_must_be_whole_and_in_range) {
  save_echo_model(INLAY_INT32, SHAPE(2));
  expect_prints(RUN "--input x=2.0,1e3", "x[0],x[1]\n2,1000\n");
  expect_failure(RUN "--input x=1,2.5", 1, "input \"x\": the value 2.5 at [1] is not a whole");
  expect_failure(RUN "--input x=3000000000,0", 1,
                 "3000000000 at [0] is outside the range of int32");
}

TEST(series) {
  save_adder();
  const char *sums = "sum[0],sum[1]\n11.0,12.0\n13.0,14.0\n";
  expect_prints(RUN "--series --input 'a=[[1,2],[3,4]]' --input b=10,10", sums);
  expect_prints(RUN "--series --input 'a=[[1,2],[3,4]]' --input b=10", sums);
  expect_failure(RUN "--series --input 'a=[[1,2],[3,4]]' --input b=1,2,3", 1, "has 3 samples");
}

TEST(json_files) {
  save_adder();
  write_text("one.JSON", "\xef\xbb\xbf{\"B\": true,\r\n \"a\": [[\"NaN\", \"-Infinity\"]]}\r\n");
  expect_prints(RUN "--inputs one.JSON", "sum[0],sum[1]\nNaN,-Infinity\n");
  expect_prints(RUN "--inputs one.JSON --input a=1,2", "sum[0],sum[1]\n2.0,3.0\n");
  write_text("rows.json", "[{\"a\": [1, 2], \"b\": 1}, {\"b\": 2, \"a\": [3, 4]}]");
  expect_prints(RUN "--inputs rows.json", "sum[0],sum[1]\n2.0,3.0\n5.0,6.0\n");
  write_text("rows.json",
             "[{\"id\": null, \"a\": [1, 2], \"b\": 1}, {\"b\": 2, \"a\": [3, 4], \"by\": {}}]");
  expect_contains(expect_prints(RUN "--inputs rows.json", "sum[0],sum[1]\n2.0,3.0\n5.0,6.0\n"),
                  "ignored 2 keys that no input is named after: \"id\", ...");
  write_text("one.json", "{\"a\": [1, 2], \"b\": 1, \"note\": \"new\"}");
  expect_contains(expect_prints(RUN "--inputs one.json", "sum[0],sum[1]\n2.0,3.0\n"), "\"note\"");
  expect_failure(RUN "--inputs one.json --zeros", 1, "no input \"note\"");
  write_text("a.json", "[5, 6]");
  expect_prints(RUN "--input a=a.json --zeros", "sum[0],sum[1]\n5.0,6.0\n");
}

TEST(faulty_json) {
  save_adder();
  static const char *const rows[][2] = {
      {" \n", "empty"},
      {"{\"b\": NaN}", "in quotes"},
      {"{\"b\": 1,\n}", "line 2"},
      {"{\"b\": 1, \"b\": 2}", "duplicate"},
      {"{\"a\": [1, null]}", "null at [1] is not a number"},
      {"{\"c\": 1}", "no input \"c\""},
      {"[{\"b\": 1}, {}]", "sample 1 lacks \"b\""},
      {"[{\"b\": 1}, {\"b\": 1, \"c\": 2}]", "sample 1 has \"c\""},
      {"{\"b\": [[[[[[[[[[1]]]]]]]]]]}", "limit"},
      {"{\"b\": [[[[[[[[[1]]]]]]]]]}", "limit"},
  };
  for (int i = 0; i < COUNT(rows); i++) {
    write_text("in.json", rows[i][0]);
    expect_failure(RUN "--inputs in.json --zeros", 1, rows[i][1]);
  }
}

TEST(a_fault_names_its_sample_and_writes_nothing) {
  subgraph *g = new_graph();
  tensor *index = set_values(add_input(g, "i", INLAY_INT32, SHAPE(1)), VALUES(0));
  add_output(gather(add_weights(g, SHAPE(3), 1), index, 0, 0), "y");
  save_model(g);
  expect_failure("inlay run m.tflite --series --input 0,2,7 --outputs out.npz", 1, "sample 2");
  assert_int_equal(files_in_folder(), 1);
}

TEST(the_seed_decides_the_draws) {
  subgraph *g = new_graph();
  add_output(multinomial(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 8)), 32, INLAY_INT64, 0, 0),
             "y");
  save_model(g);
  const char *first = shell(RUN "--zeros --seed 1").out;
  expect_prints(RUN "--zeros --seed 1", first);
  assert_string_not_equal(shell(RUN "--zeros --seed 2").out, first);
}

TEST_MAIN(CASE(inputs_go_by_any_of_their_names), CASE(missing_unknown_and_repeated_inputs),
          CASE(shapes_fill_or_resize), CASE(integers_must_be_whole_and_in_range), CASE(series),
          CASE(json_files), CASE(faulty_json), CASE(a_fault_names_its_sample_and_writes_nothing),
          CASE(the_seed_decides_the_draws))
