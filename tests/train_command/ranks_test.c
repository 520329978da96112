/* Training under mpirun. */
#include "lessons.h"

/* Open MPI does not free all that it allocates. */
#define TWO_RANKS                                                                                \
  "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader " \
  "-n 2 \"$0\" train m.tflite --output t.tflite --history h.json "

static void need_mpirun(void) {
  if (shell("mpirun --version | grep 'Open MPI'").status == 0) return;
  print_message("skipped: there is no mpirun of Open MPI\n");
  skip();
}

/* The last batch of an epoch leaves the second rank short, or idle. */
TEST(two_ranks_match_one_with_the_doubled_batch) {
  need_mpirun();
  save_classifier();
  static const char *const cases[] = {
      "--optimizer sgd --momentum 0.9 --reduction sum --validation-split 0.24",
      "--optimizer sgd --clip-norm 0.5 --validation-split 0.3"};
  for (int i = 0; i < COUNT(cases); i++) {
    const char *flags =
        format("--data d.npz --loss sparse --learning-rate 0.05 --epochs 3 %s", cases[i]);
    expect_prints(format(TWO_RANKS "--batch-size 4 %s | grep -c Done", flags), "1\n");
    json_t *got = expect_json("cat h.json"), *want = history_of("--batch-size 8 %s", flags);
    expect_same_losses(got, want);
    expect_near(score_at(got, 3, "validation_loss"), score_at(want, 3, "validation_loss"));
    expect_near(score_at(got, 3, "accuracy"), score_at(want, 3, "accuracy"));
  }
}

TEST_MAIN(CASE(two_ranks_match_one_with_the_doubled_batch))
