/* .npy and .npz files. */
#include <string.h>
#include <zip.h>

#include "arrays/npz.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "shell.h"

#define RUN "inlay run m.tflite --csv --inputs "
#define BYTES(literal) literal, sizeof(literal) - 1

typedef struct npy_case {
  int version;
  const char *descr, *fortran_order, *shape, *data;
  size_t data_bytes;
  const char *expected;
} npy_case;

static char *npy_bytes(npy_case c, size_t *size) {
  const char *dict = format("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", c.descr,
                            c.fortran_order, c.shape);
  size_t start = c.version == 1 ? 10 : 12, length = strlen(dict);
  *size = start + length + c.data_bytes;
  char *bytes = allocate(*size + 1, 1);
  memcpy(bytes, (char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', (char)c.version, 0, (char)length}, 9);
  memcpy(bytes + start, dict, length + 1);
  memcpy(bytes + start + length, c.data, c.data_bytes);
  return bytes;
}

static void write_npy(npy_case c) {
  size_t size;
  const char *bytes = npy_bytes(c, &size);
  write_bytes("in.npy", bytes, size);
}

static void write_compressed_npz(const char *entry, npy_case c) {
  size_t size;
  const char *bytes = npy_bytes(c, &size);
  zip_t *zip = zip_open(path_in_folder("in.npz"), ZIP_CREATE | ZIP_TRUNCATE, NULL);
  assert_int_equal(zip_file_add(zip, entry, zip_source_buffer(zip, bytes, size, 0), 0), 0);
  assert_int_equal(zip_set_file_compression(zip, 0, ZIP_CM_DEFLATE, 0), 0);
  assert_int_equal(zip_close(zip), 0);
}

TEST(layouts_and_types) {
  save_echo_model(INLAY_FLOAT32, SHAPE(2));
  static const npy_case cases[] = {
      {1, "'<f4'", "False", "(2,)", BYTES("\0\0\x80\x3f\0\0\0\xc0"), "[1.0, -2.0]"},
      {2, "'>f4'", "False", "(2,)", BYTES("\x3f\x80\0\0\xc0\0\0\0"), "[1.0, -2.0]"},
      {3, "'<f2'", "False", "(2,)", BYTES("\0\x3c\0\x7c"), "[1.0, \"Infinity\"]"},
      {1, "'>f8'", "False", "(1L,)", BYTES("\x3f\xb9\x99\x99\x99\x99\x99\x9a"), "[0.1]"},
      {1, "'>c8'", "False", "(1,)", BYTES("\x3f\x80\0\0\0\0\0\0"), "[1.0]"},
      {1, "'>i2'", "False", "()", BYTES("\xff\xfe"), "-2.0"},
      {1, "'|b1'", "False", "(2,)", BYTES("\0\7"), "[0.0, 1.0]"},
      {1, "'|u1'", "True", "(2, 3)", BYTES("\1\4\2\5\3\6"), "[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]"},
      {1, "'<i8'", "True", "(2, 0)", BYTES(""), "[[], []]"},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    const char *expected = format("{\n  \"x\": %s\n}\n", cases[i].expected);
    write_npy(cases[i]);
    expect_prints("inlay run m.tflite --json --inputs in.npy", expected);
    write_compressed_npz(i % 2 ? "x.npy" : "arr_0.npy", cases[i]);
    expect_prints("inlay run m.tflite --json --inputs in.npz", expected);
  }
}

TEST(faulty_arrays) {
  save_echo_model(INLAY_INT32, SHAPE(1));
  static const npy_case cases[] = {
      {4, "'<i4'", "False", "(1,)", BYTES("abcd"), "version 4"},
      {1, "'|V4'", "False", "(1,)", BYTES("abcd"), "|V4"},
      {1, "'|O'", "False", "(1,)", BYTES("abcd"), "|O"},
      {1, "[('a', '<i4')]", "False", "(1,)", BYTES("abcd"), "named fields"},
      {1, "'<i4'", "None", "(1,)", BYTES("abcd"), "fortran_order"},
      {1, "'<i4'", "False", "(2,)", BYTES("abcd"), "takes 8 bytes, but the file has 4"},
      {1, "'<i4'", "False", "(-1,)", BYTES("abcd"), "damaged shape"},
      {1, "'<i4'", "False", "(4294967296, 4294967296)", BYTES(""), "limit"},
      {1, "'<i4'", "False", "(1,1,1,1,1,1,1,1,1,1)", BYTES("abcd"), "limit"},
      {1, "'<f4'", "False", "(1,)", BYTES("\0\0\0\x3f"), "0.5 at [0] is not a whole number"},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    write_npy(cases[i]);
    expect_failure(RUN "in.npy", 1, cases[i].expected);
  }
}

TEST(damaged_files) {
  save_echo_model(INLAY_INT32, SHAPE(1));
  const npy_case sound = {1, "'<i4'", "False", "(1,)", BYTES("abcd"), NULL};
  size_t size;
  const char *bytes = npy_bytes(sound, &size);
  for (size_t kept = 0; kept < size; kept += 3) {
    write_bytes("in.npy", bytes, kept);
    expect_failure(RUN "in.npy", 1, "in.npy");
  }
  write_compressed_npz("y.npy", sound);
  expect_failure(RUN "in.npz", 1, "no input \"y\"");
  expect_failure("head -c 60 in.npz >cut.npz; " RUN "cut.npz", 1, "not a .npz file");
  expect_failure(
      "inlay run m.tflite --input 1684234849 --outputs out.npz &&"
      "LC_ALL=C sed s/abcd/abce/ out.npz >changed.npz; " RUN "changed.npz",
      1, "damaged");
}

/* Each entry holds a short array, but the archive's directory states this size for it. */
static void write_boastful_npz(int entries, uint32_t stated) {
  size_t size;
  const char *entry =
      npy_bytes((npy_case){1, "'<i4'", "False", "(1,)", BYTES("abcd"), NULL}, &size);
  zip_t *zip = zip_open(path_in_folder("in.npz"), ZIP_CREATE | ZIP_TRUNCATE, NULL);
  for (int i = 0; i < entries; i++)
    assert_int_equal(
        zip_file_add(zip, format("%d.npy", i), zip_source_buffer(zip, entry, size, 0), 0), i);
  assert_int_equal(zip_close(zip), 0);
  char *bytes = read_file(path_in_folder("in.npz"), &size);
  for (size_t at = 0; at + 28 <= size; at++)
    if (memcmp(bytes + at, "PK\1\2", 4) == 0) memcpy(bytes + at + 24, &stated, sizeof stated);
  write_bytes("in.npz", bytes, size);
}

TEST(an_archive_that_would_grow_too_much_is_not_unpacked) {
  save_echo_model(INLAY_INT32, SHAPE(1));
  write_boastful_npz(5, 1 << 30);
  expect_failure(RUN "in.npz", 1, "in.npz unpacks to over the limit of 4 GiB");
  write_boastful_npz(1, 1 << 30);
  expect_failure(RUN "in.npz", 1, "damaged");
}

TEST(an_entry_may_be_longer_than_any_header) {
  enum { LENGTH = 40000 };
  int32_t *numbers = allocate(LENGTH, sizeof *numbers);
  for (int i = 0; i < LENGTH; i++) numbers[i] = i;
  write_compressed_npz("x.npy", (npy_case){1, "'<i4'", "False", "(40000,)", (char *)numbers,
                                           LENGTH * sizeof *numbers, NULL});
  named_array *arrays;
  size_t count;
  assert_true(npz_read(path_in_folder("in.npz"), &arrays, &count));
  assert_memory_equal(arrays[0].values.data, numbers, LENGTH * sizeof *numbers);
}

TEST(outputs_keep_their_types_and_come_back) {
  static const struct {
    inlay_type type;
    const char *values;
  } rows[] = {
      {INLAY_FLOAT32, "0.1\nNaN\n"}, {INLAY_FLOAT16, "0.1\n-Infinity\n"},
      {INLAY_INT8, "-128\n127\n"},   {INLAY_INT64, "9007199254740993\n-1\n"},
      {INLAY_BOOL, "true\nfalse\n"}, {INLAY_COMPLEX64, "1.0-2.0j\n0.0+0.5j\n"},
  };
  for (int i = 0; i < COUNT(rows); i++) {
    subgraph *g = new_graph();
    add_output(add_input(g, "x", INLAY_FLOAT32, SCALAR), "x")->type = rows[i].type;
    save_model(g);
    const char *table = format("x\n%s", rows[i].values);
    write_text("in.csv", table);
    expect_prints("inlay run m.tflite --inputs in.csv --outputs out.npz", "");
    expect_prints("inlay run m.tflite --inputs out.npz --series --outputs out.json", "");
    expect_prints(RUN "out.json --series", table);

    named_array *arrays;
    size_t count;
    assert_true(npz_read(path_in_folder("out.npz"), &arrays, &count));
    assert_int_equal(count, 1);
    assert_int_equal(arrays[0].values.type, rows[i].type);
    assert_string_equal(shape_text(arrays[0].values.shape), "[2]");
  }
}

TEST(a_series_may_be_empty) {
  save_echo_model(INLAY_INT32, SHAPE(1));
  write_npy((npy_case){1, "'<i4'", "False", "(0, 1)", BYTES(""), NULL});
  expect_prints("inlay run m.tflite --inputs in.npy --series", "x: int32 [0, 1]\n");
  expect_failure("inlay bench m.tflite --inputs in.npy --series", 1, "no samples");
}

TEST_MAIN(CASE(layouts_and_types), CASE(faulty_arrays), CASE(damaged_files),
          CASE(an_archive_that_would_grow_too_much_is_not_unpacked),
          CASE(an_entry_may_be_longer_than_any_header),
          CASE(outputs_keep_their_types_and_come_back), CASE(a_series_may_be_empty))
