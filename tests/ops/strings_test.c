/* Strings, tables and hashes. */
#include <string.h>

#include "harness/harness.h"
#include "support/control.h"

typedef struct {
  int count;
  const char **at;
} words;
#define WORDS(...) ((words){COUNT(((const char *[]){__VA_ARGS__})), (const char *[]){__VA_ARGS__}})

static tensor *constant_strings(subgraph *g, ints shape, words list) {
  int32_t *stored = builder_allocate(g->builder, 1000, sizeof *stored);
  int32_t end = (list.count + 2) * (int32_t)sizeof *stored;
  stored[0] = list.count;
  for (int i = 0; i < list.count; i++) {
    stored[i + 1] = end;
    for (const char *c = list.at[i]; *c; c++) ((char *)stored)[end++] = *c;
  }
  stored[list.count + 1] = end;
  return add_raw_constant(g, INLAY_STRING, shape, stored, end);
}

static tensor *string_input(subgraph *g, ints shape) {
  return add_input(g, NULL, INLAY_STRING, shape);
}

static tensor *result(subgraph *g, inlay_type type) {
  return add_output(add_tensor(g, type, SHAPE(1)), NULL);
}

static inlay_session *start(const subgraph *g) { return start_session(open_graph(g, NULL), NULL); }

static void give(inlay_session *session, int input, words list) {
  inlay_error error;
  for (int i = 0; i < list.count; i++)
    EXPECT(!inlay_session_set_string(session, input, i, list.at[i], strlen(list.at[i]), &error),
           "%s", error.message);
}

static void expect_strings(const inlay_session *session, int output, words list) {
  const inlay_tensor *got = inlay_session_output(session, output);
  assert_int_equal(inlay_tensor_count(got), list.count);
  for (int i = 0; i < list.count; i++) {
    size_t bytes;
    const char *text = inlay_tensor_string(got, i, &bytes);
    EXPECT(bytes == strlen(list.at[i]) && !memcmp(text, list.at[i], bytes),
           "string %d is '%.*s', not '%s'", i, (int)bytes, text, list.at[i]);
  }
}

TEST(strings_of_any_room_move_together) {
  subgraph *g = new_graph();
  tensor *x = string_input(g, SHAPE(1, 2)), *joined = add_tensor(g, INLAY_STRING, SHAPE(2, 2));
  add_op(OP_CONCATENATION, TENSORS(x, constant_strings(g, SHAPE(1, 2), WORDS("", "three"))),
         TENSORS(joined));
  add_op(OP_TRANSPOSE, TENSORS(joined, add_ints(g, SHAPE(1, 0))), TENSORS(result(g, INLAY_STRING)));
  add_op(OP_GATHER, TENSORS(joined, add_ints(g, SHAPE(1))), TENSORS(result(g, INLAY_STRING)));
  add_op(OP_TILE, TENSORS(x, add_ints(g, SHAPE(1, 2))), TENSORS(result(g, INLAY_STRING)));
  add_op(OP_FILL, TENSORS(add_ints(g, SHAPE(2)), constant_strings(g, (ints){0}, WORDS("ab"))),
         TENSORS(result(g, INLAY_STRING)));
  inlay_session *session = start(g);
  give(session, 0, WORDS("zero", "one"));
  run(session);
  expect_strings(session, 0, WORDS("zero", "", "one", "three"));
  expect_strings(session, 1, WORDS("", "three"));
  expect_strings(session, 2, WORDS("zero", "one", "zero", "one"));
  expect_strings(session, 3, WORDS("ab", "ab"));
}

TEST(look_ups_in_several_lists_of_strings) {
  subgraph *g = new_graph();
  for (int i = 0; i < 6; i++) {
    tensor *list = constant_strings(g, SHAPE(2), WORDS("a", i % 2 ? "short" : "a much longer one"));
    add_op(OP_GATHER, TENSORS(list, input_of(g, INLAY_INT32, SHAPE(1), (double[]){1})),
           TENSORS(result(g, INLAY_STRING)));
  }
  inlay_session *session = start(g);
  feed_samples(session, g);
  run(session);
  for (int i = 0; i < 6; i++)
    expect_strings(session, i, WORDS(i % 2 ? "short" : "a much longer one"));
}

TEST(a_longer_string_needs_room) {
  subgraph *g = new_graph();
  add_op(OP_RESHAPE, TENSORS(string_input(g, SHAPE(2)), add_ints(g, SHAPE(2, 1))),
         TENSORS(result(g, INLAY_STRING)));
  inlay_session *session = start(g);
  const char *longer = builder_format(g->builder, "%0501d", 1);
  inlay_error error;
  assert_int_equal(inlay_session_set_string(session, 0, 0, longer, 501, &error),
                   INLAY_BAD_ARGUMENT);
  expect_error(&error, INLAY_BAD_ARGUMENT, "inlay_session_reserve_strings");
  assert_int_equal(inlay_session_set_string(session, 0, 2, "", 0, NULL), INLAY_BAD_ARGUMENT);
  assert_int_equal(inlay_session_reserve_strings(session, 0, SIZE_MAX, NULL), INLAY_LIMIT);
  assert_int_equal(inlay_session_reserve_strings(session, 0, 501, NULL), INLAY_OK);
  give(session, 0, WORDS(longer, longer));
  give(session, 0, WORDS("short"));
  run(session);
  expect_strings(session, 0, WORDS("short", longer));
  assert_null(inlay_tensor_string(inlay_session_output(session, 0), 2, NULL));
}

TEST(comparisons_broadcast) {
  subgraph *g = new_graph();
  tensors sides =
      TENSORS(string_input(g, SHAPE(2, 1)), constant_strings(g, SHAPE(3), WORDS("ab", "abc", "")));
  add_op(OP_EQUAL, sides, TENSORS(result(g, INLAY_BOOL)));
  add_op(OP_NOT_EQUAL, sides, TENSORS(result(g, INLAY_BOOL)));
  inlay_session *session = start(g);
  give(session, 0, WORDS("abc"));
  run(session);
  assert_memory_equal(output_data(session, 0), "\0\1\0\0\0\1", 6);
  assert_memory_equal(output_data(session, 1), "\1\0\1\1\1\0", 6);
}

TEST(faulty_strings_are_refused) {
  subgraph *g = new_graph();
  tensor *list = add_output(constant_strings(g, SHAPE(2), WORDS("ab", "c")), NULL);
  list->raw_bytes--;
  expect_refusal(g, INLAY_BAD_MODEL, "string 1 lies outside");
  list->shape.at[0]++;
  expect_refusal(g, INLAY_BAD_MODEL, "fewer than its 3 strings");
  g = new_graph();
  add_op(OP_ABS, TENSORS(string_input(g, SHAPE(1))), TENSORS(result(g, INLAY_STRING)));
  expect_refusal(g, INLAY_UNSUPPORTED, "not for strings");
}

TEST(skip_grams) {
  const struct {
    int size, skip, shorter_too;
    words grams;
  } cases[] = {
      {1, 0, false, WORDS("a", "bb", "c", "d")},
      {2, 1, false, WORDS("a bb", "a c", "bb c", "bb d", "c d")},
      {3, 0, true, WORDS("a bb c", "a bb", "a", "bb c d", "bb c", "bb", "c d", "c", "d")},
      {5, 0, true, {0}},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    subgraph *g = new_graph();
    operation *op =
        add_op(OP_SKIP_GRAM, TENSORS(string_input(g, SHAPE(1))), TENSORS(result(g, INLAY_STRING)));
    option_int(op, 0, cases[i].size);
    option_int(op, 1, cases[i].skip);
    option_byte(op, 2, cases[i].shorter_too);
    inlay_session *session = start(g);
    run(session);
    expect_strings(session, 0, (words){0});
    give(session, 0, WORDS("a bb \t c\nd "));
    run(session);
    expect_strings(session, 0, cases[i].grams);
  }
}

static tensor *table(subgraph *g, int id) {
  tensor *handle = add_tensor(g, INLAY_RESOURCE, SHAPE(1));
  option_int(add_op_to(g, OP_HASHTABLE, NO_TENSORS, TENSORS(handle)), 0, id);
  return handle;
}

TEST(tables_go_both_ways) {
  subgraph *g = new_graph(), *setup = add_subgraph(g->builder, "setup");
  tensor *names = constant_strings(setup, SHAPE(5), WORDS("pear", "fig", "apple", "fig", ""));
  tensor *numbers = add_constant(setup, INLAY_INT64, SHAPE(5), (double[]){5e9, -2, 3, 4, 0});
  add_op(OP_HASHTABLE_IMPORT, TENSORS(table(setup, 1), names, numbers), NO_TENSORS);
  add_op(OP_HASHTABLE_IMPORT, TENSORS(table(setup, 2), numbers, names), NO_TENSORS);
  option_int(add_op_to(g, OP_CALL_ONCE, NO_TENSORS, NO_TENSORS), 0, setup->index);
  tensor *found = result(g, INLAY_INT64),
         *unknown = constant_strings(g, (ints){0}, WORDS("not a fruit"));
  add_op(OP_HASHTABLE_FIND,
         TENSORS(table(g, 1), string_input(g, SHAPE(2, 2)), add_scalar(g, INLAY_INT64, -1)),
         TENSORS(found));
  add_op(OP_HASHTABLE_FIND, TENSORS(table(g, 2), found, unknown), TENSORS(result(g, INLAY_STRING)));
  add_op(OP_HASHTABLE_SIZE, TENSORS(table(g, 1)), TENSORS(result(g, INLAY_INT64)));
  inlay_session *session = start(g);
  give(session, 0, WORDS("fig", "pea", "", "pear"));
  run(session);
  assert_memory_equal(output_data(session, 0), ((int64_t[]){-2, -1, 0, 5000000000}), 32);
  expect_strings(session, 1, WORDS("fig", "not a fruit", "", "pear"));
  assert_int_equal(*(int64_t *)output_data(session, 2), 4);
}

TEST(look_up_gives_zeros_for_a_miss) {
  subgraph *g = new_graph();
  tensor *wanted = input_of(g, INLAY_INT32, SHAPE(4), (double[]){9, 0, -7, 10});
  tensor *values = add_constant(g, INLAY_FLOAT32, SHAPE(3, 2), (double[]){1, 2, 3, 4, 5, 6});
  tensor *rows =
      set_values(add_tensor(g, INLAY_FLOAT32, SHAPE(4, 2)), (double[]){5, 6, 0, 0, 1, 2, 0, 0});
  tensor *hits = set_values(add_tensor(g, INLAY_UINT8, SHAPE(4)), (double[]){1, 0, 1, 0});
  add_op(OP_HASHTABLE_LOOKUP, TENSORS(wanted, add_ints(g, SHAPE(-7, 2, 9)), values),
         TENSORS(add_output(rows, NULL), hits));
  CHECK(hits, EXACT, "four keys");
}

/* The answers are LiteRT's, for rows long enough to reach each branch of the hash. */
TEST(projections_match_known_answers) {
  static const int answers[][2] = {{1, 0xef1541},   {4, 0x81d583},  {12, 0xde8ea9}, {13, 0xc1b3d6},
                                   {28, 0x1141b7},  {29, 0x861cf7}, {60, 0xb9d7c5}, {61, 0x99d6c4},
                                   {124, 0x457925}, {200, 0x71c753}};
  for (int i = 0; i < COUNT(answers); i++)
    for (int dense = 0; dense < 2; dense++) {
      subgraph *g = new_graph();
      tensor *seeds = add_constant(g, INLAY_FLOAT32, SHAPE(2, 12), NULL);
      tensor *x = add_input(g, NULL, INLAY_UINT8, SHAPE(2, answers[i][0]));
      tensor *weights = i % 2 ? add_constant(g, INLAY_FLOAT32, SHAPE(2), (double[]){1, -2}) : NULL;
      tensor *y = add_tensor(g, INLAY_INT32, SHAPE(dense ? 24 : 2));
      FOR_EACH_ELEMENT (k, seeds) seeds->values[k] = k;
      FOR_EACH_ELEMENT (k, x) x->values[k] = k * 37 % 256;
      FOR_EACH_ELEMENT (k, y)
        y->values[k] = dense ? answers[i][1] >> (23 - k) & 1
                             : k << 12 | (answers[i][1] >> (k ? 0 : 12) & 4095);
      option_byte(add_op(OP_LSH_PROJECTION, TENSORS(seeds, x, weights), TENSORS(y)), 0, 1 + dense);
      CHECK(y, EXACT, "rows of %d bytes", answers[i][0]);
    }
}

/* The answers are LiteRT's. */
TEST(projections_of_strings_match_known_answers) {
  subgraph *g = new_graph();
  tensor *seeds = add_constant(g, INLAY_FLOAT32, SHAPE(2, 12), NULL);
  FOR_EACH_ELEMENT (k, seeds) seeds->values[k] = k;
  tensor *weights = add_constant(g, INLAY_FLOAT32, SHAPE(2), (double[]){1, -2});
  tensor *x = string_input(g, SHAPE(2, 2));
  for (int i = 0; i < 2; i++)
    option_byte(add_op(OP_LSH_PROJECTION, (tensors){2 + i, (tensor *[]){seeds, x, weights}},
                       TENSORS(result(g, INLAY_INT32))),
                0, 1);
  FOR_EACH_ISA (isa) {
    inlay_session *session = start_on(open_graph(g, NULL), isa);
    give(session, 0, WORDS("one", "", "three and more", "four"));
    run(session);
    assert_memory_equal(output_data(session, 0), ((int32_t[]){451, 7248}), 8);
    assert_memory_equal(output_data(session, 1), ((int32_t[]){1269, 6670}), 8);
  }
}

/* `context` is a list of strings to give in place of the argument's, or NULL to reverse those. */
static tensor *other_strings(tensor *x, const void *context) {
  tensor *y = add_tensor(x->graph, INLAY_STRING, x->shape);
  tensor *from = context ? constant_strings(x->graph, x->shape, *(const words *)context) : x;
  add_op(OP_GATHER, TENSORS(from, add_ints(x->graph, SHAPE(1, 0))), TENSORS(y));
  return y;
}

static tensors swap(tensors arguments, __attribute__((unused)) const void *context) {
  return kept(TENSORS(other_strings(arguments.at[0], NULL)));
}

static tensors replace(tensors arguments, const void *context) {
  return kept(TENSORS(other_strings(arguments.at[0], context)));
}

static tensors counts_down(tensors arguments, __attribute__((unused)) const void *context) {
  return kept(TENSORS(with_scalar(OP_GREATER, arguments.at[1], 0)));
}

static tensors turn(tensors arguments, const void *context) {
  return kept(
      TENSORS(other_strings(arguments.at[0], context), with_scalar(OP_SUB, arguments.at[1], 1)));
}

TEST(strings_pass_through_branches_and_loops) {
  const words fixed = WORDS("no", "yes");
  for (int replaces = 0; replaces < 2; replaces++) {
    subgraph *g = new_graph();
    tensor *x = string_input(g, SHAPE(2)), *turns = input_of(g, INLAY_INT32, SHAPE(1), VALUES(0));
    const words *context = replaces ? &fixed : NULL;
    add_output(branch(with_scalar(OP_GREATER, turns, 1), replace, swap, TENSORS(x), context).at[0],
               NULL);
    add_output(loop(counts_down, turn, TENSORS(x, turns), context).at[0], NULL);
    inlay_session *session = start(g);
    give(session, 0, WORDS("left", "right"));
    const words same = WORDS("left", "right"), swapped = WORDS("right", "left"),
                replaced = WORDS("yes", "no");
    for (int count = 0; count < 4; count++) {
      *(int32_t *)input_data(session, 1) = count;
      run(session);
      expect_strings(session, 0, replaces && count > 1 ? replaced : swapped);
      expect_strings(session, 1, replaces && count ? replaced : count % 2 ? swapped : same);
    }
  }
}

TEST_MAIN(CASE(strings_of_any_room_move_together), CASE(look_ups_in_several_lists_of_strings),
          CASE(a_longer_string_needs_room), CASE(comparisons_broadcast),
          CASE(faulty_strings_are_refused), CASE(skip_grams), CASE(tables_go_both_ways),
          CASE(look_up_gives_zeros_for_a_miss), CASE(projections_match_known_answers),
          CASE(projections_of_strings_match_known_answers),
          CASE(strings_pass_through_branches_and_loops))
