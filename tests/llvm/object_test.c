/* inlay aot_compile_cpu and inlay plugin: their files, and how they find and run compilers. */
#include "llvm/triple.h"
#include "policy.h"

#define AOT "inlay aot_compile_cpu --cpp_class" CLASS

TEST(a_folder_becomes_a_header_and_an_object) {
  save_model(scaling_policy("callee_users", INLAY_INT64, 3));
  succeed("mv m.tflite model.tflite");
  for (int i = 0; i < 2; i++)
    succeed("export TMPDIR=.; " AOT
            "--multithreading false --dir . --tag_set serve "
            "--signature_def_key action --output_prefix 'p $%d' --target_triple $(%s -dumpmachine)",
            i, c_compiler());
  assert_int_equal(files_in_folder(), 5);
  succeed("cmp 'p $0.o' 'p $1.o' && %s -shared 'p $0.o' -o p.so", c_compiler());
  write_host("p $0.h", CLASS,
             "*arg(\"callee_users\") = 7; m.Run(); printf(\"%d\", result(\"inlining_decision\"));");
  build_host("./p.so");
  expect_prints("./a.out", "21");
}

TEST(a_compiler_that_fails_changes_nothing) {
  save_model(scaling_policy("callee_users", INLAY_INT64, 3));
  write_text("p.h", "old");
  write_text("my cc", "#!/bin/sh\n[ \"$1\" = -dumpmachine ] && echo riscv64-linux-gnu || exit 3\n");
  succeed("chmod +x 'my cc'");
  const char *line = "export TMPDIR=.; " AOT "--dir m.tflite --output_prefix p";
  expect_failure(format("%s --cc './my cc'", line), 1, "./my cc failed with status 3");
  expect_failure(format("%s --cc './my cc' --target_triple arm64-apple-darwin", line), 1,
                 "as a C compiler for arm64-apple-darwin");
  expect_failure(format("PATH=/absent CC=; %s", line), 1, "found no C compiler");
  expect_failure(format("%s --signature_def_key train", line), 1, "no signature 'train'");
  assert_string_equal(text_of("p.h"), "old");
  assert_int_equal(files_in_folder(), 3);
}

TEST(a_plugin_needs_a_recent_clang_and_its_headers) {
  write_text("clang", "#!/bin/sh\n[ \"$1\" = -dumpversion ] && echo $VERSION || echo .\n");
  succeed("chmod +x clang");
  expect_failure("inlay plugin m --clang ./absent", 1, "cannot run \"./absent\" as clang");
  expect_failure("export VERSION=14.0.6; inlay plugin m --clang ./clang", 1, "not 19 to 22");
  expect_failure("export VERSION=22.1.8; inlay plugin m --clang ./clang", 1, "llvm-22-dev");
}

TEST(wrong_usage) {
  expect_failure(AOT "--output_prefix p", 2, "--dir is missing");
  expect_failure(AOT "--dir d", 2, "--output_prefix is missing");
  expect_failure(AOT "--dir d --output_prefix out/", 2, "must end in a name");
  expect_failure(AOT "model", 2, "unexpected argument \"model\"");
  expect_failure("inlay aot_compile_cpu --dir d", 2, "--cpp_class is missing");
  expect_failure("inlay plugin m --output out/", 2, "must end in a name");
}

TEST(spellings_of_a_triple) {
  static const char *const rows[][2] = {
      {"x86_64-unknown-linux-gnu", "x86_64-linux-gnu"},
      {"x86_64-redhat-linux", "x86_64-linux-gnu"},
      {"x86_64-alpine-linux-musl", "x86_64-linux-musl"},
      {"arm-linux-gnueabihf", "arm-linux-gnueabihf"},
      {"arm64-apple-darwin23.1.0", "aarch64-darwin"},
      {"amd64-unknown-freebsd14.0", "x86_64-freebsd"},
      {"i386-pc-linux-gnu", "i686-linux-gnu"},
      {"arm-none-eabi", "arm-none-eabi"},
      {"", ""},
  };
  for (int i = 0; i < COUNT(rows); i++) assert_string_equal(plain_triple(rows[i][0]), rows[i][1]);
}

TEST_MAIN(CASE(a_folder_becomes_a_header_and_an_object),
          CASE(a_compiler_that_fails_changes_nothing),
          CASE(a_plugin_needs_a_recent_clang_and_its_headers), CASE(wrong_usage),
          CASE(spellings_of_a_triple))
