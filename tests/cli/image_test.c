/* PNG and JPEG inputs. */
#include <stb_image_write.h>
#include <string.h>

#include "base/memory.h"
#include "shell.h"

#define RUN "inlay run m.tflite --json --input in.png "
#define X(values) "{\n  \"x\": " values "\n}\n"

/* One row of two pixels. */
static void write_png(void) {
  const unsigned char pixels[] = {255, 0, 51, 0, 255, 255};
  assert_true(stbi_write_png(path_in_folder("in.png"), 2, 1, 3, pixels, 6));
}

TEST(scaling_is_chosen_and_stated) {
  write_png();
  save_echo_model(INLAY_FLOAT32, SHAPE(1, 1, 2, 3));
  expect_contains(expect_prints(RUN, X("[[[[1.0, 0.0, 0.2], [0.0, 1.0, 1.0]]]]")), "as 0..1");
  expect_contains(
      expect_prints(RUN "--scale -1..1", X("[[[[1.0, -1.0, -0.6], [-1.0, 1.0, 1.0]]]]")),
      "as -1..1");
  expect_prints(RUN "--scale=0..255", X("[[[[255.0, 0.0, 51.0], [0.0, 255.0, 255.0]]]]"));
}

TEST(integer_inputs) {
  write_png();
  save_echo_model(INLAY_UINT8, SHAPE(1, 2, 3));
  expect_prints(RUN, X("[[[255, 0, 51], [0, 255, 255]]]"));
  expect_failure(RUN "--scale 0..1", 1, "holds integers");

  subgraph *g = new_graph();
  inlay_quantization quantization = {1, 0, (float[]){0.01F}, (int32_t[]){50}};
  add_output(set_quantization(add_input(g, "x", INLAY_INT8, SHAPE(1, 2, 3)), quantization), "x");
  save_model(g);
  expect_prints(RUN, X("[[[127, -128, -77], [-128, 127, 127]]]"));
  expect_prints(RUN "--scale 0..1", X("[[[127, 50, 70], [50, 127, 127]]]"));
}

TEST(layouts) {
  write_png();
  save_echo_model(INLAY_INT32, SHAPE(1, 3, 1, 2));
  expect_prints(RUN, X("[[[[255, 0]], [[0, 255]], [[51, 255]]]]"));

  subgraph *g = new_graph();
  add_output(set_axis_free(add_input(g, "x", INLAY_INT32, SHAPE(1, 1, 1, 3)), 2), "x");
  save_model(g);
  expect_prints(RUN, X("[[[[255, 0, 51], [0, 255, 255]]]]"));
}

TEST(a_jpeg_is_resized_and_turned_grey) {
  unsigned char pixels[8 * 16 * 3];
  memset(pixels, 128, sizeof pixels);
  assert_true(stbi_write_jpg(path_in_folder("in.JPG"), 16, 8, 3, pixels, 100));
  save_echo_model(INLAY_INT32, SHAPE(1, 1, 2, 1));
  expect_contains(
      expect_prints("inlay run m.tflite --json --inputs in.JPG", X("[[[[128], [128]]]]")),
      "16x8 resized to 2x1, grey");
}

/* A black pixel, whose stream goes on with runs of 258 zeros. stb reads no checksum. */
static void write_overlong_png(size_t eights_of_runs) {
  static const char start[] =
      "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0sum!sizeIDAT\x78\1";
  /* In deflate's fixed code: the block's header and a zero, each run, and the block's end. */
  enum { FIRST = 0x63, FIRST_BITS = 11, RUN_CODE = 0xa3, RUN_BITS = 13, END_BYTES = 7 };
  size_t stream = eights_of_runs * RUN_BITS + END_BYTES, size = sizeof start - 1 + stream + 16;
  unsigned char *bytes = memcpy(allocate(size, 1), start, sizeof start - 1),
                *bits = bytes + sizeof start - 1;
  for (int i = 0; i < 4; i++) bits[-7 - i] = (unsigned char)((stream + 2) >> 8 * i);
  *bits = FIRST;
  for (size_t run = 0, at = FIRST_BITS; run < 8 * eights_of_runs; run++, at += RUN_BITS) {
    bits[at / 8] |= (unsigned char)(RUN_CODE << at % 8);
    bits[at / 8 + 1] |= RUN_CODE << at % 8 >> 8;
  }
  memcpy(bytes + size - 8, (char[]){'I', 'E', 'N', 'D'}, 4);
  write_bytes("in.png", bytes, size);
}

TEST(a_png_may_not_unpack_far_past_its_pixels) {
  save_echo_model(INLAY_INT32, SHAPE(1, 1, 1, 1));
  write_overlong_png(6000);
  expect_prints(RUN, X("[[[[0]]]]"));
  write_overlong_png(33000);
  expect_failure(RUN, 1, "over the limit of 64 MiB more than its 1x1 pixels need");
}

TEST(faults) {
  write_png();
  save_echo_model(INLAY_FLOAT32, SHAPE(1, 6));
  expect_failure(RUN, 1, "x (float32 [1, 6]) is not an image");
  save_echo_model(INLAY_FLOAT32, SHAPE(1, 1, 2, 3));
  expect_failure("head -c 45 in.png >cut.png; inlay run m.tflite --input cut.png", 1, "damaged");
  write_text("in.png", "<html>Not found</html>");
  expect_failure(RUN, 1, "not a PNG or JPEG");
}

TEST_MAIN(CASE(scaling_is_chosen_and_stated), CASE(integer_inputs), CASE(layouts),
          CASE(a_jpeg_is_resized_and_turned_grey), CASE(a_png_may_not_unpack_far_past_its_pixels),
          CASE(faults))
