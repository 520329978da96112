/* Generated C trains as the library does, bit for bit. programs/same_training.c does the comparing.
 */
#include <inlay/compile.h>
#include <stdio.h>

#include "programs/training_options.h"
#include "tools.h"

static bool append(void *context, const char *file, const void *data, size_t bytes) {
  (void)context;
  FILE *stream = fopen(path_in_folder(file), "ab");
  if (!stream) return false;
  size_t written = fwrite(data, 1, bytes, stream);
  return fclose(stream) == 0 && written == bytes;
}

static subgraph *two_heads(void) {
  subgraph *g = new_graph();
  tensor *x = activate(conv_layer(floats(g, SHAPE(1, 6, 6, 2)), 3, 4, (window){0}), ACT_RELU);
  x = reshape(pool(OP_MAX_POOL_2D, x, 2, 2, (window){.stride = {2, 2}}), SHAPE(1, 36));
  tensor *logits = dense_layer(x, 3);
  add_output(softmax(logits, 1), "classes");
  add_output(multinomial(logits, 4, INLAY_INT32, 3, 4), "draws");
  add_output(dense_layer(x, 1), "value");
  add_signature(g, "serving_default");
  return g;
}

TEST(a_compiled_step_gives_the_same_bits) {
  const subgraph *g = two_heads();
  save_model(g);
  const inlay_train_options training = training_options();
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  options.name = "m";
  options.train = &training;
  options.with_main = true;
  inlay_error error;
  EXPECT(inlay_model_compile(open_graph(g, NULL), &options, &(inlay_writer){append, NULL},
                             &error) == INLAY_OK,
         "%s", error.message);
  expect_contains(text_of("m.h"), "m_in_label_classes(");
  const char *sanitize =
      *BUILD_SANITIZE ? "-fno-sanitize-recover=all -fsanitize=" BUILD_SANITIZE " -O0" : "";
  const char *isa = inlay_isa_name(inlay_isa_best());
  succeed("%s -O2 %s %s -c m.c", c_compiler(), flags_for(inlay_isa_best()), sanitize);
  succeed(
      "%s %s -I. -I'%s/include' '%s/tests/compile/programs/same_training.c' m.o '%s' -lprotobuf-c "
      "-lm -pthread",
      c_compiler(), sanitize, SOURCE_FOLDER, SOURCE_FOLDER, STATIC_LIBRARY);
  expect_prints("./a.out", format("%s\n", isa));
  succeed("%s %s m_main.c m.o -lm", c_compiler(), sanitize);
  expect_prints("./a.out", format("%s: ok, bit for bit\n", isa));
}

TEST(the_command_takes_the_settings_of_train) {
  save_model(two_heads());
  write_text("t.json", "{\"loss\": {\"value\": \"mean_squared_error\"}, \"batch_size\": 7}");
  succeed(COMPILE "--train --config t.json --last-layers 1");
  expect_contains(text_of("m.h"), "#define m_BATCH_SIZE 7\n#define m_PARAMETER_COUNT 37\n");
  expect_contains(text_of("m.h"), "m_in_label(");
  expect_failure(COMPILE "--batch-size 4", 2, "--batch-size needs --train");
  expect_failure(COMPILE "--train --class Policy", 2, "--class");
  expect_failure(COMPILE "--train --freeze absent", 1, "named 'absent'");
}

TEST(the_models_names_do_not_take_the_accessors_of_training) {
  subgraph *g = new_graph();
  add_output(dense_layer(add_input(g, "label", INLAY_FLOAT32, SHAPE(1, 2)), 3), "losses");
  add_signature(g, "serving_default");
  save_model(g);
  succeed(COMPILE "--train --loss sparse_categorical_crossentropy --batch-size 4");
  expect_contains(text_of("m.h"), "int32_t *m_in_label(");
  expect_contains(text_of("m.h"), "float *m_in_label_0(");
  expect_contains(text_of("m.h"), "float32[4,3]  m_out_losses_0()");
}

TEST_MAIN(CASE(a_compiled_step_gives_the_same_bits), CASE(the_command_takes_the_settings_of_train),
          CASE(the_models_names_do_not_take_the_accessors_of_training))
