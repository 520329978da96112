/* The promises of inlay/compile.h. */
#include <inlay/compile.h>

#include "harness/samples.h"

typedef struct write_counter {
  int calls, refuse_call;
} write_counter;

static bool count_write(void *context, const char *file, const void *data, size_t bytes) {
  write_counter *counter = context;
  assert_true(file[0] == 'm' && data && bytes > 0);
  return ++counter->calls != counter->refuse_call;
}

static inlay_status compile(const inlay_model *model, write_counter *writes, inlay_error *error) {
  inlay_compile_options options = INLAY_COMPILE_OPTIONS_INIT;
  options.name = "m";
  options.isas = (const inlay_isa[]){INLAY_ISA_NEON, INLAY_ISA_AVX2};
  options.isa_count = 2;
  options.with_main = true;
  return inlay_model_compile(model, &options, &(inlay_writer){count_write, writes}, error);
}

TEST(each_allocation_may_fail) {
  const subgraph *g = small_mlp(1);
  inlay_status status = INLAY_NO_MEMORY;
  for (long call = 1; status != INLAY_OK; call++) {
    int mark = cleanup_mark();
    counting_allocator *counter = new_counting_allocator();
    const inlay_model *model = open_graph(g, counter);
    counter->refuse_call = counter->calls + call;
    write_counter writes = {0};
    inlay_error error;
    status = compile(model, &writes, &error);
    assert_int_equal(status == INLAY_OK, counter->calls < counter->refuse_call);
    assert_int_equal(status == INLAY_OK, writes.calls > 0);
    if (status != INLAY_OK) expect_error(&error, INLAY_NO_MEMORY, "memory");
    clean_up_to(mark);
  }
}

TEST(the_writer_may_give_up) {
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  write_counter writes = {.refuse_call = 3};
  inlay_error error;
  assert_int_equal(compile(model, &writes, &error), INLAY_IO_ERROR);
  expect_error(&error, INLAY_IO_ERROR, "m.c");
  assert_int_equal(writes.calls, 3);
  assert_int_equal(compile(model, &(write_counter){.refuse_call = 1}, NULL), INLAY_IO_ERROR);
}

TEST(wrong_calls) {
  const inlay_model *model = open_graph(small_mlp(1), NULL);
  write_counter writes = {0};
  const inlay_writer writer = {count_write, &writes};
  const size_t size = sizeof(inlay_compile_options);
  const inlay_compile_options wrong[] = {
      {.size = size},
      {.name = "m"},
      {size, "m", .isa_count = 1},
      {size, "m", .isas = &(inlay_isa){(inlay_isa)99}, .isa_count = 1},
      {size, "m", .shape_count = -1},
      {size, "m", .shapes = &(inlay_named_shape){.rank = 1}, .shape_count = 1},
      {size, "m", .shapes = &(inlay_named_shape){"x", .rank = 9}, .shape_count = 1},
  };
  for (int i = 0; i < COUNT(wrong); i++)
    EXPECT(inlay_model_compile(model, &wrong[i], &writer, NULL) == INLAY_BAD_ARGUMENT, "row %d", i);
  const inlay_compile_options right = {size, .name = "m"};
  assert_int_equal(inlay_model_compile(NULL, &right, &writer, NULL), INLAY_BAD_ARGUMENT);
  assert_int_equal(inlay_model_compile(model, NULL, &writer, NULL), INLAY_BAD_ARGUMENT);
  assert_int_equal(inlay_model_compile(model, &right, NULL, NULL), INLAY_BAD_ARGUMENT);
  assert_int_equal(writes.calls, 0);
}

TEST_MAIN(CASE(each_allocation_may_fail), CASE(the_writer_may_give_up), CASE(wrong_calls))
