/* Checks the gradients of a formula, built straight from graph ops, against finite differences. */
#ifndef GRADIENTS_DIFFERENCES_H
#define GRADIENTS_DIFFERENCES_H

#include "graph/builder.h"
#include "harness/harness.h"

/* `weight()` and `given()` add its inputs. `row` is the caller's own. */
typedef inlay_value *formula(inlay_builder *b, const void *row);

/* An input to differentiate by. Its numbers lie in (-2, 2); if they are few they are all distinct,
 * and not near a multiple of a half. */
inlay_value *weight(inlay_builder *b, inlay_shape shape);

/* The same, with these numbers. */
inlay_value *weight_of(inlay_builder *b, inlay_shape shape, const float *numbers);

/* An input that is held fixed, though the graph does not know it. */
inlay_value *given(inlay_builder *b, inlay_type type, inlay_shape shape, const void *data);

/* On each instruction set, the gradient of a random sum of the result agrees with central
 * differences, and has the same bits when each step's items are run one by one and backwards. */
__attribute__((format(printf, 3, 4))) void check_gradients(formula *build, const void *row,
                                                           const char *why, ...);

/* Where a rule is a convention: the first weight's gradient, for the plain sum of the result. */
void expect_gradient(formula *build, const void *row, const float *want);

void expect_no_gradient(formula *build, inlay_status status, const char *mention);

/* How many steps of the backward plan use a kernel. */
int count_steps(formula *build, const void *row, const char *kernel);

/* The names of the ops whose rules have been checked so far, each followed by a space. */
const char *checked_rules(void);

#endif
