/* Cost grows in step with the model. Nothing is timed: Callgrind counts instructions. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/shell.h"
#include "scaling.h"

enum { FEWEST_OPS = 12, MORE_OPS = 408, SIZES = 3 };

/* Each family gives its stage some work that the others do not. */
static const struct {
  const char *family, *stage;
} cases[] = {{"wide-loop", "linear"}, {"saved-variables", "linear"}, {"branches", "compile"},
             {"inputs", "compile"},   {"wide-split", "convert"},     {"convolutions", "trainer"}};

/* Returns the arguments for run_stages. */
static const char *write_models(void) {
  const char *arguments = "";
  for (int i = 0; i < SIZES * COUNT(cases); i++) {
    const char *name = cases[i / SIZES].family, *folder = path_in_folder(format("%d", i));
    const family *kind = strstr(name, "saved") ? saved_families : tflite_families;
    while (strcmp(kind->name, name) != 0) kind++;
    char path[PATH_MAX];
    assert_int_equal(mkdir(folder, 0700), 0);
    assert_true(write_family(kind, FEWEST_OPS + i % SIZES * MORE_OPS, folder, path));
    arguments = format("%s %s '%s'", arguments, cases[i / SIZES].stage, path);
  }
  return arguments;
}

/* Placing buffers is left out: it compares pairs until it has used up a fixed budget. */
TEST(as_many_ops_again_cost_as_much_again) {
  if (SANITIZED || shell("command -v valgrind").status) {
    print_message("skipped: it needs Valgrind, and a build with no sanitizer\n");
    skip();
  }
  outcome got = shell(format(
      "LD_BIND_NOW=1 valgrind -q --tool=callgrind --callgrind-out-file=counts --combine-dumps=yes "
      "--toggle-collect=run_stage --toggle-collect=inlay_lay_out_arena --dump-after=run_stage "
      "'" RUN_STAGES "' %s && sed -n 's/^summary://p' counts; rm -r [0-9]*",
      write_models()));
  char *text = (char *)got.out;
  for (int i = 0; i < COUNT(cases); i++) {
    double counts[SIZES];
    for (int size = 0; size < SIZES; size++) counts[size] = strtod(text, &text);
    double first = counts[1] - counts[0], second = counts[2] - counts[1];
    EXPECT(first > 0 && second > 0, "nothing was counted: %s", got.err);
    EXPECT(second < 1.125 * first, "%s, %s: %d ops take %.0f instructions, and as many more %.0f",
           cases[i].family, cases[i].stage, MORE_OPS, first, second);
  }
}

TEST_MAIN(CASE(as_many_ops_again_cost_as_much_again))
