/* inlay cc, against real clangs and against scripts that stand in for a compiler. */
#include <signal.h>
#include <string.h>

#include "sample.h"

/* A model whose `decision` is always `value`. */
static void save_constant_policy(const char *name, const char *decision, inlay_type type,
                                 double value) {
  subgraph *g = new_graph();
  add_output(with_scalar(OP_ADD, add_input(g, "step_type", type, SHAPE(1)), value), decision);
  add_signature(g, "action");
  save_model(g);
  succeed("mv m.tflite %s", name);
}

static void save_inliners(void) {
  save_constant_policy("never.tflite", "inlining_decision", INLAY_INT64, 0);
  save_constant_policy("always.tflite", "inlining_decision", INLAY_INT64, 1);
}

#define NEVER "inlay cc --inliner never.tflite -- "

TEST(output_and_status_pass_through) {
  save_inliners();
  outcome got = shell("echo in | " NEVER "sh -c 'cat; echo err >&2; exit 7' sh");
  assert_int_equal(got.status, 7);
  assert_string_equal(got.out, "in\n");
  assert_string_equal(got.err, "err\n");
  assert_int_equal(shell(NEVER "sh -c 'kill -USR1 $$' sh; exit $?").status, 128 + SIGUSR1);
  expect_failure(NEVER "no-such-compiler", 127, "cannot run no-such-compiler");
  expect_failure("inlay cc --inliner absent -- true", 1, "cannot open absent");
  expect_failure("inlay cc true", 2, "put -- before");
  expect_prints("mkdir t && TMPDIR=t " NEVER "true && ls t", "");
}

TEST(killing_it_stops_the_compiler_and_its_children) {
  save_inliners();
  /* The reader of `alive` sees its end only when the grandchild has gone. */
  expect_prints(
      "mkfifo alive; TMPDIR=. \"$0\" cc --inliner never.tflite -- "
      "sh -c '(echo up; exec sleep 1000) >alive & wait' sh &"
      "{ read word; kill -9 $!; cat; } <alive; echo $word",
      "up\n");
}

/* The script asks one question with builtins alone, and so stands in for a cc1. */
TEST(the_compiler_gets_its_cores_back) {
  save_inliners();
  write_text("cc1",
             "#!/bin/bash\nbase=${4#*=}\n"
             "echo '{\"features\":[],\"advice\":{\"name\":\"inlining_decision\",\"port\":0,"
             "\"type\":\"int64_t\",\"shape\":[1]}}' >$base.out\n"
             "printf '{\"observation\":0}\\n\\n' >$base.out\n"
             "read -r -d '' <$base.in\n"
             "cores() { grep Cpus_allowed: /proc/$1/status; }\n"
             "while [[ $(cores $$) != \"$ALL\" || $(cores $PPID) != \"$ALL\" ]]; do :; done\n"
             "echo back\n");
  expect_prints(
      "chmod +x cc1 && ALL=$(grep Cpus_allowed: /proc/$$/status) "
      "timeout 60 \"$0\" cc --inliner never.tflite -- ./cc1",
      "back\n");
}

TEST(the_model_decides) {
  need_clang("clang-22");
  save_inliners();
  write_module("a.c", 1);
  write_module("b.c", 2);
  assert_non_null(strstr(succeed(NEVER "$CLANG -Oz -S a.c -o -"), "twice:"));
  assert_null(
      strstr(succeed("inlay cc --inliner always.tflite -- $CLANG -Oz -S a.c -o -"), "mix:"));
  expect_prints(NEVER "$CLANG -Oz -S -- a.c b.c && grep -l twice: a.s b.s", "a.s\nb.s\n");
}

TEST(commands_that_ask_nothing_end) {
  need_clang("clang-22");
  save_inliners();
  write_text("main.c", "int main(void) { return 0; }\n");
  static const char *const lines[] = {"-O0 -c main.c", "-E main.c", "-fsyntax-only main.c",
                                      "main.o", "--version"};
  for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
    outcome got = shell(format(NEVER "$CLANG -Werror %s", lines[i]));
    EXPECT(got.status == 0 && !*got.err, "%s: %s", lines[i], got.err);
  }
  write_text("bad.c", "int f(void) { return y; }\n");
  outcome got = shell(NEVER "$CLANG -Oz -c bad.c");
  assert_int_equal(got.status, 1);
  expect_contains(got.err, "undeclared identifier");
}

TEST(a_model_that_does_not_fit_stops_the_compilation) {
  need_clang("clang-22");
  save_constant_policy("other.tflite", "inlining_decision", INLAY_FLOAT32, 1);
  write_module("a.c", 1);
  expect_failure("inlay cc --inliner other.tflite -- $CLANG -Oz -c a.c", 1, "inlining_decision");
  expect_prints("ls", "a.c\nother.tflite\n");
}

TEST(no_eviction_or_priority_is_illegal) {
  need_clang("clang-22");
  write_text(
      "p.c",
      "#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11)\n"
      "#define NEW(i) unsigned x##i = next(), y##i = next();\n"
      "#define STEP(i) x##i += y##i * sum; y##i ^= next(); sum += x##i >> 3;\n"
      "unsigned s; __attribute__((noinline)) unsigned next(void) { return s = s * 69069 + 1; }\n"
      "int main(void) { unsigned sum = 0; EACH(NEW) for (int i = 0; i < 99; i++) { EACH(STEP) }\n"
      "  return __builtin_printf(\"%u\", sum) < 0; }\n");
  const char *sum = succeed("$CLANG -O2 p.c && ./a.out");
  static const double choices[] = {-1, 0, 32, 33};
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
    save_constant_policy("e.tflite", "index_to_evict", INLAY_INT64, choices[i]);
    save_constant_policy("p.tflite", "priority", INLAY_FLOAT32, choices[i] * 1e30);
    expect_prints(
        "inlay cc --evict e.tflite --priority p.tflite --log logs -- $CLANG -O2 p.c && ./a.out",
        sum);
  }
  expect_contains(succeed("inlay log logs/*.evict.log --output e.csv >&2 && sed -n 2p e.csv"), ",");
}

static void check_heuristic(const char *clang) {
  need_clang(clang);
  write_module("a.c", 1);
  succeed(
      "$CLANG -Oz -c a.c -o plain.o && inlay cc --log logs -- $CLANG -Oz -c a.c -o a.o && "
      "cmp plain.o a.o && inlay log logs/a.o-*.inliner.log --output d.csv");
  /* The last two columns are the heuristic and the decision. */
  expect_prints("awk -F, '{ print $(NF - 1), $NF + 0 }' d.csv | sort -u",
                "0 0\n1 1\ninlining_default 0\n");
}

TEST(logging_the_heuristic_changes_nothing_on_22) {
  check_heuristic("clang-22");
  write_text("grows.c",
             "int e(int);\n#define FOUR(f) (f(x) + f(x + 1) + f(x + 2) + f(x + 3))\n"
             "static int a(int x) { return FOUR(e); }\n"
             "int b(int x) { return FOUR(a) * FOUR(a) * FOUR(a) * FOUR(a) * FOUR(a); }\n");
  succeed(
      "$CLANG -O2 -c grows.c -o plain.o && inlay cc --log logs -- $CLANG -O2 -c grows.c && cmp "
      "plain.o grows.o");
}

TEST(logging_the_heuristic_changes_nothing_on_19) {
  check_heuristic("clang-19");
  assert_null(strstr(text_of("d.csv"), "callee_basic_block_count"));
  save_inliners();
  expect_contains(
      succeed("inlay cc --inliner never.tflite --log own -- $CLANG -Oz -c a.c && inlay log own/*"),
      "callee_basic_block_count");
}

TEST_MAIN(CASE(output_and_status_pass_through),
          CASE(killing_it_stops_the_compiler_and_its_children),
          CASE(the_compiler_gets_its_cores_back), CASE(the_model_decides),
          CASE(commands_that_ask_nothing_end),
          CASE(a_model_that_does_not_fit_stops_the_compilation),
          CASE(no_eviction_or_priority_is_illegal),
          CASE(logging_the_heuristic_changes_nothing_on_22),
          CASE(logging_the_heuristic_changes_nothing_on_19))
