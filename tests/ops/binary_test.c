/* Arithmetic, comparisons, logic and selection, with broadcasting. */
#include <math.h>

#include "harness/harness.h"

static const struct broadcast {
  const char *why;
  ints x, y;
} broadcasts[] = {
    {"scalars", {0}, {0}},
    {"same shape", {2, {3, 23}}, {2, {3, 23}}},
    {"long", {1, {2500}}, {1, {2500}}},
    {"a scalar", {2, {5, 7}}, {0}},
    {"one element of higher rank", {1, {19}}, {3, {1, 1, 1}}},
    {"per channel", {4, {1, 3, 4, 19}}, {1, {19}}},
    {"per channel, few channels", {3, {5, 9, 3}}, {1, {3}}},
    {"per row", {2, {6, 17}}, {2, {6, 1}}},
    {"outer", {2, {5, 1}}, {2, {1, 18}}},
    {"a middle axis", {3, {2, 3, 9}}, {3, {2, 1, 9}}},
    {"alternating axes", {6, {2, 1, 3, 1, 2, 1}}, {6, {1, 2, 1, 3, 1, 2}}},
    {"empty", {2, {0, 4}}, {1, {4}}},
};

static const builtin arithmetic[] = {OP_ADD,       OP_SUB,       OP_MUL,
                                     OP_DIV,       OP_MAXIMUM,   OP_MINIMUM,
                                     OP_FLOOR_DIV, OP_FLOOR_MOD, OP_SQUARED_DIFFERENCE};
static const builtin comparisons[] = {OP_EQUAL,      OP_NOT_EQUAL, OP_LESS,
                                      OP_LESS_EQUAL, OP_GREATER,   OP_GREATER_EQUAL};
static const inlay_type number_types[] = {INLAY_FLOAT32, INLAY_INT32, INLAY_INT64};

static tensor *nonzero(subgraph *g, inlay_type type, ints shape, bool constant) {
  tensor *t = constant ? add_constant(g, type, shape, NULL) : input_of(g, type, shape, NULL);
  randomize(t, -6, 6);
  FOR_EACH_ELEMENT (i, t)
    if (fabs(t->values[i]) < 0.1) t->values[i] = 1;
  return t;
}

static void add_each(const builtin *codes, int count, tensor *x, tensor *y) {
  for (int i = 0; i < count; i++) add_output(binary(codes[i], x, y), NULL);
}

/* Each broadcast, both ways round, with the second operand an input and then a constant. */
static void check_broadcasts(const builtin *codes, int count, inlay_type type) {
  for (int i = 0; i < COUNT(broadcasts); i++)
    for (int constant = 0; constant < 2; constant++) {
      subgraph *g = new_graph();
      tensor *x = nonzero(g, type, broadcasts[i].x, false);
      tensor *y = nonzero(g, type, broadcasts[i].y, constant);
      if (type == INLAY_BOOL) randomize(x, 0, 1), randomize(y, 0, 1);
      add_each(codes, count, x, y);
      add_each(codes, count, y, x);
      check_graph(g, FEW_ROUNDINGS, "%s, %s", inlay_type_name(type), broadcasts[i].why);
    }
}

TEST(arithmetic_broadcasts) {
  for (int i = 0; i < COUNT(number_types); i++)
    check_broadcasts(arithmetic, COUNT(arithmetic), number_types[i]);
}

TEST(comparisons_broadcast) {
  for (int i = 0; i < COUNT(number_types); i++)
    check_broadcasts(comparisons, COUNT(comparisons), number_types[i]);
}

TEST(logic_broadcasts) {
  static const builtin codes[] = {OP_LOGICAL_AND, OP_LOGICAL_OR, OP_EQUAL, OP_NOT_EQUAL};
  check_broadcasts(codes, COUNT(codes), INLAY_BOOL);
}

TEST(prelu_broadcasts) { check_broadcasts((builtin[]){OP_PRELU}, 1, INLAY_FLOAT32); }

TEST(fused_activations) {
  for (activation function = ACT_RELU; function <= ACT_RELU6; function++)
    for (int t = 0; t < COUNT(number_types); t++) {
      subgraph *g = new_graph();
      tensor *x = nonzero(g, number_types[t], SHAPE(3, 21), false);
      tensor *y = nonzero(g, number_types[t], SHAPE(21), false);
      for (int i = 0; i < 4; i++) add_output(activate(binary(arithmetic[i], x, y), function), NULL);
      check_graph(g, FEW_ROUNDINGS, "%s, activation %d", inlay_type_name(x->type), function);
    }
}

TEST(nan_infinities_and_zeros) {
  static const double special[] = {NAN, INFINITY, -INFINITY, 0, -0.0, 1, -2, 3e38, 1e-40};
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(COUNT(special), 1), special);
  tensor *y = input_of(g, INLAY_FLOAT32, SHAPE(COUNT(special)), special);
  add_each(arithmetic, 4, x, y);
  add_each(comparisons, COUNT(comparisons), x, y);
  check_graph(g, EXACT, "special values");
}

TEST(powers) {
  static const double exponents[] = {0, 1, 2, 3, -1, -2, 0.5, -0.5, 2.5};
  subgraph *g = new_graph();
  tensor *x = input_of(g, INLAY_FLOAT32, SHAPE(8, 1), VALUES(0, 1, -1, 0.3, -2.5, 7, 1e6, NAN));
  add_output(binary(OP_POW, x, input_of(g, INLAY_FLOAT32, SHAPE(COUNT(exponents)), exponents)),
             NULL);
  for (int i = 0; i < COUNT(exponents); i++) add_output(with_scalar(OP_POW, x, exponents[i]), NULL);
  tensor *base = randomize(input_of(g, INLAY_INT32, SHAPE(20), NULL), -5, 5);
  add_output(binary(OP_POW, base, input_of(g, INLAY_INT32, SHAPE(20), NULL)), NULL);
  check_graph(g, FEW_ROUNDINGS, "powers");
}

TEST(integer_division_by_zero_is_an_error) {
  static const builtin codes[] = {OP_DIV, OP_FLOOR_DIV, OP_FLOOR_MOD};
  for (int i = 0; i < COUNT(codes); i++)
    for (inlay_type type = INLAY_INT32; type <= INLAY_INT64; type++) {
      subgraph *g = new_graph();
      tensor *divisor = nonzero(g, type, SHAPE(21), false);
      add_output(binary(codes[i], nonzero(g, type, SHAPE(21), false), divisor), NULL);
      expect_data_fault(divisor, 0, builtin_name(codes[i]));
    }
}

/* Doubles cannot hold these, so the answers are written out. */
TEST(int64_is_exact_and_wraps) {
  static const struct {
    builtin code;
    int64_t x, y, want;
  } cases[] = {
      {OP_ADD, INT64_MAX - 2, 1, INT64_MAX - 1},
      {OP_ADD, INT64_MAX, 1, INT64_MIN},
      {OP_SUB, INT64_MIN, 1, INT64_MAX},
      {OP_MUL, 3037000499, 3037000499, 9223372030926249001},
      {OP_MUL, INT64_MAX, 2, -2},
      {OP_MAXIMUM, INT64_MAX - 1, INT64_MAX - 2, INT64_MAX - 1},
      {OP_FLOOR_DIV, -INT64_MAX, 2, INT64_MIN / 2},
      {OP_DIV, INT64_MIN, -1, INT64_MIN},
      {OP_FLOOR_DIV, INT64_MIN, -1, INT64_MIN},
      {OP_FLOOR_MOD, INT64_MIN, -1, 0},
  };
  for (int i = 0; i < COUNT(cases); i++) {
    subgraph *g = new_graph();
    tensor *x = nonzero(g, INLAY_INT64, SCALAR, false);
    add_output(binary(cases[i].code, x, nonzero(g, INLAY_INT64, SCALAR, false)), NULL);
    FOR_EACH_ISA (isa) {
      inlay_session *session = start_on(open_graph(g, NULL), isa);
      *(int64_t *)input_data(session, 0) = cases[i].x;
      *(int64_t *)input_data(session, 1) = cases[i].y;
      run(session);
      assert_int_equal(*(int64_t *)output_data(session, 0), cases[i].want);
    }
  }
}

TEST(selection) {
  const struct {
    const char *why;
    builtin code;
    ints condition, x, y;
  } cases[] = {
      {"each element", OP_SELECT, SHAPE(3, 13), SHAPE(3, 13), SHAPE(3, 13)},
      {"whole rows", OP_SELECT, SHAPE(4), SHAPE(4, 2, 4), SHAPE(4, 2, 4)},
      {"everything", OP_SELECT, SCALAR, SHAPE(19), SHAPE(19)},
      {"columns", OP_SELECT_V2, SHAPE(4), SHAPE(4, 2, 4), SHAPE(4, 2, 4)},
      {"a mask", OP_SELECT_V2, SHAPE(1, 33), SHAPE(1, 33), SCALAR},
      {"all three broadcast", OP_SELECT_V2, SHAPE(5, 1, 1), SHAPE(3, 1), SHAPE(18)},
  };
  for (int i = 0; i < COUNT(cases); i++)
    for (int t = 0; t < COUNT(number_types); t++) {
      subgraph *g = new_graph();
      tensor *condition = input_of(g, INLAY_BOOL, cases[i].condition, NULL);
      tensor *x = nonzero(g, number_types[t], cases[i].x, false);
      tensor *y = nonzero(g, number_types[t], cases[i].y, t % 2);
      if (x->type == INLAY_FLOAT32) x->values[0] = x->values[1] = NAN;
      CHECK(choose(cases[i].code, condition, x, y), EXACT, "%s", cases[i].why);
    }
}

TEST(float16_is_rounded_once) {
  static const builtin codes[] = {OP_ADD, OP_SUB, OP_MUL, OP_MAXIMUM, OP_LESS};
  subgraph *g = new_graph();
  add_each(codes, COUNT(codes), nonzero(g, INLAY_FLOAT16, SHAPE(3, 23), false),
           nonzero(g, INLAY_FLOAT16, SHAPE(23), false));
  check_graph(g, EXACT, "float16");
}

TEST_MAIN(CASE(float16_is_rounded_once), CASE(arithmetic_broadcasts), CASE(comparisons_broadcast),
          CASE(logic_broadcasts), CASE(prelu_broadcasts), CASE(fused_activations),
          CASE(nan_infinities_and_zeros), CASE(powers), CASE(integer_division_by_zero_is_an_error),
          CASE(int64_is_exact_and_wraps), CASE(selection))
