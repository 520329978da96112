/* Help, options and exit status. */
#include "base/text.h"
#include "shell.h"

TEST(help_and_version) {
  expect_prints("inlay --version", "inlay " INLAY_VERSION "\n");
  static const char *const names[] = {"run", "inspect", "bench", "compile"};
  for (int i = 0; i < COUNT(names); i++) {
    expect_contains(shell("inlay --help").out, names[i]);
    outcome help = shell(format("inlay %s --help", names[i]));
    assert_int_equal(help.status, 0);
    expect_contains(help.out, "--signature NAME");
    expect_contains(help.out, format("Examples:\n  inlay %s ", names[i]));
    expect_prints(format("inlay help %s", names[i]), help.out);
  }
  assert_int_equal(shell("inlay").status, 2);
}

TEST(wrong_usage) {
  static const char *const rows[][2] = {
      {"inlay walk", "run, inspect, bench"},
      {"inlay run", "MODEL is missing"},
      {"inlay run a b", "unexpected argument \"b\""},
      {"inlay run a --zero", "unknown option --zero"},
      {"inlay run a --inputs", "--inputs needs a value"},
      {"inlay run a --inputs --zeros", "--inputs needs a value"},
      {"inlay run a --zeros=1", "takes no value"},
      {"inlay run a --threads 0", "--threads takes"},
      {"inlay run a --seed -1", "--seed takes"},
      {"inlay run a --isa sse", "portable, avx2"},
      {"inlay run a --scale 0..2", "-1..1"},
      {"inlay run a --outputs out.txt", ".npz, .csv or .json"},
      {"inlay run a --json --csv", "choose one"},
      {"inlay inspect a --json --dot", "--dot"},
      {"inlay bench a --seconds nan", "--seconds takes"},
  };
  for (int i = 0; i < COUNT(rows); i++) expect_failure(rows[i][0], 2, rows[i][1]);
}

TEST(options_take_either_form_and_place) {
  save_echo_model(INLAY_INT32, SCALAR);
  expect_prints("inlay run --csv --input=x=-4 m.tflite --isa portable --threads=2", "x\n-4\n");
  expect_prints("cp m.tflite ./-m && inlay run --csv --input -4 -- -m", "x\n-4\n");
}

TEST(files_that_are_no_model) {
  write_text("notes.txt", "These are some notes, and not a model at all.\n");
  static const char *const names[] = {"run", "inspect", "bench"};
  for (int i = 0; i < COUNT(names); i++) {
    expect_failure(format("inlay %s absent.tflite", names[i]), 1, "absent.tflite");
    expect_failure(format("inlay %s notes.txt", names[i]), 1, "notes.txt");
  }
}

TEST_MAIN(CASE(help_and_version), CASE(wrong_usage), CASE(options_take_either_form_and_place),
          CASE(files_that_are_no_model))
