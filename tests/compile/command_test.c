/* inlay compile: its options, its files, and what it refuses. */
#include "tools.h"

TEST(the_same_input_gives_the_same_bytes) {
  save_model(mixed_model());
  succeed(COMPILE "--main --isa avx2,portable --output a/b/ && cp m.tflite other.tflite");
  succeed(
      "MALLOC_PERTURB_=85 inlay compile other.tflite --name m --main --isa portable --isa avx2");
  succeed("trap 'rm -r a' EXIT; cmp m.h a/b/m.h && cmp m.c a/b/m.c && cmp m_main.c a/b/m_main.c");
}

TEST(shapes) {
  save_model(small_mlp(1));
  succeed(COMPILE "--isa portable --main --shape x=5,8 && %s m.c m_main.c -lm", c_compiler());
  expect_contains(text_of("m.h"), "float32[5,3]");
  expect_prints("./a.out", "portable: ok, bit for bit\n");

  subgraph *g = new_graph();
  add_output(unary(OP_ABS, add_input(g, "a=b", INLAY_FLOAT32, SHAPE(2))), NULL);
  save_model(g);
  succeed(COMPILE "--shape a=b=");
  expect_contains(text_of("m.h"), "float32[]");
}

TEST(wrong_usage) {
  static const char *const rows[][2] = {
      {"inlay compile m.tflite", "--name is missing"},
      {COMPILE "--output=", "--output is empty"},
      {COMPILE "--isa avx2,sse", "portable, avx2"},
      {COMPILE "--isa avx2,", "--isa takes"},
      {COMPILE "--shape 1,2", "x=1,8,3"},
      {COMPILE "--shape x=1,,2", "--shape takes"},
      {COMPILE "--shape x=-1", "--shape takes"},
      {COMPILE "--shape x=1,1,1,1,1,1,1,1,1", "up to 8 sizes"},
  };
  for (int i = 0; i < COUNT(rows); i++) expect_failure(rows[i][0], 2, rows[i][1]);
}

static void expect_refused(const char *options, const char *mention) {
  expect_failure(format(COMPILE "--output new/folder %s", options), 1, mention);
  assert_int_equal(files_in_folder(), 1);
}

TEST(a_refusal_leaves_no_files) {
  save_model(small_mlp(1));
  expect_refused("--name ../m", "cannot name C code");
  expect_refused("--name 2m", "a letter and then");
  expect_refused("--name math", "<math.h>");
  expect_refused("--signature train", "train");
  expect_refused("--shape y=1", "no input 'y' to give a shape; the model has 'x'");
  expect_refused("--shape x=1,7", "FULLY_CONNECTED");
  expect_refused("--shape x=99999999999,99999999999", "input 'x'");

  save_echo_model(INLAY_STRING, SHAPE(1));
  expect_refused("", "input 0 'x' is of type string");

  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(1)), *y = add_output(add_tensor(g, INLAY_FLOAT32, SHAPE(1)), NULL);
  add_op(OP_CUSTOM, TENSORS(x), TENSORS(y))->custom_name = "Mystery";
  save_model(g);
  expect_refused("", "Mystery");

  g = new_graph();
  tensor *index = with_scalar(OP_SUB, input_of(g, INLAY_INT32, SHAPE(1), VALUES(1000)), 1000);
  add_output(gather(add_weights(g, SHAPE(2), 1), index, 0, 0), NULL);
  save_model(g);
  expect_refused("--main", "compile without --main");
}

TEST(a_failed_write_changes_nothing) {
  save_model(mixed_model());
  expect_failure("ulimit -f 20; " COMPILE "--output new/folder", 1, "cannot write new/folder/m.c");
  expect_failure(COMPILE "--output m.tflite/folder", 1, "cannot write");
  assert_int_equal(files_in_folder(), 1);
  write_text("m.h", "old");
  expect_failure("ulimit -f 20; " COMPILE, 1, "m.c");
  expect_failure("mkdir m.c; " COMPILE, 1, "m.c");
  assert_string_equal(text_of("m.h"), "old");
  assert_int_equal(files_in_folder(), 3);
}

TEST_MAIN(CASE(the_same_input_gives_the_same_bytes), CASE(shapes), CASE(wrong_usage),
          CASE(a_refusal_leaves_no_files), CASE(a_failed_write_changes_nothing))
