/* Generated C gives a session's results, bit for bit. programs/same_bits.c does the comparing. */
#include <string.h>

#include "support/random_control.h"
#include "tools.h"

/* `isas` is for --isa, and `want` has a line for each of those that can run here. */
static void expect_same_bits(const char *isas, const char *flags, const char *want) {
  const char *sanitize =
      *BUILD_SANITIZE ? "-fno-sanitize-recover=all -fsanitize=" BUILD_SANITIZE " -O0" : "";
  succeed(COMPILE "--isa %s && %s -O2 %s %s -c m.c", isas, c_compiler(), flags, sanitize);
  succeed(
      "%s %s -I. -I'%s/include' '%s/tests/compile/programs/same_bits.c' m.o '%s' -lprotobuf-c -lm "
      "-pthread",
      c_compiler(), sanitize, SOURCE_FOLDER, SOURCE_FOLDER, STATIC_LIBRARY);
  expect_prints("./a.out m.tflite", want);
}

/* With the host's FMA at hand, so that the compiler could fuse what the kernels do not. */
static void expect_same_bits_on(inlay_isa isa) {
  const char *name = inlay_isa_name(isa);
  expect_same_bits(name, flags_for(isa == INLAY_ISA_PORTABLE ? inlay_isa_best() : isa),
                   format("%s\n", name));
}

static void add_images(subgraph *g) {
  tensor *x = floats(g, SHAPE(1, 40, 40, 5));
  tensor *y = activate(conv_layer(x, 3, 16, (window){0}), ACT_RELU);
  y = binary(OP_ADD, conv_layer(depthwise_layer(y, 3, (window){0}), 1, 16, (window){0}), y);
  y = conv_layer(depthwise_layer(y, 3, (window){.stride = {2, 2}}), 3, 19, (window){0});
  y = pool(OP_AVERAGE_POOL_2D, depthwise_layer(y, 5, (window){0}), 4, 4,
           (window){.stride = {4, 4}});
  add_output(reduce(OP_MEAN, transpose(y, INTS(0, 3, 1, 2)), INTS(3), false), NULL);
}

static void add_arithmetic(subgraph *g) {
  tensor *x = floats(g, SHAPE(3, 701)), *y = floats(g, SHAPE(701));
  add_output(binary(OP_ADD, binary(OP_MUL, x, y), x), NULL);
  add_output(with_scalar(OP_POW, x, 2), NULL);
  add_output(unary(OP_TANH, unary(OP_LOG, binary(OP_MAXIMUM, x, y))), NULL);
  add_output(softmax(batch_matmul(x, x, false, true), 1), NULL);
  tensor *whole = input_of(g, INLAY_INT32, SHAPE(7), NULL);
  add_output(reduce(OP_SUM, with_scalar(OP_MUL, whole, 3), INTS(0), false), NULL);
}

static void add_policy(subgraph *g) {
  tensor *count = add_input(g, "count", INLAY_INT64, SHAPE(1));
  tensor *bucket = bucketize(count, (const float[]){1, 2, 2, 4}, 4);
  tensor *y = concat(
      TENSORS(gather(add_weights(g, SHAPE(5, 6), 1), bucket, 0, 0), floats(g, SHAPE(1, 3))), 1);
  y = dense_layer(activate(dense_layer(y, 40), ACT_RELU), 4);
  add_output(arg_extreme(OP_ARG_MAX, y, 1, INLAY_INT64), "decision");
  add_output(multinomial(y, 9, INLAY_INT32, 3, 4), "draws");
}

static tensor *as_bytes(tensor *t, float scale, int32_t zero_point) {
  t->type = INLAY_INT8;
  return set_quantization(randomize(t, -127, 127), (inlay_quantization){1, 0, &scale, &zero_point});
}

static tensor *byte_weights(subgraph *g, ints shape) {
  return as_bytes(add_weights(g, shape, 1), 0.002F, 0);
}

static void add_integer_products(subgraph *g) {
  tensor *x = floats(g, SHAPE(1, 6, 7, 3));
  tensor *y = conv(x, byte_weights(g, SHAPE(20, 3, 3, 3)), NULL, (window){0});
  tensor *z = depthwise_conv(y, byte_weights(g, SHAPE(1, 3, 3, 20)), NULL, (window){0});
  as_bytes(x, 1, -3);
  as_bytes(y, 1, 5);
  add_output(as_bytes(z, 1, 9), NULL);
  tensor *hybrid =
      fully_connected(floats(g, SHAPE(1, 70)), byte_weights(g, SHAPE(9, 70)), NULL, false);
  add_output(hybrid, NULL);
}

TEST(each_instruction_set) {
  subgraph *g = new_graph();
  add_images(g);
  add_arithmetic(g);
  add_policy(g);
  add_integer_products(g);
  save_model(g);
  FOR_EACH_ISA (isa) expect_same_bits_on(isa);
}

TEST(chosen_at_run_time) {
  save_model(mixed_model());
  const char *want = "";
  for (inlay_isa isa = INLAY_ISA_PORTABLE; inlay_isa_name(isa); isa++)
    if (inlay_isa_available(isa)) want = format("%s%s\n", want, inlay_isa_name(isa));
  expect_same_bits("portable,avx2,neon,avx512,avx512vnni,neondot", "", want);
}

TEST(many_steps_share_kernels) {
  subgraph *g = new_graph();
  tensor *y = floats(g, SHAPE(1, 8));
  for (int width = 9; width < 49; width++) y = unary(OP_LOGISTIC, dense_layer(y, width));
  add_output(y, NULL);
  save_model(g);
  expect_same_bits_on(inlay_isa_best());
  expect_contains(text_of("m.c"), "_shared_");
}

TEST(branches_loops_and_variables) {
  subgraph *g = new_graph();
  for (uint32_t seed = 1; seed <= 3; seed++) add_random_control(g, seed, false);
  save_model(g);
  expect_same_bits_on(inlay_isa_best());
  expect_contains(text_of("m.c"), "goto step");
}

TEST(a_shape_that_depends_on_data_is_refused) {
  subgraph *g = new_graph();
  add_output(fill(add_input(g, "size", INLAY_INT32, SHAPE(1)), floats(g, SCALAR)), NULL);
  save_model(g);
  expect_failure(COMPILE, 1, "tensor 'size'");
}

TEST(faults_in_data) {
  subgraph *g = new_graph();
  tensor *index = input_of(g, INLAY_INT32, SHAPE(2), VALUES(1, 2));
  add_output(gather(add_weights(g, SHAPE(3, 2), 1), index, 0, 0), NULL);
  add_output(binary(OP_DIV, add_ints(g, INTS(7, 8)), index), NULL);
  save_model(g);
  expect_same_bits_on(inlay_isa_best());
}

/* Each byte is followed by each of those that could change how it is read. */
TEST(weights_are_exact) {
  static const char followers[] = "\0\n\"\\?/=078a";
  uint8_t bytes[256][sizeof followers][3];
  for (int i = 0; i < 256; i++)
    for (size_t j = 0; j < sizeof followers; j++)
      memcpy(bytes[i][j], (uint8_t[]){i, i, followers[j]}, 3);
  subgraph *g = new_graph();
  add_output(add_raw_constant(g, INLAY_UINT8, SHAPE(sizeof bytes), bytes, sizeof bytes), NULL);
  save_model(g);
  expect_same_bits(inlay_isa_name(INLAY_ISA_PORTABLE), "-trigraphs", "portable\n");
}

TEST(nothing_to_compute) {
  save_echo_model(INLAY_BOOL, SHAPE(3));
  expect_same_bits_on(inlay_isa_best());
  subgraph *g = new_graph();
  add_output(unary(OP_ABS, floats(g, SHAPE(0, 3))), NULL);
  save_model(g);
  expect_same_bits_on(inlay_isa_best());
}

TEST_MAIN(CASE(each_instruction_set), CASE(chosen_at_run_time), CASE(many_steps_share_kernels),
          CASE(branches_loops_and_variables), CASE(a_shape_that_depends_on_data_is_refused),
          CASE(faults_in_data), CASE(weights_are_exact), CASE(nothing_to_compute))
