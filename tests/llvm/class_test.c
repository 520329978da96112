/* inlay compile --class: the C++ class for LLVM, and the models that it refuses. */
#include "policy.h"

#define COMPILE_CLASS "inlay compile m.tflite --isa portable --class"

TEST(a_class_decides_and_keeps_to_itself) {
  save_model(scaling_policy("callee_users", INLAY_INT64, 3));
  assert_string_equal(expect_prints(COMPILE_CLASS CLASS, ""), "");
  assert_int_equal(files_in_folder(), 3);
  write_host(
      "InlinerSizeModel.h", CLASS,
      "int64_t *users = arg(\"callee_users\"), *spare = arg(\"num_loops\");"
      "printf(\"%d \", int(*users | *spare | *arg(\"threshold\")));"
      "*users = 7, *spare = 5, *arg(\"threshold\") = 6;"
      "llvm::InlinerSizeModel other;"
      "if (!m.Run() || !other.Run() || m.arg_data(-1) || m.result_data(1)) return 1;"
      "printf(\"%d %d %d %d %d %d\", result(\"inlining_decision\"), int(*users), int(*spare),"
      "  m.LookupArgIndex(\"feed_step_type\"), m.LookupArgIndex(\"callee_users\"),"
      "  m.LookupArgIndex(\"feed_model_selector\"));");
  succeed("%s -c InlinerSizeModel.c", c_compiler());
  build_host("InlinerSizeModel.o");
  expect_prints("./a.out", "0 21 7 5 0 -1 -1");
}

/* MD5("a") is 0cc175b9c0f1b6a831c399e269772661, and MD5("abc") 900150983cd24fb0d6963f7d28e17f72. */
TEST(a_selector_chooses_among_models) {
  save_model(scaling_policy("node_count", INLAY_INT64, 100));
  succeed("mv m.tflite other.tflite");
  save_model(scaling_policy("callee_users", INLAY_INT64, 3));
  succeed("inlay aot_compile_cpu --dir m.tflite --isa portable --output_prefix p --cpp_class" CLASS
          "--selector abc=other.tflite --selector a");
  write_host("p.h", CLASS,
             "*arg(\"callee_users\") = 7, *arg(\"node_count\") = 2;"
             "const uint64_t names[][2] = {{0x61267769e299c331, 0xa8b6f1c0b975c10c},"
             "  {0x727fe1287d3f96d6, 0xb04fd23c98500190}, {0, 0}, {1, 1}};"
             "for (auto name : names) {"
             "  memcpy(arg(\"model_selector\"), name, 16);"
             "  bool ok = m.Run();"
             "  printf(\"%d:%d \", ok, result(\"inlining_decision\"));"
             "}");
  build_host("p.o");
  assert_string_equal(expect_prints("./a.out", "1:21 1:200 0:0 0:0 "),
                      "error: llvm::InlinerSizeModel: the model selector is none of: abc, a\n");
}

TEST(a_failed_run_clears_the_result_and_names_stay_text) {
  subgraph *g = new_graph();
  tensor *index = add_input(g, "\"\\?\?/${name}%s\n", INLAY_INT64, SHAPE(1));
  set_values(index, VALUES(0));
  add_output(gather(add_constant(g, INLAY_INT64, SHAPE(2), VALUES(4, 9)), index, 0, 0), "y");
  save_model(g);
  succeed(COMPILE_CLASS " Table --name m && %s -c m.c && rm m.h", c_compiler());
  write_host("Table.h", "Table",
             "for (int i : {1, 2}) {"
             "  *arg(\"\\\"\\\\?\\?/${name}%s\\n\") = i;"
             "  bool ok = m.Run();"
             "  printf(\"%d:%d \", ok, result(\"y\"));"
             "}"
             "return m.error_msg().empty();");
  build_host("m.o");
  expect_contains(expect_prints("./a.out", "1:9 0:0 "), "out of range");
}

static void expect_refused(const char *options, int status, const char *mention) {
  int files = files_in_folder();
  expect_failure(format("inlay compile m.tflite --output new %s", options), status, mention);
  assert_int_equal(files_in_folder(), files);
}

TEST(what_llvm_would_misread_is_refused) {
  save_model(small_mlp(1));
  expect_refused("--class llvm::RegallocEvictModel", 1, "index_to_evict, but the signature has: s");
  save_model(scaling_policy("callee_users", INLAY_FLOAT32, 3));
  expect_refused("--class Any", 1, "holds 1 of float32, but LLVM's inliner reads 1 of int64");
  subgraph *g = scaling_policy("callee_users", INLAY_INT64, 3);
  g->inputs[0].name = "num_loops";
  save_model(g);
  expect_refused("--class Any", 1, "num_loops holds 1 of int32 and not 1 of int64");
  save_model(scaling_policy("callee_users", INLAY_INT64, 3));
  expect_refused("--class Any --shape step_type=2 --shape callee_users=2", 1, "holds 2 of int64");
  expect_refused("--class Any --selector a --selector b=absent", 1, "absent");

  save_model(scaling_policy("calee_users", INLAY_INT64, 3));
  expect_contains(expect_prints(COMPILE_CLASS CLASS, ""), "unless it writes them: calee_users\n");
}

TEST(models_of_a_class_must_agree) {
  save_echo_model(INLAY_INT32, SHAPE(1));
  succeed("mv m.tflite other.tflite");
  save_echo_model(INLAY_FLOAT32, SHAPE(1));
  expect_refused("--class C --selector a --selector b=other.tflite", 1,
                 "1 of float32 in an earlier");
}

TEST(wrong_usage) {
  static const char *const rows[][2] = {
      {"--class llvm::", "the name of a C++ class"},
      {"--class a:b", "the name of a C++ class"},
      {"--class 'a;b'", "the name of a C++ class"},
      {"--name m --selector a", "--selector needs --class"},
      {"--class C --selector a=b", "name the first model"},
      {"--class C --selector a --selector b", "name the first model"},
      {"--class C --selector a --selector a=b", "a new name each time"},
      {"--class C --selector =b", "NAME or NAME=MODEL"},
  };
  save_echo_model(INLAY_FLOAT32, SHAPE(1));
  for (int i = 0; i < COUNT(rows); i++) expect_refused(rows[i][0], 2, rows[i][1]);
}

TEST_MAIN(CASE(a_class_decides_and_keeps_to_itself), CASE(a_selector_chooses_among_models),
          CASE(a_failed_run_clears_the_result_and_names_stay_text),
          CASE(what_llvm_would_misread_is_refused), CASE(models_of_a_class_must_agree),
          CASE(wrong_usage))
