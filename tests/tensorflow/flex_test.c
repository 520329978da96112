/* TensorFlow's ops inside a .tflite file, against the plain references. */
#include "flex.h"

#include <math.h>
#include <string.h>

static double softplus(double x) { return x > 30 ? x : log1p(exp(x)); }
static double selu(double x) {
  return 1.0507009873554805 * (x < 0 ? 1.6732632423543772 * expm1(x) : x);
}

TEST(special_functions_keep_their_digits) {
  static const struct {
    const char *op;
    double (*reference)(double);
    double low, high;
  } cases[] = {{"Acos", acos, -1, 1},
               {"Acosh", acosh, 1, 1e30},
               {"Asin", asin, -1, 1},
               {"Asinh", asinh, -1e30, 1e30},
               {"Atan", atan, -1e30, 1e30},
               {"Atanh", atanh, -1, 1},
               {"Cosh", cosh, -80, 80},
               {"Erfc", erfc, -9, 9},
               {"Expm1", expm1, -1e30, 80},
               {"Log1p", log1p, -1, INFINITY},
               {"Selu", selu, -99, 99},
               {"Sinh", sinh, -80, 80},
               {"Softplus", softplus, -80, 1e30},
               {"Tan", tan, -1.5, 1.5}};
  const double *samples =
      VALUES(-INFINITY, -7, -0.9, -0.3, -1e-9, 0, 1e-20, 1e-4, 0.6, 1.001, 5, INFINITY);
  for (inlay_type type = INLAY_FLOAT32; type <= INLAY_FLOAT64;
       type += INLAY_FLOAT64 - INLAY_FLOAT32) {
    subgraph *g = new_graph();
    for (int i = 0; i < COUNT(cases); i++) {
      tensor *x = input_of(g, type, SHAPE(12), samples), *want = add_tensor(g, type, x->shape);
      FOR_EACH_ELEMENT (j, x) {
        x->values[j] = as_stored(type, fmin(fmax(x->values[j], cases[i].low), cases[i].high));
        want->values[j] = cases[i].reference(x->values[j]);
      }
      add_output(cast(flex(cases[i].op, NO_ATTRIBUTES, TENSORS(x), want), INLAY_FLOAT32),
                 cases[i].op);
    }
    check_graph(g, (tolerance){0, type == INLAY_FLOAT32 ? 3e-6 : 2e-7}, "%s",
                inlay_type_name(type));
  }
}

TEST(erfc_keeps_its_digits_far_into_the_tail) {
  tensor *x = randomize(floats(new_graph(), SHAPE(2001)), -5, 9);
  tensor *want = add_tensor(x->graph, x->type, x->shape);
  x->values[0] = NAN;
  FOR_EACH_ELEMENT (i, x) want->values[i] = erfc(x->values[i]);
  CHECK(flex("Erfc", NO_ATTRIBUTES, TENSORS(x), want), ((tolerance){0, 1e-6}), "erfc");
}

TEST(gelu_is_recognised_from_either_error_function) {
  for (int complement = 0; complement < 2; complement++) {
    tensor *x = randomize(floats(new_graph(), SHAPE(3, 20)), -4, 4);
    tensor *argument = with_scalar(OP_DIV, complement ? unary(OP_NEG, x) : x, sqrt(2));
    tensor *want = add_tensor(x->graph, x->type, x->shape);
    FOR_EACH_ELEMENT (i, x) want->values[i] = (complement ? erfc : erf)(argument->values[i]);
    tensor *gate = flex(complement ? "Erfc" : "Erf", NO_ATTRIBUTES, TENSORS(argument), want);
    CHECK(binary(OP_MUL, with_scalar(OP_MUL, x, 0.5),
                 complement ? gate : with_scalar(OP_ADD, gate, 1)),
          LONG_SUMS, "gelu");
    const inlay_session *session = start_session(open_graph(x->graph, NULL), NULL);
    expect_contains(inlay_session_step(session, 0)->detail, "gelu");
  }
}

static tensor *channels_first(tensor *x) { return transpose(x, INTS(0, 3, 1, 2)); }

TEST(convolutions_take_either_layout_and_any_padding) {
  subgraph *g = new_graph();
  tensor *x = floats(g, SHAPE(2, 9, 8, 4)), *filter = add_weights(g, SHAPE(6, 3, 2, 2), 0.5);
  tensor *own = transpose(filter, INTS(1, 2, 3, 0));
  wire node = {0};
  set_text(&node, "padding", "SAME");
  set_ints(&node, "strides", INTS(1, 2, 3, 1));
  add_output(flex("Conv2D", node, TENSORS(x, own),
                  conv(x, filter, NULL, (window){PAD_SAME, .stride = {2, 3}})),
             NULL);
  node = NO_ATTRIBUTES;
  set_text(&node, "padding", "EXPLICIT");
  set_text(&node, "data_format", "NCHW");
  set_ints(&node, "dilations", INTS(1, 1, 2, 3));
  set_ints(&node, "explicit_paddings", INTS(0, 0, 0, 0, 1, 2, 3, 0));
  tensor *want = conv(pad(x, INTS(0, 1, 3, 0), INTS(0, 2, 0, 0), NULL), filter, NULL,
                      (window){PAD_VALID, .dilation = {2, 3}});
  add_output(flex("Conv2D", node, TENSORS(channels_first(x), own), channels_first(want)), NULL);
  node = NO_ATTRIBUTES;
  set_text(&node, "padding", "SAME");
  set_text(&node, "data_format", "NCHW");
  set_ints(&node, "ksize", INTS(1, 1, 3, 2));
  want = pool(OP_AVERAGE_POOL_2D, x, 3, 2, (window){.padding = PAD_SAME});
  add_output(flex("AvgPool", node, TENSORS(channels_first(x)), channels_first(want)), NULL);
  check_graph(g, LONG_SUMS, "windows");
}

TEST(blocks_around_a_convolution_become_its_dilation) {
  for (int taps = 1; taps <= 3; taps += 2) {
    subgraph *g = new_graph();
    tensor *x = floats(g, SHAPE(2, 7, 8, 3)),
           *filter = add_weights(g, SHAPE(5, taps, taps, 3), 0.5);
    tensor *block = add_ints(g, INTS(2, 3)), *unknown = add_tensor(g, INLAY_FLOAT32, SHAPE(1));
    const int half = taps / 2;
    tensor *margins =
        reshape(add_ints(g, INTS(2 * half, 2 * half + 1, 3 * half, 3 * half + 1)), SHAPE(2, 2));
    tensor *y = flex("SpaceToBatchND", NO_ATTRIBUTES, TENSORS(x, block, margins), unknown);
    y = flex("Conv2D", NO_ATTRIBUTES, TENSORS(y, transpose(filter, INTS(1, 2, 3, 0))), unknown);
    tensor *want = conv(x, filter, NULL, (window){PAD_SAME, .dilation = {2, 3}});
    y = flex("BatchToSpaceND", NO_ATTRIBUTES, TENSORS(y, block, add_ints(g, INTS(0, 1, 0, 1))),
             want);
    assert_int_equal(CHECK(y, LONG_SUMS, "%d taps", taps).step_count, 1);
  }
}

/* The label 'a' + i stands for sizes[i]. */
static ints shape_for(const char *labels, const int *sizes) {
  ints shape = {0};
  for (; *labels; labels++) shape.at[shape.count++] = sizes[*labels - 'a'];
  return shape;
}

static void expect_einsum(const char *equation, const char *const *labels, inlay_type type) {
  const ints all = SHAPE(2, 3, 1, 4, 3);
  subgraph *g = new_graph();
  tensor *x = add_input(g, NULL, type, shape_for(labels[0], all.at));
  tensor *y = add_input(g, NULL, type, shape_for(labels[1], all.at));
  tensor *want = add_tensor(g, type, shape_for(labels[2], all.at));
  for (int i = 0; i < element_count(all); i++) {
    ints at = position_of(all, i);
    bool counts = true;
    for (int label = 0; label < all.count; label++)
      counts &= !at.at[label] || strchr(labels[0], 'a' + label) || strchr(labels[1], 'a' + label);
    if (counts)
      want->values[index_of(want->shape, shape_for(labels[2], at.at))] +=
          value_at(x, shape_for(labels[0], at.at)) * value_at(y, shape_for(labels[1], at.at));
  }
  wire node = {0};
  set_text(&node, "equation",
           equation ? equation : format("%s,%s->%s", labels[0], labels[1], labels[2]));
  CHECK(cast(flex("Einsum", node, TENSORS(x, y), want), INLAY_FLOAT32), LONG_SUMS, "%s,%s->%s",
        labels[0], labels[1], labels[2]);
}

TEST(einsum_takes_any_equation) {
  static const char *const cases[][4] = {{"ab", "bd", "ad"},
                                         {"ab", "bd", "da"},
                                         {"aebd", "acbd", "abce"},
                                         {"ab", "ab", ""},
                                         {"bb", "be", "e"},
                                         {"a", "d", "da"},
                                         {"abd", "e", "b"},
                                         {"", "ab", "ba"},
                                         {"adb", "ebd", "ea"},
                                         {"abd", "de", "abe", "...d,de->...e"},
                                         {"acd", "bd", "acb", "...d,bd->...b"},
                                         {"ead", "ad", "ea", "...d,...d->..."}};
  for (int i = 0; i < COUNT(cases); i++)
    expect_einsum(cases[i][3], cases[i],
                  i % 3 == 2 ? INLAY_INT32
                  : i % 3    ? INLAY_FLOAT64
                             : INLAY_FLOAT32);
}

TEST(sorted_rows_are_searched_from_either_side) {
  for (int upper = 0; upper < 2; upper++) {
    subgraph *g = new_graph();
    const double *bounds = VALUES(-2, 0, 0, 0, 1, 3, 3);
    tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(1, 8), VALUES(-3, -2, -0.0, 0.5, 1, 3, 4, NAN));
    tensor *want =
        set_values(add_tensor(g, INLAY_INT32, x->shape),
                   upper ? VALUES(0, 1, 4, 4, 5, 7, 7, 7) : VALUES(0, 0, 1, 4, 4, 5, 7, 0));
    tensor *rows[] = {add_constant(g, INLAY_FLOAT32, SHAPE(1, 7), bounds),
                      input_of(g, INLAY_FLOAT32, SHAPE(1, 7), bounds)};
    for (int i = 0; i < 2; i++)
      add_output(
          flex(upper ? "UpperBound" : "LowerBound", NO_ATTRIBUTES, TENSORS(rows[i], x), want),
          NULL);
    check_graph(g, EXACT, "upper: %d", upper);
  }
}

TEST(a_failed_assertion_fails_the_run) {
  tensor *x = floats(new_graph(), SHAPE(3));
  tensor *holds = reduce(OP_REDUCE_ALL, with_scalar(OP_LESS, x, 5), INTS(0), false);
  add_flex_op(x->graph, "Assert", NO_ATTRIBUTES, TENSORS(holds, x), NO_TENSORS);
  add_output(unary(OP_NEG, x), NULL);
  expect_data_fault(x, 7, "an assertion in the model fails");
}

TEST(what_the_table_lacks_is_refused_by_name) {
  tensor *x = floats(new_graph(), SHAPE(2, 2));
  tensor *list = add_tensor(x->graph, INLAY_VARIANT, SCALAR);
  add_flex_op(x->graph, "TensorListFromTensor", NO_ATTRIBUTES,
              TENSORS(x, add_ints(x->graph, INTS(2))), TENSORS(list));
  add_output(flex("TensorListPushBackBatch", NO_ATTRIBUTES, TENSORS(list, x), x), NULL);
  expect_refusal(x->graph, INLAY_UNSUPPORTED,
                 "FlexTensorListPushBackBatch (op 1: a TensorFlow op that inlay lacks");
  expect_refusal(x->graph, INLAY_UNSUPPORTED, "FlexTensorListFromTensor (op 0: it shares lists");
  x = floats(new_graph(), SHAPE(2));
  add_output(flex("AddV2", NO_ATTRIBUTES, TENSORS(x), x), NULL);
  expect_refusal(x->graph, INLAY_BAD_MODEL, "AddV2 cannot have 1 inputs");
}

TEST_MAIN(CASE(special_functions_keep_their_digits), CASE(erfc_keeps_its_digits_far_into_the_tail),
          CASE(gelu_is_recognised_from_either_error_function),
          CASE(convolutions_take_either_layout_and_any_padding),
          CASE(blocks_around_a_convolution_become_its_dilation), CASE(einsum_takes_any_equation),
          CASE(sorted_rows_are_searched_from_either_side), CASE(a_failed_assertion_fails_the_run),
          CASE(what_the_table_lacks_is_refused_by_name))
