/* CSV as people save it. */
#include "shell.h"

#define RUN "inlay run m.tflite --csv --inputs in.csv"

static void save_two_echoes(void) {
  subgraph *g = new_graph();
  add_output(add_input(g, "size", INLAY_FLOAT32, SHAPE(1, 2)), "size");
  add_output(add_input(g, "count", INLAY_INT64, SCALAR), "count");
  save_model(g);
}

TEST(forms_that_give_the_clean_result) {
  save_two_echoes();
  const char *clean = "size[0],size[1],count\n0.5,1234.5,3\n-2.0,1.25,4\n";
  static const char *const rows[][2] = {
      {"size[0],size[1],count\n0.5,1234.5,3\n-2,1.25,4", ""},
      {"\xef\xbb\xbfsize[0],size[1],count\r\n0.5,1234.5,3\r\n-2,1.25,4\r\n", ""},
      {"size[0],size[1],count\r0.5,1234.5,3\r-2,1.25,4\r", ""},
      {"size[0];size[1];count\n0.5;1234.5;3\n-2;1.25;4\n", ""},
      {"size[0];size[1];count\n0,5;1234,5;3\n-2;1,250;4\n", ""},
      {"size[0];size[1];count\n0.500;1234.5;3\n-2;1.250;4.000\n", ""},
      {"sep=|\nsize[0]|size[1]|count\n0.5|1234.5|3\n-2|1.25|4\n", ""},
      {"size[0]\tsize[1]\tcount\n0.5\t1234.5\t3\n-2\t1.25\t4\n", ""},
      {"COUNT , Size[1],\"size[0] \",\n\n3.0, 1.2345e3,\"0.5\",\n  \n4,1.25,-2,\n,,,\n", ""},
      {"Sizes; week 1\nRows,2\n\nsize[0],size[1],count\n0.5,1234.5,3\n-2,1.25,4\n", "line 4"},
      {"size[0],size[1],count,note\n0.5,1234.5,3,\"a,\nb\"\n-2,1.25,4,5\" wide; new\n", "\"note\""},
      {",size[0],size[1],count\n0,0.5,1234.5,3\n1,-2,1.25,4\n", "ignored 1 column"},
  };
  for (int i = 0; i < COUNT(rows); i++) {
    write_text("in.csv", rows[i][0]);
    const char *warnings = expect_prints(RUN, clean);
    expect_contains(warnings, rows[i][1]);
    if (!*rows[i][1]) assert_string_equal(warnings, "");
  }
}

TEST(forms_that_are_refused) {
  save_two_echoes();
  static const char *const rows[][2] = {
      {"", "empty"},
      {",,\n,,\n", "empty"},
      {"size[0],size[1],count\n", "no rows"},
      {"1,2,3\n", "no row names the inputs"},
      {"size[0],size[1]\n1,2\n", "no value for the input count"},
      {"size[0],count\n1,2\n", "size[1] is missing"},
      {"size,count\n1,2\n", "size[0] to size[1]"},
      {"size[0],size[1],size[2],count\n1,2,3,4\n", "\"size[2]\" does not fit"},
      {"size[0],size[1],count,Count\n1,2,3,4\n", "columns 3 and 4"},
      {"size[0],size[1],count\r\n\r\n1,,3\r\n", "line 3, column 2, for input \"size\""},
      {"size[0],size[1],count\n1,2\n", "line 2, column 3"},
      {"size[0],size[1],count\n1,n/a,3\n", "\"n/a\" is not a number"},
      {"size[0],size[1],count\n1,2,3.5\n", "\"3.5\" is not a whole number"},
      {"size[0],size[1],count\n1,\"1,234\",3\n", "ambiguous"},
      {"size[0];size[1];count\n1;1,234;3\n", "ambiguous"},
      {"size[0];size[1];count\n0,5;1.234;3\n", "ambiguous"},
      {"size[0];size[1];count\n1;1.234;3\n", "ambiguous"},
      {"size[0]\tsize[1]\tcount\n1\t2\t50.000\n", "ambiguous"},
      {"size[0],size[1],count\n0,5,2,3\n", "line 2 has 4 cells"},
      {"size[0],size[1],count,note\n1,2,3,\"open\n4,5,6,\n", "line 2: a quote is never closed"},
  };
  for (int i = 0; i < COUNT(rows); i++) {
    write_text("in.csv", rows[i][0]);
    expect_failure(RUN, 1, rows[i][1]);
  }
  write_bytes("in.csv", "1\0\n\0", 4);
  expect_failure(RUN, 1, "save it as UTF-8");
  write_bytes("in.csv", "\xff\xfe\0\xd8", 4);
  expect_failure(RUN, 1, "cannot decode the file as UTF-16");
}

TEST(utf16_in_either_order) {
  save_echo_model(INLAY_STRING, SHAPE(1));
  write_bytes("le.csv", "\xff\xfeX\0\r\0\n\0\xac\x20\x3d\xd8\0\xde", 14);
  write_bytes("be.json", "\xfe\xff\0[\0\"\x20\xac\xd8\x3d\xde\0\0\"\0]", 16);
  const char *clean = "x\n\"\xe2\x82\xac\xf0\x9f\x98\x80\"\n";
  expect_prints("inlay run m.tflite --csv --inputs le.csv", clean);
  expect_prints("inlay run m.tflite --csv --inputs be.json", clean);
}

TEST(an_assigned_input_holds_for_every_row) {
  save_two_echoes();
  write_text("in.csv", "count\n1\n2\n");
  expect_prints(RUN " --input size=7,8", "size[0],size[1],count\n7.0,8.0,1\n7.0,8.0,2\n");
}

TEST(a_sole_input_takes_the_columns_in_order) {
  save_echo_model(INLAY_INT32, SHAPE(1, 2));
  const char *clean = "x[0],x[1]\n5,6\n7,8\n";
  write_text("in.csv", "5,6\n7,8\n");
  assert_string_equal(expect_prints(RUN, clean), "");
  write_text("in.csv", "width,height\n5,6\n7,8\n");
  expect_contains(expect_prints(RUN, clean), "in order, not by their names: \"width\", \"height\"");
  write_text("in.csv", ",width,note,height\n0,5,new,6\n1,7,,8\n");
  expect_contains(expect_prints(RUN, clean), "ignored 2 columns with no heading or no number");
  write_text("in.csv", "note,width,height\nnew,5,6\nold,7,eight\n");
  expect_contains(shell(RUN).err, "line 3, column 3");
  write_text("in.csv", "id,width,height\n1,5,6\n");
  expect_failure(RUN, 1, "a row has 3 values");
  write_text("in.csv", "5,six\n7,8\n");
  expect_failure(RUN, 1, "line 1, column 2");
  write_text("in.csv", "5,6\n7\n");
  expect_failure(RUN, 1, "line 2 has 1 value");
  write_text("in.csv", "5,6,7\n");
  expect_failure(RUN, 1, "a row has 3 values");
}

TEST(a_file_for_one_input_is_a_matrix) {
  save_echo_model(INLAY_INT32, SHAPE(1, 2));
  write_text("in.csv", "5,6\n7,8\n");
  expect_prints("inlay run m.tflite --json --input x=in.csv", "{\n  \"x\": [[5, 6], [7, 8]]\n}\n");
  expect_prints("inlay run m.tflite --json --input x=in.csv --series",
                "{\n  \"x\": [[[5, 6]], [[7, 8]]]\n}\n");
  write_text("in.csv", "5\n6\n");
  expect_prints("inlay run m.tflite --json --input x=in.csv", "{\n  \"x\": [[5, 6]]\n}\n");
}

TEST_MAIN(CASE(forms_that_give_the_clean_result), CASE(forms_that_are_refused),
          CASE(utf16_in_either_order), CASE(an_assigned_input_holds_for_every_row),
          CASE(a_sole_input_takes_the_columns_in_order), CASE(a_file_for_one_input_is_a_matrix))
