/* `inlay new`. */
#include <math.h>
#include <string.h>

#include "written.h"

static const float *numbers_of(const inlay_model *model, const char *name) {
  return inlay_tensor_data(tensor_named(model, name));
}

static void expect_numbers(const inlay_model *model, const char *name, const double *wanted,
                           int count) {
  assert_int_equal(inlay_tensor_count(tensor_named(model, name)), count);
  for (int i = 0; i < count; i++)
    EXPECT(is_close(numbers_of(model, name)[i], wanted[i], FEW_ROUNDINGS), "%s[%d] is %g", name, i,
           numbers_of(model, name)[i]);
}

TEST(weights_are_seeded_and_fill_their_range) {
  expect_prints(
      "inlay new 50,40,10 --last softmax --output a && inlay new 50,40,10 --last softmax "
      "--output b && inlay new 50,40,10 --last softmax --seed 1 --output c && cmp a b && "
      "! cmp -s a c",
      "");
  const inlay_model *model = open_written("a");
  expect_ops(model, "FULLY_CONNECTED FULLY_CONNECTED SOFTMAX");
  assert_true(inlay_tensor_axis_is_free(tensor_named(model, "serving_default_input:0"), 0));
  const char *kernels[] = {"dense_1/kernel", "dense_2/kernel"};
  for (int layer = 0; layer < 2; layer++) {
    double least = 0, most = 0, limit = sqrt(6.0 / 50); /* He's, and then Glorot's. */
    for (size_t i = 0; i < inlay_tensor_count(tensor_named(model, kernels[layer])); i++) {
      least = fmin(least, numbers_of(model, kernels[layer])[i]);
      most = fmax(most, numbers_of(model, kernels[layer])[i]);
    }
    assert_true(most <= limit && most > 0.95 * limit && least >= -limit && least < -0.95 * limit);
  }
}

TEST(zero_biases_stay_apart) {
  expect_prints("inlay new 3,4,4 --activation tanh --output m", "");
  const inlay_model *model = open_written("m");
  expect_numbers(model, "dense_1/bias", (double[4]){0}, 4);
  assert_ptr_not_equal(numbers_of(model, "dense_1/bias"), numbers_of(model, "dense_2/bias"));
}

static const char log_text[] =
    "size,ratio[1],ratio[0],note,evict\n"
    "1,0.5,NaN,a,0\n"
    "5,0.5,-2.0,b,1\n"
    "3,0.5,2.0,c,0\n";

TEST(a_log_becomes_a_policy) {
  write_text("log.csv", log_text);
  expect_prints(
      "inlay new auto,2 --data log.csv --except note --decision evict --result logits "
      "--signature action --spec spec.json --output m",
      "Inputs: size (int64), ratio (float32)\n");
  const inlay_model *model = open_written("m");
  const double means[] = {3, 0, 0.5}, scales[] = {sqrt(3.0 / 8), 0.5, 1}, x[] = {7, 1, -1};
  expect_numbers(model, "frozen/mean", means, 3);
  expect_numbers(model, "frozen/scale", scales, 3);
  assert_ptr_equal(tensor_named(model, "action_size:0"), inlay_model_tensor(model, 0, 0));

  inlay_session *session = start_session(model, NULL);
  assert_int_equal(inlay_tensor_type(inlay_session_input(session, 0)), INLAY_INT64);
  *(int64_t *)input_data(session, 0) = 7;
  memcpy(input_data(session, 1), (float[]){1, -1}, 2 * sizeof(float));
  run(session);
  const float *logits = output_data(session, inlay_session_output_index(session, "logits"));
  for (int unit = 0; unit < 2; unit++) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
      sum += numbers_of(model, "dense_1/kernel")[3 * unit + i] * (x[i] - means[i]) * scales[i];
    assert_true(is_close(logits[unit], sum, LONG_SUMS));
  }
  int decision = inlay_session_output_index(session, "StatefulPartitionedCall:1");
  assert_int_equal(*(int64_t *)output_data(session, decision), logits[1] > logits[0]);
  expect_prints(
      "tr -d ' \\n' < spec.json | cut -c1-114",
      "[{\"logging_name\":\"evict\",\"tensor_spec\":{\"name\":\"StatefulPartitionedCall\","
      "\"port\":1,\"type\":\"int64_t\",\"shape\":[1]}},{\n");
}

TEST(a_log_scale_comes_before_standardising) {
  write_text("x.csv", "-3,9\n0,9\n");
  expect_prints("inlay new 1,1 --data x.csv --log-scale --output m", "Inputs: input (float32)\n");
  const inlay_model *model = open_written("m");
  expect_numbers(model, "frozen/mean", (double[]){-log(2)}, 1);
  inlay_session *session = start_session(model, NULL);
  *(float *)input_data(session, 0) = -3;
  run(session);
  assert_true(is_close(*(float *)output_data(session, 0), -*numbers_of(model, "dense_1/kernel"),
                       LONG_SUMS));
}

TEST(arrays_give_their_types_and_shapes) {
  save_echo_model(INLAY_UINT8, SHAPE(3, 2, 2));
  expect_prints("inlay run m.tflite --input x=1,2,3,4,1,2,3,4,4,5,6,7 --outputs x.npz >/dev/null",
                "");
  assert_int_equal(shell("inlay new auto,2 --data x.npz --output m").status, 0);
  const inlay_model *model = open_written("m");
  expect_ops(model, "RESHAPE CAST SUB MUL FULLY_CONNECTED");
  expect_numbers(model, "frozen/mean", (double[]){2, 3, 4, 5}, 4);
  assert_int_equal(inlay_tensor_rank(inlay_model_tensor(model, 0, 0)), 3);
}

TEST(inputs_without_data) {
  expect_prints("inlay new auto,2 --input a --input mask=bool,3,2 --input n=int64 --output m", "");
  const inlay_model *model = open_written("m");
  assert_int_equal(inlay_tensor_shape(tensor_named(model, "dense_1/kernel"))[1], 8);
  assert_int_equal(inlay_tensor_type(tensor_named(model, "serving_default_mask:0")), INLAY_BOOL);
}

TEST(mistakes_are_explained) {
  static const struct {
    const char *line;
    int status;
    const char *mention;
  } cases[] = {
      {"inlay new 4 --output m", 2, "two or more sizes"},
      {"inlay new 4,0 --output m", 2, "two or more sizes"},
      {"inlay new 4,2", 2, "--output is missing"},
      {"inlay new auto,2 --output m", 2, "--data or --input"},
      {"inlay new 4,2 --activation swish --output m", 2, "relu"},
      {"inlay new 4,2 --input a=text --output m", 2, "mask=int64,33"},
      {"inlay new 2,2 --input a --input a --output m", 1, "two inputs"},
      {"inlay new 4,1 --decision d --output m", 1, "at least 2"},
      {"inlay new 99999,99999 --output m", 1, "2 GiB"},
      {"inlay new auto,2 --data log.csv --output m", 1, "--except"},
      {"inlay new auto,2 --data log.csv --except nope --output m", 1, "size, ratio, note"},
      {"inlay new 3,2 --data log.csv --except note --output m", 1, "have 4 elements"},
      {"inlay new auto,2 --data log.csv --input size=int64,2 --output m", 1, "does not fit"},
  };
  write_text("log.csv", log_text);
  for (int i = 0; i < COUNT(cases); i++)
    expect_failure(cases[i].line, cases[i].status, cases[i].mention);
  assert_int_equal(shell("test -e m").status, 1);
}

TEST_MAIN(CASE(weights_are_seeded_and_fill_their_range), CASE(zero_biases_stay_apart),
          CASE(a_log_becomes_a_policy), CASE(a_log_scale_comes_before_standardising),
          CASE(arrays_give_their_types_and_shapes), CASE(inputs_without_data),
          CASE(mistakes_are_explained))
