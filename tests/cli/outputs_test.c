/* How results are shown and saved. */
#include "arrays/npz.h"
#include "base/text.h"
#include "shell.h"

#define RUN "inlay run m.tflite "

TEST(for_a_person) {
  save_echo_model(INLAY_FLOAT32, SHAPE(1, 2));
  expect_prints(RUN "--input 0.1,nan", "x: float32 [1, 2]\n  0.1  NaN\n");
  expect_prints(RUN "--input '[[1,2],[3,4]]'",
                "x: float32 [2, 2]\n  [0]  1.0  2.0\n  [1]  3.0  4.0\n");
  save_echo_model(INLAY_INT32, SHAPE(2000));
  expect_contains(expect_prints(RUN "--zeros", "x: int32 [2000]\n  0  0  0  ...  0  0  0\n"),
                  "left out");
}

TEST(top_classes) {
  save_echo_model(INLAY_FLOAT32, SHAPE(1, 4));
  write_text("labels.txt",
             "\xef\xbb\xbf"
             "ant\r\nbee \r\n\r\ndog\r\n\r\n");
  expect_prints(RUN "--input 0.25,0.5,nan,0.25 --labels labels.txt",
                "x: float32 [1, 4]\n"
                "         0.5  class 1: bee\n"
                "        0.25  class 0: ant\n"
                "        0.25  class 3: dog\n"
                "         nan  class 2: \n");
  expect_prints(RUN "--input 1,2,4,3 --top 1", "x: float32 [1, 4]\n           4  class 2\n");
  write_text("labels.txt", "bee\ncat\ndog\n");
  expect_failure(RUN "--zeros --labels labels.txt", 1, "3 labels, which fits no output (x [1, 4])");
}

static void save_model_with_outputs(const char *const *names, int count) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SCALAR);
  for (int i = 0; i < count; i++) add_output(with_scalar(OP_ADD, x, i), names[i]);
  save_model(g);
}

TEST(names_are_made_unique) {
  const char *names[] = {"y", "y", "y_1", "", "/../up/y"};
  const char *unique[] = {"y", "y_1_1", "y_1", "3", "___/up/y"};
  save_model_with_outputs(names, COUNT(names));
  expect_prints(RUN "--zeros --outputs out.npz", "");
  named_array *arrays;
  size_t count;
  assert_true(npz_read(path_in_folder("out.npz"), &arrays, &count));
  assert_int_equal(count, COUNT(names));
  for (int i = 0; i < COUNT(names); i++) {
    assert_string_equal(arrays[i].name, unique[i]);
    assert_true(array_get(&arrays[i].values, 0).real == i);
  }
}

TEST(names_stay_text) {
  const char *names[] = {"=a,\"b\"\n\x1b[2J\xff\xc3\xa9"};
  save_model_with_outputs(names, 1);
  expect_prints(RUN "--zeros", "=a,\"b\"\\x0a\\x1b[2J\\xff\xc3\xa9: float32 []\n  0.0\n");
  expect_prints(RUN "--zeros --csv", "\"'=a,\"\"b\"\"\\x0a\\x1b[2J\\xff\xc3\xa9\"\n0.0\n");
  assert_non_null(
      json_object_get(expect_json(RUN "--zeros --json"), "=a,\"b\"\n\x1b[2J\\xff\xc3\xa9"));
}

TEST(files_match_what_is_printed) {
  save_echo_model(INLAY_INT32, SHAPE(2));
  expect_prints(RUN "--input 1,2 --outputs out.csv && " RUN "--input 1,2 --outputs out.json", "");
  expect_prints(RUN "--input 1,2 --csv", text_of("out.csv"));
  expect_prints(RUN "--input 1,2 --json", text_of("out.json"));
  assert_int_equal(files_in_folder(), 3);
}

TEST(a_failed_write_leaves_the_old_file) {
  save_echo_model(INLAY_FLOAT32, SHAPE(10000));
  static const char *const names[] = {"out.npz", "out.csv", "out.json"};
  for (int i = 0; i < COUNT(names); i++) {
    write_text(names[i], "old");
    expect_failure(format("ulimit -f 4; " RUN "--zeros --outputs %s", names[i]), 1, "cannot write");
    assert_string_equal(text_of(names[i]), "old");
    assert_int_equal(files_in_folder(), 2 + i);
    expect_failure(format(RUN "--zeros --outputs absent/%s", names[i]), 1, "cannot write absent/");
  }
  expect_failure(RUN "--zeros --csv >/dev/full", 1, "standard output");
}

TEST_MAIN(CASE(for_a_person), CASE(top_classes), CASE(names_are_made_unique), CASE(names_stay_text),
          CASE(files_match_what_is_printed), CASE(a_failed_write_leaves_the_old_file))
