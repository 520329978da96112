/* A damaged size can make an output huge, so --timeout also bounds writing it. */
#include <sys/wait.h>
#include <unistd.h>

#include "base/watchdog.h"
#include "cli/shell.h"
#include "outputs/save.h"

TEST(printing_that_does_not_end_is_stopped) {
  save_echo_model(INLAY_FLOAT32, SHAPE(1 << 18));
  expect_failure("mkfifo unread && inlay run m.tflite --zeros --timeout 2 --csv 1<>unread", 1,
                 "writing the outputs as text passed the deadline of 2 seconds");
}

TEST(a_file_that_is_stopped_leaves_no_draft) {
  named_array none = {"y", {.type = INLAY_FLOAT32, .shape = {2, {INT64_MAX, 0}}}};
  const results endless = {NULL, &none, 1, INT64_MAX, true};
  const char *path = path_in_folder("y.csv");
  pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    start_watchdog(0.02, "");
    _exit(save_results(path, &endless) + 2);
  }
  int status;
  assert_true(waitpid(child, &status, 0) == child && WIFEXITED(status));
  assert_int_equal(WEXITSTATUS(status), 1);
  assert_int_equal(files_in_folder(), 0);
}

TEST_MAIN(CASE(printing_that_does_not_end_is_stopped), CASE(a_file_that_is_stopped_leaves_no_draft))
