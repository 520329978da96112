/* Free axes stay free wherever that is right, and nowhere else. */
#include <string.h>

#include "support/control.h"
#include "written.h"

typedef tensor *recipe(tensor *x);

/* Its weights do not depend on the shape. */
static subgraph *build(recipe *make, ints shape, unsigned free_axes) {
  tensor *x = add_input(new_graph(), "x", INLAY_FLOAT32, shape);
  for (int axis = 0; axis < shape.count; axis++)
    if (free_axes >> axis & 1) set_axis_free(x, axis);
  x->graph->builder->random_state = 7;
  return add_output(make(x), NULL)->graph;
}

static void expect_answers_at(const inlay_model *model, recipe *make, ints shape) {
  inlay_input_shape input = {0, shape.count, {0}};
  for (int axis = 0; axis < shape.count; axis++) input.shape[axis] = shape.at[axis];
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.shapes = &input;
  options.shape_count = 1;
  expect_run(start_session(model, &options), build(make, shape, 0));
}

/* Returns the warning. */
static inlay_error check_batches(recipe *make, const char *ops) {
  inlay_error warning;
  inlay_convert_options options = INLAY_CONVERT_OPTIONS_INIT;
  options.warning = &warning;
  const inlay_model *model = converted(build(make, SHAPE(1, 6), 1), &options);
  bool is_free = inlay_tensor_axis_is_free(inlay_model_tensor(model, 0, 0), 0);
  assert_int_equal(is_free, warning.status == INLAY_OK);
  if (ops) expect_ops(model, ops);
  for (int batch = 1; batch <= (is_free ? 40 : 1); batch = 3 * batch - 1)
    expect_answers_at(model, make, SHAPE(batch, 6));
  return warning;
}

static tensor *size_of(tensor *x, int axis) {
  return slice(shape_of(x, INLAY_INT32), INTS(axis), INTS(1));
}

static tensor *with_size(tensor *size, ints rest) {
  return concat(TENSORS(size, add_ints(size->graph, rest)), 0);
}

static tensor *layers(tensor *x) {
  x = reshape_by(dense_layer(x, 8), with_size(size_of(x, 0), INTS(2, 4)));
  return slice(transpose(x, INTS(0, 2, 1)), INTS(0, 1, 0), INTS(-1, 2, -1));
}

static tensor *halves(tensor *x) {
  return fill(with_size(size_of(x, 0), INTS(2)), add_scalar(x->graph, INLAY_FLOAT32, 0.5));
}

static tensor *joined_to_a_fill(tensor *x) { return concat(TENSORS(x, halves(x)), 1); }

static tensor *twice_the_size(tensor *x) {
  return with_scalar(OP_MUL, with_scalar(OP_MAXIMUM, size_of(x, 0), 1), 2);
}

static tensors below_three(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, x.at[0], 3)));
}

static tensors shift_in_halves(tensors x, const void *context) {
  (void)context;
  tensor *kept_part = slice(x.at[1], INTS(0, 1), INTS(-1, 4));
  return kept(
      TENSORS(with_scalar(OP_ADD, x.at[0], 1), concat(TENSORS(halves(x.at[1]), kept_part), 1)));
}

static tensor *looped(tensor *x) {
  return loop(below_three, shift_in_halves, TENSORS(add_scalar(x->graph, INLAY_INT32, 1), x), NULL)
      .at[1];
}

TEST(a_batch_stays_free) {
  assert_int_equal(check_batches(layers, "FULLY_CONNECTED RESHAPE TRANSPOSE STRIDED_SLICE").status,
                   INLAY_OK);
  assert_int_equal(
      check_batches(joined_to_a_fill, "SHAPE STRIDED_SLICE MUL ADD BROADCAST_TO CONCATENATION")
          .status,
      INLAY_OK);
  assert_int_equal(check_batches(twice_the_size, NULL).status, INLAY_OK);
  assert_int_equal(check_batches(looped, "WHILE").status, INLAY_OK);
}

static tensor *scaled_by_size(tensor *x) {
  return binary(OP_DIV, x, cast(size_of(x, 0), INLAY_FLOAT32));
}

/* These bounds lie far from any size that is tried. */
static tensor *bounded_size(tensor *x) { return with_scalar(OP_MINIMUM, size_of(x, 0), 1e6); }
static tensor *at_least_two(tensor *x) { return with_scalar(OP_MAXIMUM, size_of(x, 0), 2); }
static tensor *millions(tensor *x) { return with_scalar(OP_FLOOR_DIV, size_of(x, 0), 1e6); }

static tensor *first_rows(tensor *x) {
  return strided_slice(x, (slicing){INTS(0), INTS(100), INTS(1), 0, 0, 0, 0, 0});
}

TEST(a_batch_that_cannot_is_fixed_with_a_warning) {
  static const struct {
    recipe *make;
    const char *mention;
  } cases[] = {{scaled_by_size, "computed from a size"},
               {bounded_size, "compares or divides"},
               {at_least_two, "compares or divides"},
               {millions, "compares or divides"},
               {first_rows, "other steps"}};
  for (int i = 0; i < COUNT(cases); i++) {
    inlay_error warning = check_batches(cases[i].make, NULL);
    expect_error(&warning, INLAY_BAD_SHAPE, cases[i].mention);
  }
}

static tensor *convolved(tensor *x) {
  x = conv_layer(x, 3, 4, (window){.stride = {2, 2}});
  return reshape_by(x, with_size(size_of(x, 0), INTS(-1, 4)));
}

static tensor *scaled_by_length(tensor *x) {
  return binary(OP_MUL, x, cast(size_of(x, 1), INLAY_FLOAT32));
}

TEST(later_axes_stay_free_or_need_sizes) {
  const inlay_model *model = converted(build(convolved, SHAPE(1, 1, 1, 2), 7), NULL);
  expect_answers_at(model, convolved, SHAPE(3, 8, 5, 2));
  expect_answers_at(model, convolved, SHAPE(1, 1, 6, 2));

  const subgraph *g = build(scaled_by_length, SHAPE(1, 1), 3);
  expect_not_converted(g, NULL, INLAY_BAD_SHAPE, "--shape");
  inlay_convert_options options = INLAY_CONVERT_OPTIONS_INIT;
  options.shapes = &(inlay_named_shape){"0", 2, {-1, 5}};
  options.shape_count = 1;
  expect_answers_at(converted(g, &options), scaled_by_length, SHAPE(4, 5));
}

static tensor *rows(tensor *x, int begin, int end, int step) {
  return strided_slice(x, (slicing){INTS(begin), INTS(end), INTS(step), !begin, !end, 0, 0, 0});
}

static tensor *even_rows(tensor *x) { return rows(x, 0, 0, 2); }
static tensor *alternate_rows_backwards(tensor *x) { return rows(x, 0, 0, -2); }
static tensor *even_rows_but_the_last(tensor *x) { return rows(x, 0, -1, 2); }
static tensor *eighth_rows_but_the_last(tensor *x) { return rows(x, 0, -1, 8); }
static tensor *last_rows(tensor *x) { return reduce(OP_SUM, rows(x, -3, 0, 1), INTS(0), false); }

TEST(a_slice_is_right_at_every_size_or_fixes_the_batch) {
  assert_int_equal(check_batches(even_rows, "STRIDED_SLICE").status, INLAY_OK);
  assert_int_equal(check_batches(last_rows, NULL).status, INLAY_OK);
  recipe *fixed[] = {alternate_rows_backwards, even_rows_but_the_last, eighth_rows_but_the_last};
  for (int i = 0; i < COUNT(fixed); i++)
    assert_int_equal(check_batches(fixed[i], NULL).status, INLAY_BAD_SHAPE);
}

TEST_MAIN(CASE(a_batch_stays_free), CASE(a_slice_is_right_at_every_size_or_fixes_the_batch),
          CASE(a_batch_that_cannot_is_fixed_with_a_warning),
          CASE(later_axes_stay_free_or_need_sizes))
