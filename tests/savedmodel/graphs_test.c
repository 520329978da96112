/* Files, meta graphs, signatures, and feeding and fetching by name. */
#include <inlay/compile.h>
#include <string.h>

#include "models.h"

#define LINE "x = float ?; two = float () : 2; scope/twice = Mul x two; y = AddV2 scope/twice two;"
#define SERVED LINE "sign serving_default x=x > y=y;"

static void write_raw(const char *text) { write_in_model("saved_model.pbtxt", text, strlen(text)); }

TEST(an_unknown_size_is_set_by_the_input_or_by_shape) {
  write_model(SERVED);
  expect_rows("--input 1,2,3", "4.0,6.0,8.0");
  expect_rows("--shape x=2 --zeros", "2.0,2.0");
  expect_failure("inlay run m --shape z=2 --zeros", 1, "its inputs are: x");
  expect_contains(shell("inlay inspect m").out, "x  float32 [1?]");
  expect_contains(shell("inlay inspect m --shape x=77 --plan").out, "77");
  expect_prints("cd m && inlay run saved_model.pbtxt --input 1 --csv", "y\n4.0\n");
}

TEST(an_unknown_rank_is_set_by_the_input) {
  write_model("x = float; y = Rank x; sign serving_default x=x > y=y");
  expect_rows("--input 5", "0");
  expect_rows("--input [5]", "1");
  expect_rows("--input [[[5,6]]]", "3");
  expect_contains(shell("inlay inspect m").out, "x  float32 [...]");
}

TEST(ports_are_in_order_of_name_and_may_share_a_tensor) {
  write_model("p = float (); q = float (); d = Sub p q; sign f b=p a=q > z=d y=d x=p");
  expect_prints("inlay run m --input 0=1 --input p:0=5 --csv", "x,y,z\n5.0,4.0,4.0\n");
}

TEST(the_default_signature_is_serving_default_or_the_only_one) {
  write_model(LINE "sign a x=x > y=scope/twice; sign serving_default x=x > y=y; sign z x=x > y=x");
  expect_rows("--input 3", "8.0");
  expect_rows("--input 3 --signature a", "6.0");
  expect_rows("--input 3 --signature z", "3.0");
  write_model(LINE "sign b x=x > y=y; sign a x=x > y=x; ready = NoOp; init ready");
  expect_failure("inlay run m --input 3", 1, "choose one of 'a', 'b'\n");
  expect_rows("--input 3 --signature b", "8.0");
  write_model(LINE);
  expect_failure("inlay run m --input 3", 1, "no signature; name the tensors");
}

TEST(tags_pick_a_meta_graph_as_a_whole_set) {
  write_raw(format("%s%s", meta_graph("tags serve gpu; x = float (); sign f x=x > y=x"),
                   meta_graph(SERVED)));
  expect_rows("--input 3", "8.0");
  expect_rows("--input 3 --tags gpu,serve", "3.0");
  expect_failure("inlay run m --tags gpu", 1, "choose one of 'serve,gpu', 'serve'");

  write_model("tags train;" SERVED);
  const inlay_model *model = open_model_folder();
  inlay_error error;
  assert_null(inlay_session_create(model, NULL, &error));
  expect_error(&error, INLAY_BAD_ARGUMENT, "choose one of 'train'");
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.tags = "train";
  assert_int_equal(inlay_session_input_count(start_session(model, &options)), 1);
}

TEST(any_tensor_can_be_fed_or_fetched) {
  write_model(SERVED "zero = int32 () : 0; halves = Split zero x num_split=2; odd = Odd y");
  expect_prints("inlay run m --fetch scope/twice --fetch y:0 --input 3 --csv",
                "scope/twice,y:0\n6.0,8.0\n");
  expect_rows("--feed scope/twice:0 --fetch y --input 3", "5.0");
  expect_rows("--feed two,x --fetch y --input two=3 --input x=5", "18.0");
  expect_rows("--feed x --fetch halves:1 --input 3,4", "4.0");
  expect_failure("inlay run m --feed two --fetch y --zeros", 1, "'x' has no value; feed it");
  expect_failure("inlay run m --fetch Twise", 1, "the nearest names are 'scope/twice'");
  expect_failure("inlay run m --fetch halves:2", 1, "a Split with 2 outputs");
  expect_failure("inlay run m --feed x --feed x:0 --fetch y", 1, "fed twice");
  expect_failure("inlay run m --feed x", 1, "name those to fetch");
  expect_failure("inlay run m --signature serving_default --fetch y", 1, "give one or the other");
  write_model(SERVED "def f a > inner:y:0; inner = Neg a; end");
  expect_failure("inlay run m --fetch inner", 1, "tensors inside functions cannot be named");
  save_echo_model(INLAY_FLOAT32, SHAPE(1));
  expect_failure("inlay run m.tflite --fetch x", 1, "are for a SavedModel");
}

static bool count_bytes(void *total, const char *file, const void *data, size_t bytes) {
  (void)file, (void)data;
  *(size_t *)total += bytes;
  return true;
}

TEST(sessions_and_compiling_choose_their_own_tensors) {
  write_model(SERVED);
  const inlay_model *model = open_model_folder();
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.feeds = "scope/twice";
  options.fetches = "y:0, two";
  inlay_session *session = start_session(model, &options);
  *(float *)input_data(session, inlay_session_input_index(session, "scope/twice:0")) = 5;
  run(session);
  assert_true(*(float *)output_data(session, 0) == 7 && *(float *)output_data(session, 1) == 2);
  options.share_state = session;
  start_session(model, &options);

  inlay_error error;
  inlay_compile_options compiling = INLAY_COMPILE_OPTIONS_INIT;
  size_t bytes = 0;
  compiling.name = "m";
  compiling.fetches = "scope/twice";
  assert_int_equal(
      inlay_model_compile(model, &compiling, &(inlay_writer){count_bytes, &bytes}, NULL), 0);
  assert_true(bytes > 0);
  compiling.fetches = "nothing";
  inlay_model_compile(model, &compiling, &(inlay_writer){count_bytes, &bytes}, &error);
  expect_error(&error, INLAY_BAD_ARGUMENT, "no tensor 'nothing' to fetch");
}

static void put_node(wire *graph, const char *name, const char *op, const char *input) {
  wire node = {0};
  put_bytes_field(&node, 1, name, strlen(name));
  put_bytes_field(&node, 2, op, strlen(op));
  if (input) put_bytes_field(&node, 3, input, strlen(input));
  put_bytes_field(&node, 5, "\n\5dtype\22\2\60\1", 11);
  put_bytes_field(graph, 1, node.data, node.bytes);
}

TEST(a_frozen_graph_runs_from_its_placeholders_to_its_ends) {
  write_text("g.pbtxt", graph_def(LINE "unread = float () : 1"));
  expect_prints("inlay run g.pbtxt --input 3 --csv", "y\n8.0\n");
  expect_prints("cp g.pbtxt text.pb && inlay run text.pb --input 3 --csv", "y\n8.0\n");
  wire graph = {0};
  put_node(&graph, "y", "Neg", "x");
  put_node(&graph, "x", "Placeholder", NULL);
  write_bytes("g.pb", graph.data, graph.bytes);
  expect_prints("inlay run g.pb --input 3 --csv", "y\n-3.0\n");
  const inlay_model *model =
      own_model(inlay_model_from_memory(graph.data, graph.bytes, NULL, NULL));
  assert_string_equal(inlay_model_describe(model)->format, "graphdef");
}

TEST(depth_is_no_limit_for_a_chain_of_nodes) {
  wire graph = {0};
  enum { COUNT = 50000 };
  for (int i = COUNT; i > 0; i--)
    put_node(&graph, format("n%d", i), "Identity", format("n%d", i - 1));
  put_node(&graph, "n0", "Placeholder", NULL);
  write_bytes("g.pb", graph.data, graph.bytes);
  expect_prints("inlay run g.pb --input 3 --csv", "n50000\n3.0\n");
}

TEST(a_short_list_in_a_constant_repeats_its_last_element) {
  write_model(
      "a = int32 3 : 7 -8; b = int64 2 :; c = half 2 : 15360; d = string 2 : 'p';"
      "e = Const dtype=int32 value={tensor{dtype:3~tensor_content:'\\001\\1\\x00\\0'}};"
      "sign f > a=a b=b c=c d=d e=e");
  expect_rows("", "7,-8,-8,0,0,1.0,1.0,\"p\",\"p\",257");
}

TEST(a_tensor_in_an_attribute_is_not_filled_in) {
  write_model(
      "x = float (); y = Neg x junk={tensor{dtype:1~tensor_shape{dim{size:4000000000}}}};"
      "sign f x=x > y=y");
  expect_rows("--input 3", "-3.0");
}

TEST(maximum_and_minimum_keep_a_nan_from_either_side) {
  write_model(
      "x = float 3; z = float 3; a = Maximum x z; b = Minimum x z; sign f x=x z=z > a=a b=b");
  expect_rows("--input x=nan,3,2 --input z=1,nan,4", "NaN,NaN,4.0,NaN,NaN,2.0");
}

TEST(explicit_padding_is_converted_for_every_size) {
  write_text(
      "g.pbtxt",
      graph_def("x = float 1,?,1,1; y = MaxPool x padding='EXPLICIT' ksize={list{i:[1,3,1,1]}} "
                "strides={list{i:[1,2,1,1]}} explicit_paddings={list{i:[0,0,1,1,0,0,0,0]}}"));
  expect_prints(
      "inlay convert g.pbtxt --output g.tflite >/dev/null && inlay run g.tflite --shape x=1,4,1,1 "
      "--input 1,2,3,4 --csv | tail -1",
      "2.0,4.0\n");
}

TEST(strings_may_be_packed) {
  const char *pattern =
      "sign f > s=s; s = Const dtype=string "
      "value={tensor{dtype:7~tensor_shape{dim{size:2}}tensor_content:'%s'}}";
  write_model(format(pattern, "\\2\\1xyz"));
  expect_rows("", "\"xy\",\"z\"");
  write_model(format(pattern, "\\2\\2xyz"));
  expect_failure("inlay run m", 1, "strings are cut short");
}

TEST(the_text_form_is_read_as_people_write_it) {
  write_text(
      "g.pbtxt",
      "\xef\xbb\xbf# A comment }\r\nnode: < name: \"c\" 'd', op: 'Const'; device: 'x'\r\n"
      "  later { field: [1, 2] more { kind: SOME } }\r\n"
      "  attr: [{key: 'dtype' value {type: DT_FLOAT}}, {key: 'value' value { tensor {\r\n"
      "    dtype: DT_FLOAT tensor_shape { dim { size: 0x3 } } float_val: [1.5f, -inf, 2e1]\r\n"
      "}}}] >");
  expect_prints("inlay run g.pbtxt --fetch cd --csv | tail -1", "1.5,-Infinity,20.0\n");
  write_text("g.pbtxt", "node {\n name: x }");
  expect_failure("inlay run g.pbtxt", 1, "line 2: expected a string in quotes");
  write_text("g.pbtxt", "node { name: 'x'");
  expect_failure("inlay run g.pbtxt", 1, "but the text ends");
}

TEST(an_op_that_inlay_lacks_fails_only_where_it_is_needed) {
  write_model(SERVED
              "odd = Odd x; z = Neg odd:1; sign other x=x > z=z;"
              "log = Log2File y; logged = Identity y ^log; sign logs x=x > y=logged");
  expect_rows("--input 3", "8.0");
  expect_rows("--input 3 --signature logs", "8.0");
  expect_failure("inlay run m --signature other", 1, "Odd");
  expect_contains(shell("inlay inspect m").out, "Unsupported ops: 1\n      1  Odd");
}

TEST_MAIN(CASE(an_unknown_size_is_set_by_the_input_or_by_shape),
          CASE(an_unknown_rank_is_set_by_the_input),
          CASE(ports_are_in_order_of_name_and_may_share_a_tensor),
          CASE(the_default_signature_is_serving_default_or_the_only_one),
          CASE(tags_pick_a_meta_graph_as_a_whole_set), CASE(any_tensor_can_be_fed_or_fetched),
          CASE(sessions_and_compiling_choose_their_own_tensors),
          CASE(a_frozen_graph_runs_from_its_placeholders_to_its_ends),
          CASE(depth_is_no_limit_for_a_chain_of_nodes),
          CASE(a_short_list_in_a_constant_repeats_its_last_element), CASE(strings_may_be_packed),
          CASE(a_tensor_in_an_attribute_is_not_filled_in),
          CASE(maximum_and_minimum_keep_a_nan_from_either_side),
          CASE(explicit_padding_is_converted_for_every_size),
          CASE(the_text_form_is_read_as_people_write_it),
          CASE(an_op_that_inlay_lacks_fails_only_where_it_is_needed))
