/* inlay tune, on a project of a few small modules. */
#include <string.h>

#include "clang/words.h"
#include "sample.h"

static void write_project(const char *clang) {
  need_clang(clang);
  write_module("a.c", 1);
  write_module("b <i>.c", 2);
  const char *here = path_in_folder(".");
  write_text("compile_commands.json",
             format("[{\"directory\": \"%s\", \"file\": \"a.c\", \"arguments\": [\"%s\", \"-Oz\", "
                    "\"-MD\", \"-MF\", \"a.d\", \"-o\", \"a.o\", \"-c\", \"a.c\"]},"
                    "{\"directory\": \"%s\", \"file\": \"b <i>.c\", \"command\": \"%s -Oz -c "
                    "\\\"b <i>.c\\\"\"}]",
                    here, clang, here, clang));
}

static json_int_t figure(json_t *report, const char *side, const char *name) {
  return json_integer_value(json_object_get(json_object_get(report, side), name));
}

static json_int_t code_in(const char *object) {
  return strtol(
      succeed("%s", format("size -A %s | awk '/^.text/ { n += $2 } END { print n }'", object)),
      NULL, 10);
}

static void check_search(const char *clang) {
  write_project(clang);
  json_t *report = expect_json("inlay tune search . --only a.c --trials 6 --json");
  expect_prints("ls", "a.c\nb <i>.c\ncompile_commands.json\ntuned\n");
  succeed("$CLANG -Oz -c a.c -o plain.o && inlay cc --replay tuned -- $CLANG -Oz -c a.c");
  assert_int_equal(figure(report, "oz", "code"), code_in("plain.o"));
  assert_int_equal(figure(report, "tuned", "code"), code_in("a.o"));
  assert_true(code_in("a.o") < code_in("plain.o"));
}

TEST(a_search_shrinks_the_code_on_19) { check_search("clang-19"); }

TEST(a_replay_is_only_for_what_was_searched) {
  check_search("clang-22");
  static const char same[] =
      "$CLANG %s -c a.c -o plain.o && inlay cc --replay tuned -- "
      "$CLANG %s -c a.c && cmp a.o plain.o";
  succeed(same, "-Os", "-Os");
  expect_contains(
      succeed(
          "cat a.c | inlay cc --replay tuned -- $CLANG -Oz -S -x c /dev/stdin -o s.s && cat s.s"),
      "pick:");
  succeed(same, "-Oz -fno-inline-functions", "-Oz -fno-inline-functions");
  succeed("echo 'int z;' >>a.c && %s", format(same, "-Oz", "-Oz"));
  write_module("a.c", 1);
  expect_failure("sed -i '/version/s/1/2/' tuned/* && inlay cc --replay tuned -- $CLANG -Oz -c a.c",
                 1, "later release");
}

/* A stand-in compiler shows which answers were used, whatever clang is installed. */
TEST(decisions_of_format_1_are_replayed) {
  write_text("ask",
             "for word; do case $word in\n"
             "  -E) exec sh -c 'for last; do :; done; printf abc >\"$last\"' sh \"$@\";;\n"
             "  *channel-base=*) base=${word#*=};;\n"
             "esac; done\n"
             "spec='{\"name\":\"x\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1]}'\n"
             "printf '{\"features\":[%s],\"advice\":%s}\\n' $spec $spec >$base.out\n"
             "for n in 0 1; do printf '{\"observation\":%d}\\n1234567%d\\n' $n $n >$base.out\n"
             "  dd bs=8 count=1 status=none <$base.in | od -An -td8; done | xargs\n");
  succeed("mkdir tuned");
  write_text("tuned/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad.json",
             "{\"version\": 1, \"file\": \"a.c\", \"answers\": \"01\", \"questions\": "
             "\"e7da7f7cad18449336a00f2a0ebd33a1672e7b33923ed488ad20ec8ab6bc86b5\"}");
  expect_prints("inlay cc --replay tuned -- sh ask -Oz", "0 1\n");
}

TEST(shared_functions_count_once) {
  need_clang("clang-22");
  static const char shared[] =
      "int e(int);\n[[gnu::noinline]] inline int s(int x) { return e(e(x)) * e(2); }\n";
  write_text("a.cpp", format("%sint a() { return s(1) + 1; }", shared));
  write_text("b.cpp", format("%sint b() { return s(2) + 1; }", shared));
  succeed("%s",
          "printf '{\"directory\":\"%s\",\"file\":\"%s\",\"command\":\"gcc -Oz -c %s\"},' "
          "$PWD a.cpp a.cpp $PWD b.cpp b.cpp | sed 's/^/[/; s/,$/]/' >compile_commands.json && "
          "mkdir none && $CLANG -Oz -ffunction-sections -c a.cpp b.cpp && ld -r a.o b.o -o both.o");
  json_t *report = expect_json("inlay tune evaluate . --clang $CLANG --replay none --json");
  assert_int_equal(figure(report, "oz", "merged_code"), code_in("both.o"));
  assert_int_equal(figure(report, "oz", "code"), code_in("a.o b.o"));
  assert_true(code_in("both.o") < code_in("a.o b.o"));
}

TEST(a_module_that_fails_or_stalls_is_skipped) {
  write_project("clang-22");
  write_text("a.c", "#error broken\n");
  outcome got = shell("inlay tune search . --trials 1");
  assert_int_equal(got.status, 0);
  expect_contains(got.err, "a.c: the compiler failed: error: broken");
  expect_contains(got.out, "1 skipped");
  got = shell(
      "printf '#!/bin/sh\\nsleep 1000' >slow && chmod +x slow && "
      "inlay tune search . --clang ./slow --timeout 0.05");
  assert_int_equal(got.status, 1);
  expect_contains(got.err, "raise --timeout");
}

TEST(a_command_is_split_and_not_expanded) {
  text_list words = split_command(" cc -DA={0}\t\"-DB=\\\"x y\\\"\" '$(z)\\' a\\ b \"\" *~");
  const char *const expected[] = {"cc", "-DA={0}", "-DB=\"x y\"", "$(z)\\", "a b", "", "*~"};
  assert_int_equal(words.count, COUNT(expected));
  for (size_t i = 0; i < words.count; i++) assert_string_equal(words.items[i], expected[i]);
}

TEST(a_bad_project_is_named) {
  expect_failure("inlay tune search .", 1, "compile_commands.json");
  expect_failure("echo {} >p.json && inlay tune search p.json", 1, "no list of compile commands");
  write_text("p.json", "[{\"directory\": \".\", \"file\": \"x\", \"command\": \"cc 'x\"}]");
  expect_failure("inlay tune search p.json", 1, "entry 1");
  expect_failure("inlay tune", 2, "search, train or evaluate");
  expect_failure("inlay tune evaluate .", 2, "--inliner");
}

TEST(training_resumes_and_evaluation_leaves_out_what_it_saw) {
  write_project("clang-22");
  const char *train = "inlay tune train . --only a.c --hold-out 0 --trials 2 --json --rounds";
  json_t *first = expect_json(format("%s 1", train));
  assert_float_equal(json_real_value(json_object_get(first, "change_percent")), 0, 0);
  json_t *later = expect_json(format("%s 3", train));
  assert_int_equal(json_integer_value(json_object_get(later, "rounds")), 4);
  assert_true(json_real_value(json_object_get(later, "change_percent")) <= 0);
  succeed("rm -r policy && inlay tune search . --trials 6 && %s 1 --imitate tuned", train);

  json_t *report = expect_json("inlay tune evaluate . --inliner policy --json --html r.html");
  assert_int_equal(json_array_size(json_object_get(report, "modules")), 1);
  succeed("inlay cc --inliner policy -- $CLANG -Oz -c b*.c -o b.o");
  assert_int_equal(figure(report, "tuned", "code"), code_in("b.o"));
  assert_true(code_in("b.o") < figure(report, "oz", "code"));
  expect_contains(text_of("r.html"), "<td>b &#60;i&#62;.c<td>");
  expect_failure("inlay tune evaluate . --only a.c --inliner policy", 1, "--all");
  expect_failure("rm policy/training.json && inlay tune train .", 1, "did not train");
}

TEST(a_record_of_format_1_says_what_was_seen) {
  write_text("compile_commands.json",
             "[{\"directory\": \"/p\", \"file\": \"a.c\", \"command\": \"clang -Oz -c a.c\"}]");
  write_text(
      "training.json",
      "{\"version\": 1, \"rounds\": 3, \"change_percent\": -1.5, \"modules\": [\"/p/a.c\"]}");
  expect_failure("inlay tune evaluate . --inliner .", 1, "was trained on all");
  expect_failure("sed -i s,/p,/moved, compile_commands.json && inlay tune evaluate . --inliner .",
                 1, "was trained on all");
}

TEST(two_ranks_find_what_one_does) {
  write_project("clang-22");
  if (!have("mpirun")) skip();
  /* Open MPI does not free all that it allocates. */
  succeed(
      "inlay tune search . --trials 5 --output one && "
      "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader "
      "-n 2 \"$0\" tune search . --trials 5 --output two && diff -r one two");
  expect_prints("ls two | wc -l", "2\n");
}

TEST_MAIN(CASE(a_search_shrinks_the_code_on_19), CASE(a_replay_is_only_for_what_was_searched),
          CASE(decisions_of_format_1_are_replayed), CASE(shared_functions_count_once),
          CASE(a_module_that_fails_or_stalls_is_skipped), CASE(a_command_is_split_and_not_expanded),
          CASE(a_bad_project_is_named),
          CASE(training_resumes_and_evaluation_leaves_out_what_it_saw),
          CASE(a_record_of_format_1_says_what_was_seen), CASE(two_ranks_find_what_one_does))
