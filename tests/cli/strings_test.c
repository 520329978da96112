/* Strings in and out of the command. */
#include "base/text.h"
#include "shell.h"

#define RUN "inlay run m.tflite "

static void expect_echo(const char *arguments, const char *values) {
  expect_prints(format(RUN "--json %s", arguments), format("{\n  \"x\": %s\n}\n", values));
}

TEST(typed_and_json) {
  save_echo_model(INLAY_STRING, SHAPE(1));
  expect_echo("--input 'x=one, two'", "[\"one, two\"]");
  expect_echo("--input 'x=[\"\", \"caf\\u00e9\"]'", "[\"\", \"caf\\u00E9\"]");
  const char *longer = format("%0999d", 7);
  expect_echo(format("--input x=%s", longer), format("[\"%s\"]", longer));
  expect_prints(RUN "--input x=hi", "x: string [1]\n  \"hi\"\n");
  expect_failure(RUN "--input 'x=[1]'", 1, "not a string");
}

TEST(csv) {
  save_echo_model(INLAY_STRING, SHAPE(2));
  write_text("in.csv", "x[0],x[1]\nfirst,\"a, \"\"b\"\"\"\n12,=1+1\n");
  expect_prints(RUN "--inputs in.csv --csv",
                "x[0],x[1]\n\"first\",\"a, \"\"b\"\"\"\n\"12\",\"'=1+1\"\n");
  write_text("in.csv", "no,header\n");
  expect_echo("--input x=in.csv", "[\"no\", \"header\"]");
}

TEST(numpy) {
  save_echo_model(INLAY_STRING, SHAPE(1));
  expect_prints(RUN "--series --input 'x=[[\"a\"], [\"longer\"]]' --outputs out.npz", "");
  expect_echo("--series --inputs out.npz", "[[\"a\"], [\"longer\"]]");
  static const char unicode[] =
      "\x93NUMPY\1\0\x37\0{'descr': '>U2', 'fortran_order': False, 'shape': (2,)}"
      "\0\0\0a\0\0\x20\xac\0\1\xf6\0\0\0\0\0";
  write_bytes("in.npy", unicode, sizeof unicode - 1);
  expect_echo("--inputs in.npy", "[\"a\\u20AC\", \"\\uD83D\\uDE00\"]");
  save_echo_model(INLAY_FLOAT32, SHAPE(1));
  expect_failure(RUN "--inputs in.npy", 1, "holds string values");
}

TEST_MAIN(CASE(typed_and_json), CASE(csv), CASE(numpy))
