#include "lessons.h"

#include <math.h>

#include "arrays/npy.h"
#include "arrays/npz.h"

const double line_x[LINE_COUNT][2] = {{1, 2}, {3, 0}, {2, 2}, {0, 1}, {4, 1}};
const double line_y[LINE_COUNT] = {1.5, -2, 0.25, 3, 1};

array array_of(inlay_type type, ints shape, const double *values) {
  array_shape sizes = {.rank = shape.count};
  for (int axis = 0; axis < sizes.rank; axis++) sizes.sizes[axis] = shape.at[axis];
  array made = array_create(type, sizes);
  for (size_t i = 0; i < shape_count(sizes); i++)
    assert_true(array_set(&made, i, number_of_real(values[i]), "the test's data"));
  return made;
}

void save_npy(const char *name, array values) {
  npy_parts parts = npy_encode(values);
  FILE *file = fopen(path_in_folder(name), "wb");
  EXPECT(file, "cannot create %s", name);
  fwrite(parts.header, 1, parts.header_bytes, file);
  fwrite(parts.data, 1, parts.data_bytes, file);
  assert_int_equal(fclose(file), 0);
}

void save_npz(const char *name, const named_array *arrays, size_t count) {
  assert_true(npz_write(path_in_folder(name), arrays, count));
}

void save_line(void) {
  subgraph *g = new_graph();
  tensor *x = add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 2));
  tensor *slopes = add_constant(g, INLAY_FLOAT32, SHAPE(1, 2), VALUES(0.5, -1));
  tensor *bias = add_constant(g, INLAY_FLOAT32, SHAPE(1), VALUES(0.25));
  save_model(add_output(fully_connected(x, slopes, bias, false), "out")->graph);
  SAVE_NPZ("d.npz", {"x", array_of(INLAY_FLOAT32, SHAPE(LINE_COUNT, 2), (const double *)line_x)},
           {"y", array_of(INLAY_FLOAT32, SHAPE(LINE_COUNT, 1), line_y)});
}

void expect_line_losses(const json_t *history, const double *weights) {
  assert_int_equal(count_of(history, "loss"), 6);
  double w[3] = {0.5, -1, 0.25};
  for (int step = 0; step < 6; step++) {
    int first = step % 3 * 2, count = first == LINE_COUNT - 1 ? 1 : 2;
    double loss = 0, gradient[3] = {0};
    for (int i = first; i < first + count; i++) {
      double miss = w[0] * line_x[i][0] + w[1] * line_x[i][1] + w[2] - line_y[i];
      double share = (weights ? weights[i] : 1) / count;
      loss += share * miss * miss;
      for (int k = 0; k < 3; k++) gradient[k] += 2 * share * miss * (k < 2 ? line_x[i][k] : 1);
    }
    expect_near(loss_at(history, step), loss);
    for (int k = 0; k < 3; k++) w[k] -= 0.0625 * gradient[k];
  }
}

void save_classifier(void) {
  enum { EXAMPLES = 50 };
  subgraph *g = new_seeded_graph(3);
  tensor *hidden = unary(OP_TANH, dense_layer(add_input(g, "x", INLAY_FLOAT32, SHAPE(1, 2)), 16));
  save_model(add_output(softmax(dense_layer(hidden, 3), 1), "out")->graph);
  double x[EXAMPLES][2], y[EXAMPLES];
  for (int i = 0; i < EXAMPLES; i++) {
    y[i] = i % 3;
    for (int k = 0; k < 2; k++) x[i][k] = (y[i] == k) + random_real(g->builder, -0.9, 0.9);
  }
  SAVE_NPZ("d.npz", {"x", array_of(INLAY_FLOAT32, SHAPE(EXAMPLES, 2), (const double *)x)},
           {"y", array_of(INLAY_INT64, SHAPE(EXAMPLES), y)});
}

json_t *history_of(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *flags = format_list(pattern, arguments);
  va_end(arguments);
  return expect_json(format(TRAIN "--history h.json %s && cat h.json", flags));
}

size_t count_of(const json_t *history, const char *key) {
  return json_array_size(json_object_get(history, key));
}

double loss_at(const json_t *history, size_t step) {
  return json_number_value(json_array_get(json_object_get(history, "loss"), step));
}

double score_at(const json_t *history, size_t epoch, const char *key) {
  const json_t *record = json_array_get(json_object_get(history, "epochs"), epoch - 1);
  return json_object_get(record, key) ? json_number_value(json_object_get(record, key)) : NAN;
}

void expect_near(double got, double want) {
  EXPECT(is_close(got, want, LONG_SUMS), "got %.9g, not %.9g", got, want);
}

void expect_same_losses(const json_t *got, const json_t *want) {
  assert_true(count_of(want, "loss") > 0 && count_of(got, "loss") == count_of(want, "loss"));
  for (size_t i = 0; i < count_of(want, "loss"); i++)
    expect_near(loss_at(got, i), loss_at(want, i));
}
