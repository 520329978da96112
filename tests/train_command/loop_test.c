/* Epochs, validation, checkpoints, and what ends a run. */
#include <math.h>
#include <string.h>

#include "arrays/npz.h"
#include "lessons.h"
#include "train/order.h"

#define LEARN \
  "--data d.npz --loss sparse --learning-rate 0.1 --batch-size 8 --validation-split 0.3 "

TEST(orders_are_permutations_with_no_favourite) {
  static const size_t counts[] = {1, 2, 5, 64, 65, 1000};
  for (int i = 0; i < COUNT(counts); i++) {
    bool seen[1000] = {0};
    for (size_t place = 0; place < counts[i]; place++) {
      size_t example = shuffled(place, counts[i], 7);
      assert_true(example < counts[i] && !seen[example]);
      seen[example] = true;
    }
  }
  int pairs[5][5] = {0};
  for (uint64_t key = 0; key < 10000; key++)
    pairs[shuffled(0, 5, mix_bits(key))][shuffled(1, 5, mix_bits(key))]++;
  for (int i = 0; i < 25; i++)
    if (i / 5 != i % 5) assert_in_range(pairs[i / 5][i % 5], 420, 580);
}

/* With a rate of 0 and batches of 1, a loss tells which example a step took. */
TEST(each_epoch_takes_each_example_that_is_not_held_out) {
  save_line();
  write_text("d.csv", "0,0,1.25\n0,0,2.25\n0,0,4.25\n0,0,8.25\n0,0,16.25\n0,0,32.25\n0,0,64.25\n");
  const char *flags =
      "--data d.csv --learning-rate 0 --batch-size 1 --validation-split 0.15 --epochs 2";
  json_t *history = history_of("%s", flags);
  int orders[2][6];
  for (int epoch = 0; epoch < 2; epoch++) {
    int seen = (int)lround(sqrt(score_at(history, epoch + 1, "validation_loss")));
    for (int i = 0; i < 6; i++)
      seen += orders[epoch][i] = (int)lround(sqrt(loss_at(history, epoch * 6 + i)));
    assert_int_equal(seen, 127);
  }
  expect_near(score_at(history, 1, "validation_loss"), score_at(history, 2, "validation_loss"));
  assert_memory_not_equal(orders[0], orders[1], sizeof orders[0]);
  assert_true(json_equal(history, history_of("%s --threads 2 --executor parallel", flags)));
  assert_false(json_equal(history, history_of("%s --seed 1", flags)));
  expect_near(score_at(history_of("%s --no-shuffle", flags), 1, "validation_loss"), 64 * 64);
}

TEST(accuracy_counts_a_short_last_batch_by_its_size) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 2));
  save_model(
      add_output(binary(OP_MUL, x, add_constant(g, INLAY_FLOAT32, SHAPE(2), VALUES(1, 1))), "y")
          ->graph);
  write_text("d.csv", "1,0,0\n1,0,1\n0,1,1\n");
  static const char *const losses[] = {"sparse", "categorical"};
  for (int i = 0; i < COUNT(losses); i++) {
    json_t *history = history_of(
        "--data d.csv --validation-data d.csv --batch-size 2 --learning-rate 0 --from-logits "
        "--loss %s",
        losses[i]);
    expect_near(score_at(history, 1, "accuracy"), 2 / 3.0);
    expect_near(score_at(history, 1, "validation_accuracy"), 2 / 3.0);
    expect_near(score_at(history, 1, "loss"), (2 * log1p(exp(-1)) + log1p(exp(1))) / 3);
  }
}

TEST(early_stopping_keeps_the_best_epoch) {
  save_classifier();
  json_t *history = history_of(LEARN "--epochs 500 --early-stopping 3 --curve c.svg");
  size_t best = (size_t)json_integer_value(json_object_get(history, "best_epoch"));
  assert_int_equal(count_of(history, "epochs"), best + 3);
  for (size_t epoch = 1; epoch <= best + 3; epoch++)
    assert_true(score_at(history, epoch, "validation_loss") >=
                score_at(history, best, "validation_loss"));
  expect_contains(text_of("c.svg"), format("best: epoch %zu<", best));
  assert_null(strstr(text_of("c.svg"), "nan"));
  succeed("mv t.tflite best.tflite && " TRAIN LEARN "--epochs %zu && cmp t.tflite best.tflite",
          best);
  assert_int_equal(
      count_of(history_of(LEARN "--epochs 500 --early-stopping 3 --min-delta 9"), "epochs"), 4);
}

TEST(first_gradients_and_a_trace) {
  save_line();
  succeed(TRAIN BY_HAND "--data d.npz --gradients g.npz --trace trace.json");
  named_array *arrays;
  size_t count;
  assert_true(npz_read(path_in_folder("g.npz"), &arrays, &count) && count == 2);
  assert_string_equal(arrays[0].name, "grad_1");
  /* The first two examples miss by -2.75 and 3.75. */
  expect_near(array_get(&arrays[0].values, 0).real, -2.75 * 1 + 3.75 * 3);
  expect_near(array_get(&arrays[0].values, 1).real, -2.75 * 2);
  expect_near(array_get(&arrays[1].values, 0).real, 1);
  expect_contains(text_of("trace.json"), "backward");
}

#define PATIENT LEARN "--early-stopping 4 --history h.json "

TEST(resuming_gives_the_same_bits) {
  save_classifier();
  succeed(TRAIN PATIENT "--epochs 500 && mv t.tflite want.tflite && mv h.json want.json");
  static const int stops[] = {0, 3, 5, 22, 9999};
  for (int i = 0; i < COUNT(stops); i++)
    succeed(TRAIN PATIENT
            "--steps %d --checkpoint c && " TRAIN PATIENT
            "--epochs 500 --resume c && cmp t.tflite want.tflite && cmp h.json want.json",
            stops[i]);
  expect_contains(expect_prints(TRAIN PATIENT "--validation-split 0.5 --resume c", ""),
                  "other data");
  save_line();
  expect_failure(TRAIN "--data d.npz --resume c", 1, "model");
}

/* A checkpoint shows that the loop is running, whatever the machine's speed. */
static void stop_by_signal(const char *name) {
  const char *status =
      succeed("rm -f c error; \"$0\" train m.tflite --output t.tflite --quiet " LEARN
              "--epochs 999999 --checkpoint c --checkpoint-every 7 2>error & "
              "until [ -e c ] || [ -s error ]; do sleep 0.01; done; kill -%s $!; wait $!; echo $?",
              name);
  assert_string_equal(status, strcmp(name, "KILL") == 0 ? "137\n" : "1\n");
}

/* Goes on a little past the checkpoint, and compares that with a run that never stopped. */
static void expect_resumption(const char *checkpoint) {
  size_t steps = count_of(history_of(LEARN "--resume %s --steps 0", checkpoint), "loss") + 9;
  succeed(TRAIN LEARN
          "--history h.json --resume %s --steps %zu && mv t.tflite got.tflite && " TRAIN LEARN
          "--history want.json --steps %zu && cmp t.tflite got.tflite && cmp h.json "
          "want.json && rm t.tflite",
          checkpoint, steps, steps);
}

TEST(a_signal_or_a_timeout_leaves_a_checkpoint) {
  save_classifier();
  static const char *const signals[] = {"INT", "TERM", "KILL"};
  for (int i = 0; i < COUNT(signals); i++) {
    stop_by_signal(signals[i]);
    if (i < 2) expect_contains(text_of("error"), "run the same command with --resume c");
    succeed("! test -e t.tflite");
    expect_resumption("c");
  }
  expect_failure(TRAIN LEARN "--epochs 999999999 --timeout 0.02", 1, "timed out after step");
  expect_resumption("t.tflite.checkpoint");
}

TEST(a_checkpoint_of_version_1_still_resumes) {
  save_line();
  succeed("cp " FIXTURES "/version1/model.tflite m.tflite");
  json_t *history = history_of(
      BY_HAND "--data d.npz --validation-data d.npz --early-stopping 5 --resume " FIXTURES
              "/version1/checkpoint");
  expect_line_losses(history, NULL);
  assert_true(json_equal(
      json_object_get(history, "best_epoch"),
      json_object_get(history_of(BY_HAND "--data d.npz --validation-data d.npz --early-stopping 5"),
                      "best_epoch")));
}

#define KEEPING TRAIN BY_HAND "--history h.json --checkpoint c --checkpoint-every 1 "

TEST(a_loss_that_is_not_finite_overwrites_nothing) {
  save_line();
  succeed(KEEPING "--data d.npz");
  const char *before = succeed("cksum *");
  expect_failure(
      KEEPING "--data d.npz --learning-rate 1e30", 1,
      "the loss is infinite at step 2, so nothing more was written; lower --learning-rate");
  expect_failure(KEEPING "--data d.npz --learning-rate 1e30 --steps 1", 1, "infinite after step 1");
  write_text(".csv", "a,b,y\n1,2,3\n1,NaN,3\n");
  expect_failure(KEEPING "--data .csv", 1, "line 3 has a NaN or an infinity for input \"x\"");
  expect_prints("cksum *", before);
}

TEST(what_cannot_be_written_is_found_first) {
  save_line();
  static const struct {
    const char *flags, *mention;
  } cases[] = {{"--output absent/t.tflite", "cannot write absent/t.tflite"},
               {"--history .", "it is a folder"},
               {"--curve absent/c.svg", "cannot write absent/c.svg"},
               {"--checkpoint absent/c", "cannot write absent/c"},
               {"--gradients d.npz", "d.npz would be overwritten"},
               {"--checkpoint m.tflite", "m.tflite would be overwritten"},
               {"--history ./t.tflite", "would be written twice"}};
  for (int i = 0; i < COUNT(cases); i++)
    expect_failure(format(TRAIN "--data d.npz --epochs 999999999 %s", cases[i].flags), 1,
                   cases[i].mention);
  assert_int_equal(files_in_folder(), 2);
}

TEST(a_bar_is_drawn_only_on_a_terminal) {
  save_line();
  const char *line = "\"$0\" train m.tflite --data d.npz --output t.tflite " BY_HAND;
  outcome plain = shell(line);
  expect_contains(plain.err, "\nepoch 2: loss ");
  expect_contains(plain.out, "Done after 6 steps");
  assert_null(strchr(plain.err, '\r'));
  if (shell("command -v script").status) skip();
  expect_contains(succeed("export I=\"$0\"; TERM=xterm script -qec '\"$I\"%s' /dev/null </dev/null",
                          line + strlen("\"$0\"")),
                  "\r[===                 ] step 1/6, loss 10.81, ");
}

TEST_MAIN(CASE(orders_are_permutations_with_no_favourite),
          CASE(each_epoch_takes_each_example_that_is_not_held_out),
          CASE(accuracy_counts_a_short_last_batch_by_its_size),
          CASE(early_stopping_keeps_the_best_epoch), CASE(first_gradients_and_a_trace),
          CASE(resuming_gives_the_same_bits), CASE(a_signal_or_a_timeout_leaves_a_checkpoint),
          CASE(a_checkpoint_of_version_1_still_resumes),
          CASE(a_loss_that_is_not_finite_overwrites_nothing),
          CASE(what_cannot_be_written_is_found_first), CASE(a_bar_is_drawn_only_on_a_terminal))
