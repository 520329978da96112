/* inlay bench. Nothing here depends on how long a run takes. */
#include "bench/measure.h"
#include "shell.h"
#include "support/control.h"

#define BENCH "inlay bench m.tflite --runs 4 "

/* Its index must be below 3, so made-up inputs have to be careful. */
static void save_embedding(void) {
  subgraph *g = new_graph();
  tensor *index = set_values(add_input(g, "i", INLAY_INT32, SHAPE(1)), VALUES(0));
  tensor *row = gather(add_weights(g, SHAPE(3, 4), 1), index, 0, 0);
  add_output(dense_layer(binary(OP_ADD, row, add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 4))), 2),
             "y");
  save_model(g);
}

TEST(percentiles) {
  double seconds[200];
  for (int i = 0; i < COUNT(seconds); i++) seconds[i] = COUNT(seconds) - i;
  latency many = summarize_times(seconds, COUNT(seconds));
  assert_true(many.fastest == 1 && many.median == 100 && many.p99 == 198);
  latency one = summarize_times((double[]){7}, 1);
  assert_true(one.fastest == 7 && one.median == 7 && one.p99 == 7);
}

TEST(text) {
  save_embedding();
  const char *out = shell(BENCH "--profile --isa portable").out;
  static const char *const parts[] = {
      "portable, 1 thread", "random, 1 sample", "load", "over 4 runs", "p99", "arena", "GFLOP/s",
      "FULLY_CONNECTED"};
  for (int i = 0; i < COUNT(parts); i++) expect_contains(out, parts[i]);
}

TEST(json) {
  save_embedding();
  const char *cpu, *inputs, *kernel;
  int samples, runs, multiply_adds, arena, heap, peak_heap;
  double load, fastest, median, p99, step_seconds;
  assert_int_equal(
      json_unpack(expect_json(BENCH "--json --profile --series --input i=0,1,2 --zeros"),
                  "{s:s, s:s, s:i, s:i, s:i, s:i, s:i, s:i, s:f, s:f, s:f, s:f, s:[{s:s, s:f}]}",
                  "cpu", &cpu, "input_values", &inputs, "sample_count", &samples, "run_count",
                  &runs, "multiply_adds", &multiply_adds, "arena_bytes", &arena, "heap_bytes",
                  &heap, "peak_heap_bytes", &peak_heap, "load_seconds", &load, "min_seconds",
                  &fastest, "median_seconds", &median, "p99_seconds", &p99, "steps", "kernel",
                  &kernel, "mean_seconds", &step_seconds),
      0);
  assert_string_equal(inputs, "given");
  assert_true(samples == 3 && runs == 4 && multiply_adds == 8);
  assert_true(0 < arena && arena <= heap && heap <= peak_heap);
  assert_true(0 <= fastest && fastest <= median && median <= p99);
}

static tensors has_turns_left(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_GREATER, x.at[0], 0)));
}

static tensors one_layer(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_SUB, x.at[0], 1), dense_layer(x.at[1], 4)));
}

TEST(work_counts_each_turn_of_a_loop) {
  subgraph *g = new_graph();
  tensor *turns = set_values(add_input(g, "n", INLAY_INT32, SCALAR), VALUES(1));
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 4));
  add_output(loop(has_turns_left, one_layer, TENSORS(turns, x), NULL).at[1], "y");
  save_model(g);
  json_t *found = expect_json(BENCH "--json --series --input n=3,7 --zeros");
  assert_int_equal(json_integer_value(json_object_get(found, "multiply_adds")), 5 * 4 * 4);
}

TEST(faulty_inputs) {
  save_embedding();
  expect_failure(BENCH "--input i=1", 1, "no value for the input x");
  expect_failure(BENCH "--series --input i=1,9 --zeros", 1, "sample 1");
}

TEST_MAIN(CASE(percentiles), CASE(text), CASE(json), CASE(work_counts_each_turn_of_a_loop),
          CASE(faulty_inputs))
