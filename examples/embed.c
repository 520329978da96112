/* Asks a policy whether to inline two calls. Copy this file to start a program of your own.
 *
 *   cc examples/embed.c -Iinclude build/libinlay.a -lprotobuf-c -ljansson -lm -pthread -o embed
 *   ./embed examples/inlining.tflite */
#include <inlay/inlay.h>
#include <stdio.h>

enum { FEATURES = 4 };
static const char *const feature_names[FEATURES] = {"callee_size", "callee_users", "call_count",
                                                    "constant_arguments"};
static const struct {
  const char *name;
  int64_t features[FEATURES];
} calls[] = {
    {"a getter in a hot loop", {4, 30, 50000, 0}},
    {"a large error handler", {900, 40, 1, 1}},
};

/* The elements of an int64 input or output, or NULL if the model has no such tensor. */
static int64_t *int64_data(const inlay_tensor *tensor) {
  bool fits = inlay_tensor_type(tensor) == INLAY_INT64 && inlay_tensor_count(tensor) == 1;
  return fits ? inlay_tensor_data(tensor) : NULL;
}

/* Returns NULL, or what went wrong. */
static const char *decide(inlay_session *session, inlay_error *error) {
  /* Look names up once: the pointers stay the same from run to run. */
  int64_t *features[FEATURES];
  for (int i = 0; i < FEATURES; i++) {
    int index = inlay_session_input_index(session, feature_names[i]);
    features[i] = int64_data(inlay_session_input(session, index));
    if (!features[i]) return "the model lacks one of the int64 inputs that this program sets";
  }
  int index = inlay_session_output_index(session, "inline");
  const int64_t *decision = int64_data(inlay_session_output(session, index));
  if (!decision) return "the model has no int64 output named inline";

  for (size_t call = 0; call < sizeof calls / sizeof *calls; call++) {
    for (int i = 0; i < FEATURES; i++) *features[i] = calls[call].features[i];
    if (inlay_session_run(session, error) != INLAY_OK) return error->message;
    printf("%s: %s\n", calls[call].name, *decision ? "inline" : "keep the call");
  }
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: embed MODEL.tflite\n", stderr);
    return 2;
  }
  inlay_error error;
  inlay_model *model = inlay_model_open(argv[1], &error);
  inlay_session *session = model ? inlay_session_create(model, NULL, &error) : NULL;
  const char *failure = session ? decide(session, &error) : error.message;
  if (failure) fprintf(stderr, "%s\n", failure);
  inlay_session_free(session);
  inlay_model_free(model);
  return failure ? 1 : 0;
}
