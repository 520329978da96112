/* Real numbers for quantized inputs and outputs. */
#include "shell.h"

#define RUN "inlay run m.tflite "

static void save_quantized_echo(inlay_type type, ints shape, inlay_quantization quantization) {
  subgraph *g = new_graph();
  add_output(set_quantization(add_input(g, "x", type, shape), quantization), "x");
  save_model(g);
}

static void save_halves(void) {
  save_quantized_echo(INLAY_INT8, SHAPE(3),
                      (inlay_quantization){1, 0, (float[]){0.5F}, (int32_t[]){10}});
}

TEST(stored_integers_by_default) {
  save_halves();
  expect_prints(RUN "--input 1,2,3", "x: int8 [3], scale 0.5, zero point 10\n  1  2  3\n");
  expect_failure(RUN "--input 0.5,2,3", 1, "--quantize");
}

TEST(real_numbers_on_request) {
  save_halves();
  expect_prints(RUN "--input 0.25,-0.25,3.1 --quantize",
                "x: int8 [3], scale 0.5, zero point 10\n  11  9  16\n");
  expect_prints(RUN "--input 11,9,16 --dequantize", "x: float32 [3]\n  0.5  -0.5  3.0\n");
  expect_prints(RUN "--input 11,9,16 --dequantize --top 1",
                "x: float32 [3]\n           3  class 2\n");
  write_text("in.csv", "x[0],x[1],x[2]\n0.4,1,-2.6\n");
  expect_prints(RUN "--inputs in.csv --quantize --dequantize --csv",
                "x[0],x[1],x[2]\n0.5,1.0,-2.5\n");
}

TEST(values_out_of_reach) {
  save_halves();
  expect_contains(
      expect_prints(RUN "--input 1e9,-inf,0 --quantize --csv", "x[0],x[1],x[2]\n127,-128,10\n"),
      "clipped 2 of 3");
  expect_failure(RUN "--input 0,nan,0 --quantize", 1, "NaN at [1]");
}

TEST(a_scale_for_each_channel) {
  save_quantized_echo(INLAY_UINT8, SHAPE(2, 2),
                      (inlay_quantization){2, 0, (float[]){1, 0.25F}, (int32_t[]){0, 100}});
  expect_contains(shell(RUN "--input 1,2,1,2 --quantize --csv").out, "\n1,2,104,108\n");
  expect_contains(shell(RUN "--input 1,2,104,108 --dequantize --csv").out, "\n1.0,2.0,1.0,2.0\n");
}

TEST_MAIN(CASE(stored_integers_by_default), CASE(real_numbers_on_request),
          CASE(values_out_of_reach), CASE(a_scale_for_each_channel))
