/* What the tests of inlay train share: small models, their data, and a plain reference. */
#ifndef TESTS_TRAIN_COMMAND_LESSONS_H
#define TESTS_TRAIN_COMMAND_LESSONS_H

#include "arrays/array.h"
#include "compile/tools.h"

#define TRAIN "inlay train m.tflite --output t.tflite --quiet "

/* m.tflite is "out" = 0.5 x[0] - x[1] + 0.25, and d.npz has these as "x" and "y". */
enum { LINE_COUNT = 5 };
extern const double line_x[LINE_COUNT][2], line_y[LINE_COUNT];
void save_line(void);

/* Settings that the reference knows. */
#define BY_HAND "--optimizer sgd --learning-rate 0.0625 --batch-size 2 --no-shuffle --epochs 2 "

/* The six losses of those settings. `weights` may be NULL. */
void expect_line_losses(const json_t *history, const double *weights);

/* m.tflite gives probabilities of three classes, and d.npz has 50 noisy examples of them. */
void save_classifier(void);

array array_of(inlay_type type, ints shape, const double *values);
void save_npy(const char *name, array values);
void save_npz(const char *name, const named_array *arrays, size_t count);
#define SAVE_NPZ(name, ...) \
  save_npz(name, (named_array[]){__VA_ARGS__}, COUNT(((named_array[]){__VA_ARGS__})))

/* Runs TRAIN with these arguments, and returns the history, which is also in h.json. */
PRINTF_LIKE(1) json_t *history_of(const char *pattern, ...);

size_t count_of(const json_t *history, const char *key);
double loss_at(const json_t *history, size_t step);
double score_at(const json_t *history, size_t epoch, const char *key); /* From 1. NaN if absent. */

void expect_near(double got, double want);
void expect_same_losses(const json_t *got, const json_t *want);

#endif
