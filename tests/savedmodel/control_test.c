/* Calls, branches and loops, with functions and without. */
#include "models.h"

#define NUMBERS "x = int32 (); zero = int32 () : 0; one = int32 () : 1; ten = int32 () : 10;"
#define SERVE "sign s x=x > y=y;"

static void expect_series(const char *inputs, const char *outputs) {
  write_text("x.csv", format("x\n%s\n", inputs));
  expect_rows("--inputs x.csv", outputs);
}

TEST(a_function_names_outputs_within_their_lists) {
  write_model(
      "def inner a > top:indices:0 top:values:0; k = int32 () : 1; top = TopKV2 a k:output:0; end;"
      "def outer a > call:output:0 a; call = PartitionedCall a f=@inner; end;"
      "x = float 3; y = outer x; sign s x=x > y=y z=y:1");
  expect_rows("--input 4,6,5", "1,4.0,6.0,5.0");
}

TEST(case_picks_its_last_branch_when_out_of_range) {
  const char *functions = "", *list = "";
  for (int i = 0; i < 40; i++) {
    functions = format("%s def b%d a > c:output:0; c = int32 () : %d; end;", functions, i, 2 * i);
    list = format("%sfunc{name:'b%d'}", list, i);
  }
  write_model(format("%s" NUMBERS "y = Case x x branches={list{%s}};" SERVE, functions, list));
  expect_series("0\n17\n39\n40\n-1", "0\n34\n78\n78\n78");
}

TEST(variables_reach_into_branches_inside_loops) {
  CHECKPOINT(1, {"k", SAVED_INT32, {0}, &(int32_t){100}, 0, NULL});
  write_model(format(
      "%s%s all = NoOp ^restore_v ^restore_n; restore all;" NUMBERS
      "def add s h n > sum:z:0 ^count; r = ReadVariableOp h; sum = AddV2 s r:value:0;"
      "  count = AssignAddVariableOp n r:value:0; end;"
      "def keep s h n > s; end;"
      "def test i s h n > more:z:0; z = int32 () : 0; more = Greater i z:output:0; end;"
      "def body i s h n > next:z:0 pick:output:0 h n; o = int32 () : 1; next = Sub i o:output:0;"
      "  big = Greater i o:output:0; pick = If big:z:0 s h n then_branch=@add else_branch=@keep; "
      "end;"
      "loop = While x zero v n cond=@test body=@body; total = ReadVariableOp loop:3 dtype=int32;"
      "sign s x=x > y=loop:1 z=total",
      restored("v", "VarHandleOp", "int32", "k", ""),
      restored("n", "VarHandleOp", "int32", "k", "")));
  expect_series("3\n0\n2", "200,300\n0,300\n100,400");
  assert_int_equal(inlay_session_state_count(start_session(open_model_folder(), NULL)), 1);
}

TEST(a_loop_carries_only_what_is_read) {
  write_model(NUMBERS
              "def test i a b c > more:z:0; z = int32 () : 0; more = Greater i z:output:0; end;"
              "def body i a b c > next:z:0 b i odd:y:0; o = int32 () : 1; next = Sub i o:output:0;"
              "  odd = Odd c; end;"
              "loop = While x ten ten ten cond=@test body=@body; sign s x=x > y=loop:1");
  expect_series("1\n5", "10\n2");
}

TEST(a_branch_that_is_never_taken_may_have_any_op) {
  write_model(NUMBERS
              "no = bool () : false; training = PlaceholderWithDefault no;"
              "s = Switch x training; odd = Odd s:1; minus = Neg s; y = Merge minus odd;" SERVE);
  expect_rows("--input 3", "-3");
  expect_failure("inlay run m --feed x,training --fetch y", 1, "Odd");
}

/* The second branch reads the first one's result, and shares its flag and its pivot. */
TEST(branches_on_one_flag_follow_one_another) {
  write_model(NUMBERS
              "p = Greater x zero; pivot = Switch p p; yes = Identity pivot:1; flag = Identity p;"
              "c = Identity ten ^yes; s = Switch x flag; a = AddV2 s:1 c; first = Merge s a;"
              "t = Switch first flag; b = Mul t:1 c; d = Neg t; y = Merge b d;"
              "sign s x=x > y=y z=y:1");
  expect_series("2\n-3", "120,0\n3,1");
  expect_failure("inlay run m --fetch a", 1, "inside a branch or a loop");
}

TEST(an_effect_that_two_merges_depend_on_happens_once) {
  write_model(NUMBERS
              "v = VariableV2 dtype=int32; set = Assign v zero; init set; p = Greater x zero;"
              "r = RefSwitch v p; s = Switch x p; add = AssignAdd r:1 s:1; minus = Neg add;"
              "y = Merge add s; later = Mul y ten; z = Merge minus r; sign s x=x > y=later z=z");
  expect_series("2\n-3\n5", "20,-2\n-30,2\n70,-7");
}

/* A loop `NAME` that counts NAME/i up from `first`, and carries NAME/s until the body is done. */
static const char *loop(const char *name, const char *first, const char *bound, const char *sum) {
  char *text = format(
      "#/i0 = Enter %s frame_name='#'; #/s0 = Enter %s frame_name='#';"
      "#/n = Enter %s frame_name='#' is_constant=true; #/im = Merge #/i0 #/i1;"
      "#/sm = Merge #/s1 #/s0; #/less = Less #/im #/n; #/go = LoopCond #/less;"
      "#/is = Switch #/im #/go; #/ss = Switch #/sm #/go; #/i = Identity #/is:1;"
      "#/s = Identity #/ss:1; #/one = Identity one ^#/ss ^#/i; #/up = AddV2 #/i #/one;"
      "#/i1 = NextIteration #/up; #/s1 = NextIteration #/done; #/count = Exit #/is;"
      "#/sum = Exit #/ss;",
      first, sum, bound);
  for (char *c = text; *c; c++)
    if (*c == '#') *c = *name;
  return text;
}

TEST(loop_frames_nest_with_branches) {
  /* For i below x, for j below i: add j, or 10 where j is 0. */
  write_model(format(NUMBERS "%s%s a/zero = Identity zero ^a/i; a/done = Identity b/sum;"
                             "p = Greater b/i zero; s = Switch b/i p; t = AddV2 s ten;"
                             "term = Merge t s:1; b/done = AddV2 b/s term;"
                             "sign s x=x > y=a/sum z=a/count",
                     loop("a", "zero", "x", "zero"), loop("b", "a/zero", "a/i", "a/s")));
  expect_series("0\n2\n4", "0,0\n10,2\n34,4");
}

TEST(a_loop_frame_runs_inside_a_branch) {
  write_model(format(NUMBERS "p = Greater x zero; s = Switch x p; z = Switch zero p; %s"
                             "a/done = AddV2 a/s a/i; y = Merge s a/sum;" SERVE,
                     loop("a", "z:1", "s:1", "z:1")));
  expect_series("5\n-2", "10\n-2");
}

TEST(a_signature_that_cannot_be_translated_spares_the_others) {
  write_model(NUMBERS "def f a > c:output:0; c = PartitionedCall a f=@f; end; y = f x;" SERVE
                      "m = Merge x one; sign odd x=x > y=m; sign plain x=x > y=x");
  expect_failure("inlay run m --signature s", 1, "'f' is recursive");
  expect_failure("inlay run m --signature odd", 1, "not the two sides of one branch");
  expect_rows("--signature plain --input 3", "3");
}

TEST_MAIN(CASE(a_function_names_outputs_within_their_lists),
          CASE(case_picks_its_last_branch_when_out_of_range),
          CASE(variables_reach_into_branches_inside_loops), CASE(a_loop_carries_only_what_is_read),
          CASE(a_branch_that_is_never_taken_may_have_any_op),
          CASE(branches_on_one_flag_follow_one_another),
          CASE(an_effect_that_two_merges_depend_on_happens_once),
          CASE(loop_frames_nest_with_branches), CASE(a_loop_frame_runs_inside_a_branch),
          CASE(a_signature_that_cannot_be_translated_spares_the_others))
