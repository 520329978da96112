/* A host and its policy, for the runner's tests. */
#ifndef TESTS_RUNNER_HOST_H
#define TESTS_RUNNER_HOST_H

#include <inlay/log.h>

#include "../compile/tools.h"

/* The features are slot int64[1], weights float32[1,3] and spare int32[2]. */
enum { SLOT, WEIGHTS, SPARE, FEATURE_COUNT };

/* The decision is pick, float32[1]. */
inlay_runner_options host_options(void);

/* pick = factor * weights[slot] + bonus, which fails for a slot past 2, and scaled = factor *
 * weights. The host has no bonus, and the policy no spare. Its signature is "action". */
subgraph *policy_graph(double factor);

/* Both return the file's path. */
const char *save_graph(const subgraph *g, const char *name);
const char *save_policy(double factor, const char *name);

/* It must exist, and is freed when the test ends. */
inlay_runner *own_runner(inlay_runner *runner, const inlay_error *error);
inlay_runner *load(const char *path, const inlay_runner_options *options);

/* The weights are 1, 2 and 3. */
void set_features(inlay_runner *runner, int64_t slot);
float decide(inlay_runner *runner);

/* An output_spec.json for the policy, with scaled as the extra output "logits". */
#define OUTPUT_SPEC                                                              \
  "[{\"logging_name\": \"pick\", \"tensor_spec\":\n"                             \
  "  {\"name\": \"Call\", \"port\": 1, \"type\": \"float\", \"shape\": [1]}},\n" \
  " {\"logging_name\": \"logits\", \"tensor_spec\":\n"                           \
  "  {\"name\": \"Call\", \"port\": 0, \"type\": \"float\", \"shape\": [1, 3]}}]\n"

/* The first bytes of a log or a conversation of this host's, and the features of set_features(). */
#define FEATURES_JSON                                                                 \
  "{\"features\":[{\"name\":\"slot\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1]}," \
  "{\"name\":\"weights\",\"type\":\"float\",\"port\":0,\"shape\":[1,3]},"             \
  "{\"name\":\"spare\",\"type\":\"int32_t\",\"port\":0,\"shape\":[2]}"
#define PICK_JSON "{\"name\":\"pick\",\"type\":\"float\",\"port\":0,\"shape\":[1]}"
#define ONE "\0\0\x80\x3f"
#define TWO "\0\0\0\x40"
#define THREE "\0\0\x40\x40"
#define FEATURE_BYTES(slot) slot "\0\0\0\0\0\0\0" ONE TWO THREE "\0\0\0\0\0\0\0\0"

void expect_file(const char *name, const void *data, size_t bytes);

#endif
