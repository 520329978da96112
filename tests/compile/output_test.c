/* What generated C promises to the program that it is built into. */
#include <string.h>

#include "tools.h"

TEST(every_kernel_is_c_and_cxx) {
  succeed("'%s' && %s -std=c11 -S m.c && %s -fsyntax-only m.c", EVERY_KERNEL, c_compiler(),
          cxx_compiler());
  expect_contains(text_of("m.c"), "_shared_matmul");
}

TEST(cxx_passes_the_check) {
  save_model(mixed_model());
  const inlay_isa best = inlay_isa_best();
  succeed(COMPILE "--main && %s -O2 %s m.c m_main.c -lm", cxx_compiler(), flags_for(best));
  expect_prints("./a.out", format("%s: ok, bit for bit\n", inlay_isa_name(best)));
  expect_contains(succeed("./a.out --time"), "us a run");
}

TEST(the_check_finds_a_wrong_build) {
  subgraph *g = new_graph();
  tensor *weight = add_scalar(g, INLAY_FLOAT32, 2);
  add_output(binary(OP_MUL, floats(g, SHAPE(4)), weight), NULL);
  save_model(g);
  succeed(COMPILE "--isa portable --main");
  static const struct {
    double weight;
    int status;
    const char *verdict;
  } builds[] = {{2, 0, "bit for bit"}, {2.00001, 0, "within rounding"}, {2.01, 1, "FAILED"}};
  for (int i = 0; i < COUNT(builds); i++) {
    set_values(weight, &builds[i].weight);
    save_model(g);
    succeed(COMPILE "--isa portable && %s m.c m_main.c -lm", c_compiler());
    outcome got = shell("./a.out");
    assert_int_equal(got.status, builds[i].status);
    expect_contains(got.out, builds[i].verdict);
  }
}

TEST(the_check_finds_valid_integers) {
  subgraph *g = new_graph();
  tensor *index = input_of(g, INLAY_INT32, SHAPE(2), VALUES(1, 1));
  add_output(gather(add_weights(g, SHAPE(2, 2), 1), index, 0, 0), NULL);
  add_output(cast(binary(OP_DIV, index, index), INLAY_FLOAT16), NULL);
  save_model(g);
  succeed(COMPILE "--isa portable --main && %s m.c m_main.c -lm", c_compiler());
  expect_prints("./a.out", "portable: ok, bit for bit\n");
}

TEST(symbols) {
  save_model(mixed_model());
  succeed(COMPILE "--isa best,portable && %s -O1 -fPIC -fno-stack-protector -c m.c", c_compiler());
  char *listing = format("%s", succeed("'%s' -P m.o", BUILD_NM));
  expect_contains(listing, "m_run T");
  for (char *line; (line = strsep(&listing, "\n")) && *line;) {
    const char *name = strsep(&line, " ");
    bool needed = *line == 'U', exported = *line == 'T', private = strchr("trn", *line);
    EXPECT(private || (exported && strncmp(name, "m_", 2) == 0) ||
               (needed && strstr(" memcpy memset _GLOBAL_OFFSET_TABLE_ ", format(" %s ", name))),
           "the object has the symbol %s %s", name, line);
  }
}

TEST(only_the_kernels_in_use) {
  save_model(small_mlp(1));
  succeed(COMPILE "--isa neon");
  const char *text = text_of("m.c");
  expect_contains(text, "softmax_kernel");
  expect_contains(text, "vld1q_f32");
  static const char *const absent[] = {"conv_kernel", "_mm256", "EXPORT_KERNEL", "#include \"kern"};
  for (int i = 0; i < COUNT(absent); i++) EXPECT(!strstr(text, absent[i]), "found %s", absent[i]);
}

TEST(equal_weights_are_stored_once) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(100)), *first = add_weights(g, SHAPE(100), 1);
  add_output(binary(OP_ADD, x, first), NULL);
  add_output(binary(OP_MUL, x, add_constant(g, INLAY_FLOAT32, SHAPE(100), first->values)), NULL);
  save_model(g);
  succeed(COMPILE "--isa avx2,portable");
  expect_contains(text_of("m.h"), "Weights:   400 bytes");
}

/* The kernels have a map_run, a map_input and a copy_run of their own. */
TEST(models_link_together) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1));
  add_output(tile(with_scalar(OP_MUL, x, 3), INTS(2)), "y");
  save_model(g);
  write_text("host.c",
             "#include <stdio.h>\n#include \"map.h\"\n#include \"copy.h\"\n"
             "int main(void) {\n"
             "  map_state a; copy_state b;\n"
             "  map_init(&a); copy_init(&b);\n"
             "  *map_in_x(&a) = 2;\n"
             "  if (map_run(&a)) return 1;\n"
             "  *copy_in_x(&b) = map_out_y(&a)[1];\n"
             "  return copy_run(&b) || printf(\"%g\", copy_out_y(&b)[0]) < 0;\n"
             "}\n");
  succeed("for name in map copy; do inlay compile m.tflite --name $name --isa portable; done");
  assert_string_equal(succeed("%s -O2 host.c map.c copy.c -lm && ./a.out", c_compiler()), "18");
  write_text("unity.c", "#include \"map.c\"\n#include \"copy.c\"\n#include \"host.c\"\n");
  assert_string_equal(succeed("%s -O2 unity.c -lm && ./a.out", c_compiler()), "18");
}

TEST(header) {
  save_model(mixed_model());
  succeed(COMPILE "--isa avx2 --signature serving_default --shape image=2,4,4,2 --shape 1=2");
  static const char *const parts[] = {"input    0  image   float32[2,4,4,2]  m_in_image()",
                                      "output   1  class   int64[2]          m_out_class()",
                                      "Signature: serving_default",
                                      "cc -O2 -mavx2 -mfma",
                                      "m_in_image(&state)[0] = 1;",
                                      "#define m_STATE_BYTES ",
                                      "int64_t *m_in_count(m_state *state)",
                                      "const float *m_out_scores(m_state *state)"};
  for (int i = 0; i < COUNT(parts); i++) expect_contains(text_of("m.h"), parts[i]);
}

TEST(names_stay_text) {
  static const char *const names[] = {"a:0",
                                      "a_0",
                                      "a.0",
                                      "index",
                                      "",
                                      "*/ int x = ; /*",
                                      "\"); oops(\"",
                                      "back\\",
                                      "?\?/",
                                      "one\n#error two",
                                      "%s%n",
                                      "@ ${usage}",
                                      "\xe2\x80\xae\xff",
                                      "0",
                                      "__x__",
                                      "a_0"};
  subgraph *g = new_graph();
  for (int i = 0; i < COUNT(names); i++)
    add_output(unary(OP_ABS, add_input(g, names[i], INLAY_FLOAT32, SHAPE(1))), names[i]);
  add_output(add_input(g, format("%05000d", 1), INLAY_FLOAT32, SHAPE(1)), "*/");
  add_signature(g, "*/ /*\n");
  save_model(g);
  write_text("host.c",
             "#include <stdio.h>\n#include \"m.h\"\n"
             "int main(void) {\n"
             "  static m_state s;\n"
             "  m_init(&s);\n"
             "  for (int i = 0; i < 16; i++) printf(\"%s|\", m_input_name(i));\n"
             "  return m_in_a_0(&s) != m_input(&s, 1) || m_in_index(&s) != m_input(&s, 3) ||\n"
             "         m_in_4(&s) != m_input(&s, 4) || m_input_index(\"0\") != 13;\n"
             "}\n");
  const char *want = "";
  for (int i = 0; i < COUNT(names); i++) want = format("%s%s|", want, names[i]);
  succeed(COMPILE "--isa portable --signature '*/ /*\n'");
  succeed("%s -c m.c && %s -std=c11 host.c m.c -lm", cxx_compiler(), c_compiler());
  expect_prints("./a.out", want);
}

static void expect_build_error(const char *isas, const char *flags, const char *mention) {
  outcome got = shell(format(COMPILE "--isa %s && %s %s -c m.c", isas, c_compiler(), flags));
  assert_int_not_equal(got.status, 0);
  expect_contains(got.err, mention);
}

TEST(the_wrong_target_stops_the_build) {
  save_model(small_mlp(1));
  expect_build_error("portable", "-ffast-math", "build it with -fno-fast-math");
#ifdef __x86_64__
  expect_build_error("neon", "", "m.c is for AArch64");
  expect_build_error("avx2", "-march=x86-64", "build it with -mavx2 -mfma");
  expect_build_error("avx512", "-march=haswell", "build it with -mavx512f");
#else
  expect_build_error("avx2,avx512", "", "m.c is for x86-64");
#endif
}

TEST(the_cmake_example) {
  const char *out = succeed(
      "trap 'rm -rf b' EXIT; unset MAKEFLAGS;"
      " '%s' -S '%s/examples/compiled' -B b -DINLAY_COMMAND=\"$0\" -DCMAKE_C_FLAGS=-ffast-math >&2"
      " && '%s' --build b >&2 && b/decide",
      BUILD_CMAKE, SOURCE_FOLDER, BUILD_CMAKE);
  assert_string_equal(out,
                      "a getter in a hot loop: inline\na large error handler: keep the call\n");
}

TEST_MAIN(CASE(every_kernel_is_c_and_cxx), CASE(cxx_passes_the_check),
          CASE(the_check_finds_a_wrong_build), CASE(the_check_finds_valid_integers), CASE(symbols),
          CASE(only_the_kernels_in_use), CASE(equal_weights_are_stored_once),
          CASE(models_link_together), CASE(header), CASE(names_stay_text),
          CASE(the_wrong_target_stops_the_build), CASE(the_cmake_example))
