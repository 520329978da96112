/* Settings, from flags and from --config. */
#include <math.h>

#include "lessons.h"

TEST(flags_win_over_the_file) {
  save_line();
  write_text(
      "c.json",
      "\xef\xbb\xbf{\"loss\": \"mean_squared_error\", \"from_logits\": false,\r\n"
      "\"reduction\": \"sum_over_batch_size\", \"batch_size\": 2.0, \"steps\": 6,\r\n"
      "\"optimizer\": {\"name\": \"SGD\", \"learning_rate\": 6.25e-2, \"momentum\": 0.0},\r\n"
      "\"shuffle\": false, \"frozen_ops\": [], \"trainable_tensors\": [1, 2],\r\n"
      "\"clip_norm\": null}");
  expect_line_losses(history_of("--data d.npz --config c.json"), NULL);
  write_text("c.json",
             "{\"optimizer\": \"adamw\", \"learning-rate\": 9, \"batch_size\": 1, \"steps\": 1, "
             "\"shuffle\": true, \"loss\": \"binary\", \"trainable_tensors\": [2]}");
  expect_line_losses(
      history_of(BY_HAND "--loss mse --trainable-tensors 1,2 --data d.npz --config c.json"), NULL);
}

/* plus.circle is x + [1, 2] + [1, 2]. It asks for 7 epochs of SGD at 0.5 on the summed squared
 * error of 3 examples, and freezes the first addition. */
TEST(a_circle_file_gives_the_defaults) {
  succeed("cp " FIXTURES "/plus.circle m.tflite");
  write_text("d.csv", "0,0,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n");
  json_t *history = history_of("--data d.csv");
  assert_int_equal(count_of(history, "loss"), 7 * 2);
  expect_near(loss_at(history, 0), 3 * 10);
  expect_near(loss_at(history, 1), 10 * (1 - 0.5 * 3) * (1 - 0.5 * 3));
  write_text("c.json", "{\"steps\": 20, \"batch_size\": 1}");
  history = history_of("--data d.csv --config c.json --frozen-as-in-file=false");
  assert_int_equal(count_of(history, "loss"), 20);
  expect_near(loss_at(history, 0), 10);
  expect_near(loss_at(history, 1), 0);
}

TEST(the_first_limit_ends_the_run) {
  save_line();
  assert_int_equal(count_of(history_of("--data d.npz --batch-size 2"), "loss"), 3);
  assert_int_equal(count_of(history_of(BY_HAND "--data d.npz --steps 99"), "loss"), 6);
  json_t *history = history_of(BY_HAND "--data d.npz --steps 4");
  assert_true(count_of(history, "loss") == 4 && count_of(history, "epochs") == 2);
  expect_near(score_at(history, 2, "loss"), loss_at(history, 3));
  assert_int_equal(count_of(history_of("--data d.npz --epochs 0 --curve c.svg"), "loss"), 0);
}

/* With only the bias trained, and its gradient clipped to 1, each step moves it by the rate. */
TEST(a_cosine_spans_the_run) {
  save_line();
  write_text("d.csv", "0,0,10.25\n");
  json_t *history = history_of(
      "--data d.csv --optimizer sgd --learning-rate 1 --clip-value 1 --schedule cosine --epochs 4");
  double miss = 10;
  for (int step = 0; step < 4; step++) {
    expect_near(loss_at(history, step), miss * miss);
    miss -= (1 + cos(M_PI * step / 4)) / 2;
  }
}

TEST(faulty_settings_are_named) {
  save_line();
  static const struct {
    const char *text, *mention;
  } configs[] = {{"{\"epoch\": 3}", "c.json: \"epoch\" is not a setting"},
                 {"{\"epochs\": 1.5}", "c.json: epochs takes a whole number"},
                 {"{\"optimizer\": {\"name\": \"lion\"}}", "one of sgd, adam, adamw, not \"lion\""},
                 {"{\"momentum\": 0, \"optimizer\": {\"momentum\": 0}}", "set twice"},
                 {"{\"batch_size\": [2]}", "not \"[2]\""},
                 {"{\"freeze\": [\"nothing\"]}", "nothing"},
                 {"[]", "must be one object"},
                 {"{\"epochs\": 3,}", "not valid JSON"}};
  for (int i = 0; i < COUNT(configs); i++) {
    write_text("c.json", configs[i].text);
    expect_failure(TRAIN "--data d.npz --config c.json", 1, configs[i].mention);
  }
  expect_failure(TRAIN, 2, "--data is missing");
  expect_failure("inlay train m.tflite --data d.npz", 2, "--output is missing");
  expect_failure(TRAIN "--data d.npz --learning-rate nan", 2, "takes a number of at least 0");
  expect_failure(TRAIN "--data d.npz --early-stopping 2", 2, "needs --validation-split");
  expect_failure(TRAIN "--data d.npz --schedule step", 2, "needs --decay-steps");
  expect_failure(TRAIN "--data d.npz --loss-weights out=2", 2, "as in --loss out=mse");
  expect_failure(TRAIN "--data d.npz --validation-split 0.95", 1, "leaves none of 5 examples");
  expect_contains(expect_prints(TRAIN "--data d.npz --momentum 0.9", ""), "has no effect without");
  expect_contains(expect_prints(TRAIN "--data d.npz --loss binary", ""), "needs --from-logits");
}

TEST(compile_takes_the_same_settings) {
  save_line();
  write_text("c.json", "{\"batch_size\": 3, \"epochs\": 5}");
  expect_prints(COMPILE "--train --config c.json && grep 'define m_BATCH' m.h",
                "#define m_BATCH_SIZE 3\n");
  expect_prints(COMPILE "--train --config c.json --batch-size 7 && grep 'define m_BATCH' m.h",
                "#define m_BATCH_SIZE 7\n");
  expect_failure(COMPILE "--batch-size 7", 2, "--batch-size needs --train");
  expect_failure(COMPILE "--train --epochs 7", 2, "unknown option --epochs");
}

TEST_MAIN(CASE(flags_win_over_the_file), CASE(a_circle_file_gives_the_defaults),
          CASE(the_first_limit_ends_the_run), CASE(a_cosine_spans_the_run),
          CASE(faulty_settings_are_named), CASE(compile_takes_the_same_settings))
