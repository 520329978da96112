/* What the tests of training share. */
#ifndef HARNESS_TRAINING_H
#define HARNESS_TRAINING_H

#include <inlay/train.h>

#include "harness/harness.h"

#define SUCCEEDS(call) expect_success(call, &error, #call)
void expect_success(inlay_status status, const inlay_error *error, const char *call);

/* It fails the test if the library refuses. Either options may be NULL. */
inlay_trainer *start_trainer(const inlay_model *model, const inlay_session_options *session,
                             const inlay_train_options *options);
void expect_no_trainer(const inlay_model *model, const inlay_train_options *options,
                       inlay_status status, const char *mention);

/* dense, tanh, dense: [batch, 5] to [batch, 7] to [batch, 3]. Returns the last. */
enum { NET_INPUTS = 5, NET_HIDDEN = 7, NET_OUTPUTS = 3 };
tensor *small_net(subgraph *g, int batch);

/* Numbers that depend only on `seed`: floats in [0, 1), and integers that are 0 or 1. */
void fill_tensor(inlay_tensor *t, uint64_t seed);

/* The same for every input and label. */
void fill_batch(const inlay_trainer *trainer, uint64_t seed);

/* Steps on the batches with seeds [first, end). */
void train_on(inlay_trainer *trainer, int first, int end);

/* A copy that is freed when the test ends. */
float *copy_parameters(const inlay_trainer *trainer);
bool has_parameters(const inlay_trainer *trainer, const float *parameters);

#endif
