/* Files that are wrong, and memory that runs out. */
#include <string.h>

#include "models.h"

TEST(a_file_of_another_kind_is_named) {
  write_text("a.keras", "PK\3\4....");
  expect_failure("inlay run a.keras", 1, "keras.models.load_model('model.keras').export(");
  write_text("a.h5", "\211HDF\r\n....");
  expect_failure("inlay run a.h5", 1, "keras.models.load_model('model.h5').export(");
  expect_failure("inlay run .", 1, "no saved_model.pb");
  shell("mkdir k && touch k/model.weights.h5");
  expect_failure("inlay run k", 1, "unpacked .keras file; export it in Python");
  write_text("a.pb", "\x18\x01");
  expect_failure("inlay run a.pb", 1, "neither a SavedModel nor a GraphDef");
  write_in_model("saved_model.pb", "\x08\x01\x12\x7f", 4);
  expect_failure("inlay run m", 1, "cut short");
  write_in_model("saved_model.pb", "version https://git-lfs.github.com", 34);
  expect_failure("inlay run m", 1, "saved_model.pb is a Git LFS pointer");
}

TEST(a_faulty_graph_is_refused_with_its_node) {
  static const struct {
    const char *statements, *mention;
  } cases[] = {
      {"y = Neg z", "node 'y' (Neg): 'z' is read, but no node gives it"},
      {"y = Neg z; z = Neg y", "depends on itself"},
      {"y = Neg x:1", "node 'x' (Placeholder): it has no output 1"},
      {"y = Neg x; y = Neg x", "two nodes have the name 'y'"},
      {"y = Identity", "too few inputs"},
      {"y = PartitionedCall x f=@f", "the function 'f' is missing"},
      {"def f a b > a; end; y = f x", "1 arguments to 'f', which takes 2"},
      {"y = float 1,1,1,1,1,1,1,1,1 : 0", "9 axes, and the limit is 8"},
      {"y = float 65536,65536 : 0", "past the limit of 2 GiB"},
      {"y = Const dtype=float value={tensor{dtype:1~tensor_content:'abc'}}", "has 3 bytes"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    write_model(format("x = float (); sign s x=x > y=y; %s", cases[i].statements));
    expect_failure("inlay run m --zeros", 1, cases[i].mention);
  }
}

static void write_nested_calls(int depth, const char *second_op) {
  const char *functions = "def f0 a > a; end;";
  for (int i = 1; i <= depth; i++)
    functions = format("%s def f%d a > c:r0:0; b = f%d a; c = %s b:r0:0; end;", functions, i, i - 1,
                       second_op ? second_op : format("f%d", i - 1));
  write_model(format("%s x = float (); y = f%d x; sign s x=x > y=y", functions, depth));
}

TEST(nesting_and_unfolding_are_limited) {
  write_nested_calls(63, "Identity");
  expect_rows("--input 3", "3.0");
  write_nested_calls(64, "Identity");
  expect_failure("inlay run m", 1, "calls nest past the limit of 64");
  write_nested_calls(50, NULL);
  expect_failure("inlay run m", 1, "unfolds to past the limit");
  write_model(
      "x = float (); v = VariableV2 dtype=float shape=[100000]; a = AssignAdd v x;"
      "w = VariableV2 dtype=float shape=[536870000]; b = AssignAdd w x ^a; sign f x=x > y=b");
  expect_failure("inlay inspect m", 1, "variables unfold to past the limit");
  const char *text = "";
  for (int i = 0; i < 101; i++) text = format("a { %s }", text);
  write_text("g.pbtxt", text);
  expect_failure("inlay run g.pbtxt", 1, "past the limit of 100 levels");
}

static const char *write_varied_model(void) {
  const char *text = meta_graph(format(
      "%s restore restore_v; x = float (); p = Less x v; s = Switch x p; a = AssignAdd v s:1;"
      "def f a > n:y:0; n = Neg a; end; b = f s; y = Merge a b; sign s x=x > y=y",
      restored("v", "VariableV2", "float", "k", "")));
  write_in_model("saved_model.pbtxt", text, strlen(text));
  CHECKPOINT(1, {"k", SAVED_FLOAT, {0}, &(float){5}, 0, NULL});
  return text;
}

TEST(any_allocation_may_fail) {
  write_varied_model();
  for (long call = 1;; call++) {
    int mark = cleanup_mark();
    counting_allocator *counter = new_counting_allocator();
    counter->refuse_call = call;
    inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
    options.allocator = &counter->allocator;
    inlay_error error;
    inlay_model *model = inlay_model_open_with(path_in_folder("m"), &options, &error);
    inlay_model_free(model);
    if (model) break;
    assert_int_equal(error.status, INLAY_NO_MEMORY);
    clean_up_to(mark);
  }
}

TEST(a_changed_byte_is_refused_or_runs) {
  char *text = (char *)write_varied_model();
  size_t bytes = strlen(text), refused = 0;
  for (size_t i = 0; i < bytes; i++) {
    if (text[i] != '\'' || !text[i + 2]) continue;
    char saved = text[i + 1];
    text[i + 1] = "xysabv^:"[i % 8];
    write_in_model("saved_model.pbtxt", text, bytes);
    text[i + 1] = saved;
    inlay_model *model = inlay_model_open(path_in_folder("m"), NULL);
    inlay_session *session = inlay_session_create(model, NULL, NULL);
    refused += inlay_session_run(session, NULL) != INLAY_OK;
    inlay_session_free(session);
    inlay_model_free(model);
  }
  assert_true(refused > 50);
}

TEST_MAIN(CASE(a_file_of_another_kind_is_named), CASE(a_faulty_graph_is_refused_with_its_node),
          CASE(nesting_and_unfolding_are_limited), CASE(any_allocation_may_fail),
          CASE(a_changed_byte_is_refused_or_runs))
