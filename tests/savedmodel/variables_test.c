/* Checkpoints, variables, the init op and assets. */
#include <string.h>

#include "models.h"

#define FLOATS(...) ((const float[]){__VA_ARGS__})
#define SLICE(...) ((const int[]){__VA_ARGS__})
#define PLAIN(key, shape, ...) {key, SAVED_FLOAT, shape, FLOATS(__VA_ARGS__), 0, NULL}
#define NO_AXES ((ints){0})

/* The variables' names are each other's keys. */
static void write_two_variables(const char *op, const char *more) {
  write_model(format("%s%s all = NoOp ^restore_v ^restore_w; restore all; x = float (); %s",
                     restored("v", op, "float", "w", ""), restored("w", op, "float", "v", ""),
                     more));
  CHECKPOINT(2, {"v", SAVED_FLOAT, SHAPE(2), FLOATS(1, 2), 1, NULL}, PLAIN("w", SHAPE(2), 10, 20));
}

TEST(a_variable_that_is_only_read_is_a_named_constant) {
  write_two_variables(
      "VarHandleOp",
      "def f a h > p:z:0; r = ReadVariableOp h dtype=float; p = Mul a r:value:0; end;"
      "y = StatefulPartitionedCall x v f=@f; sign s x=x > y=y");
  expect_rows("--input 3", "30.0,60.0");
  const inlay_model *model = open_model_folder();
  assert_int_equal(inlay_session_state_count(start_session(model, NULL)), 0);
  assert_int_equal(inlay_model_describe(model)->weight_bytes, 8);
  const inlay_tensor *weight = inlay_model_tensor(model, 0, inlay_model_op(model, 0, 0)->inputs[1]);
  assert_string_equal(inlay_tensor_name(weight), "v");
  assert_memory_equal(inlay_tensor_data(weight), FLOATS(10, 20), 8);
}

TEST(a_variable_that_is_written_is_state_that_signatures_share) {
  write_two_variables(
      "VarHandleOp",
      "def f h k > ^add; r = ReadVariableOp k dtype=float;"
      "add = AssignAddVariableOp h r:value:0; end;"
      "step = StatefulPartitionedCall v w f=@f; done = Identity x ^step;"
      "now = ReadVariableOp v dtype=float; sign add x=x > y=done; sign get > y=now");
  const inlay_model *model = open_model_folder();
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.signature = "add";
  inlay_session *adder = options.share_state = start_session(model, &options);
  options.signature = "get";
  inlay_session *getter = start_session(model, &options);
  run(adder), run(adder), run(getter);
  assert_memory_equal(output_data(getter, 0), FLOATS(12, 24), 8);
  assert_int_equal(inlay_session_state_count(adder), 1);
  inlay_session_reset(adder);
  run(getter);
  assert_memory_equal(output_data(getter, 0), FLOATS(10, 20), 8);

  inlay_model_options opening = INLAY_MODEL_OPTIONS_INIT;
  opening.signature = "get";
  model = own_model(inlay_model_open_with(path_in_folder("m"), &opening, NULL));
  assert_int_equal(inlay_model_signature_count(model), 1);
  assert_int_equal(inlay_session_state_count(start_session(model, NULL)), 0);
}

TEST(a_reference_variable_is_read_when_its_reader_runs) {
  write_two_variables("VariableV2",
                      "v/read = Identity v; before = Neg v/read; add = AssignAdd v w ^before;"
                      "after = Mul v/read x ^add; sign s x=x > a=after b=before c=add");
  write_text("x.csv", "x\n1\n2\n");
  expect_rows("--inputs x.csv", "11.0,22.0,-10.0,-20.0,11.0,22.0\n24.0,48.0,-11.0,-22.0,12.0,24.0");
  write_two_variables(
      "VariableV2",
      "old = Snapshot v; add = AssignAdd v w ^old; y = Identity old ^add; sign s > y=y");
  expect_rows("", "10.0,20.0");
}

TEST(the_init_op_runs_after_the_restore_op) {
  write_two_variables(
      "VariableV2",
      "local = VariableV2 dtype=float; sum = AddV2 v w; set = Assign local sum;"
      "init set; sign s > y=local; unset = VariableV2 dtype=float; sign t > y=unset");
  expect_rows("--signature s", "11.0,22.0");
  expect_failure("inlay run m --signature t", 1, "nor the init op gives 'unset' a value");
}

TEST(a_variable_takes_the_value_of_its_saved_copy) {
  CHECKPOINT(1, PLAIN("k", SHAPE(2), 1, 2));
  write_model(
      format("%s restore restore_copy; v = VarHandleOp dtype=float; y = ReadVariableOp v;"
             "first = AssignVariableOp copy y; sign s > y=y",
             restored("copy", "VarHandleOp", "float", "k", "")));
  expect_failure("inlay run m", 1, "gives 'v' a value");
  shell("sed -i 's/^graph_def/object_graph_def {} &/' m/saved_model.pbtxt");
  expect_rows("", "1.0,2.0");
}

TEST(only_the_tensors_that_are_needed_are_read) {
  write_two_variables("VariableV2", "sign s > v=v w=w");
  shell("rm m/variables/*-00001-of-*");
  expect_failure("inlay run m", 1,
                 "checkpoint shard: variables/variables.data-00001-of-00002 is missing");
  expect_rows("--fetch v", "10.0,20.0");
  shell("rm -r m/variables");
  expect_failure("inlay run m --fetch v", 1, "variables/variables.index is missing");
  expect_rows("--fetch x --input 1", "1.0");
}

TEST(tensors_of_any_type_need_no_alignment) {
  write_model(
      format("%s%s%s all = NoOp ^restore_a ^restore_b ^restore_c; restore all;"
             "sign s > a=a b=b c=c",
             restored("a", "VariableV2", "bool", "key/a", ""),
             restored("b", "VariableV2", "int32", "key/b", ""),
             restored("c", "VariableV2", "string", "key/c", "")));
  CHECKPOINT(1, {"key/a", SAVED_BOOL, NO_AXES, "\1", 0, NULL},
             {"key/b", SAVED_INT32, SHAPE(2), (int32_t[]){5, -6}, 0, NULL},
             {"key/c", SAVED_STRING, SHAPE(2), (const char *[]){"one", "three"}, 0, NULL});
  expect_rows("", "true,5,-6,\"one\",\"three\"");
}

TEST(slices_are_cut_and_joined_along_any_axis) {
  static const struct {
    const char *slice, *elements;
  } cases[] = {{"", "1.0,2.0,3.0,4.0,5.0,6.0"},
               {"2~3~-:0,2", "1.0,2.0,4.0,5.0"},
               {"2~3~1,1:1,2", "5.0,6.0"}};
  CHECKPOINT(2, {"t", SAVED_FLOAT, SHAPE(2, 3), FLOATS(1, 2, 4, 5), 0, SLICE(0, -1, 0, 2)},
             {"t", SAVED_FLOAT, SHAPE(2, 3), FLOATS(3, 6), 1, SLICE(0, 2, 2, 1)},
             {"u", SAVED_FLOAT, SHAPE(301), FLOATS(7), 0, SLICE(300, 1)});
  const char *pattern = "%s restore restore_v; sign s > v=v";
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    write_model(format(pattern, restored("v", "VariableV2", "float", "t", cases[i].slice)));
    expect_rows("", cases[i].elements);
  }
  write_model(format(pattern, restored("v", "VariableV2", "float", "u", "301~300,1")));
  expect_rows("", "7.0");
  write_model(format(pattern, restored("v", "VariableV2", "float", "u", "")));
  expect_failure("inlay run m", 1, "slices do not add up");
  write_model(format(pattern, restored("v", "VariableV2", "float", "t", "2~3~1,2:-")));
  expect_failure("inlay run m", 1, "float32[2,3] in the checkpoint");
}

TEST(a_damaged_checkpoint_is_named) {
  static const struct {
    const char *damage, *mention;
  } cases[] = {
      {"printf 12345678 > *-00000-of-*", "fail their checksum"},
      {"truncate -s 7 *-00000-of-*", "00000-of-00002 is truncated"},
      {"echo version https://git-lfs.github.com > *-00000-of-*", "00002 is a Git LFS pointer"},
      {"echo version https://git-lfs.github.com > *.index", "index is a Git LFS pointer"},
      {"truncate -s 100 *.index", "as a truncated file does"},
      {"printf X | dd of=variables.index conv=notrunc", "index, fails its checksum"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    write_two_variables("VariableV2", "sign s > v=v");
    assert_int_equal(shell(format("cd m/variables && bash -c '%s'", cases[i].damage)).status, 0);
    expect_failure("inlay run m", 1, cases[i].mention);
  }
  CHECKPOINT(1, PLAIN("other", NO_AXES, 1));
  expect_failure("inlay run m", 1, "variable 'w': the checkpoint lacks it");
}

static void write_vocabulary_model(const char *asset) {
  write_model(format(
      "path = string (); name = VarHandleOp dtype=string; keep = AssignVariableOp name path;"
      "file = ReadVariableOp name ^keep dtype=string;"
      "table = HashTableV2 key_dtype=string value_dtype=int64;"
      "fill = InitializeTableFromTextFileV2 table file key_index=-2 value_index=-1; init fill;"
      "x = string (); none = int64 () : -1; y = LookupTableFindV2 table x none Tout=int64;"
      "sign s x=x > y=y; asset path %s",
      asset));
}

TEST(an_asset_fills_a_table_but_cannot_leave_the_folder) {
  write_vocabulary_model("words");
  write_in_model("assets/words", "a\nb\n", 4);
  expect_rows("--input b", "1");
  expect_failure("cp m/saved_model.pbtxt m/lone.pbtxt; inlay run m/lone.pbtxt --input b", 1,
                 "it needs the file assets/words");
  write_in_model("assets/words", "a\r\n\r\nb\r\n", 8);
  expect_failure("inlay run m --input b", 1, "line 2 of its asset is blank");
  write_in_model("assets/words", "", 0);
  expect_failure("inlay run m --input b", 1, "its asset is empty");
  write_text("secret", "b\n");
  write_vocabulary_model("../../secret");
  expect_failure("inlay run m --input b", 1, "outside the model's folder");
  write_vocabulary_model(path_in_folder("secret"));
  expect_failure("inlay run m --input b", 1, "outside the model's folder");
  write_vocabulary_model("link");
  expect_failure("inlay run m --input b", 1, "assets/link is missing");
  shell("ln -s ../../secret m/assets/link");
  expect_failure("inlay run m --input b", 1, "a link to outside");
}

TEST_MAIN(CASE(a_variable_that_is_only_read_is_a_named_constant),
          CASE(a_variable_that_is_written_is_state_that_signatures_share),
          CASE(a_reference_variable_is_read_when_its_reader_runs),
          CASE(the_init_op_runs_after_the_restore_op),
          CASE(a_variable_takes_the_value_of_its_saved_copy),
          CASE(only_the_tensors_that_are_needed_are_read),
          CASE(tensors_of_any_type_need_no_alignment),
          CASE(slices_are_cut_and_joined_along_any_axis), CASE(a_damaged_checkpoint_is_named),
          CASE(an_asset_fills_a_table_but_cannot_leave_the_folder))
